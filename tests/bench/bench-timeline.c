#include "config.h"

#include "fnl-bench-game.h"
#include "fnl-bench-paint.h"
#include "fnl-bench.h"
#include "fnl-flame-graph.h"
#include "fnl-load.h"
#include "fnl-sampled-trace.h"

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
  FnlBenchSpread times[2];

  /* The picture is just high enough for the ruler and the one row. */
  fnl_bench_paint_whole ((FnlSession *[]){ few, many }, 100, times);
  fnl_bench_report_spreads ("fence row of 10 million markers, against 10,000", times[1], times[0],
                            "ms", 2);
}

/* One busy thread at 1 kHz, whose samples are picked at random from 64 stacks of 24 frames. */
static FnlSession *
make_samples (guint n_samples)
{
  g_autoptr (FnlBuilder) builder = fnl_builder_new ();
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  FnlTrackId thread = fnl_test_add_thread (builder, "Main", 1);
  FnlStackId stacks[64];

  for (guint i = 0; i < G_N_ELEMENTS (stacks); i++)
    {
      g_autoptr (GString) stack = g_string_new ("main");

      for (guint depth = 1; depth < 24; depth++)
        g_string_append_printf (stack, ";f%u_%u", depth, i >> (6 - depth / 4));
      stacks[i] = fnl_test_intern_stack (builder, stack->str);
    }

  for (FnlTime i = 0; i < n_samples; i++)
    {
      if (i % 16 == 0)
        fnl_track_writer_add_running (
            fnl_builder_get_track (builder, thread),
            (FnlRange){ i * FNL_MILLISECOND, (i + 16) * FNL_MILLISECOND - FNL_MICROSECOND });
      fnl_builder_add_sample (builder, (FnlMoment){ i * FNL_MILLISECOND, thread }, FNL_MILLISECOND,
                              stacks[g_rand_int_range (rand, 0, G_N_ELEMENTS (stacks))]);
    }

  return fnl_builder_finish (builder);
}

static void
bench_samples (void)
{
  g_autoptr (FnlSession) few = make_samples (10000);
  g_autoptr (FnlSession) many = make_samples (1000000);
  FnlBenchSpread times[2];

  fnl_bench_paint_whole ((FnlSession *[]){ few, many }, 400, times);
  fnl_bench_report_spreads ("chart of a million samples, against 10,000", times[1], times[0], "ms",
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

typedef struct
{
  FnlFlameGraph graph;
  cairo_t *cr;
  FnlFont *fonts[FNL_N_FONTS];
} Flame;

static void
paint_flame_graph (gpointer data)
{
  const Flame *flame = data;
  int height;
  g_autoptr (GArray) boxes = fnl_flame_graph_lay_out (&flame->graph, &height);
  FnlCanvas canvas;

  fnl_canvas_begin (&canvas, flame->cr, (FnlRect){ 0, 0, 1920, 1080 }, flame->fonts, 1, FALSE);
  fnl_flame_graph_paint (&flame->graph, boxes, &canvas, 0, 1080);
  fnl_canvas_end (&canvas);
  g_assert_cmpuint (boxes->len, >, 100);
}

/* In milliseconds, for the layout and a picture of the timeline's size. */
static FnlBenchSpread
time_flame_graph (FnlSession *session)
{
  g_autoptr (FnlStackTree) tree =
      fnl_stack_tree_new (session, &FNL_QUERY_ALL,
                          &(FnlStackOptions){ .max_unpruned = FNL_STACKS_FOR_PICTURE }, NULL, NULL);
  cairo_surface_t *surface = cairo_image_surface_create (CAIRO_FORMAT_RGB24, 1920, 1080);
  Flame flame = { { tree, fnl_theme_get (FALSE), .width = 1920,
                    .row_height = FNL_FLAME_ROW_HEIGHT },
                  cairo_create (surface),
                  { fnl_font_new (FNL_DEFAULT_FONT_FAMILY, PANGO_WEIGHT_NORMAL, 1, 1) } };
  FnlBenchSpread time = fnl_bench_scale (fnl_bench_time (21, paint_flame_graph, &flame), 1000);

  fnl_font_free (flame.fonts[FNL_FONT_REGULAR]);
  cairo_destroy (flame.cr);
  cairo_surface_destroy (surface);

  return time;
}

static void
measure_games (const FnlBenchGame *small, const FnlBenchGame *large, FnlBenchPaint all[2])
{
  g_autoptr (FnlSession) small_session = load_game (small);
  g_autoptr (FnlSession) large_session = load_game (large);
  FnlBenchPaint first[2];

  fnl_bench_paint ((FnlSession *[]){ small_session, large_session }, first, all);
  fnl_bench_report_spreads ("flame graph of 10 million spans, against the median frame",
                            time_flame_graph (large_session), all[1].all, "ms", 2);
}

int
main (void)
{
  g_autoptr (FnlBenchGame) small = NULL;
  g_autoptr (FnlBenchGame) large = NULL;
  FnlBenchPaint paints[2];

  bench_fences ();
  bench_samples ();

  if ((small = fnl_bench_game_new (100000)) == NULL)
    return FNL_BENCH_SKIPPED;

  large = fnl_bench_game_new (FNL_BENCH_GAME_SPANS);
  measure_games (small, large, paints);
  fnl_bench_report_ratio ("frame of 10 million spans at the slowest zoom, against 100,000",
                          paints[1].worst_zoom, paints[0].worst_zoom, "ms", 2);
  fnl_bench_report_ratio ("the same, 99th percentile of all zooms", paints[1].p99, paints[0].p99,
                          "ms", 2);
  fnl_bench_report_spreads ("the same, median", paints[1].all, paints[0].all, "ms", 2);

  return 0;
}
