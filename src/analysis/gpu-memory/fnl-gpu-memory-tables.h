/* A memory snapshot as tables. Each holds a reference to it, and a row's identity is the index of
 * its heap, pool or allocation. */

#pragma once

#include "fnl-session.h"
#include "fnl-table.h"

G_BEGIN_DECLS

typedef enum
{
  FNL_MEMORY_HIDE_EMPTY_POOLS = 1 << 0,
  FNL_MEMORY_HIDE_BUFFERS = 1 << 1,
  FNL_MEMORY_HIDE_IMAGES = 1 << 2,
  /* What is in a pool with "Transient" in its name goes by this one alone. */
  FNL_MEMORY_HIDE_TRANSIENT = 1 << 3,
  FNL_MEMORY_HIDE_UNUSED = 1 << 4, /* in a treemap */
  /* Cells have untranslated keys for scripts. Allocations have their kind, and the largest is
     first. */
  FNL_MEMORY_FOR_REPORT = 1 << 5,
} FnlMemoryViewFlags;

/* Heaps have the columns up to the used bytes. */
typedef enum
{
  FNL_POOL_COLUMN_NAME,
  FNL_POOL_COLUMN_SIDE,
  FNL_POOL_COLUMN_BUDGET,
  FNL_POOL_COLUMN_ALLOCATED,
  FNL_POOL_COLUMN_USED,
  FNL_POOL_COLUMN_FRAGMENTATION,
  FNL_POOL_COLUMN_DEDICATED,
  FNL_N_POOL_COLUMNS,
} FnlPoolColumn;

typedef enum
{
  FNL_ALLOCATION_COLUMN_NAME,
  FNL_ALLOCATION_COLUMN_SIZE,
  FNL_ALLOCATION_COLUMN_POOL,
  FNL_ALLOCATION_COLUMN_FRAGMENTATION,
  FNL_ALLOCATION_COLUMN_FLAGS,
  FNL_ALLOCATION_COLUMN_KIND, /* only for a report, since the filter would look at it */
  FNL_N_ALLOCATION_COLUMNS,
} FnlAllocationColumn;

FnlTable *fnl_heap_table_new (FnlMemorySnapshot *snapshot, FnlMemoryViewFlags flags);
FnlTable *fnl_pool_table_new (FnlMemorySnapshot *snapshot, FnlMemoryViewFlags flags);
FnlTable *fnl_allocation_table_new (FnlMemorySnapshot *snapshot, FnlMemoryViewFlags flags);

const FnlMemoryAllocation *fnl_allocation_table_get (const FnlTable *table, guint row);

/* Of all allocations. */
void fnl_memory_get_totals (const FnlMemorySnapshot *snapshot, guint64 *count, guint64 *bytes);

/* What to know about the figures of @snapshot, or NULL. */
const char *fnl_memory_get_note (const FnlMemorySnapshot *snapshot);

/* The bytes in use over time (FnlCounter): a series for each heap of the snapshots that have a
 * time. Their names last as long as @session. */
GArray *fnl_memory_list_heap_use (const FnlSession *session);

G_END_DECLS
