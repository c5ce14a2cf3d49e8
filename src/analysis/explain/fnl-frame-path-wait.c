/* Follows the critical path from a wait to what ended it: a task, a fence, a lock or a flow, or
 * else a guessed thread or GPU queue. A wait with no such cause counts as pacing under a frame cap,
 * and otherwise as the thread's own time. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-basics.h"
#include "fnl-frame-path-private.h"
#include "gpu/fnl-queue-batches-private.h"
#include "tasks/fnl-task-arrows.h"
#include "tasks/fnl-task-path.h"
#include "threads/fnl-thread-states.h"

/* The most task waits, fences, locks or steps that one search looks at. */
#define MAX_LOOK_BACK 64

/* Under a frame cap, a pause in the midst of work counts as pacing only if it is longer than
 * 1/LEAST_PACING_DIVISOR of the frame. */
#define LEAST_PACING_DIVISOR 10

typedef enum
{
  LINK_NONE,
  LINK_FLOW, /* a flow or a wake-up: weak evidence, since it may be any message */
  LINK_TASK,
  LINK_FENCE,
  LINK_LOCK,
} Link;

/* The event on another track that ended a thread's wait. */
typedef struct
{
  FnlMoment moment;
  Link link;
  FnlFenceMarker signal; /* for a fence, the signal that released the wait */
} Release;

static void
consider (const FnlPathWalk *walk, Release *best, Release release)
{
  if (release.moment.time > best->moment.time && fnl_walk_can_reach (walk, release.moment))
    *best = release;
}

static void
consider_tasks (const FnlPathWalk *walk, const FnlSegment *wait, Release *best)
{
  const GArray *task_waits = walk->accountant->tracks[walk->track].task_waits;
  guint n_started = task_waits != NULL ? fnl_array_count_before (task_waits, walk->time) : 0;

  for (guint i = n_started; i-- > 0 && n_started - i <= MAX_LOOK_BACK;)
    {
      const FnlTaskWait *task_wait = &g_array_index (task_waits, FnlTaskWait, i);
      g_autoptr (GArray) tasks = NULL;

      if (task_wait->end <= wait->range.start)
        continue;

      tasks = fnl_task_wait_list_tasks (walk->session, task_wait);

      FNL_ARRAY_FOREACH (const FnlTaskIndex, task, tasks)
        consider (
            walk, best,
            (Release){ fnl_tasks_find_last_finish (&walk->session->tasks, *task), LINK_TASK });
    }
}

static void
consider_fences (const FnlPathWalk *walk, const FnlSegment *wait, Release *best)
{
  const FnlSession *session = walk->session;
  const FnlPagedArray *markers = &session->tracks[walk->track]->fence_markers;
  guint64 end = fnl_paged_array_search (markers, walk->time + 1);
  guint64 first = fnl_paged_array_search (markers, MIN (wait->span.start, wait->range.start));

  for (guint64 i = MAX (first, end - MIN (end, MAX_LOOK_BACK)); i < end; i++)
    {
      FnlFenceMarker marker = fnl_paged_array_value (markers, FnlFenceMarker, i);
      FnlFenceMarker signal;

      if (marker.operation != FNL_FENCE_WAIT)
        continue;

      signal = fnl_fence_resolve (&session->fences[marker.fence], marker.value);
      if (signal.time != FNL_TIME_NONE)
        consider (walk, best,
                  (Release){ { fnl_signal_get_release_time (session, &signal), signal.track },
                             LINK_FENCE,
                             signal });
    }
}

/* Tells what kind of dependency @flow is. A flow with the same name as the wait it ends in is the
 * handover of a lock. Games report condition waits in the same way, but name them "Wait for …", and
 * those are treated like waits for a task. */
static Link
classify_flow (const FnlPathWalk *walk, const FnlSegment *wait, const FnlFlow *flow)
{
  const char *name = fnl_walk_get_segment_name (walk, wait);

  if (name == NULL || g_strcmp0 (flow->name, name) != 0 || flow->near.time > wait->span.end)
    return LINK_FLOW;

  return fnl_word_pattern_matches (walk->accountant->condition_names, name) ? LINK_TASK : LINK_LOCK;
}

/* Updates @best with any flow that may have ended @wait: one that starts during the wait, and
 * arrives on the waiting thread before the critical path leaves that thread. */
