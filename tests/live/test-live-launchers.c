/* Which process of a launched program is recorded, and when the recording ends. */

#include "config.h"

#include <signal.h>

#include "sampling/fnl-sampler.h"
#include "test-live.h"

#define N_FRAMES 30

/* Shell functions for the scripts. `after NAME` waits for a file, `as NAME` runs the test game
 * under that process name, and `draw NAME` draws until the game has exited. `game` uses far more
 * processor time than the others, and exits once the test has seen it. */
#define FUNCTIONS                                                                                  \
  "after () { until [ -e $1 ] || [ ! -e gate ]; do sleep 0.02; done; }; "                          \
  "as () { name=$1; shift; ln -sf \"$0\" $name; exec ./$name start bookmark=$name \"$@\"; }; "     \
  "work () { i=0; while [ $i -lt 150000 ]; do i=$((i + 1)); done; }; "                             \
  "draw () { after over | as $1 frames=50 serve; }; "                                              \
  "game () { after seen | (work; as Game frames=30 wait); touch over; }; "

typedef struct
{
  const char *name;
  const char *script;
  const char *first; /* a process that must be shown before the file `shown` appears; or NULL */
  const char *game_name;
} Case;

static void
touch (const char *name)
{
  g_autofree char *path = fnl_test_dup_scratch_path (name);

  g_assert_true (g_file_set_contents (path, "", 0, NULL));
}

static Viewer *
launch (const char *script, FnlLaunch settings)
{
  g_autofree char *folder = fnl_test_dup_scratch_path (".");
  g_autofree char *whole = g_strconcat (FUNCTIONS, script, NULL);

  touch ("gate");
  settings.argv = (const char *const[]){ "sh", "-c", whole, fnl_test_game_get_path (), NULL };
  settings.folder = folder;
  settings.keeps_off_stdout = TRUE;
  return viewer_new (fnl_source_new_for_launch (&settings, NULL), NULL);
}

static void
assert_is_whole_game (Viewer *viewer)
{
  g_autoptr (FnlSession) saved = NULL;

  viewer_wait_for_end (viewer);
  g_assert_no_error (viewer->error);
  saved = viewer_save_and_load (viewer, "saved.fnl");
  fnl_test_assert_dump_is (saved, FNL_DUMP_MARKERS, "bookmark T Game\n");
  g_assert_cmpuint (fnl_session_get_counts (saved).game_frames, ==, N_FRAMES);
}

static void
test_follow (gconstpointer data)
{
  const Case *self = data;
  g_autoptr (Viewer) viewer = launch (self->script, (FnlLaunch){ .game_name = self->game_name });

  if (self->first != NULL)
    {
      viewer_wait_for_dump (viewer, FNL_DUMP_MARKERS, self->first);
      WAIT_UNTIL (fnl_session_has_game_frames (viewer->session));
      touch ("shown");
    }

  viewer_wait_for_dump (viewer, FNL_DUMP_MARKERS, "Game");
  touch ("seen");
  assert_is_whole_game (viewer);
  fnl_test_assert_dump_is (viewer->session, FNL_DUMP_PROBLEMS, "");
}

/* The game's work before it connects is sampled while the launcher is shown. */
static void
test_samples (void)
{
  FnlInstrument *sampler = fnl_sampler_new (FNL_SAMPLING_AUTO, FNL_DEFAULT_SAMPLE_RATE, NULL);
  g_autoptr (Viewer) viewer =
      launch ("draw Launcher & after shown; game; wait",
              (FnlLaunch){ .instruments = (FnlInstrument *[]){ sampler, NULL } });
  g_autoptr (FnlSession) saved = NULL;
  const FnlFrame *first;

  viewer_wait_for_frames (viewer, 1);
  touch ("shown");
  viewer_wait_for_dump (viewer, FNL_DUMP_MARKERS, "Game");
  touch ("seen");
  assert_is_whole_game (viewer);

  saved = viewer_save_and_load (viewer, "saved.fnl");
  first = fnl_paged_array_get (&saved->frames[FNL_FRAME_GAME], 0);
  g_assert_cmpint (saved->extent.start, <, first->start);
  g_assert_cmpuint (fnl_session_get_counts (saved).stack_samples, >, 0);
}

/* The launcher is still being sampled when the game has ended, and is then let go. */
static void
test_samples_end_with_game (void)
{
  FnlInstrument *sampler = fnl_sampler_new (FNL_SAMPLING_AUTO, FNL_DEFAULT_SAMPLE_RATE, NULL);
  g_autoptr (Viewer) viewer =
      launch ("(as Game frames=30); after seen; work",
              (FnlLaunch){ .instruments = (FnlInstrument *[]){ sampler, NULL } });
  FnlTime end;

  WAIT_UNTIL (viewer->session != NULL && viewer->session->is_complete
              && fnl_session_has_game_frames (viewer->session));
  end = viewer->session->extent.end;
  touch ("seen");
  assert_is_whole_game (viewer);
  g_assert_cmpint (viewer->session->extent.end, ==, end);
}

