/* The batches that a GPU queue executed and the fence waits that held them back. Where a source
 * reports only passes and flows, batches are derived from those. */

#pragma once

#include "fnl-session.h"

static inline gboolean
fnl_track_is_used_queue (const FnlTrack *track)
{
  return track->kind == FNL_TRACK_GPU_QUEUE && !fnl_track_is_empty (track);
}

/* When and on which thread the work that starts at @time on @queue was submitted, according to the
 * flow that ends there. FNL_MOMENT_NONE if there is no such flow. */
FnlMoment fnl_queue_find_launch (const FnlSession *session, FnlTrackId queue, FnlTime time);

/* Lists the batches (FnlGpuWork) that touch @range, plus their neighbours on both sides, sorted by
 * start. On a queue that has only passes, each outermost pass counts as a batch. */
GArray *fnl_queue_list_batches (const FnlSession *session, const FnlTrack *queue, FnlRange range);

typedef struct
{
  FnlGpuWork work;
  FnlTrackId queue;
} FnlQueueBatch;

/* Lists the batches (FnlQueueBatch) of all queues in and next to @range, sorted by start. */
GArray *fnl_queues_list_batches (const FnlSession *session, FnlRange range);

/* When @signal took effect. A queue's signal without a GPU time takes effect when the work that was
 * submitted before it has ended. */
FnlTime fnl_signal_get_release_time (const FnlSession *session, const FnlFenceMarker *signal);

typedef struct
{
  FnlFenceMarker wait;   /* the fence wait that held the queue back, or FNL_FENCE_MARKER_NONE */
  FnlFenceMarker signal; /* the signal that released `wait`, or FNL_FENCE_MARKER_NONE */
  FnlTime release;       /* when `signal` took effect; FNL_TIME_NONE if there is no `wait` */
} FnlQueueBlocker;

#define FNL_NO_BLOCKER                                                                             \
  ((FnlQueueBlocker){ FNL_FENCE_MARKER_NONE, FNL_FENCE_MARKER_NONE, FNL_TIME_NONE })

/* Finds the fence wait between the batches @before and @after that was released last. Either batch
 * may be NULL, at an end of the queue. If @after is NULL, a wait that is never released is
 * preferred. */
FnlQueueBlocker fnl_queue_find_blocker (const FnlSession *session,
                                        const FnlTrack *queue,
                                        const FnlGpuWork *before,
                                        const FnlGpuWork *after);
