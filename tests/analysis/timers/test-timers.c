#include "config.h"

#include "fnl-waits.h"
#include "frames/fnl-frame-summary.h"
#include "frames/fnl-hitches.h"
#include "scene.h"
#include "timers/fnl-call-tree.h"
#include "timers/fnl-timer-plot.h"
#include "timers/fnl-timer-stats.h"

#define TOTALS_AND_MEDIANS                                                                         \
  "name count inclusive.total_ns inclusive.median_ns exclusive.total_ns exclusive.median_ns"

/* A 0-10 holds B 1-4 and A 5-9, which holds B 6-7. */
static FnlSession *
example_new (void)
{
  FnlBuilder *scene = fnl_builder_new ();
  FnlTrackId thread = scene_thread (scene, "Main");

  scene_span (scene, thread, "A", 0, 10);
  scene_span (scene, thread, "B", 1, 4);
  scene_span (scene, thread, "A", 5, 9);
  scene_span (scene, thread, "B", 6, 7);

  for (int i = 0; i < 3; i++)
    scene_frame (scene, 5 * i, 5 * i + 5);

  return scene_finish (scene);
}

static void
assert_timers (FnlSession *session, FnlQuery query, const char *keys, const char *expected)
{
  g_autoptr (FnlTable) table = fnl_timer_table_new (session, &query, NULL, NULL);

  assert_table (table, keys, expected);
}

static void
test_example (void)
{
  g_autoptr (FnlSession) session = example_new ();

  assert_timers (session, FNL_QUERY_ALL, TOTALS_AND_MEDIANS, "A 2 10 10 6 3; B 2 4 2 4 2");
  assert_timers (session, FNL_QUERY_ALL, "name inclusive.mean_ns", "A 10; B 2");
  assert_timers (session, (FnlQuery){ MS_RANGE (3, 8) }, TOTALS_AND_MEDIANS,
                 "A 2 5 5 3 1.5; B 2 2 1 2 1");
  assert_timers (session, (FnlQuery){ FNL_RANGE_ALL, NULL, FNL_PER_GAME_FRAME },
                 "name inclusive.min_ns inclusive.median_ns inclusive.max_ns count count_per_frame",
                 "A 0 5 5 3 1; B 0 1 3 2 0.666667");
  assert_timers (session, (FnlQuery){ MS_RANGE (1, 9), NULL, FNL_PER_GAME_FRAME }, "name", "");
  assert_timers (session, (FnlQuery){ FNL_RANGE_ALL, NULL, FNL_PER_RENDER_FRAME }, "name", "");
}

static void
test_percentiles_later (void)
{
  g_autoptr (FnlSession) session = example_new ();
  FnlQuery query = { MS_RANGE (3, 8) };
  g_autoptr (FnlTable) totals = fnl_timer_table_new_totals (session, &query, NULL, NULL);
  g_autoptr (FnlTable) first =
      fnl_timer_table_new_partial (session, &query, FNL_PERCENTILES_NONE, NULL, NULL);
  g_autoptr (FnlTable) second =
      fnl_timer_table_new_filled (first, FNL_PERCENTILES_EXCLUSIVE, NULL, NULL);
  g_autoptr (FnlTable) third = fnl_timer_table_new_filled (second, FNL_PERCENTILES_ALL, NULL, NULL);

  assert_table (totals, "name count inclusive.mean_ns exclusive.total_ns exclusive.max_ns",
                "A 2 5 3 2; B 2 1 2 1");
  g_assert_cmpuint (fnl_table_get_n_columns (totals), ==, fnl_table_get_n_columns (first) - 6);
  assert_table (first, TOTALS_AND_MEDIANS, "A 2 5 - 3 -; B 2 2 - 2 -");
  assert_table (second, TOTALS_AND_MEDIANS, "A 2 5 - 3 1.5; B 2 2 - 2 1");
  assert_table (third, TOTALS_AND_MEDIANS, "A 2 5 5 3 1.5; B 2 2 1 2 1");
  g_assert_true (fnl_timer_table_answers (third, session, &query));
  g_assert_false (fnl_timer_table_answers (third, session, &FNL_QUERY_ALL));
}

