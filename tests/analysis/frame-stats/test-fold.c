/* From markers to series. */

#include "config.h"

#include <fenceline/trace.h>
#include <math.h>

#include "fnl-load.h"
#include "fnl-test-sheet.h"
#include "fnl-test-utrace.h"
#include "frame-stats/fnl-stat-tables.h"
#include "frames/fnl-frame-rate.h"
#include "test-analysis.h"

#define MS FNL_MILLISECOND

enum
{
  GAME,
  RENDER,
  RHI,
  WORKER
};
enum
{
  A = 1,
  B,
  PLAIN,
  CUSTOM
};

/* Frames of 10 ms. The rendering ones are 4 ms behind. */
static FnlBuilder *
new_builder (guint n_frames)
{
  static const char *const threads[] = { "GameThread", "RenderThread 3", "RHIThread", "Worker" };
  static const FnlStatDefinition stats[] = {
    { A, "A", 1 }, { B, "B", 1 }, { PLAIN, "Plain" }, { CUSTOM, "Custom" }
  };
  FnlBuilder *builder = fnl_builder_new ();

  for (gsize i = 0; i < G_N_ELEMENTS (threads); i++)
    fnl_builder_add_track (builder, FNL_TRACK_THREAD, threads[i]);
  for (gsize i = 0; i < G_N_ELEMENTS (stats); i++)
    fnl_builder_define_stat (builder, &stats[i]);
  fnl_builder_add_stat_category (builder, 0, "Global");
  fnl_builder_add_stat_category (builder, 1, "Exclusive");

  for (gint64 i = 0; i < n_frames; i++)
    {
      fnl_builder_add_frame (builder, FNL_FRAME_GAME, (FnlRange){ i * 10 * MS, (i + 1) * 10 * MS },
                             i);
      fnl_builder_add_frame (builder, FNL_FRAME_RENDER,
                             (FnlRange){ (i * 10 + 4) * MS, (i * 10 + 14) * MS }, i);
    }

  return builder;
}

/* Words of a time in ms, an operation, a stat and a value: "2(1 5)1 6[2 7]2 8=4:1.5", with "<", ">"
 * and "+" for min, max and accumulate. */
static void
add_markers (FnlBuilder *builder, FnlTrackId track, const char *script)
{
  static const char operations[] = "()[]=<>+";
  g_auto (GStrv) words = g_strsplit (script, " ", -1);

  for (char **word = words; *word != NULL; word++)
    {
      FnlStatMarker marker = { .track = track, .is_float = strchr (*word, '.') != NULL };
      char *rest;

      marker.time = g_ascii_strtoll (*word, &rest, 10) * MS;
      marker.operation = strchr (operations, *rest) - operations;
      marker.stat = g_ascii_strtoull (rest + 1, &rest, 10);
      if (marker.is_float)
        marker.float_value = g_ascii_strtod (rest + 1, NULL);
      else if (*rest == ':')
        marker.int_value = g_ascii_strtoll (rest + 1, NULL, 10);

      fnl_builder_add_stat_marker (builder, &marker);
    }
}

static void
begin_capture (FnlBuilder *builder, FnlTime start, FnlTime end, gboolean wants_counts)
{
  fnl_builder_begin_stat_capture (builder,
                                  &(FnlStatCapture){ start, end, "", RENDER, RHI, wants_counts });
}

static void
assert_game_thread (guint n_frames, const char *script, const char *expected)
{
  g_autoptr (FnlBuilder) builder = new_builder (n_frames);
  g_autoptr (FnlSession) session = NULL;

  begin_capture (builder, 0, FNL_TIME_NONE, TRUE);
  add_markers (builder, GAME, script);
  session = fnl_builder_finish (builder);
  assert_sheet (session, 0, expected);
}

