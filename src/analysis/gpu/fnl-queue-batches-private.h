/* The batches that a GPU queue executed and the fence waits that held them back. Where a source
 * reports only passes and flows, batches are derived from those. */

#pragma once

#include "fnl-session.h"

static inline gboolean
fnl_track_is_used_queue (const FnlTrack *track)
{
  return track->kind == FNL_TRACK_GPU_QUEUE && !fnl_track_is_empty (track);
}

/* When and on which thread the work at @time on @queue was submitted, going by the flow that ends
 * there; or FNL_MOMENT_NONE. */
FnlMoment fnl_queue_find_launch (const FnlSession *session, FnlTrackId queue, FnlTime time);

/* The batches (FnlGpuWork) that touch @range and their neighbours on both sides, by start. On a
 * queue that has only passes, each outermost pass counts as a batch. */
GArray *fnl_queue_list_batches (const FnlSession *session, const FnlTrack *queue, FnlRange range);

typedef struct
{
  FnlGpuWork work;
  FnlTrackId queue;
} FnlQueueBatch;

/* The batches (FnlQueueBatch) of all queues in and next to @range, by start. */
GArray *fnl_queues_list_batches (const FnlSession *session, FnlRange range);

/* When @signal took effect. A queue's signal without a GPU time takes effect when the work that was
 * submitted before it has ended. */
FnlTime fnl_signal_get_release_time (const FnlSession *session, const FnlFenceMarker *signal);

typedef struct
{
  FnlFenceMarker wait;   /* FNL_FENCE_MARKER_NONE when there is none */
  FnlFenceMarker signal; /* FNL_FENCE_MARKER_NONE when nothing released it */
  FnlTime release;       /* or FNL_TIME_NONE */
} FnlQueueBlocker;

#define FNL_NO_BLOCKER                                                                             \
  ((FnlQueueBlocker){ FNL_FENCE_MARKER_NONE, FNL_FENCE_MARKER_NONE, FNL_TIME_NONE })

/* Of the fence waits between the batches @before and @after, the one that was released last. Either
 * batch is NULL at an end of the queue. After the last batch, a wait that nothing released wins. */
FnlQueueBlocker fnl_queue_find_blocker (const FnlSession *session,
                                        const FnlTrack *queue,
                                        const FnlGpuWork *before,
                                        const FnlGpuWork *after);
