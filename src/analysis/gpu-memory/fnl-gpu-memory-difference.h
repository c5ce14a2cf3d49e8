/* What appeared, grew, shrank and went between two memory snapshots. */

#pragma once

#include "fnl-gpu-memory-tables.h"

#define FNL_DIFFERENCE_COLUMN_CHANGE 1

/* Allocations with the same name, kind, side and pool name form a group. There is a row for each
 * group whose size differs, the largest change first. */
FnlTable *fnl_gpu_memory_difference_new (FnlGpuMemorySnapshot *before,
                                         FnlGpuMemorySnapshot *after,
                                         FnlGpuMemoryViewFlags flags);

gboolean fnl_gpu_memory_difference_is_growth (const FnlTable *table, guint row);

/* Sums up the bytes of the rows that grew or appeared, and of those that shrank or went. */
void fnl_gpu_memory_difference_get_totals (const FnlTable *table, guint64 *gained, guint64 *lost);
