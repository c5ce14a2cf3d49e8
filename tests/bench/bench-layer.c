/* What the Vulkan layer costs a game, while it records to a file. */

#include "config.h"

#include "fnl-bench.h"
#include "fnl-load.h"
#include "fnl-test-display.h"
#include "fnl-test-vulkan.h"

#include <signal.h>
#include <sys/wait.h>

#define SCENARIO_RUNS 3
#define DEMO_ROUNDS 15
#define ROUND_MILLISECONDS 2500
#define PILOT_FRAMES 50
#define WARM_UP_FRAMES 8
#define TURN (25 * G_TIME_SPAN_MILLISECOND)
#define DEMO_TARGET 1.02

/* Without so many at each end, the rounds hold the true median 96% of the time. */
#define ROUNDS_OUTSIDE 3

typedef enum
{
  PLAIN,
  LAYERED,
  SELF_TIMED, /* the demo writes timestamps itself, as an engine's own profiler does */
  N_SETUPS,
} Setup;

static const guint passes_per_frame[N_SETUPS] = { [LAYERED] = 19, [SELF_TIMED] = 12 };

/* In nanoseconds of CPU time, on the game's thread and in the whole process. */
typedef struct
{
  double submit[2][SCENARIO_RUNS];
  double pass[2][SCENARIO_RUNS];
} Costs;

static GStrv
dup_environment (FnlTestDriver driver, Setup setup)
{
  GStrv environment = fnl_test_vulkan_dup_environment (driver, FALSE);

  return setup == LAYERED ? fnl_test_vulkan_enable_layer (environment) : environment;
}

static FnlSession *
load (const char *path)
{
  g_autoptr (GError) error = NULL;
  FnlSession *session = fnl_load (path, NULL, NULL, NULL, &error);

  g_assert_no_error (error);
  for (guint64 i = 0; i < session->problems.end; i++)
    g_assert_cmpstr (fnl_paged_array_at (&session->problems, FnlProblem, i)->code, ==,
                     "approximate-gpu-clock");

  return session;
}

static void
measure_costs (Costs *costs, Setup setup, int round)
{
  g_autofree char *path = fnl_test_dup_scratch_path ("cost.fnl");
  g_auto (GStrv) environment = g_environ_setenv (dup_environment (FNL_TEST_DRIVER_LAVAPIPE, setup),
                                                 "FENCELINE_OUTPUT", path, TRUE);
  g_autoptr (FnlTestRun) run = fnl_test_run_in ((const char *[]){ SCENARIOS_PATH, "cost", NULL },
                                                (const char *const *) environment);
  double figures[2][3]; /* for empty submits and for full ones: the passes, and the two times */
  char *text = run->out;

  g_assert_cmpint (run->status, ==, 0);
  for (int i = 0; i < 6; i++)
    figures[i / 3][i % 3] = g_ascii_strtod (text, &text);

  for (int i = 0; i < 2; i++)
    {
      costs->submit[i][round] = figures[0][i + 1];
      costs->pass[i][round] = (figures[1][i + 1] - figures[0][i + 1]) / figures[1][0];
    }

  if (setup == LAYERED)
    {
      g_autoptr (FnlSession) session = load (path);

      g_assert_cmpuint (fnl_session_get_counts (session).gpu_spans, >=, figures[1][0]);
    }
}

static void
print_cost (const char *what, double layered_runs[SCENARIO_RUNS], double plain_runs[SCENARIO_RUNS])
{
  FnlBenchSpread layered =
      fnl_bench_scale (fnl_bench_find_spread (layered_runs, SCENARIO_RUNS), 1e-3);
  double plain = fnl_bench_find_spread (plain_runs, SCENARIO_RUNS).median * 1e-3;

  g_print ("%s: %.3g µs (%.3g to %.3g) added to %.3g µs, ratio %.3g\n", what,
           layered.median - plain, layered.min - plain, layered.max - plain, plain,
           layered.median / plain);
}

