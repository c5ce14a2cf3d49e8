/* What the Vulkan layer costs a game, on lavapipe, while it records to a file. */

#include "config.h"

#include "fnl-bench.h"
#include "fnl-load.h"
#include "fnl-test-vulkan.h"

#define SCENARIO_RUNS 5
#define DEMO_RUNS 9
#define DEMO_FRAMES 150
#define DEMO_TARGET 1.02

enum
{
  PLAIN,
  LAYERED,
  N_SETUPS,
};

/* In nanoseconds of CPU time, on the game's thread and in the whole process. */
typedef struct
{
  double submit[2];
  double pass[2];
} Costs;

static GStrv
dup_environment (int setup)
{
  GStrv environment = fnl_test_vulkan_dup_environment (FNL_TEST_DRIVER_LAVAPIPE, FALSE);

  return setup == LAYERED ? fnl_test_vulkan_enable_layer (environment) : environment;
}

static FnlSession *
load (const char *path)
{
  g_autoptr (GError) error = NULL;
  FnlSession *session = fnl_load (path, NULL, NULL, NULL, &error);

  g_assert_no_error (error);
  g_assert_cmpuint (fnl_paged_array_length (&session->problems), ==, 0);

  return session;
}

static void
lower_costs (Costs *best, int setup)
{
  g_autofree char *path = fnl_test_dup_scratch_path ("cost.fnl");
  g_auto (GStrv) environment =
      g_environ_setenv (dup_environment (setup), "FENCELINE_OUTPUT", path, TRUE);
  g_autoptr (FnlTestRun) run = fnl_test_run_in ((const char *[]){ SCENARIOS_PATH, "cost", NULL },
                                                (const char *const *) environment);
  double figures[2][3]; /* for empty submits and for full ones: the passes, and the two times */
  char *text = run->out;

  g_assert_cmpint (run->status, ==, 0);
  for (int i = 0; i < 6; i++)
    figures[i / 3][i % 3] = g_ascii_strtod (text, &text);

  for (int i = 0; i < 2; i++)
    {
      best->submit[i] = MIN (best->submit[i], figures[0][i + 1]);
      best->pass[i] = MIN (best->pass[i], (figures[1][i + 1] - figures[0][i + 1]) / figures[1][0]);
    }

  if (setup == LAYERED)
    {
      g_autoptr (FnlSession) session = load (path);

      g_assert_cmpuint (fnl_session_get_counts (session).gpu_spans, >=, figures[1][0]);
    }
}

static void
print_cost (const char *what, double layered, double plain)
{
  g_print ("%s: %.3g µs added to %.3g µs, ratio %.3g\n", what, (layered - plain) / 1000,
           plain / 1000, layered / plain);
}

static void
bench_calls (void)
{
  Costs costs[N_SETUPS];

  costs[PLAIN] = costs[LAYERED] =
      (Costs){ { G_MAXDOUBLE, G_MAXDOUBLE }, { G_MAXDOUBLE, G_MAXDOUBLE } };
  for (int i = 0; i < SCENARIO_RUNS * N_SETUPS; i++)
    lower_costs (&costs[i % N_SETUPS], i % N_SETUPS);

  print_cost ("submit, CPU time of the game's thread", costs[LAYERED].submit[0],
              costs[PLAIN].submit[0]);
  print_cost ("pass, CPU time of the game's thread", costs[LAYERED].pass[0], costs[PLAIN].pass[0]);
  print_cost ("submit, CPU time of all threads, the driver's too", costs[LAYERED].submit[1],
              costs[PLAIN].submit[1]);
  print_cost ("pass, CPU time of all threads, the driver's too", costs[LAYERED].pass[1],
              costs[PLAIN].pass[1]);
}

static int
compare_doubles (gconstpointer a, gconstpointer b)
{
  return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}

static double
get_median (double *values, gsize count)
{
  qsort (values, count, sizeof *values, compare_doubles);

  return values[count / 2];
}

/* The median, in milliseconds. The demo reports no GPU work itself, so the layer does all it can.
 */
static double
measure_frame_time (int setup)
{
  g_auto (GStrv) environment = dup_environment (setup);
  g_autofree char *path =
      fnl_test_record_demo_in ((const char *const *) environment,
                               "--no-gpu-trace --size 640x360 --frames " G_STRINGIFY (DEMO_FRAMES));
  g_autoptr (FnlSession) session = load (path);
  double lengths[DEMO_FRAMES];

  g_assert_cmpuint (fnl_session_get_counts (session).gpu_queues, ==, setup == LAYERED);
  for (guint i = 0; i < DEMO_FRAMES; i++)
    {
      const FnlFrame *frame = fnl_paged_array_get (&session->frames[FNL_FRAME_RENDER], i);

      lengths[i] = (double) (frame->end - frame->start) / 1e6;
    }

  return get_median (lengths, DEMO_FRAMES);
}

static void
bench_demo (void)
{
  double times[N_SETUPS][DEMO_RUNS];

  for (int run = 0; run < DEMO_RUNS; run++)
    for (int setup = 0; setup < N_SETUPS; setup++)
      times[setup][run] = measure_frame_time (setup);

  fnl_bench_report_ratio ("demo frame time under the layer, statistics off",
                          get_median (times[LAYERED], DEMO_RUNS),
                          get_median (times[PLAIN], DEMO_RUNS), "ms", DEMO_TARGET);
}

int
main (int argc, char **argv)
{
  fnl_test_init (&argc, &argv);
  g_test_add_func ("/layer/calls", bench_calls);
  g_test_add_func ("/layer/demo", bench_demo);

  return g_test_run ();
}
