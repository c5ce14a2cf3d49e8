/* All that is known of the selected item, or else of the selected range. */

#pragma once

#include "panels/fnl-panel.h"

G_BEGIN_DECLS

#define FNL_TYPE_SELECTION_PANEL (fnl_selection_panel_get_type ())
G_DECLARE_FINAL_TYPE (FnlSelectionPanel, fnl_selection_panel, FNL, SELECTION_PANEL, FnlPanel)

G_END_DECLS
