/* Samples beside the stream of a game: on its clock, and wherever its data goes. */

#include "config.h"

#include <unistd.h>

#include "explain/fnl-explain.h"
#include "fnl-spool.h"
#include "fnl-test-utrace.h"
#include "sampled-program.h"
#include "sampling/fnl-sampler.h"
#include "test-sampling.h"

static FnlRange
get_hitch (const FnlSession *session)
{
  const FnlFrame *frame;

  g_assert_cmpuint (session->frames[FNL_FRAME_GAME].end, >, FNL_TEST_PLANTED_FRAME);
  frame = fnl_paged_array_get (&session->frames[FNL_FRAME_GAME], FNL_TEST_PLANTED_FRAME);
  return (FnlRange){ frame->start, frame->end };
}

/* `explain` names the planted @function, and says whether it ran, and whose mutex it waited for. */
static void
check_verdict (FnlSession *session, const char *function, gboolean is_blocked, const char *holder)
{
  g_autoptr (FnlExplanation) explanation =
      fnl_explanation_new (session, FNL_TEST_PLANTED_FRAME, FNL_RANGE_ALL, NULL, NULL, NULL);
  g_autofree char *text = fnl_verdict_dup_text (&explanation->verdict);

  g_test_message ("%s", text);
  g_assert_cmpstr (explanation->verdict.function.name, ==, function);
  g_assert_cmpstr (fnl_table_get_cell (explanation->functions, 0, 0).text, ==, function);
  g_assert_cmpint (explanation->verdict.function.is_blocked, ==, is_blocked);
  g_assert_cmpstr (explanation->verdict.function.holder, ==, holder);
  g_assert_nonnull (strstr (text, function));
  if (is_blocked && holder == NULL)
    g_assert_cmpint (explanation->path->totals[FNL_PATH_BLOCKED], >, 100 * FNL_MILLISECOND);

  FNL_FOR_ALL (FnlLocation, location, &session->samples.locations)
    if (location->module != NULL && strstr (location->module, "fenceline") != NULL)
      g_assert_false (fnl_location_is_of_game (location));
}

static FnlSession *
record_hitch (FnlTestPerf perf, const char *hitch)
{
  g_autofree char *path = fnl_test_record_planted_game (perf, hitch);
  FnlSession *session = fnl_test_load (path);

  g_assert_cmpuint (count_threads (session, "fenceline-trace"), ==, 0);
  g_assert_cmpfloat (get_blocked (session, "fenceline-*"), ==, 0);
  g_assert_cmpuint (count_threads (session, "Streamer"), ==, 1);
  return session;
}

/* All of the function's time is in the frame of the hitch, of which it is most. */
static void
check_running (FnlTestPerf perf, const char *hitch, const char *function, const char *pattern)
{
  g_autoptr (FnlSession) session = record_hitch (perf, hitch);
  double time = get_running_in (session, get_hitch (session), pattern);

  g_assert_cmpfloat (time, >, get_running_in (session, get_hitch (session), "planted-game|*") / 2);
  g_assert_cmpfloat (time, ==, get_running (session, pattern));
  check_verdict (session, function, FALSE, NULL);

  if (g_str_equal (hitch, "allocate") && fnl_test_sampling_has_perf (perf))
    g_assert_cmpfloat (get_running (session, "*;spawn_particles;*KERNEL"), >, time / 4);
}

static void
test_spin (FnlTestPerf perf)
{
  check_running (perf, "spin", "rebuild_navmesh",
                 "planted-game|*;main;update_world;AI::Update;rebuild_navmesh*");
}

static void
test_allocate (FnlTestPerf perf)
{
  check_running (perf, "allocate", "spawn_particles",
                 "planted-game|*;main;update_world;spawn_particles*");
}

static void
check_blocked (const FnlSession *session, const char *pattern)
{
  FnlRange hitch = get_hitch (session);

  g_assert_cmpfloat (get_blocked_in (session, hitch, pattern), >, 100);
  g_assert_cmpfloat (get_runnable (session, hitch, "planted-game"), <,
                     (double) fnl_range_length (hitch) / FNL_MILLISECOND - 100);
}

