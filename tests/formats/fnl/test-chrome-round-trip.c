/* A session that is saved as Chrome JSON comes back the same. */

#include "config.h"

#include <math.h>

#include "build/fnl-builder.h"
#include "export/fnl-export.h"
#include "test-fnl.h"

#define N_SEEDS 60
#define LENGTH 400 /* short, so that many times coincide */

/* All but GPU memory, stack samples and the name of the format. */
#define HELD_PARTS (FNL_DUMP_ALL & ~FNL_DUMP_SUMMARY & ~FNL_DUMP_MEMORY & ~FNL_DUMP_SAMPLES)

static const char *const names[] = { "Tick", "Frame", "Wait", "a \"b\"\\\n", "Größe ", "" };

typedef struct
{
  GRand *rand;
  FnlBuilder *builder;
  GArray *timers[FNL_N_TRACK_KINDS];
} Maker;

static int
pick (Maker *maker, int end)
{
  return g_rand_int_range (maker->rand, 0, end);
}

static const char *
pick_name (Maker *maker)
{
  return names[pick (maker, G_N_ELEMENTS (names))];
}

static FnlRange
pick_range (Maker *maker)
{
  FnlTime start = pick (maker, LENGTH);

  return (FnlRange){ start, start + pick (maker, LENGTH / 8) };
}

/* On one of the first two tracks, which are threads. */
static FnlMoment
pick_moment (Maker *maker)
{
  FnlTime time = pick (maker, LENGTH);

  return (FnlMoment){ time, pick (maker, 2) };
}

static FnlTimerId
pick_timer (Maker *maker, FnlTrackKind kind)
{
  return g_array_index (maker->timers[kind], FnlTimerId, pick (maker, maker->timers[kind]->len));
}

static void
add_timers (Maker *maker, FnlTrackKind kind)
{
  maker->timers[kind] = g_array_new (FALSE, FALSE, sizeof (FnlTimerId));

  for (guint line = 1; line <= 8; line++)
    {
      FnlTimerId timer = fnl_builder_reserve_timer (maker->builder, kind);
      const char *name = pick_name (maker);

      fnl_builder_define_timer (maker->builder, timer, name, "game.c", line,
                                pick (maker, 4) == 0 ? FNL_TIMER_IS_WAIT : 0);
      g_array_append_val (maker->timers[kind], timer);
    }
}

/* Some are left open. With a @least_step of 0, some have no length. */
static void
add_scopes (Maker *maker, FnlTrackWriter *track, FnlTrackKind kind, int least_step)
{
  for (FnlTime time = pick (maker, 20); time < LENGTH; time += least_step + pick (maker, 3) * 9)
    {
      g_autoptr (GByteArray) args = g_byte_array_new ();

      if (kind == FNL_TRACK_GPU_QUEUE)
        {
          fnl_args_add_frame (args, time);
          fnl_args_add_statistics (args, &(FnlPipelineStatistics){ { 1, G_MAXUINT64, time } });
        }
      else if (pick (maker, 4) == 0)
        fnl_args_add_string (args, "frame", -1, pick_name (maker), -1);

      if (fnl_track_writer_get_depth (track) > 0 && pick (maker, 2) == 0)
        fnl_track_writer_end (track, time);
      else
        fnl_track_writer_begin (track, time, pick_timer (maker, kind), fnl_args_view (args));
    }
}

static void
add_track (Maker *maker, FnlTrackKind kind)
{
  FnlTrackWriter *track = fnl_builder_add_track (maker->builder, kind, "");
  FnlTrackId id = fnl_track_writer_get_id (track);
  g_autofree char *name = g_strdup_printf ("%u%s", id, pick_name (maker));
  const char *group = pick (maker, 2) == 0 ? "Frames" : NULL;

  fnl_builder_set_track_info (maker->builder, id, &(FnlTrackInfo){ name, group, -1, id, 900 + id });
  add_scopes (maker, track, kind, pick (maker, 2));

  for (int i = pick (maker, 2) * 6; i > 0; i--)
    {
      FnlRange range = pick_range (maker);

      fnl_track_writer_add_family_span (track, range.start + i * LENGTH,
                                        i % 3 == 0 ? FNL_TIME_NONE : range.end + (i + 2) * LENGTH,
                                        pick_timer (maker, kind), FNL_NO_ARGS, i);
    }

  fnl_track_writer_add_instant (track, pick (maker, LENGTH), pick_name (maker), -1, FNL_NO_ARGS);
  if (kind == FNL_TRACK_THREAD)
    fnl_track_writer_add_running (track, pick_range (maker));
}