static void
consider_flows (const FnlPathWalk *walk, const FnlSegment *wait, Release *best)
{
  const GArray *steps = walk->path->steps;
  FnlRange arrivals = { wait->range.start, walk->time + 1 };

  for (guint i = steps->len; i-- > 0 && steps->len - i <= MAX_LOOK_BACK
                             && g_array_index (steps, FnlPathStep, i).track == walk->track;)
    arrivals.end = g_array_index (steps, FnlPathStep, i).range.end + 1;

  FNL_FOR_RANGE (FnlFlow, flow, &walk->session->flows.incoming, arrivals)
    if (flow->near.track == walk->track && best->link != LINK_LOCK)
      consider (walk, best,
                (Release){ { flow->far.time, flow->far.track }, classify_flow (walk, wait, flow) });
}

/* Whether @walk is inside a wait for a lock that it has followed, and @thread is that lock's holder
 * (if @as_holder) or its waiter (if not). */
static gboolean
is_in_lock_wait (const FnlPathWalk *walk, FnlTrackId thread, gboolean as_holder)
{
  const GArray *locks = walk->path->locks;

  for (guint i = locks->len; i-- > 0 && locks->len - i <= MAX_LOOK_BACK;)
    {
      const FnlLockWait *lock = &g_array_index (locks, FnlLockWait, i);

      if ((as_holder ? lock->release.track : lock->wait.track) == thread
          && lock->wait.range.start < walk->time)
        return TRUE;
    }

  return FALSE;
}

/* For a @wait that never ended, updates @best with the lock's holder. No flow marks a release, so
 * the holder is read from the wait's span. A holder that is already waiting on the path is skipped,
 * so that a deadlock does not make the walk loop. */
static void
consider_holder (const FnlPathWalk *walk, const FnlSegment *wait, Release *best)
{
  FnlTrackId holder;

  if ((wait->span.flags & FNL_SPAN_OPEN) == 0 || wait->span.timer == FNL_ID_NONE)
    return;

  holder = fnl_wait_find_lock_holder (
      walk->session,
      fnl_track_find_span (walk->session->tracks[walk->track], wait->lane, &wait->span));
  if (holder != FNL_ID_NONE && !is_in_lock_wait (walk, holder, FALSE))
    consider (walk, best, (Release){ { walk->time, holder }, LINK_LOCK });
}

/* Whether the thread was in a call that no other thread and no GPU can end: a sleep, or file I/O.
 */
static gboolean
is_self_contained (const FnlPathWalk *walk, const FnlSampledWait *sampled)
{
  const FnlSamples *samples = &walk->session->samples;
  FnlStackId call = sampled->start != FNL_TIME_NONE
                        ? fnl_samples_get_gist (samples, sampled->stack).call
                        : FNL_ID_NONE;

  return call != FNL_ID_NONE
         && fnl_word_pattern_matches (walk->accountant->lone_call_names,
                                      fnl_samples_get_leaf (samples, call)->name);
}

/* The current thread's last wait for a core that starts by the end of @wait. Without one, returns
 * an empty range at the start of @wait. */
static FnlRange
find_last_stall (const FnlPathWalk *walk, FnlRange wait)
{
  const FnlPagedArray *stalls = &walk->session->tracks[walk->track]->stalls;
  guint64 n_before = fnl_paged_array_search (stalls, wait.end + 1);

  return n_before > stalls->first ? fnl_paged_array_get_range (stalls, n_before - 1)
                                  : (FnlRange){ wait.start, wait.start };
}

/* Updates @best with the thread that the scheduler saw waking this one, if both share a process. */
static void
consider_waker (const FnlPathWalk *walk, FnlRange wait, Release *best)
{
  const FnlSession *session = walk->session;
  FnlTime woken = find_last_stall (walk, wait).start;
  guint64 waker = fnl_id_map_lookup (&walk->accountant->threads_by_id,
                                     fnl_thread_find_waker_id (session, walk->track, woken));

  if (waker != FNL_ID_MAP_MISSING
      && session->tracks[waker]->info.group == session->tracks[walk->track]->info.group)
    consider (walk, best, (Release){ { woken, waker }, LINK_FLOW });
}

