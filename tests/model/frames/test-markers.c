/* Frames from a marker, and from a trace's one obvious loop. */

#include "config.h"

#include "test-frames.h"

#include "build/fnl-builder.h"

#define LOOP_NOTE "frames-from-loop"

static FnlTrackWriter *
add_thread (FnlBuilder *builder)
{
  return fnl_builder_add_track (builder, FNL_TRACK_THREAD, "Thread");
}

static void
add_spans (FnlBuilder *builder,
           FnlTrackWriter *thread,
           const char *name,
           guint count,
           FnlTime period,
           FnlTime length)
{
  FnlTimerId timer = fnl_builder_intern_timer (builder, FNL_TRACK_THREAD, name, -1);

  for (guint i = 0; i < count; i++)
    fnl_track_writer_add_span (thread, i * period, i * period + length, timer, FNL_NO_ARGS);
}

/* Back to back, with work inside. */
static void
add_loop (FnlBuilder *builder,
          FnlTrackWriter *thread,
          const char *name,
          guint count,
          FnlTime period)
{
  add_spans (builder, thread, name, count, period, period - period / 100);
  add_spans (builder, thread, "Work", count, period, period / 2);
}

static void
assert_frameless (FnlBuilder *builder, const char *candidates)
{
  g_autoptr (FnlSession) session = fnl_builder_finish (builder);
  g_auto (GStrv) names = fnl_session_list_frame_markers (session);
  g_autofree char *joined = g_strjoinv (" ", names);

  g_assert_cmpuint (fnl_session_get_counts (session).game_frames, ==, 0);
  g_assert_null (fnl_test_find_problem (session, LOOP_NOTE));
  g_assert_cmpstr (joined, ==, candidates);
  fnl_builder_free (builder);
}

static void
assert_frames (const FnlSession *session, const char *expected)
{
  g_autofree char *dump = fnl_test_dump_session (session, FNL_DUMP_FRAMES);

  g_assert_cmpstr (dump, ==, expected);
}

static void
test_start_to_start (void)
{
  g_autoptr (FnlBuilder) builder = fnl_builder_new ();
  FnlTrackWriter *thread = add_thread (builder);
  g_autoptr (FnlSession) session = NULL;
  g_autoptr (FnlSession) by_part = NULL;
  g_autoptr (FnlSession) by_whole = NULL;

  add_spans (builder, thread, "Whole", 3, 100, 98);
  add_spans (builder, thread, "Part", 3, 100, 2);
  session = fnl_builder_finish (builder);
  by_part = fnl_session_new_with_frame_marker (session, "Part", NULL);
  by_whole = fnl_session_new_with_frame_marker (session, "Whole", NULL);

  /* Nothing tells where the last frame ends, unless the marker fills its frames. */
  assert_frames (by_part, "game frame 0 0..100\ngame frame 1 100..200\n");
  assert_frames (by_whole, "game frame 0 0..100\ngame frame 1 100..200\ngame frame 2 200..298\n");
}

static void
test_obvious_loop (void)
{
  g_autoptr (FnlBuilder) builder = fnl_builder_new ();
  FnlTrackWriter *thread = add_thread (builder);
  g_autoptr (FnlSession) session = NULL;
  g_autoptr (FnlSession) marked = NULL;
  g_autofree char *note = NULL;

  add_spans (builder, thread, "main", 1, 0, 1000 * MS);
  add_loop (builder, thread, "RunLoop", 50, 16 * MS);
  add_spans (builder, add_thread (builder), "Doze", 100, 8 * MS, 8 * MS);
  session = fnl_builder_finish (builder);

  g_assert_cmpuint (fnl_session_get_counts (session).game_frames, ==, 50);
  g_assert_false (fnl_session_is_lossy (session));
  note = fnl_session_dup_problem_text (session, fnl_test_find_problem (session, LOOP_NOTE));
  g_assert_nonnull (strstr (note, "“RunLoop”"));

  marked = fnl_session_new_with_frame_marker (session, "Work", NULL);
  g_assert_cmpuint (fnl_session_get_counts (marked).game_frames, ==, 49);
  g_assert_null (fnl_test_find_problem (marked, LOOP_NOTE));
}

/* Adds a loop of @count frames from @start on, and returns its end. */
static FnlTime
add_phase (FnlBuilder *builder,
           FnlTrackWriter *thread,
           const char *name,
           FnlTime start,
           guint count,
           FnlTime period)
{
  FnlTimerId timer = fnl_builder_intern_timer (builder, FNL_TRACK_THREAD, name, -1);
  FnlTimerId work = fnl_builder_intern_timer (builder, FNL_TRACK_THREAD, "Work", -1);

  for (guint i = 0; i < count; i++, start += period)
    {
      fnl_track_writer_add_span (thread, start, start + period - 1, timer, FNL_NO_ARGS);
      fnl_track_writer_add_span (thread, start + 1, start + period / 2, work, FNL_NO_ARGS);
    }

  return start;
}