static void
test_worked_example (void)
{
  assert_game_thread (
      1, "0[1 2[2 5]2 9]1 1>4:4 2<4:7 3+4:2",
      "COUNTS/Exclusive/GameThread/A: 1\nCOUNTS/Exclusive/GameThread/B: 1\nCOUNTS/GameThread/Custom: 3\n"
      "Custom: 6\nExclusive/GameThread/A: 6\nExclusive/GameThread/B: 3\n");
  assert_game_thread (
      1, "0[1 2[2 5]2 5]1",
      "COUNTS/Exclusive/GameThread/A: 0\nCOUNTS/Exclusive/GameThread/B: 1\nExclusive/GameThread/A: 2\nExclusive/GameThread/B: 3\n");
}

static void
test_timers (void)
{
  /* A stray end, an empty pair, recursion, an end with its frame, and one two frames later. */
  assert_game_thread (4, "0)3 1(3 1)3 2(3 3(3 4)3 10)3 12(3 31)3 35(3",
                      "COUNTS/GameThread/Plain: 2 - - 1\nGameThread/Plain: 9 - - 19\n");

  /* An end closes its own stat, which need not be the innermost. */
  assert_game_thread (
      1, "0(1 1(2 3)1 7)2",
      "COUNTS/Exclusive/GameThread/A: 1\nCOUNTS/Exclusive/GameThread/B: 1\nExclusive/GameThread/A: 3\nExclusive/GameThread/B: 6\n");

  /* An exclusive end leaves the innermost whatever it names, and each piece has its own frame. */
  assert_game_thread (
      3, "1]1 5[1 8[2 12]1 25]2",
      "COUNTS/Exclusive/GameThread/A: 0 - 1\nCOUNTS/Exclusive/GameThread/B: - 1 -\nExclusive/GameThread/A: 3 - 13\nExclusive/GameThread/B: - 4 -\n");
}

static void
test_custom_values (void)
{
  assert_game_thread (
      5,
      "0<4:9 1=4:2 10+4:5 11+4:0.5 12>4:1 20+4:9007199254740993 21+4:-9007199254740992 40+4:9223372036854775807 41+4:9223372036854775807",
      "COUNTS/GameThread/Custom: 2 3 2 - 2\nCustom: 2 5.5 1 - 1.84467440737e+19\n");
}

static void
test_long_names (void)
{
  g_autofree char *name = g_strnfill (60000, 'n');
  g_autofree char *expected = g_strdup_printf ("%.256s/%.256s: 2\n", name, name);
  g_autoptr (FnlBuilder) builder = new_builder (1);
  g_autoptr (FnlSession) session = NULL;

  fnl_builder_add_stat_category (builder, 2, name);
  fnl_builder_define_stat (builder, &(FnlStatDefinition){ 10, name, 2 });
  add_markers (builder, GAME, "0+10:2");

  session = fnl_builder_finish (builder);
  assert_sheet (session, 0, expected);
}

static void
test_names (void)
{
  static const FnlStatDefinition stats[] = {
    { 10, "Same", 1, TRUE }, { 11, "Same", 1, TRUE }, { 12, "Same", 1 }, { 13, "", 7 }
  };
  g_autoptr (FnlBuilder) builder = new_builder (1);
  g_autoptr (FnlSession) session = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (stats); i++)
    fnl_builder_define_stat (builder, &stats[i]);
  add_markers (builder, GAME, "0+10:1 1+11:2 2+12:4 3+13:5 4+99:6 5(98 6)98");
  add_markers (builder, WORKER, "7+10:8");
  fnl_builder_add_stat_event (builder, (FnlMoment){ 1 * MS, GAME }, 1, "Wave");
  fnl_builder_add_stat_event (builder, (FnlMoment){ 2 * MS, GAME }, 0, "GC");

  session = fnl_builder_finish (builder);
  g_assert_cmpuint (fnl_stat_sheet_count (session), ==, 1);
  assert_sheet (
      session, 0,
      "Exclusive/Same: 3\nExclusive/Same: 4\nExclusive/Same: 8\nGameThread/[unknown1]: 1\n[category7]/[unnamed]: 5\n[unknown0]: 6\n"
      "event 0 Exclusive/Wave\nevent 0 GC\n");
}

