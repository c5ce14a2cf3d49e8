/* Exports frame stats as the CSV that Unreal's report tools read. */

#pragma once

#include "fnl-filter.h"
#include "fnl-stat-sheet.h"

/* Writes the @series (guint, indices) over the frames in @range to @path, atomically. */
gboolean fnl_stat_sheet_export (const FnlStatSheet *self,
                                FnlRange range,
                                const GArray *series,
                                const char *path,
                                GCancellable *cancellable,
                                GError **error);

/* Makes a sheet out of timers, for a trace without frame stats. It has the timers that pass
 * @filter, or the 50 costliest if @filter is NULL, the costliest first. Fails if no timer
 * passes. */
FnlStatSheet *fnl_stat_sheet_new_for_export (FnlSession *session,
                                             const FnlQuery *query,
                                             const FnlFilter *filter,
                                             GCancellable *cancellable,
                                             GError **error);
