/* Attaching to a real process, over its local socket and over TCP. */

#include "config.h"

#include "test-live.h"

#include <gio/gunixsocketaddress.h>
#include <sys/fsuid.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>

#include "fnl-error.h"
#include "fnl/fnl-prologue.h"

static void
test_list (void)
{
  g_autoptr (FnlTestGame) game = fnl_test_game_start ("plugin=present start", "");
  g_autoptr (FnlTestGame) stopped = fnl_test_game_start ("start stop", "");
  g_autoptr (Viewer) viewer = viewer_attach (game, NULL);
  g_autoptr (GPtrArray) games = fnl_discover_games ();
  g_autoptr (GError) error = NULL;

  g_assert_cmpuint (games->len, ==, 1);
  g_assert_cmpstr (((FnlGame *) games->pdata[0])->name, ==, "Test Game");
  g_assert_cmpuint (((FnlGame *) games->pdata[0])->pid, ==, game->pid);
  g_assert_cmpuint (game->port, ==, 0);

  g_assert_null (fnl_source_new_for_pid (stopped->pid, &error));
  g_assert_error (error, FNL_ERROR, FNL_ERROR_NO_DATA);
}

static void
test_attach_late_and_again (void)
{
  g_autoptr (FnlTestGame) game = fnl_test_game_start ("start everything", "");

  for (guint visit = 0; visit < 3; visit++)
    {
      g_autoptr (Viewer) viewer = viewer_attach (game, NULL);
      g_autoptr (FnlSession) saved = NULL;

      fnl_test_game_order (game, "end");
      fnl_test_game_order (game, "begin=Across");
      fnl_test_game_order (game, "bookmark=Here");
      viewer_wait_for_dump (viewer, FNL_DUMP_MARKERS, "Here");
      viewer_wait_for_dump (viewer, FNL_DUMP_TRACKS, "Across (open)\n  T..T Update\n");
      fnl_recording_stop (viewer->recording);
      viewer_wait_for_end (viewer);

      g_assert_no_error (viewer->error);
      fnl_test_assert_dump_has (viewer->session, FNL_DUMP_ALL,
                                LINES ("detail Build=1234\n", "thread -/Main\n",
                                       "counter -/Heap (bytes)\n", "stat metadata map=Harbour\n"));
      fnl_test_assert_dump_is (viewer->session, FNL_DUMP_MARKERS | FNL_DUMP_PROBLEMS,
                               "bookmark T Here\nloss no-timestamps x2\n");

      saved = viewer_save_and_load (viewer, "saved.fnl");
      fnl_test_assert_same_session (viewer->session, saved, FNL_DUMP_ALL);
    }
}

static void
test_second_viewer (void)
{
  g_autoptr (FnlTestGame) game = fnl_test_game_start ("start", "");
  g_autoptr (Viewer) first = viewer_attach (game, NULL);
  g_autoptr (Viewer) second = NULL;
  g_autoptr (FnlSession) saved = NULL;

  fnl_test_game_order (game, "begin=Level");
  second = viewer_attach (game, NULL);
  viewer_wait_for_dump (second, FNL_DUMP_TRACKS,
                        "thread -/Main\n T..T Level (open)\n  T..T Update\n");

  saved = viewer_save_and_load (first, "while-running.fnl");
  g_assert_false (fnl_session_is_lossy (saved));

  g_clear_pointer (&game, fnl_test_game_free);
  viewer_wait_for_end (first);
  viewer_wait_for_end (second);
  fnl_test_assert_dump_is (first->session, FNL_DUMP_PROBLEMS, "");
  fnl_test_assert_dump_is (second->session, FNL_DUMP_PROBLEMS, "");
}

