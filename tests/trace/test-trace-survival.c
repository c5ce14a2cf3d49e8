/* No recording is lost, however a game ends or starts again, and the game is none the worse. */

#include "config.h"

#include <glib/gstdio.h>
#include <sys/wait.h>

#include "fnl-test-game.h"

#define OLD_KERNEL "setarch --uname-2.6"

#define WORKER "thread -/Worker\n T..T Unfinished (open)\n"

/* A folder with nothing but recordings in it. */
typedef struct
{
  char *folder;
  char *setting; /* that records into "run.fnl" */
} Fixture;

static void
set_up (Fixture *self, gconstpointer unused)
{
  self->folder = fnl_test_dup_scratch_path ("recordings");
  self->setting = g_strdup_printf ("'FENCELINE_OUTPUT=%s/run.fnl'", self->folder);
  g_assert_no_errno (g_mkdir (self->folder, 0700));
}

static void
tear_down (Fixture *self, gconstpointer unused)
{
  g_free (self->folder);
  g_free (self->setting);
}

static void
run_game (const char *setting, const char *orders)
{
  g_autoptr (FnlTestRun) run = fnl_test_game_run (NULL, orders, setting);

  g_assert_cmpstr (run->err, ==, "");
  g_assert_cmpint (run->status, ==, 0);
}

static FnlSession *
load (const Fixture *self, const char *name)
{
  g_autofree char *path = g_build_filename (self->folder, name, NULL);

  return fnl_test_load (path);
}

static void
assert_frames (const Fixture *self, const char *name, guint64 n_frames)
{
  g_autoptr (FnlSession) session = load (self, name);

  g_assert_cmpuint (fnl_session_get_counts (session).game_frames, ==, n_frames);
  fnl_test_assert_dump_is (session, FNL_DUMP_PROBLEMS, "");
}

static guint
count_files (const Fixture *self)
{
  g_autoptr (GDir) folder = g_dir_open (self->folder, 0, NULL);
  guint n = 0;

  while (g_dir_read_name (folder) != NULL)
    n++;
  return n;
}

static void
test_restarts (Fixture *self, gconstpointer unused)
{
  static const char *const restarts[] = { "stop start", "exec start", "stop exec start",
                                          "stop start stop exec exec start" };

  for (gsize i = 0; i < G_N_ELEMENTS (restarts); i++)
    {
      g_autofree char *orders = g_strdup_printf ("start frames=100 %s frames=5", restarts[i]);
      g_autoptr (FnlSession) session = NULL;

      run_game (self->setting, orders);
      assert_frames (self, "run.fnl", 105);
      g_assert_cmpuint (count_files (self), ==, i + 1);

      session = load (self, "run.fnl");
      g_assert_cmpuint (fnl_session_get_counts (session).cpu_spans, ==, 105);
      fnl_test_assert_dump_has (session, FNL_DUMP_FRAMES,
                                LINES ("frame 100 T..T\ngame frame 101 T"));
    }
}

/* The second program gives the same ids to other names. */
static void
test_names_across_exec (void)
{
  g_autoptr (FnlSession) session = fnl_test_game_record (
      NULL, "start counter=A frame=0 begin=Left exec counter=B start counter=B counter=A scopes=2",
      "");
  g_autoptr (FnlSession) once = fnl_test_game_record (NULL, "start everything", "");
  g_autoptr (FnlSession) twice =
      fnl_test_game_record (NULL, "start everything exec start everything", "");
  FnlSessionCounts one = fnl_session_get_counts (once), two = fnl_session_get_counts (twice);

  fnl_test_assert_dump_is (session, FNL_DUMP_TRACKS | FNL_DUMP_PROBLEMS,
                           "thread -/Main\n T..T Update\n T..T Left\n T..T Outer\n  T..T Inner\n");
  fnl_test_assert_dump_has (session, FNL_DUMP_COUNTERS,
                            LINES ("counter -/A\n T 1\n T 1\ncounter -/B\n T 1\ncounter "));

  /* The scope that the first program leaves open ends with it, and so counts. */
  g_assert_cmpuint (two.cpu_spans, ==, 2 * one.cpu_spans + 1);
  g_assert_cmpuint (two.tasks, ==, 2 * one.tasks);
  g_assert_cmpuint (two.gpu_queues, ==, one.gpu_queues);
  g_assert_cmpuint (twice->frame_stats.definitions.end, ==, once->frame_stats.definitions.end);
}

