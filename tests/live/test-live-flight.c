/* The flight recorder, and the spool that outlives a viewer. */

#include "config.h"

#include <glib/gstdio.h>

#include "fnl-spool.h"
#include "test-live.h"

#include <signal.h>

/* Stops @viewer but keeps its spool, and loads what the next start is offered. The spool then ends
 * with a whole block; the tests that kill a viewer cover one that may not. */
static FnlSession *
stop_and_recover (Viewer *viewer, guint64 *size)
{
  g_autofree char *path = fnl_test_dup_scratch_path ("recovered.fnl");
  g_autoptr (GPtrArray) none = fnl_spool_list_abandoned ();
  g_autoptr (GPtrArray) spools = NULL;

  g_assert_cmpuint (none->len, ==, 0);
  fnl_recording_stop (viewer->recording);
  viewer_wait_for_end (viewer);
  g_assert_true (fnl_recording_keep_spool (viewer->recording));
  viewer_free (viewer);

  spools = fnl_spool_list_abandoned ();
  g_assert_cmpuint (spools->len, ==, 1);
  *size = fnl_spool_get_size (spools->pdata[0]);
  g_assert_true (fnl_spool_save (spools->pdata[0], path, NULL, NULL));
  return fnl_test_load (path);
}

static void
test_keep_time (void)
{
  g_autoptr (FnlTestGame) game = fnl_test_game_start ("start", "");
  Viewer *viewer = viewer_attach (game, &(FnlFlightSettings){ .keep_time = 100 * FNL_MILLISECOND });
  g_autoptr (FnlSession) saved = NULL;
  g_autoptr (FnlSession) recovered = NULL;
  FnlTime old;
  guint64 size;

  fnl_test_game_order (game, "begin=Level");
  fnl_test_game_order (game, "bookmark=Old");
  old = fnl_trace_now ();
  for (guint i = 0; i < 6; i++)
    viewer_wait_for_frames (viewer, 1);
  WAIT_UNTIL (viewer->session->extent.start > old + 200 * FNL_MILLISECOND);
  g_assert_cmpuint (fnl_paged_array_length (&viewer->session->bookmarks), ==, 0);

  saved = viewer_save_and_load (viewer, "last.fnl");
  g_assert_cmpint (saved->extent.start, >, old);
  g_assert_cmpint (fnl_range_length (saved->extent), >=, 100 * FNL_MILLISECOND);
  fnl_test_assert_dump_has (saved, FNL_DUMP_TRACKS,
                            LINES ("thread -/Main\n T..T Level (open)\n  T..T Update\n"));

  /* What is left on disk has lost its start, and none of its names. */
  recovered = stop_and_recover (viewer, &size);
  fnl_test_assert_dump_is (recovered, FNL_DUMP_MARKERS | FNL_DUMP_PROBLEMS, "");
  fnl_test_assert_dump_has (recovered, FNL_DUMP_TRACKS,
                            LINES ("thread -/Main\n T..T Level (open)\n  T..T Update\n"));
}

static void
test_keep_size (void)
{
  const guint64 limit = 2 << 20;
  g_autoptr (FnlTestGame) game = fnl_test_game_start ("start", "");
  Viewer *viewer = viewer_attach (game, NULL);
  g_autoptr (FnlSession) recovered = NULL;
  guint64 size;

  fnl_test_game_order (game, "noise=6000");
  WAIT_UNTIL (fnl_recording_get_status (viewer->recording).memory_size > 2 * limit);

  fnl_recording_set_flight (viewer->recording, &(FnlFlightSettings){ .keep_size = limit });
  WAIT_UNTIL (fnl_recording_get_status (viewer->recording).memory_size <= limit);
  viewer_wait_for_frames (viewer, 1);

  recovered = stop_and_recover (viewer, &size);
  g_assert_cmpuint (size, <=, limit);
  g_assert_false (fnl_session_is_lossy (recovered));
}

static gboolean
has_hitch (const Viewer *viewer, FnlTime threshold, FnlTime margin)
{
  for (guint i = 0; i < viewer->spikes->len; i++)
    {
      g_autoptr (FnlSession) spike = fnl_test_load (viewer->spikes->pdata[i]);
      const FnlPagedArray *frames = &spike->frames[FNL_FRAME_GAME];

      for (guint64 index = 0; index < frames->end; index++)
        {
          const FnlFrame *frame = fnl_paged_array_get (frames, index);

          if (frame->end - frame->start >= threshold && frame->start - spike->extent.start >= margin
              && spike->extent.end - frame->end >= margin)
            return TRUE;
        }
    }

  return FALSE;
}

