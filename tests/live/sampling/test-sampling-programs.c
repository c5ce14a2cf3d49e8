/* Programs that do what makes sampling hard. Their work is a fixed amount of CPU time, so a busy
 * machine changes little; it can only add time, by keeping a virtual core from running. */

#include "config.h"

#include <signal.h>

#include "fnl/fnl-framer.h"
#include "sampled-program.h"
#include "test-sampling.h"

static void
check_spin (const FnlSession *session)
{
  double heavy = get_running (session, "*|_start;*;main;do_spin;heavy_work*");
  double light = get_running (session, "*|_start;*;main;do_spin;light_work*");

  g_assert_cmpfloat (heavy, >, 200);
  g_assert_cmpfloat (light, >, 50);
  g_assert_cmpfloat (heavy, >, 1.5 * light);
}

static void
test_spin (FnlTestPerf perf)
{
  g_autoptr (FnlSession) session = record_session (perf, "-- " PROGRAM " spin");

  check_spin (session);
  g_assert_cmpuint (session->n_tracks, ==, 1);
  g_assert_cmpfloat (get_runnable (session, FNL_RANGE_ALL, "sampled-program"), >, 300);
  g_assert_cmpfloat (get_running (session, "*KERNEL"), <, get_running (session, "*") / 2);
}

/* The child closes its descriptors, works, and goes on with exec. */
static void
test_family (FnlTestPerf perf)
{
  g_autoptr (FnlSession) session = record_session (perf, "-- " PROGRAM " family");

  check_spin (session);
  g_assert_cmpfloat (get_running (session, "*;main;do_family;child_work*"), >, 50);
  g_assert_cmpfloat (get_blocked (session, "*;main;do_family;*wait*"), >, 300);
  g_assert_cmpuint (session->n_tracks, ==, 2);
  g_assert_cmpint (
      (session->tracks[0]->info.group == NULL) + (session->tracks[1]->info.group == NULL), ==, 1);
}

/* Two threads take turns on one core, many times between two samples, and only one of them works in
 * the kernel. With a timer that they shared, the other would get part of that time. */
static void
test_relay (FnlTestPerf perf)
{
  g_autoptr (FnlSession) session = record_session (perf, "--sample-rate 200 -- " PROGRAM " relay");

  g_assert_cmpfloat (get_running (session, "sampled-program|*KERNEL"), <,
                     get_running (session, "Caller|*") / 4);
}

/* The program itself checks that no call is interrupted, and that it gets its own signals. */
static void
test_awkward (FnlTestPerf perf)
{
  g_autoptr (FnlSession) session = record_session (perf, "-- " PROGRAM " awkward");

  g_assert_cmpfloat (get_running (session, "*;do_awkward;light_work*"), >, 50);
  g_assert_cmpfloat (get_running (session, "*;do_awkward;work_between_calls*"), >, 100);
  g_assert_cmpfloat (get_running (session, "*work_on_full_stack*"), >, 50);
}

static gboolean
unpack_block (const FnlFramedBlock *block, gpointer unpacked, GError **error)
{
  g_autoptr (GByteArray) scratch = g_byte_array_new ();

  g_byte_array_append (unpacked, fnl_framed_block_unpack (block, scratch), block->header.size);
  return TRUE;
}

/* The file is a copy of the spool. */
static void
test_secret (FnlTestPerf perf)
{
  static const FnlFramerFuncs funcs = { unpack_block };
  g_autofree char *path = fnl_test_sampling_record (perf, "-- " PROGRAM " secret", NULL);
  g_autoptr (GByteArray) unpacked = g_byte_array_new ();
  g_autoptr (FnlFramer) framer = fnl_framer_new (&funcs, unpacked);
  g_autofree char *bytes = NULL;
  gsize size;

  g_assert_true (g_file_get_contents (path, &bytes, &size, NULL));
  g_assert_true (fnl_framer_feed (framer, (const guint8 *) bytes, size, NULL));
  g_assert_nonnull (memmem (unpacked->data, unpacked->len, "do_secret", strlen ("do_secret")));
  g_assert_null (memmem (unpacked->data, unpacked->len, SECRET, strlen (SECRET)));
}

