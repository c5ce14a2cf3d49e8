/* The flight recorder and a late viewer, on a real game that keeps making new names and ids;
 * and the ways in which a recording ends. */

#include "config.h"

#include "fnl-test-flight.h"
#include "fnl/fnl-prologue.h"
#include "test-live.h"

#define KEEP (100 * FNL_MILLISECOND)

/* It ends with its input, and so with the last reference. */
static GSubprocess *
start_game (const char *kinds, const char *n_fresh)
{
  GSubprocess *game =
      g_subprocess_new (G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE, NULL,
                        CHURNING_GAME_PATH, kinds, "0", n_fresh, NULL);
  char greeting[sizeof "playing"];

  g_assert_cmpint (g_input_stream_read (g_subprocess_get_stdout_pipe (game), greeting,
                                        sizeof greeting, NULL, NULL),
                   >, 0);
  return game;
}

static void
end_game (GSubprocess *game)
{
  g_output_stream_close (g_subprocess_get_stdin_pipe (game), NULL, NULL);
  g_assert_true (g_subprocess_wait_check (game, NULL, NULL));
}

static Viewer *
attach (GSubprocess *game, const FnlFlightSettings *flight)
{
  guint pid = g_ascii_strtoull (g_subprocess_get_identifier (game), NULL, 10);

  return viewer_new (fnl_source_new_for_pid (pid, NULL), flight);
}

static void
wait_for_game_frames (Viewer *viewer, guint64 count)
{
  WAIT_UNTIL (viewer->session != NULL && viewer->session->frames[FNL_FRAME_GAME].end >= count);
}

/* No scope may outlive the scopes in it. */
static void
test_shows_what_it_saves (void)
{
  g_autoptr (GSubprocess) game = start_game ("names,fences,tasks", "50");
  g_autoptr (Viewer) viewer = attach (game, &(FnlFlightSettings){ .keep_time = KEEP });
  g_autoptr (FnlSession) saved = NULL;
  FnlSessionCounts counts;

  wait_for_game_frames (viewer, 150);
  fnl_recording_stop (viewer->recording);
  viewer_wait_for_end (viewer);
  end_game (game);

  saved = viewer_save_and_load (viewer, "last.fnl");
  fnl_test_assert_same_session (viewer->session, saved,
                                FNL_DUMP_TRACKS | FNL_DUMP_FRAMES | FNL_DUMP_MARKERS);
  g_assert_cmpint (viewer->session->extent.start, >, viewer->session->origin);

  /* A frame has 51 scopes, and the one at each edge is not whole. */
  counts = fnl_session_get_counts (viewer->session);
  g_assert_cmpuint (counts.cpu_spans, >=, 51 * (counts.game_frames - MIN (counts.game_frames, 1)));
  g_assert_cmpuint (counts.cpu_spans, <=, 51 * (counts.game_frames + 2) + 1);
}

/* By the end the game has made 100,000 each of names, fences and tasks. */
static void
test_stays_small (gconstpointer data)
{
  const FnlFlightSettings *limits = data;
  g_autoptr (GSubprocess) game = start_game ("names,fences,tasks", "200");
  g_autoptr (Viewer) viewer = attach (game, limits);
  g_autoptr (FnlSession) saved = NULL;
  FnlRecordingStatus status;

  wait_for_game_frames (viewer, 500);
  fnl_recording_stop (viewer->recording);
  viewer_wait_for_end (viewer);
  end_game (game);

  status = fnl_recording_get_status (viewer->recording);
  g_assert_cmpuint (status.resident_size, >, status.memory_size);
  g_assert_cmpuint (fnl_test_get_spool_size (), <=,
                    limits->keep_size > 0 ? limits->keep_size : status.n_bytes / 2);

  saved = viewer_save_and_load (viewer, "last.fnl");
  g_assert_cmpuint (viewer->session->timers.end, <, 50000);
  g_assert_cmpuint (viewer->session->n_fences, <, 50000);
  g_assert_cmpuint (fnl_paged_array_length (&viewer->session->tasks.records), <, 50000);
  g_assert_cmpuint (saved->timers.end, <=,
                    fnl_session_get_counts (saved).cpu_spans + FNL_N_TRACK_KINDS);
}

