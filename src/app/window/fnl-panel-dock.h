/* A dock: rows of tabs above the chosen panel, and a line that names the range that the panel sums
 * up. While the property "maximized" is set, the dock should get the whole window. */

#pragma once

#include "panels/fnl-panel-list.h"

#define FNL_TYPE_PANEL_DOCK (fnl_panel_dock_get_type ())
G_DECLARE_FINAL_TYPE (FnlPanelDock, fnl_panel_dock, FNL, PANEL_DOCK, GtkBox)

void fnl_panel_dock_add_panel (FnlPanelDock *self, const FnlPanelInfo *info, FnlDocument *document);
FnlPanel *fnl_panel_dock_get_panel (FnlPanelDock *self, const char *id);

/* Returns FALSE when the panel has no tab for this trace, or is in another dock. */
gboolean fnl_panel_dock_show_panel (FnlPanelDock *self, const char *id);

/* Keeps only the tabs of the panels that have something to show of @session. */
void fnl_panel_dock_update_panels (FnlPanelDock *self, const FnlSession *session);
/* Gives the dock a button that activates @action to fold it. A folded dock shows only its tabs. */
void fnl_panel_dock_set_fold_action (FnlPanelDock *self, const char *action);
void fnl_panel_dock_set_folded (FnlPanelDock *self, gboolean folded);

gboolean fnl_panel_dock_is_empty (FnlPanelDock *self);

gboolean fnl_panel_dock_is_maximized (FnlPanelDock *self);
void fnl_panel_dock_set_maximized (FnlPanelDock *self, gboolean maximized);
