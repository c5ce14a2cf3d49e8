/* Guesses what a thread waited for when the trace does not record it. The guess is the GPU or the
 * thread that worked for most of the wait, and finished just before the wait ended. */

#include "config.h"

#include "fnl-basics.h"
#include "fnl-frame-path-private.h"
#include "frames/fnl-frame-summary.h"

/* No guess is made for a wait below 1/LEAST_WAIT_DIVISOR of the frame, since a guess has to search
 * every other thread. */
#define LEAST_WAIT_DIVISOR 100

/* The awaited work may appear to end up to this long after the wait does: the GPU has a clock of
 * its own, and a thread signals its waiter before its own span ends. */
#define SLACK (200 * FNL_MICROSECOND)

/* Under a frame cap, work often ends near the end of a wait by chance. So to count as the cause, it
 * must end at most 1/CAPPED_LATENCY_DIVISOR of a frame before the wait does, or fill the share
 * SATURATED of the frame. */
#define CAPPED_LATENCY_DIVISOR 50
#define SATURATED 0.95

/* A thread or a GPU that works for this share of a frame counts as busy throughout. */
#define ALWAYS_BUSY 0.85

/* The work that one thread did while another was waiting. */
typedef struct
{
  FnlTime total;
  FnlTime longest;       /* of the spans that ended during the wait, the longest overlap with it */
  FnlTime longest_whole; /* the full length of the span that gave `longest` */
  FnlTime end;           /* when the thread's last work during the wait ended */
} Effort;

static gboolean
fills (FnlTime busy, double share, FnlRange range)
{
  return (double) busy >= share * (double) fnl_range_length (range);
}

static gboolean
ends_promptly (const FnlPathWalk *walk, FnlTime work_end, FnlRange wait)
{
  return wait.end - work_end <= fnl_range_length (walk->path->range) / CAPPED_LATENCY_DIVISOR;
}

static FnlMoment
guess_gpu (const FnlPathWalk *walk, const FnlSegment *segment, FnlRange wait)
{
  const FnlAccountant *accountant = walk->accountant;
  FnlRange frame = walk->path->range;
  FnlMoment finished = FNL_MOMENT_NONE, running = FNL_MOMENT_NONE;
  gboolean is_asleep_untraced = segment->span.timer == FNL_ID_NONE
                                && segment->activity == FNL_ACTIVITY_OFF_CPU
                                && !segment->is_interruption;
  gboolean is_saturated;

  if (!fills (fnl_accountant_measure_gpu (accountant, wait), 0.5, wait))
    return FNL_MOMENT_NONE;

  is_saturated = fills (fnl_accountant_measure_gpu (accountant, frame),
                        walk->cadence.is_capped ? SATURATED : ALWAYS_BUSY, frame);

  for (guint i = 0; i < accountant->queues->len; i++)
    {
      FnlTrackId queue = g_array_index (accountant->queues, FnlTrackId, i);
      const GArray *batches = accountant->tracks[queue].batches;
      guint n_started = fnl_array_count_before (batches, wait.end);

      /* Look at the last two batches, since the next may have begun while the thread woke up. */
      for (guint j = n_started; j-- > 0 && n_started - j <= 2;)
        {
          FnlTime end = g_array_index (batches, FnlGpuWork, j).end;

          if (end > wait.end + SLACK)
            running = (FnlMoment){ wait.end, queue };
          else if (MIN (end, wait.end) > finished.time)
            finished = (FnlMoment){ MIN (end, wait.end), queue };
        }
    }

  if (finished.time >= wait.end - fnl_wait_get_latency (wait)
      && (!walk->cadence.is_capped || is_saturated || ends_promptly (walk, finished.time, wait)))
    return finished;

  /* A present returns when a swap chain image is free, which can be in mid-batch, so a wait in a
   * present may be blamed on a GPU that is still busy. The same goes for a sleep outside any span,
   * which is how a present's wait looks in a game that is traced only through its driver. */
  if (fnl_walk_segment_is_named (walk, segment, accountant->display_names) || is_asleep_untraced
          ? is_saturated || !walk->cadence.is_capped
          : is_saturated && segment->span.timer == FNL_ID_NONE)
    return running.track != FNL_ID_NONE ? running : finished;

  return FNL_MOMENT_NONE;
}

static Effort
measure_effort (const GArray *segments, FnlRange wait)
{
  Effort effort = { .end = FNL_TIME_NONE };

  for (guint i = fnl_array_count_before (segments, wait.end);
       i-- > 0 && g_array_index (segments, FnlSegment, i).range.end > wait.start;)
    {
      const FnlSegment *segment = &g_array_index (segments, FnlSegment, i);
      FnlRange part = fnl_range_intersect (segment->range, wait);
      gboolean has_span = segment->span.timer != FNL_ID_NONE;
      gboolean has_ended = has_span && segment->span.end <= wait.end + SLACK;

      /* Waiting for a core counts as work, since on a busy machine that is much of any job. */
      gboolean got_core =
          segment->activity == FNL_ACTIVITY_PREEMPTED && segment->range.end <= wait.end;

      /* Skip the thread's waits, and its idle time outside spans. A sleep inside a work span still
       * counts, since it holds up the waiting thread too. */
      if (has_span
              ? segment->activity == FNL_ACTIVITY_WAIT || segment->activity == FNL_ACTIVITY_SPIN
              : segment->activity != FNL_ACTIVITY_WORK && !got_core)
        continue;

      if (has_span && !has_ended && part.end == wait.end)
        continue;

      effort.total += fnl_range_length (part);
      effort.end = MAX (effort.end, part.end);

      part = fnl_range_intersect ((FnlRange){ segment->span.start, segment->span.end }, wait);

      if (has_ended && fnl_range_length (part) > effort.longest)
        {
          effort.longest = fnl_range_length (part);
          effort.longest_whole = segment->span.end - segment->span.start;
        }
    }

  return effort;
}

