#include "config.h"

#include "fnl-tasks.h"

const FnlTask *
fnl_tasks_get (const FnlTasks *tasks, FnlTaskIndex index)
{
  const FnlTask *task;

  if (!fnl_paged_array_has (&tasks->records, index))
    return NULL;

  task = fnl_paged_array_get (&tasks->records, index);
  for (guint stage = 0; stage < FNL_N_TASK_STAGES; stage++)
    if (task->times[stage] != FNL_TIME_NONE)
      return task;

  return NULL;
}

FnlTaskIndex
fnl_tasks_find_by_id (const FnlTasks *tasks, guint64 id)
{
  for (FnlTaskIndex index = tasks->records.first; index < tasks->records.end; index++)
    if (fnl_paged_array_at (&tasks->records, FnlTask, index)->id == id
        && fnl_tasks_get (tasks, index) != NULL)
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
      const FnlTaskRun *run = fnl_paged_array_get (&tasks->runs, i);
      const FnlTask *task;
      FnlTime end;

      if (run->start < found_run.start)
        break;
      if (run->track != track || (task = fnl_tasks_get (tasks, run->task)) == NULL
          || task->times[FNL_TASK_STARTED] != run->start)
        continue;

      end = task->times[FNL_TASK_FINISHED] != FNL_TIME_NONE ? task->times[FNL_TASK_FINISHED]
                                                            : FNL_TIME_LIMIT;
      if (end == run->start)
        end++;
      if (end > time && (found == FNL_TASK_NONE || end < found_run.end))
        {
          found = run->task;
          found_run = (FnlRange){ run->start, end };
        }
    }

  return found;
}

const FnlTaskWait *
fnl_tasks_find_wait (const FnlTasks *tasks, FnlTrackId track, FnlRange range)
{
  const FnlTaskWait *within = NULL;
  const FnlTaskWait *around = NULL;

  FNL_FOR_ALL (FnlTaskWait, wait, &tasks->waits)
    {
      FnlTime end = wait->end != FNL_TIME_NONE ? wait->end : FNL_TIME_LIMIT;

      if (wait->track != track)
        continue;

      if (wait->start >= range.start && end <= range.end)
        {
          if (within == NULL || end - wait->start > within->end - within->start)
            within = wait;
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

FnlTime
fnl_task_get_execution_time (const FnlTask *task)
{
  FnlTime started = task->times[FNL_TASK_STARTED];
  FnlTime finished = task->times[FNL_TASK_FINISHED];

  return started != FNL_TIME_NONE && finished > started ? finished - started : 0;
}

static gboolean
follows_links_in (FnlTaskRelation relation)
{
  return relation == FNL_TASK_PREREQUISITE || relation == FNL_TASK_NESTED;
}

gboolean
fnl_task_link_is_nested (const FnlTasks *tasks, const FnlTaskLink *link)
{
  const FnlTask *to;

  if (link->kind != FNL_LINK_BY_TIME)
    return link->kind == FNL_LINK_NESTED;

  to = fnl_tasks_get (tasks, link->to);

  return to != NULL && to->times[FNL_TASK_STARTED] != FNL_TIME_NONE
         && to->times[FNL_TASK_STARTED] <= link->time;
}

void
fnl_task_relatives_init (FnlTaskRelatives *relatives,
                         const FnlTasks *tasks,
                         FnlTaskIndex task,
                         FnlTaskRelation relation)
{
  const FnlTask *record = fnl_tasks_get (tasks, task);

  *relatives = (FnlTaskRelatives){
    .task = FNL_TASK_NONE, .tasks = tasks, .relation = relation, .next_link = G_MAXUINT64
  };
  if (record != NULL)
    relatives->next_link =
        follows_links_in (relation) ? record->last_link_in : record->last_link_out;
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
      const FnlTaskLink *link = fnl_paged_array_get (&tasks->links, relatives->next_link);

      relatives->link = link;
      relatives->task = is_in ? link->from : link->to;
      relatives->next_link = is_in ? link->previous_in : link->previous_out;
      if (fnl_task_link_is_nested (tasks, link) == wants_nested
          && fnl_tasks_get (tasks, relatives->task) != NULL)
        return TRUE;
    }

  return FALSE;
}
