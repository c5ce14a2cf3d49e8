/* fenceline-cli record and convert. */

#include "config.h"

#include "fnl-spool.h"
#include "fnl-test-vulkan.h"
#include "fnl/fnl-prologue.h"
#include "test-live.h"

/* Runs a script in the test's folder. In it `cli` is the tool, and $GAME the test game. */
static FnlTestRun *
run_in (const char *const *environment, const char *script)
{
  g_autofree char *folder = fnl_test_dup_scratch_path (".");
  g_autofree char *whole =
      g_strconcat ("cd \"$1\"; export GAME=\"$2\"; cli () { \"$0\" \"$@\"; }; ", script, NULL);

  return fnl_test_run_in (LINES ("sh", "-c", whole, CLI_PATH, folder, fnl_test_game_get_path ()),
                          environment);
}

static void
assert_run (const char *script, int status, const char *message)
{
  g_autoptr (FnlTestRun) run = run_in (NULL, script);

  if (run->status != status || strstr (run->err, message) == NULL)
    g_error ("%s: status %d, and said: %s", script, run->status, run->err);
}

static FnlSession *
load (const char *name)
{
  g_autofree char *path = fnl_test_dup_scratch_path (name);

  return fnl_test_load (path);
}

static guint
count_spools (void)
{
  g_autoptr (GPtrArray) spools = fnl_spool_list_abandoned ();

  return spools->len;
}

static void
test_launch (void)
{
  g_autoptr (FnlSession) session = NULL;

  assert_run (
      "cli record -o run.fnl -- $GAME start bookmark=First scopes=100000 bookmark=Last exit=7", 0,
      "game exited with status 7");
  session = load ("run.fnl");
  fnl_test_assert_dump_is (session, FNL_DUMP_MARKERS | FNL_DUMP_PROBLEMS,
                           "bookmark T First\nbookmark T Last\n");
  g_assert_cmpuint (fnl_session_get_counts (session).cpu_spans, ==, 100000);

  g_assert_cmpuint (count_spools (), ==, 0);
}

static void
test_launcher_script (void)
{
  g_autoptr (FnlSession) session = NULL;

  assert_run (
      "cli record -o - -- sh -c 'echo noise; $GAME start bookmark=Probe; $GAME start bookmark=Game frame=0' > run.fnl",
      0, "noise");
  session = load ("run.fnl");
  fnl_test_assert_dump_is (session, FNL_DUMP_MARKERS, "bookmark T Game\n");
  g_assert_false (fnl_session_is_lossy (session));
}

static void
test_two_games_of_one_name (void)
{
  assert_run (
      "cli record -o run.fnl --sample off -- sh -c '$GAME start frames=3; $GAME start frames=3'", 0,
      " was taken for the game. These processes drew frames too: ");
}

static void
test_duration_before_frames (void)
{
  assert_run (
      "cli record -o run.fnl --sample off --duration 50ms -- sh -c 'sleep 100 | $GAME start wait'",
      0, "make --duration longer");
}

static void
test_start_timeout (void)
{
  assert_run ("cli record -o run.fnl --sample off --start-timeout 100ms -- sleep 1000", 3,
              "No game connected in time");
  assert_run ("cli record -o run.fnl --start-timeout 0s -- true", 2, "must be more than zero");
  assert_run ("cli record -o run.fnl --follow game --attach 1", 2, "--follow needs");
}

/* The program exits once the hint has come. */
static void
test_silence_hint (void)
{
  assert_run (
      "cli record -o run.fnl -- timeout 60 sh -c 'until grep -q yet log; do sleep 0.2; done' 2>log && cat log >&2",
      0, "No frames from timeout yet");
}

/* Such a recording drops old data from memory, but its closing note must hold for the file. The
 * second game is not stuck: it has left its loop, and takes long to shut down. */