static const FnlStatSeries *
find_series (const FnlStatSheet *sheet, const char *name)
{
  for (guint i = 0; i < sheet->n_series; i++)
    if (g_str_equal (sheet->series[i].counter.name, name))
      return &sheet->series[i];

  g_assert_not_reached ();
}

static void
test_frames_by_thread (void)
{
  g_autoptr (FnlBuilder) builder = new_builder (3);
  g_autoptr (FnlSession) session = NULL;
  g_autoptr (FnlStatSheet) sheet = NULL;

  begin_capture (builder, 0, FNL_TIME_NONE, FALSE);
  for (FnlTrackId track = GAME; track <= WORKER; track++)
    add_markers (builder, track, "11(3 12)3 30(3 33)3");

  session = fnl_builder_finish (builder);
  assert_sheet (
      session, 0,
      "GameThread/Plain: - 1 -\nRHIThread/Plain: 1 - 3\nRenderThread/Plain: 1 - 3\nWorker/Plain: - 1 -\n");

  sheet = fnl_stat_sheet_new (session, 0, NULL, NULL);
  g_assert_cmpint (fnl_paged_array_at (&find_series (sheet, "RenderThread/Plain")->counter.values,
                                       FnlCounterValue, 0)
                       ->time,
                   ==, 4 * MS);
}

static void
test_placement (void)
{
  g_autoptr (FnlBuilder) builder = new_builder (0);
  g_autoptr (FnlSession) session = NULL;
  g_autoptr (FnlStatSheet) sheet = NULL;
  const FnlCounter *counter;

  for (gint64 i = 0; i < 3; i++)
    fnl_builder_add_frame (builder, FNL_FRAME_GAME,
                           (FnlRange){ (10 * i + 2) * MS, (10 * i + 8) * MS }, i);
  add_markers (builder, GAME, "3=4:1 19=4:2");

  session = fnl_builder_finish (builder);
  sheet = fnl_stat_sheet_new (session, 0, NULL, NULL);
  counter = &sheet->series[0].counter;
  g_assert_true (isnan (fnl_counter_get_value_at (counter, 2 * MS - 1)));
  g_assert_cmpfloat (fnl_counter_get_value_at (counter, 2 * MS), ==, 1);
  g_assert_cmpfloat (fnl_counter_get_value_at (counter, 8 * MS - 1), ==, 1);
  g_assert_cmpfloat (fnl_counter_get_value_at (counter, 8 * MS), ==, 2);
  g_assert_true (isnan (fnl_counter_get_value_at (counter, 18 * MS)));
}

static void
test_captures (void)
{
  g_autoptr (FnlBuilder) builder = new_builder (6);
  g_autoptr (FnlSession) session = NULL;

  begin_capture (builder, 15 * MS, 35 * MS, FALSE);
  begin_capture (builder, 45 * MS, FNL_TIME_NONE, FALSE);
  begin_capture (builder, 65 * MS, FNL_TIME_NONE, FALSE);
  add_markers (builder, GAME, "0=4:0 10=4:1 20=4:2 30=4:3 40=4:4 50=4:5 60=4:6 38(3 41)3");

  session = fnl_builder_finish (builder);
  g_assert_cmpuint (fnl_stat_sheet_count (session), ==, 3);
  assert_sheet (session, 0, "Custom: 1 2\n");
  assert_sheet (session, 1, "Custom: 4 5\nGameThread/Plain: 3 -\n");
  assert_sheet (session, 2, "");
}