static void
bench_calls (void)
{
  Costs costs[N_SETUPS];

  for (int i = 0; i < SCENARIO_RUNS; i++)
    for (Setup setup = PLAIN; setup <= LAYERED; setup++)
      measure_costs (&costs[setup], setup, i);

  print_cost ("submit, CPU time of the game's thread", costs[LAYERED].submit[0],
              costs[PLAIN].submit[0]);
  print_cost ("pass, CPU time of the game's thread", costs[LAYERED].pass[0], costs[PLAIN].pass[0]);
  print_cost ("submit, CPU time of all threads, the driver's too", costs[LAYERED].submit[1],
              costs[PLAIN].submit[1]);
  print_cost ("pass, CPU time of all threads, the driver's too", costs[LAYERED].pass[1],
              costs[PLAIN].pass[1]);
}

/* A shared machine changes its speed by far more than 2% from one second to the next. So a demo of
 * each set-up is alive at once, and they take short turns: all meet the same machine. */
typedef struct
{
  Setup setup;
  guint n_frames;
  GPid process; /* 0 once it has ended */
  char *path;
  GArray *turns; /* of FnlRange, on the clock of its recording */
} Runner;

/* False if it has ended instead. */
static gboolean
pause_runner (const Runner *runner)
{
  int status;

  g_assert_no_errno (kill (runner->process, SIGSTOP));
  g_assert_no_errno (waitpid (runner->process, &status, WUNTRACED));
  g_assert_true (WIFSTOPPED (status) || status == 0);

  return WIFSTOPPED (status);
}

/* All record their CPU work. The one under the layer leaves all of its GPU work to that. */
static Runner
start_runner (FnlTestDriver driver, Setup setup, guint n_frames)
{
  g_autofree char *frames = g_strdup_printf ("--frames=%u", n_frames);
  const char *gpu_option = setup == SELF_TIMED ? NULL : "--no-gpu-trace";
  const char *argv[] = {
    fnl_test_get_demo_path (), "--headless", "--hitch-every=0", frames, gpu_option, NULL
  };
  g_autofree char *name = g_strdup_printf ("demo-%d.fnl", setup);
  Runner runner = { setup, n_frames, 0, fnl_test_dup_scratch_path (name),
                    g_array_new (FALSE, FALSE, sizeof (FnlRange)) };
  g_auto (GStrv) environment =
      g_environ_setenv (dup_environment (driver, setup), "FENCELINE_OUTPUT", runner.path, TRUE);
  g_autoptr (GError) error = NULL;

  g_spawn_async (NULL, (GStrv) argv, environment, G_SPAWN_DO_NOT_REAP_CHILD,
                 fnl_test_end_with_parent, NULL, &runner.process, &error);
  g_assert_no_error (error);
  g_assert_true (pause_runner (&runner));

  return runner;
}

static void
take_turn (Runner *runner)
{
  FnlRange turn = { g_get_monotonic_time () * 1000 };

  g_assert_no_errno (kill (runner->process, SIGCONT));
  g_usleep (TURN);
  if (!pause_runner (runner))
    runner->process = 0;

  turn.end = g_get_monotonic_time () * 1000;
  g_array_append_val (runner->turns, turn);
}

/* Returns the mean frame time, in milliseconds of its own turns. Every run draws the same frames.
 */
static double
finish_runner (Runner *runner)
{
  g_autoptr (FnlSession) session = load (runner->path);
  const FnlPagedArray *frames = &session->frames[FNL_FRAME_RENDER];
  FnlTime start = fnl_paged_array_at (frames, FnlFrame, WARM_UP_FRAMES)->start;
  FnlTime end = fnl_paged_array_at (frames, FnlFrame, runner->n_frames - 1)->start, total = 0;

  g_assert_cmpuint (fnl_session_get_counts (session).gpu_spans, ==,
                    passes_per_frame[runner->setup] * runner->n_frames);
  for (guint i = 0; i < runner->turns->len; i++)
    {
      const FnlRange *turn = &g_array_index (runner->turns, FnlRange, i);

      total += MAX (MIN (turn->end, end) - MAX (turn->start, start), 0);
    }

  g_array_unref (runner->turns);
  g_free (runner->path);

  return (double) total / 1e6 / (runner->n_frames - 1 - WARM_UP_FRAMES);
}