static void
test_deep (FnlTestPerf perf)
{
  g_autoptr (FnlSession) session = record_session (perf, "-- " PROGRAM " deep");

  g_assert_cmpfloat (get_running (session, "*|CUT;recurse;recurse;*;light_work*"), >, 50);
  g_assert_cmpfloat (get_running (session, "*|recurse*"), ==, 0);
}

static void
test_plugins (FnlTestPerf perf)
{
  g_autoptr (FnlSession) session = record_session (perf, "-- " PROGRAM " plugins");

  g_assert_cmpfloat (get_running (session, "*;do_plugins;run_plugin;first_work*"), >, 50);
  g_assert_cmpfloat (get_running (session, "*;do_plugins;run_plugin;second_work*"), >, 50);
}

static void
test_crowd (FnlTestPerf perf)
{
  g_autoptr (FnlSession) session = record_session (perf, "-- " PROGRAM " crowd");

  g_assert_true (has_problem (session, "too-many-threads"));
  g_assert_cmpfloat (get_running (session, "*;do_crowd;do_spin;heavy_work*"), >, 0);
  g_assert_cmpfloat (get_blocked (session, "Idler|*;wait_for_ever;*pause*"), >, 0);

  /* A thread past the limit has its samples, and nothing is claimed of its states. */
  g_assert_cmpfloat (get_running (session, "Latecomer|*;come_late;child_work*"), >, 50);
  g_assert_cmpfloat (get_runnable (session, FNL_RANGE_ALL, "Latecomer"), ==, 0);
  g_assert_cmpfloat (get_blocked (session, "Latecomer|*"), ==, 0);
}

/* The program stops the recorder, and works 800 ms meanwhile. */
static void
test_lost (FnlTestPerf perf)
{
  g_autoptr (FnlSession) session = record_session (perf, "-- " PROGRAM " flood");

  g_assert_true (has_problem (session, "samples-lost"));
  g_assert_cmpfloat (get_running (session, "*;outrun_recorder;light_work*"), >, 100);
  g_assert_cmpfloat (get_running (session, "*do_spin;KERNEL"), <, 100);
  g_assert_cmpfloat (get_running (session, "*;outrun_recorder;KERNEL"), <, 100);
}

/* A child works, execs and exits while the recorder is stopped, and so cannot read its maps. */
static void
test_vanished (void)
{
  g_autoptr (FnlSession) session = record_session (FNL_TEST_PERF_REFUSED, "-- " PROGRAM " vanish");

  g_assert_true (has_problem (session, "stack-vanished"));
  g_assert_cmpfloat (get_running (session, "*|UNKNOWN"), >, 300);
  g_assert_cmpfloat (get_running (session, "*heavy_work*"), ==, 0);
}

/* The program would be killed if the timer sampler went on within its sandbox. */
static void
test_sandbox (void)
{
  g_autoptr (FnlSession) session = record_session (FNL_TEST_PERF_REFUSED, "-- " PROGRAM " sandbox");

  g_assert_true (has_problem (session, "process-sandboxed"));
  g_assert_cmpfloat (get_running (session, "*;do_sandbox;light_work*"), >, 50);
}

static void
test_no_timers (void)
{
  g_autoptr (FnlSession) session =
      record_session (FNL_TEST_PERF_REFUSED, "-- " PROGRAM " no-timers");

  g_assert_true (has_problem (session, "thread-without-timer"));
  g_assert_cmpfloat (get_running (session, "*child_work*"), ==, 0);
  g_assert_cmpfloat (get_running (session, "*;do_no_timers;light_work*"), >, 50);
}

