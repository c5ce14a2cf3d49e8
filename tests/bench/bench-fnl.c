/* The generated game trace as .fnl: its size, and the time to load it and print the timer table.
 * FENCELINE_BENCH_BEFORE may name an older fenceline-cli to compare with. */

#include "config.h"

#include <glib/gstdio.h>

#include "fnl-bench-game.h"
#include "fnl-bench.h"
#include "fnl-load.h"

#define RUNS 5
#define ROUNDS 11

typedef struct
{
  char *path;
  double size;
  FnlBenchUsage stats;
} Converted;

static Converted
convert (const FnlBenchGame *game)
{
  Converted result = { g_build_filename (game->folder, "game.fnl", NULL) };
  GStatBuf status;

  fnl_bench_run_process (
      (const char *[]){ CLI_PATH, "convert", "--no-cache", game->path, "-o", result.path, NULL },
      1);
  g_assert_cmpint (g_stat (result.path, &status), ==, 0);
  result.size = (double) status.st_size;
  result.stats = fnl_bench_run_process (
      (const char *[]){ CLI_PATH, "stats", "--no-cache", result.path, NULL }, RUNS);

  return result;
}

/* Runs `stats` of the fenceline-cli @before, and both kinds of this one's, in turn. */
static void
compare_with_before (const char *before, const char *path)
{
  const char *const commands[][6] = {
    { before, "stats", "--no-cache", path },
    { CLI_PATH, "stats", "--no-cache", path },
    { CLI_PATH, "stats", "--no-cache", "--totals", path },
  };
  double seconds[G_N_ELEMENTS (commands)][ROUNDS];
  FnlBenchSpread baseline;

  for (guint round = 0; round < ROUNDS; round++)
    for (guint i = 0; i < G_N_ELEMENTS (commands); i++)
      seconds[i][round] = fnl_bench_run_process (commands[i], 1).seconds;

  baseline = fnl_bench_find_spread (seconds[0], ROUNDS);
  fnl_bench_report_spreads (".fnl, stats, against the older program",
                            fnl_bench_find_spread (seconds[1], ROUNDS), baseline, "s", 1 / 1.5);
  fnl_bench_report_spreads (".fnl, stats --totals, against its stats",
                            fnl_bench_find_spread (seconds[2], ROUNDS), baseline, "s", 1 / 3.0);
}

int
main (void)
{
  g_autoptr (FnlBenchGame) game = fnl_bench_game_new (FNL_BENCH_GAME_SPANS);
  g_autoptr (FnlBenchGame) tenth = NULL;
  g_autoptr (FnlSession) session = NULL;
  Converted whole, small;
  FnlBenchUsage load;
  FnlBenchSpread floor_seconds;

  if (game == NULL)
    return FNL_BENCH_SKIPPED;

  tenth = fnl_bench_game_new (FNL_BENCH_GAME_SPANS / 10);
  floor_seconds = fnl_bench_game_measure_floor (game);
  whole = convert (game);
  small = convert (tenth);
  load = fnl_bench_run_load (whole.path, RUNS);

  if (g_getenv ("FENCELINE_BENCH_BEFORE") != NULL)
    compare_with_before (g_getenv ("FENCELINE_BENCH_BEFORE"), whole.path);

  session = fnl_load (whole.path, NULL, NULL, NULL, NULL);
  fnl_bench_game_check (game, session);

  fnl_bench_report_spreads (".fnl, 10 million spans, load and timer table, against the floor",
                            whole.stats.wall, floor_seconds, "s", 0.8);
  g_print (".fnl, the load alone: %.4g s, and %.4g s of CPU time\n", load.seconds,
           load.cpu_seconds);
  fnl_bench_report_limit (".fnl, size of the file", whole.size / (double) game->n_spans,
                          "bytes a span", 8);
  fnl_bench_report_limit (".fnl, loaded model",
                          (double) fnl_session_get_memory_size (session) / (double) game->n_spans,
                          "bytes a span", 10);
  fnl_bench_report_spreads (".fnl, time for ten times the spans", whole.stats.wall,
                            small.stats.wall, "s", 11);
  fnl_bench_report_ratio (".fnl, peak memory for ten times the spans", whole.stats.peak_megabytes,
                          small.stats.peak_megabytes, "MB", 11);
  fnl_bench_report_ratio (".fnl, size for ten times the spans", whole.size / 1e6, small.size / 1e6,
                          "MB", 11);

  g_free (whole.path);
  g_free (small.path);
  return EXIT_SUCCESS;
}
