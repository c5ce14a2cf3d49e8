/* The panels for hitches, the bottleneck and comparisons. */

#include "config.h"

#include "test-app.h"

#include "export/fnl-export.h"
#include "frames/fnl-frame-summary.h"

#define MS FNL_MILLISECOND
#define N_FRAMES 60

static void
add_span (FnlBuilder *builder, FnlTrackId track, const char *name, FnlTime start, FnlTime end)
{
  FnlTimerId timer = fnl_builder_intern_timer (
      builder, track == 0 ? FNL_TRACK_THREAD : FNL_TRACK_GPU_QUEUE, name, -1);

  fnl_track_writer_add_span (fnl_builder_get_track (builder, track), start, end, timer,
                             FNL_NO_ARGS);
}

/* In each frame the thread simulates for 5 ms, submits 2 ms of GPU work and naps for 5 ms. It
 * simulates for longer in frames 7 and 13, and by @slowdown in the second half. */
static FnlSession *
game_new (FnlTime slowdown)
{
  g_autoptr (FnlBuilder) builder = fnl_builder_new ();
  FnlTime time = 0;

  fnl_builder_set_format (builder, "test");
  fnl_builder_add_track (builder, FNL_TRACK_THREAD, "Game");
  fnl_builder_add_track (builder, FNL_TRACK_GPU_QUEUE, "Graphics");

  for (int i = 0; i < N_FRAMES; i++)
    {
      FnlTime submit = time
                       + (i == 7    ? 40
                          : i == 13 ? 90
                                    : 5)
                             * MS
                       + (i >= N_FRAMES / 2 ? slowdown : 0);

      add_span (builder, 0, "<b>Simulate</b>", time, submit);
      add_span (builder, 0, "Nap for vsync", submit, submit + 5 * MS);
      add_span (builder, 1, "Draw", submit, submit + 2 * MS);
      fnl_track_writer_add_work (fnl_builder_get_track (builder, 1),
                                 &(FnlGpuWork){ submit, submit + 2 * MS, { submit, 0 }, i });
      fnl_builder_add_frame (builder, FNL_FRAME_GAME, (FnlRange){ time, submit + 5 * MS }, i);

      if (i == 7)
        fnl_builder_add_bookmark (builder, time + MS, "Spawn", -1, FNL_NO_ARGS);

      time = submit + 5 * MS;
    }

  return fnl_builder_finish (builder);
}

static FnlRange
get_frames (FnlTimeline *timeline, guint64 first, guint64 last)
{
  const FnlSession *session = fnl_timeline_get_session (timeline);

  return (FnlRange){ fnl_frames_get_range (session, FNL_FRAME_GAME, first).start,
                     fnl_frames_get_range (session, FNL_FRAME_GAME, last).end };
}

static void
wait_for_text (const char *path, const char *part)
{
  fnl_ui_wait_until (strstr (fnl_ui_get_text (path), part) != NULL);
}

