/* A treemap under a heading. A click selects and zooms to the pool; a right click or the heading
 * goes back. From the keyboard, the arrows move among siblings, Enter goes in and Backspace out.
 * The signal "selected" (guint pool, guint allocation) follows what the user selects; the
 * allocation may be FNL_ID_NONE. */

#pragma once

#include <adwaita.h>

#include "gpu-memory/fnl-treemap.h"

#define FNL_TYPE_TREEMAP_VIEW (fnl_treemap_view_get_type ())
G_DECLARE_FINAL_TYPE (FnlTreemapView, fnl_treemap_view, FNL, TREEMAP_VIEW, GtkBox)

/* The view stays zoomed to the pool of the same name. The widget hides while @treemap is empty. */
void fnl_treemap_view_set_treemap (FnlTreemapView *self, FnlTreemap *treemap);

/* Selects @allocation, or @pool if that is FNL_ID_NONE. Selects nothing if the treemap lacks it. */
void fnl_treemap_view_select (FnlTreemapView *self, guint pool, guint allocation);

/* The selected node, or NULL. */
const FnlTreemapNode *fnl_treemap_view_get_selected (FnlTreemapView *self);