static void
test_killed (void)
{
  g_autoptr (FnlTestGame) game = fnl_test_game_start ("start", "");
  g_autoptr (Viewer) viewer = viewer_attach (game, NULL);
  g_autoptr (FnlSession) saved = NULL;
  guint64 n_spans;

  fnl_test_game_order (game, "begin=Fatal");
  viewer_wait_for_dump (viewer, FNL_DUMP_TRACKS, "Fatal");
  n_spans = fnl_session_get_counts (viewer->session).cpu_spans;
  g_subprocess_send_signal (game->process, SIGKILL);
  viewer_wait_for_end (viewer);

  g_assert_no_error (viewer->error);
  g_assert_cmpuint (fnl_session_get_counts (viewer->session).cpu_spans, >=, n_spans);
  fnl_test_assert_dump_has (viewer->session, FNL_DUMP_ALL,
                            LINES ("Fatal (open)", "loss cut-off x1\n"));
  saved = viewer_save_and_load (viewer, "killed.fnl");
  fnl_test_assert_same_session (viewer->session, saved, FNL_DUMP_ALL);
}

static void
test_crashes (void)
{
  static const struct
  {
    const char *order;
    int status;
    const char *signal_name;
  } crashes[] = {
    { "die=fault", 128 + SIGSEGV, "SIGSEGV" },
    { "die=abort", 128 + SIGABRT, "SIGABRT" },
    { "die=15", 128 + SIGTERM, "SIGTERM" },
    { "die=9", 128 + SIGKILL, "SIGKILL" },
    { "die=_exit", 3 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (crashes); i++)
    {
      g_autoptr (FnlTestGame) game = fnl_test_game_start ("start", PLAIN_SIGNALS);
      g_autoptr (Viewer) viewer = viewer_attach (game, NULL);
      const FnlProblem *problem;

      g_assert_cmpint (fnl_test_game_end (game, crashes[i].order), ==, crashes[i].status);
      viewer_wait_for_end (viewer);

      g_assert_no_error (viewer->error);
      fnl_test_assert_dump_has (viewer->session, FNL_DUMP_ALL,
                                LINES ("Doomed (open)", "Unfinished (open)", "Last words"));

      problem = fnl_test_find_problem (viewer->session, "ended-by-signal");
      if (crashes[i].signal_name == NULL)
        g_assert_null (problem);
      else if (fnl_test_knows_fatal_signals ())
        g_assert_true (problem != NULL && strstr (problem->message, crashes[i].signal_name));
    }
}

static GSocket *
connect_locally (void)
{
  g_autoptr (GPtrArray) games = fnl_discover_games ();
  g_autoptr (GSocketAddress) address = g_unix_socket_address_new_with_type (
      ((FnlGame *) games->pdata[0])->address, -1, G_UNIX_SOCKET_ADDRESS_ABSTRACT);
  GSocket *socket = g_socket_new (G_SOCKET_FAMILY_UNIX, G_SOCKET_TYPE_STREAM, 0, NULL);

  g_assert_true (g_socket_connect (socket, address, NULL, NULL));
  g_socket_set_timeout (socket, 60);
  return socket;
}

static GByteArray *
dup_hello (void)
{
  GByteArray *bytes = g_byte_array_new ();
  FnlWireOutput output = fnl_wire_output_for_bytes (bytes);

  fnl_wire_write_header (&output);
  fnl_wire_write_record (&output, FNL_WIRE_BLOCK_COMMANDS, 0, FNL_WIRE_RECORD (FNL_WIRE_HELLO));
  return bytes;
}

static GByteArray *
receive_all (GSocket *socket)
{
  GByteArray *bytes = g_byte_array_new ();
  g_autoptr (GError) error = NULL;
  char buffer[16384];
  gssize size;

  while ((size = g_socket_receive (socket, buffer, sizeof buffer, NULL, &error)) > 0)
    g_byte_array_append (bytes, (guint8 *) buffer, size);

  g_assert_false (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT));
  return bytes;
}

static guint64
get_resident_kilobytes (guint pid)
{
  g_autofree char *path = g_strdup_printf ("/proc/%u/status", pid);
  g_autofree char *status = NULL;

  g_assert_true (g_file_get_contents (path, &status, NULL, NULL));
  return g_ascii_strtoull (strstr (status, "VmRSS:") + strlen ("VmRSS:"), NULL, 10);
}