static void
test_read (FnlTestPerf perf)
{
  g_autoptr (FnlSession) session = record_hitch (perf, "read");

  check_blocked (session, "planted-game|*;main;update_world;load_config;*read");
  check_verdict (session, "load_config", TRUE, NULL);
}

static void
test_sleep (FnlTestPerf perf)
{
  g_autoptr (FnlSession) session = record_hitch (perf, "sleep");

  check_blocked (session, "planted-game|*;main;update_world;wait_for_server;*nanosleep");
  check_verdict (session, "wait_for_server", TRUE, NULL);
}

static void
test_mutex (FnlTestPerf perf)
{
  g_autoptr (FnlSession) session = record_hitch (perf, "mutex");

  check_blocked (session, "planted-game|*;main;update_world;lookup_asset;*@Streamer");
  check_verdict (session, "lookup_asset", TRUE, "Streamer");
  g_assert_cmpfloat (get_running_in (session, get_hitch (session), "Streamer|*;decompress_pack*"),
                     >, 0);

  /* Only a wait for a lock has a holder. A condition's wait takes its mutex again, in a function
   * that a stripped libc does not name. */
  g_assert_cmpfloat (get_blocked (session, "*@*") - get_blocked (session, "*lock*@*"), <=,
                     get_blocked (session, "*;pthread_cond_*wait@*") + 1e-6);
}

/* A script does slow work, runs a Vulkan program without frames, works again, and starts the game.
 * So the recording has three streams, each of which replaces the one before. */
static void
test_before_game (FnlTestPerf perf)
{
  g_autofree char *arguments = g_strdup_printf (
      "-- sh -c '\"$0\" deep; sleep 0.6; \"$1\" --frames 0; \"$0\" spin; \"$1\" --frames 20' " PROGRAM
      " %s",
      FNL_TEST_PLANTED_GAME);
  g_autoptr (FnlSession) session = record_session (perf, arguments);

  g_assert_cmpuint (session->frames[FNL_FRAME_GAME].end, ==, 20);
  g_assert_cmpfloat (get_running (session, "*;recurse;light_work*"), >, 50);
  g_assert_cmpfloat (get_running (session, "*;do_spin;heavy_work*"), >, 200);
  g_assert_cmpfloat (get_running (session, "*;do_spin;heavy_work*"), <, 550);
  g_assert_cmpfloat (get_running (session, "*;step_physics*"), >, 0);
  g_assert_false (has_problem (session, "undefined-stack") || has_problem (session, "cut-off"));
}

/* The stream of the Vulkan program is kept, and goes on with the samples after it. */
static void
test_after_probe (FnlTestPerf perf)
{
  g_autofree char *arguments = g_strdup_printf (
      "-- sh -c '\"$1\" --frames 0; \"$0\" spin' " PROGRAM " %s", FNL_TEST_PLANTED_GAME);
  g_autoptr (FnlSession) session = record_session (perf, arguments);

  fnl_test_assert_dump_has (session, FNL_DUMP_SUMMARY, LINES ("detail Process=planted-game\n"));
  g_assert_cmpfloat (get_running (session, "*;do_spin;light_work*"), >, 50);
  g_assert_false (has_problem (session, "cut-off"));
}

static void
test_trace_library (FnlTestPerf perf)
{
  g_autofree char *arguments = g_strdup_printf ("-- '%s' start frames=50 frame=100000 frame=100000",
                                                fnl_test_game_get_path ());
  g_autoptr (FnlSession) session = record_session (perf, arguments);

  g_assert_cmpuint (session->frames[FNL_FRAME_GAME].end, >=, 49);
  g_assert_cmpuint (session->context_switches.end, >, 0);
  g_assert_cmpuint (count_threads (session, "fenceline-*"), ==, 0);
}

