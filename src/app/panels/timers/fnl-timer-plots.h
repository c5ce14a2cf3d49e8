/* Plots of a timer's total in each frame. */

#pragma once

#include "fnl-query.h"
#include "panels/fnl-plot-set.h"

FnlPlotSet *fnl_timer_plots_new (FnlPanel *panel);

/* Plots @timer by the frames that @mode names, or removes its plot. */
void fnl_timer_plots_toggle (FnlPlotSet *plots,
                             const FnlSession *session,
                             FnlTimerId timer,
                             FnlQueryMode mode);
