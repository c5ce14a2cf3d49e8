#include "config.h"

#include "fnl-bench.h"

#include <stdlib.h>
#include <time.h>

double
fnl_bench_now (void)
{
  struct timespec now;

  clock_gettime (CLOCK_MONOTONIC, &now);

  return (double) now.tv_sec + (double) now.tv_nsec * 1e-9;
}

static void
print_ratio (double ratio, double target)
{
  if (target == FNL_BENCH_NO_TARGET)
    g_print ("ratio %.3g\n", ratio);
  else
    g_print ("ratio %.3g (target %.3g: %s)\n", ratio, target, ratio <= target ? "met" : "MISSED");
}

void
fnl_bench_report_ratio (const char *what,
                        double value,
                        double baseline,
                        const char *unit,
                        double target_ratio)
{
  g_print ("%s: %.4g %s, baseline %.4g %s, ", what, value, unit, baseline, unit);
  print_ratio (value / baseline, target_ratio);
}

static int
compare_doubles (gconstpointer a, gconstpointer b)
{
  return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}

FnlBenchSpread
fnl_bench_find_spread (double *values, guint n_values)
{
  qsort (values, n_values, sizeof *values, compare_doubles);

  return (FnlBenchSpread){ (values[(n_values - 1) / 2] + values[n_values / 2]) / 2, values[0],
                           values[n_values - 1] };
}

void
fnl_bench_report_spreads (const char *what,
                          FnlBenchSpread value,
                          FnlBenchSpread baseline,
                          const char *unit,
                          double target_ratio)
{
  g_print ("%s: %.4g %s (%.4g to %.4g), baseline %.4g %s (%.4g to %.4g), ", what, value.median,
           unit, value.min, value.max, baseline.median, unit, baseline.min, baseline.max);
  print_ratio (value.median / baseline.median, target_ratio);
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

FnlBenchSpread
fnl_bench_time (guint runs, FnlBenchFunc func, gpointer data)
{
  g_autofree double *seconds = g_new (double, runs);

  for (guint i = 0; i < runs; i++)
    {
      double start = fnl_bench_now ();

      func (data);
      seconds[i] = fnl_bench_now () - start;
    }

  return fnl_bench_find_spread (seconds, runs);
}
