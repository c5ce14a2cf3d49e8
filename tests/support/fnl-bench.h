/* Benchmarks report a figure as a ratio to a baseline from the same run. They fail on a wrong
 * result, never on a slow one. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef void (*FnlBenchFunc) (gpointer data);

/* Seconds on the monotonic clock. */
double fnl_bench_now (void);

/* The CPU time of the calling thread. */
double fnl_bench_thread_seconds (void);

/* The median of several measurements, and how far they spread. */
typedef struct
{
  double median;
  double min;
  double max;
} FnlBenchSpread;

/* Sorts @values. */
FnlBenchSpread fnl_bench_find_spread (double *values, guint n_values);

/* Like fnl_bench_report_ratio(), for the ratio of two medians. */
void fnl_bench_report_spreads (const char *what,
                               FnlBenchSpread value,
                               FnlBenchSpread baseline,
                               const char *unit,
                               double target_ratio);

/* Prints a figure, its baseline, their ratio, and whether that is at most @target_ratio. */
void fnl_bench_report_ratio (const char *what,
                             double value,
                             double baseline,
                             const char *unit,
                             double target_ratio);

/* Prints a figure that needs no baseline, such as a size, and whether it is at most @limit. */
void fnl_bench_report_limit (const char *what, double value, const char *unit, double limit);

/* For a figure that is only reported. */
#define FNL_BENCH_NO_TARGET 0

/* How long @runs calls take, in seconds. */
FnlBenchSpread fnl_bench_time (guint runs, FnlBenchFunc func, gpointer data);

static inline FnlBenchSpread
fnl_bench_scale (FnlBenchSpread spread, double factor)
{
  return (FnlBenchSpread){ spread.median * factor, spread.min * factor, spread.max * factor };
}

G_END_DECLS
