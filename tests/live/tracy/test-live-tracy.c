/* Attaching to a mock Tracy client, which replays real sessions or sends made-up items. */

#include "config.h"

#include "fnl-error.h"
#include "fnl-intake.h"
#include "fnl-mock-tracy.h"
#include "fnl-spool.h"
#include "fnl-test-tracy.h"
#include "protocols/tracy/fnl-protocol-tracy.h"
#include "test-live.h"

/* Items of protocol 76, by the numbers of Tracy 0.13 */
#define THREAD(id) " 62:1 " #id ":4 "
#define BEGIN(delta, location) " 15:1 " #delta " " #location " "
#define END(delta) " 17:1 " #delta " "
#define TEXT(text) " 99:1 '" text "':2 "
#define FRAME(time) " 70:1 " #time " 0 "
#define TERMINATE " 60:1 "
#define KEEP_ALIVE 61

#define ALL_DATA (FNL_DUMP_ALL & ~FNL_DUMP_SUMMARY & ~FNL_DUMP_PROBLEMS)

/* Location 100 is named “Work”. */
static FnlMockTracy *
new_game (const char *script)
{
  FnlMockTracy *game = fnl_mock_tracy_new (76);

  fnl_mock_tracy_set_answer (game, 3, 100, "74:1 101 0 102 7:4 0:3");
  fnl_mock_tracy_set_answer (game, 1, 101, "104:1 101 'Work':2");
  fnl_mock_tracy_set_answer (game, 1, 102, "104:1 102 'game.c':2");
  fnl_mock_tracy_add (game, script);
  return game;
}

static Viewer *
attach (const char *address)
{
  return viewer_new (fnl_source_new_for_protocol (&fnl_tracy_protocol, address, NULL), NULL);
}

static Viewer *
record (FnlMockTracy *game, FnlMockTracyEnd end)
{
  Viewer *viewer = attach (fnl_mock_tracy_start (game, end, 1));

  viewer_wait_for_end (viewer);
  g_assert_no_error (viewer->error);
  g_assert_cmpuint (viewer->warnings->len, ==, 0);
  WAIT_UNTIL (fnl_mock_tracy_is_released (game));
  return viewer;
}

static void
assert_dump (const Viewer *viewer, FnlDumpParts parts, const char *expected)
{
  g_autofree char *dump = fnl_test_dump_session (viewer->session, parts);

  g_assert_cmpstr (dump, ==, expected);
}

static void
replay_session (JsonObject *sessions, const char *name, JsonNode *node, gpointer files)
{
  JsonObject *expected = json_node_get_object (node);
  g_autoptr (FnlMockTracy) game =
      fnl_mock_tracy_new_for_sample (name, json_object_get_int_member (expected, "protocol"));
  const char *file = json_object_get_string_member_with_default (expected, "same_as", "");
  g_autofree char *path = g_strconcat ("tracy/", file, NULL);
  g_autoptr (FnlSession) saved = NULL;
  g_autoptr (Viewer) viewer = NULL;

  g_test_message ("%s", name);
  if (!json_object_get_boolean_member (expected, "terminated"))
    fnl_mock_tracy_add (game,
                        json_object_get_int_member (expected, "protocol") == 82 ? "73:1" : "57:1");
  viewer = record (game, FNL_MOCK_TRACY_WAITS);
  g_assert_cmpint (fnl_session_is_lossy (viewer->session), ==, g_str_has_prefix (name, "crash"));

  if (json_object_has_member (files, file))
    {
      g_autoptr (FnlSession) from_file = fnl_test_load_sample (path);

      fnl_test_assert_same_session (from_file, viewer->session, ALL_DATA);
    }
  else if (json_object_has_member (expected, "zones_by_name"))
    fnl_test_tracy_assert_zones (viewer->session, expected);
  else
    g_assert_cmpuint (
        fnl_session_get_counts (viewer->session).gpu_spans, ==,
        json_object_get_int_member (json_object_get_object_member (expected, "items"), "GpuTime")
            / 2);

  saved = viewer_save_and_load (viewer, "saved.fnl");
  fnl_test_assert_same_session (viewer->session, saved, ALL_DATA);
}

static void
test_replays (void)
{
  g_autoptr (JsonObject) expected = fnl_test_load_expected ("tracy");

  if (expected != NULL)
    json_object_foreach_member (json_object_get_object_member (expected, "live"), replay_session,
                                json_object_get_object_member (expected, "files"));
}

