/* Logs with generated frames, and logs that only look a little like them. */

#include "config.h"

#include "fnl-error.h"
#include "fnl-test-sheet.h"
#include "frames/fnl-frame-rate.h"
#include "frames/fnl-frame-summary.h"
#include "frames/fnl-hitches.h"
#include "readers.h"

#define IDS "Application,ProcessID,"
#define TYPED IDS "FrameType,TimeInMs,MsBetweenPresents,MsBetweenDisplayChange"
#define UNTYPED IDS "TimeInMs,MsBetweenPresents,MsBetweenDisplayChange"
#define N_REPEATS 20

typedef struct
{
  const char *name;
  const char *header;
  const char *rows; /* separated by blanks; "@" is a clock that moves on, "=" one that stays */

  /* The lengths in ms that each repeat of the rows gives. */
  const char *frames;
  const char *presented;
  const char *rendered;
} Case;

/* clang-format off */
static const Case cases[] = {
  { "zeros", IDS "FrameType,CPUStartTime,FrameTime,DisplayedTime", "Application,@,20,9 Intel_XeSS-FG,=,0,11", "9 11", "20", "20" },
  { "no-values", TYPED, "NewGenerator,@,NA,9 Application,=,20,11", "9 11", "20", "20" },
  { "repeats", TYPED, "AMD_AFMF,@,30,9 AMD_AFMF,=,30,10 Application,=,30,11", "9 10 11", "30", "30" },
  { "repeats-without-clock", IDS "FrameType,MsBetweenPresents,MsBetweenDisplayChange", "AMD_AFMF,20,9 Application,20,11", "9 11", "20", "20" },
  { "repeats-without-types", UNTYPED, "@,20,9 =,20,11", "9 11", "20", "20" },
  { "repeats-without-display", IDS "FrameType,TimeInMs,MsBetweenPresents", "AMD_AFMF,@,20 Application,=,20", "20", "20", "20" },
  { "own-presents", TYPED, "AMD_AFMF,@,10,10 Application,@,10,10", "10 10", "10 10", "20" },
  { "dropped", TYPED, "AMD_AFMF,@,20,NA Application,=,20,20", "20", "20", "20" },
  { "switched-on", TYPED, "Application,@,15,15 AMD_AFMF,@,20,10 Application,=,20,10", "15 10 10", "15 20", "15 20" },
  { "bursts", UNTYPED, "@,15.3,4 @,0.4,4.5 @,0.2,3.5 @,0.1,4", "4 4.5 3.5 4", "15.3 0.4 0.2 0.1", "16" },
  { "bursts-of-application-frames", TYPED, "Application,@,15.5,8 Application,@,0.5,8", "8 8", "15.5 0.5", "16" },
  { "bursts-of-zeros", UNTYPED, "@,16,8 =,0,8", "8 8", "16", "16" },
  { "loose-bursts", UNTYPED, "@,19.3,7.5 @,2.5,7.25 @,0.2,7.25", "7.5 7.25 7.25", "19.3 2.5 0.2", "22" },
  { "bursts-with-drops", UNTYPED, "@,15.5,8 @,0.5,8 @,15.5,8 @,0.5,8 @,15.5,0 @,0.5,16", "8 8 8 8 16", "15.5 0.5 15.5 0.5 15.5 0.5", "16 16 16" },
  { "multiplier", UNTYPED ",Frame Gen Multiplier", "@,7,8,3 @,9,8,3 @,8,8,3", "8 8 8", "7 9 8", "24" },

  { "plain/vsync", UNTYPED, "@,12,16 @,20,16", "12 20", "12 20", "" },
  { "plain/stopped-clock", TYPED, "Application,=,10,10", "10", "10", "" },
  { "plain/refill-after-hitch", UNTYPED, "@,47,16 @,0.5,16 @,0.5,16 @,16,16 @,16,16", "47 0.5 0.5 16 16", "47 0.5 0.5 16 16", "" },
  { "plain/outruns-display", UNTYPED, "@,14,16 @,1,0 @,1,0", "14 1 1", "14 1 1", "" },
  { "plain/uneven-display", IDS "FrameTime,DisplayedTime", "23,0.5 0.5,23", "23 0.5", "23 0.5", "" },
  { "plain/multiplier-of-one", UNTYPED ",Frame Gen Multiplier", "@,7,8,1 @,9,8,0", "7 9", "7 9", "" },
};
/* clang-format on */