static void
test_kinds_overlaps_and_open_spans (void)
{
  FnlBuilder *scene = fnl_builder_new ();
  FnlTrackId thread = scene_thread (scene, "Main");
  FnlTrackId queue = scene_queue (scene, "Graphics");
  g_autoptr (FnlSession) session = NULL;
  g_autoptr (GArray) queues = NULL;

  scene_span (scene, thread, "Draw", 0, 10);
  scene_span (scene, thread, "Across", 8, 15);
  scene_span (scene, thread, "Inner", 9, 10);
  scene_span (scene, thread, "Open", 18, NEVER);
  scene_span (scene, queue, "Draw", 0, 20);
  session = scene_finish (scene);
  queues = fnl_query_list_tracks (session, "gpu");

  assert_timers (session, FNL_QUERY_ALL, "name kind inclusive.total_ns exclusive.total_ns",
                 "Draw gpu 20 20; Draw cpu 10 10; Across cpu 7 6; Open cpu 2 2; Inner cpu 1 1");
  assert_timers (session, (FnlQuery){ FNL_RANGE_ALL, queues }, "name kind", "Draw gpu");
}

static void
test_gpu_frames (void)
{
  FnlBuilder *scene = fnl_builder_new ();
  FnlTrackId thread = scene_thread (scene, "Main");
  FnlTrackId queue = scene_queue (scene, "Graphics");
  g_autoptr (GByteArray) args = g_byte_array_new ();
  g_autoptr (FnlSession) session = NULL;
  g_auto (FnlCounter) plot = { 0 };

  for (int i = 0; i < 4; i++)
    scene_frame (scene, 10 * i, 10 * i + 10);

  scene_span (scene, thread, "Tick", 0, 40);
  scene_batch (scene, queue, "Pass", MS_RANGE (12, 21), thread, 5); /* by its submit time */
  scene_span (scene, queue, "Inner", 19, 21);
  scene_span (scene, queue, "Pass", 25, 28); /* by its own time */
  fnl_args_add_frame (args, 1);
  fnl_track_writer_add_span (fnl_builder_get_track (scene, queue), MS (45), MS (50),
                             fnl_builder_intern_timer (scene, FNL_TRACK_GPU_QUEUE, "Pass", -1),
                             fnl_args_view (args));
  session = scene_finish (scene);

  assert_timers (session, (FnlQuery){ MS_RANGE (0, 20), NULL, FNL_PER_GPU_FRAME },
                 "name count inclusive.total_ns exclusive.total_ns", "Pass 2 14 12; Inner 1 2 2");

  g_assert_true (fnl_timer_plot_init (&plot, session, &FNL_QUERY_ALL,
                                      fnl_session_find_timer (session, FNL_TRACK_GPU_QUEUE, "Pass"),
                                      NULL, NULL));
  g_assert_cmpuint (plot.values.end, ==, 4);

  for (int i = 0; i < 4; i++)
    g_assert_cmpfloat (fnl_counter_get_value_at (&plot, MS (10 * i)), ==,
                       ((double[]){ 9e6, 5e6, 3e6, 0 })[i]);
}

static void
test_totals_do_not_overflow (void)
{
  FnlBuilder *scene = fnl_builder_new ();
  FnlTimerId timer = fnl_builder_intern_timer (scene, FNL_TRACK_THREAD, "Ages", -1);
  FnlTime length = G_GINT64_CONSTANT (1) << 61;
  g_autoptr (FnlSession) session = NULL;
  g_autoptr (FnlTable) table = NULL;

  for (int i = 0; i < 40; i++)
    fnl_track_writer_add_span (fnl_builder_add_track (scene, FNL_TRACK_THREAD, "Thread"), -length,
                               length + i, timer, FNL_NO_ARGS);

  session = scene_finish (scene);
  table = fnl_timer_table_new (session, &FNL_QUERY_ALL, NULL, NULL);
  g_assert_cmpfloat (fnl_timer_table_get (table, 0)->inclusive.total, ==, 80 * (double) length);
  g_assert_cmpint (fnl_timer_table_get (table, 0)->exclusive.p95, ==, 2 * length + 37);
}