static gboolean
follow_link (FnlPathWalk *walk, const FnlSegment *segment, FnlRange wait, FnlTrackId holder)
{
  Release release = { { wait.start, FNL_ID_NONE }, LINK_NONE };
  FnlMoment waiter = { wait.start, walk->track };
  const char *name = fnl_walk_get_segment_name (walk, segment);
  FnlRange stall = find_last_stall (walk, wait);
  FnlItem evidence;

  consider_tasks (walk, segment, &release);
  consider_fences (walk, segment, &release);
  consider_flows (walk, segment, &release);
  consider_holder (walk, segment, &release);
  if (release.link != LINK_LOCK && holder != FNL_ID_NONE && !is_in_lock_wait (walk, holder, FALSE))
    consider (walk, &release, (Release){ { walk->time, holder }, LINK_LOCK });
  if (release.link == LINK_NONE)
    consider_waker (walk, wait, &release);

  /* Ignore a supposed cause that came long before the wait ended, unless this is a known wait in a
   * frame without a cap. */
  if (release.link == LINK_NONE
      || (wait.end - release.moment.time > fnl_wait_get_latency (wait)
          && (walk->cadence.is_capped || segment->activity != FNL_ACTIVITY_WAIT)))
    return FALSE;

  evidence = fnl_walk_get_segment_evidence (walk, segment);
  if (stall.start >= release.moment.time)
    {
      fnl_walk_step (walk, stall.end, FNL_USE_QUEUED, name, evidence);
      fnl_walk_step (walk, stall.start, FNL_USE_PREEMPTED, name, evidence);
    }
  fnl_walk_step (walk, release.moment.time, FNL_USE_QUEUED, name, evidence);

  /* The path follows a lock's holder only back to the start of the wait, since its earlier work
   * delayed nobody. */
  if (release.link == LINK_LOCK)
    {
      g_array_append_vals (walk->path->locks,
                           &(FnlLockWait){ evidence.kind != FNL_ITEM_NONE
                                               ? evidence
                                               : fnl_item_of_range (walk->track, wait),
                                           wait, release.moment },
                           1);
      fnl_walk_begin_detour (walk, wait.start);
    }

  if (release.link == LINK_FENCE)
    fnl_walk_follow_signal (walk, &release.signal, waiter);
  else
    fnl_walk_move (walk, release.moment.track);

  walk->link = release.moment;

  return TRUE;
}

static gboolean
follow_guess (FnlPathWalk *walk, const FnlSegment *segment, FnlRange wait)
{
  FnlMoment release = fnl_walk_guess_release (walk, segment, wait);

  if (release.track == FNL_ID_NONE)
    return FALSE;

  fnl_walk_step (walk, release.time, FNL_USE_QUEUED, fnl_walk_get_segment_name (walk, segment),
                 fnl_walk_get_segment_evidence (walk, segment));

  /* In a hitch, follow a guessed thread only back to the start of a short wait. Otherwise the whole
   * hitch would be blamed on a thread that merely happened to be busy. */
  if (walk->cadence.is_hitch && walk->session->tracks[release.track]->kind == FNL_TRACK_THREAD
      && fnl_range_length (wait) < (wait.start - walk->home.time) / 4)
    fnl_walk_begin_detour (walk, wait.start);

  fnl_walk_move (walk, release.track);
  walk->is_guess = TRUE;

  return TRUE;
}

/* Adds a "Not yet signalling" step, for when the walk has followed a fence to a thread that shows
 * no work. The trace then tells only that the fence's waiter was blocked. */
static void
lose_trail (FnlPathWalk *walk, FnlTime limit)
{
  g_autofree char *name = g_strdup_printf (NC_ ("placeholder", "Not yet signalling “%s”"),
                                           walk->session->fences[walk->signal.fence].name);
  FnlItem evidence = fnl_item_of_fence (&walk->signal);

  evidence.range.start = MIN (MAX (limit, walk->runner_up.time), walk->time);
  fnl_walk_step (walk, evidence.range.start, FNL_USE_UNSIGNALLED, name, evidence);

  if (walk->time <= walk->runner_up.time)
    fnl_walk_move (walk, walk->runner_up.track < walk->session->n_tracks ? walk->runner_up.track
                                                                         : walk->track);
}