/* The game goes on, within its memory, and the viewer learns what it missed. */
static void
test_stalled_viewer (void)
{
  g_autoptr (FnlTestGame) game =
      fnl_test_game_start ("start", "FENCELINE_MEMORY_MB=4 ASAN_OPTIONS=quarantine_size_mb=0");
  g_autoptr (GSocket) socket = connect_locally ();
  g_autoptr (GByteArray) hello = dup_hello ();
  g_autoptr (GByteArray) received = NULL;
  g_autoptr (FnlSession) session = NULL;
  guint64 resident;

  live_send (socket, hello->data, hello->len);
  g_assert_true (g_socket_condition_wait (socket, G_IO_IN, NULL, NULL));

  resident = get_resident_kilobytes (game->pid);
  fnl_test_game_order (game, "noise=32000");
  g_assert_cmpuint (get_resident_kilobytes (game->pid), <, resident + 16000);
  fnl_test_game_order (game, "scopes=2");

  g_output_stream_close (g_subprocess_get_stdin_pipe (game->process), NULL, NULL);
  received = receive_all (socket);
  session = fnl_test_decode (received->data, received->len, 0, NULL);

  g_assert_cmpuint (received->len, <, 4 << 20);
  g_assert_nonnull (fnl_test_find_problem (session, "dropped-blocks"));
  g_assert_null (fnl_test_find_problem (session, "damaged-block"));
  g_assert_cmpuint (fnl_session_find_timer (session, FNL_TRACK_THREAD, "Inner"), !=, FNL_ID_NONE);
  fnl_test_assert_dump_has (session, FNL_DUMP_PROBLEMS, LINES ("gap T..T @-\n"));
}

static Viewer *
attach_over_tcp (guint port, const char *token)
{
  g_autofree char *address = g_strdup_printf ("127.0.0.1:%u", port);

  return viewer_new (fnl_source_new_for_tcp (address, token, NULL), NULL);
}

static void
test_token (void)
{
  g_autoptr (FnlTestGame) game =
      fnl_test_game_start ("start", "FENCELINE_LISTEN=0 FENCELINE_TOKEN=secret");
  const char *const wrong[] = { NULL, "", "secre", "secrets", "Secret" };
  g_autoptr (Viewer) viewer = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (wrong); i++)
    {
      g_autoptr (Viewer) refused = attach_over_tcp (game->port, wrong[i]);

      viewer_wait_for_end (refused);
      g_assert_null (refused->session);
      g_assert_nonnull (strstr (refused->error->message, "token is wrong"));
    }

  viewer = attach_over_tcp (game->port, "secret");
  viewer_wait_for_frames (viewer, 1);
}

/* Greets the game over a socket that belongs to @user, and reads until the game has ended. */
static FnlSession *
record_over_tcp_as (uid_t user, const char *orders, GError **error)
{
  FnlTestGame *game =
      fnl_test_game_start (orders, "FENCELINE_LISTEN=0 ASAN_OPTIONS=detect_leaks=0");
  g_autoptr (GByteArray) hello = dup_hello ();
  g_autoptr (GByteArray) received = NULL;
  g_autoptr (GSocket) socket = NULL;

  setfsuid (user);
  socket = live_connect (game->port);
  setfsuid (0);

  live_send (socket, hello->data, hello->len);
  g_assert_true (g_socket_condition_wait (socket, G_IO_IN, NULL, NULL));
  fnl_test_game_order (game, "frames=1");
  fnl_test_game_free (game);

  received = receive_all (socket);
  return fnl_test_decode (received->data, received->len, 0, error);
}

