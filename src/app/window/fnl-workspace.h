/* The timeline, with one dock of panels below it and another at its side, above the Selection
 * panel. The properties "show-side-panels" and "show-bottom-panels" are the user's choice of which
 * docks show. A hidden bottom dock still shows its tabs.
 *
 * A panel's actions whose prefix is its id, such as "calls.set-timer", can be activated from
 * anywhere in the workspace. That is how panels talk to each other without knowing each other. */

#pragma once

#include <gtk/gtk.h>

#include "document/fnl-document.h"

#define FNL_TYPE_WORKSPACE (fnl_workspace_get_type ())
G_DECLARE_FINAL_TYPE (FnlWorkspace, fnl_workspace, FNL, WORKSPACE, GtkWidget)

/* Creates the timeline view and the panels. Call it once. */
void fnl_workspace_set_document (FnlWorkspace *self, FnlDocument *document);

GtkWidget *fnl_workspace_get_timeline_view (FnlWorkspace *self);
void fnl_workspace_show_panel (FnlWorkspace *self, const char *id);
void fnl_workspace_focus_next_area (FnlWorkspace *self);

/* Toggles between the normal layout and one dock filling the window: the dock that has the focus,
 * or else the side dock. */
void fnl_workspace_toggle_maximized (FnlWorkspace *self);
