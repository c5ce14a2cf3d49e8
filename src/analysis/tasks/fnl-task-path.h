/* The chains of tasks that decided when one started or completed. */

#pragma once

#include "fnl-session.h"

/* The tasks (FnlTaskIndex), first to last, of the chain of prerequisites and subsequents through
 * @task with the largest sum of execution times, which goes into @total. On a tie the earlier link
 * wins, and a link that closes a cycle is passed over. Takes time linear in the links. */
GArray *fnl_task_find_critical_path (const FnlSession *session, FnlTaskIndex task, double *total);

/* Of the relatives of @task, the one that completed last; or FNL_TASK_NONE. */
FnlTaskIndex fnl_tasks_find_last_relative (const FnlTasks *tasks,
                                           FnlTaskIndex task,
                                           FnlTaskRelation relation);

/* The task whose finish let @task complete: itself, or one nested in it. For a task that never ran
 * and only joins its prerequisites, it is one of those. FNL_TASK_NONE if none has finished. */
FnlTaskIndex fnl_tasks_find_last_to_finish (const FnlTasks *tasks, FnlTaskIndex task);

/* The finish of fnl_tasks_find_last_to_finish(), or FNL_MOMENT_NONE. */
FnlMoment fnl_tasks_find_last_finish (const FnlTasks *tasks, FnlTaskIndex task);
