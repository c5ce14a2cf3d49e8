/* What the OpenGL library costs a game on llvmpipe while it records to a file, and what it costs a
 * program that uses no OpenGL. */

#include "config.h"

#include "fnl-bench.h"
#include "fnl-load.h"
#include "fnl-test-display.h"
#include "fnl-test.h"

#define ROUNDS 15
#define N_WARM_UP_FRAMES 10 /* that the game draws before it measures */
#define N_STARTS 300

typedef struct
{
  const char *what;
  const char *n_frames;
  const char *n_groups;
  const char *n_triangles; /* of each group, or of a frame without groups */
  double target;
} Scene;

static GStrv
dup_environment (gboolean preloads)
{
  GStrv environment = g_environ_setenv (g_get_environ (), "LIBGL_ALWAYS_SOFTWARE", "1", FALSE);

  return preloads ? g_environ_setenv (environment, "LD_PRELOAD", PRELOAD_PATH, TRUE) : environment;
}

/* In milliseconds. */
static double
measure_frame (const Scene *scene, gboolean preloads)
{
  static const char game[] = PROGRAMS_DIR "/game";
  g_autofree char *path = fnl_test_dup_scratch_path ("game.fnl");
  g_auto (GStrv) environment =
      g_environ_setenv (dup_environment (preloads), "FENCELINE_OUTPUT", path, TRUE);
  g_autoptr (FnlTestRun) run =
      fnl_test_run_in ((const char *[]){ game, "glx", "measure", scene->n_frames, scene->n_groups,
                                         scene->n_triangles, NULL },
                       (const char *const *) environment);

  g_assert_cmpint (run->status, ==, 0);
  if (preloads)
    {
      g_autoptr (FnlSession) session = fnl_load (path, NULL, NULL, NULL, NULL);
      FnlSessionCounts counts = fnl_session_get_counts (session);

      g_assert_cmpuint (counts.game_frames, ==, atoi (scene->n_frames) + N_WARM_UP_FRAMES);
      g_assert_cmpuint (counts.gpu_spans, ==, counts.game_frames * atoi (scene->n_groups));
    }

  return 1e3 * g_ascii_strtod (run->out, NULL);
}

/* The two take turns, so that both meet the same machine. */
static void
bench_scene (gconstpointer data)
{
  const Scene *scene = data;
  double times[2][ROUNDS];

  fnl_test_ensure_display ();
  for (int i = 0; i < 2 * ROUNDS; i++)
    times[i % 2][i / 2] = measure_frame (scene, i % 2);

  fnl_bench_report_spreads (scene->what, fnl_bench_find_spread (times[TRUE], ROUNDS),
                            fnl_bench_find_spread (times[FALSE], ROUNDS), "ms", scene->target);
}

static void
start_program (gpointer environment)
{
  g_autoptr (FnlTestRun) run = fnl_test_run_in ((const char *[]){ "true", NULL }, environment);

  g_assert_cmpint (run->status, ==, 0);
}

static void
bench_start (void)
{
  g_auto (GStrv) plain = dup_environment (FALSE), preloading = dup_environment (TRUE);
  FnlBenchSpread baseline = fnl_bench_time (N_STARTS, start_program, plain);

  fnl_bench_report_spreads (
      "running `true`", fnl_bench_scale (fnl_bench_time (N_STARTS, start_program, preloading), 1e3),
      fnl_bench_scale (baseline, 1e3), "ms", 1.25);
}

int
main (int argc, char **argv)
{
  static const Scene plain = { "a frame without groups", "30", "0", "50", 1.02 };
  static const Scene groups = { "a frame with 10 groups", "30", "10", "5", 1.10 };

  fnl_test_init (&argc, &argv);
  g_test_add_data_func ("/opengl/plain", &plain, bench_scene);
  g_test_add_data_func ("/opengl/groups", &groups, bench_scene);
  g_test_add_func ("/opengl/start", bench_start);

  return g_test_run ();
}
