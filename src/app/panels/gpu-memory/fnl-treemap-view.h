/* A treemap of GPU memory under a heading. A click selects an item and zooms to its pool; a right
 * click or the heading's button zooms out. The arrow keys move among siblings, Enter zooms in and
 * Backspace out.
 *
 * The signal "selected" (guint pool, guint allocation) is emitted when the user selects an item;
 * the allocation may be FNL_ID_NONE. */

#pragma once

#include <adwaita.h>

#include "gpu-memory/fnl-treemap.h"

#define FNL_TYPE_TREEMAP_VIEW (fnl_treemap_view_get_type ())
G_DECLARE_FINAL_TYPE (FnlTreemapView, fnl_treemap_view, FNL, TREEMAP_VIEW, GtkBox)

/* If the view is zoomed to a pool, it stays on the pool of that name in @treemap. The widget hides
 * while @treemap is empty. */
void fnl_treemap_view_set_treemap (FnlTreemapView *self, FnlTreemap *treemap);

/* Selects @allocation, or @pool if @allocation is FNL_ID_NONE; or nothing if the map lacks it. */
void fnl_treemap_view_select (FnlTreemapView *self, guint pool, guint allocation);

/* The selected node, or NULL. */
const FnlTreemapNode *fnl_treemap_view_get_selected (FnlTreemapView *self);