static void
test_hitches (FnlWindow *window)
{
  FnlTimeline *timeline = fnl_ui_get_timeline (window);
  g_autofree char *selected = NULL;

  fnl_ui_show_session (window, game_new (0));
  fnl_ui_press ("F8");
  fnl_ui_assert_table ("hitches/list", "frame,length_ns", "13|95.00 ms\n7|45.00 ms\n");
  fnl_ui_assert_table ("explain/table", "name,excess_ns,text",
                       "<b>Simulate</b>|85.00 ms|slower calls\n");
  wait_for_text ("explain/verdict", "The chief suspect is “<b>Simulate</b>” on Game");
  g_assert_true (fnl_range_equal (fnl_selection_get_range (fnl_timeline_get_selection (timeline)),
                                  get_frames (timeline, 13, 13)));
  fnl_ui_wait_until (fnl_timeline_has_path (timeline));

  fnl_ui_click_at (fnl_ui_cell ("explain/table", "85.00 ms", "name"), FNL_UI_LEFT);
  g_assert_cmpint (fnl_selection_get_item (fnl_timeline_get_selection (timeline))->kind, ==,
                   FNL_ITEM_SPAN);
  g_assert_cmpuint (fnl_selection_get_item (fnl_timeline_get_selection (timeline))->span.index, ==,
                    26);

  fnl_ui_press ("F8");
  wait_for_text ("explain/verdict", "Frame 7 took 45.00 ms");
  selected = fnl_ui_dup_selected ("hitches/list", "frame");
  g_assert_cmpstr (selected, ==, "7");

  fnl_ui_click ("explain/part");
  fnl_ui_click ("Nearby");
  fnl_ui_click_at (fnl_ui_cell ("explain/table", "Spawn", "kind"), FNL_UI_LEFT);
  g_assert_cmpint (fnl_selection_get_item (fnl_timeline_get_selection (timeline))->kind, ==,
                   FNL_ITEM_BOOKMARK);

  fnl_ui_press ("shift+F8");
  fnl_ui_click ("explain/part");
  fnl_ui_click ("Path Steps");
  fnl_ui_assert_table ("explain/table", "name,length_ns,state_text",
                       "<b>Simulate</b>|90.00 ms|Running\nNap for vsync|5.00 ms|Blocked\n");
  fnl_ui_click ("explain/show_path");
  g_assert_false (fnl_timeline_has_path (timeline));

  fnl_ui_click_at (fnl_ui_cell ("hitches/list", "45.00 ms", "frame"), FNL_UI_LEFT);
  g_assert_true (fnl_range_equal (fnl_selection_get_range (fnl_timeline_get_selection (timeline)),
                                  get_frames (timeline, 7, 7)));

  fnl_ui_click ("explain/show_path");
  fnl_ui_click_at (fnl_ui_cell ("hitches/list", "95.00 ms", "frame"), FNL_UI_LEFT);
  fnl_ui_wait_until (fnl_timeline_has_path (timeline));
  fnl_ui_press ("Escape");
  g_assert_false (fnl_timeline_has_path (timeline));

  g_object_set (fnl_timeline_get_selection (timeline), "budget", 50 * MS, NULL);
  fnl_ui_assert_table ("hitches/list", "frame", "13\n");
}

static void
test_bottleneck (FnlWindow *window)
{
  FnlTimeline *timeline = fnl_ui_get_timeline (window);

  fnl_ui_show_session (window, game_new (0));
  fnl_ui_show_panel ("bottleneck");
  fnl_ui_assert_table ("limiter/table", "name,frames", "Presentation and pacing|58\nGame|2\n");

  fnl_selection_set_range (fnl_timeline_get_selection (timeline), get_frames (timeline, 12, 13));
  fnl_ui_assert_table ("limiter/table", "name,share",
                       "Presentation and pacing|50.0%\nGame|50.0%\n");
  fnl_ui_assert_table ("idle/table", "text,total_ns",
                       "Submitted late by Game|95.00 ms\nNothing to do|6.00 ms\n");
  fnl_ui_click_at (fnl_ui_cell ("idle/table", "95.00 ms", "text"), FNL_UI_LEFT);
  g_assert_cmpint (fnl_selection_get_item (fnl_timeline_get_selection (timeline))->kind, ==,
                   FNL_ITEM_GPU_WORK);
  g_assert_cmpint (fnl_selection_get_item (fnl_timeline_get_selection (timeline))->work.frame, ==,
                   13);

  fnl_ui_click ("limiter/Waits");
  fnl_ui_click ("pattern");
  fnl_ui_press ("ctrl+a");
  fnl_ui_type ("sleep");
  fnl_ui_screenshot ("wait-pattern");
  fnl_ui_press ("Return");
  fnl_ui_assert_table ("limiter/table", "name,share", "Game|100.0%\n");

  fnl_ui_click ("limiter/Waits");
  fnl_ui_click ("Reset");
  fnl_ui_assert_table ("limiter/table", "frames", "1\n1\n");
}