/* The events of locks come after the zones around them, and the lock's name later still. */
static void
test_late_lock (void)
{
  g_autoptr (FnlMockTracy) game =
      new_game (THREAD (1) BEGIN (100, 100) END (100) THREAD (2) BEGIN (100, 100) END (60));
  g_autoptr (Viewer) viewer = NULL;

  fnl_mock_tracy_add (game, "75:1 5:4 0 100 0:1  18:1 2:4 5:4 105  19:1 2:4 5:4 1  18:1 1:4 5:4 14"
                            "  20:1 5:4 30  19:1 1:4 5:4 2  20:1 5:4 8  76:1 5:4 0" TERMINATE);
  viewer = record (game, FNL_MOCK_TRACY_WAITS);
  assert_dump (
      viewer, FNL_DUMP_TRACKS | FNL_DUMP_FLOWS | FNL_DUMP_PROBLEMS,
      "thread -/Thread 1\n"
      " 100..200 Work\n"
      "  120..152 Lock contention on “Work”\n"
      "thread -/Thread 2\n"
      " 100..160 Work\n"
      "flow Lock contention on “Work” 150@Thread 2 (Work) > 152@Thread 1 (Lock contention on “Work”)\n");
}

/* The GPU's counter has 32 bits, ticks every 2 ns, and wraps inside the zone. The second zone's
 * times never come. */
static void
test_gpu_wrap (void)
{
  g_autoptr (FnlMockTracy) game = new_game ("82:1 1000 0xffffff00 1:4 2.0:4 0:1 0:1 1:1" THREAD (
      1) "35:1 1010 1:4 0:2 0:1 100  39:1 10 1:4 1:2 0:1"
         "  35:1 10 1:4 2:2 0:1 100  39:1 10 1:4 3:2 0:1"
         "  50:1 0xffffff80 0:2 0:1  50:1 -0xffffff00 1:2 0:1" TERMINATE);
  g_autoptr (Viewer) viewer = record (game, FNL_MOCK_TRACY_WAITS);

  assert_dump (viewer, FNL_DUMP_TRACKS | FNL_DUMP_PROBLEMS,
               "queue -/OpenGL 0\n"
               " 1256..1768 Work\n"
               " work 1256..1768 submit 1020@Thread 1\n"
               "thread -/Thread 1\n"
               "note uncollected-gpu-zones x1\n");
}

/* No recorded session has these two. */
static void
test_vsync_and_power (void)
{
  g_autoptr (FnlMockTracy) game =
      new_game ("73:1 100 3:4  73:1 300 3:4  85:1 1000 5 101  85:1 3000 50 101" TERMINATE);
  g_autoptr (Viewer) viewer = record (game, FNL_MOCK_TRACY_WAITS);

  assert_dump (viewer, FNL_DUMP_TRACKS | FNL_DUMP_COUNTERS,
               "async Frame sets/Vsync 3\n 100..300 Vsync 3\ncounter Power (W)/Work\n 3000 25\n");
}

/* Each script has one thing that is skipped. */
static void
test_skipped (void)
{
  static const char *const scripts[] = {
    BEGIN (100, 100) "68:1 255:3" END (1),                /* a zone's colour */
    BEGIN (100, 200) END (1) BEGIN (1, 200) END (1),      /* a location's colour */
    "107:1 0 16:2 255 'f|file|Z':0  7:1 100" END (1),     /* that of a script's location */
    TEXT ("Hi") "3:1 100 255:3" TEXT ("Plain") "2:1 100", /* a message's colour */
    "79:1 100 255:3 101  78:1 100 101",                   /* a literal message's colour */
    "93:1 300 0:1 0:1 0:1 255:4",                         /* a plot's colour */
    "102:1 1:4 7:4",                                      /* a thread's group */
    "58:1 100 400 1:4 7:4  58:1 1 400 1:4 7:4",           /* a fiber's group */
    "77:1 1:4 5:4 100",                                   /* a lock's mark */
    "98:1 0:4 0:4 0:4 0:4",                               /* a hardware thread */
    TEXT ("No zone") "0:1",
    "48:1 100 9:4 0:4 0:1 100:1 104:1 0:3", /* a thread leaves a core that it was not seen to take
                                             */
  };

  for (gsize i = 0; i < G_N_ELEMENTS (scripts); i++)
    {
      g_autofree char *script = g_strconcat (THREAD (1), scripts[i], TERMINATE, NULL);
      g_autoptr (FnlMockTracy) game = new_game (script);
      g_autoptr (Viewer) viewer = NULL;

      g_test_message ("%s", script);
      fnl_mock_tracy_set_answer (game, 3, 200, "74:1 101 0 102 7:4 255:3");
      fnl_mock_tracy_set_answer (game, 4, 300, "106:1 300 'Plot':2");
      fnl_mock_tracy_set_answer (game, 7, 400, "116:1 400 'Fiber':2");
      viewer = record (game, FNL_MOCK_TRACY_WAITS);
      assert_dump (viewer, FNL_DUMP_PROBLEMS, "note unread-events x1\n");
    }
}

