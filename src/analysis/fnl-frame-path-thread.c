/* The critical path on a thread: back through its work, and from each wait and each task's start on
 * to what let it go on, if the trace has a task, a fence or a flow that tells. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-frame-path-private.h"
#include "fnl-id-map.h"
#include "fnl-queue-private.h"
#include "fnl-rows-private.h"
#include "fnl-task-arrows.h"

/* Time outside any span counts as work while it is less than this part of the path. */
#define SHORT_GAP_DIVISOR 200

/* Time in one span is a step of its own when it is more than this part. */
#define LONG_SEGMENT_DIVISOR 20

/* Bounds each search through nested tasks, earlier tasks or later steps. */
#define MAX_LOOK_BACK 64

/* What let a thread go on. */
typedef struct
{
  FnlMoment moment;
  const FnlFenceMarker *signal; /* or NULL */
} Release;

static FnlMoment
get_finish (const FnlTask *task)
{
  return (FnlMoment){ task->times[FNL_TASK_FINISHED], task->tracks[FNL_TASK_STARTED] };
}

/* Of the relatives of @task, the one that completed last; or FNL_TASK_NONE. */
static FnlTaskIndex
find_last_relative (const FnlTasks *tasks, FnlTaskIndex task, FnlTaskRelation relation)
{
  FnlTaskIndex last = FNL_TASK_NONE;
  FnlTime latest = FNL_TIME_NONE;
  FnlTaskRelatives relatives;

  fnl_task_relatives_init (&relatives, tasks, task, relation);

  while (fnl_task_relatives_next (&relatives))
    {
      const FnlTime *times = fnl_tasks_get (tasks, relatives.task)->times;

      if (MAX (times[FNL_TASK_FINISHED], times[FNL_TASK_COMPLETED]) > latest)
        {
          last = relatives.task;
          latest = MAX (times[FNL_TASK_FINISHED], times[FNL_TASK_COMPLETED]);
        }
    }

  return last;
}

/* The finish that let @task complete: its own, or that of a task within it. One that never ran only
 * joins its prerequisites. */
static FnlMoment
find_last_finish (const FnlTasks *tasks, FnlTaskIndex task)
{
  FnlMoment last = FNL_MOMENT_NONE;

  for (guint depth = 0; depth < MAX_LOOK_BACK && task != FNL_TASK_NONE; depth++)
    {
      FnlMoment finish = get_finish (fnl_tasks_get (tasks, task));

      if (finish.time > last.time)
        last = finish;

      task = find_last_relative (
          tasks, task, finish.time != FNL_TIME_NONE ? FNL_TASK_NESTED : FNL_TASK_PREREQUISITE);
    }

  return last;
}

static void
consider (const FnlPathWalk *walk, Release *best, FnlMoment moment, const FnlFenceMarker *signal)
{
  if (moment.time > best->moment.time && moment.time <= walk->time && moment.track != walk->track
      && moment.track < walk->session->n_tracks)
    *best = (Release){ moment, signal };
}

static void
consider_tasks (FnlPathWalk *walk, const FnlSegment *wait, Release *best)
{
  const GPtrArray *task_waits = fnl_walk_get_view (walk)->task_waits;

  for (guint i = 0; i < task_waits->len; i++)
    {
      const FnlTaskWait *task_wait = task_waits->pdata[i];
      g_autoptr (GArray) tasks = NULL;

      if (task_wait->start >= walk->time || task_wait->end <= wait->range.start)
        continue;

      tasks = fnl_task_wait_list_tasks (walk->session, task_wait);

      for (guint j = 0; j < tasks->len; j++)
        consider (walk, best,
                  find_last_finish (&walk->session->tasks, g_array_index (tasks, FnlTaskIndex, j)),
                  NULL);
    }
}

static void
consider_fences (const FnlPathWalk *walk, const FnlSegment *wait, Release *best)
{
  const FnlSession *session = walk->session;
  const FnlPagedArray *markers = &session->tracks[walk->track]->fence_markers;
  guint64 end = fnl_paged_array_search (markers, walk->time + 1);

  for (guint64 i = fnl_paged_array_search (markers, MIN (wait->span.start, wait->range.start));
       i < end; i++)
    {
      const FnlFenceMarker *marker = fnl_paged_array_get (markers, i);
      const FnlFenceMarker *signal =
          fnl_fence_resolve (&session->fences[marker->fence], marker->value);

      if (marker->operation == FNL_FENCE_WAIT && signal != NULL)
        consider (walk, best,
                  (FnlMoment){ fnl_signal_get_release_time (session, signal), signal->track },
                  signal);
    }
}

