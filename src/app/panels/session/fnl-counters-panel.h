/* The counters over the selected range, and which of them the timeline plots. */

#pragma once

#include "panels/fnl-panel.h"

G_BEGIN_DECLS

#define FNL_TYPE_COUNTERS_PANEL (fnl_counters_panel_get_type ())
G_DECLARE_FINAL_TYPE (FnlCountersPanel, fnl_counters_panel, FNL, COUNTERS_PANEL, FnlPanel)

G_END_DECLS
