/* One side of a memory snapshot as a tree of sizes, and its squarified layout. The root holds
 * pools; a pool holds a group for each kind of allocation, and its unused bytes. */

#pragma once

#include "fnl-gpu-memory-tables.h"

G_BEGIN_DECLS

#define FNL_TREEMAP_ROOT 0
#define FNL_TREEMAP_NO_NODE G_MAXUINT

/* Starts with the values of FnlAllocationKind. */
typedef enum
{
  FNL_TREEMAP_BUFFER,
  FNL_TREEMAP_IMAGE,
  FNL_TREEMAP_OTHER, /* also what a pool uses without listing it */
  FNL_TREEMAP_UNUSED,
  FNL_TREEMAP_POOL,
  FNL_TREEMAP_SIDE,
} FnlTreemapKind;

/* Nothing of 0 bytes has a node. Children follow each other, the largest first. */
typedef struct
{
  const char *name;
  double size;
  FnlTreemapKind kind;
  guint pool;       /* FNL_ID_NONE for the root */
  guint allocation; /* or FNL_ID_NONE */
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

/* The node of an allocation, or with FNL_ID_NONE for that, of a pool. Or FNL_TREEMAP_NO_NODE. */
guint fnl_treemap_find (const FnlTreemap *self, guint pool, guint allocation);

typedef struct
{
  double x;
  double y;
  double width;
  double height;
} FnlTreemapRect;

typedef struct
{
  FnlTreemapRect rect;
  guint node;
  guint n_nodes; /* above 1 for the siblings from `node` on, which are too small to tell apart */
  double title_height; /* of the strip at the top that its children leave free */
} FnlTreemapCell;

/* The cells (FnlTreemapCell) of all that lies under @root, each before those inside it. Their
 * number is bounded by the area, whatever the number of nodes. A pool with room for it gets a title
 * of @title_height. */
GArray *fnl_treemap_lay_out (const FnlTreemap *self,
                             guint root,
                             FnlTreemapRect rect,
                             double title_height);

/* The innermost cell at a point, or NULL. */
const FnlTreemapCell *fnl_treemap_cells_find_at (const GArray *cells, double x, double y);

/* The cell that holds @node, or NULL. */
const FnlTreemapCell *fnl_treemap_cells_find_node (const GArray *cells, guint node);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlTreemap, fnl_treemap_unref)

G_END_DECLS
