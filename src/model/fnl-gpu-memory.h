/* A snapshot of GPU memory use. A reader fills it, and it is read-only once it is in a session. */

#pragma once

#include "fnl-interner.h"
#include "fnl-model-types.h"

typedef enum
{
  FNL_GPU_MEMORY_HOST,
  FNL_GPU_MEMORY_DEVICE,
} FnlGpuMemorySide;

typedef enum
{
  FNL_GPU_ALLOCATION_BUFFER,
  FNL_GPU_ALLOCATION_IMAGE,
  FNL_GPU_ALLOCATION_UNKNOWN,
} FnlAllocationKind;

/* Which API defines the bits of an allocation's `flags`. */
typedef enum
{
  FNL_GPU_MEMORY_FLAGS_VULKAN,
  FNL_GPU_MEMORY_FLAGS_O3DE,
} FnlGpuMemoryFlagSet;

/* A GPU heap. Here and in pools and allocations, sizes are in bytes, a budget of 0 is unknown, and
 * fragmentation runs from 0 to 1 or is NAN when unknown. */
typedef struct
{
  const char *name;
  FnlGpuMemorySide side;
  guint64 budget;
  guint64 allocated;
  guint64 used;
} FnlGpuMemoryHeap;

typedef struct
{
  const char *name;
  FnlGpuMemorySide side;
  guint32 heap; /* or FNL_ID_NONE */
  guint64 budget;
  guint64 allocated;
  guint64 used;
  guint64 dedicated;
  double fragmentation;
} FnlGpuMemoryPool;

typedef struct
{
  const char *name; /* "" for an unnamed allocation */
  FnlAllocationKind kind;
  guint32 pool;
  guint64 size;
  guint64 flags;
  double fragmentation;
  const char *usage; /* the game's own description, shown instead of the flags; or NULL */
} FnlGpuMemoryAllocation;

typedef struct
{
  FnlTime time; /* or FNL_TIME_NONE */
  FnlGpuMemoryFlagSet flag_set;
  /* The input listed only allocations, so the sizes of heaps and pools were summed from them. */
  gboolean totals_are_sums;
  GArray *heaps;       /* FnlGpuMemoryHeap */
  GArray *pools;       /* FnlGpuMemoryPool */
  GArray *allocations; /* FnlGpuMemoryAllocation */
  FnlInterner *names;

  /* Allocations that the input counts but does not list, as in a dump that has only totals. */
  guint64 n_unlisted;
  guint64 unlisted_bytes;
} FnlGpuMemorySnapshot;

FnlGpuMemorySnapshot *fnl_gpu_memory_snapshot_new (FnlTime time, FnlGpuMemoryFlagSet flag_set);
FnlGpuMemorySnapshot *fnl_gpu_memory_snapshot_ref (FnlGpuMemorySnapshot *self);
void fnl_gpu_memory_snapshot_unref (FnlGpuMemorySnapshot *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlGpuMemorySnapshot, fnl_gpu_memory_snapshot_unref)
