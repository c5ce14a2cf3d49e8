/* Loading Chrome JSON: time, peak memory, the size of the model, and how they grow.
 * FENCELINE_BENCH_BEFORE may name an older fenceline-cli to compare with. */

#include "config.h"

#include "fnl-bench-game.h"
#include "fnl-bench.h"
#include "fnl-load.h"

#define RUNS 5
#define ROUNDS 11

static double
measure_bytes_per_span (const FnlBenchGame *game)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (FnlSession) session = fnl_load (game->path, NULL, NULL, NULL, &error);

  g_assert_no_error (error);
  fnl_bench_game_check (game, session);

  return (double) fnl_session_get_memory_size (session) / (double) game->n_spans;
}

/* Runs the fenceline-cli @before and this one in turn. */
static void
compare_with_before (const char *before, const char *path)
{
  const char *const programs[] = { before, CLI_PATH };
  double seconds[2][ROUNDS], megabytes[2][ROUNDS];

  for (guint round = 0; round < ROUNDS; round++)
    for (guint i = 0; i < 2; i++)
      {
        FnlBenchUsage usage = fnl_bench_run_process (
            (const char *[]){ programs[i], "info", "--no-cache", path, NULL }, 1);

        seconds[i][round] = usage.seconds;
        megabytes[i][round] = usage.peak_megabytes;
      }

  fnl_bench_report_spreads ("JSON, info, against the older program",
                            fnl_bench_find_spread (seconds[1], ROUNDS),
                            fnl_bench_find_spread (seconds[0], ROUNDS), "s", 1 / 1.4);
  fnl_bench_report_spreads ("JSON, its peak memory", fnl_bench_find_spread (megabytes[1], ROUNDS),
                            fnl_bench_find_spread (megabytes[0], ROUNDS), "MB", 1);
}

int
main (void)
{
  g_autoptr (FnlBenchGame) game = fnl_bench_game_new (FNL_BENCH_GAME_SPANS);
  g_autoptr (FnlBenchGame) tenth = NULL;
  FnlBenchUsage usage;
  FnlBenchUsage tenth_usage;
  FnlBenchSpread floor_seconds;
  double size;

  if (game == NULL)
    return FNL_BENCH_SKIPPED;

  tenth = fnl_bench_game_new (FNL_BENCH_GAME_SPANS / 10);
  floor_seconds = fnl_bench_game_measure_floor (game);
  usage = fnl_bench_run_load (game->path, RUNS);
  tenth_usage = fnl_bench_run_load (tenth->path, RUNS);
  if (g_getenv ("FENCELINE_BENCH_BEFORE") != NULL)
    compare_with_before (g_getenv ("FENCELINE_BENCH_BEFORE"), game->path);
  size = measure_bytes_per_span (game);

  fnl_bench_report_spreads ("JSON, 10 million spans, whole process, against the floor", usage.wall,
                            floor_seconds, "s", 2);
  g_print ("JSON, CPU time on all cores: %.4g s\n", usage.cpu_seconds);
  fnl_bench_report_limit ("JSON, peak memory", usage.peak_megabytes, "MB", 400);
  fnl_bench_report_limit ("JSON, loaded model", size, "bytes a span", 10);
  fnl_bench_report_spreads ("JSON, time for ten times the spans", usage.wall, tenth_usage.wall, "s",
                            11);
  fnl_bench_report_ratio ("JSON, peak memory for ten times the spans", usage.peak_megabytes,
                          tenth_usage.peak_megabytes, "MB", 11);
  fnl_bench_report_ratio ("JSON, model for ten times the spans",
                          size * (double) game->n_spans / 1e6,
                          measure_bytes_per_span (tenth) * (double) tenth->n_spans / 1e6, "MB", 11);

  return EXIT_SUCCESS;
}