static void
assert_loop_frames (FnlBuilder *builder, guint64 count)
{
  g_autoptr (FnlSession) session = fnl_builder_finish (builder);

  g_assert_cmpuint (fnl_session_get_counts (session).game_frames, ==, count);
  g_assert_nonnull (strstr (fnl_test_find_problem (session, LOOP_NOTE)->message, "“RunLoop”"));
  fnl_builder_free (builder);
}

static void
test_loop_after_loading (void)
{
  for (guint is_enclosed = 0; is_enclosed < 2; is_enclosed++)
    {
      FnlBuilder *builder = fnl_builder_new ();
      FnlTrackWriter *thread = add_thread (builder);
      FnlTime start = add_phase (builder, thread, "LoadTexture", 0, 30, MS);

      if (is_enclosed)
        fnl_track_writer_add_span (thread, start, start + 2000 * MS,
                                   fnl_builder_intern_timer (builder, FNL_TRACK_THREAD, "Run", -1),
                                   FNL_NO_ARGS);
      add_phase (builder, thread, "RunLoop", start + MS, 100, 16 * MS);
      assert_loop_frames (builder, 100);
    }
}

static void
test_loop_with_two_scenes (void)
{
  FnlBuilder *builder = fnl_builder_new ();
  FnlTrackWriter *thread = add_thread (builder);
  FnlTime menu_end = add_phase (builder, thread, "RunLoop", 0, 500, 7 * MS);

  add_phase (builder, thread, "RunLoop", menu_end, 500, 33 * MS);
  assert_loop_frames (builder, 1000);
}

/* The hang is most of the trace. */
static void
test_loop_that_hangs (void)
{
  g_autoptr (FnlBuilder) builder = fnl_builder_new ();
  FnlTrackWriter *thread = add_thread (builder);
  FnlTime start = add_phase (builder, thread, "RunLoop", 0, 50, 8 * MS);
  g_autoptr (FnlSession) session = NULL;
  const FnlFrame *hang;

  fnl_track_writer_add_span (thread, start, FNL_TIME_NONE,
                             fnl_builder_intern_timer (builder, FNL_TRACK_THREAD, "RunLoop", -1),
                             FNL_NO_ARGS);
  fnl_builder_extend (builder, start + 3500 * MS);
  session = fnl_builder_finish (builder);

  g_assert_nonnull (hang = fnl_session_get_unfinished_frame (session, FNL_FRAME_GAME));
  g_assert_cmpint (hang->number, ==, 50);
  g_assert_cmpint (hang->end - hang->start, ==, 3500 * MS);
}

static void
test_loops_of_tools (void)
{
  static const char *const signs[] = { "aten::linear", "ProfilerStep#3", "PyTorch Profiler (0)",
                                       "ExecuteCompiler", "cmake_minimum_required" };

  for (gsize i = 0; i < G_N_ELEMENTS (signs); i++)
    {
      FnlBuilder *builder = fnl_builder_new ();

      add_loop (builder, add_thread (builder), "step", 50, 16 * MS);
      add_spans (builder, add_thread (builder), signs[i], 1, 0, MS);
      assert_frameless (builder, "");
    }
}

/* Far more spans than the search reads. */
static void
test_long_loop (void)
{
  g_autoptr (FnlBuilder) builder = fnl_builder_new ();
  g_autoptr (FnlSession) session = NULL;

  add_loop (builder, add_thread (builder), "RunLoop", 50000, 4 * MS);
  session = fnl_builder_finish (builder);
  g_assert_cmpuint (fnl_session_get_counts (session).game_frames, ==, 50000);
}

static void
test_no_obvious_loop (void)
{
  FnlBuilder *builder = fnl_builder_new ();
  FnlTrackWriter *thread;

  add_loop (builder, add_thread (builder), "Simulate", 50, 16 * MS);
  add_loop (builder, add_thread (builder), "Mix", 80, 10 * MS);
  assert_frameless (builder, "Simulate Mix");

  builder = fnl_builder_new ();
  add_spans (builder, add_thread (builder), "OnUpdate", 50, 16 * MS, MS);
  assert_frameless (builder, "OnUpdate");

  builder = fnl_builder_new ();
  add_loop (builder, add_thread (builder), "Brief", 20, 10 * MS);
  fnl_builder_extend (builder, 10 * FNL_SECOND);
  assert_frameless (builder, "Brief");

  builder = fnl_builder_new ();
  add_loop (builder, add_thread (builder), "Too fast", 500, 20 * FNL_MICROSECOND);
  add_loop (builder, add_thread (builder), "Too slow", 20, FNL_SECOND);
  add_loop (builder, add_thread (builder), "Too few", 5, 16 * MS);
  assert_frameless (builder, "");

  /* Jobs follow each other closely, but not steadily. */
  builder = fnl_builder_new ();
  thread = add_thread (builder);
  for (FnlTime i = 0, time = 0; i < 60; time += MS << i % 8, i++)
    fnl_track_writer_add_span (thread, time, time + (MS << i % 8),
                               fnl_builder_intern_timer (builder, FNL_TRACK_THREAD, "Compile", -1),
                               FNL_NO_ARGS);
  assert_frameless (builder, "");
}