static gboolean
was_busy_before (const FnlPathWalk *walk, FnlTrackId thread)
{
  g_autoptr (GArray) segments = NULL;
  FnlTime busy = 0;

  if (walk->frame == walk->session->frames[FNL_FRAME_GAME].first)
    return FALSE;

  segments = fnl_accountant_list_activity (walk->accountant, thread, walk->frame - 1);
  FNL_ARRAY_FOREACH (const FnlSegment, it, segments)
    if (it->activity == FNL_ACTIVITY_WORK || it->activity == FNL_ACTIVITY_PREEMPTED)
      busy += fnl_range_length (it->range);

  return fills (busy, ALWAYS_BUSY,
                fnl_frames_get_range (walk->session, FNL_FRAME_GAME, walk->frame - 1));
}

static gboolean
is_in_work_span (const FnlPathWalk *walk, FnlTrackId thread, FnlTime time)
{
  FnlSpan span;

  return fnl_session_get_span (
             walk->session, fnl_track_find_innermost (walk->session->tracks[thread], time), &span)
         && !fnl_waits_has (walk->accountant->waits, span.timer);
}

/* Whether @wait was plausibly a wait for @thread, as opposed to @thread doing unrelated background
 * work at the same time. */
static gboolean
is_plausible (FnlPathWalk *walk,
              const FnlSegment *segment,
              FnlRange wait,
              FnlTrackId thread,
              Effort effort)
{
  gboolean renders = thread == walk->accountant->render_thread;
  gboolean mirrors = fills (effort.longest, 0.5, wait);

  if (walk->cadence.is_capped)
    return (mirrors && ends_promptly (walk, effort.end, wait) && !was_busy_before (walk, thread))
           || ((renders || fills (effort.longest_whole, 0.5, walk->path->range))
               && fills (fnl_segments_sum_work (fnl_walk_get_segments (walk, thread)), SATURATED,
                         walk->path->range));

  /* In a hitch or a wait for the display, reject a thread that was also busy throughout the
   * previous frame, unless it is the render thread or one of its spans matches the wait. */
  if (segment->activity == FNL_ACTIVITY_WAIT)
    return (!walk->cadence.is_hitch
            && !fnl_walk_segment_is_named (walk, segment, walk->accountant->display_names))
           || renders || mirrors || !was_busy_before (walk, thread);

  /* The segment is not known to be a wait, so blame the other thread only if its work started and
   * stopped along with the segment. */
  if (walk->cadence.is_hitch)
    return !was_busy_before (walk, thread)
           && !is_in_work_span (walk, thread, wait.end + SLACK + fnl_wait_get_latency (wait) / 8);

  return renders || segment->span.timer == FNL_ID_NONE
         || (mirrors && ends_promptly (walk, effort.end, wait));
}

static FnlMoment
guess_thread (FnlPathWalk *walk, const FnlSegment *segment, FnlRange wait)
{
  const GArray *threads =
      fnl_frame_blocks_get_items (walk->accountant->active_threads, walk->frame);
  FnlMoment best = FNL_MOMENT_NONE;
  FnlTime best_score = 0;

  for (guint i = 0; i < threads->len; i++)
    {
      FnlTrackId thread = g_array_index (threads, guint, i);
      Effort effort;
      FnlTime score;

      if (thread == walk->track)
        continue;

      effort = measure_effort (fnl_walk_get_segments (walk, thread), wait);

      if (!fills (effort.total, 0.5, wait) || effort.end < wait.end - fnl_wait_get_latency (wait))
        continue;

      /* Prefer a thread with one long span that ends with the wait to one with many short spans. */
      score = effort.total / 2 + effort.longest / 2 - (wait.end - effort.end) / 2;

      if (score > best_score && is_plausible (walk, segment, wait, thread, effort))
        {
          best = (FnlMoment){ effort.end, thread };
          best_score = score;
        }
    }

  return best;
}

FnlMoment
fnl_walk_guess_release (FnlPathWalk *walk, const FnlSegment *segment, FnlRange wait)
{
  const FnlFrame *frame = fnl_paged_array_get (&walk->session->frames[FNL_FRAME_GAME], walk->frame);
  FnlMoment gpu;

  /* No guess is made for a short wait, or for one that lasts until the trace ends. */
  if (fnl_range_length (wait) <= fnl_range_length (walk->path->range) / LEAST_WAIT_DIVISOR
      || (frame->is_unfinished && wait.end == frame->end))
    return FNL_MOMENT_NONE;

  gpu = guess_gpu (walk, segment, wait);

  return gpu.track != FNL_ID_NONE ? gpu : guess_thread (walk, segment, wait);
}
