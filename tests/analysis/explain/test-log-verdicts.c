/* Limiters and suspects from the columns of frame logs. */

#include "config.h"

#include "explain/fnl-explain.h"
#include "fnl-test-session.h"
#include "frames/fnl-frame-summary.h"
#include "scene.h"

#define N_USUAL_ROWS 20

#define PRESENTMON "Application,ProcessID,SwapChainAddress,"
#define GAME "moles.exe,1,0xA,"
#define BUSY_COLUMNS PRESENTMON "SyncInterval,MsBetweenPresents,MsCPUBusy,MsCPUWait,MsGPUBusy"
#define OLD_COLUMNS PRESENTMON "msBetweenPresents,msInPresentAPI,msGPUActive"
#define GENERATED_COLUMNS                                                                          \
  PRESENTMON "FrameType,CPUStartTime,FrameTime,CPUBusy,CPUWait,GPUBusy,DisplayedTime"
#define UNREAL_SERIES                                                                              \
  "EVENTS,FrameTime,Exclusive/GameThread/AI,Exclusive/GameThread/EventWait,GPU/Shadows,GPUTime"

typedef struct
{
  const char *name;
  const char *header;
  const char *usual; /* rows */
  const char *odd;   /* rows amid the usual ones */
  const char *limiters;
  const char *suspects; /* of the longest frame */
} Log;

static const Log logs[] = {
  { "gpu-bound", BUSY_COLUMNS, GAME "0,8,2,6,7.8\n", "", "GPU 40", "" },
  { "gpu-bound-at-100-fps", BUSY_COLUMNS, GAME "0,10,9.8,0.2,9.7\n", "", "GPU 40", "" },
  { "cpu-bound", BUSY_COLUMNS, GAME "0,10,9.3,0.7,3\n", GAME "0,50,49.3,0.7,3\n", "CPU 41",
    "MsCPUBusy CPU 40" },
  { "vsync", BUSY_COLUMNS, GAME "1,16.67,4,12.67,6\n", GAME "1,50,4,46,48\n",
    "Presentation and pacing 40; GPU 1", "MsGPUBusy GPU 42" },
  { "own-cap", BUSY_COLUMNS, GAME "0,7.09,7,0.09,3\n" GAME "0,7.1,7,0.1,4\n", "",
    "Presentation and pacing 80", "" },
  { "cpu-bound-beside-uneven-gpu", BUSY_COLUMNS, GAME "0,7.1,7,0.1,3\n" GAME "0,7.4,7.3,0.1,5\n",
    "", "CPU 80", "MsCPUBusy CPU 0.15" },
  { "stuck-in-present", BUSY_COLUMNS, GAME "0,9,8.5,0.5,3\n",
    GAME "0,9,8.5,80.5,3\n" GAME "0,89,8.5,0.5,3\n", "CPU 41; A present that blocks 1",
    "MsCPUWait CPU 80" },
  { "without-cpu-column", OLD_COLUMNS, GAME "9,0.5,2\n", "", "CPU 40", "" },
  { "without-busy-columns", PRESENTMON "MsBetweenPresents,MsInPresentAPI", GAME "9,0.5\n", "",
    "The trace cannot tell 40", "" },
  { "unreal-work", UNREAL_SERIES, ",9,8,1,2,3\n", "GC,49,48,1,2,3\n", "GameThread 41",
    "AI GameThread 40" },
  { "unreal-wait", UNREAL_SERIES, ",9,8,1,2,3\n", ",49,8,41,2,3\n",
    "GameThread 40; “GameThread” is not running 1", "EventWait GameThread 40" },
  { "unreal-late-gpu-time", UNREAL_SERIES, ",9,8,1,2,3\n",
    ",49,8,41,2,3\n,9,8,1,2,3\n,9,8,1,45,46\n", "GameThread 41; GPU 2",
    "Shadows GPU 43; EventWait GameThread 40" },
};

static FnlExplanation *
explain_worst (FnlSession *session)
{
  return fnl_explanation_new (session, fnl_frames_find_longest (session, FNL_RANGE_ALL),
                              FNL_RANGE_ALL, NULL, NULL, NULL);
}