static void
test_spike (FnlTestPerf perf)
{
  g_autofree char *arguments = g_strdup_printf (
      "--keep 1s --spike 200ms --spike-margin 20ms -- %s --hitch spin --frames 250",
      FNL_TEST_PLANTED_GAME);
  g_autofree char *path = fnl_test_sampling_record (perf, arguments, NULL);
  g_autoptr (FnlSession) rest = fnl_test_load (path);
  double time = 0;

  g_assert_cmpfloat (get_running (rest, "*;main;update_world;step_physics*"), >, 0);
  g_assert_cmpfloat (get_running (rest, "*rebuild_navmesh*"), ==, 0);

  /* A busy machine may make more spikes. */
  *strrchr (path, '.') = '\0';
  for (guint i = 1; time == 0; i++)
    {
      g_autofree char *spike_path = g_strdup_printf ("%s-spike-%03u.fnl", path, i);
      g_autoptr (FnlSession) spike = fnl_test_load (spike_path);

      time = get_running (spike, "*;main;update_world;AI::Update;rebuild_navmesh*");
    }
}

static FnlSession *
recover (Viewer *viewer)
{
  g_autoptr (GPtrArray) spools = NULL;
  FnlSession *session;

  fnl_recording_stop (viewer->recording);
  viewer_wait_for_end (viewer);
  g_assert_true (fnl_recording_keep_spool (viewer->recording));
  viewer_free (viewer);

  spools = fnl_spool_list_abandoned ();
  g_assert_cmpuint (spools->len, ==, 1);
  session = fnl_spool_load (spools->pdata[0], NULL);
  fnl_spool_discard (spools->pdata[0]);
  return session;
}

static void
check_forever (const FnlSession *session)
{
  g_assert_cmpfloat (get_running (session, "sampled-program|*;main;do_forever;light_work*"), >, 0);
  g_assert_cmpfloat (get_blocked (session, "Idler|*;wait_for_ever;*pause*"), >, 0);
  g_assert_false (has_problem (session, "undefined-stack"));
}

/* The first segments of the spool had the names, the stacks and the start of the idler's wait. */
static void
test_flight (void)
{
  const char *const argv[] = { SAMPLED_PROGRAM_PATH, "forever", NULL };
  FnlInstrument *const instruments[] = {
    fnl_sampler_new (FNL_SAMPLING_AUTO, FNL_DEFAULT_SAMPLE_RATE, NULL), NULL
  };
  FnlLaunch launch = { argv, .ends_with_recording = TRUE, .keeps_off_stdout = TRUE,
                       .instruments = instruments };
  Viewer *viewer = viewer_new (fnl_source_new_for_launch (&launch, NULL),
                               &(FnlFlightSettings){ .keep_time = FNL_SECOND });
  g_autoptr (FnlSession) recovered = NULL;

  WAIT_UNTIL (viewer->session != NULL
              && viewer->session->extent.start > viewer->session->origin + FNL_SECOND
              && get_running (viewer->session, "*") > 0);
  check_forever (viewer->session);
  g_assert_cmpfloat (get_running (viewer->session, "*"), <, 1500);

  recovered = recover (viewer);
  check_forever (recovered);
}

static KEPT void
load_blueprints (void)
{
  g_usleep (100 * G_TIME_SPAN_MILLISECOND);
}

