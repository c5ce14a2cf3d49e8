/* Attaching, launching, the live view, and saving. */

#include "config.h"

#include "test-app.h"

#include "fnl-mock-tracy.h"
#include "fnl-settings.h"
#include "fnl-spool.h"
#include "fnl-test-game.h"
#include "fnl-test-tracy.h"
#include "fnl-test-vulkan.h"
#include "live/fnl-dialog.h"
#include "protocols/tracy/fnl-protocol-tracy.h"
#include "sampling/fnl-sampler.h"

static FnlSession *
get_session (FnlWindow *window)
{
  return fnl_timeline_get_session (fnl_ui_get_timeline (window));
}

static void
wait_for_frames (FnlWindow *window, guint64 n_more)
{
  guint64 n_wanted =
      n_more
      + (get_session (window) != NULL ? get_session (window)->frames[FNL_FRAME_GAME].end : 0);

  fnl_ui_wait_until (get_session (window) != NULL
                     && get_session (window)->frames[FNL_FRAME_GAME].end >= n_wanted);
}

static gboolean
says (const char *path, const char *text)
{
  gpointer widget = fnl_ui_lookup (path);

  return widget != NULL && strstr (fnl_ui_get_text (path), text) != NULL;
}

static void
fill (const char *path, const char *text)
{
  gtk_editable_set_text (fnl_ui_find (path), text);
}

static void
attach (FnlWindow *window, const FnlTestGame *game)
{
  fnl_window_record (window, fnl_source_new_for_pid (game->pid, NULL));
  wait_for_frames (window, 1);
}

static void
check_following (FnlWindow *window)
{
  FnlTimeline *timeline = fnl_ui_get_timeline (window);
  FnlUiPoint start = fnl_ui_point_in (fnl_ui_find ("workspace"), 400, 330);
  const FnlPagedArray *frames;
  FnlRange paused;

  fnl_ui_find ("live_bar/Live");
  frames = &get_session (window)->frames[FNL_FRAME_GAME];
  g_assert_cmpint (fnl_timeline_get_view (timeline).end, >=,
                   ((const FnlFrame *) fnl_paged_array_get (frames, frames->end - 1))->start);

  fnl_ui_drag (start, (FnlUiPoint){ start.x + 150, start.y }, FNL_UI_LEFT);
  fnl_ui_find ("live_bar/Recording, view paused");
  paused = fnl_timeline_get_view (timeline);
  wait_for_frames (window, 50);
  g_assert_true (fnl_range_equal (fnl_timeline_get_view (timeline), paused));

  fnl_ui_press ("End");
  fnl_ui_find ("live_bar/Live");
  g_assert_cmpint (fnl_timeline_get_view (timeline).end, >, paused.end);
}

static void
test_attach (FnlWindow *window)
{
  g_autofree char *path = fnl_test_dup_scratch_path ("killed.fnl");
  g_autoptr (FnlTestGame) game = NULL;
  g_autoptr (FnlSession) saved = NULL;
  g_autofree char *selected = NULL;

  fnl_ui_screenshot ("live-welcome");
  fnl_ui_click ("attach_button");
  fnl_ui_find ("games");
  game = fnl_test_game_start ("start", "");
  fnl_ui_find ("games/Test Game");
  fnl_ui_screenshot ("live-attach");
  fnl_ui_click ("games/Test Game");

  wait_for_frames (window, 150);
  g_assert_cmpstr (gtk_window_get_title (GTK_WINDOW (window)), ==, "Test Game");
  fnl_ui_wait_until (says ("live_bar/figures", "spans/s") && says ("live_bar/drops", "No drops"));
  check_following (window);

  /* A new timer joins the table. */
  fnl_ui_click_at (fnl_ui_cell ("timers/table", "Update", "name"), FNL_UI_LEFT);
  fnl_test_game_order (game, "scopes=2");
  fnl_ui_cell ("timers/table", "Outer", "name");
  selected = fnl_ui_dup_selected ("timers/table", "name");
  g_assert_cmpstr (selected, ==, "Update");

  g_subprocess_send_signal (game->process, SIGKILL);
  fnl_ui_find ("live_bar/Ended, not saved");
  fnl_ui_wait_until (says ("notice/message", "the game crashed or was killed"));

  fnl_ui_press ("ctrl+w");
  fnl_ui_find ("Save Recording?");
  fnl_ui_screenshot ("live-close");
  fnl_ui_click ("Cancel");

  fnl_ui_click ("live_bar/save_button");
  fnl_ui_choose_file (path);
  fnl_ui_find ("live_bar/Ended, saved");
  saved = fnl_test_load (path);
  fnl_test_assert_same_session (get_session (window), saved, FNL_DUMP_ALL);
}

