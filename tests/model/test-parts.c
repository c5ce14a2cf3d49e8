#include "config.h"

#include "test-model.h"

#include <math.h>

#include "parts/fnl-part.h"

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

  g_assert_cmpuint (fnl_fence_resolve (early->fences, 3).value, ==, 5);
  g_assert_cmpuint (fnl_fence_resolve (early->fences, 6).value, ==, 8);
  g_assert_cmpint (fnl_fence_resolve (early->fences, 9).time, ==, FNL_TIME_NONE);
  g_assert_false (fnl_fence_reaches (early->fences, 9));
  g_assert_true (fnl_fence_reaches (session->fences, G_MAXUINT64));
  g_assert_cmpuint (count_problem (session, "fence-went-backwards"), ==, 1);
  g_assert_cmpuint (count_problem (session, "fence-value-limit"), ==, 1);
}

/* Snapshots share runs of unchanged fences. Each must show its own state, even after the builder.
 */
static void
test_fences_in_snapshots (void)
{
  enum
  {
    N_ROUNDS = 6,
    N_FRESH = 100,
    ROUNDS_KEPT = 2
  };
  FnlBuilder *builder = fnl_builder_new ();
  FnlSession *snapshots[N_ROUNDS];

  fnl_builder_add_track (builder, FNL_TRACK_GPU_QUEUE, "Queue");
  for (int round = 0; round < N_ROUNDS; round++)
    {
      for (int i = 0; i < N_FRESH; i++)
        fnl_builder_add_fence_marker (
            builder,
            &(FnlFenceMarker){ 1000 * round + i, FNL_MOMENT_NONE, round + 1,
                               fnl_builder_add_fence (builder, "Fresh"), 0, FNL_FENCE_SIGNAL });
      fnl_builder_add_fence_marker (builder, &(FnlFenceMarker){ 1000 * round + 500, FNL_MOMENT_NONE,
                                                                1, 0, 0, FNL_FENCE_WAIT });
      fnl_builder_drop_before (builder, (FnlTime) 1000 * (round + 1 - ROUNDS_KEPT));
      snapshots[round] = fnl_builder_snapshot (builder);
    }
  fnl_builder_free (builder);

  for (int round = 0; round < N_ROUNDS; round++)
    {
      g_autoptr (FnlSession) session = snapshots[round];

      g_assert_cmpint (session->n_fences, ==, (round + 1) * N_FRESH);
      g_assert_cmpint (fnl_paged_array_length (&session->fences[0].waits), ==,
                       MIN (round + 1, ROUNDS_KEPT));
      for (int id = 0; id < (int) session->n_fences; id++)
        {
          FnlFenceMarker signal = fnl_fence_resolve (&session->fences[id], 1);

          g_assert_cmpint (signal.time != FNL_TIME_NONE ? signal.time : -1, ==,
                           id / N_FRESH + ROUNDS_KEPT > round ? id / N_FRESH * 1000 + id % N_FRESH
                                                              : -1);
        }
    }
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
test_open_wait_is_longest (void)
{
  g_autoptr (FnlBuilder) builder = fnl_builder_new ();
  FnlTrackId track =
      fnl_track_writer_get_id (fnl_builder_add_track (builder, FNL_TRACK_THREAD, "Main"));
  g_autoptr (FnlSession) session = NULL;
  const guint64 task = 1;

  fnl_builder_begin_task_wait (builder, (FnlMoment){ 0, track }, &task, 1);
  fnl_builder_begin_task_wait (builder, (FnlMoment){ 20, track }, &task, 1);
  fnl_builder_end_task_wait (builder, (FnlMoment){ 30, track });
  session = fnl_builder_finish (builder);

  g_assert_cmpint (fnl_tasks_find_wait (&session->tasks, track, FNL_RANGE_ALL)->start, ==, 0);
  g_assert_cmpint (fnl_tasks_find_wait (&session->tasks, track, (FnlRange){ 0, 40 })->start, ==,
                   20);
}

static void
test_context_switches (void)
{
  g_autoptr (FnlBuilder) builder = fnl_builder_new ();
  g_autoptr (FnlSession) session = NULL;
  FnlSpan span;

  fnl_builder_add_track (builder, FNL_TRACK_THREAD, "?");
  fnl_builder_add_context_switch (builder,
                                  &(FnlContextSwitch){ .end = 10, .thread = 77, .core = 3 }, NULL);
  fnl_builder_add_context_switch (
      builder, &(FnlContextSwitch){ .start = 10, .end = 20, .thread = 12, .core = 3 }, NULL);
  fnl_builder_set_track_info (builder, 0, &(FnlTrackInfo){ .name = "Game", .system_id = 77 });
  session = fnl_builder_finish (builder);

  g_assert_cmpstr (session->tracks[1]->info.name, ==, "Core 3");
  g_assert_true (fnl_session_get_span (session, (FnlSpanRef){ 1, 0, 0, 0 }, &span));
  g_assert_cmpstr (fnl_session_get_timer (session, span.timer)->name, ==, "Game");
  g_assert_cmpuint (session->tracks[0]->lines[FNL_LINE_BUSY].end, ==, 1);
  g_assert_cmpuint (fnl_session_get_counts (session).cpu_spans, ==, 0);
}

static void
test_dropping_cuts_context_switches (void)
{
  g_autoptr (FnlBuilder) builder = fnl_builder_new ();
  g_autoptr (FnlSession) session = NULL;
  const FnlContextSwitch *kept;
  FnlSpan waiting;

  fnl_builder_add_track (builder, FNL_TRACK_THREAD, "");
  fnl_builder_set_track_info (builder, 0, &(FnlTrackInfo){ .name = "Game", .system_id = 7 });
  fnl_builder_add_context_switch (builder, &(FnlContextSwitch){ .end = 10, .thread = 7 }, NULL);
  fnl_builder_add_context_switch (
      builder,
      &(FnlContextSwitch){
          .ready = 15, .start = 30, .end = 40, .thread = 7, .waker = 9, .state = FNL_LEFT_BLOCKED },
      NULL);
  fnl_builder_drop_before (builder, 20);
  session = fnl_builder_snapshot (builder);

  g_assert_cmpuint (fnl_paged_array_length (&session->context_switches), ==, 1);
  kept = fnl_paged_array_get (&session->context_switches, session->context_switches.first);
  g_assert_cmpint (kept->ready, ==, 20);
  g_assert_cmpint (kept->start, ==, 30);
  g_assert_cmpuint (kept->waker, ==, 9);
  g_assert_cmpint (kept->state, ==, FNL_LEFT_BLOCKED);
  g_assert_true (fnl_row_get (&session->tracks[0]->lines[FNL_LINE_WAITING], 0, &waiting));
  g_assert_cmpint (waiting.start, ==, 20);
  g_assert_cmpint (waiting.end, ==, 30);
}

/* When this fails, FnlSession has a member that nothing copies or archives. List it among a part's
 * arrays, or else handle it in a part's functions and name it here. */
static void
test_every_member_has_a_part (void)
{
  FnlSession covered;

  memset (&covered, 0, sizeof covered);
  FNL_FOR_PARTS (part)
    FNL_FOR_ARRAYS (array, part)
      memset (fnl_session_get_array (&covered, array), 1, sizeof (FnlPagedArray));

#define COVER(Type, member) memset (&covered.member, 1, sizeof (__typeof__ (covered.member)));
  FNL_MAP (COVER, FnlSession, format, is_complete, lineage, origin, extent, tracks, n_tracks,
           counters, n_counters, fences, n_fences, tasks.count, memory_snapshots, heap, names)
  FNL_MAP (COVER, FnlSession, samples.threads, samples.n_threads, summaries, median_frame_memo)
#undef COVER

  /* Padding follows each count of a C array, so only whole words are checked. */
  for (gsize offset = 0; offset < sizeof covered; offset += sizeof (gpointer))
    if (G_STRUCT_MEMBER (guint8, &covered, offset) == 0)
      g_error ("No part has the member at offset %zu of FnlSession", offset);
}

static void
test_layouts_find_texts (void)
{
  FnlRecordLayout layout = FNL_LAYOUT (FnlLogLine, time, text, category, file, line, track, level);

  g_assert_cmpuint (layout.size, ==, sizeof (FnlLogLine));
  g_assert_cmphex (layout.texts, ==, 3 << offsetof (FnlLogLine, category) / sizeof (char *));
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
  fnl_builder_add_context_switch (
      builder,
      &(FnlContextSwitch){ .ready = time, .start = time + 2, .end = time + 5, .thread = 7 }, NULL);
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
  g_test_add_func ("/model/fences-in-snapshots", test_fences_in_snapshots);
  g_test_add_func ("/model/bad-tasks", test_bad_tasks);
  g_test_add_func ("/model/open-wait-is-longest", test_open_wait_is_longest);
  g_test_add_func ("/model/context-switches", test_context_switches);
  g_test_add_func ("/model/dropping-cuts-context-switches", test_dropping_cuts_context_switches);
  g_test_add_func ("/model/every-member-has-a-part", test_every_member_has_a_part);
  g_test_add_func ("/model/layouts-find-texts", test_layouts_find_texts);
  g_test_add_func ("/model/dropping-keeps-memory-flat", test_dropping_keeps_memory_flat);
}