static void
test_relative_name (Fixture *self, gconstpointer unused)
{
  g_autofree char *orders =
      g_strdup_printf ("'cd=%s' start cd=.. frames=2 stop start frames=1", self->folder);

  run_game ("FENCELINE_OUTPUT=run.fnl", orders);
  assert_frames (self, "run.fnl", 3);
}

static void
test_relaunch (Fixture *self, gconstpointer unused)
{
  run_game (self->setting, "start frames=100");
  run_game (self->setting, "start frames=5");
  run_game (self->setting, "plugin=present");

  assert_frames (self, "run-1.fnl", 100);
  assert_frames (self, "run-2.fnl", 5);
  assert_frames (self, "run.fnl", 1);
  g_assert_cmpuint (count_files (self), ==, 3);
}

/* One helper runs from before the game until after it, and others come and go. */
static void
test_helpers (Fixture *self, gconstpointer unused)
{
  g_autofree char *script = g_strdup_printf (
      "export %s; \"$0\" plugin=make_device; \"$0\" plugin=make_device flush wait", self->setting);
  g_autoptr (GSubprocess) helper =
      g_subprocess_new (G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE, NULL, "sh",
                        "-c", script, fnl_test_game_get_path (), NULL);
  g_autoptr (FnlTestGame) game = NULL;
  g_autoptr (FnlSession) session = NULL;
  char ready;

  g_assert_cmpint (
      g_input_stream_read (g_subprocess_get_stdout_pipe (helper), &ready, 1, NULL, NULL), ==, 1);
  game = fnl_test_game_start ("start bookmark=Game frame=0 flush", self->setting);
  run_game (self->setting, "plugin=make_device");
  g_clear_pointer (&game, fnl_test_game_free);
  run_game (self->setting, "plugin=make_device");
  run_game (self->setting, "start");
  g_output_stream_close (g_subprocess_get_stdin_pipe (helper), NULL, NULL);
  g_assert_true (g_subprocess_wait_check (helper, NULL, NULL));

  session = load (self, "run.fnl");
  fnl_test_assert_dump_is (session, FNL_DUMP_MARKERS | FNL_DUMP_PROBLEMS, "bookmark T Game\n");
  g_assert_cmpuint (count_files (self), ==, 1);
}

static void
test_only_messages (Fixture *self, gconstpointer unused)
{
  g_autoptr (FnlTestRun) run = NULL;

  run_game (self->setting, "start frames=3");
  run = fnl_test_game_run (NULL, "start bookmark=Kept", self->setting);

  g_assert_nonnull (strstr (run->err, "no frame and no scope, so its recording is in"));
  assert_frames (self, "run.fnl", 3);
  g_assert_cmpuint (count_files (self), ==, 2);
}

static void
test_moved_aside_meanwhile (Fixture *self, gconstpointer unused)
{
  FnlTestGame *game = fnl_test_game_start ("start frame=0 bookmark=Before stop", self->setting);
  g_autoptr (FnlSession) session = NULL;

  run_game (self->setting, "start frames=2");
  fnl_test_game_order (game, "start");
  fnl_test_game_order (game, "bookmark=After");
  fnl_test_game_free (game);

  assert_frames (self, "run.fnl", 2);
  session = load (self, "run-1.fnl");
  fnl_test_assert_dump_is (session, FNL_DUMP_MARKERS | FNL_DUMP_PROBLEMS,
                           "bookmark T Before\nbookmark T After\n");
}

