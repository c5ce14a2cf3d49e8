/* Attaching to a game with Tracy's real clients, which build-aux/install-tracy-clients installs.
 * They listen and broadcast on every address, so this program runs in a network that has only
 * loopback. */

#include "config.h"

#include <fcntl.h>
#include <net/if.h>
#include <net/route.h>
#include <netinet/in.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/resource.h>

#include "fnl-test-vulkan.h"
#include "protocols/tracy/fnl-protocol-tracy.h"
#include "test-live.h"

typedef struct
{
  const char *version;
  guint32 protocol;
} Client;

typedef struct
{
  GSubprocess *process;
  FnlAnnouncements *discovery;
  const FnlAnnouncedGame *listed;
  char *address;
} Game;

static gboolean has_own_network;

static gboolean
write_setting (const char *path, const char *text)
{
  int fd = open (path, O_WRONLY | O_CLOEXEC);
  gboolean succeeded = fd >= 0 && write (fd, text, strlen (text)) > 0;

  return close (fd) == 0 && succeeded;
}

/* Without a default route, no broadcast would be sent. */
static gboolean
enter_own_network (void)
{
  g_autofree char *users = g_strdup_printf ("0 %u 1", geteuid ());
  g_autofree char *groups = g_strdup_printf ("0 %u 1", getegid ());
  struct ifreq loopback = { .ifr_name = "lo", .ifr_flags = IFF_UP };
  struct rtentry route = { .rt_dst.sa_family = AF_INET,
                           .rt_genmask.sa_family = AF_INET,
                           .rt_flags = RTF_UP,
                           .rt_dev = loopback.ifr_name };
  gboolean succeeded;
  int fd;

  if (unshare (CLONE_NEWUSER | CLONE_NEWNET) != 0 || !write_setting ("/proc/self/setgroups", "deny")
      || !write_setting ("/proc/self/uid_map", users)
      || !write_setting ("/proc/self/gid_map", groups)
      || (fd = socket (AF_INET, SOCK_DGRAM, 0)) < 0)
    return FALSE;

  succeeded = ioctl (fd, SIOCSIFFLAGS, &loopback) == 0 && ioctl (fd, SIOCADDRT, &route) == 0;
  return close (fd) == 0 && succeeded;
}

/* The command line of the game, or NULL after a skip. */
static GStrv
dup_command (const Client *client, const char *orders)
{
  g_autofree char *library =
      g_build_filename (TRACY_CLIENTS_DIR, client->version, "lib/libTracyClient.so", NULL);
  g_autoptr (GStrvBuilder) argv = g_strv_builder_new ();
  g_auto (GStrv) words = g_strsplit (orders, " ", -1);

  if (!g_file_test (library, G_FILE_TEST_EXISTS) || !has_own_network)
    {
      g_test_skip (has_own_network ? "no Tracy client: run build-aux/install-tracy-clients"
                                   : "this system allows no network namespace");
      return NULL;
    }

  g_strv_builder_add_many (argv, TRACY_GAME_PATH, library, NULL);
  g_strv_builder_addv (argv, (const char **) words);
  return g_strv_builder_end (argv);
}

/* Returns once the game has broadcast, or NULL after a skip. @variable is set to 1, unless it is
 * NULL.
 */
static Game *
start_game (const Client *client, const char *orders, const char *variable)
{
  g_auto (GStrv) argv = dup_command (client, orders);
  g_autoptr (GSubprocessLauncher) launcher =
      g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE);
  const GPtrArray *games;
  Game *game;

  if (argv == NULL)
    return NULL;

  if (variable != NULL)
    g_subprocess_launcher_setenv (launcher, variable, "1", TRUE);
  game = g_new0 (Game, 1);
  game->discovery = fnl_announcements_new (FALSE);
  game->process = g_subprocess_launcher_spawnv (launcher, (const char *const *) argv, NULL);

  games = fnl_announcements_get_games (game->discovery);
  WAIT_UNTIL (fnl_announcements_update (game->discovery, 0) && games->len == 1);
  game->listed = games->pdata[0];
  game->address = g_strdup_printf ("127.0.0.1:%u", game->listed->said.port);
  return game;
}

static void
game_free (Game *game)
{
  g_subprocess_force_exit (game->process);
  g_subprocess_wait (game->process, NULL, NULL);
  g_object_unref (game->process);
  fnl_announcements_free (game->discovery);
  g_free (game->address);
  g_free (game);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Game, game_free)