/* The zones of a game that hangs show with their texts, and keep those that come later. */
static void
test_open_zones (void)
{
  g_autoptr (FnlMockTracy) game = new_game (
      THREAD (1) BEGIN (100, 100) TEXT ("a") "0:1" BEGIN (1, 100) END (1) TEXT ("b") "0:1" END (1)
          BEGIN (7, 100) TEXT ("outer") "0:1" BEGIN (1, 100) TEXT ("inner") "0:1");
  g_autoptr (Viewer) viewer = attach (fnl_mock_tracy_start (game, FNL_MOCK_TRACY_WAITS, 1));

  viewer_wait_for_dump (viewer, FNL_DUMP_TRACKS, "Work (open) text='inner'");
  assert_dump (viewer, FNL_DUMP_TRACKS,
               "thread -/Thread 1\n"
               " 100..103 Work text='a\nb'\n"
               "  101..102 Work\n"
               " 110..111 Work (open) text='outer'\n"
               "  111..111 Work (open) text='inner'\n");
}

static void
test_kill (void)
{
  g_autoptr (FnlMockTracy) game = new_game (THREAD (1) BEGIN (100, 100) END (50) BEGIN (10, 100));
  g_autoptr (Viewer) viewer = record (game, FNL_MOCK_TRACY_IS_KILLED);

  g_assert_cmpuint (fnl_session_get_counts (viewer->session).cpu_spans, ==, 1);
  g_assert_cmpuint (fnl_session_get_counts (viewer->session).open_spans, ==, 1);
  g_assert_nonnull (fnl_test_find_problem (viewer->session, "cut-off"));
  g_assert_nonnull (fnl_test_find_problem (viewer->session, "missing-spec"));
}

/* A game that is exiting is let go of, even if it owes an answer. */
static void
test_exit_is_not_held_up (void)
{
  g_autoptr (FnlMockTracy) game = new_game (THREAD (1) BEGIN (100, 100) END (50) TERMINATE);
  g_autoptr (Viewer) viewer = NULL;

  fnl_mock_tracy_set_answer (game, 1, 102, "");
  viewer = record (game, FNL_MOCK_TRACY_WAITS);
  assert_dump (viewer, FNL_DUMP_TRACKS | FNL_DUMP_PROBLEMS,
               "thread -/Thread 1\n 100..150 Work\nnote unanswered-queries x1\n");
}

/* Location 666 has no answer, so asking for it would abort. */
static void
test_damage (void)
{
  g_autoptr (FnlMockTracy) game =
      new_game (THREAD (1) TEXT ("Hi") "2:1 120" BEGIN (100, 666) "250:1");
  g_autoptr (Viewer) viewer = NULL;

  fnl_mock_tracy_add (game, BEGIN (100, 667));
  viewer = record (game, FNL_MOCK_TRACY_WAITS);
  g_assert_cmpuint (viewer->session->log.end, ==, 1);
  g_assert_nonnull (strstr (fnl_test_find_problem (viewer->session, "bad-packet")->message,
                            "does not follow Tracy’s protocol 76"));
}

