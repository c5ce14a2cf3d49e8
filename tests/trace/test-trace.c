/* The trace library, as a game uses it. */

#include "config.h"

#include <errno.h>

#include "explain/fnl-explain.h"
#include "fnl-test-game.h"
#include "gpu/fnl-gpu-frames.h"

static void
test_cpp (void)
{
  g_autoptr (FnlSession) session = fnl_test_game_record (CPP_GAME_PATH, "", "");

  fnl_test_assert_dump_is (session, FNL_DUMP_TRACKS | FNL_DUMP_PROBLEMS,
                           "thread -/game-in-cpp\n T..T fail\n T..T Caught\n");
}

static void
test_disabled (void)
{
  g_autofree char *path = fnl_test_dup_scratch_path ("nothing.fnl");
  g_autofree char *environment = g_strconcat ("FENCELINE_OUTPUT=", path, NULL);
  g_autoptr (FnlTestRun) run = fnl_test_game_run (DISABLED_GAME_PATH, "", environment);

  g_assert_cmpint (run->status, ==, 0);
  g_assert_false (g_file_test (path, G_FILE_TEST_EXISTS));
}

static void
test_outside_start_and_stop (void)
{
  g_autoptr (FnlSession) session = fnl_test_game_record (
      NULL,
      "begin=Early bookmark=Early start start end stop frame=0 stop stop frame=0 bookmark=Late",
      "");

  fnl_test_assert_dump_is (session, FNL_DUMP_TRACKS | FNL_DUMP_MARKERS | FNL_DUMP_PROBLEMS,
                           "thread -/Main\n T..T Update\n");
}

static void
test_restart (void)
{
  g_autoptr (FnlSession) session =
      fnl_test_game_record (NULL, "start begin=First frame=0 stop start end frame=0", "");

  fnl_test_assert_dump_is (session, FNL_DUMP_TRACKS | FNL_DUMP_FRAMES | FNL_DUMP_PROBLEMS,
                           "thread -/Main\n T..T First\n  T..T Update\n T..T Update\n"
                           "game frame 1 T..T\ngame frame 2 T..T\n");
}

/* LeakSanitizer would look for the parent's threads in the child. */
static void
test_fork (void)
{
  g_autofree char *path = fnl_test_dup_scratch_path ("child.fnl");
  g_autofree char *orders =
      g_strdup_printf ("start bookmark=Before fork 'fork=%s' bookmark=After", path);
  g_autoptr (FnlSession) parent =
      fnl_test_game_record (NULL, orders, "ASAN_OPTIONS=detect_leaks=0");
  g_autoptr (FnlSession) child = fnl_test_load (path);

  fnl_test_assert_dump_is (parent, FNL_DUMP_MARKERS | FNL_DUMP_PROBLEMS,
                           "bookmark T Before\nbookmark T After\n");
  fnl_test_assert_dump_is (child, FNL_DUMP_MARKERS | FNL_DUMP_PROBLEMS,
                           "bookmark T Child started\n");
}

static void
test_exit_while_threads_record (void)
{
  g_autoptr (FnlSession) session =
      fnl_test_game_record (NULL, "start thread thread frame=20000 bookmark=Last exit=0", "");

  fnl_test_assert_dump_is (session, FNL_DUMP_MARKERS, "bookmark T Last\n");
  g_assert_null (fnl_test_find_problem (session, "cut-off"));
}

static void
test_too_deep (void)
{
  g_autoptr (FnlSession) session = fnl_test_game_record (NULL, "start nest=5000 frame=0", "");
  const FnlLane *lane = &session->tracks[0]->lanes[0];

  g_assert_cmpuint (fnl_session_get_counts (session).cpu_spans, ==, 4096 + 1);
  g_assert_cmpuint (lane->rows[0].end, ==, 2);
  fnl_test_assert_dump_is (session, FNL_DUMP_PROBLEMS, "loss scopes-too-deep x1\n");
}