static void
test_compare (FnlWindow *window)
{
  FnlTimeline *timeline = fnl_ui_get_timeline (window);
  g_autofree char *path = fnl_test_dup_scratch_path ("before.fnl");
  g_autoptr (FnlSession) before = game_new (4 * MS);

  fnl_ui_show_session (window, game_new (MS));
  fnl_ui_show_panel ("compare");
  wait_for_text ("compare/verdict", "Choose a baseline");

  fnl_selection_set_range (fnl_timeline_get_selection (timeline), get_frames (timeline, 40, 59));
  fnl_ui_click ("compare/use_selection");
  wait_for_text ("compare/verdict", "No timer got slower");

  fnl_selection_set_range (fnl_timeline_get_selection (timeline), get_frames (timeline, 14, 29));
  wait_for_text ("compare/verdict", "at least 20 frames");
  fnl_selection_set_range (fnl_timeline_get_selection (timeline), (FnlRange){ MS, 2 * MS });
  wait_for_text ("compare/verdict", "at least one whole frame");

  g_assert_true (fnl_export (
      before, (FnlRange){ fnl_frames_get_range (before, FNL_FRAME_GAME, 30).start, FNL_TIME_LIMIT },
      FNL_EXPORT_FNL, path, NULL, NULL));
  fnl_selection_set_range (fnl_timeline_get_selection (timeline), get_frames (timeline, 30, 59));
  fnl_ui_click ("compare/open_baseline");
  fnl_ui_choose_file (path);
  fnl_ui_assert_table (
      "compare/table", "name,change_ns,verdict_text",
      "<b>Simulate</b>|-3.00 ms|faster\nDraw|0 ns|within noise\nNap for vsync|0 ns|within noise\n");
  g_assert_cmpstr (fnl_ui_get_text ("compare/baseline_name"), ==, "Baseline: before.fnl");

  /* The baseline stays for the next trace. */
  fnl_ui_show_session (window, game_new (9 * MS));
  fnl_selection_set_range (fnl_timeline_get_selection (timeline), get_frames (timeline, 30, 59));
  wait_for_text ("compare/verdict", "1 timer got slower: “<b>Simulate</b>”, by 5.00 ms a frame.");
  fnl_ui_assert_table ("compare/table", "change_ns,verdict_text",
                       "5.00 ms|slower\n0 ns|within noise\n0 ns|within noise\n");
  fnl_ui_screenshot ("compare");
}

static void
test_unreal_sample (FnlWindow *window)
{
  if (!fnl_ui_open_sample (window, "unreal/ue58-game.utrace"))
    return;

  fnl_ui_show_panel ("hitches");
  wait_for_text ("explain/verdict", "The chief suspect is “FPythonScriptPlugin::EvalString”");
}

/* The Hitches panel explains @frame, and the Bottleneck panel is about the whole sample. */
static void
assert_answers (FnlWindow *window,
                const char *sample,
                guint64 frame,
                const char *suspect,
                const char *limiter)
{
  FnlTimeline *timeline = fnl_ui_get_timeline (window);
  g_autofree char *name = g_path_get_basename (sample);
  g_autofree char *hitches_name = g_strconcat ("hitches-", name, NULL);
  g_autofree char *bottleneck_name = g_strconcat ("bottleneck-", name, NULL);
  guint64 index;

  if (!fnl_ui_open_sample (window, sample))
    return;

  fnl_ui_show_panel ("bottleneck");
  fnl_ui_cell ("limiter/table", limiter, "share");
  fnl_ui_screenshot (bottleneck_name);

  index = frame - fnl_frames_get_number (fnl_timeline_get_session (timeline), 0);
  fnl_ui_show_panel ("hitches");
  fnl_selection_set_range (fnl_timeline_get_selection (timeline),
                           get_frames (timeline, index, index));
  wait_for_text ("explain/verdict", suspect);
  fnl_ui_cell ("explain/table", suspect, "excess_ns");
  fnl_ui_screenshot (hitches_name);
}

static void
test_lock_sample (FnlWindow *window)
{
  assert_answers (window, "verdicts/craft.fnl", 150, "AssetTable", "Main");
}

static void
test_gpu_sample (FnlWindow *window)
{
  assert_answers (window, "verdicts/neverball-zink.fnl", 1, "Render pass 400×300", "GPU");
}

static void
test_log_sample (FnlWindow *window)
{
  assert_answers (window, "captures/unreal/example-unreal.csv", 420, "AsyncLoading", "GameThread");
}

void
add_answer_tests (void)
{
  fnl_ui_add_test ("/answers/hitches", test_hitches);
  fnl_ui_add_test ("/answers/bottleneck", test_bottleneck);
  fnl_ui_add_test ("/answers/compare", test_compare);
  fnl_ui_add_test ("/answers/unreal-sample", test_unreal_sample);
  fnl_ui_add_test ("/answers/lock-sample", test_lock_sample);
  fnl_ui_add_test ("/answers/gpu-sample", test_gpu_sample);
  fnl_ui_add_test ("/answers/log-sample", test_log_sample);
}
