/* The host or device side of a GPU memory snapshot as a tree of sizes. The root holds pools, and a
 * pool holds a group for each kind of allocation, and its unused bytes. */

#pragma once

#include "fnl-gpu-memory-tables.h"

#define FNL_TREEMAP_ROOT 0
#define FNL_TREEMAP_NO_NODE G_MAXUINT

/* The kinds of node. The first values are those of FnlAllocationKind. */
typedef enum
{
  FNL_TREEMAP_BUFFER,
  FNL_TREEMAP_IMAGE,
  /* Allocations of other kinds, and used bytes that no listed allocation covers. */
  FNL_TREEMAP_OTHER,
  FNL_TREEMAP_UNUSED,
  FNL_TREEMAP_POOL,
  FNL_TREEMAP_SIDE,
} FnlTreemapKind;

/* Things of 0 bytes have no node. A node's children are consecutive, the largest first. */
typedef struct
{
  const char *name;
  double size;
  FnlTreemapKind kind;
  guint pool;       /* index into the snapshot's pools; FNL_ID_NONE for the root */
  guint allocation; /* index into the snapshot's allocations, or FNL_ID_NONE */
  guint parent;
  guint first_child;
  guint n_children;
} FnlTreemapNode;

typedef struct
{
  FnlGpuMemorySnapshot *snapshot;
  GArray *nodes;
} FnlTreemap;

FnlTreemap *fnl_treemap_new (FnlGpuMemorySnapshot *snapshot,
                             FnlGpuMemorySide side,
                             FnlGpuMemoryViewFlags flags);
FnlTreemap *fnl_treemap_ref (FnlTreemap *self);
void fnl_treemap_unref (FnlTreemap *self);

static inline const FnlTreemapNode *
fnl_treemap_get (const FnlTreemap *self, guint node)
{
  return &g_array_index (self->nodes, FnlTreemapNode, node);
}

/* The node of @allocation, or of @pool if @allocation is FNL_ID_NONE; or FNL_TREEMAP_NO_NODE. */
guint fnl_treemap_find (const FnlTreemap *self, guint pool, guint allocation);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlTreemap, fnl_treemap_unref)
