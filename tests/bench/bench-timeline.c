#include "config.h"

#include "fnl-bench-game.h"
#include "fnl-bench-paint.h"
#include "fnl-bench.h"
#include "fnl-load.h"

static double
measure_fences (guint n_markers)
{
  g_autoptr (FnlBuilder) builder = fnl_builder_new ();
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  g_autoptr (FnlSession) session = NULL;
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
  session = fnl_builder_finish (builder);

  /* Just high enough for the ruler and the one row. */
  return fnl_bench_paint_whole (session, 100);
}

static FnlBenchPaint
measure_game (const FnlBenchGame *game)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (FnlSession) session = fnl_load (game->path, NULL, NULL, NULL, &error);

  g_assert_no_error (error);
  fnl_bench_game_check (game, session);

  return fnl_bench_paint (session);
}

int
main (void)
{
  g_autoptr (FnlBenchGame) small = NULL;
  g_autoptr (FnlBenchGame) large = NULL;
  FnlBenchPaint baseline;
  FnlBenchPaint paint;
  double few_fences = measure_fences (10000);

  fnl_bench_report_ratio ("fence row of 10 million markers, against 10,000",
                          measure_fences (10000000), few_fences, "ms", 2);

  if ((small = fnl_bench_game_new (100000)) == NULL)
    return FNL_BENCH_SKIPPED;

  large = fnl_bench_game_new (FNL_BENCH_GAME_SPANS);
  baseline = measure_game (small);
  paint = measure_game (large);
  fnl_bench_report_ratio ("frame of 10 million spans at the slowest zoom, against 100,000",
                          paint.worst_zoom, baseline.worst_zoom, "ms", 2);
  fnl_bench_report_ratio ("the same, 99th percentile of all zooms", paint.p99, baseline.p99, "ms",
                          2);
  fnl_bench_report_ratio ("the same, median", paint.median, baseline.median, "ms", 2);

  return 0;
}
