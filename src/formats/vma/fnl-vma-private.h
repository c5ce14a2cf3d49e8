/* What VMA's reader shares between fnl-vma.c, which reads heaps and totals, and fnl-vma-pools.c. */

#pragma once

#include "syntax/fnl-json-capture.h"

/* VK_MAX_MEMORY_TYPES */
#define FNL_VMA_MAX_TYPES 32

typedef struct
{
  guint64 allocated;
  guint64 used;
  guint64 n_allocations;
  guint64 largest_gap;
} FnlVmaStats;

typedef struct
{
  guint32 heap;
  guint32 default_pool;
  FnlVmaStats stats;
} FnlVmaType;

typedef struct
{
  FnlGpuMemoryPool pool;
  guint type;
  guint64 largest_gap;
} FnlVmaPool;

typedef struct
{
  FnlCapture capture;
  FnlGpuMemorySnapshot *snapshot;
  FnlVmaType types[FNL_VMA_MAX_TYPES];
  GArray *pools;
  FnlVmaStats total;
  guint64 listed_bytes;
  guint64 block_bytes;
} FnlVma;

typedef void (*FnlVmaTypeFunc) (FnlVma *self, guint type, FnlSlice key, FnlJsonValue value);

const char *fnl_vma_intern (FnlVma *self, FnlSlice text);

/* Calls @func for each member named "Type N". */
void fnl_vma_for_each_type (FnlVma *self, FnlSlice key, FnlJsonValue object, FnlVmaTypeFunc func);
void fnl_vma_for_each_member (FnlVma *self,
                              FnlSlice key,
                              FnlJsonValue object,
                              void (*func) (FnlVma *, FnlSlice, FnlJsonValue));

/* Reads a member of the root, if it is one that lists pools or allocations. */
void fnl_vma_read_pools (FnlVma *self, FnlSlice key, FnlJsonValue value);

/* Once the heaps are known: adds the pools to the snapshot. */
void fnl_vma_place_pools (FnlVma *self);
