/* The tasks of a session, the links between them, and the waits for them. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-part.h"

static FnlTaskIndex
mention (FnlBuilder *self, guint64 id)
{
  FnlTasks *tasks = &self->session->tasks;
  FnlTaskIndex index = fnl_task_ids_lookup (&self->tasks_by_id, tasks, id);
  FnlTask *task;

  if (index != FNL_TASK_NONE)
    return index;

  fnl_task_ids_add (&self->tasks_by_id, id, tasks->records.end);
  task = fnl_paged_array_append (&tasks->records);
  *task = fnl_task_make_empty ();
  task->id = id;

  return tasks->records.end - 1;
}

static FnlTask *
edit_task (FnlBuilder *self, FnlTaskIndex index)
{
  return fnl_paged_array_edit (&self->session->tasks.records, index);
}

void
fnl_builder_set_task_name (FnlBuilder *self, guint64 id, const char *name)
{
  edit_task (self, mention (self, id))->name = fnl_builder_intern_optional (self, name);
}

void
fnl_builder_set_task_moment (FnlBuilder *self, guint64 id, FnlTaskStage stage, FnlMoment moment)
{
  FnlTasks *tasks = &self->session->tasks;
  FnlTaskIndex index;
  FnlTask *task;

  if (!fnl_builder_accept_time (self, moment.time))
    return;

  index = mention (self, id);
  tasks->count += !fnl_tasks_has (tasks, index);
  task = edit_task (self, index);
  task->times[stage] = moment.time;
  task->tracks[stage] = moment.track;

  /* A task finishes on the thread that it started on, so use that track for its finish. */
  if (task->times[FNL_TASK_FINISHED] != FNL_TIME_NONE
      && task->tracks[FNL_TASK_STARTED] != FNL_ID_NONE)
    task->tracks[FNL_TASK_FINISHED] = task->tracks[FNL_TASK_STARTED];

  if (stage == FNL_TASK_STARTED)
    fnl_paged_array_push (&tasks->runs, FnlTaskRun, moment.time, index, moment.track);
}

void
fnl_builder_link_tasks (FnlBuilder *self,
                        FnlTaskLinkKind kind,
                        guint64 from_id,
                        guint64 to_id,
                        FnlTime time)
{
  FnlPagedArray *links = &self->session->tasks.links;
  FnlTaskLink link = { .time = fnl_time_is_valid (time) ? time : FNL_TIME_NONE, .kind = kind };
  FnlTask *task;

  link.from = mention (self, from_id);
  link.to = mention (self, to_id);

  task = edit_task (self, link.from);
  link.previous_out = task->last_link_out;
  task->last_link_out = links->end;

  task = edit_task (self, link.to);
  link.previous_in = task->last_link_in;
  task->last_link_in = links->end;

  *(FnlTaskLink *) fnl_paged_array_append (links) = link;
}

void
fnl_builder_note_open_wait (FnlBuilder *self, guint64 index)
{
  FnlTrackId track = fnl_paged_array_at (&self->session->tasks.waits, FnlTaskWait, index)->track;
  guint64 outer = fnl_id_map_lookup (&self->innermost_waits, track);

  if (outer != FNL_ID_MAP_MISSING)
    fnl_id_map_insert (&self->outer_waits, index, outer);
  fnl_id_map_insert (&self->innermost_waits, track, index);
}

void
fnl_builder_begin_task_wait (FnlBuilder *self, FnlMoment moment, const guint64 *ids, guint32 n_ids)
{
  FnlTasks *tasks = &self->session->tasks;

  if (!fnl_builder_accept_time (self, moment.time))
    return;

  fnl_paged_array_push (&tasks->waits, FnlTaskWait, moment.time, FNL_TIME_NONE, moment.track, n_ids,
                        tasks->awaited.end);
  fnl_builder_note_open_wait (self, tasks->waits.end - 1);
  for (guint32 i = 0; i < n_ids; i++)
    fnl_paged_array_push (&tasks->awaited, FnlTaskIndex, mention (self, ids[i]));
}

void
fnl_builder_end_task_wait (FnlBuilder *self, FnlMoment moment)
{
  FnlPagedArray *waits = &self->session->tasks.waits;
  guint64 index = fnl_id_map_lookup (&self->innermost_waits, moment.track);
  FnlTaskWait *wait;
  guint64 outer;

  if (index == FNL_ID_MAP_MISSING || !fnl_builder_accept_time (self, moment.time))
    return;

  wait = fnl_paged_array_edit (waits, index);
  wait->end = MAX (wait->start, moment.time);

  outer = fnl_id_map_lookup (&self->outer_waits, index);
  fnl_id_map_remove (&self->outer_waits, index);
  if (outer != FNL_ID_MAP_MISSING)
    fnl_id_map_insert (&self->innermost_waits, moment.track, outer);
  else
    fnl_id_map_remove (&self->innermost_waits, moment.track);
}

static char *
dup_task_id (const FnlTasks *tasks, FnlTaskIndex index)
{
  return g_strdup_printf ("%" G_GUINT64_FORMAT, fnl_tasks_get_id (tasks, index));
}

static void
check_moments (FnlBuilder *self, const FnlTasks *tasks)
{
  FNL_FOR_ALL (FnlTask, task, &tasks->records)
    {
      FnlTime latest = FNL_TIME_NONE;

      for (FnlTaskStage stage = 0; stage < FNL_N_TASK_STAGES; stage++)
        {
          if (task->times[stage] != FNL_TIME_NONE && task->times[stage] < latest)
            {
              g_autofree char *id = dup_task_id (tasks, task_index);

              fnl_builder_add_problem (self, "task-out-of-order", FNL_PROBLEM_NOTE, 1,
                                       fnl_task_get_moment (task, stage),
                                       N_ ("The moments of task %s are out of order."), id);
              break;
            }
          latest = MAX (latest, task->times[stage]);
        }
    }
}

