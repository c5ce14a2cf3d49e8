/* Plots of frame stats. Series are chosen by patterns: a whole name, or a prefix that ends in a
 * slash. fnl_plot_set_choose() takes the index of the capture to plot. */

#pragma once

#include "frame-stats/fnl-stat-sheet.h"
#include "panels/fnl-plot-set.h"

FnlPlotSet *fnl_stat_plots_new (FnlPanel *panel);

/* Adds the plot of @patterns, or removes it if it is there. */
void fnl_stat_plots_toggle (FnlPlotSet *plots, const char *const *patterns, gboolean is_stacked);
gboolean fnl_stat_plots_has (gpointer panel, const char *const *patterns, gboolean is_stacked);

/* The indices (guint) of the series that match any of @patterns, or of all if @patterns is NULL. */
GArray *fnl_stat_sheet_list_matches (const FnlStatSheet *sheet, const char *const *patterns);