static void
test_commands (FnlWindow *window)
{
  g_autoptr (FnlTestGame) game = fnl_test_game_start ("start", "");

  g_assert_false (g_action_group_get_action_enabled (G_ACTION_GROUP (window), "capture-memory"));
  attach (window, game);

  fnl_ui_click ("live_menu_button");
  fnl_ui_screenshot ("live-menu");
  fnl_ui_click ("Pipeline Statistics");
  fnl_ui_wait_until (
      (fnl_recording_get_status (fnl_document_get_recording (fnl_window_get_document (window)))
           .kinds
       & FNL_TRACE_KIND_GPU_STATISTICS)
      != 0);

  fnl_ui_click ("live_menu_button");
  fnl_ui_click ("Capture GPU Memory");
  fnl_ui_wait_until (get_session (window)->memory_snapshots->len > 0);
}

static void
test_tcp_and_unreal (FnlWindow *window)
{
  g_autoptr (FnlTestGame) game =
      fnl_test_game_start ("start", "FENCELINE_LISTEN=0 FENCELINE_TOKEN=secret");
  g_autofree char *address = g_strdup_printf ("127.0.0.1:%u", game->port);

  fnl_ui_click ("attach_button");
  fill ("unreal_address", address);
  fnl_ui_click ("listen_button");
  fnl_ui_wait_until (says ("notice/message", "the port is taken"));
  fill ("unreal_address", "0");
  fnl_ui_click ("listen_button");
  fnl_ui_wait_until (says ("live_bar/state", "Waiting for an Unreal game on 127.0.0.1:"));
  fnl_ui_screenshot ("live-waiting");
  fnl_ui_click ("stop_button");
  fnl_ui_wait_until (fnl_ui_lookup ("live_bar") == NULL);

  fnl_ui_click ("attach_button");
  fill ("address", address);
  fnl_ui_click ("connect_button");
  fnl_ui_wait_until (says ("notice/message", "token is wrong"));

  fnl_ui_click ("attach_button");
  fill ("token", "secret");
  fnl_ui_click ("connect_button");
  wait_for_frames (window, 1);
}

static void
broadcast_tracy_game (guint16 port, const char *script)
{
  g_autoptr (GSocket) socket = g_socket_new (G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_DATAGRAM, 0, NULL);
  g_autoptr (GSocketAddress) address = g_inet_socket_address_new_from_string ("127.0.0.1", port);
  g_autoptr (GByteArray) bytes = g_byte_array_new ();

  fnl_test_tracy_append (bytes, script);
  g_socket_send_to (socket, address, (const char *) bytes->data, bytes->len, NULL, NULL);
}