static void
check_links (FnlBuilder *self, const FnlTasks *tasks)
{
  FNL_FOR_ALL (FnlTaskLink, link, &tasks->links)
    {
      FnlTaskIndex end = fnl_tasks_has (tasks, link->from) ? link->to : link->from;

      if (!fnl_tasks_has (tasks, end))
        {
          g_autofree char *id = dup_task_id (tasks, end);

          fnl_builder_add_problem (
              self, "task-missing", FNL_PROBLEM_NOTE, 1, (FnlMoment){ link->time, FNL_ID_NONE },
              N_ ("A link to task %s was skipped: that task is not in the trace."), id);
        }
    }
}

/* Removes tasks without prerequisites until none is left (Kahn's algorithm). Those that remain are
 * in a cycle or depend on one. */
static void
check_cycles (FnlBuilder *self, const FnlTasks *tasks)
{
  guint64 first = tasks->records.first;
  guint64 n_tasks = fnl_paged_array_length (&tasks->records);
  g_autofree guint32 *n_links_in = g_new0 (guint32, n_tasks);
  /* A queue of the tasks that have no incoming links left, as offsets from `first`. */
  g_autofree guint32 *ready = g_new (guint32, n_tasks);
  guint64 n_ready = 0;

  FNL_FOR_ALL (FnlTaskLink, link, &tasks->links)
    if (link->from >= first && link->to >= first)
      n_links_in[link->to - first]++;
  for (guint64 i = 0; i < n_tasks; i++)
    if (n_links_in[i] == 0)
      ready[n_ready++] = i;

  for (guint64 i = 0; i < n_ready; i++)
    for (guint64 link =
             fnl_tasks_get_member (tasks, first + ready[i], FNL_TASK_MEMBER_LAST_LINK_OUT);
         fnl_paged_array_has (&tasks->links, link);
         link = fnl_tasks_get_link_member (tasks, link, FNL_LINK_MEMBER_PREVIOUS_OUT))
      {
        FnlTaskIndex to = fnl_tasks_get_link_member (tasks, link, FNL_LINK_MEMBER_TO);

        if (to >= first && --n_links_in[to - first] == 0)
          ready[n_ready++] = to - first;
      }

  for (guint64 i = 0; i < n_tasks; i++)
    if (n_links_in[i] > 0)
      {
        g_autofree char *id = dup_task_id (tasks, first + i);

        fnl_builder_add_problem (
            self, "task-cycle", FNL_PROBLEM_NOTE, n_tasks - n_ready, FNL_MOMENT_NONE,
            N_ ("Task %s is part of a cycle of links, or depends on one."), id);
        return;
      }
}

static void
finish (FnlBuilder *self)
{
  fnl_task_ids_clear (&self->tasks_by_id);
  check_moments (self, &self->session->tasks);

  /* Once a flight recorder has dropped tasks, a link to a missing task is no fault of the trace. */
  if (!fnl_builder_has_dropped (self))
    check_links (self, &self->session->tasks);
  check_cycles (self, &self->session->tasks);
  fnl_paged_array_pack (&self->session->tasks.records);
}

static void
archive (FnlArchive *archive, FnlSession *session)
{
  fnl_archive_value (archive, &session->tasks.count);
}

static void
add_usage (FnlUsage *usage, const FnlSession *session, FnlRange range)
{
  FNL_FOR_ALL (FnlTask, task, &session->tasks.records)
    {
      FnlRange extent = fnl_task_get_extent (task);

      if (extent.start <= extent.end && fnl_interval_meets (range, extent.start, extent.end))
        for (guint stage = 0; stage < FNL_N_TASK_STAGES; stage++)
          fnl_usage_add (usage, FNL_ID_TRACK, task->tracks[stage]);
    }

  FNL_FOR_ALL (FnlTaskWait, wait, &session->tasks.waits)
    if (fnl_interval_meets (range, wait->start, wait->end))
      fnl_usage_add (usage, FNL_ID_TRACK, wait->track);
}

static void
clear_builder (FnlBuilder *self)
{
  fnl_task_ids_clear (&self->tasks_by_id);
  fnl_id_map_clear (&self->innermost_waits);
  fnl_id_map_clear (&self->outer_waits);
}

static void
add_counts (const FnlSession *session, FnlSessionCounts *counts)
{
  counts->tasks = session->tasks.count;
}

static const FnlPartArray arrays[] = {
  FNL_PACKED_ARRAY (tasks.records, LIST, fnl_task_packing),
  FNL_PACKED_ARRAY (tasks.links, LIST, fnl_task_link_packing),
  FNL_PACKED_ARRAY (tasks.runs, SORTED, fnl_task_run_packing),
  FNL_ARRAY (tasks.waits, LIST, FnlTaskWait, start, end, track, n_tasks, first_task),
  FNL_PACKED_ARRAY (tasks.awaited, LIST, fnl_number_packing),
};

const FnlPart fnl_tasks_part = {
  .arrays = arrays,
  .n_arrays = G_N_ELEMENTS (arrays),
  .archive = archive,
  .add_counts = add_counts,
  .add_usage = add_usage,
  .clear_builder = clear_builder,
  .finish = finish,
  .drop = fnl_builder_drop_tasks,
};