/* Each mistake is made in two frames. */
static void
test_misused_ends (void)
{
  static const struct
  {
    const char *mistake;
    const char *frame;
    const char *problems;
  } cases[] = {
    { "extra", " T..T Frame\n  T..T Job\n  T..T After\n", "loss unmatched-end x2\n" },
    { "extra-elsewhere", " T..T Frame\n  T..T Job\n", "loss unmatched-end x2\n" },
    { "forgotten", " T..T Frame\n  T..T Job\n   T..T After\n", "loss missing-end x2\n" },
    { "extra-in-job", " T..T Frame\n  T..T Job\n   T..T Step\n", "loss unmatched-end x2\n" },
    { "moved", " T..T Frame\n  T..T Job\n  T..T After\n",
      "loss missing-end x2\nloss unmatched-end x2\n" },
    { "moved-by-hand", " T..T Frame\n  T..T Job\n  T..T After\n",
      "loss missing-end x2\nloss unmatched-end x2\n" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *orders =
          g_strdup_printf ("start misuse=%s misuse=%s", cases[i].mistake, cases[i].mistake);
      g_autofree char *frames =
          g_strconcat ("thread -/Main\n", cases[i].frame, cases[i].frame, NULL);
      g_autoptr (FnlSession) session = fnl_test_game_record (NULL, orders, "");

      fnl_test_assert_dump_has (session, FNL_DUMP_TRACKS, LINES (frames));
      fnl_test_assert_dump_is (session, FNL_DUMP_PROBLEMS, cases[i].problems);
    }
}

/* Returns how the game's thread spent a frame in which it shared one core with busy threads. The
 * order @turn begins a frame. */
static void
measure_crowded_frame (const char *turn, const char *how, FnlTime times[FNL_N_PATH_STATES])
{
  g_autofree char *orders = g_strdup_printf ("plugin=make_device %s %s flush %s crowd=%s %s flush",
                                             turn, turn, turn, how, turn);
  g_autoptr (FnlSession) session = fnl_test_game_record (NULL, orders, "");
  g_autoptr (FnlExplanation) explanation =
      fnl_explanation_new (session, 2, FNL_RANGE_ALL, NULL, NULL, NULL);

  memcpy (times, explanation->path->totals, FNL_N_PATH_STATES * sizeof *times);
}

/* A busier machine only adds to the wait for a core. */
static void
test_wait_for_core (gconstpointer turn)
{
  FnlTime spin[FNL_N_PATH_STATES], sleep[FNL_N_PATH_STATES];

  measure_crowded_frame (turn, "spin", spin);
  measure_crowded_frame (turn, "sleep", sleep);

  if (g_file_test ("/proc/self/schedstat", G_FILE_TEST_EXISTS))
    g_assert_cmpint (spin[FNL_PATH_PREEMPTED], >,
                     MAX (spin[FNL_PATH_RUNNING], spin[FNL_PATH_BLOCKED]));
  else
    g_assert_cmpint (spin[FNL_PATH_PREEMPTED], ==, 0);
  g_assert_cmpint (sleep[FNL_PATH_BLOCKED], >, 300 * FNL_MILLISECOND);
}

/* Of three ends, two belong to scopes that began before the recording did. */
static void
test_ends_of_unrecorded_scopes (void)
{
  g_autoptr (FnlSession) session =
      fnl_test_game_record (NULL, "begin=A begin=B begin=C end start frame=0 end end end", "");

  fnl_test_assert_dump_is (session, FNL_DUMP_PROBLEMS, "loss unmatched-end x1\n");
}

static void
test_long_text (void)
{
  g_autoptr (GString) orders = g_string_new ("start bookmark=x");
  g_autoptr (FnlSession) session = NULL;
  const char *text;

  for (guint i = 0; i < 3000; i++)
    g_string_append (orders, "é");
  session = fnl_test_game_record (NULL, orders->str, "");

  text =
      fnl_session_get_text (session, fnl_paged_array_at (&session->bookmarks, FnlMarker, 0)->text);
  g_assert_cmpuint (strlen (text), ==, 3999);
  g_assert_true (g_str_has_suffix (text, "é"));
}

/* Whether or not the library's thread keeps up, each event is either there or counted. */
static void
test_flood (void)
{
  const guint64 n_scopes = 1000000;
  g_autoptr (FnlSession) session =
      fnl_test_game_record (NULL, "start scopes=1000000", "FENCELINE_MEMORY_MB=2");
  const FnlProblem *dropped = fnl_test_find_problem (session, "dropped-events");
  guint64 n_lost = dropped != NULL ? dropped->count : 0;
  guint64 n_events = 2 * fnl_session_get_counts (session).cpu_spans + n_lost;

  g_assert_cmpint (n_lost > 0, ==, session->gaps.end > 0);
  g_assert_cmpuint (n_events, >=, 2 * n_scopes - 2 * session->gaps.end);
  g_assert_cmpuint (n_events, <=, 2 * n_scopes + 2 * session->gaps.end);
  g_assert_cmpuint (session->tracks[0]->lanes[0].n_rows, ==, 2);
}

static void
test_layer_alone (void)
{
  g_autoptr (FnlSession) session = fnl_test_game_record (NULL, "plugin=present plugin=present", "");
  FnlSessionCounts counts = fnl_session_get_counts (session);

  g_assert_cmpuint (counts.game_frames, ==, 2);
  g_assert_cmpuint (counts.cpu_spans, ==, 4);
  g_assert_cmpuint (counts.fence_signals, ==, 2);
  fnl_test_assert_dump_has (
      session, FNL_DUMP_ALL,
      LINES ("detail Process=Layer\n", "Layer queue 1\n work", "Layer queue 2\n work"));
  fnl_test_assert_dump_is (session, FNL_DUMP_PROBLEMS, "");
}

static void
test_game_and_layer (gconstpointer program)
{
  g_autoptr (FnlSession) session = fnl_test_game_record (
      program, "start frame=0 queue=1 begin=Draw plugin=present end frame=0", "");
  g_autoptr (FnlSession) no_handle =
      fnl_test_game_record (program, "queue=0 plugin=present start queue=0", "");

  fnl_test_assert_dump_is (
      session, FNL_DUMP_TRACKS | FNL_DUMP_FRAMES | FNL_DUMP_PROBLEMS,
      "queue -/Game queue\n work T..T submit none@-\n"
      "queue -/Layer queue 2\n work T..T submit none@-\n"
      "thread -/Main\n T..T Update\n T..T Draw\n  T..T Present\n  T..T Present\n T..T Update\n"
      "game frame 1 T..T\ngame frame 2 T..T\n");

  g_assert_cmpuint (fnl_session_get_counts (no_handle).gpu_queues, ==, 1);
  fnl_test_assert_dump_has (no_handle, FNL_DUMP_SUMMARY, LINES ("detail Process=Test Game\n"));
}

/* The layer sees two presents, as of a splash screen, before the game marks a frame. */
static void
test_frame_numbers_under_layer (void)
{
  g_autoptr (FnlSession) session =
      fnl_test_game_record (NULL, "start plugin=draw plugin=draw frame=0 plugin=draw frame=0", "");
  FnlGpuFrames frames;
  guint n_batches = 0;

  fnl_test_assert_dump_is (session, FNL_DUMP_FRAMES | FNL_DUMP_PROBLEMS,
                           "game frame -2 T..T\ngame frame -1 T..T\n"
                           "game frame 1 T..T\ngame frame 2 T..T\n");

  fnl_gpu_frames_init (&frames, session);
  for (guint i = 0; i < session->n_tracks; i++)
    if (session->tracks[i]->work.end > 0)
      {
        FnlGpuWork work = fnl_paged_array_value (&session->tracks[i]->work, FnlGpuWork, 0);

        g_assert_cmpuint (fnl_gpu_frames_find_for_work (&frames, &work), ==,
                          n_batches < 2 ? n_batches : 3);
        n_batches++;
      }
  fnl_gpu_frames_clear (&frames);
  g_assert_cmpuint (n_batches, ==, 3);
}

static void
test_bad_settings (void)
{
  static const struct
  {
    const char *environment;
    int error;
    const char *message;
  } cases[] = {
    { "FENCELINE_OUTPUT=/proc/missing/a.fnl", ENOENT, "cannot record into /proc/missing/a.fnl" },
    { "FENCELINE_OUTPUT=/dev/full", 0, "the recording stops here: No space left" },
    { "FENCELINE_LISTEN=0.0.0.0:0", EACCES, "beyond loopback needs a token" },
    { "FENCELINE_LISTEN=[::]:0", EACCES, "beyond loopback needs a token" },
    { "FENCELINE_LISTEN=65536", EINVAL, "numeric ADDRESS:PORT" },
    { "FENCELINE_LISTEN=[:1", EINVAL, "numeric ADDRESS:PORT" },
    { "FENCELINE_MEMORY_MB=lots", 0, "FENCELINE_MEMORY_MB is not a number" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (FnlTestRun) run = fnl_test_game_run (NULL, "start frame=0", cases[i].environment);
      g_autofree char *expected =
          cases[i].error != 0 ? g_strdup_printf ("error %d\n", cases[i].error) : g_strdup ("");

      g_assert_cmpint (run->status, ==, 0);
      g_assert_cmpstr (run->out, ==, expected);
      g_assert_nonnull (strstr (run->err, cases[i].message));
    }
}

/* A game's children inherit FENCELINE_OUTPUT. */
static void
test_file_in_use (void)
{
  g_autofree char *path = fnl_test_dup_scratch_path ("run.fnl");
  g_autofree char *environment = g_strconcat ("FENCELINE_OUTPUT=", path, NULL);
  FnlTestGame *first = fnl_test_game_start ("start bookmark=First frame=0 flush", environment);
  FnlTestGame *second = fnl_test_game_start ("start bookmark=Second frame=0 flush", environment);
  g_autofree char *second_path =
      g_strdup_printf ("%.*s-%u.fnl", (int) strlen (path) - 4, path, second->pid);
  g_autoptr (FnlSession) first_session = NULL;
  g_autoptr (FnlSession) second_session = NULL;

  fnl_test_game_free (first);
  fnl_test_game_free (second);
  first_session = fnl_test_load (path);
  second_session = fnl_test_load (second_path);

  fnl_test_assert_dump_is (first_session, FNL_DUMP_MARKERS, "bookmark T First\n");
  fnl_test_assert_dump_is (second_session, FNL_DUMP_MARKERS, "bookmark T Second\n");
}

int
main (int argc, char **argv)
{
  fnl_test_game_init ();
  fnl_test_init (&argc, &argv);

  g_test_add_func ("/trace/cpp", test_cpp);
  g_test_add_func ("/trace/disabled", test_disabled);
  g_test_add_func ("/trace/outside-start-and-stop", test_outside_start_and_stop);
  g_test_add_func ("/trace/restart", test_restart);
  g_test_add_func ("/trace/fork", test_fork);
  g_test_add_func ("/trace/exit-while-threads-record", test_exit_while_threads_record);
  g_test_add_func ("/trace/too-deep", test_too_deep);
  g_test_add_func ("/trace/misused-ends", test_misused_ends);
  g_test_add_func ("/trace/ends-of-unrecorded-scopes", test_ends_of_unrecorded_scopes);
  g_test_add_data_func ("/trace/wait-for-core", "turn", test_wait_for_core);
  g_test_add_data_func ("/trace/wait-for-core-under-layer", "plugin=turn", test_wait_for_core);
  g_test_add_func ("/trace/long-text", test_long_text);
  g_test_add_func ("/trace/flood", test_flood);
  g_test_add_func ("/trace/layer-alone", test_layer_alone);
  g_test_add_data_func ("/trace/static-game-and-layer", NULL, test_game_and_layer);
  g_test_add_data_func ("/trace/shared-game-and-layer", SHARED_GAME_PATH, test_game_and_layer);
  g_test_add_func ("/trace/frame-numbers-under-layer", test_frame_numbers_under_layer);
  g_test_add_func ("/trace/bad-settings", test_bad_settings);
  g_test_add_func ("/trace/file-in-use", test_file_in_use);

  return g_test_run ();
}
