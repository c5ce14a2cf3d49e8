/* The critical path through a task. */

#pragma once

#include "fnl-session.h"

/* The tasks (FnlTaskIndex), first to last, of the chain of prerequisites and subsequents through
 * @task with the largest sum of execution times, which goes into @total. On a tie the earlier link
 * wins, and a link that closes a cycle is passed over. Takes time linear in the links. */
GArray *fnl_task_find_critical_path (const FnlSession *session, FnlTaskIndex task, double *total);