static void
wait_for_pause (Game *game)
{
  char letter;

  g_assert_cmpint (
      g_input_stream_read (g_subprocess_get_stdout_pipe (game->process), &letter, 1, NULL, NULL),
      ==, 1);
}

static void
resume (Game *game)
{
  g_output_stream_close (g_subprocess_get_stdin_pipe (game->process), NULL, NULL);
}

static void
wait_for_exit (Game *game)
{
  WAIT_UNTIL (g_subprocess_get_identifier (game->process) == NULL);
  g_subprocess_wait (game->process, NULL, NULL);
}

static void
test_late_attach (gconstpointer data)
{
  const Client *client = data;
  g_autoptr (Game) game = start_game (client, "frames=100 pause frames=20", NULL);
  g_autoptr (Viewer) viewer = NULL;
  FnlSessionCounts counts;

  if (game == NULL)
    return;

  g_assert_cmpstr (game->listed->said.name, ==, "tracy-game");
  g_assert_cmpuint (game->listed->said.version, ==, client->protocol);
  wait_for_pause (game);
  viewer = viewer_new (fnl_source_new_for_announced_game (game->listed, NULL), NULL);
  viewer_wait_for_frames (viewer, 50);
  resume (game);
  viewer_wait_for_end (viewer);
  wait_for_exit (game);

  g_assert_true (g_subprocess_get_successful (game->process));
  g_assert_no_error (viewer->error);
  counts = fnl_session_get_counts (viewer->session);
  g_assert_cmpuint (counts.game_frames, ==, 119);
  g_assert_cmpuint (counts.cpu_spans, ==, 120);
  g_assert_cmpuint (counts.gpu_spans, ==, 120);
  g_assert_false (fnl_session_is_lossy (viewer->session));
  fnl_test_assert_dump_has (viewer->session, FNL_DUMP_ALL,
                            LINES ("thread -/Main thread\n", " Update text='level 1' value=119\n",
                                   "queue -/Vulkan 0\n", " Draw\n", "counter -/Entities\n",
                                   " Started\n"));
}

/* The game listens on ::1 alone, and is first greeted as if it had the trace library. */
static void
test_kill (gconstpointer client)
{
  g_autoptr (Game) game = start_game (client, "frames=100000", "TRACY_ONLY_LOCALHOST");
  g_autofree char *address =
      game != NULL ? g_strdup_printf ("localhost:%u", game->listed->said.port) : NULL;
  g_autoptr (Viewer) viewer = NULL;

  if (game == NULL)
    return;

  viewer = viewer_new (fnl_source_new_for_any_tcp (address, NULL, NULL), NULL);
  viewer_wait_for_dump (viewer, FNL_DUMP_TRACKS, " Update ");
  viewer_wait_for_frames (viewer, 10);
  g_subprocess_force_exit (game->process);
  viewer_wait_for_end (viewer);

  g_assert_cmpuint (fnl_session_get_counts (viewer->session).game_frames, >=, 10);
  g_assert_nonnull (fnl_test_find_problem (viewer->session, "cut-off"));
}

static void
test_crash (gconstpointer client)
{
  g_autoptr (Game) game = start_game (client, "attached frames=5 crash", NULL);
  g_autoptr (Viewer) viewer = NULL;

  if (game == NULL)
    return;

  viewer =
      viewer_new (fnl_source_new_for_protocol (&fnl_tracy_protocol, game->address, NULL), NULL);
  viewer_wait_for_end (viewer);
  wait_for_exit (game);

  g_assert_true (g_subprocess_get_if_signaled (game->process));
  g_assert_nonnull (strstr (fnl_test_find_problem (viewer->session, "crashed")->message,
                            "Invalid memory reference"));
  fnl_test_assert_dump_has (viewer->session, FNL_DUMP_TRACKS, LINES (" load_level (open)\n"));
}

static void
test_only_once (gconstpointer client)
{
  g_autoptr (Game) game = start_game (client, "frames=10 pause", NULL);
  g_autoptr (Viewer) first = NULL;
  g_autoptr (Viewer) second = NULL;

  if (game == NULL)
    return;

  first = viewer_new (fnl_source_new_for_protocol (&fnl_tracy_protocol, game->address, NULL), NULL);
  viewer_wait_for_frames (first, 9);
  fnl_recording_stop (first->recording);
  viewer_wait_for_end (first);
  g_assert_false (fnl_session_is_lossy (first->session));

  second =
      viewer_new (fnl_source_new_for_protocol (&fnl_tracy_protocol, game->address, NULL), NULL);
  viewer_wait_for_end (second);
  g_assert_nonnull (strstr (second->error->message, "takes only one profiler in its life"));

  resume (game);
  wait_for_exit (game);
  g_assert_true (g_subprocess_get_successful (game->process));
}

