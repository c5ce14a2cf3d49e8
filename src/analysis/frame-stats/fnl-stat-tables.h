/* The tables of a sheet of frame stats. Each holds a reference to the sheet. */

#pragma once

#include "fnl-stat-sheet.h"
#include "fnl-table.h"

/* Lists the indices (guint) of the series whose names match @filter, which may be NULL. */
GArray *fnl_stat_sheet_list_series (const FnlStatSheet *sheet, const FnlFilter *filter);

/* Makes a table with a row for each series and its figures over @range. With @is_tree, names are
 * split at slashes into a tree. Row identities are hashes of the names, so they are stable across
 * sheets. */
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

/* Makes a table of findings: the events in @range. Each row points to its event's frame. */
FnlTable *fnl_stat_event_table_new (FnlStatSheet *sheet, FnlRange range);
