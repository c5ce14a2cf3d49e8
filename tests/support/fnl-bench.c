#include "config.h"

#include "fnl-bench.h"

#include <time.h>

double
fnl_bench_now (void)
{
  struct timespec now;

  clock_gettime (CLOCK_MONOTONIC, &now);

  return (double) now.tv_sec + (double) now.tv_nsec * 1e-9;
}

double
fnl_bench_best_of (guint runs, FnlBenchFunc func, gpointer data)
{
  double best = G_MAXDOUBLE;

  for (guint i = 0; i < runs; i++)
    {
      double start = fnl_bench_now ();
      double elapsed;

      func (data);
      elapsed = fnl_bench_now () - start;
      best = MIN (best, elapsed);
    }

  return best;
}

void
fnl_bench_report_ratio (const char *what,
                        double value,
                        double baseline,
                        const char *unit,
                        double target_ratio)
{
  double ratio = value / baseline;

  g_print ("%s: %.4g %s, baseline %.4g %s, ratio %.3g (target %g: %s)\n", what, value, unit,
           baseline, unit, ratio, target_ratio, ratio <= target_ratio ? "met" : "MISSED");
}

void
fnl_bench_report_limit (const char *what, double value, const char *unit, double limit)
{
  g_print ("%s: %.4g %s (target %g: %s)\n", what, value, unit, limit,
           value <= limit ? "met" : "MISSED");
}

double
fnl_bench_thread_seconds (void)
{
  struct timespec time;

  clock_gettime (CLOCK_THREAD_CPUTIME_ID, &time);

  return (double) time.tv_sec + (double) time.tv_nsec / 1e9;
}