/* Neither the trace library's greeting nor the search for the right option costs the one chance. */
static void
test_wrong_option (gconstpointer client)
{
  g_autoptr (Game) game = start_game (client, "frames=10 pause", NULL);
  g_autofree char *path = fnl_test_dup_scratch_path ("run.fnl");
  g_autoptr (FnlTestRun) run = NULL;
  g_autoptr (Viewer) viewer = NULL;

  if (game == NULL)
    return;

  run = fnl_test_run (LINES (CLI_PATH, "record", "-o", path, "--attach", game->address));
  g_assert_nonnull (strstr (run->err, "with --attach-tracy in place of --attach"));

  viewer =
      viewer_new (fnl_source_new_for_protocol (&fnl_tracy_protocol, game->address, NULL), NULL);
  viewer_wait_for_frames (viewer, 9);
  resume (game);
  viewer_wait_for_end (viewer);
  g_assert_no_error (viewer->error);
}

/* A busy machine may add spikes of its own. */
static gboolean
has_saved_cause (const Viewer *viewer)
{
  for (guint i = 0; i < viewer->spikes->len; i++)
    {
      g_autoptr (FnlSession) spike = fnl_test_load (viewer->spikes->pdata[i]);

      if (fnl_session_find_timer (spike, FNL_TRACK_THREAD, "load_level") != FNL_ID_NONE)
        return TRUE;
    }

  return FALSE;
}

static void
test_spike (gconstpointer client)
{
  g_autoptr (Game) game = start_game (client, "attached frames=300 slow frames=500", NULL);
  g_autofree char *stem = fnl_test_dup_scratch_path ("run");
  FnlFlightSettings flight = { .keep_time = 200 * FNL_MILLISECOND,
                               .spike_threshold = 250 * FNL_MILLISECOND,
                               .spike_margin = 50 * FNL_MILLISECOND,
                               .spike_stem = stem };
  g_autoptr (Viewer) viewer = NULL;

  if (game == NULL)
    return;

  viewer =
      viewer_new (fnl_source_new_for_protocol (&fnl_tracy_protocol, game->address, NULL), &flight);
  viewer_wait_for_end (viewer);
  g_assert_no_error (viewer->error);
  g_assert_cmpint (viewer->session->extent.start, >, viewer->session->origin);
  g_assert_true (has_saved_cause (viewer));
}

/* The game sends all its frames long before the zone of the slow one, and names after that. */
static void
test_spike_before_attach (gconstpointer client)
{
  g_autoptr (Game) game = start_game (client, "zones=200000 frames=20 slow frames=500 pause", NULL);
  g_autofree char *stem = fnl_test_dup_scratch_path ("run");
  FnlFlightSettings flight = { .keep_time = 100 * FNL_MILLISECOND,
                               .spike_threshold = 250 * FNL_MILLISECOND,
                               .spike_margin = 50 * FNL_MILLISECOND,
                               .spike_stem = stem };
  g_autoptr (Viewer) viewer = NULL;

  if (game == NULL)
    return;

  wait_for_pause (game);
  viewer =
      viewer_new (fnl_source_new_for_protocol (&fnl_tracy_protocol, game->address, NULL), &flight);
  WAIT_UNTIL (viewer->spikes->len > 0);
  resume (game);
  viewer_wait_for_end (viewer);
  g_assert_no_error (viewer->error);
  g_assert_true (has_saved_cause (viewer));
}

/* Records @program with `record -- PROGRAM`. Returns NULL after a skip. */
static FnlSession *
launch (const Client *client, const char *program, const char *orders)
{
  g_auto (GStrv) command = dup_command (client, orders);
  g_auto (GStrv) environment =
      g_environ_setenv (fnl_test_vulkan_dup_environment (FNL_TEST_DRIVER_LAVAPIPE, FALSE),
                        "ASAN_OPTIONS", "detect_leaks=0", TRUE);
  g_autofree char *path = fnl_test_dup_scratch_path ("run.fnl");
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_autoptr (FnlTestRun) run = NULL;
  g_auto (GStrv) argv = NULL;

  if (command == NULL)
    return NULL;

  g_strv_builder_add_many (builder, CLI_PATH, "record", "--duration=60s", "-o", path, "--", program,
                           NULL);
  g_strv_builder_addv (builder, (const char **) command + 1);
  argv = g_strv_builder_end (builder);
  run = fnl_test_run_in ((const char *const *) argv, (const char *const *) environment);
  g_test_message ("%s", run->err);
  g_assert_cmpint (run->status, ==, 0);
  g_assert_nonnull (strstr (run->err, "exited with status 0"));

  return fnl_test_load (path);
}

