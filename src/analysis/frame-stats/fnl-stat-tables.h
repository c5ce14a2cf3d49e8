/* The tables of a sheet of frame stats. Each holds a reference to the sheet. */

#pragma once

#include "fnl-stat-sheet.h"
#include "fnl-table.h"

/* The series (guint, an index) whose names pass @filter, which may be NULL. */
GArray *fnl_stat_sheet_list_series (const FnlStatSheet *sheet, const FnlFilter *filter);

/* A row for each series, with its figures over @range. With @is_tree, names are split at slashes
 * into a tree. A row's identity is a hash of its name, so it lasts from one sheet to the next. */
FnlTable *fnl_series_table_new (FnlStatSheet *sheet,
                                FnlRange range,
                                gboolean is_tree,
                                GCancellable *cancellable,
                                GError **error);

/* The full name of a row, whether it is a series or a group of series. */
const char *fnl_series_table_get_path (const FnlTable *table, guint row);

/* The series of a row, or NULL for a group. */
const FnlStatSeries *fnl_series_table_get_series (const FnlTable *table, guint row);

/* A row for each frame in @range, with its number, start, length and events, and then a column for
 * each of @series (guint). A row's identity is its row in the sheet. */
FnlTable *fnl_stat_grid_new (FnlStatSheet *sheet, FnlRange range, const GArray *series);

/* The events in @range, as findings whose evidence is their frame. */
FnlTable *fnl_stat_event_table_new (FnlStatSheet *sheet, FnlRange range);
