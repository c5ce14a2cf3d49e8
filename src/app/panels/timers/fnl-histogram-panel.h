/* The histogram of one timer's lengths. It has no tab, and is part of the Timers panel. */

#pragma once

#include "fnl-query.h"
#include "panels/fnl-panel.h"

#define FNL_TYPE_HISTOGRAM_PANEL (fnl_histogram_panel_get_type ())
G_DECLARE_FINAL_TYPE (FnlHistogramPanel, fnl_histogram_panel, FNL, HISTOGRAM_PANEL, FnlPanel)

void fnl_histogram_panel_set_timer (FnlHistogramPanel *self, FnlTimerId timer, FnlQueryMode mode);