static void
test_long_hang (void)
{
  g_autoptr (FnlTestRun) run = run_in (
      NULL,
      "play () { sleep 3 | cli record -o $1 --sample off -- $GAME start begin=Main frames=5 turn wait $2 "
      "  2>&1 | grep 'never ends'; }; "
      "play stuck.fnl die=15 & play quits.fnl; wait; "
      "for name in stuck quits; do cli frames $name.fnl 2>&1 >/dev/null | grep 'never ends'; done");
  g_auto (GStrv) notes = g_strsplit (run->out, "\n", -1);

  g_assert_cmpuint (g_strv_length (notes), ==, 3);
  g_assert_nonnull (strstr (notes[0], "stuck.fnl"));
  g_assert_cmpstr (notes[0], ==, notes[1]);
}

/* The game is process 1 to itself, and the only child of unshare to us. */
static void
test_attach_in_container (void)
{
  g_autoptr (FnlTestRun) probe = fnl_test_run (LINES ("sh", "-c", CONTAINER " true"));
  g_autoptr (FnlTestGame) game = NULL;
  g_autofree char *script = NULL;
  g_autoptr (FnlSession) session = NULL;

  if (probe->status != 0)
    {
      g_test_skip ("Process namespaces cannot be made here");
      return;
    }

  game = fnl_test_game_start ("start", CONTAINER);
  script = g_strdup_printf (
      "cli record -o run.fnl --sample off --duration 100ms --attach $(cat /proc/%u/task/*/children)",
      game->pid);
  assert_run (script, 0, "");
  session = load ("run.fnl");
  fnl_test_assert_dump_has (session, FNL_DUMP_ALL, LINES ("Test Game"));
}

static void
test_direct3d_labels (void)
{
#define SHOW_SETTINGS "cli record -o run.fnl -- sh -c 'echo [$DXVK_DEBUG $VKD3D_CONFIG] >&2'"
  assert_run ("unset DXVK_DEBUG VKD3D_CONFIG; " SHOW_SETTINGS, 0, "[markers debug_utils]");
  assert_run ("export DXVK_DEBUG=hang VKD3D_CONFIG=dxr; " SHOW_SETTINGS, 0,
              "[hang dxr,debug_utils]");
  assert_run ("export VKD3D_CONFIG=debug_utils,dxr; " SHOW_SETTINGS, 0, " debug_utils,dxr]");
}

static void
test_launch_under_layer (void)
{
  g_auto (GStrv) environment = fnl_test_vulkan_dup_environment (FNL_TEST_DRIVER_LAVAPIPE, FALSE);
  g_autofree char *script =
      g_strdup_printf ("cli record -o run.fnl -- '%s' --headless --frames 5 --size 160x90",
                       fnl_test_get_demo_path ());
  g_autoptr (FnlTestRun) run = run_in ((const char *const *) environment, script);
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
      "cli record -o run.json --duration 1s --memory-snapshot --gpu-statistics --attach 127.0.0.1:%u --token secret",
      game->port);
  g_autoptr (FnlSession) attached = NULL;
  g_autoptr (FnlSession) launched = NULL;

  assert_run (attach, 0, "");
  attached = load ("run.json");
  fnl_test_assert_dump_has (attached, FNL_DUMP_ALL, LINES ("format chrome-json", "statistics 1"));

  assert_run ("cli record -o run.fnl --duration 50ms -- $GAME start load=1000,100000", 0, "");
  launched = load ("run.fnl");
  g_assert_false (fnl_session_is_lossy (launched));
}

/* Five frames last longer than the margin, and than all that is kept. */
static void
test_spike_keeps_neighbours (void)
{
  g_autoptr (FnlSession) spike = NULL;
  const FnlFrame *first;

  assert_run ("cli record -o run.fnl --keep 10ms --spike 1s --spike-margin 1ms -- $GAME start "
              "$(yes frame=30000 | head -n 12) frame=1100000 frame=30000",
              0, "run-spike-001.fnl");
  spike = load ("run-spike-001.fnl");

  g_assert_cmpuint (spike->frames[FNL_FRAME_GAME].end, >=, 5 + 1);
  first = fnl_paged_array_get (&spike->frames[FNL_FRAME_GAME], 0);
  g_assert_cmpint (first->start, ==, spike->extent.start);
}

