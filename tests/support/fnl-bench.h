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

/* The shortest of @runs calls, in seconds. */
double fnl_bench_best_of (guint runs, FnlBenchFunc func, gpointer data);

/* Prints a figure, its baseline, their ratio, and whether that is at most @target_ratio. */
void fnl_bench_report_ratio (const char *what,
                             double value,
                             double baseline,
                             const char *unit,
                             double target_ratio);

/* Prints a figure that needs no baseline, such as a size, and whether it is at most @limit. */
void fnl_bench_report_limit (const char *what, double value, const char *unit, double limit);

G_END_DECLS
