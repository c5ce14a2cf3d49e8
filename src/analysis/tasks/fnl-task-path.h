/* Finds the chains of tasks that decided when a task started or completed. */

#pragma once

#include "fnl-session.h"

/* Finds the chain of prerequisites and subsequents through @task with the most execution time.
 * Returns its tasks (FnlTaskIndex) in order, and sets @total to that time. On a tie the earlier
 * link wins, and links that close a cycle are ignored. The cost is linear in the number of
 * links. */
GArray *fnl_task_find_critical_path (const FnlSession *session, FnlTaskIndex task, double *total);

/* Of the tasks that have @relation to @task, the one that completed last; or FNL_TASK_NONE. */
FnlTaskIndex fnl_tasks_find_last_relative (const FnlTasks *tasks,
                                           FnlTaskIndex task,
                                           FnlTaskRelation relation);

/* The task whose finish let @task complete: @task itself, or a task nested in it. If @task never
 * ran and only joins its prerequisites, it is one of those. FNL_TASK_NONE if none has finished. */
FnlTaskIndex fnl_tasks_find_last_to_finish (const FnlTasks *tasks, FnlTaskIndex task);

/* When and where the task from fnl_tasks_find_last_to_finish() finished, or FNL_MOMENT_NONE. */
FnlMoment fnl_tasks_find_last_finish (const FnlTasks *tasks, FnlTaskIndex task);
