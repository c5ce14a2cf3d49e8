/* The triggers of fences, and of the batches and stalls of GPU queues. */

#include "config.h"

#include "fnl-trigger-private.h"

#include "fnl-basics.h"
#include "fnl-waits.h"
#include "gpu/fnl-queue-batches-private.h"

/* The most markers searched for a queue's previous signal, and passes for its longest pass. */
#define MAX_MARKERS_BACK 256
#define MAX_PASSES_BACK 4096

/* The batches of a queue on either side of a moment. Either may be NULL. */
typedef struct
{
  GArray *batches;
  const FnlGpuWork *before; /* the last batch that started before the moment */
  const FnlGpuWork *after;
} Neighbours;

static void
neighbours_clear (Neighbours *self)
{
  g_array_unref (self->batches);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Neighbours, neighbours_clear)

static Neighbours
find_neighbours (const FnlTrack *queue, FnlTime time, const FnlSession *session)
{
  GArray *batches = fnl_queue_list_batches (session, queue, (FnlRange){ time, time });
  guint n_before = fnl_array_count_before (batches, time);

  return (Neighbours){ batches,
                       n_before > 0 ? &g_array_index (batches, FnlGpuWork, n_before - 1) : NULL,
                       n_before < batches->len ? &g_array_index (batches, FnlGpuWork, n_before)
                                               : NULL };
}

FnlTrigger
fnl_trigger_of_fence_wait (const FnlFenceMarker *marker, const FnlSession *session)
{
  FnlFenceMarker signal = fnl_fence_resolve (&session->fences[marker->fence], marker->value);

  if (signal.time == FNL_TIME_NONE)
    return (FnlTrigger){ FNL_TRIGGER_UNSIGNALLED, fnl_item_of_fence (marker), FNL_MOMENT_NONE,
                         .ends_wait = TRUE };

  return (FnlTrigger){ FNL_TRIGGER_SIGNAL,
                       fnl_item_of_fence (&signal),
                       { fnl_signal_get_release_time (session, &signal), signal.track },
                       .ends_wait = TRUE };
}

FnlItem
fnl_fence_wait_find_waiter (const FnlFenceMarker *marker,
                            const FnlSession *session,
                            const FnlWordPattern *waits)
{
  const FnlTrack *track = session->tracks[marker->track];
  FnlItem waiter = fnl_item_of_fence (marker);
  FnlRange stall;

  waiter.range.end = MAX (marker->time, fnl_trigger_of_fence_wait (marker, session).from.time);

  if (track->kind != FNL_TRACK_GPU_QUEUE)
    {
      FnlSpanRef span = fnl_track_find_innermost (track, marker->time);

      return fnl_span_is_wait (span, session, waits) ? fnl_item_locate_span (session, span)
                                                     : waiter;
    }

  /* A wait without a GPU time has only the time of its submit, which may precede the stall. So look
   * for the stall at the time of the signal instead. */
  stall = fnl_track_find_stall (track, marker->has_gpu_time ? marker->time : waiter.range.end);

  return stall.end > marker->time ? fnl_item_of_stall (track->id, stall) : waiter;
}

FnlTrigger
fnl_trigger_of_stall (const FnlTrack *queue, FnlRange stall, const FnlSession *session)
{
  g_auto (Neighbours) around =
      find_neighbours (queue, stall.start + fnl_range_length (stall) / 2, session);
  FnlFenceMarker wait = fnl_queue_find_blocker (session, queue, around.before, around.after).wait;
  FnlTrigger trigger =
      wait.time != FNL_TIME_NONE ? fnl_trigger_of_fence_wait (&wait, session) : FNL_NO_TRIGGER;

  trigger.to = stall.end;
  trigger.ends_wait = TRUE;

  return trigger;
}

/* The longest pass of @queue that overlaps @range. If one child fills most of a pass, that child is
 * used instead. Without passes, returns @batch. */
static FnlItem
find_longest_pass (const FnlTrack *queue,
                   FnlRange range,
                   const FnlGpuWork *batch,
                   const FnlSession *session)
{
  FnlItem longest = FNL_NO_ITEM;

  for (guint lane = 0; lane < queue->n_lanes; lane++)
    {
      const FnlRow *row = fnl_track_get_row (queue, lane, 0);
      guint64 end = row != NULL ? fnl_row_search_start (row, range.end) : 0;
      FnlSpan span;

      for (guint64 i = end; i-- > 0 && end - i <= MAX_PASSES_BACK && fnl_row_get (row, i, &span)
                            && span.end > range.start;)
        {
          FnlItem pass = fnl_item_locate_span (
              session, fnl_track_find_chief_span (
                           queue, fnl_range_intersect (range, (FnlRange){ span.start, span.end })));

          if (fnl_range_length (pass.range) > fnl_range_length (longest.range))
            longest = pass;
        }
    }

  return longest.kind != FNL_ITEM_NONE || fnl_paged_array_length (&queue->work) == 0
             ? longest
             : fnl_item_of_work (queue->id, batch);
}

