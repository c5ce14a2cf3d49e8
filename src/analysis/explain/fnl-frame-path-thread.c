/* Follows the critical path on a thread: back through its work, and from the start of a task to the
 * prerequisite or launch that let the task start. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-basics.h"
#include "fnl-frame-path-private.h"
#include "tasks/fnl-task-path.h"

/* Time outside any span counts as work if it is below 1/SHORT_GAP_DIVISOR of the frame. */
#define SHORT_GAP_DIVISOR 200

/* Work longer than 1/LONG_SEGMENT_DIVISOR of the frame gets a step of its own on the critical path.
 * Shorter pieces are merged with their neighbours. */
#define LONG_SEGMENT_DIVISOR 20

/* A search for the running task looks at no more than this many earlier tasks. */
#define MAX_LOOK_BACK 64

static gboolean
is_work (const FnlPathWalk *walk, const FnlSegment *segment, gboolean is_in_task)
{
  if (segment->activity != FNL_ACTIVITY_UNTRACED)
    return segment->activity == FNL_ACTIVITY_WORK;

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

/* Adds one step for the consecutive segments of work that end with the one at index @last. The step
 * is named after the timer with the most time in it. */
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
    fnl_walk_step (walk, run.start, FNL_USE_WORK, fnl_walk_get_segment_name (walk, chief),
                   fnl_walk_get_segment_evidence (walk, chief));
  else if (task != FNL_TASK_NONE)
    fnl_walk_step (walk, run.start, FNL_USE_WORK, fnl_tasks_get (&walk->session->tasks, task).name,
                   fnl_item_of_task (walk->session, task));
  else
    fnl_walk_step (walk, run.start,
                   g_array_index (segments, FnlSegment, last).activity == FNL_ACTIVITY_WORK
                       ? FNL_USE_WORK
                       : FNL_USE_UNTRACED,
                   NULL, FNL_NO_ITEM);
}

static guint
count_started_runs (FnlPathWalk *walk)
{
  return fnl_array_count_before (fnl_walk_get_task_runs (walk, walk->track), walk->time);
}

static const FnlTaskRun *
get_run (FnlPathWalk *walk, guint index)
{
  return &g_array_index (fnl_walk_get_task_runs (walk, walk->track), FnlTaskRun, index);
}

static FnlTime
get_run_end (FnlPathWalk *walk, guint index)
{
  return fnl_tasks_get_time (&walk->session->tasks, get_run (walk, index)->task, FNL_TASK_FINISHED);
}

/* The innermost task that is running at the walk's time and started within the frame, or NULL.
 * Raises @limit to the last start or finish of a task before that time, so no step crosses one. */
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

/* Moves @walk from the start of the task @index to its launch or its last prerequisite, whichever
 * came later. The walk stays on this thread if the thread's previous task finished later still. */
static void
leave_task (FnlPathWalk *walk, FnlTaskIndex index)
{
  const FnlTasks *tasks = &walk->session->tasks;
  FnlTask task = fnl_tasks_get (tasks, index);
  guint n_earlier = count_started_runs (walk);
  FnlItem evidence = fnl_item_of_task (walk->session, index);
  const char *name = task.name != NULL ? task.name : NC_ ("placeholder", "Task");
  FnlMoment causes[] = {
    fnl_task_get_launch (&task),
    fnl_tasks_find_last_finish (tasks,
                                fnl_tasks_find_last_relative (tasks, index, FNL_TASK_PREREQUISITE)),
  };
  FnlMoment release = { walk->path->range.start, FNL_ID_NONE };

  if (n_earlier > 0)
    release.time = MAX (release.time, get_run_end (walk, n_earlier - 1));

  for (gsize i = 0; i < G_N_ELEMENTS (causes); i++)
    if (causes[i].time > release.time && fnl_walk_can_reach (walk, causes[i]))
      release = causes[i];

  if (release.track == FNL_ID_NONE)
    return;

  fnl_walk_step (walk, MAX (task.times[FNL_TASK_SCHEDULED], release.time), FNL_USE_QUEUED, name,
                 evidence);
  fnl_walk_step (walk, release.time, FNL_USE_WAIT, name, evidence);
  fnl_walk_move (walk, release.track);
}

void
fnl_walk_thread (FnlPathWalk *walk)
{
  const GArray *segments = fnl_walk_get_segments (walk, walk->track);
  guint last = fnl_array_count_before (segments, walk->time) - 1;
  FnlTime limit = walk->home.time;
  const FnlTaskRun *run = find_current_run (walk, &limit);
  FnlTrackId track = walk->track;

  if (is_work (walk, &g_array_index (segments, FnlSegment, last), run != NULL))
    walk_work (walk, segments, last, limit, run != NULL ? run->task : FNL_TASK_NONE);
  else
    fnl_walk_wait (walk, &g_array_index (segments, FnlSegment, last), limit, run != NULL);

  if (run != NULL && walk->track == track && walk->time == run->start)
    leave_task (walk, run->task);
}
