/* What sampling costs a program and its recording, and whether it agrees with Linux's perf. */

#include "config.h"

#include <math.h>
#include <sched.h>

#include "fnl-bench.h"
#include "fnl-test-game.h"
#include "fnl-test-sampling.h"
#include "fnl-test-vulkan.h"
#include "fnl/fnl-framer.h"

#define N_ROUNDS 21
#define N_FRAMES "1000"

/* Shares of samples may differ by this many standard errors. */
#define MAX_DEVIATION 4

#define PERF_RECORD                                                                                \
  "perf record -q -e task-clock:u -c 1000000 --call-graph dwarf --user-callchains -o perf.data "
#define RECORD "'" CLI_PATH "' record -o run.fnl "
#define PROGRAM "'" SAMPLED_PROGRAM_PATH "' "

/* Takes the demo's path, and prints the seconds that it runs. The layer and the trace library stay
 * off, so that only sampling is measured. */
#define TIMED_DEMO                                                                                 \
  "env -u FENCELINE_CONNECT FENCELINE_DISABLE_LAYER=1 bash -c 'TIMEFORMAT=%R; { time \"$0\" --headless --frames 50 --no-gpu-trace >/dev/null; } 2>&1' "

typedef struct
{
  const char *command;
  gboolean has_steps;  /* it runs the three functions whose self times are compared */
  gboolean has_rhythm; /* which may be in step with the kernel's tick, on which timers fire */

  /* A virtual machine's core can get slower whenever another one wakes up, which Fenceline's do 500
   * times a second. This keeps the other cores awake in every run, as a game's own threads would.
   */
  gboolean wakes_cores;
} Work;

static const char *const functions[] = { "large_step", "medium_step", "small_step" };
#define N_FUNCTIONS G_N_ELEMENTS (functions)

typedef enum
{
  WAY_ALONE,
  WAY_LINUX_PERF,
  WAY_PERF_EVENTS,
  WAY_TIMERS,
  N_WAYS,
} Way;

typedef struct
{
  double slowdowns[N_ROUNDS]; /* against the unsampled run of the same round */
  double samples[N_FUNCTIONS];
} Results;

static char *
run (const char *command)
{
  g_autoptr (GSubprocessLauncher) launcher =
      fnl_test_sampling_new_launcher (FNL_TEST_PERF_AS_IT_IS);
  g_autoptr (GSubprocess) process =
      g_subprocess_launcher_spawn (launcher, NULL, "sh", "-c", command, NULL);
  g_autoptr (FnlTestRun) result = fnl_test_sampling_finish (process);

  if (result->status != 0)
    g_error ("%s: %s", command, result->err);
  return g_steal_pointer (&result->out);
}

static FnlSession *
load_recording (void)
{
  g_autofree char *path = fnl_test_sampling_dup_path ("run.fnl");

  return fnl_test_load (path);
}

static void
count_leaf (Results *results, const char *name)
{
  for (guint i = 0; i < N_FUNCTIONS; i++)
    results->samples[i] += g_str_has_suffix (name, functions[i]);
}

static void
count_samples (Way way, Results *results)
{
  if (way == WAY_LINUX_PERF)
    {
      g_autofree char *text = run ("perf script -G --no-inline -F ip,sym");
      g_auto (GStrv) lines = g_strsplit (text, "\n", -1);

      for (guint i = 0; lines[i] != NULL; i++)
        count_leaf (results, lines[i]);
    }
  else if (way != WAY_ALONE)
    {
      g_autoptr (FnlSession) session = load_recording ();

      FNL_FOR_ALL (FnlSample, sample, &fnl_samples_get_thread (&session->samples, 0)->samples)
        count_leaf (results, fnl_samples_get_leaf (&session->samples, sample->stack)->name);
    }
}

static void
report_slowdown (const char *what, Results *ours, Results *perf)
{
  /* Finding a spread sorts the values, which the quartiles need. */
  fnl_bench_report_ratio (what, fnl_bench_find_spread (ours->slowdowns, N_ROUNDS).median,
                          fnl_bench_find_spread (perf->slowdowns, N_ROUNDS).median, "times", 1);
  g_print ("#   quartiles %.3f to %.3f; under perf %.3f to %.3f\n", ours->slowdowns[N_ROUNDS / 4],
           ours->slowdowns[N_ROUNDS * 3 / 4], perf->slowdowns[N_ROUNDS / 4],
           perf->slowdowns[N_ROUNDS * 3 / 4]);
}

/* Returns the largest difference between the shares, in standard errors. */
static double
compare_shares (const char *what, const Results *ours, const Results *perf)
{
  double n_ours = 0, n_perf = 0, largest = 0;

  for (guint i = 0; i < N_FUNCTIONS; i++)
    {
      n_ours += ours->samples[i];
      n_perf += perf->samples[i];
    }

  for (guint i = 0; i < N_FUNCTIONS; i++)
    {
      double share = ours->samples[i] / n_ours, expected = perf->samples[i] / n_perf;
      double error = sqrt (expected * (1 - expected) * (1 / n_ours + 1 / n_perf));

      g_print ("# %s: %s has %.1f%% of %.0f samples; in perf %.1f%% of %.0f; standard error %.1f\n",
               what, functions[i], 100 * share, n_ours, 100 * expected, n_perf, 100 * error);
      largest = fmax (largest, fabs (share - expected) / error);
    }

  fnl_bench_report_limit (what, largest, "standard errors", MAX_DEVIATION);

  return largest;
}