static void
append_rows (GString *log, const char *pattern, guint n_repeats)
{
  g_auto (GStrv) rows = g_strsplit (pattern, " ", -1);
  gsize clock = log->len;

  for (guint repeat = 0; repeat < n_repeats; repeat++)
    for (char **row = rows; *row != NULL; row++)
      {
        g_string_append (log, "\ng.exe,1,");

        for (const char *c = *row; *c != '\0'; c++)
          if (*c == '@' || *c == '=')
            g_string_append_printf (log, "%" G_GSIZE_FORMAT, clock += *c == '@');
          else
            g_string_append_c (log, *c);
      }
}

static FnlSession *
decode (const GString *log, FnlFrameTime frame_time, GError **error)
{
  return fnl_test_decode_with_options (log->str, log->len,
                                       &(FnlReadOptions){ .frame_time = frame_time }, error);
}

static void
assert_lengths (const FnlSession *session, FnlFrameKind kind, const char *pattern, guint n_repeats)
{
  g_autoptr (GArray) lengths = fnl_frames_list_lengths (session, kind, FNL_RANGE_ALL);
  g_auto (GStrv) expected = g_strsplit (pattern, " ", -1);
  guint n = g_strv_length (expected);

  g_assert_cmpuint (lengths->len, ==, n * n_repeats);

  for (guint i = 0; n > 0 && i < lengths->len; i++)
    g_assert_cmpfloat_with_epsilon ((double) g_array_index (lengths, FnlTime, i) / FNL_MILLISECOND,
                                    g_ascii_strtod (expected[i % n], NULL), 1e-9);
}

static void
test_case (gconstpointer data)
{
  const Case *test = data;
  g_autoptr (GString) log = g_string_new (test->header);
  g_autoptr (FnlSession) session = NULL;
  g_autoptr (FnlSession) presented = NULL;

  append_rows (log, test->rows, N_REPEATS);
  session = fnl_test_decode_text (log->str);
  presented = decode (log, FNL_FRAME_TIME_PRESENTED, NULL);

  assert_lengths (session, FNL_FRAME_GAME, test->frames, N_REPEATS);
  assert_lengths (session, FNL_FRAME_RENDER, test->rendered, N_REPEATS);
  assert_lengths (presented, FNL_FRAME_GAME, test->presented, N_REPEATS);
  assert_lengths (presented, FNL_FRAME_RENDER, test->rendered, N_REPEATS);
  g_assert_cmpuint (session->problems.end, ==, *test->rendered != '\0');
  g_assert_false (fnl_session_is_lossy (session));
}

static guint
count_hitches (const FnlSession *session)
{
  g_autoptr (GArray) hitches =
      fnl_hitches_list (session, FNL_RANGE_ALL,
                        fnl_hitches_get_threshold (session, FNL_RANGE_ALL, FNL_DEFAULT_BUDGET));

  return hitches->len;
}

static void
test_real_hitch (void)
{
  g_autoptr (GString) log = g_string_new (UNTYPED);
  g_autoptr (FnlSession) session = NULL;

  append_rows (log, "@,23.4,8 @,0.4,8 @,0.2,8", N_REPEATS);
  append_rows (log, "@,115.4,100 @,0.4,8 @,0.2,8", 1);
  append_rows (log, "@,23.4,8 @,0.4,8 @,0.2,8", N_REPEATS);
  session = decode (log, FNL_FRAME_TIME_AUTO, NULL);

  g_assert_cmpuint (count_hitches (session), ==, 1);
  g_assert_cmpuint (fnl_session_get_counts (session).render_frames, ==, 2 * N_REPEATS + 1);
}

/* FrameView starts its log at any present of a burst. */
static void
test_start_in_burst (void)
{
  static const char *const headers[] = { UNTYPED ",Frame Gen Multiplier", UNTYPED ",Other" };
  static const char *const starts[] = { "@,0.5,6,3 @,0.2,6,3", "@,0.2,6,3" };

  for (gsize i = 0; i < 4; i++)
    {
      g_autoptr (GString) log = g_string_new (headers[i / 2]);
      g_autoptr (FnlSession) session = NULL;
      const FnlPagedArray *rendered;

      append_rows (log, starts[i % 2], 1);
      append_rows (log, "@,17.3,6,3 @,0.5,6,3 @,0.2,6,3", N_REPEATS);
      session = decode (log, FNL_FRAME_TIME_AUTO, NULL);
      rendered = &session->frames[FNL_FRAME_RENDER];

      assert_lengths (session, FNL_FRAME_RENDER, "18", N_REPEATS);
      g_assert_cmpint (fnl_paged_array_at (rendered, FnlFrame, 0)->start, ==,
                       (i % 2 == 0 ? 700 : 200) * FNL_MICROSECOND);
    }
}

