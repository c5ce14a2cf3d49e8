/* The JSON that CapFrameX saves. */

#include "config.h"

#include "fnl-test-sheet.h"
#include "frames/fnl-frame-rate.h"
#include "readers.h"

/* An apostrophe stands for a quote. */
#define CAPTURE(runs)                                                                              \
  "{'Hash':'0','Info':{'GameName':'Moles \\u00e9','GPU':null},'Runs':[" runs "]}"
#define RUN(columns) "{'Hash':'1','CaptureData':{" columns "},'SensorData':null}"

static FnlSession *
decode (const char *text)
{
  g_autofree char *json = dup_json (text);

  fnl_test_assert_chunks_change_nothing (json, strlen (json), 3);

  return fnl_test_decode_text (json);
}

static void
assert_dump (const FnlSession *session, FnlDumpParts parts, const char *expected)
{
  g_autofree char *dump = fnl_test_dump_session (session, parts);

  g_assert_cmpstr (dump, ==, expected);
}

static void
test_runs (void)
{
  g_autoptr (FnlSession) session = decode ("\xef\xbb\xbf" CAPTURE (RUN (
      "'TimeInSeconds':[0,0.01,0.03],'MsBetweenPresents':[10,-1,20],'GpuActive':[7,8,'NaN'],'MsUntilRenderComplete':[0,0,0],"
      "'PresentMode':[3,3,4],'Dropped':[false,false,true],'PcLatency':null,'VSync':[]") "," RUN ("'CpuActive':[4,-1844674407370955.2],'MsBetweenPresents':[5,6]")));
  const FnlKeyValue *game = fnl_paged_array_get (&session->frame_stats.metadata, 0);

  g_assert_cmpstr (session->format, ==, "capframex-json");
  g_assert_cmpstr (game->value, ==, "Moles é");
  assert_sheet (
      session, 0,
      "MsBetweenPresents: 10 20 5 6\nMsGPUBusy: 7 - - -\nDropped: 0 1 - -\nMsCPUBusy: - - 4 -\n"
      "event 1 PresentMode/Composed: Flip\nevent 2 Run 2\n");
  assert_dump (session, FNL_DUMP_PROBLEMS, "loss bad-frame-time x1\nnote wrapped-value x1\n");
}

static void
test_sensors (void)
{
  g_autoptr (FnlSession) session = decode (CAPTURE (
      "{'SensorData2':{'/gpu/0':{'Name':'GPU Core','Type':'Load','Values':[90,99]},'MeasureTime':{'Values':[0,0.004]}},"
      "'CaptureData':{'MsBetweenPresents':[10]}},"
      "{'CaptureData':{'MsBetweenPresents':[10]},'SensorData':{'MeasureTime':[0.001],'GpuPower':[120]}}"));
  g_autofree char *dump = fnl_test_dump_session (session, FNL_DUMP_COUNTERS);

  assert_sheet (session, 0, "MsBetweenPresents: 10 10\nevent 1 Run 2\n");
  g_assert_nonnull (strstr (dump, " 0 90\n 4000000 99\n"));
  g_assert_nonnull (strstr (dump, "Sensors/GPU Core (Load)"));
  g_assert_nonnull (strstr (dump, "Sensors/GpuPower\n 11000000 120\n"));
}

static void
test_generated_frames (void)
{
  g_autoptr (FnlSession) session = decode (CAPTURE (RUN (
      "'TimeInSeconds':[0,0],'MsBetweenPresents':[20,20],'MsBetweenDisplayChange':[9,11],'FrameType':['AMD AFMF','Application']")));

  assert_dump (
      session, FNL_DUMP_FRAMES,
      "game frame 0 0..9000000\ngame frame 1 9000000..20000000\nrender frame 0 0..20000000\n");
}

static void
test_failures (void)
{
  static const char *const cases[][2] = {
    { CAPTURE (""), "“Runs”" },
    { CAPTURE (RUN ("'MsBetweenPresents':[]")), "“Runs”" },
    { CAPTURE ("\n" RUN ("'Dropped':[true]")),
      "“MsBetweenPresents” is missing from the object at line 2" },
    { CAPTURE (RUN ("'MsBetweenPresents':[1,\n'fast']")),
      "“MsBetweenPresents” at line 2 should hold an array of numbers" },
    { CAPTURE (RUN ("'MsBetweenPresents':[1,2],\n'Dropped':[true]")),
      "“Dropped” at line 2 should hold one value for each frame" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *json = dup_json (cases[i][0]);
      g_autoptr (GError) error = NULL;

      g_assert_null (fnl_test_decode (json, strlen (json), 0, &error));
      if (strstr (error->message, cases[i][1]) == NULL)
        g_assert_cmpstr (error->message, ==, cases[i][1]);
    }
}

static void
test_cut (void)
{
  g_autoptr (FnlSession) session = decode (
      "{'Runs':[" RUN ("'MsBetweenPresents':[10]") ",{'CaptureData':{'MsBetweenPresents':[1,");

  assert_dump (session, FNL_DUMP_FRAMES | FNL_DUMP_PROBLEMS,
               "game frame 0 0..10000000\nloss truncated x1\n");
}

static void
test_sample (void)
{
  g_autoptr (FnlSession) session = fnl_test_load_sample ("verdicts/capframex-cyberpunk.json");
  g_autoptr (FnlFrameRate) rate = NULL;

  if (session == NULL)
    return;

  rate = fnl_frame_rate_new (session, FNL_RANGE_ALL, 0, 1);
  g_assert_cmpuint (rate->lengths.count, ==, 5017);
  g_assert_cmpfloat (rate->lengths.median, ==, 13317200);
  g_assert_cmpint (rate->lengths.p99, ==, 18762100);
  g_assert_cmpint (rate->lengths.max, ==, 62565700);
  g_assert_cmpuint (session->problems.end, ==, 0);
}

void
add_capframex_tests (void)
{
  g_test_add_func ("/capframex/runs", test_runs);
  g_test_add_func ("/capframex/sensors", test_sensors);
  g_test_add_func ("/capframex/generated-frames", test_generated_frames);
  g_test_add_func ("/capframex/failures", test_failures);
  g_test_add_func ("/capframex/cut", test_cut);
  g_test_add_func ("/capframex/sample", test_sample);
}
