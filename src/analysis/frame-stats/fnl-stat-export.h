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

/* For a trace without frame stats: a sheet of the timers that pass @filter, the costliest first, or
 * without a filter of the 50 costliest. A filter that none passes is an error. */
FnlStatSheet *fnl_stat_sheet_new_for_export (FnlSession *session,
                                             const FnlQuery *query,
                                             const FnlFilter *filter,
                                             GCancellable *cancellable,
                                             GError **error);

G_END_DECLS