/* Ten seconds of fresh fences arrive at once, as they do after the viewer has stalled. Ids are
 * handed out again, so their number tells the most that was ever held. */
static void
test_backlog (gconstpointer settings)
{
  const guint n_fences = 200000;
  guint port;
  g_autoptr (GSocket) listener = live_listen (&port);
  g_autofree char *address = g_strdup_printf ("127.0.0.1:%u", port);
  g_autoptr (Viewer) viewer = viewer_new (fnl_source_new_for_tcp (address, NULL, NULL), settings);
  g_autoptr (GSocket) game = g_socket_accept (listener, NULL, NULL);
  g_autoptr (GByteArray) bytes = g_byte_array_new ();
  FnlWireOutput output = fnl_wire_output_for_bytes (bytes);
  FnlTime time = FNL_SECOND;
  FnlWireRecords events;

  fnl_wire_write_header (&output);
  fnl_wire_records_init (&events, &output, FNL_WIRE_BLOCK_EVENTS, 1);
  for (guint fence = 1; fence <= n_fences; fence++)
    {
      fnl_wire_records_add (&events, time += 50 * FNL_MICROSECOND,
                            FNL_WIRE_RECORD (FNL_WIRE_GPU_FENCE_SIGNAL,
                                             FNL_WIRE_NUMBERS (1, TRUE, 0, 0, 0, fence, 1)));
      if (fence % 200 == 0)
        {
          fnl_wire_records_flush (&events);
          fnl_wire_write_mark (&output, FNL_WIRE_BLOCK_WATERMARK, time);
        }
    }
  fnl_wire_write_mark (&output, FNL_WIRE_BLOCK_END, time);

  live_send (game, bytes->data, bytes->len);
  g_socket_shutdown (game, FALSE, TRUE, NULL);
  viewer_wait_for_end (viewer);

  g_assert_no_error (viewer->error);
  g_assert_cmpint (viewer->session->extent.end, ==, time);
  g_assert_cmpuint (fnl_session_get_counts (viewer->session).fence_signals, >, 0);
  g_assert_cmpuint (viewer->session->n_fences, <, n_fences / 5);
}

/* The game restates its open capture, with a start from long before the viewer came. */
static void
test_late_attach (void)
{
  g_autoptr (GSubprocess) game = start_game ("", "0");
  g_autoptr (Viewer) viewer = NULL;
  g_autoptr (FnlSession) saved = NULL;
  FnlTime attached;

  /* A first viewer tells a time that lies well after the capture's start. */
  viewer = attach (game, NULL);
  wait_for_game_frames (viewer, 20);
  attached = fnl_paged_array_at (&viewer->session->frames[FNL_FRAME_GAME], FnlFrame, 10)->start;
  g_clear_pointer (&viewer, viewer_free);

  viewer = attach (game, NULL);
  wait_for_game_frames (viewer, 10);
  saved = viewer_save_and_load (viewer, "late.fnl");
  end_game (game);

  g_assert_cmpint (viewer->session->extent.start, >, attached);
  g_assert_cmpint (saved->extent.start, ==, viewer->session->extent.start);
  g_assert_cmpuint (fnl_paged_array_length (&saved->frame_stats.captures), ==, 1);
}

static void
on_closed (GObject *object, GAsyncResult *result, gpointer spikes)
{
  *(GStrv *) spikes = fnl_recording_close_finish (result);
}

