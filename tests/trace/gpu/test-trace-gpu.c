/* The headers that time the GPU, and a whole C++ game. Vulkan's validation layer watches. */

#include "config.h"

#include "fnl-test-game.h"
#include "fnl-test-vulkan.h"

#define SPAN(spans, index) g_array_index (spans, FnlSpan, index)
#define LENGTH(spans, index) (SPAN (spans, index).end - SPAN (spans, index).start)
#define N_FRAMES 5

/* Clocks are compared this closely. */
#define SLACK (100 * FNL_MICROSECOND)

static FnlSession *
record (FnlTestDriver driver, const char *const *argv)
{
  g_auto (GStrv) environment = fnl_test_vulkan_dup_environment (driver, TRUE);
  g_autofree char *path = fnl_test_vulkan_record (argv, (const char *const *) environment);

  return fnl_test_load (path);
}

/* Only SwiftShader has a transfer queue, and it has no calibrated timestamps. */
static FnlSession *
record_on_queue (const char *queue, const char *scene)
{
  return record (g_str_equal (queue, "Transfer") ? FNL_TEST_DRIVER_THREE_QUEUES
                                                 : FNL_TEST_DRIVER_LAVAPIPE,
                 LINES (VULKAN_GAME_PATH, queue, scene));
}

/* In each frame the host waits for both passes within the scope @host. No GPU writes the large
 * pass's 16 MB or more in 10 µs. */
static void
assert_gpu_times (const FnlSession *session, const char *host)
{
  g_autoptr (GArray) hosts = fnl_test_list_spans (session, host);
  g_autoptr (GArray) small = fnl_test_list_spans (session, "Small");
  g_autoptr (GArray) large = fnl_test_list_spans (session, "Large");
  FnlTime least_large = G_MAXINT64;

  g_assert_cmpuint (hosts->len, ==, N_FRAMES);
  g_assert_cmpuint (small->len, ==, N_FRAMES);
  g_assert_cmpuint (large->len, ==, N_FRAMES);
  for (guint i = 0; i < N_FRAMES; i++)
    {
      g_assert_cmpint (SPAN (hosts, i).start, <, SPAN (small, i).start);
      g_assert_cmpint (SPAN (small, i).end, <=, SPAN (large, i).start);
      g_assert_cmpint (SPAN (large, i).end, <, SPAN (hosts, i).end + SLACK);
      least_large = MIN (least_large, LENGTH (large, i));
    }
  g_assert_cmpint (least_large, >, 10 * FNL_MICROSECOND);
}

static void
assert_jobs (const FnlSession *session)
{
  g_autoptr (GArray) physics = fnl_test_list_spans (session, "Physics::Update");
  g_autoptr (GArray) parked = fnl_test_list_spans (session, "Parked");
  const FnlTasks *tasks = &session->tasks;

  g_assert_cmpuint (tasks->count, ==, 2 * N_FRAMES);
  g_assert_cmpuint (tasks->waits.end, ==, N_FRAMES);
  g_assert_cmpuint (tasks->awaited.end, ==, 2 * N_FRAMES);
  for (guint i = 0; i < 2 * N_FRAMES; i++)
    {
      FnlTask task = fnl_tasks_get (tasks, i);

      g_assert_true (g_str_equal (task.name, "Physics") || g_str_equal (task.name, "Audio"));
      g_assert_cmpint (task.times[FNL_TASK_LAUNCHED], !=, FNL_TIME_NONE);
      g_assert_cmpint (task.times[FNL_TASK_LAUNCHED], <, task.times[FNL_TASK_STARTED]);
      g_assert_cmpint (fnl_tasks_get_execution_time (tasks, i), >, 9 * FNL_MILLISECOND);
      g_assert_cmpint (task.times[FNL_TASK_FINISHED], <=, task.times[FNL_TASK_COMPLETED]);
      g_assert_cmpint (task.times[FNL_TASK_COMPLETED], <, task.times[FNL_TASK_DESTROYED]);
      g_assert_true (
          g_str_has_prefix (session->tracks[task.tracks[FNL_TASK_STARTED]]->info.name, "Fiber "));
    }

  /* Physics sleeps for 20 ms before it is parked, and for 5 ms after. */
  g_assert_cmpuint (physics->len, ==, N_FRAMES);
  g_assert_cmpuint (parked->len, ==, N_FRAMES);
  for (guint i = 0; i < N_FRAMES; i++)
    {
      g_assert_cmpint (SPAN (parked, i).start - SPAN (physics, i).start, >, 19 * FNL_MILLISECOND);
      g_assert_cmpint (SPAN (physics, i).end - SPAN (parked, i).end, >, 4 * FNL_MILLISECOND);
    }
}