/* Runs only when its core has nothing else to do. */
static gpointer
keep_core_awake (gpointer is_done)
{
  g_assert_no_errno (sched_setscheduler (0, SCHED_IDLE, &(struct sched_param){ 0 }));
  while (!g_atomic_int_get ((int *) is_done))
    continue;

  return NULL;
}

/* The program times its own fixed work, so the profilers' start and end do not count. */
static void
bench_against_perf (gconstpointer data)
{
  static const char *const commands[N_WAYS] = {
    [WAY_ALONE] = "",
    [WAY_LINUX_PERF] = PERF_RECORD,
    [WAY_PERF_EVENTS] = RECORD "--sample perf -- ",
    [WAY_TIMERS] = RECORD "--sample timer -- ",
  };
  Results results[N_WAYS] = { 0 };
  const Work *work = data;
  g_autoptr (GPtrArray) wakers = g_ptr_array_new ();
  int is_done = FALSE;
  double with_events, with_timers;

  if (!fnl_test_sampling_has_perf (FNL_TEST_PERF_AS_IT_IS))
    {
      g_test_skip ("This system refuses perf events");
      return;
    }

  for (guint i = 1; work->wakes_cores && i < g_get_num_processors (); i++)
    g_ptr_array_add (wakers, g_thread_new ("waker", keep_core_awake, &is_done));

  for (guint round = 0; round < N_ROUNDS; round++)
    {
      double times[N_WAYS];

      for (guint i = 0; i < N_WAYS; i++)
        {
          Way way = (round + i) % N_WAYS;
          g_autofree char *command = g_strconcat (commands[way], work->command, NULL);
          g_autofree char *output = run (command);

          times[way] = g_ascii_strtod (output, NULL);
          if (work->has_steps)
            count_samples (way, &results[way]);
        }
      for (Way way = 0; way < N_WAYS; way++)
        results[way].slowdowns[round] = times[way] / times[WAY_ALONE];
    }

  g_atomic_int_set (&is_done, TRUE);
  for (guint i = 0; i < wakers->len; i++)
    g_thread_join (wakers->pdata[i]);

  report_slowdown ("slowdown with perf events, against perf record", &results[WAY_PERF_EVENTS],
                   &results[WAY_LINUX_PERF]);
  report_slowdown ("slowdown with timers, against perf record", &results[WAY_TIMERS],
                   &results[WAY_LINUX_PERF]);
  if (!work->has_steps)
    return;

  with_events = compare_shares ("perf events", &results[WAY_PERF_EVENTS], &results[WAY_LINUX_PERF]);
  with_timers = compare_shares ("timers", &results[WAY_TIMERS], &results[WAY_LINUX_PERF]);

  g_assert_cmpfloat (with_events, <=, MAX_DEVIATION);
  if (!work->has_rhythm)
    g_assert_cmpfloat (with_timers, <=, MAX_DEVIATION);
}

static gboolean
measure_block (const FnlFramedBlock *block, gpointer total, GError **error)
{
  if (block->header.type == FNL_WIRE_BLOCK_SAMPLES)
    *(double *) total += FNL_WIRE_BLOCK_HEADER_SIZE + block->header.stored_size;

  return TRUE;
}

/* The size is that of all the sampler's blocks: with stacks, names, thread states and waits. */
static void
bench_size (void)
{
  static const FnlFramerFuncs funcs = { measure_block };
  g_autofree char *arguments =
      g_strconcat ("-- ", FNL_TEST_PLANTED_GAME, " --frames " N_FRAMES, NULL);
  g_autofree char *path = fnl_test_sampling_record (FNL_TEST_PERF_AS_IT_IS, arguments, NULL);
  g_autoptr (GMappedFile) file = g_mapped_file_new (path, FALSE, NULL);
  g_autoptr (FnlSession) session = fnl_test_load (path);
  FnlSessionCounts counts = fnl_session_get_counts (session);
  double size = 0;
  g_autoptr (FnlFramer) framer = fnl_framer_new (&funcs, &size);

  g_assert_true (fnl_framer_feed (framer, (const guint8 *) g_mapped_file_get_contents (file),
                                  g_mapped_file_get_length (file), NULL));
  g_print ("# %" G_GUINT64_FORMAT " samples, %" G_GUINT64_FORMAT " context switches\n",
           counts.stack_samples, counts.context_switches);
  fnl_bench_report_limit ("a sample in the file, with all that the sampler adds",
                          size / (double) counts.stack_samples, "bytes", 16);
}

int
main (int argc, char **argv)
{
  g_autofree char *quoted = NULL, *demo = NULL;

  fnl_test_init (&argc, &argv);
  quoted = g_shell_quote (fnl_test_get_demo_path ());
  demo = g_strconcat (TIMED_DEMO, quoted, NULL);

  g_test_add_func ("/sampling/size", bench_size);
  g_test_add_data_func ("/sampling/against-perf/loop",
                        &(Work){ PROGRAM "steps", .has_steps = TRUE, .has_rhythm = TRUE },
                        bench_against_perf);
  g_test_add_data_func ("/sampling/against-perf/shuffled",
                        &(Work){ PROGRAM "shuffled-steps", .has_steps = TRUE }, bench_against_perf);
  g_test_add_data_func ("/sampling/against-perf/cores-awake",
                        &(Work){ PROGRAM "shuffled-steps", .has_steps = TRUE, .wakes_cores = TRUE },
                        bench_against_perf);
  g_test_add_data_func ("/sampling/against-perf/demo", &(Work){ demo }, bench_against_perf);
  return g_test_run ();
}
