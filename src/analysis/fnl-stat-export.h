/* Frame stats as the CSV that Unreal's report tools read. */

#pragma once

#include "fnl-filter.h"
#include "fnl-stat-sheet.h"

G_BEGIN_DECLS

/* Writes @series (guint) over the frames in @range to @path, whole or not at all. */
gboolean fnl_stat_sheet_export (const FnlStatSheet *self,
                                FnlRange range,
                                const GArray *series,
                                const char *path,
                                GCancellable *cancellable,
                                GError **error);

/* The timers (FnlTimerId) to make a sheet of: the @limit with the largest totals in the query, of
 * those that pass @filter. */
GArray *fnl_stat_export_choose_timers (FnlSession *session,
                                       const FnlQuery *query,
                                       const FnlFilter *filter,
                                       guint limit,
                                       GCancellable *cancellable,
                                       GError **error);

#define FNL_STAT_EXPORT_DEFAULT_TIMERS 50

G_END_DECLS