static void
test_static (void)
{
  g_autoptr (FnlSession) session =
      record_session (FNL_TEST_PERF_REFUSED, "-- '" STATIC_PROGRAM_PATH "'");

  g_assert_true (has_problem (session, "sampler-not-loaded"));
  g_assert_cmpuint (fnl_samples_count (&session->samples), ==, 0);
}

static void
test_hidden (FnlTestPerf perf)
{
  g_autoptr (FnlSession) session = record_session (perf, "-- " PROGRAM " hide");

  g_assert_true (has_problem (session, "wait-stacks-denied"));
  g_assert_cmpfloat (get_blocked (session, "*do_hide*"), ==, 0);
}

static FnlSession *
attach_to (FnlTestPerf perf, const char *scenario, FnlTestRun **run)
{
  g_autoptr (GSubprocessLauncher) launcher = fnl_test_sampling_new_launcher (perf);
  g_autoptr (GSubprocess) program =
      g_subprocess_launcher_spawn (launcher, NULL, SAMPLED_PROGRAM_PATH, scenario, NULL);
  g_autofree char *arguments =
      g_strdup_printf ("--attach %s --duration 1s", g_subprocess_get_identifier (program));
  g_autofree char *path = NULL;
  char ready;

  g_assert_cmpint (
      g_input_stream_read (g_subprocess_get_stdout_pipe (program), &ready, 1, NULL, NULL), ==, 1);
  path = fnl_test_sampling_record (perf, arguments, run);

  g_subprocess_send_signal (program, SIGTERM);
  g_subprocess_wait (program, NULL, NULL);
  g_assert_cmpint (g_subprocess_get_term_sig (program), ==, SIGTERM);
  return fnl_test_load (path);
}

static void
test_attach (FnlTestPerf perf)
{
  g_autoptr (FnlTestRun) run = NULL;
  g_autoptr (FnlSession) session = attach_to (perf, "forever", &run);
  gboolean has_perf = fnl_test_sampling_has_perf (perf);

  g_assert_cmpint (get_running (session, "*;main;do_forever;light_work*") > 0, ==, has_perf);
  g_assert_cmpint (strstr (run->err, "Only thread states") == NULL, ==, has_perf);
  g_assert_cmpfloat (get_runnable (session, FNL_RANGE_ALL, "sampled-program"), >,
                     10 * get_runnable (session, FNL_RANGE_ALL, "Idler"));

  /* Yama may keep the memory of a process from all but its ancestors. */
  g_assert_cmpint (get_blocked (session, "Idler|*;wait_for_ever;*pause*") > 0, !=,
                   has_problem (session, "wait-stacks-denied"));
}

static void
test_attach_crowd (FnlTestPerf perf)
{
  g_autoptr (FnlSession) session = attach_to (perf, "crowd-forever", NULL);

  g_assert_true (has_problem (session, "too-many-threads"));
  g_assert_cmpuint (count_threads (session, "Idler"), >, 100);
  g_assert_cmpfloat (get_runnable (session, FNL_RANGE_ALL, "sampled-program"), >, 0);
}

void
test_sampling_add_program_tests (void)
{
  add_for_both ("spin", test_spin);
  add_for_both ("family", test_family);
  add_for_both ("relay", test_relay);
  add_for_both ("awkward", test_awkward);
  add_for_both ("secret", test_secret);
  add_for_both ("deep", test_deep);
  add_for_both ("plugins", test_plugins);
  add_for_both ("crowd", test_crowd);
  add_for_both ("lost", test_lost);
  add_for_both ("hidden", test_hidden);
  add_for_both ("attach", test_attach);
  add_for_both ("attach-crowd", test_attach_crowd);
  g_test_add_func ("/sampling/refused/vanished", test_vanished);
  g_test_add_func ("/sampling/refused/sandbox", test_sandbox);
  g_test_add_func ("/sampling/refused/no-timers", test_no_timers);
  g_test_add_func ("/sampling/refused/static", test_static);
}
