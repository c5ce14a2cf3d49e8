#include "config.h"

#include "fnl-task-table.h"

#include <glib/gi18n-lib.h>

#include "fnl-record-table-private.h"

static const FnlColumn columns[FNL_N_TASK_COLUMNS] = {
  { "id", N_ ("ID"), FNL_COLUMN_ID },
  { "name", N_ ("Task"), FNL_COLUMN_TEXT },
  { "execution_ns", N_ ("Execution"), FNL_COLUMN_DURATION },
  { "times.created_ns", N_ ("Created"), FNL_COLUMN_MOMENT },
  { "times.launched_ns", N_ ("Launched"), FNL_COLUMN_MOMENT },
  { "times.scheduled_ns", N_ ("Scheduled"), FNL_COLUMN_MOMENT },
  { "times.started_ns", N_ ("Started"), FNL_COLUMN_MOMENT },
  { "times.finished_ns", N_ ("Finished"), FNL_COLUMN_MOMENT },
  { "times.completed_ns", N_ ("Completed"), FNL_COLUMN_MOMENT },
  { "times.destroyed_ns", N_ ("Destroyed"), FNL_COLUMN_MOMENT },
  { "threads.created", N_ ("Created On"), FNL_COLUMN_TEXT },
  { "threads.launched", N_ ("Launched On"), FNL_COLUMN_TEXT },
  { "threads.scheduled", N_ ("Scheduled On"), FNL_COLUMN_TEXT },
  { "threads.started", N_ ("Started On"), FNL_COLUMN_TEXT },
  { "threads.finished", N_ ("Finished On"), FNL_COLUMN_TEXT },
  { "threads.completed", N_ ("Completed On"), FNL_COLUMN_TEXT },
  { "threads.destroyed", N_ ("Destroyed On"), FNL_COLUMN_TEXT },
  { "prerequisites", N_ ("Prerequisites"), FNL_COLUMN_COUNT },
  { "subsequents", N_ ("Subsequents"), FNL_COLUMN_COUNT },
  { "parents", N_ ("Parents"), FNL_COLUMN_COUNT },
  { "nested", N_ ("Nested"), FNL_COLUMN_COUNT },
};

static guint64
get_identity (gconstpointer data, guint row)
{
  return *fnl_record_table_at (data, FnlTaskIndex, row);
}

static guint64
count_relatives (const FnlTasks *tasks, FnlTaskIndex task, FnlTaskRelation relation)
{
  FnlTaskRelatives relatives;
  guint64 count = 0;

  fnl_task_relatives_init (&relatives, tasks, task, relation);

  while (fnl_task_relatives_next (&relatives))
    count++;

  return count;
}

static void
get_absolute_cell (gconstpointer data, guint row, guint column, FnlCell *cell)
{
  const FnlSession *session = fnl_record_table_get_owner (data);
  const FnlTasks *tasks = &session->tasks;
  FnlTaskIndex task = get_identity (data, row);

  if (column >= FNL_TASK_COLUMN_RELATIVES)
    cell->integer = count_relatives (tasks, task, column - FNL_TASK_COLUMN_RELATIVES);
  else if (column >= FNL_TASK_COLUMN_THREAD)
    *cell = fnl_cell_of_track (session,
                               fnl_tasks_get_track (tasks, task, column - FNL_TASK_COLUMN_THREAD));
  else if (column >= FNL_TASK_COLUMN_TIME)
    *cell = fnl_cell_of_moment (session,
                                fnl_tasks_get_time (tasks, task, column - FNL_TASK_COLUMN_TIME));
  else if (column == FNL_TASK_COLUMN_ID)
    cell->integer = fnl_tasks_get_id (tasks, task);
  else if (column == FNL_TASK_COLUMN_NAME)
    cell->text = fnl_tasks_get (tasks, task).name;
  else if (fnl_tasks_get_time (tasks, task, FNL_TASK_STARTED) == FNL_TIME_NONE
           || fnl_tasks_get_time (tasks, task, FNL_TASK_FINISHED) == FNL_TIME_NONE)
    cell->is_empty = TRUE;
  else
    cell->number = (double) fnl_tasks_get_execution_time (tasks, task);
}

static gboolean
can_be_relative (guint column)
{
  return column > FNL_TASK_COLUMN_TIME && column < FNL_TASK_COLUMN_THREAD;
}

static void
get_relative_cell (gconstpointer data, guint row, guint column, FnlCell *cell)
{
  const FnlSession *session = fnl_record_table_get_owner (data);
  FnlTaskIndex task = get_identity (data, row);
  guint stage = column - FNL_TASK_COLUMN_TIME;

  get_absolute_cell (data, row, column, cell);

  if (!can_be_relative (column) || cell->is_empty)
    return;

  *cell = FNL_CELL_EMPTY;

  for (guint before = stage; before-- > 0 && cell->is_empty;)
    {
      FnlTime earlier = fnl_tasks_get_time (&session->tasks, task, before);

      if (earlier != FNL_TIME_NONE)
        *cell = FNL_CELL_NUMBER (fnl_tasks_get_time (&session->tasks, task, stage) - earlier);
    }
}

FnlTable *
fnl_task_table_new_for_tasks (FnlSession *session, GArray *tasks, FnlTaskTimes times)
{
  gboolean is_relative = times == FNL_TASK_TIMES_RELATIVE;
  FnlColumn own_columns[FNL_N_TASK_COLUMNS];

  g_return_val_if_fail (session != NULL && tasks != NULL, NULL);

  for (guint i = 0; i < FNL_N_TASK_COLUMNS; i++)
    {
      own_columns[i] = columns[i];

      if (is_relative && can_be_relative (i))
        own_columns[i].type = FNL_COLUMN_DURATION;
    }

  return fnl_record_table_new (session, tasks, own_columns, FNL_N_TASK_COLUMNS,
                               is_relative ? get_relative_cell : get_absolute_cell, get_identity);
}

FnlTable *
fnl_task_table_new (FnlSession *session,
                    FnlRange range,
                    FnlTaskTimes times,
                    GCancellable *cancellable,
                    GError **error)
{
  g_autoptr (GArray) tasks = g_array_new (FALSE, FALSE, sizeof (FnlTaskIndex));

  g_return_val_if_fail (session != NULL, NULL);

  for (FnlTaskIndex index = session->tasks.records.first; index < session->tasks.records.end;
       index++)
    {
      FnlRange extent = fnl_tasks_get_extent (&session->tasks, index);

      if (g_cancellable_set_error_if_cancelled (cancellable, error))
        return NULL;

      if (extent.start <= extent.end && extent.start < range.end && extent.end >= range.start)
        g_array_append_val (tasks, index);
    }

  return fnl_task_table_new_for_tasks (session, tasks, times);
}
