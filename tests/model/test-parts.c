#include "config.h"

#include "test-model.h"

#include <math.h>

#include "build/fnl-builder.h"

static guint64
count_problem (const FnlSession *session, const char *code)
{
  for (guint64 i = 0; i < session->problems.end; i++)
    if (g_str_equal (fnl_paged_array_at (&session->problems, FnlProblem, i)->code, code))
      return fnl_paged_array_at (&session->problems, FnlProblem, i)->count;

  return 0;
}

static void
test_late_names_merge (void)
{
  g_autoptr (FnlBuilder) builder = fnl_builder_new ();
  FnlTimerId late = fnl_builder_reserve_timer (builder, FNL_TRACK_THREAD);
  FnlTimerId named = fnl_builder_intern_timer (builder, FNL_TRACK_THREAD, "Tick", -1);
  FnlTimerId on_gpu = fnl_builder_intern_timer (builder, FNL_TRACK_GPU_QUEUE, "Tick", -1);
  g_autoptr (FnlSession) before = fnl_builder_snapshot (builder);
  g_autoptr (FnlSession) after = NULL;

  fnl_builder_define_timer (builder, late, "Tick", "game.c", 7, FNL_TIMER_IS_WAIT);
  after = fnl_builder_finish (builder);

  g_assert_cmpstr (fnl_session_get_timer (before, late)->name, ==, "[unnamed]");
  g_assert_cmpuint (fnl_session_get_timer (after, late)->canonical, ==, named);
  g_assert_cmpstr (fnl_session_get_timer (after, late)->file, ==, "game.c");
  g_assert_cmpint (fnl_session_get_timer (after, named)->flags, ==, FNL_TIMER_IS_WAIT);
  g_assert_cmpuint (fnl_session_get_timer (after, on_gpu)->canonical, ==, on_gpu);
}

static void
test_counter_extremes (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  g_auto (FnlCounter) counter = { 0 };

  fnl_counter_init (&counter, "Load", NULL, FNL_UNIT_NONE);
  for (guint i = 0; i < 9000; i++)
    {
      fnl_counter_append (&counter, i + g_rand_int_range (rand, 0, 40),
                          i % 31 == 0 ? (double) NAN : g_rand_double (rand));
      if (i % 700 == 0)
        fnl_counter_update (&counter);
    }
  fnl_counter_drop_before (&counter, 1000);

  for (guint i = 0; i < 200; i++)
    {
      guint64 first = g_rand_int_range (rand, (int) counter.values.first, 9000);
      guint64 end = g_rand_int_range (rand, (int) first, 9001);
      FnlValueRange found = fnl_counter_get_extremes (&counter, first, end);
      FnlValueRange expected = { INFINITY, -INFINITY };

      for (guint64 j = first; j < end; j++)
        {
          expected.min =
              fmin (expected.min, fnl_paged_array_at (&counter.values, FnlCounterValue, j)->value);
          expected.max =
              fmax (expected.max, fnl_paged_array_at (&counter.values, FnlCounterValue, j)->value);
        }
      g_assert_cmpfloat (found.min, ==, expected.min);
      g_assert_cmpfloat (found.max, ==, expected.max);
    }
}

static void
test_fences (void)
{
  static const guint64 values[] = { 1, 5, 3, 8, G_MAXUINT64 };
  g_autoptr (FnlBuilder) builder = fnl_builder_new ();
  g_autoptr (FnlSession) early = NULL;
  g_autoptr (FnlSession) session = NULL;
  FnlFenceId fence = fnl_builder_add_fence (builder, "Timeline");

  fnl_builder_add_track (builder, FNL_TRACK_GPU_QUEUE, "Queue");
  for (guint i = 0; i < G_N_ELEMENTS (values); i++)
    {
      if (i == 4)
        early = fnl_builder_snapshot (builder);
      fnl_builder_add_fence_marker (builder, &(FnlFenceMarker){ 10 * i, FNL_MOMENT_NONE, values[i],
                                                                fence, 0, FNL_FENCE_SIGNAL });
    }
  session = fnl_builder_finish (builder);

  g_assert_cmpuint (fnl_fence_resolve (early->fences, 3)->value, ==, 5);
  g_assert_cmpuint (fnl_fence_resolve (early->fences, 6)->value, ==, 8);
  g_assert_null (fnl_fence_resolve (early->fences, 9));
  g_assert_false (fnl_fence_reaches (early->fences, 9));
  g_assert_true (fnl_fence_reaches (session->fences, G_MAXUINT64));
  g_assert_cmpuint (count_problem (session, "fence-went-backwards"), ==, 1);
  g_assert_cmpuint (count_problem (session, "fence-value-limit"), ==, 1);
}

