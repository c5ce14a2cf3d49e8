/* A widget that shows a stack tree as a flame graph.
 *
 * Signals:
 *   "selected" (guint)  the user has chosen a node
 *   "zoomed"            the user has zoomed */

#pragma once

#include <gtk/gtk.h>

#include "fnl-flame-graph.h"
#include "scene/fnl-scene.h"

#define FNL_TYPE_FLAME_VIEW (fnl_flame_view_get_type ())
G_DECLARE_FINAL_TYPE (FnlFlameView, fnl_flame_view, FNL, FLAME_VIEW, GtkWidget)

/* The view takes its colours and its font from @scene, which must outlive it. */
void fnl_flame_view_set_scene (FnlFlameView *self, const FnlScene *scene);
GtkAdjustment *fnl_flame_view_get_adjustment (FnlFlameView *self);

/* The zoomed and the selected node carry over to the nodes of @tree with the same call paths, or to
 * their nearest ancestors. A NULL @tree empties the view. */
void fnl_flame_view_set_tree (FnlFlameView *self, FnlStackTree *tree);
FnlStackTree *fnl_flame_view_get_tree (FnlFlameView *self);

/* Fades the nodes whose names fail the filter @text. Returns the matches' share of the time. */
double fnl_flame_view_search (FnlFlameView *self, const char *text);

/* Selects @node and scrolls to it, without emitting "selected". */
void fnl_flame_view_select (FnlFlameView *self, guint node);
guint fnl_flame_view_get_selected (FnlFlameView *self);
guint fnl_flame_view_get_zoomed (FnlFlameView *self);

/* Where @node lies in the widget. FALSE if it is too narrow to have a box. */
gboolean fnl_flame_view_get_bounds (FnlFlameView *self, guint node, FnlRect *bounds);