/* A thread's exclusive series add up to the time that its outermost exclusive timers cover. */
static void
test_exclusive_sums (void)
{
  for (guint32 seed = 1; seed <= 50; seed++)
    {
      g_autoptr (GRand) random = g_rand_new_with_seed (seed);
      g_autoptr (FnlBuilder) builder = new_builder (30);
      g_autoptr (FnlSession) session = NULL;
      g_autoptr (FnlStatSheet) sheet = NULL;
      FnlTime time = 0, covered = 0;
      double total = 0;

      for (guint depth = 0, n = 0; n < 200 || depth > 0; n++)
        {
          FnlTime step = g_rand_int_range (random, 0, 3) * g_rand_int_range (random, 1, MS / 2);
          gboolean is_begin = n < 200 && g_rand_boolean (random);

          covered += depth > 0 ? step : 0;
          time += step;
          fnl_builder_add_stat_marker (
              builder, &(FnlStatMarker){ time, g_rand_int_range (random, 1, 8), .track = WORKER,
                                         .operation = is_begin ? FNL_STAT_BEGIN_EXCLUSIVE
                                                               : FNL_STAT_END_EXCLUSIVE });
          depth = is_begin ? depth + 1 : MAX (depth, 1) - 1;
        }

      session = fnl_builder_finish (builder);
      sheet = fnl_stat_sheet_new (session, 0, NULL, NULL);
      for (guint i = 0; i < sheet->n_series; i++)
        total += fnl_stat_sheet_summarize (sheet, &sheet->series[i], FNL_RANGE_ALL).total;

      g_assert_cmpint (llround (total * MS), ==, covered);
    }
}

static int
compare_doubles (gconstpointer a, gconstpointer b)
{
  return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}

static void
test_summaries (void)
{
  for (guint32 seed = 1; seed <= 40; seed++)
    {
      g_autoptr (GRand) random = g_rand_new_with_seed (seed);
      g_autoptr (FnlBuilder) builder = new_builder (10 * seed);
      g_autoptr (GArray) sorted = g_array_new (FALSE, FALSE, sizeof (double));
      g_autoptr (FnlSession) session = NULL;
      g_autoptr (FnlStatSheet) sheet = NULL;
      FnlStatSummary summary;
      const double *values;
      guint n;

      for (guint frame = 0; frame < 10 * seed; frame += g_rand_int_range (random, 1, 3))
        {
          double value = g_rand_int_range (random, -30, 40 - (int) seed) / 4.0;

          fnl_builder_add_stat_marker (
              builder, &(FnlStatMarker){ 10 * MS * frame, CUSTOM, .float_value = value,
                                         .operation = FNL_STAT_SET, .is_float = TRUE });
          if (frame >= 2)
            g_array_append_val (sorted, value);
        }

      session = fnl_builder_finish (builder);
      sheet = fnl_stat_sheet_new (session, 0, NULL, NULL);
      summary =
          fnl_stat_sheet_summarize (sheet, sheet->series, (FnlRange){ 11 * MS, FNL_TIME_LIMIT });
      g_array_sort (sorted, compare_doubles);
      values = (const double *) sorted->data;
      n = sorted->len;

      g_assert_cmpuint (summary.count, ==, n);
      g_assert_cmpfloat (summary.min, ==, values[0]);
      g_assert_cmpfloat (summary.max, ==, values[n - 1]);
      g_assert_cmpfloat (summary.median, ==, (values[(n - 1) / 2] + values[n / 2]) / 2);
      g_assert_cmpfloat (summary.p95, ==, values[(95 * n + 99) / 100 - 1]);
      g_assert_cmpfloat (summary.p99, ==, values[(99 * n + 99) / 100 - 1]);
    }
}

static void
test_tree (void)
{
  g_autoptr (FnlSession) session =
      fnl_test_decode_text ("EVENTS,FrameTime,A/B/C,A/B,A//D,N,N,/\n,1,2,3,4,5,6,7\n");
  g_autoptr (FnlStatSheet) sheet = fnl_stat_sheet_new (session, 0, NULL, NULL);
  g_autoptr (FnlTable) table = fnl_series_table_new (sheet, FNL_RANGE_ALL, TRUE, NULL, NULL);
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint row = 0; row < fnl_table_get_n_rows (table); row++)
    g_string_append_printf (text, "%u %s=%g, ", fnl_table_get_depth (table, row),
                            fnl_table_get_cell (table, row, 0).text,
                            fnl_table_get_cell (table, row, 3).number);

  g_assert_cmpstr (text->str, ==,
                   "0 FrameTime=1, 0 A=0, 1 B=3, 2 C=2, 1 /D=4, 0 N=5, 0 N=6, 0 /=7, ");
  g_assert_cmpuint (fnl_table_get_identity (table, 5), !=, fnl_table_get_identity (table, 6));
}