static void
test_users_over_tcp (void)
{
  static const struct
  {
    const char *orders;
    uid_t viewer;
    gboolean is_admitted;
  } cases[] = {
    { "user=65534 start", 65534, TRUE },
    { "user=65534 start", 0, TRUE },
    { "user=65534 start", 65533, FALSE },
    { "start", 65534, FALSE },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;
      g_autoptr (FnlSession) session =
          record_over_tcp_as (cases[i].viewer, cases[i].orders, &error);

      if (cases[i].is_admitted)
        g_assert_true (session != NULL && fnl_session_get_counts (session).game_frames > 0);
      else
        g_assert_true (session == NULL && strstr (error->message, "another user") != NULL);
    }
}

static void
test_garbage_to_game (void)
{
  g_autoptr (FnlTestGame) game = fnl_test_game_start ("start", "FENCELINE_LISTEN=0");
  g_autoptr (GPtrArray) silent = g_ptr_array_new_with_free_func (g_object_unref);
  g_autoptr (Viewer) viewer = viewer_attach (game, NULL);
  g_autoptr (Viewer) last = NULL;
  g_autoptr (GRand) random = g_rand_new_with_seed (3);

  /* Noise from the start, after the header, inside the greeting, and after all of it. */
  for (guint round = 0; round < 8; round++)
    {
      g_autoptr (GSocket) socket = round % 2 == 0 ? connect_locally () : live_connect (game->port);
      g_autoptr (GByteArray) bytes = dup_hello ();
      g_autoptr (GByteArray) answer = NULL;
      const guint sound_sizes[] = { 0, FNL_WIRE_HEADER_SIZE, bytes->len - 2, bytes->len };

      g_byte_array_set_size (bytes, 1000);
      for (guint i = sound_sizes[round / 2]; i < bytes->len; i++)
        bytes->data[i] = g_rand_int (random);
      live_send (socket, bytes->data, bytes->len);

      answer = receive_all (socket);
      g_assert_true (answer->len == 0 || round >= 6);
    }

  for (guint i = 0; i < 24; i++)
    g_ptr_array_add (silent, live_connect (game->port));
  last = attach_over_tcp (game->port, NULL);
  viewer_wait_for_frames (last, 1);

  viewer_wait_for_frames (viewer, 1);
  g_assert_false (fnl_session_is_lossy (viewer->session));
}

