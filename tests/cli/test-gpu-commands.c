/* fenceline-cli passes and memory. */

#include "config.h"

#include "fnl-test-gpu-scene.h"
#include "fnl-test-session.h"
#include "fnl-test-table.h"
#include "fnl-test.h"
#include "test-cli.h"

#include <cairo.h>

#include "fnl-treemap-painter.h"
#include "o3de/fnl-o3de-memory-save.h"

#define RUN(...) fnl_test_run ((const char *const[]){ CLI_PATH, __VA_ARGS__, NULL })

static JsonObject *
parse_report (FnlTestRun *run)
{
  g_autoptr (FnlTestRun) owned = run;

  g_assert_cmpint (owned->status, ==, 0);

  return fnl_test_parse_json (owned->out);
}

static JsonObject *
report_sample (const char *command, const char *name)
{
  g_autofree char *relative_path = g_build_filename ("captures", name, NULL);
  g_autofree char *path = fnl_test_dup_sample_path (relative_path);

  return parse_report (RUN (command, path, "--format", "json"));
}

static JsonObject *
get_row (JsonObject *report, const char *table, guint row)
{
  return json_array_get_object_element (json_object_get_array_member (report, table), row);
}

static gint64
sum_member (JsonObject *object, const char *key)
{
  g_autoptr (GList) parts = json_object_get_values (object);
  gint64 sum = 0;

  for (const GList *link = parts; link != NULL; link = link->next)
    sum += json_object_get_int_member (json_node_get_object (link->data), key);

  return sum;
}

static void
test_memory_samples (void)
{
  g_autoptr (JsonObject) all = fnl_test_load_expected ("captures");
  g_autoptr (GList) names = all != NULL ? json_object_get_members (all) : NULL;
  guint n_checked = 0;

  for (const GList *link = names; link != NULL; link = link->next)
    if (g_str_has_prefix (link->data, "vma/") || strstr (link->data, "gpu-memory") != NULL)
      {
        JsonObject *heaps = json_object_get_object_member (
            json_object_get_object_member (all, link->data), "heaps");
        g_autoptr (JsonObject) report = report_sample ("memory", link->data);

        g_assert_cmpint (json_object_get_int_member (report, "allocation_count"), ==,
                         sum_member (heaps, "allocations"));
        g_assert_cmpint (json_object_get_int_member (report, "allocation_bytes"), ==,
                         sum_member (heaps, "allocation_bytes"));
        g_assert_cmpuint (json_array_get_length (json_object_get_array_member (report, "heaps")),
                          ==, json_object_get_size (heaps));
        n_checked++;
      }

  g_assert_cmpuint (n_checked, ==, all != NULL ? 7 : 0);
}

static void
test_pass_samples (void)
{
  static const char times_name[] = "o3de/example-pass-timestamps.json";
  static const char counts_name[] = "o3de/example-pipeline-statistics.json";
  g_autoptr (JsonObject) all = fnl_test_load_expected ("captures");
  g_autoptr (JsonObject) times = all != NULL ? report_sample ("passes", times_name) : NULL;
  g_autoptr (JsonObject) counts = all != NULL ? report_sample ("passes", counts_name) : NULL;
  JsonObject *expected;

  if (all == NULL)
    return;

  expected = json_object_get_object_member (all, times_name);
  g_assert_cmpint (json_array_get_length (json_object_get_array_member (times, "passes")), ==,
                   json_object_get_int_member (expected, "passes"));
  g_assert_cmpint (
      json_object_get_int_member (json_object_get_object_member (times, "gpu_frame"), "mean_ns"),
      ==, json_object_get_int_member (expected, "total_ns"));

  expected =
      json_object_get_object_member (json_object_get_object_member (all, counts_name), "totals");
  g_assert_cmpint (json_object_get_int_member (get_row (counts, "statistics", 0), "vertices"), ==,
                   json_object_get_int_member (expected, "vertexCount"));
  g_assert_cmpint (
      json_object_get_int_member (get_row (counts, "statistics", 0), "pixel_invocations"), ==,
      json_object_get_int_member (expected, "pixelShaderInvocationCount"));
}

static char *
save_snapshot (const char *name, guint64 terrain_size)
{
  g_autoptr (FnlGpuMemorySnapshot) snapshot =
      gpu_scene_new_snapshot (FNL_TIME_NONE, terrain_size, "Upload");
  char *path = fnl_test_dup_scratch_path (name);

  g_assert_true (fnl_gpu_memory_snapshot_save (snapshot, path, NULL));

  return path;
}

static double
get_share_of_color (cairo_surface_t *picture, FnlColor color)
{
  const guint32 *pixels = (const guint32 *) cairo_image_surface_get_data (picture);
  int n_pixels = cairo_image_surface_get_width (picture) * cairo_image_surface_get_height (picture);
  int count = 0;

  for (int i = 0; i < n_pixels; i++)
    count += (pixels[i] | 0xFF000000) == color;

  return (double) count / n_pixels;
}

static void
test_compare_and_draw (void)
{
  g_autofree char *before = save_snapshot ("before.json", GIB);
  g_autofree char *after = save_snapshot ("after.json", 6 * GIB);
  g_autofree char *path = fnl_test_dup_scratch_path ("map.png");
  g_autoptr (JsonObject) report =
      parse_report (RUN ("memory", after, "--before", before, "--treemap", path, "--size",
                         "800x600", "--format", "json"));
  cairo_surface_t *picture = cairo_image_surface_create_from_png (path);

  g_assert_cmpint (json_object_get_int_member (report, "gained_bytes"), ==, 5 * GIB);
  g_assert_cmpstr (json_object_get_string_member (get_row (report, "differences", 0), "name"), ==,
                   "Terrain");
  g_assert_cmpstr (json_object_get_string_member (get_row (report, "differences", 0), "change"), ==,
                   "grew");

  /* The device has three quarters of the picture, and images seven eighths of that. */
  g_assert_cmpint (cairo_image_surface_get_width (picture), ==, 800);
  g_assert_cmpfloat_with_epsilon (
      get_share_of_color (picture, fnl_treemap_get_color (FNL_TREEMAP_IMAGE, FALSE)), 0.6, 0.05);
  cairo_surface_destroy (picture);
}

static void
assert_fails (FnlTestRun *run, int status, const char *cause)
{
  g_autoptr (FnlTestRun) owned = run;

  g_assert_cmpint (owned->status, ==, status);
  g_assert_cmpstr (owned->out, ==, "");
  g_assert_nonnull (strstr (owned->err, cause));
}

static void
test_mistakes (void)
{
  g_autofree char *path = save_snapshot ("memory.json", GIB);

  assert_fails (RUN ("passes", path), 3, "has no GPU passes");
  assert_fails (RUN ("memory", path, "--snapshot", "2"), 2, "from 1 to 1");
  assert_fails (RUN ("memory", path, "--treemap", "map.bmp"), 2, "--treemap");
  assert_fails (RUN ("memory", path, "--treemap", "/dev/full"), 3, "/dev/full");
}

void
add_gpu_command_tests (void)
{
  g_test_add_func ("/commands/memory-samples", test_memory_samples);
  g_test_add_func ("/commands/pass-samples", test_pass_samples);
  g_test_add_func ("/commands/compare-and-draw", test_compare_and_draw);
  g_test_add_func ("/commands/mistakes", test_mistakes);
}