static void
add_gpu_records (Maker *maker, FnlTrackId queue, FnlFenceId fence)
{
  FnlTrackWriter *track = fnl_builder_get_track (maker->builder, queue);
  FnlRange work = pick_range (maker);
  FnlMoment submit = pick_moment (maker);
  FnlFenceMarker marker = { work.end, submit, pick (maker, 9), fence, queue };

  fnl_track_writer_add_work (track, &(FnlGpuWork){ work.start, work.end, submit, work.end });
  fnl_track_writer_add_stall (track, pick_range (maker));
  marker.operation = pick (maker, 2);
  marker.has_gpu_time = pick (maker, 2);
  fnl_builder_add_fence_marker (maker->builder, &marker);
}

static void
add_records (Maker *maker, FnlCounterId counter)
{
  static const double values[] = { 0, -1.5, 1e300, NAN, INFINITY };
  FnlBuilder *builder = maker->builder;
  FnlMoment a = pick_moment (maker);
  FnlMoment b = pick_moment (maker);
  guint64 task = G_MAXUINT64 - pick (maker, 5);
  guint64 other_task = G_MAXUINT64 - pick (maker, 6);

  fnl_builder_add_counter_value (builder, counter, a.time,
                                 values[pick (maker, G_N_ELEMENTS (values))]);
  fnl_builder_add_cpu_time (builder, a.track, a.time, b.time);
  fnl_builder_add_run_delay (builder, a.track, a.time, b.time / 2);
  fnl_builder_add_bookmark (builder, b.time, pick_name (maker), -1, FNL_NO_ARGS);
  fnl_builder_add_log_line (
      builder, &(FnlLogLine){ a.time, 0, "Net", "net.c", 7, a.track, pick (maker, 5) }, "Lag", -1);
  fnl_builder_add_flow (
      builder,
      &(FnlFlowEnd){ a.time, a.track, FNL_BIND_TIMER, pick_timer (maker, FNL_TRACK_THREAD) },
      &(FnlFlowEnd){ b.time, b.track, pick (maker, 2), FNL_ID_NONE }, "A lock");
  fnl_builder_add_gap (builder, a.track == b.track ? a.track : FNL_ID_NONE, pick_range (maker));
  fnl_builder_add_problem (builder, a.track == 0 ? "cut-off" : "odd",
                           a.track == 0 ? FNL_PROBLEM_LOSS : FNL_PROBLEM_NOTE, 3, b, "Case %d", 1);
  fnl_builder_add_stat_marker (
      builder, &(FnlStatMarker){ a.time, 5, { b.time }, a.track, FNL_STAT_SET + pick (maker, 4) });

  fnl_builder_set_task_moment (builder, task, pick (maker, FNL_N_TASK_STAGES), a);
  fnl_builder_link_tasks (builder, pick (maker, 3), task, other_task, b.time);
  fnl_builder_begin_task_wait (builder, a, &task, 1);
  fnl_builder_end_task_wait (builder, (FnlMoment){ a.time + b.time, a.track });
}

static void
add_frames (Maker *maker, FnlFrameKind kind)
{
  FnlTime time = pick (maker, 20);
  gint64 number = pick (maker, 1000) - 5;

  for (FnlTime end; (end = time + 1 + pick (maker, 80)) < LENGTH; time = end)
    fnl_builder_add_frame (maker->builder, kind, (FnlRange){ time, end }, number += 2);

  if (pick (maker, 3) == 0)
    {
      fnl_builder_extend (maker->builder, FNL_SECOND);
      fnl_builder_set_open_frame (maker->builder, kind, (FnlRange){ time, FNL_TIME_LIMIT },
                                  number + 1);
    }
}

