/* The tables of a sheet of frame stats. Each holds a reference to the sheet. */

#pragma once

#include "fnl-stat-sheet.h"
#include "fnl-table.h"

G_BEGIN_DECLS

/* The series (guint, an index) whose names pass @filter, which may be NULL. */
GArray *fnl_stat_sheet_list_series (const FnlStatSheet *sheet, const FnlFilter *filter);

/* A row for each series, with its figures over @range. A tree has a row for each part of the names,
 * between their slashes, and identities that last from one sheet to the next. */
FnlTable *fnl_series_table_new (FnlStatSheet *sheet,
                                FnlRange range,
                                gboolean is_tree,
                                GCancellable *cancellable,
                                GError **error);

/* The whole name of a row, whether it is a series or only holds some. */
const char *fnl_series_table_get_path (const FnlTable *table, guint row);

/* NULL for a row that only holds others. */
const FnlStatSeries *fnl_series_table_get_series (const FnlTable *table, guint row);

/* A row for each frame in @range, with its number, start, length and events, and then a column for
 * each of @series (guint). A row's identity is its row in the sheet. */
FnlTable *fnl_stat_grid_new (FnlStatSheet *sheet, FnlRange range, const GArray *series);

/* The events in @range, as findings whose evidence is their frame. */
FnlTable *fnl_stat_event_table_new (FnlStatSheet *sheet, FnlRange range);

G_END_DECLS