/* The frame is longer than all that is kept. */
static void
test_spike (void)
{
  g_autofree char *stem = fnl_test_dup_scratch_path ("run");
  g_autofree char *earlier = g_strconcat (stem, "-spike-001.fnl", NULL);
  FnlFlightSettings flight = { 50 * FNL_MILLISECOND, 0, 300 * FNL_MILLISECOND, 30 * FNL_MILLISECOND,
                               stem };
  g_autoptr (FnlTestGame) game = fnl_test_game_start ("start", "");
  g_autoptr (Viewer) viewer = viewer_attach (game, &flight);

  g_assert_true (g_file_set_contents (earlier, "", 0, NULL));
  viewer_wait_for_frames (viewer, 50);
  fnl_test_game_order (game, "frame=310000");

  WAIT_UNTIL (has_hitch (viewer, flight.spike_threshold, flight.spike_margin));
  g_assert_false (g_ptr_array_find_with_equal_func (viewer->spikes, earlier, g_str_equal, NULL));
}

static void
test_viewer_killed (void)
{
  g_autofree char *path = fnl_test_dup_scratch_path ("never.fnl");
  g_autofree char *stem = g_strndup (path, strlen (path) - strlen (".fnl"));
  g_autofree char *spike = g_strconcat (stem, "-spike-001.fnl", NULL);
  g_autoptr (FnlTestGame) game = fnl_test_game_start ("start", "");
  g_autofree char *pid = g_strdup_printf ("%u", game->pid);
  g_autoptr (GSubprocessLauncher) launcher =
      g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDERR_SILENCE);
  g_autoptr (GSubprocess) viewer = NULL;
  g_autoptr (GPtrArray) spools = NULL;
  g_autoptr (FnlSession) seen = NULL;
  g_autoptr (FnlSession) recovered = NULL;

  /* A spike shows from outside how much the viewer had received. */
  g_subprocess_launcher_setenv (launcher, "XDG_STATE_HOME", g_get_user_state_dir (), TRUE);
  viewer =
      g_subprocess_launcher_spawn (launcher, NULL, CLI_PATH, "record", "--attach", pid, "--spike",
                                   "1us", "--spike-margin", "5ms", "-o", path, NULL);
  WAIT_UNTIL (g_file_test (spike, G_FILE_TEST_EXISTS));
  g_subprocess_force_exit (viewer);
  g_subprocess_wait (viewer, NULL, NULL);
  g_assert_false (g_file_test (path, G_FILE_TEST_EXISTS));

  spools = fnl_spool_list_abandoned ();
  g_assert_cmpuint (spools->len, ==, 1);
  g_assert_cmpstr (fnl_spool_get_title (spools->pdata[0]), ==, "Test Game");
  g_assert_true (fnl_spool_save (spools->pdata[0], path, NULL, NULL));

  seen = fnl_test_load (spike);
  recovered = fnl_test_load (path);
  g_assert_cmpint (recovered->extent.end, >=, seen->extent.end);
  fnl_test_game_order (game, "bookmark=Alive");

  fnl_spool_discard (spools->pdata[0]);
  g_clear_pointer (&spools, g_ptr_array_unref);
  spools = fnl_spool_list_abandoned ();
  g_assert_cmpuint (spools->len, ==, 0);
}

/* Waits for the spike with @number, and tells where it starts. */
static FnlTime
wait_for_spike (const char *stem, guint number)
{
  g_autofree char *path = g_strdup_printf ("%s-spike-%03u.fnl", stem, number);
  g_autoptr (FnlSession) spike = NULL;

  WAIT_UNTIL (g_file_test (path, G_FILE_TEST_EXISTS));
  spike = fnl_test_load (path);

  return spike->extent.start;
}

