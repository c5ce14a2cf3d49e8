/* The timer table: how often each timer ran and for how long. */

#pragma once

#include "fnl-query.h"
#include "fnl-table.h"
#include "math/fnl-summary.h"
#include "totals/fnl-span-locator.h"

typedef enum
{
  FNL_TIMER_COLUMN_NAME,
  FNL_TIMER_COLUMN_KIND,
  FNL_TIMER_COLUMN_COUNT,
  FNL_TIMER_COLUMN_INCLUSIVE, /* the first inclusive column; add an FnlFigure for the others */
  FNL_TIMER_COLUMN_EXCLUSIVE = FNL_TIMER_COLUMN_INCLUSIVE + FNL_N_FIGURES,
  /* Only the per-frame modes have this column. */
  FNL_TIMER_COLUMN_COUNT_PER_FRAME = FNL_TIMER_COLUMN_EXCLUSIVE + FNL_N_FIGURES,
  FNL_N_TIMER_COLUMNS,
} FnlTimerColumn;

typedef struct
{
  FnlTimerId timer; /* a canonical timer id */
  guint64 count;
  FnlSummary inclusive; /* in a per-frame mode, its `count` is the number of frames */
  FnlSummary exclusive;
  /* The instance with the most inclusive time within the range, or within one frame. */
  FnlSpanLocator longest;
  FnlSpanLocator shortest;
} FnlTimerStats;

/* Which medians and percentiles to compute. They need a scan of every span in the range, whereas
 * the other per-instance figures can come from the session's summaries. */
typedef enum
{
  FNL_PERCENTILES_NONE = 0,
  FNL_PERCENTILES_INCLUSIVE = 1 << 0,
  FNL_PERCENTILES_EXCLUSIVE = 1 << 1,
  FNL_PERCENTILES_ALL = FNL_PERCENTILES_INCLUSIVE | FNL_PERCENTILES_EXCLUSIVE,
} FnlPercentiles;

/* A row for each timer that occurs, the largest inclusive total first. A row's identity is its
 * timer. A per-frame mode without a whole frame in the range gives no rows. */
FnlTable *fnl_timer_table_new (FnlSession *session,
                               const FnlQuery *query,
                               GCancellable *cancellable,
                               GError **error);

/* Like fnl_timer_table_new(), but computes only @percentiles. The other cells of medians and
 * percentiles are empty. */
FnlTable *fnl_timer_table_new_partial (FnlSession *session,
                                       const FnlQuery *query,
                                       FnlPercentiles percentiles,
                                       GCancellable *cancellable,
                                       GError **error);

/* Like fnl_timer_table_new(), but without the columns of medians and percentiles, so FnlTimerColumn
 * does not apply. */
FnlTable *fnl_timer_table_new_totals (FnlSession *session,
                                      const FnlQuery *query,
                                      GCancellable *cancellable,
                                      GError **error);

/* Returns a table with the rows of @table, in the same order, and with @percentiles filled in. */
FnlTable *fnl_timer_table_new_filled (FnlTable *table,
                                      FnlPercentiles percentiles,
                                      GCancellable *cancellable,
                                      GError **error);

/* Whether @table was made from @session and a query equal to @query. */
gboolean fnl_timer_table_answers (const FnlTable *table,
                                  const FnlSession *session,
                                  const FnlQuery *query);

FnlPercentiles fnl_timer_table_get_percentiles (const FnlTable *table);

/* The percentiles that the cells of @column need. */
FnlPercentiles fnl_timer_column_get_percentiles (FnlTimerColumn column);

/* The key of @column, as in CSV and JSON. */
const char *fnl_timer_column_get_key (FnlTimerColumn column);

/* The longest and the shortest instance in @row, or FNL_SPAN_REF_NONE. */
FnlSpanRef fnl_timer_table_find_longest (const FnlTable *table, guint row);
FnlSpanRef fnl_timer_table_find_shortest (const FnlTable *table, guint row);

const FnlTimerStats *fnl_timer_table_get (const FnlTable *table, guint row);

/* Sorts the timers of async spans to the end: they overlap freely, so their totals would dwarf
 * those of any thread. Call this before the table is shared. */
void fnl_timer_table_put_async_last (FnlTable *table);
