/* fenceline-cli record and convert. */

#include "config.h"

#include "fnl-spool.h"
#include "fnl-test-vulkan.h"
#include "test-live.h"

/* Runs the tool in the test's folder. In @arguments, $GAME is the test game. */
static FnlTestRun *
run_in (const char *const *environment, const char *arguments)
{
  g_autofree char *folder = fnl_test_dup_scratch_path (".");
  g_autofree char *script =
      g_strconcat ("cd \"$1\" && export GAME=\"$2\" && \"$0\" ", arguments, NULL);

  return fnl_test_run_in (LINES ("sh", "-c", script, CLI_PATH, folder, fnl_test_game_get_path ()),
                          environment);
}

static void
assert_run (const char *arguments, int status, const char *message)
{
  g_autoptr (FnlTestRun) run = run_in (NULL, arguments);

  if (run->status != status || strstr (run->err, message) == NULL)
    g_error ("%s: status %d, and said: %s", arguments, run->status, run->err);
}

static FnlSession *
load (const char *name)
{
  g_autofree char *path = fnl_test_dup_scratch_path (name);

  return fnl_test_load (path);
}

static void
test_launch (void)
{
  g_autoptr (FnlSession) session = NULL;
  g_autoptr (GPtrArray) spools = NULL;

  assert_run ("record -o run.fnl -- $GAME start bookmark=First scopes=100000 bookmark=Last exit=7",
              0, "game exited with status 7");
  session = load ("run.fnl");
  fnl_test_assert_dump_is (session, FNL_DUMP_MARKERS | FNL_DUMP_PROBLEMS,
                           "bookmark T First\nbookmark T Last\n");
  g_assert_cmpuint (fnl_session_get_counts (session).cpu_spans, ==, 100000);

  spools = fnl_spool_list_abandoned ();
  g_assert_cmpuint (spools->len, ==, 0);
}

static void
test_launcher_script (void)
{
  g_autoptr (FnlSession) session = NULL;

  assert_run (
      "record -o - -- sh -c 'echo noise; $GAME start bookmark=Probe; $GAME start bookmark=Game frame=0' > run.fnl",
      0, "noise");
  session = load ("run.fnl");
  fnl_test_assert_dump_is (session, FNL_DUMP_MARKERS | FNL_DUMP_PROBLEMS, "bookmark T Game\n");
}

static void
test_launch_under_layer (void)
{
  g_auto (GStrv) environment = fnl_test_vulkan_dup_environment (FNL_TEST_DRIVER_LAVAPIPE, FALSE);
  g_autofree char *arguments = g_strdup_printf (
      "record -o run.fnl -- '%s' --headless --frames 5 --size 160x90", fnl_test_get_demo_path ());
  g_autoptr (FnlTestRun) run = run_in ((const char *const *) environment, arguments);
  g_autoptr (FnlSession) session = NULL;

  g_assert_cmpint (run->status, ==, 0);
  session = load ("run.fnl");
  g_assert_cmpuint (fnl_session_get_counts (session).game_frames, ==, 5);
  fnl_test_assert_dump_has (session, FNL_DUMP_TRACKS, LINES (" vkQueueSubmit"));
}

static void
test_duration (void)
{
  g_autoptr (FnlTestGame) game =
      fnl_test_game_start ("start", "FENCELINE_LISTEN=0 FENCELINE_TOKEN=secret");
  g_autofree char *attach = g_strdup_printf (
      "record -o run.json --duration 1s --memory-snapshot --gpu-statistics --attach 127.0.0.1:%u --token secret",
      game->port);
  g_autoptr (FnlSession) attached = NULL;
  g_autoptr (FnlSession) launched = NULL;

  assert_run (attach, 0, "");
  attached = load ("run.json");
  fnl_test_assert_dump_has (attached, FNL_DUMP_ALL, LINES ("format chrome-json", "statistics 1"));

  assert_run ("record -o run.fnl --duration 50ms -- $GAME start load=1000,100000", 0, "");
  launched = load ("run.fnl");
  g_assert_false (fnl_session_is_lossy (launched));
}

static void
test_failures (void)
{
  g_autofree char *path = fnl_test_dup_scratch_path ("run.fnl");

  assert_run ("record -o run.fnl -- ./missing", 3, "Cannot start missing: ");
  assert_run ("record -o run.fnl -- sh -c 'exit 5'", 3,
              "sh exited with status 5, and never used Vulkan");
  assert_run ("record -o run.fnl -- sh -c 'kill -9 $$'", 3, "sh was ended by signal 9");
  assert_run ("record -o run.fnl --attach $$", 3, "is not a game of yours");
  assert_run ("record -o missing/run.fnl -- $GAME start", 3, "Cannot write to missing/run.fnl");
  assert_run ("record -o run.fnl", 2, "Give one of");
  assert_run ("record -o run.fnl --attach 1 -- $GAME", 2, "Give one of");
  assert_run ("record -o run.fnl --attach devkit", 2, "HOST:PORT");
  assert_run ("record -o run.fnl --keep 0s -- $GAME", 2, "--keep must be more than zero");
  assert_run ("record -o run.utrace -- $GAME start", 2, "must end in .fnl or .json");
  g_assert_false (g_file_test (path, G_FILE_TEST_EXISTS));

  assert_run ("record -o - -- $GAME start frame=0 > /dev/full", 3, "offer to recover it");
}

static void
test_convert (void)
{
  g_autoptr (FnlSession) part = NULL;

  assert_run ("record -o run.fnl -- $GAME start frame=3000", 0, "");
  assert_run (
      "convert run.fnl -o - --format json | \"$0\" convert - --from 1ms --to 2ms -o part.FNL", 0,
      "");
  part = load ("part.FNL");
  g_assert_cmpstr (part->format, ==, "fnl");
  g_assert_cmpint (fnl_range_length (part->extent), ==, FNL_MILLISECOND);

  assert_run ("convert run.fnl -o run.txt", 2, "must end in .fnl or .json");
  assert_run ("convert run.fnl -o late.fnl --from 1h", 2, "outside the trace");
  assert_run ("convert run.fnl -o missing/run.fnl", 3, "Cannot write to");
}

void
test_live_add_command_tests (void)
{
  g_test_add_func ("/live/record/launch", test_launch);
  g_test_add_func ("/live/record/launcher-script", test_launcher_script);
  g_test_add_func ("/live/record/launch-under-layer", test_launch_under_layer);
  g_test_add_func ("/live/record/duration", test_duration);
  g_test_add_func ("/live/record/failures", test_failures);
  g_test_add_func ("/live/convert", test_convert);
}
