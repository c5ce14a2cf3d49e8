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
  guint n_nodes;       /* 1, or the number of tiny siblings from `node` on that share this cell */
  double title_height; /* the height reserved for a title above its children, or 0 */
} FnlTreemapCell;

/* Returns the cells (FnlTreemapCell) of the descendants of @root, parents before children. Their
 * number is bounded by the area of @rect, however many nodes there are. A memory pool's cell
 * reserves @title_height for a title, if it is large enough. */
GArray *fnl_treemap_lay_out (const FnlTreemap *self,
                             guint root,
                             FnlTreemapRect rect,
                             double title_height);

/* The innermost cell at a point, or NULL. */
const FnlTreemapCell *fnl_treemap_cells_find_at (const GArray *cells, double x, double y);

/* The cell that holds @node, or NULL. */
const FnlTreemapCell *fnl_treemap_cells_find_node (const GArray *cells, guint node);