/* The name of the zone that holds @moment, or "". */
static const char *
find_zone (const FnlSession *session, FnlMoment moment)
{
  FnlSpan span;

  return fnl_session_get_span (
             session, fnl_track_find_innermost (session->tracks[moment.track], moment.time), &span)
             ? fnl_session_get_timer (session, span.timer)->name
             : "";
}

/* Fenceline's samples land on Tracy's track, and inside the zone of their function. */
static void
test_launch (gconstpointer client)
{
  g_autoptr (FnlSession) session =
      launch (client, TRACY_GAME_PATH, "frames=10 attached busy frames=10");
  guint n_inside = 0;

  if (session == NULL)
    return;

  for (FnlTrackId track = 0; track < session->n_tracks; track++)
    FNL_FOR_ALL (FnlSample, sample, &fnl_samples_get_thread (&session->samples, track)->samples)
      if (sample->stack != FNL_ID_NONE
          && g_str_equal (fnl_samples_get_leaf (&session->samples, sample->stack)->name,
                          "crunch_numbers"))
        n_inside += g_str_equal (find_zone (session, (FnlMoment){ sample->time, track }), "Busy");

  g_assert_cmpuint (n_inside, >, 10);
  g_assert_cmpuint (fnl_session_get_counts (session).game_frames, ==, 19);
  g_assert_cmpuint (fnl_session_get_counts (session).cpu_spans, ==, 21);
}

/* Each submit that the layer sees lies 2 ms inside a zone of Tracy's. */
static void
check_merged (const Client *client, const char *orders)
{
  g_autoptr (FnlSession) session = launch (client, TRACY_VULKAN_GAME_PATH, orders);
  guint n_batches = 0;

  if (session == NULL)
    return;

  for (FnlTrackId track = 0; track < session->n_tracks; track++)
    FNL_FOR_ALL (FnlGpuWork, work, &session->tracks[track]->work)
      {
        g_assert_cmpstr (find_zone (session, work->submit), ==, "Render");
        n_batches++;
      }

  g_assert_cmpuint (n_batches, ==, 50);
  g_assert_cmpuint (fnl_session_get_counts (session).game_frames, ==, 49);
  g_assert_cmpuint (fnl_session_get_counts (session).cpu_spans, ==, 50);
}

/* The layer connects before the attach with one client, and after it with the other. */
static void
test_launch_with_layer (gconstpointer data)
{
  const Client *client = data;

  check_merged (client, client->protocol == 69 ? "attached device submit"
                                               : "listening device attached submit");
}

int
main (int argc, char **argv)
{
  static const Client clients[] = { { "0.11.1", 69 }, { "0.13.1", 76 } };
  static const struct
  {
    const char *name;
    GTestDataFunc func;
  } tests[] = {
    { "late-attach", test_late_attach },
    { "kill", test_kill },
    { "crash", test_crash },
    { "only-once", test_only_once },
    { "wrong-option", test_wrong_option },
    { "spike", test_spike },
    { "spike-before-attach", test_spike_before_attach },
    { "launch", test_launch },
    { "launch-with-layer", test_launch_with_layer },
  };

  /* A process with threads cannot enter a user namespace, so this comes first. */
  has_own_network = enter_own_network ();
  g_setenv ("TRACY_NO_SYS_TRACE", "1", TRUE);
  g_setenv ("TRACY_NO_INVARIANT_CHECK", "1", TRUE);
  g_unsetenv ("TRACY_PORT");
  setrlimit (RLIMIT_CORE, &(struct rlimit){ 0, 0 });
  fnl_test_init (&argc, &argv);

  for (gsize i = 0; i < G_N_ELEMENTS (clients); i++)
    for (gsize k = 0; k < G_N_ELEMENTS (tests); k++)
      {
        g_autofree char *path =
            g_strdup_printf ("/real-tracy/%s/%s", clients[i].version, tests[k].name);

        g_test_add_data_func (path, &clients[i], tests[k].func);
      }

  return g_test_run ();
}