static void
test_tracy (FnlWindow *window)
{
  g_autoptr (FnlMockTracy) game = fnl_mock_tracy_new (76);
  g_autofree char *greeting = NULL;
  guint16 port;

  fnl_mock_tracy_add (game, "70:1 1000000 0  70:1 17000000 0");
  greeting =
      g_strdup_printf ("3:2 %s:2 76:4 42 5:4 '<Tracy> Game|':0",
                       strchr (fnl_mock_tracy_start (game, FNL_MOCK_TRACY_WAITS, 1), ':') + 1);

  fnl_ui_click ("attach_button");
  port = fnl_announcements_get_port (fnl_attach_dialog_get_announcements (FNL_ATTACH_DIALOG (
                                         gtk_widget_get_root (fnl_ui_find ("games")))),
                                     &fnl_tracy_protocol);
  g_assert_true (says ("no_games", "No game is running"));
  broadcast_tracy_game (port, greeting);
  broadcast_tracy_game (port, "3:2 1:2 90:4 43 5:4 'Newer Game|':0");
  fnl_ui_click ("announced_games/Newer Game");
  fnl_ui_wait_until (says ("notice/message", "protocol 90"));
  g_assert_true (says ("no_games", "Only the games below"));
  fnl_ui_screenshot ("live-attach-tracy");
  g_assert_cmpuint (fnl_mock_tracy_count_handshakes (game), ==, 0);

  fnl_ui_click ("announced_games/<Tracy> Game");
  fnl_ui_wait_until (get_session (window) != NULL
                     && get_session (window)->frames[FNL_FRAME_GAME].end == 1);
  g_assert_cmpuint (fnl_mock_tracy_count_handshakes (game), ==, 1);

  fnl_ui_click ("stop_button");
  fnl_ui_find ("live_bar/Ended, not saved");
}

static void
test_launch (FnlWindow *window)
{
  g_settings_set_enum (fnl_settings_get (), "sample-method", FNL_SAMPLING_OFF);
  fnl_ui_click ("attach_button");
  fnl_ui_click ("launch_button");
  fill ("program", fnl_test_game_get_path ());
  fill ("arguments", "'exit=4");
  fnl_ui_click ("start_button");
  fnl_ui_wait_until (says ("notice/message", "Arguments: "));
  fill ("arguments", "exit=4");
  fnl_ui_click ("start_button");
  fnl_ui_wait_until (
      says ("notice/message", "game exited with status 4, and reported nothing through Vulkan"));

  g_settings_reset (fnl_settings_get (), "sample-method");
  fnl_ui_press ("ctrl+shift+l");
  g_assert_cmpstr (fnl_ui_get_text ("arguments"), ==, "exit=4");
  fill ("program", "sh");
  fill ("arguments", "-c 'exec ./game start \"bookmark=$TEXT\" frame=1000'");
  fill ("folder", g_test_get_filename (G_TEST_BUILT, "trace", NULL));
  fill ("environment", "TEXT='Two words'");
  fnl_ui_screenshot ("live-launch");
  fnl_ui_click ("start_button");

  fnl_ui_find ("live_bar/Ended, not saved");
  fnl_test_assert_dump_is (get_session (window), FNL_DUMP_MARKERS, "bookmark T Two words\n");

  g_object_add_weak_pointer (G_OBJECT (window), (gpointer *) &window);
  fnl_ui_press ("ctrl+w");
  fnl_ui_click ("Discard");
  fnl_ui_wait_until (window == NULL);
}

static gboolean
shows_bookmark (FnlWindow *window, const char *name)
{
  const FnlSession *session = get_session (window);
  g_autofree char *dump =
      session != NULL ? fnl_test_dump_timeless (session, FNL_DUMP_MARKERS) : NULL;

  return dump != NULL && strstr (dump, name) != NULL;
}

/* The helper works harder than the game, so it would be taken if the game had not been named. */
static void
test_launch_follow (FnlWindow *window)
{
  g_autofree char *folder = fnl_test_dup_scratch_path (".");
  g_autofree char *gate = fnl_test_dup_scratch_path ("gate");
  g_autofree char *game = g_shell_quote (fnl_test_game_get_path ());
  g_autofree char *arguments = g_strconcat (
      "-c 'ln -s \"$0\" Game; ln -s \"$0\" Helper; (i=0; while [ $i -lt 50000 ]; do i=$((i + 1)); "
      "done; exec ./Helper start bookmark=Helper frames=5); "
      "while [ -e gate ]; do sleep 0.02; done | ./Game start bookmark=Game frames=5 wait' ",
      game, NULL);

  g_settings_set_enum (fnl_settings_get (), "sample-method", FNL_SAMPLING_OFF);
  fnl_ui_press ("ctrl+shift+l");
  fill ("program", "sh");
  fill ("arguments", arguments);
  fill ("folder", folder);
  fill ("follow", "Game");
  g_assert_true (g_file_set_contents (gate, "", 0, NULL));
  fnl_ui_click ("start_button");

  /* A process's name can only be read while it runs, so the game stays until it has been seen. */
  fnl_ui_wait_until (shows_bookmark (window, "Game"));
  g_assert_no_errno (unlink (gate));

  fnl_ui_find ("live_bar/Ended, not saved");
  fnl_test_assert_dump_is (get_session (window), FNL_DUMP_MARKERS, "bookmark T Game\n");

  fnl_ui_press ("ctrl+shift+l");
  g_assert_cmpstr (fnl_ui_get_text ("follow"), ==, "Game");
}

