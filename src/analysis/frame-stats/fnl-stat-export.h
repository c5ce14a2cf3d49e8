/* Exports frame stats as the CSV that Unreal's report tools read. */

#pragma once

#include "fnl-filter.h"
#include "fnl-stat-sheet.h"

/* Writes the values of @series (guint, indices into the sheet's series) for the frames in @range to
 * @path as CSV, replacing the file atomically. */
gboolean fnl_stat_sheet_export (const FnlStatSheet *self,
                                FnlRange range,
                                const GArray *series,
                                const char *path,
                                GCancellable *cancellable,
                                GError **error);

/* Makes frame stats out of timers, for exporting a trace that has none. It takes the timers that
 * match @filter, or the 50 costliest if @filter is NULL, costliest first. Fails if none matches. */
FnlStatSheet *fnl_stat_sheet_new_for_export (FnlSession *session,
                                             const FnlQuery *query,
                                             const FnlFilter *filter,
                                             GCancellable *cancellable,
                                             GError **error);
