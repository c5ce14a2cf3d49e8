/* Loops that use every core. */

#pragma once

#include <glib.h>

/* @worker is below fnl_parallel_get_n_workers(), and is unique among the calls of one loop that run
 * at the same time. */
typedef void (*FnlParallelFunc) (gsize index, guint worker, gpointer data);

guint fnl_parallel_get_n_workers (void);

/* Calls @func for each index below @count, starting them in order, and returns when all are done.
 * The calling thread takes part, so loops may nest and never wait for a busy pool. */
void fnl_parallel_for (gsize count, FnlParallelFunc func, gpointer data);

/* Makes the calling thread, and the loops that it starts, give way to other threads, for good. */
void fnl_parallel_lower_priority (void);