static void
test_garbage_from_game (void)
{
  static const char *const answers[][2] = {
    { "HTTP/1.1 400 Bad Request\r\n\r\n", "not a Fenceline stream" },
    { "", "closed before any data" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (answers); i++)
    {
      guint port;
      g_autoptr (GSocket) listener = live_listen (&port);
      g_autoptr (Viewer) viewer = attach_over_tcp (port, NULL);
      g_autoptr (GSocket) socket = g_socket_accept (listener, NULL, NULL);

      live_send (socket, answers[i][0], strlen (answers[i][0]));
      g_socket_shutdown (socket, FALSE, TRUE, NULL);
      viewer_wait_for_end (viewer);
      g_assert_null (viewer->session);
      g_assert_nonnull (strstr (viewer->error->message, answers[i][1]));
    }
}

static void
test_other_user (void)
{
  g_autoptr (FnlTestGame) game = NULL;
  g_autoptr (GPtrArray) games = NULL;
  g_autoptr (GByteArray) hello = dup_hello ();
  struct sockaddr_un address = { AF_UNIX };
  const char *name;
  int status;
  pid_t child;

  game = fnl_test_game_start ("start", "");
  games = fnl_discover_games ();
  name = ((FnlGame *) games->pdata[0])->address;
  g_strlcpy (address.sun_path + 1, name, sizeof address.sun_path - 1);

  if ((child = fork ()) == 0)
    {
      int fd = socket (AF_UNIX, SOCK_STREAM, 0);

      if (seteuid (65534) != 0
          || connect (fd, (struct sockaddr *) &address,
                      offsetof (struct sockaddr_un, sun_path) + 1 + strlen (name))
                 != 0)
        _exit (2);
      send (fd, hello->data, hello->len, MSG_NOSIGNAL);
      _exit (recv (fd, &status, 1, 0) > 0);
    }

  g_assert_cmpint (waitpid (child, &status, 0), ==, child);
  g_assert_cmpint (status, ==, 0);
}

static void
send_kinds (Viewer *viewer, guint32 kinds, gboolean enabled)
{
  fnl_recording_send_command (viewer->recording,
                              &(FnlTraceCommand){ .type = FNL_TRACE_COMMAND_SET_KINDS,
                                                  .kinds = kinds,
                                                  .enabled = enabled });
  WAIT_UNTIL ((fnl_recording_get_status (viewer->recording).kinds & kinds)
              == (enabled ? kinds : 0));
}

static void
test_commands (void)
{
  g_autoptr (FnlTestGame) game = fnl_test_game_start ("start", "");
  g_autoptr (Viewer) viewer = viewer_attach (game, NULL);
  g_autofree char *dump = NULL;

  fnl_recording_send_command (
      viewer->recording, &(FnlTraceCommand){ .type = FNL_TRACE_COMMAND_CUSTOM, .text = "fly" });
  fnl_recording_send_command (viewer->recording,
                              &(FnlTraceCommand){ .type = FNL_TRACE_COMMAND_MEMORY_SNAPSHOT });
  send_kinds (viewer, FNL_TRACE_KIND_GPU_STATISTICS, TRUE);
  viewer_wait_for_dump (viewer, FNL_DUMP_MARKERS, "second -:0 version 1 type 1 statistics 1");
  fnl_test_assert_dump_has (
      viewer->session, FNL_DUMP_ALL,
      LINES ("first -:0 version 1 type 3 statistics 0 “fly”\n", "image 'Atlas'"));
  g_assert_cmpuint (viewer->session->memory_snapshots->len, ==, 2);

  fnl_test_game_order (game, "begin=Seen");
  send_kinds (viewer, FNL_TRACE_KIND_SCOPES, FALSE);
  fnl_test_game_order (game, "end");
  fnl_test_game_order (game, "begin=Unseen");
  send_kinds (viewer, FNL_TRACE_KIND_SCOPES, TRUE);
  fnl_test_game_order (game, "end");
  fnl_test_game_order (game, "scopes=2");
  viewer_wait_for_dump (viewer, FNL_DUMP_TRACKS, "\n T..T Outer\n  T..T Inner\n");

  dump = fnl_test_dump_timeless (viewer->session, FNL_DUMP_ALL);
  g_assert_nonnull (strstr (dump, " T..T Seen\n"));
  g_assert_null (strstr (dump, "Unseen"));
  g_assert_null (strstr (dump, "removed"));
}

int
main (int argc, char **argv)
{
  fnl_test_game_init ();
  fnl_test_init (&argc, &argv);

  g_test_add_func ("/live/list", test_list);
  g_test_add_func ("/live/attach-late-and-again", test_attach_late_and_again);
  g_test_add_func ("/live/second-viewer", test_second_viewer);
  g_test_add_func ("/live/killed", test_killed);
  g_test_add_func ("/live/crashes", test_crashes);
  g_test_add_func ("/live/stalled-viewer", test_stalled_viewer);
  g_test_add_func ("/live/token", test_token);
  g_test_add_func ("/live/garbage-to-game", test_garbage_to_game);
  g_test_add_func ("/live/garbage-from-game", test_garbage_from_game);
  g_test_add_func ("/live/commands", test_commands);
  if (geteuid () == 0) /* nobody else can become another user */
    {
      g_test_add_func ("/live/other-user", test_other_user);
      g_test_add_func ("/live/users-over-tcp", test_users_over_tcp);
    }
  test_live_add_flight_tests ();
  test_live_add_unreal_tests ();
  test_live_add_command_tests ();
  test_live_add_launcher_tests ();
  test_live_add_protocol_tests ();
  test_live_add_instrument_tests ();

  return g_test_run ();
}
