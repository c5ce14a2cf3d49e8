/* Android's frame timeline in a Perfetto trace. */

#include "config.h"

#include "build/fnl-builder.h"
#include "fnl-error.h"
#include "fnl-test-protobuf.h"
#include "fnl-test-sheet.h"
#include "frames/fnl-frame-rate.h"
#include "frames/fnl-frame-sources.h"
#include "readers.h"

#define END(cookie, time) "1{8:" #time " 76{5{1:" #cookie "}}}"
#define ACTUAL(cookie, start, end, pid, layer, jank)                                               \
  "1{8:" #start " 76{4{1:" #cookie " 2:" #cookie " 4:" #pid " 5'" layer "' 9:" #jank               \
  "}}}" END (cookie, end)

/* clang-format off */
static const char timeline[] =
  "1{2{1{1:7 3'com.moles'}}}"
  "1{8:100 76{3{1:20 2:1 4:7 5'TX - com.moles/Main#1'}}}" END (20, 116)
  "1{8:110 76{2{1:21 2:9 3:5 7:2}}}" END (21, 120)
  ACTUAL (1, 100, 104, 7, "TX - com.moles/Main#1", 1)
  ACTUAL (3, 140, 144, 7, "TX - com.moles/Main#1", 128)
  ACTUAL (2, 120, 150, 7, "TX - com.moles/Main#1", 192)
  ACTUAL (4, 100, 101, 8, "StatusBar#2", 1) ACTUAL (5, 102, 103, 8, "StatusBar#2", 64)
  ACTUAL (6, 104, 105, 8, "StatusBar#2", 1) ACTUAL (7, 106, 107, 8, "StatusBar#2", 1)
  END (99, 130)
  "1{8:160 76{4{1:8 4:7 5'TX - com.moles/Main#1' 9:64}}}";
/* clang-format on */

static FnlSession *
decode (const char *more, const char *process, GError **error)
{
  g_autoptr (GByteArray) trace = g_byte_array_new ();

  fnl_test_put_fields (trace, timeline);
  fnl_test_put_fields (trace, more);
  fnl_test_assert_chunks_change_nothing (trace->data, trace->len, 1);

  return fnl_test_decode_with_options (trace->data, trace->len,
                                       &(FnlReadOptions){ .process = process }, error);
}

static void
test_tracks (void)
{
  g_autoptr (FnlSession) session = decode ("", NULL, NULL);
  g_autofree char *dump =
      fnl_test_dump_session (session, FNL_DUMP_ALL & ~(FNL_DUMP_SUMMARY | FNL_DUMP_FRAME_STATS));

  g_assert_cmpstr (dump, ==,
                   "async com.moles/Jank\n instant 140 Buffer stuffing token=3 jank_type=128\n"
                   "game frame 0 100..104\ngame frame 1 120..150\ngame frame 2 140..144\n"
                   "bookmark 120 App deadline missed token=2 jank_type=192\n"
                   "counter Frame timeline/Expected frame time (ms)\n 100 1.6e-05\n"
                   "note layer-chosen x1\nnote stray-end x1\n");
}

static void
test_rates (void)
{
  g_autoptr (FnlSession) session = decode ("", NULL, NULL);
  g_autoptr (FnlFrameRate) all = fnl_frame_rate_new (session, FNL_RANGE_ALL, 0, 1);
  g_autoptr (FnlFrameRate) first = fnl_frame_rate_new (session, (FnlRange){ 0, 125 }, 0, 1);

  g_assert_cmpfloat (all->mean, ==, FNL_SECOND / 20.0);
  g_assert_cmpuint (all->n_missed_deadlines, ==, 1);
  g_assert_cmpuint (first->lengths.count, ==, 1);
  g_assert_cmpuint (first->n_missed_deadlines, ==, 0);
}

