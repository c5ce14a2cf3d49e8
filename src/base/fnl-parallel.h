/* Loops that use every core. */

#pragma once

#include <glib.h>

/* The body of a parallel loop. @worker is below fnl_parallel_get_n_workers(), and no two concurrent
 * calls of a loop share it, so it can index per-thread scratch data. */
typedef void (*FnlParallelFunc) (gsize index, guint worker, gpointer data);

guint fnl_parallel_get_n_workers (void);

/* Calls @func for each index below @count, starting them in order, and returns when all are done.
 * The calling thread takes part, so loops may nest and never wait for a busy pool. */
void fnl_parallel_for (gsize count, FnlParallelFunc func, gpointer data);

/* Permanently lowers the priority of the calling thread and of the parallel loops it starts. */
void fnl_parallel_lower_priority (void);
