/* The table of tasks. */

#pragma once

#include "fnl-query.h"
#include "fnl-table.h"

typedef enum
{
  FNL_TASK_TIMES_ABSOLUTE,
  FNL_TASK_TIMES_RELATIVE, /* each stage after creation shows the time since the previous stage */
} FnlTaskTimes;

typedef enum
{
  FNL_TASK_COLUMN_ID,
  FNL_TASK_COLUMN_NAME,
  FNL_TASK_COLUMN_EXECUTION,
  /* The first column of the stages' times; add an FnlTaskStage for the others. */
  FNL_TASK_COLUMN_TIME,
  /* The first column of the stages' threads; add an FnlTaskStage for the others. */
  FNL_TASK_COLUMN_THREAD = FNL_TASK_COLUMN_TIME + FNL_N_TASK_STAGES,
  /* The first column of the counts of related tasks; add an FnlTaskRelation for the others. */
  FNL_TASK_COLUMN_RELATIVES = FNL_TASK_COLUMN_THREAD + FNL_N_TASK_STAGES,
  FNL_N_TASK_COLUMNS = FNL_TASK_COLUMN_RELATIVES + FNL_N_TASK_RELATIONS,
} FnlTaskColumn;

/* A table of the tasks that exist during @range. A row's identity is its FnlTaskIndex. */
FnlTable *fnl_task_table_new (FnlSession *session,
                              FnlRange range,
                              FnlTaskTimes times,
                              GCancellable *cancellable,
                              GError **error);

/* A table of @tasks (FnlTaskIndex), in their order. */
FnlTable *fnl_task_table_new_for_tasks (FnlSession *session, GArray *tasks, FnlTaskTimes times);