/* The program stays silent for as long as its folder has the file `gate`. */
static void
test_launch_silence (FnlWindow *window)
{
  g_autofree char *folder = fnl_test_dup_scratch_path (".");
  g_autofree char *gate = fnl_test_dup_scratch_path ("gate");

  g_assert_true (g_file_set_contents (gate, "", 0, NULL));
  g_settings_set_enum (fnl_settings_get (), "sample-method", FNL_SAMPLING_OFF);
  fnl_ui_press ("ctrl+shift+l");
  fill ("program", "sh");
  fill ("arguments", "-c 'while [ -e gate ]; do sleep 0.2; done'");
  fill ("folder", folder);
  fnl_ui_click ("start_button");

  fnl_ui_wait_until (says ("notice/message", "No frames from sh yet"));
  fnl_ui_screenshot ("live-silence");
  g_assert_no_errno (unlink (gate));
  fnl_ui_wait_until (says ("notice/message", "sh exited with status 0"));
}

/* The program has neither Vulkan nor the trace library. */
static void
test_sample_launched (FnlWindow *window)
{
  fnl_ui_press ("ctrl+shift+l");
  fill ("program", "sh");
  fill ("arguments", "-c 'i=0; while [ $i -lt 100000 ]; do i=$((i + 1)); done'");
  fill ("sample_rate", "500");
  fnl_ui_click ("start_button");

  fnl_ui_find ("live_bar/Ended, not saved");
  fnl_ui_wait_until (says ("notice/message", "recorded without frames"));
  fnl_test_assert_dump_has (get_session (window), FNL_DUMP_SUMMARY, LINES (", 500 Hz\n"));
  g_assert_cmpuint (fnl_session_get_counts (get_session (window)).stack_samples, >, 0);

  fnl_ui_press ("ctrl+g");
  g_assert_cmpstr (fnl_ui_get_text ("sample_rate"), ==, "500");
}

static void
test_sample_process (FnlWindow *window)
{
  g_autofree char *name = g_strdup_printf ("sleeper-%d", getpid ());
  g_autofree char *path = fnl_test_dup_scratch_path (name);
  g_autofree char *program = g_find_program_in_path ("cat");
  g_autoptr (GSubprocess) process = NULL;

  fnl_ui_click ("attach_button");
  fill ("process", name);
  fnl_ui_click ("process_button");
  fnl_ui_wait_until (says ("notice/message", "You have no process named"));

  g_assert_no_errno (symlink (program, path));
  process = g_subprocess_new (G_SUBPROCESS_FLAGS_STDIN_PIPE, NULL, path, NULL);
  fnl_ui_click ("process_button");
  fnl_ui_wait_until (get_session (window) != NULL
                     && get_session (window)->context_switches.end > 0);
  g_assert_cmpstr (gtk_window_get_title (GTK_WINDOW (window)), ==, name);

  g_subprocess_force_exit (process);
  fnl_ui_find ("live_bar/Ended, not saved");
}

static void
test_demo (FnlWindow *window)
{
  g_auto (GStrv) environment = fnl_test_vulkan_dup_environment (FNL_TEST_DRIVER_LAVAPIPE, FALSE);

  g_setenv ("VK_ICD_FILENAMES", g_environ_getenv (environment, "VK_ICD_FILENAMES"), TRUE);
  fnl_ui_click ("try_demo_button");
  wait_for_frames (window, 10);
  fnl_ui_wait_until (fnl_session_get_counts (get_session (window)).gpu_spans > 0);
  g_assert_cmpuint (fnl_session_get_counts (get_session (window)).tasks, >, 0);
  fnl_ui_screenshot ("live-demo");
}