/* A few regular bursts in a long log are chance. */
static void
test_rare_bursts (void)
{
  g_autoptr (GString) log = g_string_new (UNTYPED);
  g_autoptr (FnlSession) session = NULL;

  append_rows (log, "@,31.5,16 @,0.5,16", 10);
  append_rows (log, "@,16,16", 500);
  session = decode (log, FNL_FRAME_TIME_AUTO, NULL);

  g_assert_null (fnl_test_find_problem (session, "generated-frames"));
}

static void
test_series (void)
{
  g_autoptr (GString) log =
      g_string_new (IDS "FrameType,PresentMode,SyncInterval,FrameTime,GPUBusy,DisplayedTime");
  g_autoptr (FnlSession) displayed = NULL;
  g_autoptr (FnlSession) presented = NULL;

  append_rows (
      log,
      "Application,A,1,20,15,9 AMD_AFMF,A,1,0,0,11 Application,B,1,22,16,NA AMD_AFMF,B,1,0,0,22",
      1);
  displayed = decode (log, FNL_FRAME_TIME_AUTO, NULL);
  presented = decode (log, FNL_FRAME_TIME_PRESENTED, NULL);

  assert_sheet (
      displayed, 0,
      "SyncInterval: 1 1 1\nMsBetweenAppStart: 20 - -\nGPUBusy: 15 - -\nDisplayedTime: 9 11 22\n"
      "Generated: 0 1 1\nevent 2 PresentMode/B\n");
  assert_sheet (presented, 0,
                "SyncInterval: 1 1\nFrameTime: 20 22\nGPUBusy: 15 16\nDisplayedTime: 9 -\n"
                "Generated: 0 0\nevent 1 PresentMode/B\n");
}

static void
test_displayed_on_request (void)
{
  g_autoptr (GString) log = g_string_new (UNTYPED ",Dropped");
  g_autoptr (GString) bare = g_string_new (IDS "MsBetweenPresents\ng.exe,1,5\n");
  g_autoptr (FnlSession) session = NULL;
  g_autoptr (GError) error = NULL;

  append_rows (log, "@,5,0,1 @,11,16,0", N_REPEATS);
  session = decode (log, FNL_FRAME_TIME_DISPLAYED, NULL);
  assert_lengths (session, FNL_FRAME_GAME, "16", N_REPEATS);

  g_assert_null (decode (bare, FNL_FRAME_TIME_DISPLAYED, &error));
  g_assert_error (error, FNL_ERROR, FNL_ERROR_NO_DATA);
}

static void
test_samples (void)
{
  static const char *const samples[][3] = {
    { "verdicts/generated-rows-of-zero.csv", "10 10", "20" },
    { "verdicts/generated-rows-repeat.csv", "10 10", "20" },
    { "verdicts/generated-and-paced.csv", "8 8 8", "24" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (samples); i++)
    {
      g_autoptr (FnlSession) session = fnl_test_load_sample (samples[i][0]);
      g_autoptr (FnlFrameRate) rate = NULL;
      double rendered_length = g_ascii_strtod (samples[i][2], NULL);

      if (session == NULL)
        return;

      rate = fnl_frame_rate_new (session, FNL_RANGE_ALL, FNL_DEFAULT_BUDGET, 1);
      assert_lengths (session, FNL_FRAME_GAME, samples[i][1], 100);
      assert_lengths (session, FNL_FRAME_RENDER, samples[i][2], 100);
      g_assert_cmpint (fnl_range_length (session->extent), ==,
                       100 * rendered_length * FNL_MILLISECOND);
      g_assert_cmpfloat_with_epsilon (rate->low_1_percent,
                                      1000 / g_ascii_strtod (samples[i][1], NULL), 1e-9);
      g_assert_cmpfloat_with_epsilon (rate->rendered_mean, 1000 / rendered_length, 1e-9);
      g_assert_cmpuint (count_hitches (session), ==, 0);
    }
}

void
add_generation_tests (void)
{
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *path = g_strconcat ("/frame-generation/", cases[i].name, NULL);

      g_test_add_data_func (path, &cases[i], test_case);
    }

  g_test_add_func ("/frame-generation/real-hitch", test_real_hitch);
  g_test_add_func ("/frame-generation/start-in-burst", test_start_in_burst);
  g_test_add_func ("/frame-generation/rare-bursts", test_rare_bursts);
  g_test_add_func ("/frame-generation/series", test_series);
  g_test_add_func ("/frame-generation/displayed-on-request", test_displayed_on_request);
  g_test_add_func ("/frame-generation/samples", test_samples);
}