static void
test_detach_and_recover (void)
{
  g_autoptr (FnlMockTracy) game = new_game (THREAD (1) BEGIN (100, 100) END (50));
  const char *address = fnl_mock_tracy_start (game, FNL_MOCK_TRACY_WAITS, 1);
  g_autoptr (FnlSession) recovered = NULL;
  g_autoptr (GPtrArray) spools = NULL;
  g_autoptr (Viewer) second = NULL;
  Viewer *viewer = attach (address);

  viewer_wait_for_dump (viewer, FNL_DUMP_TRACKS, "Work");
  fnl_recording_stop (viewer->recording);
  viewer_wait_for_end (viewer);
  g_assert_no_error (viewer->error);
  g_assert_cmpuint (viewer->warnings->len, ==, 0);
  assert_dump (viewer, FNL_DUMP_PROBLEMS, "");

  g_assert_true (fnl_recording_keep_spool (viewer->recording));
  viewer_free (viewer);
  spools = fnl_spool_list_abandoned ();
  g_assert_cmpuint (spools->len, ==, 1);
  recovered = fnl_spool_load (spools->pdata[0], NULL);
  fnl_test_assert_dump_has (recovered, FNL_DUMP_TRACKS, LINES (" 100..150 Work\n"));

  second = attach (address);
  viewer_wait_for_end (second);
  g_assert_nonnull (strstr (second->error->message, "takes only one profiler in its life"));
}

static void
test_versions (void)
{
  g_autoptr (FnlMockTracy) unknown = fnl_mock_tracy_new (80);
  g_autoptr (FnlMockTracy) between = fnl_mock_tracy_new (65);
  g_autoptr (Viewer) refused = attach (fnl_mock_tracy_start (unknown, FNL_MOCK_TRACY_WAITS, 1));
  g_autoptr (Viewer) accepted = NULL;
  g_autoptr (GError) error = NULL;

  viewer_wait_for_end (refused);
  g_assert_error (refused->error, FNL_ERROR, FNL_ERROR_UNSUPPORTED);
  g_assert_true (g_str_has_suffix (
      refused->error->message,
      ": 0.14 (82), 0.13 (76), 0.12 (74), 0.11.1 (69), 0.11.0 (66), 0.10 (64), 0.9 (63)"));

  fnl_mock_tracy_add (between, "67:1 100 0  67:1 300 0  57:1");
  accepted = record (between, FNL_MOCK_TRACY_WAITS);
  assert_dump (accepted, FNL_DUMP_FRAMES, "game frame 0 100..300\n");

  g_assert_null (fnl_source_new_for_announced_game (
      &(FnlAnnouncedGame){ &fnl_tracy_protocol, .said.version = 83 }, &error));
  g_assert_nonnull (strstr (error->message, "protocol 83"));
}

static void
test_not_tracy (void)
{
  guint port;
  g_autoptr (GSocket) listener = live_listen (&port);
  g_autofree char *address = g_strdup_printf ("127.0.0.1:%u", port);
  g_autoptr (Viewer) viewer = attach (address);
  g_autoptr (GSocket) peer = g_socket_accept (listener, NULL, NULL);

  live_send (peer, "HTTP/1.1 400\r\n", 14);
  viewer_wait_for_end (viewer);
  g_assert_nonnull (strstr (viewer->error->message, "not a Tracy client"));
  g_assert_null (fnl_source_new_for_protocol (&fnl_tracy_protocol, ":80", NULL));
}

static void
test_any_protocol (void)
{
  g_autoptr (FnlMockTracy) game = new_game (FRAME (100) FRAME (300) TERMINATE);
  g_autoptr (Viewer) viewer = viewer_new (
      fnl_source_new_for_any_tcp (fnl_mock_tracy_start (game, FNL_MOCK_TRACY_WAITS, 1), "", NULL),
      NULL);

  viewer_wait_for_end (viewer);
  g_assert_no_error (viewer->error);
  assert_dump (viewer, FNL_DUMP_FRAMES, "game frame 0 100..300\n");
}

static FnlIntake *
new_welcomed_intake (void)
{
  FnlIntake *intake = fnl_intake_new (&fnl_tracy_protocol, "Game", "76");
  g_autoptr (GByteArray) welcome = g_byte_array_new ();

  fnl_test_tracy_append (welcome, "1.0");
  while (welcome->len < 1170)
    fnl_test_tracy_put (welcome, 0, 1);
  g_assert_true (fnl_intake_feed (intake, welcome->data, welcome->len, NULL));

  return intake;
}

