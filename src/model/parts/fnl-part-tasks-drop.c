/* Drops the tasks, links and task waits that are too old for the flight recorder. They are stored
 * in order of arrival, so a dropped task may stay as an empty record until all before it have
 * gone. */

#include "config.h"

#include "fnl-part.h"

/* Compacting the task records renumbers every task, so it waits for this many empty records. */
#define MIN_EMPTY_RECORDS 4096

/* Moves each link from before @time to @time. Its kind is resolved first, since FNL_LINK_BY_TIME
 * depends on times that are about to be dropped. */
static void
cut_links (FnlTasks *tasks, FnlTime time)
{
  FnlPagedArray *links = &tasks->links;

  for (guint64 i = links->first;
       (i = fnl_paged_array_find_earlier (links, i, FNL_LINK_MEMBER_TIME, 1, time)) < links->end;
       i++)
    {
      gboolean is_nested = fnl_task_link_is_nested (tasks, i);
      FnlTaskLink *link = fnl_paged_array_edit (links, i);

      link->kind = is_nested ? FNL_LINK_NESTED : FNL_LINK_PREREQUISITE;
      link->time = time;
    }
}

/* Clears the task's times that are before @time. A task that is still running is clipped to start
 * at @time, as its span is. */
static void
cut_moments (FnlTask *task, FnlTime time)
{
  FnlTime finished = task->times[FNL_TASK_FINISHED];
  gboolean is_running =
      fnl_task_get_extent (task).end >= time && (finished == FNL_TIME_NONE || finished > time);

  for (guint stage = 0; stage < FNL_N_TASK_STAGES; stage++)
    {
      if (task->times[stage] == FNL_TIME_NONE || task->times[stage] >= time)
        continue;

      task->times[stage] = stage == FNL_TASK_STARTED && is_running ? time : FNL_TIME_NONE;
      if (task->times[stage] == FNL_TIME_NONE)
        task->tracks[stage] = FNL_ID_NONE;
    }
}

/* The first task from @index on that has any time before @time, or `records.end`. */
static FnlTaskIndex
find_old_task (const FnlTasks *tasks, FnlTaskIndex index, FnlTime time)
{
  return fnl_paged_array_find_earlier (&tasks->records, index, FNL_TASK_MEMBER_TIMES,
                                       FNL_N_TASK_STAGES, time);
}

static void
cut_records (FnlBuilder *self, FnlTime time)
{
  FnlTasks *tasks = &self->session->tasks;
  FnlTaskIndex first = tasks->records.first;

  for (FnlTaskIndex index = first;
       (index = find_old_task (tasks, index, time)) < tasks->records.end; index++)
    {
      cut_moments (fnl_paged_array_edit (&tasks->records, index), time);
      if (!fnl_tasks_has (tasks, index))
        {
          tasks->count--;
          fnl_task_ids_release (&self->tasks_by_id, tasks, index);
        }
    }

  for (; first < tasks->records.end && !fnl_tasks_has (tasks, first); first++)
    fnl_task_ids_release (&self->tasks_by_id, tasks, first);
  fnl_paged_array_drop_front (&tasks->records, first);
}

typedef struct
{
  FnlTasks *tasks;
  FnlTime time;
  guint64 first_awaited;
} Cut;

static gboolean
cut_run (gpointer element, gpointer data)
{
  const Cut *cut = data;
  FnlTaskRun *run = element;

  run->start = cut->time;
  return fnl_tasks_has (cut->tasks, run->task)
         && fnl_tasks_get_time (cut->tasks, run->task, FNL_TASK_STARTED) == cut->time;
}

/* Clips a wait to the oldest time that is kept, and returns FALSE to drop it. A clipped wait's list
 * of tasks is copied to the end of `awaited`, so that the front of that array can be dropped. */
static gboolean
cut_wait (gpointer element, gpointer data)
{
  Cut *cut = data;
  FnlPagedArray *awaited = &cut->tasks->awaited;
  FnlTaskWait *wait = element;
  gboolean is_cut = wait->start < cut->time;

  if (!fnl_cut_interval (wait, &cut->time))
    return FALSE;

  for (guint32 i = 0; is_cut && i < wait->n_tasks; i++)
    fnl_paged_array_push (awaited, FnlTaskIndex,
                          fnl_paged_array_value (awaited, FnlTaskIndex, wait->first_task + i));
  if (is_cut)
    wait->first_task = awaited->end - wait->n_tasks;

  cut->first_awaited = MIN (cut->first_awaited, wait->first_task);
  return TRUE;
}