/* A flow that starts during the wait, and ends in the work that the path has after it. */
static void
consider_flows (const FnlPathWalk *walk, const FnlSegment *wait, Release *best)
{
  const FnlPagedArray *flows = &walk->session->flows.incoming;
  const GArray *steps = walk->path->steps;
  FnlTime until = walk->time;
  guint64 end;

  for (guint i = steps->len; i-- > 0 && steps->len - i <= MAX_LOOK_BACK
                             && g_array_index (steps, FnlPathStep, i).track == walk->track;)
    until = g_array_index (steps, FnlPathStep, i).range.end;

  end = fnl_paged_array_search (flows, until + 1);

  for (guint64 i = fnl_paged_array_search (flows, wait->range.start); i < end; i++)
    {
      const FnlFlow *flow = fnl_paged_array_get (flows, i);

      if (flow->near.track == walk->track)
        consider (walk, best, (FnlMoment){ flow->far.time, flow->far.track }, NULL);
    }
}

/* The thread that signalled a fence did nothing that the trace shows, so all that is known is that
 * the waiter was blocked. */
static void
lose_trail (FnlPathWalk *walk, FnlTime limit)
{
  g_autofree char *name = g_strdup_printf (_ ("Not yet signalling “%s”"),
                                           walk->session->fences[walk->signal->fence].name);
  FnlEvidence evidence = fnl_evidence_of_fence (walk->signal);

  evidence.range.start = MIN (MAX (limit, walk->runner_up.time), walk->time);
  fnl_walk_step (walk, evidence.range.start, FNL_PATH_BLOCKED, name, evidence);

  if (walk->time <= walk->runner_up.time)
    fnl_walk_move (walk, walk->runner_up.track < walk->session->n_tracks ? walk->runner_up.track
                                                                         : walk->track);
}

static void
walk_wait (FnlPathWalk *walk, const FnlSegment *wait, FnlTime limit)
{
  const char *name = fnl_walk_get_segment_name (walk, wait);
  FnlEvidence evidence = fnl_walk_get_segment_evidence (walk, wait);
  FnlMoment start = { MAX (wait->range.start, limit), walk->track };
  Release release = { { start.time, FNL_ID_NONE } };

  consider_tasks (walk, wait, &release);
  consider_fences (walk, wait, &release);
  consider_flows (walk, wait, &release);

  if (release.moment.track != FNL_ID_NONE)
    fnl_walk_step (walk, release.moment.time, FNL_PATH_QUEUED, name, evidence);
  else if (name == NULL && walk->signal != NULL)
    lose_trail (walk, start.time);
  else
    fnl_walk_step (walk, start.time, name != NULL ? FNL_PATH_BLOCKED : FNL_PATH_UNTRACED, name,
                   evidence);

  if (release.signal != NULL)
    fnl_walk_follow_signal (walk, release.signal, start);
  else
    fnl_walk_move (walk, release.moment.track);
}

static gboolean
is_work (const FnlPathWalk *walk, const FnlSegment *segment, gboolean is_in_task)
{
  if (segment->span.timer != FNL_ID_NONE)
    return !fnl_waits_has (walk->waits, segment->span.timer);

  return is_in_task
         || fnl_range_length (segment->range)
                < fnl_range_length (walk->path->range) / SHORT_GAP_DIVISOR;
}

static gboolean
stands_alone (const FnlPathWalk *walk, const FnlSegment *segment)
{
  return fnl_range_length (segment->range)
         > fnl_range_length (walk->path->range) / LONG_SEGMENT_DIVISOR;
}