static void
test_fiber_game (void)
{
  g_autoptr (FnlSession) session = record (FNL_TEST_DRIVER_LAVAPIPE, LINES (FIBER_GAME_PATH));
  g_autofree char *flows = fnl_test_dump_timeless (session, FNL_DUMP_FLOWS);

  fnl_test_assert_dump_is (session, FNL_DUMP_PROBLEMS, "");
  assert_jobs (session);
  assert_gpu_times (session, "Renderer::draw");
  g_assert_true (g_regex_match_simple (
      "^(flow World T@Fiber . \\(Physics::Update\\) > T@Fiber . \\(World\\)\n){5}$", flows, 0, 0));
}

static void
test_few_lines (void)
{
  g_autofree char *source = NULL;
  g_auto (GStrv) lines = NULL;
  guint n_lines = 0;

  g_assert_true (g_file_get_contents (FIBER_GAME_SOURCE, &source, NULL, NULL));
  lines = g_strsplit (source, "\n", -1);
  for (char **line = lines; *line != NULL; line++)
    n_lines += g_regex_match_simple ("fenceline|fnl_?trace|task \\(", *line, G_REGEX_CASELESS, 0);

  g_test_message ("%u lines", n_lines);
  g_assert_cmpuint (n_lines, <, 25);
}

static void
test_reused_buffer (gconstpointer queue)
{
  g_autoptr (FnlSession) session = record_on_queue (queue, "reuse");
  g_autofree char *passes = g_strdup_printf (
      "queue -/%s\n T..T Outer =1\n  T..T Twice =1\n T..T Outer =1\n  T..T Twice =1\n"
      " T..T Outer =1\n  T..T Recorded anew =1\n work",
      (const char *) queue);

  fnl_test_assert_dump_has (session, FNL_DUMP_TRACKS, LINES (passes));
  fnl_test_assert_dump_is (session, FNL_DUMP_PROBLEMS, "");
}

static void
test_stall (gconstpointer queue)
{
  g_autoptr (FnlSession) session = record_on_queue (queue, "hold-up");
  g_autoptr (GArray) first = fnl_test_list_spans (session, "First");
  g_autofree char *expected = g_strdup_printf (
      "queue -/%s\n T..T Outer =1\n  T..T First =1\n T..T Outer =1\n"
      "  T..T A name of more than sixty-three bytes, cut before the accents  =1\n"
      " work T..T submit T@game-vulkan frame 1\n work T..T submit T@game-vulkan frame 1\n"
      " stall T..T\n wait T Go=1 cpu T@game-vulkan\n signal T Go=2 cpu T@game-vulkan\n"
      "thread -/game-vulkan\n signal T Go=1 cpu T@game-vulkan\n",
      (const char *) queue);

  fnl_test_assert_dump_is (session, FNL_DUMP_TRACKS | FNL_DUMP_PROBLEMS, expected);
  g_assert_cmpint (SPAN (first, 0).start + SLACK, >,
                   fnl_fence_resolve (&session->fences[0], 1).time);
}

static void
test_limits (void)
{
  g_autoptr (FnlSession) session = record_on_queue ("Graphics", "overflow");

  g_assert_cmpuint (fnl_session_get_counts (session).gpu_spans, ==, 256 + 260);
  fnl_test_assert_dump_is (session, FNL_DUMP_PROBLEMS, "loss untimed-pass x45\n");
}

static FnlSession *
record_opengl (const char *const *argv)
{
  g_auto (GStrv) environment =
      g_environ_setenv (g_get_environ (), "LIBGL_ALWAYS_SOFTWARE", "1", TRUE);
  g_autofree char *path = NULL;

  /* Mesa keeps memory that it never frees. */
  environment = g_environ_setenv (environment, "ASAN_OPTIONS", "detect_leaks=0", TRUE);
  environment = g_environ_setenv (environment, "XDG_CACHE_HOME", g_get_user_cache_dir (), TRUE);
  environment = g_environ_setenv (environment, "LP_NUM_THREADS", "0", TRUE);
  path = fnl_test_vulkan_record (argv, (const char *const *) environment);

  return fnl_test_load (path);
}

