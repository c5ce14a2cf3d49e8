/* Unreal games, played by a real trace that is sent over TCP. */

#include "config.h"

#include <gio/gnetworking.h>

#include "fnl-error.h"
#include "test-live.h"

static GBytes *
load_sample (void)
{
  g_autofree char *path = fnl_test_dup_sample_path ("unreal/ue58-game.utrace");
  g_autoptr (GFile) file = path != NULL ? g_file_new_for_path (path) : NULL;

  return file != NULL ? g_file_load_bytes (file, NULL, NULL, NULL) : NULL;
}

static Viewer *
listen_for_unreal (const char *control, const FnlFlightSettings *flight, guint *port)
{
  FnlSource *source = fnl_source_new_for_unreal ("0", control, NULL);
  const char *address = strstr (fnl_source_get_activity (source), "127.0.0.1:");

  *port = g_ascii_strtoull (address + strlen ("127.0.0.1:"), NULL, 10);
  return viewer_new (source, flight);
}

static void
send_in_pieces (GSocket *socket, GBytes *bytes)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (4);
  gsize size;
  const guint8 *data = g_bytes_get_data (bytes, &size);

  g_socket_set_option (socket, IPPROTO_TCP, TCP_NODELAY, TRUE, NULL);
  for (gsize done = 0, length; done < size; done += length)
    {
      length = g_rand_int_range (random, 1, done < 64 ? 4 : g_rand_boolean (random) ? 40 : 40000);
      length = MIN (length, size - done);
      live_send (socket, data + done, length);
      g_usleep (500);
    }
}

static void
test_same_as_file (void)
{
  g_autoptr (GBytes) sample = load_sample ();
  g_autoptr (FnlSession) expected = fnl_test_load_sample ("unreal/ue58-game.utrace");
  g_autofree char *path = fnl_test_dup_scratch_path ("saved.utrace");
  g_autoptr (Viewer) viewer = NULL;
  g_autoptr (GSocket) stray = NULL;
  g_autoptr (GSocket) game = NULL;
  g_autofree char *saved = NULL;
  gsize saved_size;
  guint port;

  if (sample == NULL)
    return;

  viewer = listen_for_unreal (NULL, NULL, &port);
  stray = live_connect (port);
  live_send (stray, "GET / HTTP/1.1\r\n\r\n", 18);
  WAIT_UNTIL (viewer->warnings->len > 0);
  g_assert_nonnull (strstr (viewer->warnings->pdata[0], "not an Unreal game"));

  game = live_connect (port);
  send_in_pieces (game, sample);
  viewer_wait_for_frames (viewer, 1);
  g_socket_close (game, NULL);
  viewer_wait_for_end (viewer);

  g_assert_no_error (viewer->error);
  fnl_test_assert_same_session (expected, viewer->session, FNL_DUMP_ALL);

  g_assert_cmpstr (fnl_recording_get_extension (viewer->recording), ==, "utrace");
  g_assert_true (fnl_recording_save (viewer->recording, path, NULL, NULL));
  g_assert_true (g_file_get_contents (path, &saved, &saved_size, NULL));
  g_assert_cmpmem (saved, saved_size, g_bytes_get_data (sample, NULL), g_bytes_get_size (sample));
}

static void
test_flight (void)
{
  g_autoptr (GBytes) sample = load_sample ();
  g_autofree char *path = fnl_test_dup_scratch_path ("saved.utrace");
  g_autoptr (Viewer) viewer = NULL;
  g_autoptr (GSocket) game = NULL;
  g_autoptr (FnlSession) saved = NULL;
  g_autoptr (GError) error = NULL;
  guint port;

  if (sample == NULL)
    return;

  viewer = listen_for_unreal (NULL, &(FnlFlightSettings){ .keep_time = FNL_SECOND }, &port);
  game = live_connect (port);
  live_send (game, g_bytes_get_data (sample, NULL), g_bytes_get_size (sample));
  WAIT_UNTIL (g_str_equal (fnl_recording_get_extension (viewer->recording), "fnl")
              && viewer->session != NULL
              && fnl_range_length (viewer->session->extent) == FNL_SECOND);

  saved = viewer_save_and_load (viewer, "last.fnl");
  g_assert_cmpint (saved->extent.start, >, viewer->session->origin);
  g_assert_false (fnl_recording_save (viewer->recording, path, NULL, &error));
  g_assert_error (error, FNL_ERROR, FNL_ERROR_NO_DATA);
}

static void
test_control_port (void)
{
  guint control_port, port;
  g_autoptr (GSocket) control = live_listen (&control_port);
  g_autofree char *address = g_strdup_printf ("127.0.0.1:%u", control_port);
  g_autoptr (Viewer) viewer = listen_for_unreal (address, NULL, &port);
  g_autoptr (GSocket) asked = g_socket_accept (control, NULL, NULL);
  g_autofree char *expected = g_strdup_printf ("SendTo 127.0.0.1:%u\n", port);
  char request[64] = "";

  g_socket_receive (asked, request, sizeof request - 1, NULL, NULL);
  g_assert_cmpstr (request, ==, expected);
}

static void
test_bad_port (void)
{
  guint port;
  g_autoptr (GSocket) other = live_listen (&port);
  g_autofree char *taken = g_strdup_printf ("%u", port);
  g_autoptr (GError) error = NULL;

  g_assert_null (fnl_source_new_for_unreal (taken, NULL, &error));
  g_assert_nonnull (strstr (error->message, "the port is taken"));
  g_assert_nonnull (strstr (error->message, taken));
  g_clear_error (&error);

  g_assert_null (fnl_source_new_for_unreal ("70000", NULL, &error));
  g_assert_error (error, FNL_ERROR, FNL_ERROR_INVALID_VALUE);
}

void
test_live_add_unreal_tests (void)
{
  g_test_add_func ("/live/unreal/same-as-file", test_same_as_file);
  g_test_add_func ("/live/unreal/flight", test_flight);
  g_test_add_func ("/live/unreal/control-port", test_control_port);
  g_test_add_func ("/live/unreal/bad-port", test_bad_port);
}