/* Fills the block up to @min_size with items that mean nothing. */
static void
feed_block (FnlIntake *intake, const char *script, guint min_size)
{
  g_autoptr (GByteArray) items = g_byte_array_new ();
  g_autoptr (GByteArray) block = NULL;

  /* Without its header, a file of one LZ4 record is a block. */
  fnl_test_tracy_append (items, script);
  if (items->len < min_size)
    {
      guint size = items->len;

      memset (g_byte_array_set_size (items, min_size)->data + size, KEEP_ALIVE, min_size - size);
    }
  block = fnl_test_tracy_compress (items, FALSE, 0, items->len);
  g_assert_true (fnl_intake_feed (intake, block->data + 4, block->len - 4, NULL));
}

/* Each millisecond has a new thread, and a zone with a new name, as scripts make them. */
static void
test_flight_forgets (void)
{
  static const FnlFlightSettings flight = { .keep_time = 20 * FNL_MILLISECOND };
  g_autoptr (FnlIntake) intake = new_welcomed_intake ();
  g_autoptr (FnlSession) last = NULL;

  for (guint i = 1; i <= 4000; i++)
    {
      g_autofree char *script = g_strdup_printf (
          "62:1 %u:4  107:1 0 22:2 0 'f|file|Zone%03x':0  7:1 %u000000" END (10) "70:1 %u000020 0",
          i, i, i, i);
      g_autoptr (FnlSession) session = NULL;

      feed_block (intake, script, 0);
      if (i % 10 != 0)
        continue;

      session = fnl_intake_snapshot (intake);
      fnl_intake_trim (intake, &flight, session, session->extent.end - flight.keep_time);
    }

  last = fnl_intake_finish (intake, TRUE, NULL);
  g_assert_cmpuint (last->timers.end, <, 1200);
  g_assert_cmpuint (last->n_tracks, <, 100);
  fnl_test_assert_dump_has (last, FNL_DUMP_TRACKS, LINES ("thread -/Thread 3990\n T..T Zonef96\n"));
}

/* The frames are far ahead of the thread, and the game's queues are empty only in the end. */
static void
test_backlog (void)
{
  g_autoptr (FnlIntake) intake = new_welcomed_intake ();
  FnlConnection *connection = fnl_intake_get_connection (intake);

  feed_block (intake, FRAME (9000000) THREAD (1), 0);
  g_assert_cmpint (fnl_tracy_protocol.get_whole_until (connection), <, 0);
  feed_block (intake, "105:1 1 'Main':2", 0);
  g_assert_cmpint (fnl_tracy_protocol.get_whole_until (connection), ==, FNL_TIME_LIMIT);

  for (guint i = 1; i <= 128; i++)
    {
      g_autofree char *script =
          g_strdup_printf (THREAD (1) "107:1 0 16:2 0 'f|file|Z':0  7:1 %u" END (10) "70:1 %u 0",
                           10000000 + i * 1000, 20000000 + i * 1000);

      feed_block (intake, script, 200000);
      g_assert_cmpint (fnl_tracy_protocol.get_whole_until (connection), ==,
                       i < 64    ? 9000000
                       : i < 128 ? 10001010
                                 : 10064010);
    }

  feed_block (intake, FRAME (30000000), 0);
  g_assert_cmpint (fnl_tracy_protocol.get_whole_until (connection), ==, FNL_TIME_LIMIT);
}

static void
broadcast (FnlAnnouncements *discovery, const char *script)
{
  g_autoptr (GSocket) socket = g_socket_new (G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_DATAGRAM, 0, NULL);
  g_autoptr (GSocketAddress) address = g_inet_socket_address_new_from_string (
      "127.0.0.1", fnl_announcements_get_port (discovery, &fnl_tracy_protocol));
  g_autoptr (GByteArray) bytes = g_byte_array_new ();

  fnl_test_tracy_append (bytes, script);
  g_assert_cmpint (
      g_socket_send_to (socket, address, (const char *) bytes->data, bytes->len, NULL, NULL), >, 0);
}