static void
test_commands_name_candidates (void)
{
  g_autoptr (GString) json = g_string_new ("[");
  g_autofree char *path = NULL;
  g_autoptr (FnlTestRun) frames = NULL;
  g_autoptr (FnlTestRun) explain = NULL;
  g_autoptr (FnlTestRun) partial = NULL;

  for (int i = 0; i < 20; i++)
    g_string_append_printf (
        json, "%s{\"ph\":\"X\",\"name\":\"OnUpdate\",\"pid\":1,\"tid\":1,\"ts\":%d,\"dur\":300}",
        i > 0 ? "," : "", i * 20000);
  path = write_file ("game.json", g_string_append (json, "]")->str);

  frames = run_cli (0, "frames", path);
  explain = run_cli (3, "explain", path);
  g_assert_nonnull (strstr (frames->err, "such as “OnUpdate”"));
  g_assert_nonnull (strstr (explain->err, "such as “OnUpdate”"));

  partial = run_cli (3, "frames", path, "--frame-marker", "Update");
  g_assert_nonnull (strstr (partial->err, "whole name, such as “OnUpdate”"));
}

static void
test_calibur (void)
{
  g_autoptr (FnlSession) session = fnl_test_load_sample ("verdicts/engine-calibur.json.gz");

  if (session == NULL)
    return;

  g_assert_cmpuint (fnl_session_get_counts (session).game_frames, ==, 356);
  g_assert_nonnull (strstr (fnl_test_find_problem (session, LOOP_NOTE)->message, "RunLoop"));
}

static void
test_element (void)
{
  static const char marker[] = "void __cdecl SandboxLayer::OnUpdate(class Hazel::Timestep)";
  g_autofree char *path = fnl_test_dup_sample_path ("verdicts/engine-element.json.gz");
  g_autoptr (FnlTestRun) unmarked = NULL;
  g_autoptr (FnlTestRun) marked = NULL;
  g_autoptr (JsonObject) report = NULL;

  if (path == NULL)
    return;

  unmarked = run_cli (0, "frames", path);
  g_assert_nonnull (strstr (unmarked->err, marker));

  marked = run_cli (0, "frames", path, "--frame-marker", marker, "--format", "json");
  report = fnl_test_parse_json (marked->out);
  g_assert_cmpfloat_with_epsilon (json_object_get_double_member (report, "mean_fps"), 52.2, 0.05);
}

static void
test_other_programs (void)
{
  static const char *const samples[] = {
    "traces/bazel-remote.json.gz",          "traces/clang19-time-trace.json",
    "traces/kineto-cuda-alexnet.json.gz",   "traces/kineto-rocm.json.gz",
    "traces/minitrace-mt.json.gz",          "traces/ninja.json",
    "traces/unity-bee-fullprofile.json.gz", "unreal/ue58-game-cut.utrace",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (samples); i++)
    {
      g_autoptr (FnlSession) session = fnl_test_load_sample (samples[i]);

      if (session == NULL)
        return;
      g_assert_cmpuint (fnl_session_get_counts (session).game_frames, ==, 0);
    }
}

void
add_marker_tests (void)
{
  g_test_add_func ("/markers/start-to-start", test_start_to_start);
  g_test_add_func ("/markers/obvious-loop", test_obvious_loop);
  g_test_add_func ("/markers/loop-after-loading", test_loop_after_loading);
  g_test_add_func ("/markers/loop-with-two-scenes", test_loop_with_two_scenes);
  g_test_add_func ("/markers/loop-that-hangs", test_loop_that_hangs);
  g_test_add_func ("/markers/loops-of-tools", test_loops_of_tools);
  g_test_add_func ("/markers/long-loop", test_long_loop);
  g_test_add_func ("/markers/no-obvious-loop", test_no_obvious_loop);
  g_test_add_func ("/markers/commands-name-candidates", test_commands_name_candidates);
  g_test_add_func ("/markers/calibur", test_calibur);
  g_test_add_func ("/markers/element", test_element);
  g_test_add_func ("/markers/other-programs", test_other_programs);
}
