/* Tables of a GPU memory snapshot. Each holds a reference to the snapshot, and a row's identity is
 * the index of its heap, pool or allocation. */

#pragma once

#include "fnl-session.h"
#include "fnl-table.h"

typedef enum
{
  FNL_GPU_MEMORY_HIDE_EMPTY_POOLS = 1 << 0,
  FNL_GPU_MEMORY_HIDE_BUFFERS = 1 << 1,
  FNL_GPU_MEMORY_HIDE_IMAGES = 1 << 2,
  /* Hides allocations in pools with "Transient" in their names. FNL_GPU_MEMORY_HIDE_BUFFERS and
   * FNL_GPU_MEMORY_HIDE_IMAGES do not apply to those pools. */
  FNL_GPU_MEMORY_HIDE_TRANSIENT = 1 << 3,
  FNL_GPU_MEMORY_HIDE_UNUSED = 1 << 4, /* a treemap omits the pools' unused bytes */
  /* For scripts: cells hold untranslated keys, and the table of allocations has a "Kind" column and
   * is sorted by size. */
  FNL_GPU_MEMORY_FOR_REPORT = 1 << 5,
} FnlGpuMemoryViewFlags;

/* The columns of the table of heaps, which are also the first of the table of pools. */
typedef enum
{
  FNL_POOL_COLUMN_NAME,
  FNL_POOL_COLUMN_SIDE,
  FNL_POOL_COLUMN_BUDGET,
  FNL_POOL_COLUMN_ALLOCATED,
  FNL_POOL_COLUMN_USED,
} FnlPoolColumn;

/* The first columns of the table of allocations. */
typedef enum
{
  FNL_GPU_ALLOCATION_COLUMN_NAME,
  FNL_GPU_ALLOCATION_COLUMN_SIZE,
} FnlAllocationColumn;

FnlTable *fnl_heap_table_new (FnlGpuMemorySnapshot *snapshot, FnlGpuMemoryViewFlags flags);
FnlTable *fnl_pool_table_new (FnlGpuMemorySnapshot *snapshot, FnlGpuMemoryViewFlags flags);
FnlTable *fnl_gpu_allocation_table_new (FnlGpuMemorySnapshot *snapshot,
                                        FnlGpuMemoryViewFlags flags);

const FnlGpuMemoryAllocation *fnl_gpu_allocation_table_get (const FnlTable *table, guint row);

/* The number and total size of all allocations, including any that the file only counts. */
void fnl_gpu_memory_get_totals (const FnlGpuMemorySnapshot *snapshot,
                                guint64 *count,
                                guint64 *bytes);

/* A translated caveat about the figures of @snapshot, or NULL. */
const char *fnl_gpu_memory_get_note (const FnlGpuMemorySnapshot *snapshot);

/* Lists an FnlCounter for each heap, with its bytes in use over time. Snapshots without a time are
 * skipped. The counters' names live as long as @session. */
GArray *fnl_gpu_memory_list_heap_use (const FnlSession *session);
