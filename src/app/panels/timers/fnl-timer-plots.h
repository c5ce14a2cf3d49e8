/* Plots of a timer's total in each frame. */

#pragma once

#include "fnl-query.h"
#include "panels/fnl-plot-set.h"

FnlPlotSet *fnl_timer_plots_new (FnlPanel *panel);

/* Toggles the plot of @timer's total per frame, for the kind of frames that @mode selects. */
void fnl_timer_plots_toggle (FnlPlotSet *plots,
                             const FnlSession *session,
                             FnlTimerId timer,
                             FnlQueryMode mode);