static FnlSession *
make_session (guint32 seed)
{
  static const FnlTrackKind kinds[] = { FNL_TRACK_THREAD, FNL_TRACK_THREAD, FNL_TRACK_GPU_QUEUE,
                                        FNL_TRACK_ASYNC, FNL_TRACK_CORE };
  g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
  g_autoptr (FnlBuilder) builder = fnl_builder_new ();
  Maker maker = { rand, builder };
  FnlCounterId counter = fnl_builder_add_counter (builder, "Heap", "Memory", FNL_UNIT_BYTES);
  FnlFenceId fence = fnl_builder_add_fence (builder, "Upload");

  fnl_builder_extend (builder, -pick (&maker, 50));
  fnl_builder_set_detail (builder, pick_name (&maker), "A detail");
  fnl_builder_add_stat_category (builder, 2, "Game");
  fnl_builder_define_stat (builder, &(FnlStatDefinition){ 5, "Actors", 2 });
  fnl_builder_begin_stat_capture (builder, &(FnlStatCapture){ 0, 90, "Run", 1, FNL_ID_NONE, TRUE });

  for (guint kind = 0; kind < FNL_N_TRACK_KINDS; kind++)
    add_timers (&maker, kind);
  for (guint i = 0; i < G_N_ELEMENTS (kinds); i++)
    add_track (&maker, kinds[i]);
  for (guint kind = 0; kind < FNL_N_FRAME_KINDS; kind++)
    add_frames (&maker, kind);

  for (guint i = 0; i < 8; i++)
    {
      add_gpu_records (&maker, 2, fence);
      add_records (&maker, counter);
    }

  for (guint kind = 0; kind < FNL_N_TRACK_KINDS; kind++)
    g_array_unref (maker.timers[kind]);

  return fnl_builder_finish (builder);
}

/* What the dumps leave out of spans: their timers' places in the source, and whether they wait. */
static char *
dup_timers_of_spans (const FnlSession *session)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < session->n_tracks; i++)
    for (guint depth = 0; fnl_track_get_row (session->tracks[i], 0, depth) != NULL; depth++)
      {
        const FnlRow *row = fnl_track_get_row (session->tracks[i], 0, depth);
        FnlSpan span;

        for (guint64 index = row->first; fnl_row_get (row, index, &span); index++)
          {
            const FnlTimer *timer = fnl_session_get_timer (session, span.timer);

            g_string_append_printf (text, "%s:%u:%d ", timer->file != NULL ? timer->file : "",
                                    timer->line,
                                    fnl_session_get_timer (session, timer->canonical)->flags);
          }
      }

  return g_string_free (text, FALSE);
}

void
test_fnl_assert_survives_as_json (const FnlSession *session)
{
  g_autoptr (FnlSession) again =
      test_fnl_round_trip (session, FNL_RANGE_ALL, FNL_EXPORT_CHROME_JSON);
  g_autofree char *timers = dup_timers_of_spans (session);
  g_autofree char *timers_again = dup_timers_of_spans (again);
  FnlSessionCounts before = fnl_session_get_counts (session);
  FnlSessionCounts after = fnl_session_get_counts (again);

  before.stack_samples = 0;
  fnl_test_assert_same_session (session, again, HELD_PARTS);
  g_assert_cmpmem (&before, sizeof before, &after, sizeof after);
  g_assert_true (fnl_range_equal (session->extent, again->extent));
  g_assert_cmpuint (session->details.end, ==, again->details.end);
  g_assert_cmpstr (timers, ==, timers_again);

  for (guint kind = 0; kind < FNL_N_FRAME_KINDS; kind++)
    g_assert_cmpint (fnl_session_get_unfinished_frame (session, kind) == NULL, ==,
                     fnl_session_get_unfinished_frame (again, kind) == NULL);
}

static void
test_random_sessions (void)
{
  for (guint32 seed = 1; seed <= N_SEEDS; seed++)
    {
      g_autoptr (FnlSession) session = make_session (seed);

      g_test_message ("seed %u", seed);
      test_fnl_assert_survives_as_json (session);
    }
}