static void
test_frame_rate (void)
{
  g_autoptr (GString) text = g_string_new ("EVENTS,FrameTime\n,100\n,50\n,50\n");
  g_autoptr (FnlSession) session = NULL;
  g_autoptr (FnlFrameRate) rate = NULL;

  for (guint i = 0; i < 180; i++)
    g_string_append (text, ",10\n");

  session = fnl_test_decode_text (text->str);
  rate = fnl_frame_rate_new (session, FNL_RANGE_ALL, 10 * MS, 20);
  g_assert_cmpfloat_with_epsilon (rate->mean, 183 / 2.0, 1e-9);
  g_assert_cmpfloat_with_epsilon (rate->low_1_percent, 1000 / 75.0, 1e-9);
  g_assert_cmpfloat_with_epsilon (rate->low_01_percent, 10, 1e-9);
  g_assert_cmpuint (rate->n_over_budget, ==, 3);
  g_assert_cmpuint (rate->histogram->counts[0], ==, 180);
  g_assert_cmpuint (rate->histogram->total_count, ==, 183);
}

static void
spin (void)
{
  for (gint64 start = fnl_trace_now (); fnl_trace_now () < start + 2000;)
    ;
}

static FnlSession *
record_with_the_library (void)
{
  g_autofree char *path = fnl_test_dup_scratch_path ("stats.fnl");
  FnlTraceStat a, b, plain, custom;
  FnlTraceStatCategory category;

  g_assert_cmpint (fnl_trace_init (&(FnlTraceOptions){ .flags = FNL_TRACE_INIT_NO_LOCAL_SOCKET,
                                                       .output = path }),
                   ==, 0);
  fnl_trace_thread_name ("Game");
  category = fnl_trace_stat_category_new ("Exclusive");
  a = fnl_trace_stat_new (category, "A");
  b = fnl_trace_stat_new (category, "B");
  plain = fnl_trace_stat_new (0, "Plain");
  custom = fnl_trace_stat_new (0, "Custom");

  for (int frame = 0; frame < 5; frame++)
    {
      fnl_trace_frame_begin (FNL_TRACE_FRAME_GAME);
      spin ();
      if (frame == 1)
        fnl_trace_stat_capture_begin ("Run", 0, 0, FNL_TRACE_CAPTURE_COUNTS);

      (frame % 2 == 0 ? fnl_trace_stat_begin : fnl_trace_stat_end) (plain);
      fnl_trace_stat_begin_exclusive (a), spin ();
      fnl_trace_stat_begin_exclusive (b), spin ();
      fnl_trace_stat_end_exclusive (b), spin ();
      fnl_trace_stat_end_exclusive (a), spin ();
      fnl_trace_stat_int (custom, FNL_TRACE_STAT_MAX, frame);
      fnl_trace_stat_double (custom, FNL_TRACE_STAT_ACCUMULATE, 0.25);
      fnl_trace_stat_event (category, "Tick");

      if (frame == 4)
        fnl_trace_stat_capture_end ();
      spin ();
      fnl_trace_frame_end (FNL_TRACE_FRAME_GAME);
    }

  fnl_trace_shutdown ();

  return fnl_load (path, NULL, NULL, NULL, NULL);
}

#define CYCLE "Cycle:u64=@%" G_GINT64_FORMAT

static void
replay_marker (FnlTestUtrace *trace, const FnlStatMarker *marker)
{
  static const char *const timers[] = { "BeginStat", "EndStat", "BeginExclusiveStat",
                                        "EndExclusiveStat" };
  guint stat = marker->stat, operation = marker->operation - FNL_STAT_SET;

  if (marker->operation < FNL_STAT_SET)
    fnl_test_utrace_runf (trace, "2 CsvProfiler.%s StatId:u64=%u " CYCLE, timers[marker->operation],
                          stat, marker->time);
  else if (marker->is_float)
    fnl_test_utrace_runf (
        trace, "2 CsvProfiler.CustomStatFloat StatId:u64=%u Value:f32=%g OpType:u8=%u " CYCLE, stat,
        marker->float_value, operation, marker->time);
  else
    fnl_test_utrace_runf (
        trace, "2 CsvProfiler.CustomStatInt StatId:u64=%u Value:i32=%d OpType:u8=%u " CYCLE, stat,
        (int) marker->int_value, operation, marker->time);
}

