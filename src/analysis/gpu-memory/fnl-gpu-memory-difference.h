/* Compares two GPU memory snapshots: which allocations appeared, grew, shrank or were freed. */

#pragma once

#include "fnl-gpu-memory-tables.h"

#define FNL_DIFFERENCE_COLUMN_CHANGE 1

/* Groups allocations by name, kind, side (host or device) and pool name, and makes a table of the
 * groups whose size changed, the largest change first. */
FnlTable *fnl_gpu_memory_difference_new (FnlGpuMemorySnapshot *before,
                                         FnlGpuMemorySnapshot *after,
                                         FnlGpuMemoryViewFlags flags);

gboolean fnl_gpu_memory_difference_is_growth (const FnlTable *table, guint row);

/* Sums up the bytes @gained by rows that grew or appeared, and those @lost by the other rows. */
void fnl_gpu_memory_difference_get_totals (const FnlTable *table, guint64 *gained, guint64 *lost);
