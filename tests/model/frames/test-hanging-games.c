/* Real games that hang, or only look as if they did, and what the commands say of them. */

#include "config.h"

#include "test-frames.h"

#include <signal.h>

#include "fnl-load.h"

#define N_FRAMES 30
#define LONG_WHILE (300 * MS)

#define WAIT_UNTIL(condition)                                                                      \
  for (gint64 deadline = g_get_monotonic_time () + 60 * G_TIME_SPAN_SECOND; !(condition);          \
       g_usleep (20000))                                                                           \
  g_assert_cmpint (g_get_monotonic_time (), <, deadline)

typedef struct
{
  const char *style;
  const char *ending;
  gboolean is_killed;
  gboolean is_hang;
} Case;

static GSubprocess *
spawn (const char *output, const char *const *argv)
{
  g_autoptr (GSubprocessLauncher) launcher =
      g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE
                                 | G_SUBPROCESS_FLAGS_STDERR_SILENCE);
  GSubprocess *process;

  g_subprocess_launcher_setenv (launcher, "XDG_STATE_HOME", g_get_user_state_dir (), TRUE);
  if (output != NULL)
    g_subprocess_launcher_setenv (launcher, "FENCELINE_OUTPUT", output, TRUE);
  process = g_subprocess_launcher_spawnv (launcher, argv, NULL);
  g_assert_nonnull (process);

  return process;
}

static void
wait_until_still (GSubprocess *process)
{
  char first;

  g_assert_cmpint (
      g_input_stream_read (g_subprocess_get_stdout_pipe (process), &first, 1, NULL, NULL), ==, 1);
}

static void
let_go_on (GSubprocess *process)
{
  g_output_stream_close (g_subprocess_get_stdin_pipe (process), NULL, NULL);
  g_assert_true (g_subprocess_wait_check (process, NULL, NULL));
}

/* Whether the file, which may still grow, goes on to @time. */
static gboolean
reaches (const char *path, FnlTime time)
{
  g_autoptr (FnlSession) session = fnl_load (path, NULL, NULL, NULL, NULL);

  return session != NULL && session->extent.end >= time;
}

static char *
record (const Case *game)
{
  char *path = fnl_test_dup_scratch_path ("game.fnl");
  g_autoptr (GSubprocess) process =
      spawn (path, LINES (HANGING_GAME_PATH, game->style, game->ending));

  if (game->is_killed)
    {
      FnlTime enough;

      wait_until_still (process);
      enough = g_get_monotonic_time () * FNL_MICROSECOND + LONG_WHILE + 50 * MS;
      WAIT_UNTIL (reaches (path, enough));
      g_subprocess_force_exit (process);
    }
  g_assert_true (g_subprocess_wait (process, NULL, NULL));

  return path;
}

static void
test_ending (gconstpointer data)
{
  const Case *game = data;
  g_autofree char *path = record (game);
  g_autoptr (FnlSession) session = fnl_test_load (path);
  const FnlFrame *hang = fnl_session_get_unfinished_frame (session, FNL_FRAME_GAME);

  if (!game->is_hang)
    {
      g_assert_null (hang);
      g_assert_cmpuint (session->frames[FNL_FRAME_GAME].end, ==,
                        N_FRAMES - g_str_equal (game->style, "begins"));
      return;
    }

  g_assert_cmpint (get_hang_length (session), >=, LONG_WHILE);
  g_assert_cmpint (hang->number, ==, N_FRAMES + 1);
  g_assert_cmpuint (session->frames[FNL_FRAME_GAME].end, ==, N_FRAMES + 1);
}

static void
test_commands (void)
{
  g_autofree char *path = record (&(Case){ "pairs", "exit-in-scope" });
  g_autofree char *budgets = write_file ("budgets.ini", "[frames]\nmax = 390ms\n");
  g_autofree char *worst_path = fnl_test_dup_scratch_path ("worst.fnl");
  g_autoptr (FnlSession) session = fnl_test_load (path);
  g_autoptr (FnlTestRun) check =
      run_cli (1, "check", path, "--budgets", budgets, "--save-worst", worst_path);
  g_autoptr (FnlSession) worst = fnl_test_load (worst_path);
  g_autoptr (FnlTestRun) explain = run_cli (0, "explain", path, "--frame", "31");

  g_assert_nonnull (strstr (check->err, "Frame 31 never ends, and counts as at least"));
  g_assert_cmpint (get_hang_length (worst), ==, get_hang_length (session));
  g_assert_nonnull (strstr (explain->out, "at least"));
  g_assert_nonnull (strstr (explain->out, "Deadlock"));

  /* The second time from the cache. */
  for (int i = 0; i < 2; i++)
    {
      g_autoptr (FnlTestRun) frames = fnl_test_run (LINES (
          "env", "FENCELINE_CACHE_MIN_TRACE_MB=0", CLI_PATH, "frames", path, "--format", "json"));
      g_autoptr (JsonObject) report = fnl_test_parse_json (frames->out);

      g_assert_cmpint (json_object_get_int_member (report, "unfinished_ns"), ==,
                       get_hang_length (session));
      g_assert_cmpint (json_object_get_int_member (report, "max_ns"), >=,
                       get_hang_length (session));
    }
}