/* Each script gets the game as $0, and leaves three frames in "run.fnl". */
static const struct
{
  const char *name;
  const char *script;
} odd_outputs[] = {
  { "output/pipe", "export FENCELINE_OUTPUT=/dev/fd/1\n"
                   "\"$0\" start frames=1 stop start frames=1 exec start frames=1 | cat >run.fnl" },
  { "output/redirected", "export FENCELINE_OUTPUT=/dev/fd/1\n"
                         "\"$0\" start frames=1 exec start frames=2 >run.fnl" },
  { "output/fifo", "mkfifo fifo; exec 3<>fifo 4<fifo\n"
                   "cat <&4 3>&- >run.fnl &\n"
                   "FENCELINE_OUTPUT=fifo \"$0\" start frames=3\n"
                   "exec 3>&-; wait; test -p fifo" },
  { "output/link", "ln -s run.fnl link; export FENCELINE_OUTPUT=link\n"
                   "\"$0\" start frames=1; \"$0\" start frames=3\n"
                   "test -L link; test -s run-1.fnl" },
  { "output/process-id", "FENCELINE_OUTPUT=%p.fnl \"$0\" start frames=1 exec start frames=2 &\n"
                         "wait; mv $!.fnl run.fnl" },
};

static void
test_odd_outputs (Fixture *self, gconstpointer script)
{
  g_autofree char *line = g_strconcat ("set -e; cd \"$1\"; ", script, NULL);
  g_autoptr (FnlTestRun) run =
      fnl_test_run (LINES ("sh", "-c", line, fnl_test_game_get_path (), self->folder));

  g_assert_cmpstr (run->err, ==, "");
  g_assert_cmpint (run->status, ==, 0);
  assert_frames (self, "run.fnl", 3);
}

typedef struct
{
  const char *name;
  const char *orders;
  int status;
  const char *signal_name;
} Crash;

static const Crash crashes[] = {
  { "fault", "start frames=50 die=fault", 128 + SIGSEGV, "SIGSEGV" },
  { "overflow", "start frames=50 die=overflow", 128 + SIGSEGV, "SIGSEGV" },
  { "abort", "start frames=50 die=abort", 128 + SIGABRT, "SIGABRT" },
#if FNL_TEST_LIMITS_MEMORY
  { "in-free", "start frames=50 die=in-free", 128 + SIGABRT, "SIGABRT" },
#endif
  { "in-library", "start frames=50 die=in-library", 128 + SIGSEGV, "SIGSEGV" },
  { "terminated", "start frames=50 die=15", 128 + SIGTERM, "SIGTERM" },
  { "killed", "start frames=50 die=9", 128 + SIGKILL, "SIGKILL" },
  { "_exit", "start frames=50 die=_exit", 3 },
  { "exit_group", "start frames=50 die=exit_group", 0 },
  { "among-definitions", "start frames=50 die=among-definitions", 3 },
  { "layer-first", "plugin=make_device start frames=50 die=_exit", 3 },
  { "in-sandbox", "forbid-processes=refuse start frames=50 die=abort", 128 + SIGABRT, "SIGABRT" },
  { "handler-before", "handle=_exit start frames=50 die=fault", 42 },
  { "handler-after", "start handle=_exit frames=50 die=15", 42 },
  { "handler-passes-on", "start handle=pass-on frames=50 die=fault", 128 + SIGSEGV, "SIGSEGV" },
};

static void
check_crash (const Fixture *self,
             const Crash *crash,
             const char *program,
             const char *wrapper,
             gboolean is_named)
{
  g_autofree char *setting = g_strjoin (" ", self->setting, PLAIN_SIGNALS, wrapper, NULL);
  g_autoptr (FnlTestRun) run = fnl_test_game_run (program, crash->orders, setting);
  g_autoptr (FnlSession) session = load (self, "run.fnl");
  const FnlProblem *problem = fnl_test_find_problem (session, "ended-by-signal");

  g_assert_cmpint (run->status, ==, crash->status);
  g_assert_cmpuint (fnl_session_get_counts (session).game_frames, ==, 50);
  fnl_test_assert_dump_has (session, FNL_DUMP_ALL,
                            LINES (" T..T Doomed (open)\n", WORKER, "Last words"));

  /* Status 0 is a normal end, where the keeper can learn it. */
  if (crash->status != 0)
    fnl_test_assert_dump_has (session, FNL_DUMP_PROBLEMS, LINES ("loss cut-off x1\n"));
  else if (is_named)
    g_assert_false (fnl_session_is_lossy (session));

  if (crash->signal_name == NULL)
    g_assert_null (problem);
  else if (is_named)
    g_assert_true (problem != NULL && strstr (problem->message, crash->signal_name) != NULL);
}