static void
test_cancel (void)
{
  g_autoptr (FnlSession) session = example_new ();
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GError) error = NULL;

  g_cancellable_cancel (cancellable);
  g_assert_null (fnl_timer_table_new (session, &FNL_QUERY_ALL, cancellable, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_assert_null (fnl_call_tree_new (session, &FNL_QUERY_ALL, 0, FNL_CALLERS, cancellable, NULL));
  g_assert_null (fnl_timer_histogram_new (session, &FNL_QUERY_ALL, 0, 8, cancellable, NULL));
}

static void
test_histogram (void)
{
  g_autoptr (FnlSession) session = example_new ();
  FnlTimerId timer = fnl_session_find_timer (session, FNL_TRACK_THREAD, "B");
  g_autoptr (FnlHistogram) instances =
      fnl_timer_histogram_new (session, &FNL_QUERY_ALL, timer, 3, NULL, NULL);
  g_autoptr (FnlHistogram) frames = fnl_timer_histogram_new (
      session, &(FnlQuery){ FNL_RANGE_ALL, NULL, FNL_PER_GAME_FRAME }, timer, 2, NULL, NULL);
  g_autoptr (FnlHistogram) none =
      fnl_timer_histogram_new (session, &(FnlQuery){ MS_RANGE (8, 9) }, timer, 3, NULL, NULL);
  g_autoptr (FnlHistogram) single = fnl_histogram_new (5, 5, 40);

  g_assert_false (instances->is_logarithmic);
  g_assert_cmpmem (instances->counts, instances->n_bins * sizeof (guint64),
                   ((guint64[]){ 1, 0, 1 }), 3 * sizeof (guint64));
  g_assert_cmpint (instances->edges[0], ==, MS (1));
  g_assert_cmpint (instances->edges[3], ==, MS (3) + 1);
  g_assert_true (frames->is_logarithmic);
  g_assert_cmpmem (frames->counts, frames->n_bins * sizeof (guint64), ((guint64[]){ 1, 2 }),
                   2 * sizeof (guint64));
  g_assert_cmpuint (none->n_bins, ==, 0);
  g_assert_cmpuint (single->n_bins, ==, 1);
}

static void
test_frame_summary (void)
{
  FnlBuilder *scene = fnl_builder_new ();
  g_autoptr (FnlSession) session = NULL;
  g_autoptr (GArray) over_budget = NULL;
  FnlSummary summary;

  for (int i = 0; i < 100; i++)
    scene_frame (scene, 200 * i, 200 * i + 1 + i * 37 % 100);

  session = scene_finish (scene);
  summary = fnl_frames_summarize (session, FNL_FRAME_GAME, FNL_RANGE_ALL);
  over_budget = fnl_hitches_list (session, FNL_RANGE_ALL, MS (90));
  g_assert_cmpfloat (summary.median, ==, 50.5e6);
  g_assert_cmpint (summary.p95, ==, MS (95));
  g_assert_cmpint (summary.p99, ==, MS (99));
  g_assert_cmpuint (over_budget->len, ==, 10);
  g_assert_cmpuint (fnl_frames_find_longest (session, FNL_RANGE_ALL), ==, 27);
  g_assert_cmpuint (fnl_frames_find_longest (session, MS_RANGE (201, 1000)), ==, 2);
}

static gboolean
is_wait (const char *name, const char *pattern, gboolean has_flags)
{
  FnlBuilder *scene = fnl_builder_new ();
  FnlTimerId timer = fnl_builder_intern_timer (scene, FNL_TRACK_THREAD, name, -1);
  g_autoptr (FnlSession) session = NULL;
  g_autoptr (FnlWaits) waits = NULL;

  if (has_flags)
    fnl_builder_define_timer (scene, fnl_builder_reserve_timer (scene, FNL_TRACK_THREAD), "Lock",
                              NULL, 0, FNL_TIMER_IS_WAIT);

  session = scene_finish (scene);
  waits = fnl_waits_new (session, pattern);

  return fnl_waits_has (waits, timer);
}

static void
test_waits (void)
{
  static const char *const waits[] = {
    "WaitForTasks",
    "Sleep",
    "VSync",
    "Tasks::Wait",
    "pthread_cond_wait",
    "Idle",
    "Worker::idle",
    "vkQueuePresentKHR",
    "void __cdecl Hazel::OpenGLContext::SwapBuffers(void)",
    "Present (blocked)",
    "TaskWorkerIsLookingForWork",
    "FEngineLoop_UpdateTimeAndHandleMaxTickRate",
    "WAIT_GPU",
    "std::this_thread::sleep_for",
    "Frame cap",
    "Waiting for the GPU",
    "SDL_Delay",
    "EndDrawing",
    "sf::Window::display",
  };
  static const char *const work[] = {
    "IdleAnimation",    "UpdateSleepingBodies",
    "Presentation",     "Crystalline",
    "LetterSpacing",    "InstallPlugins",
    "MM_Idle",          "SleepSystem",
    "PutBodiesToSleep", "WaiterAI",
    "PresentResults",   "FCardRepresentationData",
    "SaveStallStack",   "FWaitingQueue_CreateThread",
    "FrameCapture",     "",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (waits); i++)
    if (!is_wait (waits[i], NULL, FALSE) || is_wait (waits[i], NULL, TRUE)
        || is_wait (waits[i], "", FALSE))
      g_error ("“%s” is a wait by its name alone", waits[i]);

  for (gsize i = 0; i < G_N_ELEMENTS (work); i++)
    if (is_wait (work[i], NULL, FALSE))
      g_error ("“%s” is work", work[i]);

  g_assert_true (is_wait ("Lock", "", TRUE));
  g_assert_true (is_wait ("InstallPlugins", "plugins", TRUE));
  g_assert_false (is_wait ("InstallPlugins", "plugin", TRUE));
  g_assert_false (is_wait ("InstallPlugins", "-^install, plugins", FALSE));
  g_assert_true (is_wait ("ÜberGröße", "größe$", FALSE));
}

static void
assert_call_tree (FnlSession *session,
                  FnlRange range,
                  const char *name,
                  FnlCallDirection direction,
                  const char *expected)
{
  FnlTimerId timer = fnl_session_find_timer (session, FNL_TRACK_THREAD, name);
  g_autoptr (FnlTable) tree =
      fnl_call_tree_new (session, &(FnlQuery){ range }, timer, direction, NULL, NULL);

  assert_table (tree, "name count inclusive_ns exclusive_ns", expected);
}

static void
test_call_trees (void)
{
  g_autoptr (FnlSession) session = example_new ();

  assert_call_tree (session, FNL_RANGE_ALL, "A", FNL_CALLEES, "A 2 10 6; >A 1 4 3; >B 2 4 4");
  assert_call_tree (session, FNL_RANGE_ALL, "A", FNL_CALLERS, "A 2 10 6; >A 1 4 3");
  assert_call_tree (session, FNL_RANGE_ALL, "B", FNL_CALLERS, "B 2 4 4; >A 2 4 4; >>A 1 1 1");
  assert_call_tree (session, MS_RANGE (3, 8), "A", FNL_CALLEES, "A 2 5 3; >A 1 3 2; >B 2 2 2");
  assert_call_tree (session, MS_RANGE (8, 9), "B", FNL_CALLEES, "");
}

static void
test_mutual_recursion (void)
{
  FnlBuilder *scene = fnl_builder_new ();
  FnlTrackId thread = scene_thread (scene, "Main");
  g_autoptr (FnlSession) session = NULL;

  for (int depth = 0; depth < 5; depth++)
    scene_span (scene, thread, depth % 2 == 0 ? "A" : "B", depth, 10 - depth);

  session = scene_finish (scene);
  assert_call_tree (session, FNL_RANGE_ALL, "A", FNL_CALLEES, "A 3 10 6; >B 2 8 4; >>A 2 6 4");
  assert_call_tree (session, FNL_RANGE_ALL, "A", FNL_CALLERS,
                    "A 3 10 6; >B 2 6 4; >>A 2 6 4; >>>B 1 2 2; >>>>A 1 2 2");
}

void
add_timer_tests (void)
{
  g_test_add_func ("/timers/example", test_example);
  g_test_add_func ("/timers/percentiles-later", test_percentiles_later);
  g_test_add_func ("/timers/kinds-overlaps-and-open-spans", test_kinds_overlaps_and_open_spans);
  g_test_add_func ("/timers/gpu-frames", test_gpu_frames);
  g_test_add_func ("/timers/totals-do-not-overflow", test_totals_do_not_overflow);
  g_test_add_func ("/timers/cancel", test_cancel);
  g_test_add_func ("/timers/histogram", test_histogram);
  g_test_add_func ("/timers/frame-summary", test_frame_summary);
  g_test_add_func ("/timers/waits", test_waits);
  g_test_add_func ("/timers/call-trees", test_call_trees);
  g_test_add_func ("/timers/mutual-recursion", test_mutual_recursion);
}