static void
test_failures (void)
{
  g_autofree char *path = fnl_test_dup_scratch_path ("run.fnl");

  assert_run ("cli record -o run.fnl -- ./missing", 3, "Cannot start missing: ");
  assert_run ("cli record -o run.fnl --sample off -- sh -c 'exit 5'", 3,
              "sh exited with status 5, and reported nothing through Vulkan");
  assert_run ("cli record -o run.fnl --sample off -- sh -c 'kill -9 $$'", 3,
              "sh was ended by signal 9");
  assert_run ("cli record -o run.fnl --sample off --attach $$", 3, "is not a game of yours");
  assert_run ("cli record -o missing/run.fnl -- $GAME start", 3, "Cannot write to missing/run.fnl");
  assert_run ("cli record -o run.fnl", 2, "Give one of");
  assert_run ("cli record -o run.fnl --attach 1 -- $GAME", 2, "Give one of");
  assert_run ("cli record -o run.fnl --attach devkit", 2, "HOST:PORT");
  assert_run ("cli record -o run.fnl --keep 0s -- $GAME", 2, "--keep must be more than zero");
  assert_run ("cli record -o run.utrace -- $GAME start", 2, "must end in .fnl or .json");
  g_assert_false (g_file_test (path, G_FILE_TEST_EXISTS));
}

/* What could not be handed over can be recovered. */
static void
test_nowhere_to_print (void)
{
  assert_run ("cli record -o - -- $GAME start frame=0 >/dev/full", 3,
              "standard output: No space left");

  /* The pipe's only reader is gone before the program starts. */
  assert_run ("mkfifo pipe; exec 3<>pipe 4>pipe 3<&-; cli record -o - -- $GAME start frame=0 >&4",
              3, "standard output: Broken pipe");
  g_assert_cmpuint (count_spools (), ==, 2);
}

/* A limit on the size of files stands in for a full disk: from the start, or in the middle. */
static void
test_nowhere_to_save (void)
{
  static const struct
  {
    const char *file;
    guint n_blocks;
    gboolean is_kept;
  } cases[] = { { "run.fnl", 0, FALSE },
                { "run.json", 0, FALSE },
                { "run.fnl", 16, TRUE },
                { "run.json", 4096, TRUE } };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      const char *file = cases[i].file;
      g_autofree char *script = g_strdup_printf (
          "rm -rf in; mkdir in; echo old >in/%s; (ulimit -f %u; cli record -o in/%s -- $GAME start frame=0 scopes=100000); echo $?; ls -A in; cat in/*",
          file, cases[i].n_blocks, file);
      g_autofree char *expected = g_strdup_printf ("3\n%s\nold\n", file);

      guint n_spools = count_spools ();
      g_autoptr (FnlTestRun) run = run_in (NULL, script);

      g_assert_cmpstr (run->out, ==, expected);
      g_assert_nonnull (strstr (run->err, "File too large"));
      g_assert_cmpint (strstr (run->err, "offer to recover") != NULL, ==, cases[i].is_kept);
      g_assert_cmpuint (count_spools (), ==, n_spools + cases[i].is_kept);
    }
}

static void
assert_attach_fails (guint port, const char *message)
{
  g_autofree char *script =
      g_strdup_printf (FNL_TEST_LITTLE_MEMORY "cli record -o run.fnl --attach 127.0.0.1:%u", port);

  assert_run (script, 3, message);
}

static void
test_too_many_viewers (void)
{
  g_autoptr (FnlTestGame) game = fnl_test_game_start ("start", "FENCELINE_LISTEN=0");
  g_autoptr (GPtrArray) viewers = g_ptr_array_new_with_free_func ((GDestroyNotify) viewer_free);

  while (viewers->len < 8)
    g_ptr_array_add (viewers, viewer_attach (game, NULL));

  assert_attach_fails (game->port, "too many viewers");
}

