/* The timer table: how often each timer ran and for how long. */

#pragma once

#include "fnl-query.h"
#include "fnl-table.h"
#include "math/fnl-summary.h"

typedef enum
{
  FNL_TIMER_COLUMN_NAME,
  FNL_TIMER_COLUMN_KIND,
  FNL_TIMER_COLUMN_COUNT,
  FNL_TIMER_COLUMN_INCLUSIVE, /* plus an FnlFigure */
  FNL_TIMER_COLUMN_EXCLUSIVE = FNL_TIMER_COLUMN_INCLUSIVE + FNL_N_FIGURES,
  /* Only the per-frame modes have this column. */
  FNL_TIMER_COLUMN_COUNT_PER_FRAME = FNL_TIMER_COLUMN_EXCLUSIVE + FNL_N_FIGURES,
  FNL_N_TIMER_COLUMNS,
} FnlTimerColumn;

typedef struct
{
  FnlTimerId timer; /* canonical */
  guint64 count;
  FnlSummary inclusive; /* in a per-frame mode, its `count` is the number of frames */
  FnlSummary exclusive;
  FnlSpanRef longest; /* by inclusive time within the range, or within one frame */
  FnlSpanRef shortest;
} FnlTimerStats;

/* A row for each timer that occurs, the largest inclusive total first. A row's identity is its
 * timer. A per-frame mode without a whole frame in the range gives no rows. */
FnlTable *fnl_timer_table_new (FnlSession *session,
                               const FnlQuery *query,
                               GCancellable *cancellable,
                               GError **error);

const FnlTimerStats *fnl_timer_table_get (const FnlTable *table, guint row);

/* Sorts the timers of async spans to the end: they overlap freely, so their totals would dwarf
 * those of any thread. Call this before the table is shared. */
void fnl_timer_table_put_async_last (FnlTable *table);
