/* Causes that the demo plants, on a real Vulkan driver, and the long frame of a real game. */

#include "config.h"

#include "explain/fnl-explain.h"
#include "fnl-load.h"
#include "fnl-test-session.h"
#include "fnl-test-vulkan.h"
#include "frames/fnl-frame-summary.h"
#include "scene.h"

typedef struct
{
  const char *plant;
  const char *suspect;
  const char *longest_step;
} Cause;

static const Cause causes[] = {
  { "slow-task", "Find paths", "Find paths" },
  { "heavy-pass", "Bloom", "Bloom" },
  { "late-submit", "Check scene", "Check scene" },
  { "fence-stall", "Not yet signalling “Streamed”", "Not yet signalling “Streamed”" },
};

static FnlSession *
record (const char *arguments)
{
  g_autofree char *path = fnl_test_record_demo (FNL_TEST_DRIVER_LAVAPIPE, arguments);
  g_autoptr (GError) error = NULL;
  FnlSession *session = fnl_load (path, NULL, NULL, NULL, &error);

  g_assert_no_error (error);

  return session;
}

static FnlExplanation *
explain_worst (FnlSession *session, FnlRange range)
{
  return fnl_explanation_new (session, fnl_frames_find_longest (session, range), range, NULL, NULL,
                              NULL);
}

static const char *
get_longest_step (const FnlExplanation *explanation)
{
  g_autoptr (GArray) rows = fnl_table_list_rows (explanation->steps, NULL, 1, TRUE);

  return table_get (explanation->steps, g_array_index (rows, guint, 0), "name").text;
}

/* The driver compiles its shaders in the first frames, which are left out. */
static FnlRange
get_range_from (const FnlSession *session, guint64 frame)
{
  return (FnlRange){ fnl_frames_get_range (session, FNL_FRAME_GAME, frame).start, FNL_TIME_LIMIT };
}

static void
test_planted (gconstpointer data)
{
  const Cause *cause = data;
  g_autofree char *arguments =
      g_strdup_printf ("--frames 16 --plant-every 10 --plant-ms 600 --plant %s", cause->plant);
  g_autoptr (FnlSession) session = record (arguments);
  g_autoptr (FnlExplanation) explanation = explain_worst (session, get_range_from (session, 8));
  g_autofree char *verdict = fnl_verdict_dup_text (&explanation->verdict);

  g_test_message ("%s", verdict);
  g_assert_cmpstr (table_get (explanation->suspects, 0, "name").text, ==, cause->suspect);
  g_assert_cmpstr (get_longest_step (explanation), ==, cause->longest_step);
  g_assert_nonnull (strstr (verdict, cause->suspect));
}

static void
test_frame_cap (void)
{
  g_autoptr (FnlSession) session = record ("--frames 9 --plant frame-cap --plant-ms 250");
  g_autoptr (FnlFrameLimits) limits =
      fnl_frame_limits_new (session, FNL_RANGE_ALL, NULL, NULL, NULL);
  g_autoptr (FnlTable) shares =
      fnl_limiter_table_new (session, limits, get_range_from (session, 5));

  g_assert_cmpstr (table_get (shares, 0, "limiter").text, ==, "pacing");
}

static void
test_unreal_sample (void)
{
  g_autoptr (FnlSession) session = fnl_test_load_sample ("unreal/ue58-game.utrace");
  g_autoptr (FnlExplanation) explanation = NULL;

  if (session == NULL)
    return;

  explanation = explain_worst (session, FNL_RANGE_ALL);
  g_assert_cmpint (explanation->verdict.length / FNL_MILLISECOND, ==, 164);
  g_assert_cmpstr (explanation->verdict.limit.thread, ==, "GameThread");
  g_assert_cmpstr (table_get (explanation->suspects, 0, "name").text, ==,
                   "FPythonScriptPlugin::EvalString");
  g_assert_nonnull (strstr (table_get (explanation->suspects, 0, "path").text, "init_unreal.py"));
  g_assert_cmpstr (table_get (explanation->suspects, 1, "name").text, ==,
                   "FWindowsPlatformSplash::Hide");
  g_assert_cmpfloat (table_get (explanation->suspects, 0, "excess_ns").number
                         + table_get (explanation->suspects, 1, "excess_ns").number,
                     >,
                     0.95 * (double) (explanation->verdict.length - explanation->verdict.median));
}

void
add_cause_tests (void)
{
  for (gsize i = 0; i < G_N_ELEMENTS (causes); i++)
    {
      g_autofree char *path = g_strconcat ("/causes/", causes[i].plant, NULL);

      g_test_add_data_func (path, &causes[i], test_planted);
    }

  g_test_add_func ("/causes/frame-cap", test_frame_cap);
  g_test_add_func ("/causes/unreal-sample", test_unreal_sample);
}
