/* The numbers behind the timer table. */

#pragma once

#include "fnl-timer-stats.h"
#include "scan/fnl-span-scan-private.h"
#include "totals/fnl-timer-totals.h"

typedef enum
{
  FNL_METRIC_INCLUSIVE,
  FNL_METRIC_EXCLUSIVE,
  FNL_N_METRICS,
} FnlMetric;

/* Adds the instances of @query, whose mode is ignored, to @totals, which has one element for each
 * worker of fnl_parallel_for(). */
void fnl_query_add_totals (const FnlQuery *query,
                           const FnlSession *session,
                           FnlTimerTotals *totals,
                           GCancellable *cancellable);

/* The total of the canonical @timer over the instances of @query. */
FnlTimerTotal fnl_query_find_total (const FnlQuery *query,
                                    const FnlSession *session,
                                    FnlTimerId timer,
                                    GCancellable *cancellable);

/* Up to this many spans, every value is kept for the percentiles, at 4 bytes each. Larger queries
 * find the percentiles by scanning the spans again, usually just once more. */
#define FNL_MAX_KEPT_SPANS (G_GUINT64_CONSTANT (1) << 27)

/* An FnlTimerStats for each timer that occurs, in order of id. Medians and percentiles that are not
 * among @percentiles have no meaning. */
GArray *fnl_timer_stats_list (const FnlSession *session,
                              const FnlQuery *query,
                              FnlPercentiles percentiles,
                              guint64 max_kept_spans,
                              GCancellable *cancellable,
                              GError **error);

/* Computes the per-frame statistics of the @rows (FnlTimerStats) whose timers occur in @passing,
 * the spans that fnl_scan_take_passing() removed from @scan. */
void fnl_timer_stats_summarize_passing (GArray *rows,
                                        FnlScan *scan,
                                        const GArray *passing,
                                        GCancellable *cancellable);