/* The library takes its own times, so the stream is written from those. */
static GBytes *
replay_as_unreal (const FnlSession *session)
{
  const FnlFrameStats *stats = &session->frame_stats;
  const FnlStatCapture *capture = fnl_paged_array_get (&stats->captures, 0);
  g_autoptr (FnlTestUtrace) trace = fnl_test_utrace_new (7, 4096);

  fnl_test_utrace_add_clock (trace);
  fnl_test_utrace_runf (
      trace,
      "2 $Trace.ThreadInfo ThreadId:u32=2 Name:str=Game\n1 CsvProfiler.RegisterCategory Index:i32=9 Name:str=Exclusive\n"
      "2 CsvProfiler.BeginCapture EnableCounts:u8=1 " CYCLE "\n2 CsvProfiler.EndCapture " CYCLE,
      capture->start, capture->end);

  for (guint64 i = 0; i < stats->definitions.end; i++)
    {
      const FnlStatDefinition *stat = fnl_paged_array_get (&stats->definitions, i);

      fnl_test_utrace_runf (
          trace, "1 CsvProfiler.DefineDeclaredStat StatId:u64=%u CategoryIndex:i32=%d Name:str=%s",
          (guint) stat->id, stat->category > 0 ? 9 : 0, stat->name);
    }

  for (guint64 i = 0; i < session->frames[FNL_FRAME_GAME].end; i++)
    {
      const FnlFrame *frame = fnl_paged_array_get (&session->frames[FNL_FRAME_GAME], i);

      fnl_test_utrace_runf (trace,
                            "2 Misc.BeginFrame " CYCLE
                            "\n2 CsvProfiler.Event CategoryIndex:i32=9 Text:wstr=Tick " CYCLE
                            "\n2 Misc.EndFrame " CYCLE,
                            frame->start, frame->start, frame->end);
    }

  for (guint64 i = 0; i < stats->markers.end; i++)
    replay_marker (trace, fnl_paged_array_get (&stats->markers, i));

  return fnl_test_utrace_take (trace);
}

static void
test_both_sources (void)
{
  g_autoptr (FnlSession) native = record_with_the_library ();
  g_autoptr (GBytes) bytes = replay_as_unreal (native);
  g_autoptr (FnlSession) unreal =
      fnl_test_decode (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), 0, NULL);
  g_autoptr (FnlStatSheet) sheet = fnl_stat_sheet_new (native, 0, NULL, NULL);
  g_autofree char *dump = dump_sheet (sheet);

  g_assert_cmpuint (sheet->n_series, ==, 8);
  g_assert_nonnull (strstr (dump, "\nCOUNTS/Game/Plain: 1 - 1\nCustom: 1.25 2.25 3.25\n"));
  assert_sheet (unreal, 0, dump);
}

void
add_fold_tests (void)
{
  g_test_add_func ("/frame-stats/worked-example", test_worked_example);
  g_test_add_func ("/frame-stats/timers", test_timers);
  g_test_add_func ("/frame-stats/custom-values", test_custom_values);
  g_test_add_func ("/frame-stats/names", test_names);
  g_test_add_func ("/frame-stats/long-names", test_long_names);
  g_test_add_func ("/frame-stats/frames-by-thread", test_frames_by_thread);
  g_test_add_func ("/frame-stats/placement", test_placement);
  g_test_add_func ("/frame-stats/captures", test_captures);
  g_test_add_func ("/frame-stats/exclusive-sums", test_exclusive_sums);
  g_test_add_func ("/frame-stats/summaries", test_summaries);
  g_test_add_func ("/frame-stats/tree", test_tree);
  g_test_add_func ("/frame-stats/frame-rate", test_frame_rate);
  g_test_add_func ("/frame-stats/both-sources", test_both_sources);
}