static GPid
read_pid (void)
{
  g_autofree char *path = fnl_test_dup_scratch_path ("pid");
  g_autofree char *text = NULL;

  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));
  g_assert_cmpint (atoi (text), >, 1);
  return atoi (text);
}

/* An orphan may stay a zombie, which has no program any more. */
static gboolean
is_running (GPid pid)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/exe", pid);

  return g_file_test (path, G_FILE_TEST_EXISTS);
}

static void
test_daemon (void)
{
  g_autoptr (Viewer) viewer = launch ("sleep 100 >&- 2>&- & echo $! >pid; as Game frames=30",
                                      (FnlLaunch){ .start_timeout = 100 * FNL_MILLISECOND });

  assert_is_whole_game (viewer);
  g_assert_true (is_running (read_pid ()));
  kill (read_pid (), SIGTERM);
}

static void
test_wine_server (void)
{
  g_autoptr (Viewer) viewer = launch (
      "cp $(command -v sleep) wineserver; ./wineserver 100 >&- 2>&- & echo $! >pid; as Game frames=30",
      (FnlLaunch){ 0 });

  assert_is_whole_game (viewer);
  g_assert_true (is_running (read_pid ()));
  kill (read_pid (), SIGTERM);
}

static void
test_stop_ends_orphan (void)
{
  g_autoptr (Viewer) viewer =
      launch ("(after pid; as Game load=100,10000) & echo $! >new; mv new pid",
              (FnlLaunch){ .ends_with_recording = TRUE });

  viewer_wait_for_frames (viewer, 1);
  g_assert_true (is_running (read_pid ()));
  fnl_recording_stop (viewer->recording);
  viewer_wait_for_end (viewer);
  WAIT_UNTIL (!is_running (read_pid ()));
}

/* The script passes no signal on, and its game has lost our variables and never connects. */
static void
test_stop_ends_loading_game (void)
{
  g_autofree char *path = fnl_test_dup_scratch_path ("pid");
  g_autoptr (Viewer) viewer =
      launch ("(env -i sleep 100 & echo $! >new; mv new pid; wait) >&- 2>&-; true",
              (FnlLaunch){ .ends_with_recording = TRUE });

  WAIT_UNTIL (g_file_test (path, G_FILE_TEST_EXISTS));
  g_assert_true (is_running (read_pid ()));
  fnl_recording_stop (viewer->recording);
  viewer_wait_for_end (viewer);
  WAIT_UNTIL (!is_running (read_pid ()));
}

static void
test_stop_spares_daemon (void)
{
  g_autofree char *path = fnl_test_dup_scratch_path ("pid");
  g_autoptr (Viewer) viewer =
      launch ("setsid sh -c 'echo $$ >new; mv new pid; exec sleep 100' >&- 2>&- & wait",
              (FnlLaunch){ .ends_with_recording = TRUE });

  WAIT_UNTIL (g_file_test (path, G_FILE_TEST_EXISTS));
  fnl_recording_stop (viewer->recording);
  viewer_wait_for_end (viewer);
  g_assert_true (is_running (read_pid ()));
  kill (read_pid (), SIGTERM);
}

void
test_live_add_launcher_tests (void)
{
  static const Case cases[] = {
    { "exits", "(sleep 0.2; game) & exit" },
    { "draws-and-exits", "(after shown; game) & as Launcher frames=50", "Launcher" },
    { "stays-and-draws", "draw Launcher & after shown; game; wait", "Launcher" },
    { "compositor",
      "after over | (work; work; work; as gamescope frames=50 serve) & after shown; game; wait",
      "gamescope" },
    { "helper",
      "(after shown; (as Helper frames=50 frame=200000)) | (work; as Game frames=30 wait)",
      "Game" },
    { "crash-reporter", "game; as Reporter frames=50" },
    { "named",
      "after over | (work; work; work; as Launcher frames=50 serve) & after shown; game; wait",
      "Launcher", "Game" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *path = g_strconcat ("/live/launcher/", cases[i].name, NULL);

      g_test_add_data_func (path, &cases[i], test_follow);
    }

  g_test_add_func ("/live/launcher/samples", test_samples);
  g_test_add_func ("/live/launcher/samples-end-with-game", test_samples_end_with_game);
  g_test_add_func ("/live/launcher/daemon", test_daemon);
  g_test_add_func ("/live/launcher/wine-server", test_wine_server);
  g_test_add_func ("/live/launcher/stop-ends-orphan", test_stop_ends_orphan);
  g_test_add_func ("/live/launcher/stop-ends-loading-game", test_stop_ends_loading_game);
  g_test_add_func ("/live/launcher/stop-spares-daemon", test_stop_spares_daemon);
}