static void
cut_waits (FnlBuilder *self, Cut *cut)
{
  FnlPagedArray *waits = &cut->tasks->waits;

  fnl_filter_front (waits, waits->end, cut_wait, cut);
  fnl_paged_array_drop_front (&cut->tasks->awaited, cut->first_awaited);

  fnl_id_map_clear (&self->innermost_waits);
  fnl_id_map_clear (&self->outer_waits);
  for (guint64 i = waits->first; i < waits->end; i++)
    if (fnl_paged_array_at (waits, FnlTaskWait, i)->end == FNL_TIME_NONE)
      fnl_builder_note_open_wait (self, i);
}

static void
drop_links_of_dropped_tasks (FnlTasks *tasks)
{
  guint64 first = tasks->links.first;

  for (; first < tasks->links.end; first++)
    {
      FnlTaskLink link = fnl_paged_array_value (&tasks->links, FnlTaskLink, first);

      if (MIN (link.from, link.to) >= tasks->records.first)
        break;
    }
  fnl_paged_array_drop_front (&tasks->links, first);
}

/* Compacts the records: copies all live tasks to the end, and drops everything before them.
 * Otherwise a task whose id the game reuses would stay at the front for ever, and keep the empty
 * records after it from being dropped. */
static void
close_holes (FnlBuilder *self)
{
  FnlTasks *tasks = &self->session->tasks;
  FnlTasks old = *tasks;
  g_auto (FnlIdMap) new_indices = { 0 };

  fnl_task_ids_clear (&self->tasks_by_id);
  for (FnlTaskIndex index = old.records.first; index < old.records.end; index++)
    if (fnl_tasks_has (tasks, index))
      {
        FnlTask task = fnl_tasks_get (tasks, index);

        task.last_link_in = task.last_link_out = FNL_NO_TASK_LINK;
        fnl_id_map_insert (&new_indices, index, tasks->records.end);
        fnl_task_ids_add (&self->tasks_by_id, task.id, tasks->records.end);
        *(FnlTask *) fnl_paged_array_append (&tasks->records) = task;
      }

  for (guint64 i = old.links.first; i < old.links.end; i++)
    {
      FnlTaskLink link = fnl_paged_array_value (&tasks->links, FnlTaskLink, i);

      if (fnl_tasks_has (tasks, link.from) && fnl_tasks_has (tasks, link.to))
        fnl_builder_link_tasks (self, link.kind, fnl_tasks_get_id (tasks, link.from),
                                fnl_tasks_get_id (tasks, link.to), link.time);
    }

  G_STATIC_ASSERT (FNL_ID_MAP_MISSING == FNL_TASK_NONE);
  for (guint64 i = tasks->runs.first; i < tasks->runs.end; i++)
    {
      FnlTaskRun *run = fnl_paged_array_edit (&tasks->runs, i);

      run->task = fnl_id_map_lookup (&new_indices, run->task);
    }
  for (guint64 i = tasks->awaited.first; i < tasks->awaited.end; i++)
    {
      FnlTaskIndex *task = fnl_paged_array_edit (&tasks->awaited, i);

      *task = fnl_id_map_lookup (&new_indices, *task);
    }

  fnl_paged_array_drop_front (&tasks->records, old.records.end);
  fnl_paged_array_drop_front (&tasks->links, old.links.end);
}

void
fnl_builder_drop_tasks (FnlBuilder *self, FnlTime time)
{
  FnlTasks *tasks = &self->session->tasks;
  Cut cut = { tasks, time, G_MAXUINT64 };

  cut_links (tasks, time);
  cut_records (self, time);
  drop_links_of_dropped_tasks (tasks);
  fnl_filter_front (&tasks->runs, fnl_paged_array_search (&tasks->runs, time), cut_run, &cut);
  cut_waits (self, &cut);

  if (fnl_paged_array_length (&tasks->records) > 2 * tasks->count + MIN_EMPTY_RECORDS)
    close_holes (self);
}
