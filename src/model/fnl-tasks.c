#include "config.h"

#include "fnl-tasks.h"

#include "fnl-packings.h"

guint64
fnl_tasks_get_id (const FnlTasks *tasks, FnlTaskIndex index)
{
  return fnl_tasks_get_member (tasks, index, FNL_TASK_MEMBER_ID);
}

FnlTime
fnl_tasks_get_time (const FnlTasks *tasks, FnlTaskIndex index, FnlTaskStage stage)
{
  return (FnlTime) fnl_tasks_get_member (tasks, index, FNL_TASK_MEMBER_TIMES + stage);
}

FnlTrackId
fnl_tasks_get_track (const FnlTasks *tasks, FnlTaskIndex index, FnlTaskStage stage)
{
  return (FnlTrackId) fnl_tasks_get_member (tasks, index, FNL_TASK_MEMBER_TRACKS + stage);
}

gboolean
fnl_tasks_has (const FnlTasks *tasks, FnlTaskIndex index)
{
  if (!fnl_paged_array_has (&tasks->records, index))
    return FALSE;

  for (FnlTaskStage stage = 0; stage < FNL_N_TASK_STAGES; stage++)
    if (fnl_tasks_get_time (tasks, index, stage) != FNL_TIME_NONE)
      return TRUE;

  return FALSE;
}

FnlTask
fnl_task_make_empty (void)
{
  FnlTask task = { .last_link_in = FNL_NO_TASK_LINK, .last_link_out = FNL_NO_TASK_LINK };

  for (guint stage = 0; stage < FNL_N_TASK_STAGES; stage++)
    {
      task.times[stage] = FNL_TIME_NONE;
      task.tracks[stage] = FNL_ID_NONE;
    }

  return task;
}

FnlTask
fnl_tasks_get (const FnlTasks *tasks, FnlTaskIndex index)
{
  return fnl_paged_array_has (&tasks->records, index)
             ? fnl_paged_array_value (&tasks->records, FnlTask, index)
             : fnl_task_make_empty ();
}

FnlTaskIndex
fnl_tasks_find_by_id (const FnlTasks *tasks, guint64 id)
{
  for (FnlTaskIndex index = tasks->records.first; index < tasks->records.end; index++)
    if (fnl_tasks_get_id (tasks, index) == id && fnl_tasks_has (tasks, index))
      return index;

  return FNL_TASK_NONE;
}

FnlTaskIndex
fnl_tasks_find_executing (const FnlTasks *tasks, FnlTrackId track, FnlTime time)
{
  FnlTaskIndex found = FNL_TASK_NONE;
  FnlRange found_run = { FNL_TIME_NONE };

  for (guint64 i = fnl_paged_array_search (&tasks->runs, time + 1); i-- > tasks->runs.first;)
    {
      FnlTaskRun run = fnl_paged_array_value (&tasks->runs, FnlTaskRun, i);
      FnlTime end;

      if (run.start < found_run.start)
        break;
      if (run.track != track || !fnl_paged_array_has (&tasks->records, run.task)
          || fnl_tasks_get_time (tasks, run.task, FNL_TASK_STARTED) != run.start)
        continue;

      end = fnl_tasks_get_time (tasks, run.task, FNL_TASK_FINISHED);
      if (end == FNL_TIME_NONE)
        end = FNL_TIME_LIMIT;
      if (end == run.start)
        end++;
      if (end > time && (found == FNL_TASK_NONE || end < found_run.end))
        {
          found = run.task;
          found_run = (FnlRange){ run.start, end };
        }
    }

  return found;
}

const FnlTaskWait *
fnl_tasks_find_wait (const FnlTasks *tasks, FnlTrackId track, FnlRange range)
{
  const FnlTaskWait *within = NULL;
  const FnlTaskWait *around = NULL;
  FnlTime longest = -1;

  FNL_FOR_ALL (FnlTaskWait, wait, &tasks->waits)
    {
      FnlTime end = wait->end != FNL_TIME_NONE ? wait->end : FNL_TIME_LIMIT;

      if (wait->track != track)
        continue;

      if (wait->start >= range.start && end <= range.end)
        {
          if (end - wait->start > longest)
            {
              within = wait;
              longest = end - wait->start;
            }
        }
      else if (wait->start <= range.start && end >= range.end)
        around = wait;
    }

  return within != NULL ? within : around;
}