static void
test_opengl (void)
{
  g_autoptr (FnlSession) session = record_opengl (LINES (OPENGL_GAME_PATH));

  fnl_test_assert_dump_is (session, FNL_DUMP_PROBLEMS, "");
  fnl_test_assert_dump_has (session, FNL_DUMP_TRACKS,
                            LINES (" T..T Scene =5\n  T..T Small =5\n  T..T Large =5\n",
                                   " work T..T submit T@game-opengl frame 5\n"));
  g_assert_cmpuint (fnl_session_get_counts (session).gpu_spans, ==, N_FRAMES * 1003);
  assert_gpu_times (session, "Draw");
}

static void
test_opengl_without_context (void)
{
  g_autoptr (FnlSession) session = record_opengl (LINES (OPENGL_GAME_PATH, "without"));

  fnl_test_assert_dump_is (session, FNL_DUMP_PROBLEMS, "loss no-timestamps x1\n");
}

/* The clock has jumped before the second of five batches, and during the fourth. */
static void
assert_survives_jumps (const FnlSession *session)
{
  g_autoptr (GArray) runs = fnl_test_list_spans (session, "Run");
  g_autoptr (GArray) passes = fnl_test_list_spans (session, "Outer");

  fnl_test_assert_dump_is (session, FNL_DUMP_PROBLEMS, "loss untimed-batch x1\n");
  g_assert_cmpuint (passes->len, ==, 4);
  for (guint i = 0; i < passes->len; i++)
    {
      guint run = i < 3 ? i : 4;

      g_assert_cmpint (SPAN (passes, i).start, >=, SPAN (runs, run).start);
      g_assert_cmpint (SPAN (passes, i).end, <, SPAN (runs, run).end + FNL_SECOND);
    }
}

static void
test_clock_jump (gconstpointer driver)
{
  g_autoptr (FnlSession) session =
      record (GPOINTER_TO_INT (driver), LINES (VULKAN_GAME_PATH, "Graphics", "jump"));

  assert_survives_jumps (session);
}

static void
test_opengl_clock_jump (void)
{
  g_autoptr (FnlSession) session = record_opengl (LINES (OPENGL_GAME_PATH, "jump"));

  assert_survives_jumps (session);
}

int
main (int argc, char **argv)
{
  fnl_test_game_init ();
  fnl_test_init (&argc, &argv);

  g_test_add_func ("/trace-gpu/fiber-game", test_fiber_game);
  g_test_add_func ("/trace-gpu/few-lines", test_few_lines);
  g_test_add_data_func ("/trace-gpu/reused-buffer", "Graphics", test_reused_buffer);
  fnl_test_vulkan_add_data_func (FNL_TEST_DRIVER_THREE_QUEUES, "/trace-gpu/reused-transfer-buffer",
                                 "Transfer", test_reused_buffer);
  g_test_add_data_func ("/trace-gpu/stall", "Graphics", test_stall);
  fnl_test_vulkan_add_data_func (FNL_TEST_DRIVER_THREE_QUEUES, "/trace-gpu/transfer-stall",
                                 "Transfer", test_stall);
  g_test_add_func ("/trace-gpu/limits", test_limits);
  g_test_add_data_func ("/trace-gpu/clock-jump", GINT_TO_POINTER (FNL_TEST_DRIVER_LAVAPIPE),
                        test_clock_jump);
  fnl_test_vulkan_add_data_func (FNL_TEST_DRIVER_THREE_QUEUES, "/trace-gpu/uncalibrated-clock-jump",
                                 GINT_TO_POINTER (FNL_TEST_DRIVER_THREE_QUEUES), test_clock_jump);
  g_test_add_func ("/trace-gpu/opengl", test_opengl);
  g_test_add_func ("/trace-gpu/opengl-clock-jump", test_opengl_clock_jump);
  g_test_add_func ("/trace-gpu/opengl-without-context", test_opengl_without_context);

  return g_test_run ();
}
