#include "config.h"

#include "fnl-queue-batches-private.h"

#include "fnl-basics.h"

/* A signal's timestamp may be up to this long after the start of the batch that it released. */
#define SIGNAL_SLACK (200 * FNL_MICROSECOND)

/* The search for a batch's fence waits looks at no more than this many markers. This matters when
 * there are no submit times to limit it. */
#define MAX_MARKERS_PER_BATCH 256

FnlMoment
fnl_queue_find_launch (const FnlSession *session, FnlTrackId queue, FnlTime time)
{
  const FnlPagedArray *flows = &session->flows.incoming;

  for (guint64 i = fnl_paged_array_search (flows, time); i < flows->end; i++)
    {
      FnlFlow flow = fnl_paged_array_value (flows, FnlFlow, i);

      if (flow.near.time != time)
        break;

      if (flow.near.track == queue && session->tracks[flow.far.track]->kind == FNL_TRACK_THREAD)
        return (FnlMoment){ flow.far.time, flow.far.track };
    }

  return FNL_MOMENT_NONE;
}

static void
add_passes (const FnlSession *session,
            const FnlTrack *queue,
            guint lane,
            FnlRange range,
            GArray *batches)
{
  const FnlRow *row = fnl_track_get_row (queue, lane, 0);
  FnlSpan span = { .start = FNL_TIME_NONE };

  if (row == NULL)
    return;

  for (guint64 i = MAX (fnl_row_search (row, range.start), row->first + 1) - 1;
       span.start < range.end && fnl_row_get (row, i, &span); i++)
    {
      FnlArgs args = fnl_track_get_span_args (queue, (FnlSpanRef){ queue->id, lane, 0, i });
      FnlArg frame;
      FnlGpuWork batch = {
        .start = span.start,
        .end = span.end,
        .submit = fnl_queue_find_launch (session, queue->id, span.start),
        .frame = fnl_args_find (args, FNL_ARG_FRAME, &frame) ? frame.int_value : FNL_FRAME_NONE,
      };

      g_array_append_val (batches, batch);
    }
}

static void
add_work (const FnlTrack *queue, FnlRange range, GArray *batches)
{
  const FnlRow *busy = &queue->lines[FNL_LINE_BUSY];
  guint64 end = MIN (fnl_paged_array_search (&queue->work, range.end) + 1, queue->work.end);
  FnlSpan stretch;

  /* Batches are sorted by start, and one that began before @range may still overlap it. It cannot
   * have begun before the last busy period that ended before @range, so scan from that period's
   * start. */
  if (!fnl_row_get (busy, fnl_row_search (busy, range.start) - 1, &stretch))
    stretch.start = -FNL_TIME_LIMIT;

  FNL_FOR_INDICES (FnlGpuWork, batch, &queue->work,
                   fnl_paged_array_search (&queue->work, stretch.start), end)
    g_array_append_vals (batches, batch, 1);
}

FNL_DEFINE_ASCENDING (compare_starts, FnlGpuWork, start)

GArray *
fnl_queue_list_batches (const FnlSession *session, const FnlTrack *queue, FnlRange range)
{
  GArray *batches = g_array_new (FALSE, FALSE, sizeof (FnlGpuWork));

  if (fnl_paged_array_length (&queue->work) > 0)
    {
      add_work (queue, range, batches);
      return batches;
    }

  for (guint lane = 0; lane < queue->n_lanes; lane++)
    add_passes (session, queue, lane, range, batches);

  if (queue->n_lanes > 1)
    g_array_sort (batches, compare_starts);

  return batches;
}

GArray *
fnl_queues_list_batches (const FnlSession *session, FnlRange range)
{
  GArray *all = g_array_new (FALSE, FALSE, sizeof (FnlQueueBatch));

  for (FnlTrackId id = 0; id < session->n_tracks; id++)
    if (fnl_track_is_used_queue (session->tracks[id]))
      {
        g_autoptr (GArray) batches = fnl_queue_list_batches (session, session->tracks[id], range);

        FNL_ARRAY_FOREACH (const FnlGpuWork, work, batches)
          g_array_append_vals (all, &(FnlQueueBatch){ *work, id }, 1);
      }

  g_array_sort (all, compare_starts);

  return all;
}

FnlTime
fnl_signal_get_release_time (const FnlSession *session, const FnlFenceMarker *signal)
{
  const FnlPagedArray *work = &session->tracks[signal->track]->work;
  FnlTime release = signal->time;

  if (signal->has_gpu_time)
    return release;

  for (guint64 i = MAX (fnl_paged_array_search (work, signal->time), work->first + 1) - 1;
       i < work->end; i++)
    {
      FnlGpuWork batch = fnl_paged_array_value (work, FnlGpuWork, i);

      if ((batch.submit.time != FNL_TIME_NONE ? batch.submit.time : batch.start) > signal->time)
        break;

      release = MAX (release, batch.end);
    }

  return release;
}

/* The time range, end included, in which to look for fence waits between two batches: between their
 * executions if @on_gpu, and otherwise between their submits. */
static FnlRange
get_window (const FnlGpuWork *before, const FnlGpuWork *after, gboolean on_gpu)
{
  FnlRange window = FNL_RANGE_ALL;

  if (before != NULL)
    window.start = on_gpu ? before->end : before->submit.time;

  if (after != NULL)
    window.end = on_gpu || after->submit.time == FNL_TIME_NONE ? after->start : after->submit.time;

  return window;
}

static void
consider_waits (const FnlSession *session,
                const FnlTrack *queue,
                FnlRange window,
                gboolean on_gpu,
                FnlTime latest_release,
                FnlQueueBlocker *blocker)
{
  const FnlPagedArray *markers = &queue->fence_markers;
  guint64 end = fnl_paged_array_search (markers, window.end + 1);
  guint64 first =
      MAX (fnl_paged_array_search (markers, window.start), end - MIN (end, MAX_MARKERS_PER_BATCH));

  FNL_FOR_INDICES (FnlFenceMarker, wait, markers, first, end)
    {
      FnlFenceMarker signal;
      FnlTime release;

      if (wait->operation != FNL_FENCE_WAIT || !wait->has_gpu_time != !on_gpu)
        continue;

      signal = fnl_fence_resolve (&session->fences[wait->fence], wait->value);
      release = signal.time != FNL_TIME_NONE ? fnl_signal_get_release_time (session, &signal)
                                             : FNL_TIME_LIMIT;

      if (release > blocker->release && release <= latest_release)
        *blocker = (FnlQueueBlocker){ *wait, signal, release };
    }
}

FnlQueueBlocker
fnl_queue_find_blocker (const FnlSession *session,
                        const FnlTrack *queue,
                        const FnlGpuWork *before,
                        const FnlGpuWork *after)
{
  FnlTime latest_release =
      after != NULL ? MIN (after->start + SIGNAL_SLACK, FNL_TIME_LIMIT - 1) : FNL_TIME_LIMIT;
  FnlQueueBlocker blocker = FNL_NO_BLOCKER;

  consider_waits (session, queue, get_window (before, after, TRUE), TRUE, latest_release, &blocker);
  consider_waits (session, queue, get_window (before, after, FALSE), FALSE, latest_release,
                  &blocker);

  return blocker;
}