FnlRange
fnl_task_get_extent (const FnlTask *task)
{
  FnlRange extent = { FNL_TIME_LIMIT, -FNL_TIME_LIMIT };

  for (guint stage = 0; stage < FNL_N_TASK_STAGES; stage++)
    if (task->times[stage] != FNL_TIME_NONE)
      extent = (FnlRange){ MIN (extent.start, task->times[stage]),
                           MAX (extent.end, task->times[stage]) };

  return extent;
}

FnlRange
fnl_tasks_get_extent (const FnlTasks *tasks, FnlTaskIndex index)
{
  FnlTask task;

  for (FnlTaskStage stage = 0; stage < FNL_N_TASK_STAGES; stage++)
    task.times[stage] = fnl_tasks_get_time (tasks, index, stage);

  return fnl_task_get_extent (&task);
}

FnlTime
fnl_tasks_get_execution_time (const FnlTasks *tasks, FnlTaskIndex index)
{
  FnlTime started = fnl_tasks_get_time (tasks, index, FNL_TASK_STARTED);
  FnlTime finished = fnl_tasks_get_time (tasks, index, FNL_TASK_FINISHED);

  return started != FNL_TIME_NONE && finished > started ? finished - started : 0;
}

static gboolean
follows_links_in (FnlTaskRelation relation)
{
  return relation == FNL_TASK_PREREQUISITE || relation == FNL_TASK_NESTED;
}

gboolean
fnl_task_link_is_nested (const FnlTasks *tasks, guint64 link)
{
  FnlTaskLinkKind kind = fnl_tasks_get_link_member (tasks, link, FNL_LINK_MEMBER_KIND);
  FnlTaskIndex to;
  FnlTime started;

  if (kind != FNL_LINK_BY_TIME)
    return kind == FNL_LINK_NESTED;

  to = fnl_tasks_get_link_member (tasks, link, FNL_LINK_MEMBER_TO);
  started = fnl_paged_array_has (&tasks->records, to)
                ? fnl_tasks_get_time (tasks, to, FNL_TASK_STARTED)
                : FNL_TIME_NONE;

  return started != FNL_TIME_NONE
         && started <= (FnlTime) fnl_tasks_get_link_member (tasks, link, FNL_LINK_MEMBER_TIME);
}

void
fnl_task_relatives_init (FnlTaskRelatives *relatives,
                         const FnlTasks *tasks,
                         FnlTaskIndex task,
                         FnlTaskRelation relation)
{
  *relatives = (FnlTaskRelatives){
    .task = FNL_TASK_NONE, .tasks = tasks, .relation = relation, .next_link = G_MAXUINT64
  };
  if (fnl_tasks_has (tasks, task))
    relatives->next_link = fnl_tasks_get_member (
        tasks, task,
        follows_links_in (relation) ? FNL_TASK_MEMBER_LAST_LINK_IN : FNL_TASK_MEMBER_LAST_LINK_OUT);
}

gboolean
fnl_task_relatives_next (FnlTaskRelatives *relatives)
{
  const FnlTasks *tasks = relatives->tasks;
  gboolean is_in = follows_links_in (relatives->relation);
  gboolean wants_nested =
      relatives->relation == FNL_TASK_PARENT || relatives->relation == FNL_TASK_NESTED;

  while (fnl_paged_array_has (&tasks->links, relatives->next_link))
    {
      guint64 link = relatives->next_link;

      relatives->link = link;
      relatives->task = fnl_tasks_get_link_member (
          tasks, link, is_in ? FNL_LINK_MEMBER_FROM : FNL_LINK_MEMBER_TO);
      relatives->next_link = fnl_tasks_get_link_member (
          tasks, link, is_in ? FNL_LINK_MEMBER_PREVIOUS_IN : FNL_LINK_MEMBER_PREVIOUS_OUT);
      if (fnl_task_link_is_nested (tasks, link) == wants_nested
          && fnl_tasks_has (tasks, relatives->task))
        return TRUE;
    }

  return FALSE;
}