/* The frame began before anyone listened. */
static void
test_attach_to_stuck_game (void)
{
  g_autofree char *path = fnl_test_dup_scratch_path ("late.fnl");
  g_autoptr (GSubprocess) game = spawn (NULL, LINES (HANGING_GAME_PATH, "pairs", "stuck"));
  g_autoptr (GSubprocess) viewer = NULL;
  g_autofree char *spike = fnl_test_dup_scratch_path ("late-spike-001.fnl");
  g_autoptr (FnlSession) session = NULL;

  wait_until_still (game);
  viewer = spawn (NULL, LINES (CLI_PATH, "record", "--attach", g_subprocess_get_identifier (game),
                               "--spike", "100ms", "-o", path));
  WAIT_UNTIL (g_file_test (spike, G_FILE_TEST_EXISTS));
  g_subprocess_send_signal (viewer, SIGINT);
  g_assert_true (g_subprocess_wait_check (viewer, NULL, NULL));
  let_go_on (game);

  session = fnl_test_load (path);
  g_assert_cmpint (get_hang_length (session), >=, FNL_SECOND);
  g_assert_false (fnl_session_is_lossy (session));
}

/* Records a game until its hang is saved as a spike, then kills it or lets it go on. Returns what
 * the spike's file holds in the end, or NULL if it is gone. */
static FnlSession *
record_spike (const char *style, const char *ending, gboolean kills)
{
  g_autofree char *path = fnl_test_dup_scratch_path ("run.fnl");
  g_autofree char *spike = fnl_test_dup_scratch_path ("run-spike-001.fnl");
  g_autofree char *second = fnl_test_dup_scratch_path ("run-spike-002.fnl");
  g_autofree char *pid_path = fnl_test_dup_scratch_path ("pid");
  g_autoptr (GSubprocess) viewer =
      spawn (NULL, LINES (CLI_PATH, "record", "--spike", "500ms", "--keep", "1s", "-o", path, "--",
                          "sh", "-c", "echo $$ > \"$0\"; exec \"$@\"", pid_path, HANGING_GAME_PATH,
                          style, ending));
  g_autoptr (FnlSession) while_stuck = NULL;
  g_autofree char *pid = NULL;

  WAIT_UNTIL (g_file_test (spike, G_FILE_TEST_EXISTS));
  while_stuck = fnl_test_load (spike);
  g_assert_cmpint (get_hang_length (while_stuck), >=, 1500 * MS);
  g_assert_cmpuint (while_stuck->frames[FNL_FRAME_GAME].end, >, 1);

  g_assert_true (g_file_get_contents (pid_path, &pid, NULL, NULL));
  if (kills)
    g_assert_no_errno (kill ((pid_t) g_ascii_strtoll (pid, NULL, 10), SIGKILL));
  let_go_on (viewer);

  g_assert_false (g_file_test (second, G_FILE_TEST_EXISTS));

  return g_file_test (spike, G_FILE_TEST_EXISTS) ? fnl_test_load (spike) : NULL;
}

static void
test_spike_then_killed (void)
{
  g_autoptr (FnlSession) spike = record_spike ("pairs", "stuck", TRUE);

  g_assert_cmpint (get_hang_length (spike), >=, 1500 * MS);
}

static void
test_spike_then_recovered (void)
{
  g_autoptr (FnlSession) spike = record_spike ("pairs", "stuck", FALSE);

  g_assert_cmpint (get_hang_length (spike), ==, 0);
  g_assert_cmpuint (spike->frames[FNL_FRAME_GAME].end, >, N_FRAMES + 1);
}

static void
test_spike_then_quit (void)
{
  g_assert_null (record_spike ("begins", "slow-exit", FALSE));
}

void
add_hanging_game_tests (void)
{
  static const Case cases[] = {
    { "pairs", "stuck", .is_killed = TRUE, .is_hang = TRUE },
    { "begins", "stuck", .is_killed = TRUE, .is_hang = TRUE },
    { "announced", "stuck", .is_killed = TRUE, .is_hang = TRUE },
    { "whole", "stuck-in-scope", .is_killed = TRUE, .is_hang = TRUE },
    { "begins", "exit-in-scope", .is_hang = TRUE },
    { "pairs", "menu", .is_killed = TRUE },
    { "announced", "menu", .is_killed = TRUE },
    { "pairs", "clean-up" },
    { "begins", "clean-up" },
    { "whole", "clean-up" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *name = g_strdup_printf ("/games/%s/%s", cases[i].style, cases[i].ending);

      g_test_add_data_func (name, &cases[i], test_ending);
    }

  g_test_add_func ("/games/commands", test_commands);
  g_test_add_func ("/games/attach-to-stuck-game", test_attach_to_stuck_game);
  g_test_add_func ("/games/spike/then-killed", test_spike_then_killed);
  g_test_add_func ("/games/spike/then-recovered", test_spike_then_recovered);
  g_test_add_func ("/games/spike/then-quit", test_spike_then_quit);
}
