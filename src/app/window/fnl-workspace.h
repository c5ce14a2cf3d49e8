/* The timeline with a dock of panels at its side and another below. The properties
 * "show-side-panels" and "show-bottom-panels" are the user's choice of which show. */

#pragma once

#include "panels/fnl-panel.h"

G_BEGIN_DECLS

#define FNL_TYPE_WORKSPACE (fnl_workspace_get_type ())
G_DECLARE_FINAL_TYPE (FnlWorkspace, fnl_workspace, FNL, WORKSPACE, GtkWidget)

/* Call this once. It makes the panels. */
void fnl_workspace_set_timeline (FnlWorkspace *self, FnlTimeline *timeline);

GtkWidget *fnl_workspace_get_timeline_view (FnlWorkspace *self);
FnlPanel *fnl_workspace_get_panel (FnlWorkspace *self, const char *id);
void fnl_workspace_show_panel (FnlWorkspace *self, const char *id);
void fnl_workspace_focus_next_area (FnlWorkspace *self);

G_END_DECLS
