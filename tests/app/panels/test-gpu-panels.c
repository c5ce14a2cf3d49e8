/* The panels for passes, pipeline statistics and GPU memory. */

#include "config.h"

#include "test-app.h"

#include "fnl-settings.h"
#include "fnl-test-gpu-scene.h"
#include "fnl-test-vulkan.h"
#include "gpu/fnl-pass-tables.h"
#include "panels/fnl-panel.h"
#include "panels/gpu-memory/fnl-treemap-view.h"

#define MS FNL_MILLISECOND

/* Main takes 1, 2 and 9 ms. */
static FnlBuilder *
new_builder (void)
{
  FnlBuilder *builder = gpu_scene_new ();

  gpu_scene_add_frame (builder, 0, 1);
  gpu_scene_add_frame (builder, 1, 2);
  gpu_scene_add_frame (builder, 2, 9);

  return builder;
}

static void
choose_option (const char *panel, const char *label)
{
  g_autofree char *button = g_strconcat (panel, "/menu_button", NULL);

  fnl_ui_click (button);
  fnl_ui_click (label);
}

static void
wait_for_text (const char *path, const char *text)
{
  fnl_ui_wait_until (strstr (fnl_ui_get_text (path), text) != NULL);
}

static FnlTime
get_selected_length (FnlTimeline *timeline)
{
  FnlRange range = { 0 };

  fnl_item_get_range (fnl_selection_get_item (fnl_timeline_get_selection (timeline)),
                      fnl_timeline_get_session (timeline), &range);

  return fnl_range_length (range);
}

static void
test_passes (FnlWindow *window)
{
  g_autoptr (FnlBuilder) builder = new_builder ();
  FnlTimeline *timeline = fnl_ui_get_timeline (window);

  fnl_ui_show_session (window, fnl_builder_finish (builder));
  fnl_ui_show_panel ("passes");
  wait_for_text ("passes/summary", "GPU frame 7.667 ms · mean of 3 frames");

  fnl_ui_click_at (fnl_ui_cell ("passes/table", "Main", "name"), FNL_UI_LEFT);
  fnl_ui_wait_until (get_selected_length (timeline) == 9 * MS);
  fnl_ui_click_at (fnl_ui_point_in (fnl_ui_find ("passes/strip"), 20, 5), FNL_UI_LEFT);
  fnl_ui_wait_until (get_selected_length (timeline) == 2 * MS);

  fnl_timeline_select_frame (timeline, FNL_FRAME_GAME, 1);
  choose_option ("passes", "Show as a Tree");
  choose_option ("passes", "Show Passes That Took No Time");
  choose_option ("passes", "Use Nanoseconds");
  wait_for_text ("passes/summary", "GPU frame 5,000,000 ns · frame 1");

  fnl_ui_click ("rate_button/GtkText");
  fnl_ui_press ("ctrl+a 5 0 Return");
  fnl_ui_assert_table ("passes/table", "path,budget_share",
                       "Scene / Shadows|10.0%\nScene / Main|10.0%\n");
}

static void
test_pipeline (FnlWindow *window)
{
  g_autoptr (FnlBuilder) builder = new_builder ();

  fnl_ui_show_session (window, fnl_builder_finish (builder));
  fnl_ui_show_panel ("pipeline");
  choose_option ("pipeline", "Disabled Passes");
  choose_option ("pipeline", "Parent Passes");
  choose_option ("pipeline", "Percentages");
  wait_for_text ("pipeline/summary", "5 passes, 3 listed");

  fnl_ui_click_at (fnl_ui_cell ("pipeline/table", NULL, "vertices"), FNL_UI_LEFT);
  fnl_ui_assert_table ("pipeline/table", "name", "Frame total\nMain\nShadows\nCull\n");
  fnl_ui_click_at (fnl_ui_cell ("pipeline/table", NULL, "vertices"), FNL_UI_LEFT);
  fnl_ui_assert_table ("pipeline/table", "name", "Frame total\nCull\nShadows\nMain\n");
}

static void
show_snapshots (FnlWindow *window)
{
  g_autoptr (FnlBuilder) builder = new_builder ();
  g_autoptr (FnlGpuMemorySnapshot) first = gpu_scene_new_snapshot (10 * MS, GIB, "Old");
  g_autoptr (FnlGpuMemorySnapshot) second = gpu_scene_new_snapshot (50 * MS, 5 * GIB, "New");

  fnl_builder_add_gpu_memory (builder, first);
  fnl_builder_add_gpu_memory (builder, second);
  fnl_ui_show_session (window, fnl_builder_finish (builder));
  fnl_ui_show_panel ("memory");
  fnl_ui_assert_table ("memory/allocations", "name", "Terrain\n(unnamed)\nDepth\nNew\n");
}