static void
test_crash (Fixture *self, gconstpointer crash)
{
  check_crash (self, crash, NULL, "", fnl_test_knows_fatal_signals ());
  check_crash (self, crash, SHARED_GAME_PATH, "", fnl_test_knows_fatal_signals ());
  check_crash (self, crash, NULL, OLD_KERNEL, fnl_test_knows_fatal_signals ());
}

/* The game ends before its file has the name, and nothing here waits for the keeper. */
static void
test_read_at_once (Fixture *self, gconstpointer unused)
{
  for (guint n_frames = 1; n_frames <= 10; n_frames++)
    {
      g_autofree char *script = g_strdup_printf (
          "exec env %s \"$0\" start frames=%u die=9 >/dev/null 2>&1", self->setting, n_frames);
      g_autoptr (FnlTestRun) run =
          fnl_test_run (LINES ("sh", "-c", script, fnl_test_game_get_path ()));
      g_autoptr (FnlSession) session = load (self, "run.fnl");

      g_assert_cmpuint (fnl_session_get_counts (session).game_frames, ==, n_frames);
    }
}

static void
test_first_in_container (Fixture *self, gconstpointer unused)
{
  static const Crash crash = { "", "start frames=50 die=fault", 128 + SIGSEGV, "SIGSEGV" };
  g_autoptr (FnlTestRun) probe = fnl_test_run (LINES ("sh", "-c", CONTAINER " true"));

  if (probe->status != 0)
    g_test_skip ("Process namespaces cannot be made here");
  else
    check_crash (self, &crash, NULL, CONTAINER, TRUE);
}

static void
test_signals_survived (Fixture *self, gconstpointer wrapper)
{
  static const struct
  {
    const char *orders;
    int status;
  } cases[] = {
    { "handle=recover start frames=1 recover frames=1 no-children", 0 },
    { "start handle=recover frames=1 recover frames=1", 0 },
    { "handle=ignore start frames=1 die=15 frames=1", 0 },
    { "start handle=exit frames=2 die=15", 43 },
  };
  g_autofree char *setting = g_strjoin (" ", self->setting, PLAIN_SIGNALS, wrapper, NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (FnlTestRun) run = fnl_test_game_run (NULL, cases[i].orders, setting);

      g_assert_cmpint (run->status, ==, cases[i].status);
      assert_frames (self, "run.fnl", 2);
    }
}

/* Returns the status as wait() gives it. */
static int
crash_with_core (const Fixture *self, const char *setting, const char *start, const char *how)
{
  g_autofree char *program = g_shell_quote (fnl_test_game_get_path ());
  g_autofree char *line =
      g_strdup_printf ("env %s prlimit --core=unlimited %s 'cd=%s' %s frames=50 die=%s", setting,
                       program, self->folder, start, how);
  int status;

  g_assert_true (g_spawn_command_line_sync (line, NULL, NULL, &status, NULL));
  return status;
}

static void
test_core_dump (Fixture *self, gconstpointer how)
{
  g_autofree char *core = g_build_filename (self->folder, "core", NULL);
  g_autofree char *pattern = NULL;
  g_autoptr (FnlSession) session = NULL;
  int plain_status = 0;

  /* Any other pattern may send the dump out of the test's folder. */
  if (g_file_get_contents ("/proc/sys/kernel/core_pattern", &pattern, NULL, NULL)
      && g_str_equal (pattern, "core\n"))
    plain_status = crash_with_core (self, "", "", how);
  if (!WCOREDUMP (plain_status) || g_unlink (core) != 0)
    {
      g_test_skip ("Crashes leave no core file in their folder here");
      return;
    }

  g_assert_cmpint (crash_with_core (self, self->setting, "start", how), ==, plain_status);
  g_assert_no_errno (g_unlink (core));

  session = load (self, "run.fnl");
  g_assert_cmpuint (count_files (self), ==, 1);
  fnl_test_assert_dump_has (session, FNL_DUMP_ALL, LINES ("Doomed (open)", "Last words"));
}

