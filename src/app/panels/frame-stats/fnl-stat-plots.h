/* Plots of frame stats. Series are chosen by patterns: a whole name, or a prefix that ends in a
 * slash. The choice of the plot set is the number of the capture that is plotted. */

#pragma once

#include "frame-stats/fnl-stat-sheet.h"
#include "panels/fnl-plot-set.h"

FnlPlotSet *fnl_stat_plots_new (FnlPanel *panel);

/* Adds the plot of @patterns, or removes it if it is there. */
void fnl_stat_plots_toggle (FnlPlotSet *plots, const char *const *patterns, gboolean is_stacked);
gboolean fnl_stat_plots_has (gpointer panel, const char *const *patterns, gboolean is_stacked);

/* The series (guint) that match any of @patterns; all when that is NULL. */
GArray *fnl_stat_sheet_list_matches (const FnlStatSheet *sheet, const char *const *patterns);