/* The spike's margin has not arrived, so it is saved only because the recording closes. */
static void
test_close_without_waiting (void)
{
  g_autofree char *stem = fnl_test_dup_scratch_path ("run");
  FnlRecordingOptions options = { { 0, 0, FNL_MILLISECOND, 3600 * FNL_SECOND, stem } };
  g_autoptr (FnlTestGame) game = fnl_test_game_start ("start", "");
  FnlRecording *recording = fnl_recording_new (fnl_source_new_for_pid (game->pid, NULL), &options,
                                               &(FnlRecordingFuncs){ NULL }, NULL);
  g_autoptr (FnlSession) seen = NULL;
  g_autoptr (FnlSession) spike = NULL;
  g_auto (GStrv) spikes = NULL;

  while (seen == NULL || seen->frames[FNL_FRAME_GAME].end < 2)
    {
      g_clear_pointer (&seen, fnl_session_unref);
      live_take_turn ();
      seen = fnl_recording_ref_session (recording);
    }

  fnl_recording_close_async (recording, on_closed, &spikes);
  WAIT_UNTIL (spikes != NULL);

  g_assert_cmpuint (g_strv_length (spikes), ==, 1);
  spike = fnl_test_load (spikes[0]);
  g_assert_cmpuint (spike->frames[FNL_FRAME_GAME].end, >=, 2);
  g_assert_cmpuint (fnl_test_get_spool_size (), ==, 0);
}

static void
test_broken_connection (void)
{
  guint port;
  g_autoptr (GSocket) listener = live_listen (&port);
  g_autofree char *address = g_strdup_printf ("127.0.0.1:%u", port);
  g_autoptr (Viewer) viewer = viewer_new (fnl_source_new_for_tcp (address, NULL, NULL), NULL);
  g_autoptr (GSocket) game = g_socket_accept (listener, NULL, NULL);
  g_autoptr (GByteArray) bytes = g_byte_array_new ();
  FnlWireOutput output = fnl_wire_output_for_bytes (bytes);

  fnl_wire_write_header (&output);
  fnl_wire_write_record (&output, FNL_WIRE_BLOCK_EVENTS, FNL_SECOND,
                         FNL_WIRE_RECORD (FNL_WIRE_BOOKMARK, FNL_WIRE_STRINGS ("Last")));
  fnl_wire_write_mark (&output, FNL_WIRE_BLOCK_WATERMARK, 2 * FNL_SECOND);
  live_send (game, bytes->data, bytes->len);
  viewer_wait_for_dump (viewer, FNL_DUMP_MARKERS, "Last");

  /* Closing with the viewer's greeting unread resets the connection. */
  g_assert_true (g_socket_condition_wait (game, G_IO_IN, NULL, NULL));
  g_socket_close (game, NULL);
  viewer_wait_for_end (viewer);

  g_assert_error (viewer->error, G_IO_ERROR, G_IO_ERROR_CONNECTION_CLOSED);
  g_assert_true (g_str_has_prefix (viewer->error->message, "The connection to the game broke: "));
  fnl_test_assert_dump_has (viewer->session, FNL_DUMP_MARKERS, LINES ("Last"));
}

int
main (int argc, char **argv)
{
  static const FnlFlightSettings by_time = { .keep_time = KEEP };
  static const FnlFlightSettings by_size = { .keep_size = 2 << 20 };

  fnl_test_game_init ();
  fnl_test_init (&argc, &argv);

  g_test_add_func ("/live/churn/shows-what-it-saves", test_shows_what_it_saves);
  g_test_add_data_func ("/live/churn/keep-time", &by_time, test_stays_small);
  g_test_add_data_func ("/live/churn/keep-size", &by_size, test_stays_small);
  g_test_add_data_func ("/live/churn/backlog/keep-time", &by_time, test_backlog);
  g_test_add_data_func ("/live/churn/backlog/keep-size", &by_size, test_backlog);
  g_test_add_func ("/live/churn/late-attach", test_late_attach);
  g_test_add_func ("/live/end/close-without-waiting", test_close_without_waiting);
  g_test_add_func ("/live/end/broken-connection", test_broken_connection);

  return g_test_run ();
}