static void
assert_limiters (FnlSession *session, const char *expected)
{
  g_autoptr (FnlFrameLimits) limits =
      fnl_frame_limits_new (session, FNL_RANGE_ALL, NULL, NULL, NULL);
  g_autoptr (FnlTable) shares = fnl_limiter_table_new (session, limits, FNL_RANGE_ALL);

  assert_table (shares, "name frames", expected);
}

static void
test_log (gconstpointer data)
{
  const Log *log = data;
  g_autoptr (GString) text = g_string_new (log->header);
  g_autoptr (FnlSession) session = NULL;
  g_autoptr (FnlExplanation) explanation = NULL;

  g_string_append_c (text, '\n');

  for (int i = 0; i <= 2 * N_USUAL_ROWS; i++)
    g_string_append (text, i == N_USUAL_ROWS ? log->odd : log->usual);

  session = fnl_test_decode_text (text->str);
  explanation = explain_worst (session);
  assert_limiters (session, log->limiters);
  assert_table (explanation->suspects, "name track excess_ns", log->suspects);
  g_assert_cmpint (explanation->verdict.chief.cause != FNL_CAUSE_NONE, ==, *log->odd != '\0');
}

/* Each rendered frame is shown twice, for half of its time. The GPU is busy for longer than one of
 * those halves, and still does not limit it. */
static void
test_generated_frames (void)
{
  g_autoptr (GString) text = g_string_new (GENERATED_COLUMNS "\n");
  g_autoptr (FnlSession) session = NULL;
  g_autoptr (FnlExplanation) explanation = NULL;

  for (int i = 0, time = 0; i < 2 * N_USUAL_ROWS; i++)
    {
      int length = i == N_USUAL_ROWS ? 100 : 20;

      g_string_append_printf (text, GAME "Application,%d,%d,%d,1,15,10\n", time, length,
                              length - 1);
      g_string_append_printf (text, GAME "AMD AFMF,%d,0,0,0,0,%d\n", time,
                              i + 1 == N_USUAL_ROWS ? 90 : 10);
      time += length;
    }

  session = fnl_test_decode_text (text->str);
  explanation = explain_worst (session);
  assert_limiters (session, "CPU 80");
  assert_table (explanation->suspects, "track excess_ns", "CPU 80");
}

static void
test_gpu_bound_sample (void)
{
  g_autoptr (FnlSession) session = fnl_test_load_sample ("verdicts/gpu-bound-log.csv");

  if (session != NULL)
    assert_limiters (session, "GPU 50");
}

static void
test_unreal_sample (void)
{
  g_autoptr (FnlSession) session = fnl_test_load_sample ("captures/unreal/example-unreal.csv");
  g_autoptr (FnlExplanation) explanation = NULL;

  if (session == NULL)
    return;

  explanation = explain_worst (session);
  g_assert_cmpint (explanation->verdict.number, ==, 420);
  g_assert_cmpstr (explanation->verdict.limit.thread, ==, "GameThread");
  g_assert_cmpstr (explanation->verdict.chief.name, ==, "AsyncLoading");
  g_assert_cmpfloat_with_epsilon (explanation->verdict.chief.excess, MS (38), MS (0.1));
  g_assert_cmpstr (explanation->verdict.next.name, ==, "GarbageCollection");
  g_assert_cmpfloat_with_epsilon (explanation->verdict.next.excess, MS (31.5), MS (0.1));
  assert_table (explanation->nearby, "kind text", "event [Streaming] Cave; event GC");
}

void
add_log_verdict_tests (void)
{
  for (gsize i = 0; i < G_N_ELEMENTS (logs); i++)
    {
      g_autofree char *path = g_strconcat ("/log-verdicts/", logs[i].name, NULL);

      g_test_add_data_func (path, &logs[i], test_log);
    }

  g_test_add_func ("/log-verdicts/generated-frames", test_generated_frames);
  g_test_add_func ("/log-verdicts/gpu-bound-sample", test_gpu_bound_sample);
  g_test_add_func ("/log-verdicts/unreal-sample", test_unreal_sample);
}
