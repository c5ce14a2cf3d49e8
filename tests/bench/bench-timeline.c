#include "config.h"

#include <math.h>

#include "fnl-bench-game.h"
#include "fnl-bench-paint.h"
#include "fnl-bench.h"
#include "fnl-load.h"

#define N_RUNS 8

static FnlSession *
make_fences (guint n_markers)
{
  g_autoptr (FnlBuilder) builder = fnl_builder_new ();
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  FnlFenceMarker marker = {
    .cpu = FNL_MOMENT_NONE,
    .fence = fnl_builder_add_fence (builder, "Fence"),
    .track =
        fnl_track_writer_get_id (fnl_builder_add_track (builder, FNL_TRACK_GPU_QUEUE, "Queue")),
    .has_gpu_time = TRUE,
  };

  for (guint i = 0; i < n_markers; i++)
    {
      marker.time += g_rand_int_range (rand, 1, 2000);
      marker.operation = g_rand_boolean (rand) ? FNL_FENCE_SIGNAL : FNL_FENCE_WAIT;
      marker.value += marker.operation == FNL_FENCE_SIGNAL;
      fnl_builder_add_fence_marker (builder, &marker);
    }

  return fnl_builder_finish (builder);
}

static void
bench_fences (void)
{
  g_autoptr (FnlSession) few = make_fences (10000);
  g_autoptr (FnlSession) many = make_fences (10000000);
  double best[2] = { G_MAXDOUBLE, G_MAXDOUBLE };

  /* The picture is just high enough for the ruler and the one row. */
  for (guint i = 0; i < 2 * N_RUNS; i++)
    best[i % 2] = fmin (best[i % 2], fnl_bench_paint_whole (i % 2 == 0 ? few : many, 100));

  fnl_bench_report_ratio ("fence row of 10 million markers, against 10,000", best[1], best[0], "ms",
                          2);
}

static FnlSession *
load_game (const FnlBenchGame *game)
{
  g_autoptr (GError) error = NULL;
  FnlSession *session = fnl_load (game->path, NULL, NULL, NULL, &error);

  g_assert_no_error (error);
  fnl_bench_game_check (game, session);

  return session;
}

static void
measure_games (const FnlBenchGame *small, const FnlBenchGame *large, FnlBenchPaint best[2])
{
  g_autoptr (FnlSession) small_session = load_game (small);
  g_autoptr (FnlSession) large_session = load_game (large);
  FnlBenchPaint first[2];

  fnl_bench_paint ((FnlSession *[]){ small_session, large_session }, first, best);
}

int
main (void)
{
  g_autoptr (FnlBenchGame) small = NULL;
  g_autoptr (FnlBenchGame) large = NULL;
  FnlBenchPaint paints[2];

  bench_fences ();

  if ((small = fnl_bench_game_new (100000)) == NULL)
    return FNL_BENCH_SKIPPED;

  large = fnl_bench_game_new (FNL_BENCH_GAME_SPANS);
  measure_games (small, large, paints);
  fnl_bench_report_ratio ("frame of 10 million spans at the slowest zoom, against 100,000",
                          paints[1].worst_zoom, paints[0].worst_zoom, "ms", 2);
  fnl_bench_report_ratio ("the same, 99th percentile of all zooms", paints[1].p99, paints[0].p99,
                          "ms", 2);
  fnl_bench_report_ratio ("the same, median", paints[1].median, paints[0].median, "ms", 2);

  return 0;
}