static void
test_treemaps (FnlWindow *window)
{
  g_autofree char *selected = NULL;

  show_snapshots (window);
  fnl_ui_screenshot ("memory-docked");
  fnl_ui_click_at (fnl_ui_point_in (fnl_ui_find ("device_treemap/map"), 20, 30), FNL_UI_LEFT);
  wait_for_text ("device_treemap/heading", "Device › Textures · 8.0\u00a0GiB");
  selected = fnl_ui_dup_selected ("memory/allocations", "name");
  g_assert_cmpstr (selected, ==, "Terrain");

  fnl_ui_press ("Return Right");
  g_assert_cmpstr (fnl_treemap_view_get_selected (fnl_ui_find ("device_treemap"))->name, ==,
                   "(unnamed)");
  fnl_ui_press ("BackSpace BackSpace");
  choose_option ("memory", "Unused Bytes in the Treemaps");
  wait_for_text ("device_treemap/heading", "Device · 6.1\u00a0GiB");

  fnl_ui_click_at (fnl_ui_cell ("memory/allocations", "New", "name"), FNL_UI_LEFT);
  g_assert_cmpstr (fnl_treemap_view_get_selected (fnl_ui_find ("host_treemap"))->name, ==, "New");
  g_assert_null (fnl_treemap_view_get_selected (fnl_ui_find ("device_treemap")));
}

static void
test_snapshots (FnlWindow *window)
{
  g_autofree char *saved = fnl_test_dup_scratch_path ("saved.json");
  g_autofree char *bad = fnl_test_dup_scratch_path ("bad.json");

  show_snapshots (window);
  g_assert_true (fnl_timeline_has_plot (fnl_ui_get_timeline (window), "memory-plot-heaps"));

  fnl_ui_click ("memory/page");
  fnl_ui_click ("Difference");
  fnl_ui_assert_table ("memory/difference", "name,change",
                       "Terrain|Grew\nOld|Went\nNew|Appeared\n");
  fnl_ui_screenshot ("memory-difference");

  fnl_ui_click ("files_button");
  fnl_ui_click ("Save Snapshot…");
  fnl_ui_choose_file (saved);
  fnl_ui_find ("Saved saved.json");

  fnl_ui_click ("picker/snapshot");
  fnl_ui_click ("snapshot/At 0.010 s");
  fnl_ui_assert_table ("memory/difference", "name", "");

  g_assert_true (g_file_set_contents (bad, "{\"Pools\": [\n{\"PoolName\": 7}]}", -1, NULL));
  fnl_ui_click ("files_button");
  fnl_ui_click ("Load Snapshot…");
  fnl_ui_choose_file (bad);
  wait_for_text ("notice/message", "line 2");
  fnl_ui_find ("snapshot/At 0.010 s");

  fnl_ui_click ("files_button");
  fnl_ui_click ("files_button/saved.json");
  fnl_ui_assert_table ("memory/difference", "name", "Terrain\nOld\nNew\n");
}

