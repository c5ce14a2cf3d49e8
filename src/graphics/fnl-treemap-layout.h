/* Divides a rectangle among the nodes of a treemap, so that area stands for bytes. */

#pragma once

#include "gpu-memory/fnl-treemap.h"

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