/* With @user, only a keeper that runs as that user counts. Returns 0 if there is none. */
static pid_t
find_keeper (const FnlTestGame *game, const char *user)
{
  g_autofree char *parent = g_strdup_printf ("%u", game->pid);
  g_autoptr (FnlTestRun) children =
      fnl_test_run (LINES ("pgrep", "-P", parent, user != NULL ? "-u" : NULL, user));

  return (pid_t) g_ascii_strtoll (children->out, NULL, 10);
}

/* A keeper shares the game's memory, so it must not stay root when the game does not. */
static void
test_privileges_dropped (Fixture *self, gconstpointer unused)
{
  g_autofree char *setting = g_strconcat ("ASAN_OPTIONS=detect_leaks=0 ", self->setting, NULL);
  gint64 deadline = g_get_monotonic_time () + 30 * G_TIME_SPAN_SECOND;
  FnlTestGame *game = fnl_test_game_start ("start frame=0 flush user=65534", setting);
  g_autoptr (FnlSession) session = NULL;

  while (find_keeper (game, "65534") == 0)
    g_assert_cmpint (g_get_monotonic_time (), <, deadline);
  g_assert_cmpint (find_keeper (game, "0"), ==, 0);
  fnl_test_game_order (game, "bookmark=Humble");
  fnl_test_game_free (game);

  session = load (self, "run.fnl");
  fnl_test_assert_dump_is (session, FNL_DUMP_MARKERS | FNL_DUMP_PROBLEMS, "bookmark T Humble\n");
}

static void
test_keeper_killed (Fixture *self, gconstpointer unused)
{
  g_autoptr (FnlTestGame) game = fnl_test_game_start ("start frame=0 flush", self->setting);
  pid_t keeper = find_keeper (game, NULL);

  g_assert_cmpint (keeper, >, 1);
  g_assert_no_errno (kill (keeper, SIGKILL));
  fnl_test_game_order (game, "frames=10");
  fnl_test_game_order (game, "counter=Defined");
  fnl_test_game_order (game, "stop");
}

/* The new program reaps the earlier one's keeper. */
static void
test_keeper_reaped_after_exec (Fixture *self, gconstpointer unused)
{
  run_game (self->setting, "start frames=1 exec await-zombie start frames=1 outlive-keepers");
  assert_frames (self, "run.fnl", 2);
}

/* LeakSanitizer needs a process of its own. */
static void
test_deadly_sandbox (Fixture *self, gconstpointer unused)
{
  g_autofree char *setting = g_strconcat ("ASAN_OPTIONS=detect_leaks=0 ", self->setting, NULL);

  run_game (setting, "forbid-processes=kill start frames=2");
  assert_frames (self, "run.fnl", 2);

  /* The second start replaces the keeper, after the game has entered its sandbox. */
  run_game (setting, "start frames=2 forbid-processes=kill start frames=1");
  assert_frames (self, "run.fnl", 3);
}

/* The game lives until its standard input ends, so the pipe must end before the game does. */
static void
test_stderr_dropped (Fixture *self, gconstpointer order)
{
  g_autofree char *script =
      g_strdup_printf ("exec env %s \"$0\" start frames=2 $1 wait >/dev/null", self->setting);
  g_autoptr (GSubprocess) game =
      g_subprocess_new (G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDERR_PIPE, NULL, "sh",
                        "-c", script, fnl_test_game_get_path (), order, NULL);
  char byte;

  g_assert_cmpint (g_input_stream_read (g_subprocess_get_stderr_pipe (game), &byte, 1, NULL, NULL),
                   ==, 0);
  g_output_stream_close (g_subprocess_get_stdin_pipe (game), NULL, NULL);
  g_assert_true (g_subprocess_wait_check (game, NULL, NULL));
  assert_frames (self, "run.fnl", 2);
}