/* Whether the game answers a greeting that fills a block of @size bytes. */
static gboolean
is_greeting_answered (const FnlTestGame *game, gsize size)
{
  g_autoptr (GSocket) socket = live_connect (game->port);
  g_autoptr (GByteArray) bytes = g_byte_array_new ();
  FnlWireOutput output = fnl_wire_output_for_bytes (bytes);
  g_autofree char *token = g_strnfill (size - 7, 'x');
  g_autoptr (GError) error = NULL;
  gssize n_received;

  fnl_wire_write_header (&output);
  fnl_wire_write_record (&output, FNL_WIRE_BLOCK_COMMANDS, 0,
                         FNL_WIRE_RECORD (FNL_WIRE_HELLO, FNL_WIRE_STRINGS (token)));
  g_assert_cmpuint (bytes->len, ==, FNL_WIRE_HEADER_SIZE + FNL_WIRE_BLOCK_HEADER_SIZE + size);

  live_send (socket, bytes->data, bytes->len);
  n_received = g_socket_receive (socket, token, 1, NULL, &error);
  g_assert_false (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT));

  return n_received > 0;
}

static void
test_large_command (void)
{
  g_autoptr (FnlTestGame) game = fnl_test_game_start ("start", "FENCELINE_LISTEN=0");

  g_assert_false (is_greeting_answered (game, 8193));
  g_assert_true (is_greeting_answered (game, 8192));
}

/* Each side gives up on a peer that says nothing. The two waits of 10 s run at the same time. */
static void
test_silence (void)
{
  g_autoptr (FnlTestGame) game = fnl_test_game_start ("start", "FENCELINE_LISTEN=0");
  g_autoptr (GSocket) silent_viewer = live_connect (game->port);
  guint port;
  G_GNUC_UNUSED g_autoptr (GSocket) silent_game = live_listen (&port);
  char byte;

  assert_attach_fails (port, "no game answered");
  g_assert_cmpint (g_socket_receive (silent_viewer, &byte, 1, NULL, NULL), ==, 0);
}

static void
test_convert (void)
{
  g_autoptr (FnlSession) part = NULL;

  assert_run ("cli record -o run.fnl -- $GAME start frame=3000", 0, "");
  assert_run (
      "cli convert run.fnl -o - --format json | cli convert - --from 1ms --to 2ms -o part.FNL", 0,
      "");
  part = load ("part.FNL");
  g_assert_cmpstr (part->format, ==, "fnl");
  g_assert_cmpint (fnl_range_length (part->extent), ==, FNL_MILLISECOND);

  assert_run ("cli convert run.fnl -o run.txt", 2, "must end in .fnl or .json");
  assert_run ("cli convert run.fnl -o late.fnl --from 1h", 2, "outside the trace");
  assert_run ("cli convert run.fnl -o missing/run.fnl", 3, "Cannot write to");
}

void
test_live_add_command_tests (void)
{
  g_test_add_func ("/live/record/launch", test_launch);
  g_test_add_func ("/live/record/launcher-script", test_launcher_script);
  g_test_add_func ("/live/record/two-games-of-one-name", test_two_games_of_one_name);
  g_test_add_func ("/live/record/duration-before-frames", test_duration_before_frames);
  g_test_add_func ("/live/record/start-timeout", test_start_timeout);
  g_test_add_func ("/live/record/silence-hint", test_silence_hint);
  g_test_add_func ("/live/record/attach-in-container", test_attach_in_container);
  g_test_add_func ("/live/record/long-hang", test_long_hang);
  g_test_add_func ("/live/record/direct3d-labels", test_direct3d_labels);
  g_test_add_func ("/live/record/launch-under-layer", test_launch_under_layer);
  g_test_add_func ("/live/record/duration", test_duration);
  g_test_add_func ("/live/record/spike-keeps-neighbours", test_spike_keeps_neighbours);
  g_test_add_func ("/live/record/failures", test_failures);
  g_test_add_func ("/live/record/nowhere-to-print", test_nowhere_to_print);
  g_test_add_func ("/live/record/nowhere-to-save", test_nowhere_to_save);
  g_test_add_func ("/live/limits/viewers", test_too_many_viewers);
  g_test_add_func ("/live/limits/command", test_large_command);
  g_test_add_func ("/live/limits/silence", test_silence);
  g_test_add_func ("/live/convert", test_convert);
}