static void
test_flight_recorder (FnlWindow *window)
{
  g_autoptr (FnlTestGame) game = fnl_test_game_start ("start", "");
  g_autofree char *folder = fnl_test_dup_scratch_path (".");

  attach (window, game);
  fnl_ui_click ("live_menu_button");
  fnl_ui_click ("Flight Recorder…");
  fnl_ui_click ("limits_time");
  fnl_ui_click ("saves_spikes");
  fill ("seconds", "1");
  fill ("margin", "1");
  fill ("spike_folder", "/missing");
  fnl_ui_screenshot ("live-flight");
  fnl_ui_click ("apply_button");
  fnl_ui_wait_until (says ("notice/message", "Choose a folder"));
  fill ("spike_folder", folder);
  fnl_ui_click ("apply_button");

  fnl_ui_wait_until (says ("live_bar/figures", "keeps the last 1 s"));
  fnl_ui_wait_until (get_session (window)->extent.start > get_session (window)->origin);
  fnl_test_game_order (game, "frame=60000");
  wait_for_frames (window, 100);
  fnl_ui_click ("stop_button");
  fnl_ui_find ("live_bar/Ended, not saved");
  g_assert_true (says ("live_bar/figures", " saved"));
}

static void
test_dropped_time (FnlWindow *window)
{
  g_autoptr (FnlTestGame) game = fnl_test_game_start ("start", "");
  FnlTimeline *timeline = fnl_ui_get_timeline (window);
  FnlRange early;

  attach (window, game);
  wait_for_frames (window, 20);
  early = get_session (window)->extent;
  fnl_timeline_set_following (timeline, FALSE);
  fnl_timeline_set_view (timeline, early);
  fnl_selection_set_range (fnl_timeline_get_selection (timeline), early);
  fnl_ui_find ("live_bar/Recording, view paused");
  fnl_ui_cell ("timers/table", "Update", "name");

  fnl_recording_set_flight (fnl_document_get_recording (fnl_window_get_document (window)),
                            &(FnlFlightSettings){ .keep_time = 200 * FNL_MILLISECOND });
  fnl_ui_find ("live_bar/Recording, view paused on dropped time");
  fnl_ui_find ("timers/The flight recorder has dropped the selected range");
  g_assert_true (says ("live_bar/figures", " in memory, "));
  fnl_ui_screenshot ("live-dropped");

  fnl_timeline_set_following (timeline, TRUE);
  fnl_ui_find ("live_bar/Live");
}

/* The window does not wait for its recording, which still saves the spike that it had begun. */
static void
test_close_with_spike (FnlWindow *window)
{
  g_autofree char *stem = fnl_test_dup_scratch_path ("run");
  g_autofree char *path = g_strconcat (stem, "-spike-001.fnl", NULL);
  g_autoptr (FnlTestGame) game = fnl_test_game_start ("start", "");
  g_autoptr (FnlSession) spike = NULL;

  attach (window, game);
  fnl_recording_set_flight (fnl_document_get_recording (fnl_window_get_document (window)),
                            &(FnlFlightSettings){ 0, 0, FNL_MILLISECOND, 3600 * FNL_SECOND, stem });
  wait_for_frames (window, 100);
  g_assert_false (g_file_test (path, G_FILE_TEST_EXISTS));

  gtk_window_destroy (GTK_WINDOW (window));
  fnl_ui_wait_until (g_file_test (path, G_FILE_TEST_EXISTS));
  spike = fnl_test_load (path);
  g_assert_cmpuint (spike->frames[FNL_FRAME_GAME].end, >=, 100);
}