/* One step for a run of work, named after the timer that has the most of it. */
static void
walk_work (FnlPathWalk *walk, const GArray *segments, guint last, FnlTime limit, FnlTaskIndex task)
{
  g_auto (FnlIdMap) totals = { 0 };
  const FnlSegment *chief = NULL;
  FnlRange run = { walk->time, walk->time };
  guint64 chief_total = 0;

  for (guint i = last + 1;
       i-- > 0 && run.start > limit
       && is_work (walk, &g_array_index (segments, FnlSegment, i), task != FNL_TASK_NONE);)
    {
      const FnlSegment *segment = &g_array_index (segments, FnlSegment, i);
      guint64 total = fnl_id_map_lookup (&totals, segment->span.timer);

      if (i < last && (stands_alone (walk, segment) || stands_alone (walk, segment + 1)))
        break;

      run.start = MAX (segment->range.start, limit);
      total = (total != FNL_ID_MAP_MISSING ? total : 0)
              + fnl_range_length (fnl_range_intersect (segment->range, run));
      fnl_id_map_insert (&totals, segment->span.timer, total);

      if (segment->span.timer == FNL_ID_NONE || total <= chief_total)
        continue;

      if (chief == NULL || chief->span.timer != segment->span.timer
          || fnl_range_length (segment->range) > fnl_range_length (chief->range))
        chief = segment;

      chief_total = total;
    }

  if (chief != NULL)
    fnl_walk_step (walk, run.start, FNL_PATH_RUNNING, fnl_walk_get_segment_name (walk, chief),
                   fnl_walk_get_segment_evidence (walk, chief));
  else if (task != FNL_TASK_NONE)
    fnl_walk_step (walk, run.start, FNL_PATH_RUNNING,
                   fnl_tasks_get (&walk->session->tasks, task)->name,
                   fnl_evidence_of_task (walk->session, task));
  else
    fnl_walk_step (walk, run.start, FNL_PATH_UNTRACED, NULL, FNL_NO_EVIDENCE);
}

static guint
count_started_runs (FnlPathWalk *walk)
{
  return fnl_array_count_before (fnl_walk_get_view (walk)->tasks, walk->time);
}

static const FnlTaskRun *
get_run (FnlPathWalk *walk, guint place)
{
  return &g_array_index (fnl_walk_get_view (walk)->tasks, FnlTaskRun, place);
}

static FnlTime
get_run_end (FnlPathWalk *walk, guint place)
{
  return get_finish (fnl_tasks_get (&walk->session->tasks, get_run (walk, place)->task)).time;
}

/* The innermost task that started within the path and ran up to the walk's time, or NULL. Raises
 * @limit to the last start or finish of a task before that time. */
static const FnlTaskRun *
find_current_run (FnlPathWalk *walk, FnlTime *limit)
{
  guint n_started = count_started_runs (walk);

  for (guint i = n_started; i-- > 0 && n_started - i <= MAX_LOOK_BACK;)
    {
      if (get_run_end (walk, i) >= walk->time)
        {
          *limit = MAX (*limit, get_run (walk, i)->start);
          return get_run (walk, i);
        }

      *limit = MAX (*limit, get_run_end (walk, i));
    }

  return NULL;
}

/* At the start of @index: goes to its last prerequisite or to its launch, unless the thread was
 * still busy with another task after that. */
static void
leave_task (FnlPathWalk *walk, FnlTaskIndex index)
{
  const FnlTasks *tasks = &walk->session->tasks;
  const FnlTask *task = fnl_tasks_get (tasks, index);
  guint n_earlier = count_started_runs (walk);
  FnlEvidence evidence = fnl_evidence_of_task (walk->session, index);
  const char *name = task->name != NULL ? task->name : _ ("Task");
  Release release = { { walk->path->range.start, FNL_ID_NONE } };

  if (n_earlier > 0)
    release.moment.time = MAX (release.moment.time, get_run_end (walk, n_earlier - 1));

  consider (walk, &release,
            fnl_task_get_moment (task, task->times[FNL_TASK_LAUNCHED] != FNL_TIME_NONE
                                           ? FNL_TASK_LAUNCHED
                                           : FNL_TASK_CREATED),
            NULL);
  consider (walk, &release,
            find_last_finish (tasks, find_last_relative (tasks, index, FNL_TASK_PREREQUISITE)),
            NULL);

  if (release.moment.track == FNL_ID_NONE)
    return;

  fnl_walk_step (walk, MAX (task->times[FNL_TASK_SCHEDULED], release.moment.time), FNL_PATH_QUEUED,
                 name, evidence);
  fnl_walk_step (walk, release.moment.time, FNL_PATH_BLOCKED, name, evidence);
  fnl_walk_move (walk, release.moment.track);
}

void
fnl_walk_thread (FnlPathWalk *walk)
{
  const GArray *segments = fnl_walk_get_view (walk)->segments;
  guint last = fnl_array_count_before (segments, walk->time) - 1;
  FnlTime limit = walk->path->range.start;
  const FnlTaskRun *run = find_current_run (walk, &limit);
  FnlTrackId track = walk->track;

  if (is_work (walk, &g_array_index (segments, FnlSegment, last), run != NULL))
    walk_work (walk, segments, last, limit, run != NULL ? run->task : FNL_TASK_NONE);
  else
    walk_wait (walk, &g_array_index (segments, FnlSegment, last), limit);

  if (run != NULL && walk->track == track && walk->time == run->start)
    leave_task (walk, run->task);
}