/* When the thread that @walk returns to last stopped working; the walk's time if it is working. */
static FnlTime
find_end_of_work_at_home (FnlPathWalk *walk)
{
  const GArray *segments = fnl_walk_get_segments (walk, walk->home.track);
  const FnlSegment *segment =
      &g_array_index (segments, FnlSegment, fnl_array_count_before (segments, walk->time) - 1);

  return segment->activity == FNL_ACTIVITY_WORK || segment->is_interruption ? walk->time
                                                                            : segment->range.start;
}

static gboolean
is_paced (const FnlPathWalk *walk, const FnlSegment *segment, FnlRange wait)
{
  if (segment->activity == FNL_ACTIVITY_PREEMPTED)
    return FALSE;

  if (walk->cadence.is_capped)
    return !segment->is_interruption
           || fnl_range_length (wait) > fnl_range_length (walk->path->range) / LEAST_PACING_DIVISOR;

  /* A frame that missed one refresh of the display waits for the next, so a wait for the display of
   * up to one refresh period is pacing too. */
  return fnl_range_length (wait) <= walk->cadence.period
         && fnl_walk_segment_is_named (walk, segment, walk->accountant->display_names);
}

static FnlTimeUse
get_own_use (const FnlSegment *segment)
{
  static const FnlTimeUse uses[] = {
    [FNL_ACTIVITY_UNTRACED] = FNL_USE_UNTRACED,   [FNL_ACTIVITY_WAIT] = FNL_USE_WAIT,
    [FNL_ACTIVITY_SPIN] = FNL_USE_WORK,           [FNL_ACTIVITY_OFF_CPU] = FNL_USE_OFF_CPU,
    [FNL_ACTIVITY_PREEMPTED] = FNL_USE_PREEMPTED,
  };

  return segment->activity == FNL_ACTIVITY_OFF_CPU && segment->is_interruption
             ? FNL_USE_INTERRUPTED
             : uses[segment->activity];
}

void
fnl_walk_wait (FnlPathWalk *walk, const FnlSegment *segment, FnlTime limit, gboolean is_in_task)
{
  const char *name = fnl_walk_get_segment_name (walk, segment);
  FnlRange wait = { MAX (segment->range.start, limit), walk->time };
  gboolean is_cap = segment->activity != FNL_ACTIVITY_PREEMPTED
                    && fnl_walk_segment_is_named (walk, segment, walk->accountant->cap_names);
  gboolean is_amid_work =
      segment->activity == FNL_ACTIVITY_PREEMPTED
      || (segment->is_interruption && name != NULL
          && !fnl_walk_segment_is_named (walk, segment, walk->accountant->display_names));
  gboolean is_idle = !is_in_task && !segment->is_interruption
                     && segment->activity != FNL_ACTIVITY_PREEMPTED
                     && (name == NULL || segment->activity == FNL_ACTIVITY_WAIT)
                     && !is_in_lock_wait (walk, walk->track, TRUE);
  FnlSampledWait sampled = fnl_thread_find_sampled_wait (walk->session, walk->track, wait);
  FnlTrackId holder = sampled.holder;

  if (!is_cap && (!is_amid_work || holder != FNL_ID_NONE)
      && (follow_link (walk, segment, wait, holder)
          || (!is_self_contained (walk, &sampled) && follow_guess (walk, segment, wait))))
    return;

  if (is_idle && name == NULL && walk->is_after_signal)
    {
      lose_trail (walk, wait.start);
      return;
    }

  /* An idle thread is not a cause, so the walk returns to the thread that waited for it. There are
   * two exceptions: a recorded dependency has just led here, or the idle time is a named wait that
   * was not reached by a guess. Then it stays on the path for as long as the waiting thread did no
   * work. */
  if (is_idle && !is_cap && walk->track != walk->home.track && walk->home.track != FNL_ID_NONE)
    {
      gboolean is_at_link = walk->link.track == walk->track && walk->link.time == walk->time;
      FnlTime idle_since = is_at_link || (name != NULL && !walk->is_guess)
                               ? find_end_of_work_at_home (walk)
                               : walk->time;

      wait.start = MAX (wait.start, idle_since);

      if (wait.start == wait.end)
        {
          fnl_walk_move (walk, walk->home.track);
          return;
        }
    }

  fnl_walk_step (walk, wait.start,
                 is_cap || is_paced (walk, segment, wait) ? FNL_USE_PACING : get_own_use (segment),
                 name, fnl_walk_get_segment_evidence (walk, segment));
}
