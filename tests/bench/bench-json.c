/* Loading Chrome JSON: time, peak memory, the size of the model, and how they grow. */

#include "config.h"

#include "fnl-bench-game.h"
#include "fnl-bench.h"
#include "fnl-load.h"

#define RUNS 5

static double
measure_bytes_per_span (const FnlBenchGame *game)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (FnlSession) session = fnl_load (game->path, NULL, NULL, NULL, &error);

  g_assert_no_error (error);
  fnl_bench_game_check (game, session);

  return (double) fnl_session_get_memory_size (session) / (double) game->n_spans;
}

int
main (void)
{
  g_autoptr (FnlBenchGame) game = fnl_bench_game_new (FNL_BENCH_GAME_SPANS);
  g_autoptr (FnlBenchGame) tenth = NULL;
  FnlBenchUsage usage;
  FnlBenchUsage tenth_usage;
  double floor_seconds;
  double size;

  if (game == NULL)
    return FNL_BENCH_SKIPPED;

  tenth = fnl_bench_game_new (FNL_BENCH_GAME_SPANS / 10);
  floor_seconds = fnl_bench_game_measure_floor (game);
  usage = fnl_bench_run_load (game->path, RUNS);
  tenth_usage = fnl_bench_run_load (tenth->path, RUNS);
  size = measure_bytes_per_span (game);

  fnl_bench_report_ratio ("JSON, 10 million spans, whole process, against the floor", usage.seconds,
                          floor_seconds, "s", 2);
  g_print ("JSON, CPU time on all cores: %.4g s\n", usage.cpu_seconds);
  fnl_bench_report_limit ("JSON, peak memory", usage.peak_megabytes, "MB", 400);
  fnl_bench_report_limit ("JSON, loaded model", size, "bytes a span", 10);
  fnl_bench_report_ratio ("JSON, time for ten times the spans", usage.seconds, tenth_usage.seconds,
                          "s", 11);
  fnl_bench_report_ratio ("JSON, peak memory for ten times the spans", usage.peak_megabytes,
                          tenth_usage.peak_megabytes, "MB", 11);
  fnl_bench_report_ratio ("JSON, model for ten times the spans",
                          size * (double) game->n_spans / 1e6,
                          measure_bytes_per_span (tenth) * (double) tenth->n_spans / 1e6, "MB", 11);

  return EXIT_SUCCESS;
}
