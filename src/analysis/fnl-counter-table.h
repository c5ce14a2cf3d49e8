/* A table of the counters of a session, with their figures over a range. */

#pragma once

#include "fnl-query.h"
#include "fnl-table.h"

#define FNL_COUNTER_COLUMN_NAME 0

/* Makes a table with a row for each counter, except counters that the flight recorder has emptied.
 * The value in force at the start of @range counts towards the figures, but not towards the number
 * of values. Figures are in the counter's own unit, and the mean is weighted by how long each value
 * held. */
FnlTable *fnl_counter_table_new (FnlSession *session,
                                 FnlRange range,
                                 GCancellable *cancellable,
                                 GError **error);

FnlCounterId fnl_counter_table_get_counter (const FnlTable *table, guint row);
FnlUnit fnl_counter_table_get_unit (const FnlTable *table, guint row);
