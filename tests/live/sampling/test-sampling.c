/* Samples real processes, as a user without privileges. The choice of the method is tested here. */

#include "config.h"

#include "samples/fnl-tick-margin.h"
#include "test-sampling.h"

static FnlTestRun *
try_to_record (FnlTestPerf perf, const char *name, const char *arguments)
{
  g_autofree char *path = fnl_test_sampling_dup_path (name);
  g_autoptr (GSubprocess) recorder = fnl_test_sampling_start_record (perf, path, arguments);

  return fnl_test_sampling_finish (recorder);
}

static void
check_failure (const char *name, const char *arguments, const char *message)
{
  g_autoptr (FnlTestRun) run = try_to_record (FNL_TEST_PERF_REFUSED, name, arguments);

  g_assert_cmpint (run->status, !=, 0);
  if (strstr (run->err, message) == NULL)
    g_error ("%s gave: %s", arguments, run->err);
}

static void
test_refusals (void)
{
  check_failure ("a.fnl", "--sample perf -- true", "perf_event_paranoid");
  check_failure ("a.fnl", "--sample often -- true", "auto, perf, timer or off");
  check_failure ("a.fnl", "--sample-rate 0 -- true", "from 10 to 10000");
  check_failure ("a.fnl", "--sample-rate 1e3 -- true", "from 10 to 10000");
  check_failure ("a.fnl", "--sample off -- true", "nothing was recorded");
  check_failure ("a.fnl", "--attach 2147483647", "There is no process");
  check_failure ("a.utrace", "--sample timer --listen-unreal 0", "as .fnl");
}

static void
test_missing_program (FnlTestPerf perf)
{
  g_autoptr (FnlTestRun) run = try_to_record (perf, "a.fnl", "-- ./no-such-program");

  g_assert_cmpint (run->status, !=, 0);
  g_assert_nonnull (strstr (run->err, "Cannot start no-such-program"));
}

static void
test_choice (FnlTestPerf perf)
{
  gboolean has_perf = fnl_test_sampling_has_perf (perf);
  g_autoptr (FnlTestRun) run = NULL;
  g_autofree char *path =
      fnl_test_sampling_record (perf, "--sample-rate 200 -- " PROGRAM " spin", &run);
  g_autoptr (FnlSession) session = fnl_test_load (path);
  g_autofree char *caveat = fnl_tick_margin_dup_caveat (session, FNL_RANGE_ALL, NULL, 0);

  fnl_test_assert_dump_has (
      session, FNL_DUMP_SUMMARY,
      LINES (has_perf ? "detail Sampling=perf, 200 Hz\n" : "detail Sampling=timer, 200 Hz\n"));
  g_assert_cmpint (strstr (run->err, "perf_event_paranoid") == NULL, ==, has_perf);
  g_assert_nonnull (strstr (run->err, "recorded without frames"));
  g_assert_cmpint (caveat == NULL, ==, has_perf);
  g_assert_cmpuint (session->frames[FNL_FRAME_GAME].end, ==, 0);

  /* The program uses 400 ms of CPU time. */
  g_assert_cmpfloat (get_running (session, "*"), >, 300);
  g_assert_cmpfloat (get_running (session, "*") / (double) fnl_samples_count (&session->samples),
                     >=, 5);
}

static void
test_chosen_timer (void)
{
  g_autoptr (FnlTestRun) run = NULL;
  g_autofree char *path =
      fnl_test_sampling_record (FNL_TEST_PERF_AS_IT_IS, "--sample timer -- true", &run);
  g_autoptr (FnlSession) session = fnl_test_load (path);

  fnl_test_assert_dump_has (session, FNL_DUMP_SUMMARY, LINES ("detail Sampling=timer, 1000 Hz\n"));
  g_assert_null (strstr (run->err, "perf_event_paranoid"));
  g_assert_false (has_problem (session, "sampler-not-loaded"));
}

/* The recorder has the variable from the user's shell. The inner shell preloads libc itself, which
 * leaves the sampler no later library to call. */
static void
test_users_preload (void)
{
  g_autoptr (GSubprocessLauncher) launcher = fnl_test_sampling_new_launcher (FNL_TEST_PERF_REFUSED);
  const char *preload = "libm.so.6:libanl.so.1";
  g_autoptr (GSubprocess) recorder = NULL;
  g_autoptr (FnlTestRun) run = NULL;

  g_subprocess_launcher_setenv (launcher, "LD_PRELOAD", preload, TRUE);
  g_subprocess_launcher_setenv (launcher, "ASAN_OPTIONS", "verify_asan_link_order=0", TRUE);
  recorder = g_subprocess_launcher_spawn (
      launcher, NULL, CLI_PATH, "record", "-o", "a.fnl", "--", "sh", "-c",
      "LD_PRELOAD=libc.so.6:$LD_PRELOAD env true && echo $LD_PRELOAD", NULL);
  run = fnl_test_sampling_finish (recorder);

  g_assert_nonnull (strstr (run->out, preload));
  g_assert_true (g_str_has_suffix (run->out, "libfenceline-sampler.so\n"));
}

int
main (int argc, char **argv)
{
  fnl_test_init (&argc, &argv);

  g_test_add_func ("/sampling/refusals", test_refusals);
  g_test_add_func ("/sampling/chosen-timer", test_chosen_timer);
  g_test_add_func ("/sampling/users-preload", test_users_preload);
  add_for_both ("choice", test_choice);
  add_for_both ("missing-program", test_missing_program);
  test_sampling_add_program_tests ();
  test_sampling_add_game_tests ();
  test_sampling_add_weight_tests ();

  return g_test_run ();
}