/* A frame every 16 ms, with one slow frame and one pause. */
static void
test_pause (void)
{
  g_autoptr (FnlBuilder) builder = fnl_builder_new ();
  g_autoptr (FnlSession) session = NULL;
  g_autoptr (FnlFrameRate) rate = NULL;
  FnlTime start = 0;

  fnl_builder_set_detail (builder, FNL_FRAME_TIME_DETAIL, FNL_FRAME_TIME_DRAWN_TEXT);
  for (int i = 0; i < 50; i++)
    {
      FnlTime length = (i == 10 ? 70 : 4) * FNL_MILLISECOND;

      fnl_builder_add_frame (builder, FNL_FRAME_GAME, (FnlRange){ start, start + length },
                             FNL_FRAME_NONE);
      start += (i == 10 ? 80 : i == 30 ? 2000 : 16) * FNL_MILLISECOND;
    }
  session = fnl_builder_finish (builder);
  rate = fnl_frame_rate_new (session, FNL_RANGE_ALL, 0, 1);

  g_assert_cmpfloat_with_epsilon (rate->mean, 48 * 1000.0 / (47 * 16 + 80), 1e-9);
  g_assert_cmpfloat_with_epsilon (rate->low_1_percent, 1000.0 / 80, 1e-9);
}

static void
test_choice (void)
{
  static const struct
  {
    const char *process;
    guint n_frames;
  } choices[] = { { "com.moles", 3 }, { ":8", 4 },        { "::Display", 1 },
                  { "::Main", 3 },    { "StatusBar", 4 }, { ":8:StatusBar#2", 4 } };
  g_autoptr (GError) error = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (choices); i++)
    {
      g_autoptr (FnlSession) session = decode ("", choices[i].process, NULL);

      g_assert_cmpuint (fnl_session_get_counts (session).game_frames, ==, choices[i].n_frames);
      g_assert_null (fnl_test_find_problem (session, "layer-chosen"));
    }

  g_assert_null (decode ("", "com.moles:8", &error));
  g_assert_error (error, FNL_ERROR, FNL_ERROR_INVALID_VALUE);
  g_assert_nonnull (strstr (error->message, ":8:StatusBar#2, com.moles:7:com.moles/Main#1"));
}

static void
test_own_frames (void)
{
  g_autoptr (FnlSession) session = decode (
      "1{60{1:1 4{1:7 2:7}}} 1{8:100 11{9:1 11:1 23'Frame'}} 1{8:160 11{9:2 11:1}}", NULL, NULL);
  g_autofree char *dump = fnl_test_dump_session (session, FNL_DUMP_FRAMES);

  g_assert_cmpstr (dump, ==, "game frame 0 100..160\n");
  g_assert_nonnull (strstr (fnl_test_find_problem (session, "layer-chosen")->message, "--process"));
}

static void
test_app_sample (void)
{
  g_autoptr (FnlSession) session = fnl_test_load_sample ("verdicts/android-app.pftrace.gz");
  g_autoptr (FnlFrameRate) rate = NULL;

  if (session == NULL)
    return;

  rate = fnl_frame_rate_new (session, FNL_RANGE_ALL, 0, 1);
  g_assert_cmpuint (rate->lengths.count, ==, 738);
  g_assert_cmpfloat_with_epsilon (rate->lengths.median / FNL_MILLISECOND, 6.15, 0.005);
  g_assert_cmpint (rate->lengths.max, ==, 75374308);
  g_assert_cmpuint (rate->n_missed_deadlines, ==, 16);
  g_assert_cmpfloat_with_epsilon (rate->mean, 114.6, 0.1);
}

void
add_frame_timeline_tests (void)
{
  g_test_add_func ("/frame-timeline/tracks", test_tracks);
  g_test_add_func ("/frame-timeline/rates", test_rates);
  g_test_add_func ("/frame-timeline/pause", test_pause);
  g_test_add_func ("/frame-timeline/choice", test_choice);
  g_test_add_func ("/frame-timeline/own-frames", test_own_frames);
  g_test_add_func ("/frame-timeline/app-sample", test_app_sample);
}