/* LeakSanitizer cannot stop a main thread that has ended. */
static void
test_main_thread_ends (Fixture *self, gconstpointer unused)
{
  g_autofree char *setting = g_strconcat ("ASAN_OPTIONS=detect_leaks=0 ", self->setting, NULL);
  g_autoptr (FnlTestRun) recorded = fnl_test_game_run (NULL, "start frames=2 end-main", setting);
  g_autoptr (FnlTestRun) idle =
      fnl_test_game_run (NULL, "start end-main", "ASAN_OPTIONS=detect_leaks=0");
  g_autoptr (FnlTestRun) terminated = fnl_test_game_run (NULL, "start end-main=terminated", "");
  g_autoptr (FnlSession) session = load (self, "run.fnl");

  g_assert_cmpint (recorded->status, ==, 0);
  g_assert_cmpstr (recorded->out, ==, "buffered\n");
  g_assert_cmpint (idle->status, ==, 0);
  g_assert_cmpint (terminated->status, ==, 128 + SIGTERM);
  fnl_test_assert_dump_is (session, FNL_DUMP_MARKERS | FNL_DUMP_PROBLEMS, "bookmark T Outlived\n");
}

static void
test_descriptors_reused (Fixture *self, gconstpointer unused)
{
  g_autofree char *path = fnl_test_dup_scratch_path ("savegame");
  g_autofree char *orders =
      g_strdup_printf ("start frames=1 'reuse-descriptors=%s' scopes=300000 flush frames=1 stop "
                       "check-descriptors start frames=1 check-descriptors",
                       path);
  g_autofree char *contents = NULL;

  g_assert_true (g_file_set_contents (path, "The game's own", -1, NULL));
  run_game (self->setting, orders);

  g_assert_true (g_file_get_contents (path, &contents, NULL, NULL));
  g_assert_cmpstr (contents, ==, "The game's own");
  assert_frames (self, "run.fnl", 3);
}

static void
add (const char *name, gconstpointer data, void (*test) (Fixture *, gconstpointer))
{
  g_autofree char *path = g_strconcat ("/survival/", name, NULL);

  g_test_add (path, Fixture, data, set_up, test, tear_down);
}

int
main (int argc, char **argv)
{
  fnl_test_game_init ();
  fnl_test_init (&argc, &argv);

  add ("restarts", NULL, test_restarts);
  g_test_add_func ("/survival/names-across-exec", test_names_across_exec);
  add ("relative-name", NULL, test_relative_name);
  add ("relaunch", NULL, test_relaunch);
  add ("helpers", NULL, test_helpers);
  add ("only-messages", NULL, test_only_messages);
  add ("moved-aside-meanwhile", NULL, test_moved_aside_meanwhile);

  for (gsize i = 0; i < G_N_ELEMENTS (odd_outputs); i++)
    add (odd_outputs[i].name, odd_outputs[i].script, test_odd_outputs);

  for (gsize i = 0; i < G_N_ELEMENTS (crashes); i++)
    {
      g_autofree char *name = g_strconcat ("crash/", crashes[i].name, NULL);

      add (name, &crashes[i], test_crash);
    }

  add ("read-at-once", NULL, test_read_at_once);
  add ("first-in-container", NULL, test_first_in_container);
  add ("signals-survived", "", test_signals_survived);
  add ("signals-survived-on-old-kernel", OLD_KERNEL, test_signals_survived);

  /* AddressSanitizer allows no core dumps. */
  if (FNL_TEST_LIMITS_MEMORY)
    {
      add ("core-dump/fault", "fault", test_core_dump);
      add ("core-dump/abort", "abort", test_core_dump);
    }
  if (geteuid () == 0)
    add ("privileges-dropped", NULL, test_privileges_dropped);
  add ("keeper-killed", NULL, test_keeper_killed);
  add ("keeper-reaped-after-exec", NULL, test_keeper_reaped_after_exec);
  add ("deadly-sandbox", NULL, test_deadly_sandbox);
  add ("stderr/closed", "drop-stderr=close", test_stderr_dropped);
  add ("stderr/redirected", "drop-stderr=redirect", test_stderr_dropped);
  add ("main-thread-ends", NULL, test_main_thread_ends);
  add ("descriptors-reused", NULL, test_descriptors_reused);

  return g_test_run ();
}
