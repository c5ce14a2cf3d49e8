/* The timer table, with the histogram of the selected timer. */

#pragma once

#include "panels/fnl-panel.h"

G_BEGIN_DECLS

#define FNL_TYPE_TIMERS_PANEL (fnl_timers_panel_get_type ())
G_DECLARE_FINAL_TYPE (FnlTimersPanel, fnl_timers_panel, FNL, TIMERS_PANEL, FnlPanel)

/* Plots the total of @timer in each frame on the timeline, or removes that plot. */
void fnl_timers_panel_toggle_plot (FnlTimersPanel *self, FnlTimerId timer);

G_END_DECLS