static void
test_save_range (FnlWindow *window)
{
  g_autofree char *path = fnl_test_dup_scratch_path ("part.json");
  g_autoptr (FnlSession) part = NULL;

  fnl_ui_show_session (window,
                       fnl_test_decode_text ("[{\"ph\":\"X\",\"name\":\"A\",\"ts\":0,\"dur\":9}]"));
  g_assert_false (g_action_group_get_action_enabled (G_ACTION_GROUP (window), "save-range"));

  fnl_selection_set_range (fnl_timeline_get_selection (fnl_ui_get_timeline (window)),
                           (FnlRange){ 2000, 5000 });
  fnl_ui_press ("ctrl+shift+s");
  fnl_ui_choose_file (path);
  fnl_ui_find ("Saved part.json");
  part = fnl_test_load (path);
  fnl_test_assert_dump_has (part, FNL_DUMP_ALL, LINES ("format chrome-json\n", " 2000..5000 A\n"));
}

static void
assert_recovers (FnlWindow *window, const char *name, const char *format)
{
  g_autofree char *path = fnl_test_dup_scratch_path (name);
  g_autoptr (FnlTestGame) game = fnl_test_game_start ("start", "");
  GApplication *application = G_APPLICATION (gtk_window_get_application (GTK_WINDOW (window)));
  g_autoptr (GPtrArray) left = NULL;
  guint64 n_frames;

  attach (window, game);
  fnl_ui_click ("stop_button");
  fnl_ui_find ("live_bar/Ended, not saved");
  n_frames = get_session (window)->frames[FNL_FRAME_GAME].end;
  fnl_recording_keep_spool (fnl_document_get_recording (fnl_window_get_document (window)));
  g_object_add_weak_pointer (G_OBJECT (window), (gpointer *) &window);
  gtk_window_destroy (GTK_WINDOW (window));
  fnl_ui_wait_until (window == NULL);

  g_application_activate (application);
  window = gtk_application_get_windows (GTK_APPLICATION (application))->data;
  fnl_ui_find ("Recover Recording?");
  fnl_ui_settle ();
  fnl_ui_screenshot ("live-recover");
  /* By key: with no window manager, the window may come to lie over its dialog. */
  fnl_ui_press ("alt+s");
  fnl_ui_choose_file (path);
  fnl_ui_wait_until (fnl_document_get_file (fnl_window_get_document (window)) != NULL);

  g_assert_cmpuint (get_session (window)->frames[FNL_FRAME_GAME].end, ==, n_frames);
  g_assert_cmpstr (get_session (window)->format, ==, format);
  left = fnl_spool_list_abandoned ();
  g_assert_cmpuint (left->len, ==, 0);
}

static void
test_recovery (FnlWindow *window)
{
  assert_recovers (window, "recovered.fnl", "fnl");
}

static void
test_recovery_as_json (FnlWindow *window)
{
  assert_recovers (window, "recovered.json", "chrome-json");
}

void
add_live_tests (void)
{
  fnl_ui_add_test ("/app/live/attach", test_attach);
  fnl_ui_add_test ("/app/live/commands", test_commands);
  fnl_ui_add_test ("/app/live/tcp-and-unreal", test_tcp_and_unreal);
  fnl_ui_add_test ("/app/live/tracy", test_tracy);
  fnl_ui_add_test ("/app/live/launch", test_launch);
  fnl_ui_add_test ("/app/live/launch-follow", test_launch_follow);
  fnl_ui_add_test ("/app/live/launch-silence", test_launch_silence);
  fnl_ui_add_test ("/app/live/sample-launched", test_sample_launched);
  fnl_ui_add_test ("/app/live/sample-process", test_sample_process);
  fnl_ui_add_test ("/app/live/demo", test_demo);
  fnl_ui_add_test ("/app/live/flight-recorder", test_flight_recorder);
  fnl_ui_add_test ("/app/live/dropped-time", test_dropped_time);
  fnl_ui_add_test ("/app/live/close-with-spike", test_close_with_spike);
  fnl_ui_add_test ("/app/live/save-range", test_save_range);
  fnl_ui_add_test ("/app/live/recovery", test_recovery);
  fnl_ui_add_test ("/app/live/recovery-as-json", test_recovery_as_json);
}