static void
test_bad_tasks (void)
{
  g_autoptr (FnlBuilder) builder = fnl_builder_new ();
  g_autoptr (FnlSession) session = NULL;

  fnl_builder_add_track (builder, FNL_TRACK_THREAD, "Worker");
  for (guint id = 1; id <= 3; id++)
    {
      fnl_builder_set_task_moment (builder, id, FNL_TASK_STARTED, (FnlMoment){ 10 * id, 0 });
      fnl_builder_set_task_moment (builder, id, FNL_TASK_FINISHED,
                                   (FnlMoment){ id == 3 ? 5 : 100 - id, 0 });
    }
  fnl_builder_link_tasks (builder, FNL_LINK_PREREQUISITE, 1, 2, 0);
  fnl_builder_link_tasks (builder, FNL_LINK_PREREQUISITE, 2, 1, 0);
  fnl_builder_link_tasks (builder, FNL_LINK_PREREQUISITE, 3, 99, 0);
  session = fnl_builder_finish (builder);

  g_assert_cmpuint (session->tasks.count, ==, 3);
  g_assert_cmpuint (fnl_tasks_find_executing (&session->tasks, 0, 50), ==,
                    fnl_tasks_find_by_id (&session->tasks, 2));
  g_assert_cmpuint (count_problem (session, "task-cycle"), ==, 2);
  g_assert_cmpuint (count_problem (session, "task-missing"), ==, 1);
  g_assert_cmpuint (count_problem (session, "task-out-of-order"), ==, 1);
}

static void
test_context_switches (void)
{
  g_autoptr (FnlBuilder) builder = fnl_builder_new ();
  g_autoptr (FnlSession) session = NULL;
  FnlSpan span;

  fnl_builder_add_track (builder, FNL_TRACK_THREAD, "?");
  fnl_builder_add_context_switch (builder, 3, 77, NULL, (FnlRange){ 0, 10 });
  fnl_builder_add_context_switch (builder, 3, 12, NULL, (FnlRange){ 10, 20 });
  fnl_builder_set_track_info (builder, 0, &(FnlTrackInfo){ .name = "Game", .system_id = 77 });
  session = fnl_builder_finish (builder);

  g_assert_cmpstr (session->tracks[1]->info.name, ==, "Core 3");
  g_assert_true (fnl_session_get_span (session, (FnlSpanRef){ 1, 0, 0, 0 }, &span));
  g_assert_cmpstr (fnl_session_get_timer (session, span.timer)->name, ==, "Game");
  g_assert_cmpuint (session->tracks[0]->lines[FNL_LINE_BUSY].end, ==, 1);
  g_assert_cmpuint (fnl_session_get_counts (session).cpu_spans, ==, 0);
}

static void
add_everything (FnlBuilder *builder, guint64 serial)
{
  FnlTime time = (FnlTime) serial * 10;
  FnlTrackWriter *track = fnl_builder_get_track (builder, 0);
  g_autoptr (GByteArray) args = g_byte_array_new ();

  fnl_args_add_uint (args, "serial", -1, serial);
  fnl_track_writer_begin (track, time, 0, fnl_args_view (args));
  fnl_track_writer_end (track, time + 5);
  fnl_track_writer_add_instant (track, time, "Tick", -1, FNL_NO_ARGS);
  fnl_builder_add_frame (builder, FNL_FRAME_GAME, (FnlRange){ time, time + 10 }, FNL_FRAME_NONE);
  fnl_builder_add_log_line (builder, &(FnlLogLine){ .time = time }, "A line", -1);
  fnl_builder_add_counter_value (builder, 0, time, 1);
  fnl_builder_add_fence_marker (builder, &(FnlFenceMarker){ time, FNL_MOMENT_NONE, serial });
  fnl_builder_set_task_moment (builder, serial + 1, FNL_TASK_STARTED, (FnlMoment){ time, 0 });
  fnl_builder_link_tasks (builder, FNL_LINK_PREREQUISITE, serial, serial + 1, time);
}

static void
test_dropping_keeps_memory_flat (void)
{
  g_autoptr (FnlBuilder) builder = fnl_builder_new ();
  FnlSession *sessions[2] = { NULL };
  FnlSpan span;

  fnl_builder_add_track (builder, FNL_TRACK_THREAD, "Main");
  fnl_builder_intern_timer (builder, FNL_TRACK_THREAD, "Work", -1);
  fnl_builder_add_counter (builder, "Load", NULL, FNL_UNIT_NONE);
  fnl_builder_add_fence (builder, "Fence");
  for (guint64 i = 1; i <= 100000; i++)
    {
      add_everything (builder, i);
      if (i % 1000 == 0)
        fnl_builder_drop_before (builder, ((FnlTime) i - 5000) * 10);
      if (i == 20000 || i == 100000)
        sessions[i / 100000] = fnl_builder_snapshot (builder);
    }

  g_assert_cmpuint (fnl_session_get_memory_size (sessions[1]), <,
                    fnl_session_get_memory_size (sessions[0]) * 11 / 10);
  g_assert_cmpint (sessions[1]->origin, ==, 10);
  g_assert_cmpint (sessions[1]->extent.start, ==, 950000);
  g_assert_true (fnl_session_get_span (sessions[0], (FnlSpanRef){ 0, 0, 0, 19000 }, &span));
  g_assert_false (fnl_session_get_span (sessions[1], (FnlSpanRef){ 0, 0, 0, 19000 }, &span));
  fnl_session_unref (sessions[0]);
  fnl_session_unref (sessions[1]);
}

void
add_parts_tests (void)
{
  g_test_add_func ("/model/late-names-merge", test_late_names_merge);
  g_test_add_func ("/model/counter-extremes", test_counter_extremes);
  g_test_add_func ("/model/fences", test_fences);
  g_test_add_func ("/model/bad-tasks", test_bad_tasks);
  g_test_add_func ("/model/context-switches", test_context_switches);
  g_test_add_func ("/model/dropping-keeps-memory-flat", test_dropping_keeps_memory_flat);
}