typedef struct
{
  double times[N_SETUPS];
} Round;

static Round
run_round (FnlTestDriver driver, guint n_frames)
{
  Runner runners[N_SETUPS];
  Round round;

  for (Setup setup = 0; setup < N_SETUPS; setup++)
    runners[setup] = start_runner (driver, setup, n_frames);

  for (int i = 0, n_ended = 0; n_ended < N_SETUPS; i = (i + 1) % N_SETUPS)
    if (runners[i].process != 0)
      {
        take_turn (&runners[i]);
        n_ended += runners[i].process == 0;
      }

  for (Setup setup = 0; setup < N_SETUPS; setup++)
    round.times[setup] = finish_runner (&runners[setup]);

  return round;
}

static double
get_ratio (const Round *round, Setup setup)
{
  return round->times[setup] / round->times[PLAIN];
}

static int
compare_rounds (gconstpointer a, gconstpointer b, gpointer data)
{
  double first = get_ratio (a, GPOINTER_TO_INT (data)),
         second = get_ratio (b, GPOINTER_TO_INT (data));

  return (first > second) - (first < second);
}

/* Returns the median round. */
static Round
print_spread (const char *what, Round rounds[DEMO_ROUNDS], Setup setup)
{
  qsort_r (rounds, DEMO_ROUNDS, sizeof *rounds, compare_rounds, GINT_TO_POINTER (setup));
  g_print ("%s: median ratio %.3f, 96%% interval %.3f to %.3f\n", what,
           get_ratio (&rounds[DEMO_ROUNDS / 2], setup), get_ratio (&rounds[ROUNDS_OUTSIDE], setup),
           get_ratio (&rounds[DEMO_ROUNDS - 1 - ROUNDS_OUTSIDE], setup));

  return rounds[DEMO_ROUNDS / 2];
}

static void
bench_demo (gconstpointer data)
{
  FnlTestDriver driver = GPOINTER_TO_INT (data);
  Round rounds[DEMO_ROUNDS], median;

  /* This also fills the driver's cache of shaders. */
  double pace = run_round (driver, PILOT_FRAMES).times[PLAIN];
  guint n_frames = MAX (PILOT_FRAMES, (guint) (ROUND_MILLISECONDS / pace));

  for (int i = 0; i < DEMO_ROUNDS; i++)
    rounds[i] = run_round (driver, n_frames);

  g_print ("%d rounds of %u frames\n", DEMO_ROUNDS, n_frames);
  print_spread ("with the demo's own timestamps", rounds, SELF_TIMED);
  median = print_spread ("under the layer", rounds, LAYERED);
  fnl_bench_report_ratio ("demo frame time under the layer, statistics off", median.times[LAYERED],
                          median.times[PLAIN], "ms", DEMO_TARGET);
}

int
main (int argc, char **argv)
{
  fnl_test_init (&argc, &argv);
  g_test_add_func ("/layer/calls", bench_calls);

  if (fnl_test_vulkan_get_chosen_driver () != NULL)
    g_test_add_data_func ("/layer/demo/chosen", GINT_TO_POINTER (FNL_TEST_DRIVER_LAVAPIPE),
                          bench_demo);
  else
    {
      g_test_add_data_func ("/layer/demo/lavapipe", GINT_TO_POINTER (FNL_TEST_DRIVER_LAVAPIPE),
                            bench_demo);
      fnl_test_vulkan_add_data_func (FNL_TEST_DRIVER_THREE_QUEUES, "/layer/demo/swiftshader",
                                     GINT_TO_POINTER (FNL_TEST_DRIVER_THREE_QUEUES), bench_demo);
    }

  return g_test_run ();
}