static void
test_discovery (void)
{
  g_autoptr (FnlAnnouncements) discovery = fnl_announcements_new (TRUE);
  const GPtrArray *games = fnl_announcements_get_games (discovery);
  const FnlAnnouncedGame *game;

  broadcast (discovery, "3:2 8087:2");
  broadcast (discovery, "2:2 8087:2 60:4 1 0:4 'old|':0");
  broadcast (discovery, "3:2 8086:2 76:4 42 5:4 'my\ngame':0");
  broadcast (discovery, "3:2 8086:2 76:4 42 8:4 'my\ngame|':0");
  broadcast (discovery, "3:2 8087:2 82:4 43 0:4 'other|':0");
  WAIT_UNTIL (fnl_announcements_update (discovery, 0) && games->len == 2);

  game = games->pdata[0];
  g_assert_cmpstr (game->said.name, ==, "my␊game");
  g_assert_cmpstr (game->host, ==, "localhost");
  g_assert_cmpuint (game->said.port, ==, 8086);
  g_assert_cmpuint (game->said.version, ==, 76);
  g_assert_cmpuint (game->said.pid, ==, 42);

  broadcast (discovery, "3:2 8086:2 76:4 42 -1:4 '|':0");
  WAIT_UNTIL (fnl_announcements_update (discovery, 0) && games->len == 1);
  g_assert_false (fnl_announcements_update (discovery, 9 * G_TIME_SPAN_SECOND));
  g_assert_true (fnl_announcements_update (discovery, 11 * G_TIME_SPAN_SECOND));
  g_assert_cmpuint (games->len, ==, 0);
}

static void
test_command (void)
{
  g_autoptr (FnlMockTracy) game = new_game (THREAD (1) BEGIN (100, 100) END (50) TERMINATE);
  g_autofree char *path = fnl_test_dup_scratch_path ("run.fnl");
  g_autoptr (FnlTestRun) run =
      fnl_test_run (LINES (CLI_PATH, "record", "-o", path, "--attach-tracy",
                           fnl_mock_tracy_start (game, FNL_MOCK_TRACY_WAITS, 1)));
  g_autoptr (FnlSession) session = NULL;

  g_assert_cmpint (run->status, ==, 0);
  g_assert_cmpuint (fnl_mock_tracy_count_handshakes (game), ==, 2);
  session = fnl_test_load (path);
  fnl_test_assert_dump_has (session, FNL_DUMP_TRACKS, LINES (" 100..150 Work\n"));
}

static void
test_wrong_option (void)
{
  g_autoptr (FnlMockTracy) game = new_game (FRAME (100) FRAME (300) TERMINATE);
  const char *address = fnl_mock_tracy_start (game, FNL_MOCK_TRACY_WAITS, 1);
  g_autofree char *path = fnl_test_dup_scratch_path ("run.fnl");
  g_autoptr (FnlTestRun) run =
      fnl_test_run (LINES (CLI_PATH, "record", "-o", path, "--attach", address));
  g_autoptr (Viewer) viewer = attach (address);

  g_assert_cmpint (run->status, ==, 3);
  g_assert_nonnull (strstr (run->err, "with --attach-tracy in place of --attach"));
  viewer_wait_for_end (viewer);
  assert_dump (viewer, FNL_DUMP_FRAMES, "game frame 0 100..300\n");
}

int
main (int argc, char **argv)
{
  fnl_test_init (&argc, &argv);

  g_test_add_func ("/live-tracy/replays", test_replays);
  g_test_add_func ("/live-tracy/late-lock", test_late_lock);
  g_test_add_func ("/live-tracy/gpu-wrap", test_gpu_wrap);
  g_test_add_func ("/live-tracy/vsync-and-power", test_vsync_and_power);
  g_test_add_func ("/live-tracy/skipped", test_skipped);
  g_test_add_func ("/live-tracy/open-zones", test_open_zones);
  g_test_add_func ("/live-tracy/kill", test_kill);
  g_test_add_func ("/live-tracy/exit-is-not-held-up", test_exit_is_not_held_up);
  g_test_add_func ("/live-tracy/damage", test_damage);
  g_test_add_func ("/live-tracy/detach-and-recover", test_detach_and_recover);
  g_test_add_func ("/live-tracy/versions", test_versions);
  g_test_add_func ("/live-tracy/not-tracy", test_not_tracy);
  g_test_add_func ("/live-tracy/any-protocol", test_any_protocol);
  g_test_add_func ("/live-tracy/flight-forgets", test_flight_forgets);
  g_test_add_func ("/live-tracy/backlog", test_backlog);
  g_test_add_func ("/live-tracy/discovery", test_discovery);
  g_test_add_func ("/live-tracy/command", test_command);
  g_test_add_func ("/live-tracy/wrong-option", test_wrong_option);

  return g_test_run ();
}