/* What a crash leaves on disk has lost its start, and none of its names. */
static void
test_flight_recorder_killed (void)
{
  g_autofree char *stem = fnl_test_dup_scratch_path ("run");
  g_autofree char *path = g_strconcat (stem, ".fnl", NULL);
  g_autoptr (FnlTestGame) game = fnl_test_game_start ("start", "");
  g_autofree char *pid = g_strdup_printf ("%u", game->pid);
  g_autoptr (GSubprocessLauncher) launcher =
      g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDERR_SILENCE);
  g_autoptr (GSubprocess) viewer = NULL;
  g_autoptr (GPtrArray) spools = NULL;
  g_autoptr (FnlSession) recovered = NULL;
  guint n_spikes = 0;
  FnlTime old;

  /* Spikes show from outside how much the viewer has received. */
  g_subprocess_launcher_setenv (launcher, "XDG_STATE_HOME", g_get_user_state_dir (), TRUE);
  viewer = g_subprocess_launcher_spawn (launcher, NULL, CLI_PATH, "record", "--attach", pid,
                                        "--keep", "100ms", "--spike", "1us", "--spike-margin",
                                        "50ms", "-o", path, NULL);
  wait_for_spike (stem, ++n_spikes);
  fnl_test_game_order (game, "begin=Level");
  fnl_test_game_order (game, "bookmark=Old");
  old = fnl_trace_now ();
  WAIT_UNTIL (wait_for_spike (stem, ++n_spikes) > old + 500 * FNL_MILLISECOND);
  g_subprocess_force_exit (viewer);
  g_subprocess_wait (viewer, NULL, NULL);

  spools = fnl_spool_list_abandoned ();
  g_assert_cmpuint (spools->len, ==, 1);
  g_assert_true (fnl_spool_save (spools->pdata[0], path, NULL, NULL));
  recovered = fnl_test_load (path);
  fnl_test_assert_dump_is (recovered, FNL_DUMP_MARKERS, "");
  fnl_test_assert_dump_has (recovered, FNL_DUMP_TRACKS,
                            LINES ("thread -/Main\n T..T Level (open)\n  T..T Update\n"));
}

static void
test_no_room_for_spool (void)
{
  g_autofree char *in_the_way = g_build_filename (g_get_user_state_dir (), "fenceline", NULL);
  g_autoptr (FnlTestGame) game = fnl_test_game_start ("start", "");
  g_autoptr (Viewer) viewer = NULL;
  g_autoptr (FnlSession) saved = NULL;

  g_mkdir_with_parents (g_get_user_state_dir (), 0700);
  g_assert_true (g_file_set_contents (in_the_way, "", 0, NULL));
  viewer = viewer_attach (game, NULL);

  WAIT_UNTIL (viewer->warnings->len > 0);
  g_assert_nonnull (strstr (viewer->warnings->pdata[0], "Cannot keep the recording in"));
  saved = viewer_save_and_load (viewer, "from-memory.fnl");
  g_assert_cmpuint (fnl_session_get_counts (saved).game_frames, >, 0);
}

/* A spool without a size is discarded, so even a first write that is cut short must count. */
static void
test_spool_cut_short (void)
{
  static const guint8 bytes[3000];
  g_autoptr (FnlSpool) spool = fnl_spool_new ("Game", "fnl", NULL);
  g_autoptr (GByteArray) nothing = g_byte_array_new ();
  g_autoptr (GError) error = NULL;
  sighandler_t handler = signal (SIGXFSZ, SIG_IGN);

  g_assert_true (fnl_spool_start_segment (spool, nothing, NULL));
  fnl_test_limit_file_size (1000);
  fnl_spool_append (spool, bytes, sizeof bytes, &error);
  fnl_test_limit_file_size (G_MAXUINT64);
  signal (SIGXFSZ, handler);

  g_assert_nonnull (error);
  g_assert_cmpuint (fnl_spool_get_size (spool), ==, 1000);
}

void
test_live_add_flight_tests (void)
{
  g_test_add_func ("/live/spool/cut-short", test_spool_cut_short);
  g_test_add_func ("/live/flight/keep-time", test_keep_time);
  g_test_add_func ("/live/flight/keep-size", test_keep_size);
  g_test_add_func ("/live/flight/spike", test_spike);
  g_test_add_func ("/live/spool/viewer-killed", test_viewer_killed);
  g_test_add_func ("/live/spool/flight-recorder-killed", test_flight_recorder_killed);
  g_test_add_func ("/live/spool/no-room", test_no_room_for_spool);
}
