/* Keeps plots of frame stats on the timeline, and up to date while a trace grows.
 *
 * Series are chosen by patterns: a whole name, or the start of names up to a slash. */

#pragma once

#include "frame-stats/fnl-stat-sheet.h"
#include "state/fnl-timeline.h"

G_BEGIN_DECLS

typedef struct _FnlStatPlots FnlStatPlots;

FnlStatPlots *fnl_stat_plots_new (FnlTimeline *timeline);
void fnl_stat_plots_free (FnlStatPlots *self);

/* Which sheet of the session the plots show. */
void fnl_stat_plots_set_capture (FnlStatPlots *self, guint capture);

/* Adds a plot, or removes it if it is there. */
void fnl_stat_plots_toggle (FnlStatPlots *self, const char *const *patterns, gboolean is_stacked);
gboolean fnl_stat_plots_has (FnlStatPlots *self, const char *const *patterns, gboolean is_stacked);

/* Forgets all, since another trace has come. */
void fnl_stat_plots_reset (FnlStatPlots *self);

/* The series (guint) that match any of @patterns; all when that is NULL. */
GArray *fnl_stat_sheet_list_matches (const FnlStatSheet *sheet, const char *const *patterns);

G_END_DECLS