/* When the last signal of @queue before @time took effect, or @time if there is none nearby. */
static FnlTime
find_previous_signal (const FnlTrack *queue, FnlTime time, const FnlSession *session)
{
  const FnlPagedArray *markers = &queue->fence_markers;
  guint64 end = fnl_paged_array_search (markers, time + 1);

  for (guint64 i = end; i-- > markers->first && end - i <= MAX_MARKERS_BACK;)
    {
      FnlFenceMarker marker = fnl_paged_array_value (markers, FnlFenceMarker, i);

      if (marker.operation == FNL_FENCE_SIGNAL
          && fnl_signal_get_release_time (session, &marker) <= time)
        return fnl_signal_get_release_time (session, &marker);
    }

  return time;
}

/* Makes a trigger from the longest pass that @queue ran between its previous signal and the end of
 * the batch @last. */
static FnlTrigger
trigger_of_work (const FnlTrack *queue,
                 const FnlGpuWork *last,
                 FnlTime to,
                 const FnlSession *session)
{
  FnlRange range = { find_previous_signal (queue, last->start, session), last->end };
  FnlItem pass = find_longest_pass (queue, range, last, session);

  if (pass.kind == FNL_ITEM_NONE)
    return FNL_NO_TRIGGER;

  return (FnlTrigger){ FNL_TRIGGER_WORK, pass, { MIN (pass.range.end, to), queue->id }, to };
}

FnlTrigger
fnl_trigger_of_signal (const FnlFenceMarker *signal, const FnlSession *session)
{
  const FnlTrack *track = session->tracks[signal->track];
  FnlItem span;

  if (track->kind == FNL_TRACK_GPU_QUEUE)
    {
      FnlTime release = fnl_signal_get_release_time (session, signal);
      g_auto (Neighbours) around = find_neighbours (track, release, session);

      return around.before != NULL ? trigger_of_work (track, around.before, release, session)
                                   : FNL_NO_TRIGGER;
    }

  span = fnl_item_locate_span (session, fnl_track_find_innermost (track, signal->time));
  if (span.kind == FNL_ITEM_NONE)
    return FNL_NO_TRIGGER;

  return (FnlTrigger){ FNL_TRIGGER_WORK, span, { signal->time, track->id }, signal->time };
}

FnlTrigger
fnl_trigger_of_present (FnlRange wait, const FnlSession *session)
{
  FnlTrigger trigger = FNL_NO_TRIGGER;
  FnlTime most_busy = fnl_range_length (wait) / 2;

  for (FnlTrackId id = 0; id < session->n_tracks; id++)
    {
      const FnlTrack *queue = session->tracks[id];
      g_autoptr (GArray) batches =
          fnl_track_is_used_queue (queue) ? fnl_queue_list_batches (session, queue, wait) : NULL;
      const FnlGpuWork *last = NULL;
      FnlTime busy = 0, until = wait.start;

      for (guint i = 0; batches != NULL && i < batches->len; i++)
        {
          const FnlGpuWork *batch = &g_array_index (batches, FnlGpuWork, i);
          FnlRange part = { MAX (batch->start, until), MIN (batch->end, wait.end) };

          if (part.end <= part.start)
            continue;

          busy += fnl_range_length (part);
          until = part.end;
          last = batch;
        }

      if (busy > most_busy && wait.end - until <= fnl_wait_get_latency (wait))
        {
          most_busy = busy;
          trigger = (FnlTrigger){ FNL_TRIGGER_BUSY_GPU,
                                  find_longest_pass (queue, wait, last, session),
                                  { until, id } };
        }
    }

  return trigger;
}

/* A batch's trigger is the latest of its fence's signal, its submit and the prior batch's end. */
FnlTrigger
fnl_trigger_of_batch (const FnlTrack *queue, FnlTime time, const FnlSession *session)
{
  g_auto (Neighbours) at = find_neighbours (queue, time + 1, session);
  g_auto (Neighbours) around =
      find_neighbours (queue, at.before != NULL ? at.before->start : time, session);
  const FnlGpuWork *batch = at.before;
  FnlTime free_since = around.before != NULL ? around.before->end : FNL_TIME_NONE;
  FnlQueueBlocker blocker;

  if (batch == NULL || batch->end < time)
    return FNL_NO_TRIGGER;

  blocker = fnl_queue_find_blocker (session, queue, around.before, batch);
  if (blocker.signal.time != FNL_TIME_NONE
      && blocker.release > MAX (free_since, batch->submit.time))
    return (FnlTrigger){ FNL_TRIGGER_SIGNAL,
                         fnl_item_of_fence (&blocker.signal),
                         { blocker.release, blocker.signal.track },
                         time };

  if (batch->submit.time > free_since && batch->submit.track < session->n_tracks)
    return (FnlTrigger){ FNL_TRIGGER_SUBMIT,
                         fnl_item_locate_span (session, fnl_track_find_innermost (
                                                            session->tracks[batch->submit.track],
                                                            batch->submit.time)),
                         batch->submit, time };

  /* Without a submit time, nothing shows that the previous batch held this one up. */
  return around.before != NULL && batch->submit.time != FNL_TIME_NONE
             ? trigger_of_work (queue, around.before, time, session)
             : FNL_NO_TRIGGER;
}
