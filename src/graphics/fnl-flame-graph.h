/* Lays out and draws a stack tree as a flame graph with its root at the top. Nodes narrower than a
 * pixel are not descended into, so the cost depends on the picture's size and not the tree's. */

#pragma once

#include "fnl-canvas.h"
#include "fnl-word-pattern.h"
#include "stacks/fnl-stack-tree.h"

#define FNL_FLAME_ROW_HEIGHT 18

typedef struct
{
  guint node; /* FNL_STACK_NONE for a box that stands for the siblings too narrow to draw */
  FnlRect rect;
} FnlFlameBox;

typedef struct
{
  const FnlStackTree *tree;
  const FnlTheme *theme;
  guint zoomed;                /* the node that fills the width; its ancestors are above it */
  guint selected;              /* the outlined node, or FNL_STACK_NONE */
  const guint8 *matches;       /* from fnl_stack_tree_search(), to fade non-matches; or NULL */
  const FnlWordPattern *waits; /* from fnl_wait_names_new(): timers to draw grey; or NULL */
  int width;
  int row_height;
} FnlFlameGraph;

/* Returns the boxes (FnlFlameBox), row by row. Sets @height to the total height of the rows. */
GArray *fnl_flame_graph_lay_out (const FnlFlameGraph *self, int *height);

/* Draws @boxes, moved up by @scroll. */
void fnl_flame_graph_paint (const FnlFlameGraph *self,
                            const GArray *boxes,
                            FnlCanvas *canvas,
                            int scroll,
                            int height);

/* The colour of @node: that of its timer or function. With a baseline it is red for more time and
 * blue for less, and stronger the larger the difference is, relative to the node and to the whole
 * picture. Waits are always grey. */
FnlColor fnl_flame_graph_get_color (const FnlFlameGraph *self, guint node);

/* Writes a picture that is as high as it needs to be; see fnl_picture_write(). */
gboolean fnl_flame_graph_save_picture (const FnlFlameGraph *self, const char *path, GError **error);
