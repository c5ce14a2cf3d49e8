#include "config.h"

#include "fnl-queue-idle.h"

#include <glib/gi18n-lib.h>

#include "fnl-gpu-frames.h"
#include "fnl-queue-batches-private.h"
#include "frames/fnl-frame-summary.h"

typedef struct
{
  const FnlSession *session;
  FnlRange range;
  FnlGpuFrames frames;
  GArray *idles;
} Survey;

/* A gap between two batches of a queue. Causes are assigned from its start onwards, and `rest` is
 * the part that has none yet. */
typedef struct
{
  const Survey *survey;
  const FnlTrack *queue;
  FnlRange rest;
  const FnlGpuWork *after; /* the batch that ends the gap, or NULL after the last batch */
  FnlQueueBlocker blocker;
} Gap;

static void
take_until (Gap *gap, FnlTime end, FnlIdleCause cause)
{
  FnlIdle idle = {
    .range = fnl_range_intersect (gap->rest, (FnlRange){ gap->rest.start, end }),
    .queue = gap->queue->id,
    .cause = cause,
    .culprit = FNL_ID_NONE,
    .wait = FNL_FENCE_MARKER_NONE,
    .next = gap->after != NULL ? *gap->after : (FnlGpuWork){ .start = FNL_TIME_NONE },
  };

  if (cause == FNL_IDLE_LATE_SUBMIT)
    idle.culprit = idle.next.submit.track;

  if (cause == FNL_IDLE_FENCE)
    {
      idle.wait = gap->blocker.wait;
      idle.culprit = gap->blocker.signal.track;
    }

  if (idle.range.start < idle.range.end)
    g_array_append_val (gap->survey->idles, idle);

  gap->rest.start = idle.range.end;
}

static FnlTime
get_submit_time (const Gap *gap)
{
  return gap->after != NULL ? gap->after->submit.time : FNL_TIME_NONE;
}

/* Assigns causes other than a fence wait to the gap up to @end: no work, a late submit, and then
 * the delay until the submitted batch starts. */
static void
take_unblocked (Gap *gap, FnlTime end)
{
  const Survey *survey = gap->survey;
  FnlTime submit = get_submit_time (gap);
  guint64 frame;

  if (submit == FNL_TIME_NONE)
    {
      take_until (gap, end, FNL_IDLE_UNKNOWN);
      return;
    }

  frame = fnl_gpu_frames_find_for_work (&survey->frames, gap->after);

  if (frame != FNL_NO_FRAME)
    take_until (gap,
                MIN (MIN (end, submit),
                     fnl_frames_get_range (survey->session, survey->frames.kind, frame).start),
                FNL_IDLE_NO_WORK);

  take_until (gap, MIN (end, submit), FNL_IDLE_LATE_SUBMIT);
  take_until (gap, end, FNL_IDLE_LAUNCH);
}

/* Marks the trace's own stalls within the gap as fence waits. Returns whether there are any. */
static gboolean
take_reported_stalls (Gap *gap)
{
  const FnlRow *stalls = &gap->queue->lines[FNL_LINE_WAITING];
  gboolean has_any = FALSE;
  FnlSpan stall;

  for (guint64 i = fnl_row_search (stalls, gap->rest.start + 1);
       fnl_row_get (stalls, i, &stall) && stall.start < gap->rest.end; i++)
    {
      take_unblocked (gap, stall.start);
      take_until (gap, stall.end, FNL_IDLE_FENCE);
      has_any = TRUE;
    }

  return has_any;
}

/* For a trace that reports no stalls, assumes that the queue waited on the fence from the batch's
 * submit until the fence was signalled. */
static void
take_inferred_stall (Gap *gap)
{
  const FnlFenceMarker *wait = &gap->blocker.wait;
  FnlTime start = get_submit_time (gap);

  if (wait->time == FNL_TIME_NONE)
    return;

  if (start == FNL_TIME_NONE)
    start = wait->cpu.time;

  if (start == FNL_TIME_NONE && wait->time < gap->blocker.release)
    start = wait->time;

  if (gap->blocker.release > MAX (start, gap->rest.start))
    {
      take_unblocked (gap, MAX (start, gap->rest.start));
      take_until (gap, gap->blocker.release, FNL_IDLE_FENCE);
    }
}

