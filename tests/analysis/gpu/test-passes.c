#include "config.h"

#include "fnl-test-gpu-scene.h"
#include "fnl-test-session.h"
#include "fnl-test-table.h"
#include "fnl-test.h"
#include "test-analysis.h"

#include <math.h>

#include "gpu/fnl-pass-tables.h"

#define MS FNL_MILLISECOND

/* Main takes 1, 2, 3 and 10 ms. */
static FnlPasses *
new_passes (FnlRange range)
{
  static const int main_times[] = { 1, 2, 3, 10 };
  g_autoptr (FnlBuilder) builder = gpu_scene_new ();
  g_autoptr (FnlSession) session = NULL;

  for (int i = 0; i < 4; i++)
    gpu_scene_add_frame (builder, i, main_times[i]);
  session = fnl_builder_finish (builder);

  return fnl_passes_new (session, range, NULL, NULL);
}

static void
test_mean_of_frames (void)
{
  g_autoptr (FnlPasses) passes = new_passes (FNL_RANGE_ALL);

  fnl_test_assert_table (fnl_pass_table_new (passes, 20 * MS, 0),
                         "name,mean_ns,budget_share,median_ns,p95_ns",
                         "Scene|7.00 ms|35.0%|5.50 ms|13.00 ms\n"
                         "Shadows|2.00 ms|10.0%|2.00 ms|2.00 ms\n"
                         "Marker|0 ns|0.0%|0 ns|0 ns\n"
                         "Main|4.00 ms|20.0%|2.50 ms|10.00 ms\n"
                         "Cull|1.00 ms|5.0%|1.00 ms|2.00 ms\n");
  fnl_test_assert_table (
      fnl_pass_table_new (passes, 20 * MS, FNL_PASSES_FLAT | FNL_PASSES_HIDE_ZERO),
      "path,count_per_frame", "Scene / Shadows|1\nScene / Main|1\nCull|0.5\n");

  /* From the earliest start to the latest end: 5, 5, 7 and 13 ms. */
  g_assert_cmpfloat (passes->total.time, ==, 7.5 * MS);
}

static void
test_one_frame (void)
{
  g_autoptr (FnlPasses) whole = new_passes ((FnlRange){ 40 * MS, 60 * MS });
  g_autoptr (FnlPasses) part = new_passes ((FnlRange){ 45 * MS, 46 * MS });
  g_autoptr (FnlPasses) astride = new_passes ((FnlRange){ 39 * MS, 58 * MS });
  g_autoptr (GString) boxes = g_string_new (NULL);

  g_assert_cmpint (whole->frame_number, ==, 2);
  g_assert_cmpint (part->frame_number, ==, 2);
  g_assert_cmpint (astride->frame_number, ==, 2);
  g_assert_true (fnl_range_equal (whole->frame_extent, (FnlRange){ 59 * MS, 66 * MS }));

  for (guint i = 0; i < whole->boxes->len; i++)
    {
      const FnlPassBox *box = &g_array_index (whole->boxes, FnlPassBox, i);

      g_string_append_printf (boxes, "%s:%u ", fnl_passes_get (whole, box->pass)->name, box->row);
    }

  g_assert_cmpstr (boxes->str, ==, "Cull:0 Scene:1 Shadows:2 Marker:0 Main:0 ");
}

static void
test_statistics (void)
{
  g_autoptr (FnlPasses) passes = new_passes (FNL_RANGE_ALL);
  g_autoptr (FnlTable) table = fnl_pipeline_table_new (passes, 0);

  fnl_test_assert_table (fnl_table_ref (table),
                         "name,vertices,compute_invocations,surviving_share,per_invocation_ns",
                         "Frame total|1,200|32|25.0%|7.27 µs\n"
                         "Scene|1,200|0|25.0%|7.00 µs\n"
                         "Shadows|300|0||\n"
                         "Marker|0|0||\n"
                         "Main|900|0|25.0%|4.00 µs\n"
                         "Cull|0|32||31.25 µs\n");
  g_assert_cmpfloat (fnl_pass_table_get_share (table, 2, FNL_STATISTIC_VERTICES), ==, 0.25);
  g_assert_true (isnan (fnl_pass_table_get_share (table, 2, FNL_STATISTIC_PRIMITIVES)));

  fnl_test_assert_table (
      fnl_pipeline_table_new (passes, FNL_PASSES_HIDE_ROOTS | FNL_PASSES_HIDE_DISABLED), "name",
      "Frame total\nShadows\nMain\nCull\n");
}

static FnlPasses *
read_latest (FnlBuilder *builder, FnlPasses *previous)
{
  g_autoptr (FnlSession) session = fnl_builder_snapshot (builder);

  return fnl_passes_new_latest (session, previous);
}

static void
test_smoothing (void)
{
  g_autoptr (FnlBuilder) builder = gpu_scene_new ();
  g_autoptr (FnlPasses) first = NULL;
  g_autoptr (FnlPasses) second = NULL;
  g_autoptr (FnlPasses) repeated = NULL;
  g_autoptr (FnlPasses) third = NULL;
  const FnlPassTableFlags flags = FNL_PASSES_FLAT;

  gpu_scene_add_frame (builder, 1, 1);
  gpu_scene_add_frame (builder, 2, 11);
  first = read_latest (builder, NULL);
  fnl_test_assert_table (fnl_pass_table_new (first, MS, flags), "name,mean_ns",
                         "Shadows|2.00 ms\nMarker|0 ns\nMain|1.00 ms\n");

  gpu_scene_add_frame (builder, 3, 3);
  second = read_latest (builder, first);
  repeated = read_latest (builder, second);
  fnl_test_assert_table (fnl_pass_table_new (repeated, MS, flags), "name,mean_ns",
                         "Shadows|2.00 ms\nMarker|0 ns\nMain|3.00 ms\nCull|2.00 ms\n");

  gpu_scene_add_frame (builder, 4, 3);
  third = read_latest (builder, repeated);
  fnl_test_assert_table (fnl_pass_table_new (third, MS, flags), "name,mean_ns",
                         "Shadows|2.00 ms\nMarker|0 ns\nMain|3.00 ms\nCull|1.60 ms\n");
}

static void
test_no_frames (void)
{
  g_autoptr (FnlBuilder) builder = gpu_scene_new ();
  FnlTimerId timer = fnl_builder_intern_timer (builder, FNL_TRACK_GPU_QUEUE, "Kernel", -1);
  g_autoptr (FnlSession) session = NULL;
  g_autoptr (FnlPasses) passes = NULL;

  for (int i = 0; i < 3; i++)
    fnl_track_writer_add_span (fnl_builder_get_track (builder, 1), i * 2 * MS, (i * 2 + 1) * MS,
                               timer, FNL_NO_ARGS);

  session = fnl_builder_finish (builder);
  passes = fnl_passes_new (session, (FnlRange){ MS, 9 * MS }, NULL, NULL);
  fnl_test_assert_table (fnl_pass_table_new (passes, MS, 0), "name,mean_ns,count_per_frame",
                         "Kernel|2.00 ms|2\n");
  g_assert_false (passes->has_statistics);
}

void
add_pass_tests (void)
{
  g_test_add_func ("/passes/mean-of-frames", test_mean_of_frames);
  g_test_add_func ("/passes/one-frame", test_one_frame);
  g_test_add_func ("/passes/statistics", test_statistics);
  g_test_add_func ("/passes/smoothing", test_smoothing);
  g_test_add_func ("/passes/no-frames", test_no_frames);
}