static void
test_files_open_onto_their_view (FnlWindow *window)
{
  static const char *const samples[][2] = {
    { "o3de/example-pass-timestamps.json", "passes/list_note" },
    { "o3de/example-pipeline-statistics.json", "pipeline/summary" },
    { "o3de/example-gpu-memory.csv", "memory/device_treemap" },
    { "vma/v3-radeon.json", "memory/host_treemap" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (samples); i++)
    {
      g_autofree char *path = g_build_filename ("captures", samples[i][0], NULL);
      g_autofree char *name = g_path_get_basename (path);

      if (!fnl_ui_open_sample (window, path))
        return;

      fnl_ui_find (samples[i][1]);
      g_assert_null (fnl_ui_lookup ("timeline_slot"));
      fnl_ui_screenshot (name);
    }
}

/* NULL until the panel lists a pass. */
static const FnlPasses *
get_shown_passes (const char *path)
{
  FnlTableView *view = fnl_ui_find (path);

  return fnl_table_view_get_rows (view)->len > 0
             ? fnl_pass_table_get_passes (fnl_table_view_get_table (view))
             : NULL;
}

static guint64
count_frames (FnlWindow *window)
{
  const FnlSession *session = fnl_timeline_get_session (fnl_ui_get_timeline (window));

  return session != NULL ? session->frames[FNL_FRAME_GAME].end : 0;
}

static gboolean
runs_queries (FnlWindow *window)
{
  return (fnl_recording_get_status (fnl_document_get_recording (fnl_window_get_document (window)))
              .kinds
          & FNL_TRACE_KIND_GPU_STATISTICS)
         != 0;
}

static void
check_live_passes (FnlWindow *window)
{
  gint64 paused_frame;
  guint64 n_frames;

  fnl_ui_show_panel ("passes");
  fnl_ui_wait_until (get_shown_passes ("passes/table") != NULL);
  wait_for_text ("passes/summary", "newest frame");
  g_assert_cmpfloat (get_shown_passes ("passes/table")->total.time, >, 0);

  fnl_ui_click ("passes/pause_button");
  fnl_ui_wait_until (!fnl_panel_is_busy (fnl_ui_find ("passes"))
                     && !fnl_table_view_is_busy (fnl_ui_find ("passes/table")));
  paused_frame = get_shown_passes ("passes/table")->frame_number;
  n_frames = count_frames (window);
  fnl_ui_wait_until (count_frames (window) > n_frames + 2);
  g_assert_cmpint (get_shown_passes ("passes/table")->frame_number, ==, paused_frame);

  fnl_ui_click ("passes/pause_button");
  fnl_ui_wait_until (get_shown_passes ("passes/table")->frame_number > paused_frame);
  fnl_ui_screenshot ("demo-passes");
}

static void
check_live_statistics (FnlWindow *window)
{
  g_assert_false (runs_queries (window));
  fnl_ui_show_panel ("pipeline");
  fnl_ui_wait_until (get_shown_passes ("pipeline/table") != NULL);
  g_assert_cmpuint (
      get_shown_passes ("pipeline/table")->total.statistics.counts[FNL_STATISTIC_PIXEL_INVOCATIONS],
      >, 0);
  fnl_ui_screenshot ("demo-pipeline");

  fnl_ui_click ("pipeline/pause_button");
  fnl_ui_wait_until (!runs_queries (window));
}

static void
check_live_memory (FnlWindow *window)
{
  GListModel *snapshots;
  guint n_snapshots;

  fnl_ui_show_panel ("memory");
  snapshots = gtk_drop_down_get_model (fnl_ui_find ("picker/snapshot"));
  n_snapshots = g_list_model_get_n_items (snapshots);

  fnl_ui_click ("capture_button");
  fnl_ui_wait_until (g_list_model_get_n_items (snapshots) > n_snapshots);
  fnl_ui_wait_until (fnl_table_view_get_rows (fnl_ui_find ("memory/allocations"))->len > 0);
  fnl_ui_center_of ("device_treemap");
  fnl_ui_screenshot ("demo-memory");
}

static void
test_live_demo (FnlWindow *window)
{
  g_auto (GStrv) environment = fnl_test_vulkan_dup_environment (FNL_TEST_DRIVER_LAVAPIPE, FALSE);
  g_autoptr (GSubprocessLauncher) launcher =
      g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDOUT_SILENCE);
  g_autoptr (GSubprocess) demo = NULL;
  FnlSource *source;

  /* The limit ends it should this test die. */
  g_subprocess_launcher_set_environ (launcher, environment);
  demo = g_subprocess_launcher_spawn (launcher, NULL, fnl_test_get_demo_path (), "--headless",
                                      "--size", "160x90", "--fps", "30", "--frames", "5000", NULL);
  fnl_ui_wait_until ((source = fnl_source_new_for_pid (
                          g_ascii_strtoull (g_subprocess_get_identifier (demo), NULL, 10), NULL))
                     != NULL);

  g_settings_set_string (fnl_settings_get (), "color-scheme", "dark");
  fnl_window_record (window, source);
  fnl_ui_wait_until (count_frames (window) > 0);

  check_live_passes (window);
  check_live_statistics (window);
  check_live_memory (window);

  g_subprocess_force_exit (demo);
  g_subprocess_wait (demo, NULL, NULL);
}

void
add_gpu_view_tests (void)
{
  fnl_ui_add_test ("/gpu-views/live-demo", test_live_demo);
  fnl_ui_add_test ("/gpu-views/passes", test_passes);
  fnl_ui_add_test ("/gpu-views/pipeline", test_pipeline);
  fnl_ui_add_test ("/gpu-views/treemaps", test_treemaps);
  fnl_ui_add_test ("/gpu-views/snapshots", test_snapshots);
  fnl_ui_add_test ("/gpu-views/files-open-onto-their-view", test_files_open_onto_their_view);
}