static void
test_ranges_equal_those_of_fnl (void)
{
  for (guint32 seed = 1; seed <= N_SEEDS / 2; seed++)
    {
      FnlRange range = { 7 * seed, 7 * seed + (seed % 3 == 0 ? FNL_SECOND / 2 : LENGTH / 2) };
      g_autoptr (FnlSession) session = make_session (seed);
      g_autoptr (FnlSession) native = test_fnl_round_trip (session, range, FNL_EXPORT_FNL);
      g_autoptr (FnlSession) json = test_fnl_round_trip (session, range, FNL_EXPORT_CHROME_JSON);

      g_test_message ("seed %u", seed);
      fnl_test_assert_same_session (native, json, HELD_PARTS);
      g_assert_true (fnl_range_equal (native->extent, json->extent));
    }
}

static char *
dup_json (const FnlSession *session)
{
  g_autofree char *path = fnl_test_dup_scratch_path ("trace.json");
  char *text = NULL;

  g_assert_true (fnl_export (session, FNL_RANGE_ALL, FNL_EXPORT_CHROME_JSON, path, NULL, NULL));
  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));

  return text;
}

/* Strict JSON, whose events have the keys that other viewers need for their phases. */
static void
test_other_viewers_can_read_it (void)
{
  g_autoptr (FnlSession) session = make_session (1);
  g_autofree char *text = dup_json (session);
  g_autoptr (JsonObject) root = fnl_test_parse_json (text);
  JsonArray *events = json_object_get_array_member (root, "traceEvents");

  g_assert_cmpuint (json_array_get_length (events), >, 200);

  for (guint i = 0; i < json_array_get_length (events); i++)
    {
      JsonObject *event = json_array_get_object_element (events, i);
      const char *phase = json_object_get_string_member (event, "ph");

      g_assert_nonnull (strstr ("M X B E b e i C s f", phase));
      g_assert_cmpint (json_object_has_member (event, "ts"), ==, *phase != 'M');
      g_assert_cmpint (json_object_has_member (event, "dur"), ==, *phase == 'X');
      g_assert_cmpint (json_object_has_member (event, "id2"), ==, strchr ("be", *phase) != NULL);
      g_assert_cmpint (json_object_has_member (event, "id"), ==, strchr ("sf", *phase) != NULL);
    }
}

/* Chrome's format allows a file to end after any event. */
static void
test_cut_between_events (void)
{
  g_autoptr (FnlSession) session = make_session (2);
  g_autofree char *text = dup_json (session);
  g_autoptr (FnlSession) cut = NULL;

  *strchr (text + strlen (text) / 2, '\n') = '\0';
  cut = fnl_test_decode_text (text);
  g_assert_cmpint (fnl_test_find_problem (cut, "truncated")->severity, ==, FNL_PROBLEM_LOSS);
}

static void
test_incomplete_record (void)
{
  g_autoptr (FnlSession) session = fnl_test_decode_text (
      "[{\"ph\":\"M\",\"cat\":\"fenceline.problem\",\"args\":{\"code\":7}},"
      "{\"ph\":\"X\",\"name\":\"A\",\"cat\":\"fenceline.later\",\"ts\":0,\"dur\":1}]");

  fnl_test_assert_dump_is (session, FNL_DUMP_PROBLEMS, "loss bad-record x1\n");
  g_assert_cmpuint (fnl_session_get_counts (session).cpu_spans, ==, 1);
}

void
test_fnl_add_chrome_round_trip_tests (void)
{
  g_test_add_func ("/fnl/chrome/random-sessions", test_random_sessions);
  g_test_add_func ("/fnl/chrome/ranges", test_ranges_equal_those_of_fnl);
  g_test_add_func ("/fnl/chrome/other-viewers", test_other_viewers_can_read_it);
  g_test_add_func ("/fnl/chrome/cut-between-events", test_cut_between_events);
  g_test_add_func ("/fnl/chrome/incomplete-record", test_incomplete_record);
}