static void
send_script (GSocket *socket, FnlTestUtrace *trace)
{
  g_autoptr (GBytes) bytes = NULL;

  fnl_test_utrace_run (trace, "sync\nsync\nsync");
  bytes = fnl_test_utrace_take (trace);
  live_send (socket, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
}

/* This process plays the game, with a clock of 10 MHz that follows @clock. It sleeps in each frame,
 * and as long between them. */
static void
test_unreal (gconstpointer clock)
{
  FnlSource *source = fnl_source_new_for_unreal ("0", NULL, NULL);
  guint port = g_ascii_strtoull (strrchr (fnl_source_get_activity (source), ':') + 1, NULL, 10);
  g_autoptr (FnlTestUtrace) trace = fnl_test_utrace_new (7, 1000);
  const char *pattern = "GameThread|*;load_blueprints;*";
  g_autoptr (Viewer) viewer = NULL;
  g_autoptr (GSocket) game = NULL;
  g_autoptr (FnlSession) saved = NULL;
  double in_frames = 0;

  fnl_source_add_instrument (source,
                             fnl_sampler_new (FNL_SAMPLING_AUTO, FNL_DEFAULT_SAMPLE_RATE, NULL));
  viewer = viewer_new (source, NULL);
  game = live_connect (port);
  fnl_test_utrace_runf (
      trace,
      "1 $Trace.NewTrace StartCycle:u64=%lld CycleFrequency:u64=10000000\n"
      "1 $Trace.ThreadInfo ThreadId:u32=2 SystemId:u32=%d SortHint:i32=0 Name:str=GameThread",
      read_clock (GPOINTER_TO_INT (clock)) / 100 - 70000000, getpid ());

  for (guint i = 0; viewer->session == NULL || get_blocked (viewer->session, pattern) < 200; i++)
    {
      g_assert_cmpuint (i, <, 200);
      fnl_test_utrace_runf (trace, "2 Misc.BeginFrame Cycle:u64=%lld FrameType:u8=0",
                            read_clock (GPOINTER_TO_INT (clock)) / 100);
      load_blueprints ();
      fnl_test_utrace_runf (trace, "2 Misc.EndFrame Cycle:u64=%lld FrameType:u8=0",
                            read_clock (GPOINTER_TO_INT (clock)) / 100);
      send_script (game, trace);
      g_usleep (100 * G_TIME_SPAN_MILLISECOND);
      live_take_turn ();
    }

  g_socket_close (game, NULL);
  viewer_wait_for_end (viewer);
  saved = viewer_save_and_load (viewer, "unreal.fnl");
  FNL_FOR_ALL (FnlFrame, frame, &saved->frames[FNL_FRAME_GAME])
    in_frames += get_blocked_in (saved, (FnlRange){ frame->start, frame->end }, pattern);
  g_assert_cmpfloat (in_frames, >, 0.9 * get_blocked (saved, pattern));
  g_assert_cmpuint (count_threads (saved, "GameThread"), ==, 1);
}

/* The times of a file that is replayed are not this computer's. */
static void
test_unreal_replayed (void)
{
  FnlSource *source = fnl_source_new_for_unreal ("0", NULL, NULL);
  guint port = g_ascii_strtoull (strrchr (fnl_source_get_activity (source), ':') + 1, NULL, 10);
  g_autoptr (FnlTestUtrace) trace = fnl_test_utrace_new (7, 1000);
  g_autoptr (Viewer) viewer = NULL;
  g_autoptr (GSocket) game = NULL;
  long long start = read_clock (CLOCK_REALTIME) / 2;

  fnl_source_add_instrument (source,
                             fnl_sampler_new (FNL_SAMPLING_AUTO, FNL_DEFAULT_SAMPLE_RATE, NULL));
  viewer = viewer_new (source, NULL);
  game = live_connect (port);
  fnl_test_utrace_runf (trace,
                        "1 $Trace.NewTrace StartCycle:u64=%lld CycleFrequency:u64=1000000000\n"
                        "2 Misc.BeginFrame Cycle:u64=%lld FrameType:u8=0\n"
                        "2 Misc.EndFrame Cycle:u64=%lld FrameType:u8=0",
                        start, start + 1, start + 1000);
  send_script (game, trace);
  viewer_wait_for_frames (viewer, 1);
  g_socket_close (game, NULL);
  viewer_wait_for_end (viewer);

  g_assert_cmpuint (viewer->session->context_switches.end, ==, 0);
  g_assert_cmpstr (fnl_recording_get_extension (viewer->recording), ==, "utrace");
}

void
test_sampling_add_game_tests (void)
{
  add_for_both ("planted/spin", test_spin);
  add_for_both ("planted/allocate", test_allocate);
  add_for_both ("planted/read", test_read);
  add_for_both ("planted/sleep", test_sleep);
  add_for_both ("planted/mutex", test_mutex);
  add_for_both ("before-game", test_before_game);
  add_for_both ("after-probe", test_after_probe);
  add_for_both ("trace-library", test_trace_library);
  add_for_both ("spike", test_spike);
  g_test_add_func ("/sampling/flight", test_flight);
  g_test_add_data_func ("/sampling/unreal/monotonic", GINT_TO_POINTER (CLOCK_MONOTONIC),
                        test_unreal);
  g_test_add_data_func ("/sampling/unreal/real-time", GINT_TO_POINTER (CLOCK_REALTIME),
                        test_unreal);
  g_test_add_func ("/sampling/unreal/replayed", test_unreal_replayed);
}