static void
explain_gap (const Survey *survey,
             const FnlTrack *queue,
             const FnlGpuWork *before,
             const FnlGpuWork *after)
{
  FnlRange whole = { before != NULL ? before->end : -FNL_TIME_LIMIT,
                     after != NULL ? after->start : FNL_TIME_LIMIT };
  Gap gap = { survey, queue, fnl_range_intersect (whole, survey->range), after, FNL_NO_BLOCKER };

  if (gap.rest.start == gap.rest.end)
    return;

  /* Where data was lost the cause is unknown, since lost work would look like a gap. */
  if (fnl_query_has_lost_data (survey->session, queue->id, whole))
    {
      take_until (&gap, gap.rest.end, FNL_IDLE_UNKNOWN);
      return;
    }

  gap.blocker = fnl_queue_find_blocker (survey->session, queue, before, after);

  if (!take_reported_stalls (&gap)
      && (fnl_paged_array_length (&queue->stalls) == 0 || after == NULL))
    take_inferred_stall (&gap);

  take_unblocked (&gap, gap.rest.end);
}

static void
survey_queue (const Survey *survey, const FnlTrack *queue, GCancellable *cancellable)
{
  g_autoptr (GArray) batches = fnl_queue_list_batches (survey->session, queue, survey->range);
  const FnlGpuWork *before = NULL; /* of the batches seen so far, the one that ended last */

  for (guint i = 0; i < batches->len && !g_cancellable_is_cancelled (cancellable); i++)
    {
      const FnlGpuWork *batch = &g_array_index (batches, FnlGpuWork, i);

      explain_gap (survey, queue, before, batch);

      if (before == NULL || batch->end >= before->end)
        before = batch;
    }

  explain_gap (survey, queue, before, NULL);
}

GArray *
fnl_idle_list (const FnlSession *session, FnlRange range, GCancellable *cancellable, GError **error)
{
  g_autoptr (GArray) idles = g_array_new (FALSE, FALSE, sizeof (FnlIdle));
  Survey survey = { session, .idles = idles };

  g_return_val_if_fail (session != NULL, NULL);

  survey.range = fnl_range_intersect (range, session->extent);
  fnl_gpu_frames_init (&survey.frames, session);

  for (FnlTrackId id = 0; id < session->n_tracks; id++)
    if (fnl_track_is_used_queue (session->tracks[id]))
      survey_queue (&survey, session->tracks[id], cancellable);

  fnl_gpu_frames_clear (&survey.frames);

  return g_cancellable_set_error_if_cancelled (cancellable, error) ? NULL
                                                                   : g_steal_pointer (&idles);
}

FnlItem
fnl_idle_get_evidence (const FnlIdle *idle)
{
  FnlItem evidence = fnl_item_of_range (idle->queue, idle->range);

  if (idle->wait.time != FNL_TIME_NONE)
    evidence = fnl_item_of_fence (&idle->wait);
  else if (idle->cause == FNL_IDLE_LATE_SUBMIT || idle->cause == FNL_IDLE_LAUNCH)
    evidence = fnl_item_of_work (idle->queue, &idle->next);

  evidence.range = idle->range;

  return evidence;
}

const char *
fnl_idle_cause_get_key (FnlIdleCause cause)
{
  static const char *const keys[FNL_N_IDLE_CAUSES] = { "fence", "late-submit", "no-work", "launch",
                                                       "unknown" };

  return keys[cause];
}

char *
fnl_idle_dup_text (const FnlIdle *idle, const FnlSession *session)
{
  const char *culprit =
      idle->culprit < session->n_tracks ? session->tracks[idle->culprit]->info.name : NULL;
  const char *fence =
      idle->wait.time != FNL_TIME_NONE ? session->fences[idle->wait.fence].name : NULL;

  switch (idle->cause)
    {
    case FNL_IDLE_FENCE:
      if (fence == NULL)
        return g_strdup (_ ("Waiting on a fence that the trace does not name"));

      return culprit != NULL
                 ? g_strdup_printf (_ ("Waiting on “%s” from %s"), fence, culprit)
                 : g_strdup_printf (_ ("Waiting on “%s”, which nothing released"), fence);
    case FNL_IDLE_LATE_SUBMIT:
      return culprit != NULL ? g_strdup_printf (_ ("Submitted late by %s"), culprit)
                             : g_strdup (_ ("Submitted late"));
    case FNL_IDLE_NO_WORK:
      return g_strdup (_ ("Nothing to do"));
    case FNL_IDLE_LAUNCH:
      return g_strdup (_ ("Submitted, but not yet started"));
    default:
      return g_strdup (_ ("The trace cannot tell"));
    }
}
