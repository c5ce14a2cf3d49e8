/* What a GPU queue executed and what held it back, whichever of these its source reports. */

#pragma once

#include "fnl-session.h"

G_BEGIN_DECLS

static inline gboolean
fnl_track_is_used_queue (const FnlTrack *track)
{
  return track->kind == FNL_TRACK_GPU_QUEUE && !fnl_track_is_empty (track);
}

/* Where the flow starts that ends on @queue at @time, or FNL_MOMENT_NONE. */
FnlMoment fnl_queue_find_launch (const FnlSession *session, FnlTrackId queue, FnlTime time);

/* The batches (FnlGpuWork) that touch @range and their neighbours on both sides, by start. On a
 * queue that has only passes, each outermost pass is one. */
GArray *fnl_queue_list_batches (const FnlSession *session, const FnlTrack *queue, FnlRange range);

typedef struct
{
  FnlGpuWork work;
  FnlTrackId queue;
} FnlQueueBatch;

/* The same (FnlQueueBatch) for all queues together. */
GArray *fnl_queues_list_batches (const FnlSession *session, FnlRange range);

/* When @signal took effect. One that a queue gave without a GPU time did so after the work that was
 * submitted before it. */
FnlTime fnl_signal_get_release_time (const FnlSession *session, const FnlFenceMarker *signal);

typedef struct
{
  const FnlFenceMarker *wait;   /* NULL when there is none */
  const FnlFenceMarker *signal; /* NULL when nothing released it */
  FnlTime release;              /* or FNL_TIME_NONE */
} FnlQueueBlocker;

/* Of the fence waits between two batches, the one that was released last. Either may be NULL, at
 * the ends of the queue. After the last batch, a wait that nothing released counts as the last. */
FnlQueueBlocker fnl_queue_find_blocker (const FnlSession *session,
                                        const FnlTrack *queue,
                                        const FnlGpuWork *before,
                                        const FnlGpuWork *after);

G_END_DECLS
