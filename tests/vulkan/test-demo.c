/* The demo, and what it reports of itself. */

#include "config.h"

#include "test-vulkan.h"

#include <string.h>

#define TASKS_PER_FRAME 16

static void
assert_tasks (const FnlSession *session, guint n_frames)
{
  guint n_links[2] = { 0 };

  g_assert_cmpuint (session->tasks.count, ==, TASKS_PER_FRAME * n_frames);
  g_assert_cmpuint (fnl_paged_array_length (&session->tasks.waits), ==, n_frames);

  FNL_FOR_ALL (FnlTask, task, &session->tasks.records)
    {
      g_assert_nonnull (task->name);
      g_assert_cmpint (task->times[FNL_TASK_CREATED], !=, FNL_TIME_NONE);
      for (FnlTaskStage stage = FNL_TASK_LAUNCHED; stage < FNL_N_TASK_STAGES; stage++)
        g_assert_cmpint (task->times[stage - 1], <=, task->times[stage]);
      g_assert_true (
          g_str_has_prefix (session->tracks[task->tracks[FNL_TASK_STARTED]]->info.name, "Worker "));
    }

  FNL_FOR_ALL (FnlTaskLink, link, &session->tasks.links)
    {
      gboolean is_nested = link->kind == FNL_LINK_NESTED;

      g_assert_cmpint (fnl_tasks_get (&session->tasks, link->from).times[FNL_TASK_COMPLETED], <=,
                       fnl_tasks_get (&session->tasks, link->to)
                           .times[is_nested ? FNL_TASK_COMPLETED : FNL_TASK_STARTED]);
      n_links[is_nested]++;
    }

  g_assert_cmpuint (n_links[FALSE], ==, 7 * n_frames);
  g_assert_cmpuint (n_links[TRUE], ==, 8 * n_frames);
}

static void
assert_frame_stats (const FnlSession *session)
{
  const FnlFrameStats *stats = &session->frame_stats;
  guint n_markers[FNL_STAT_ACCUMULATE + 1] = { 0 };

  g_assert_cmpuint (fnl_paged_array_length (&stats->captures), ==, 1);
  g_assert_cmpuint (fnl_paged_array_at (&stats->captures, FnlStatCapture, 0)->render_thread, ==,
                    get_track (session, "RenderThread")->id);
  g_assert_cmpuint (fnl_paged_array_length (&stats->events), ==, 1);
  g_assert_cmpuint (fnl_paged_array_length (&stats->metadata), ==, 3);

  FNL_FOR_ALL (FnlStatMarker, marker, &stats->markers)
    n_markers[marker->operation]++;
  g_assert_cmpuint (n_markers[FNL_STAT_BEGIN], ==, 12);
  g_assert_cmpuint (n_markers[FNL_STAT_SET], ==, 2 * 12);
  g_assert_cmpuint (n_markers[FNL_STAT_BEGIN_EXCLUSIVE], >, 10 * 12);
  g_assert_cmpuint (n_markers[FNL_STAT_BEGIN_EXCLUSIVE], ==, n_markers[FNL_STAT_END_EXCLUSIVE]);
}

static void
assert_memory (const FnlSession *session)
{
  const FnlGpuMemorySnapshot *snapshot;
  guint64 total = 0;

  g_assert_cmpuint (session->memory_snapshots->len, ==, 1);
  snapshot = session->memory_snapshots->pdata[0];
  g_assert_cmpuint (snapshot->pools->len, ==, 4);
  g_assert_cmpuint (snapshot->allocations->len, ==, 15);

  for (guint i = 0; i < snapshot->allocations->len; i++)
    total += g_array_index (snapshot->allocations, FnlGpuMemoryAllocation, i).size;
  g_assert_cmpuint (total, ==, g_array_index (snapshot->heaps, FnlGpuMemoryHeap, 0).used);
}

static void
test_reports (void)
{
  g_autoptr (FnlSession) session =
      record_demo (LAVAPIPE, WITH_STATISTICS, "--frames 12 --hitch-every 7");
  const FnlCounter *visible = get_counter (session, "Visible boxes");
  int n_vertices = 36 * (int) fnl_paged_array_at (&visible->values, FnlCounterValue, 4)->value;
  g_autofree char *passes = dup_passes (session, get_track (session, "Graphics"), 5);
  g_autofree char *expected =
      g_strdup_printf ("Upload (Copy scene, Copy clouds), Simulate fireflies 512c, Shadows %dv, "
                       "Main (Opaque %dv, Sky 3v, Fireflies 1536v), Post (Bloom 3v, Tonemap 3v)",
                       n_vertices, n_vertices);
  gboolean has_cpu_time = FALSE;

  assert_problems (session, "");
  g_assert_cmpstr (passes, ==, expected);
  g_assert_cmpuint (assert_causes_come_first (session), ==, 12);
  assert_tasks (session, 12);
  assert_frame_stats (session);
  assert_memory (session);

  g_assert_cmpuint (count_spans (session, FNL_TRACK_THREAD, "Replant meadow"), ==, 1);
  g_assert_cmpuint (count_spans (session, FNL_TRACK_ASYNC, "Clouds"), ==, 12);
  g_assert_cmpuint (fnl_paged_array_length (&session->bookmarks), ==, 2);
  g_assert_cmpuint (fnl_paged_array_length (&session->log), ==, 2);
  g_assert_cmpuint (fnl_session_get_counts (session).flows, >=, 12);

  for (guint i = 0; i < session->n_counters; i++)
    has_cpu_time |= session->counters[i].cpu_time_of == get_track (session, "GameThread")->id;
  g_assert_true (has_cpu_time);
}

static void
test_three_queues (void)
{
  g_autoptr (FnlSession) session = record_demo (THREE_QUEUES, 0, NULL);

  assert_problems (session, "");
  assert_demo_queues (session, 20);
}

typedef struct
{
  const char *plant;
  FnlTrackKind kind;
  const char *span; /* NULL for a stall of the queue */
} Cause;

/* Only lower bounds: a busy machine adds time to anything. */
static void
test_plant (gconstpointer data)
{
  const Cause *cause = data;
  g_autofree char *arguments =
      g_strdup_printf ("--frames 3 --plant %s --plant-every 2 --plant-ms 120", cause->plant);
  g_autoptr (FnlSession) session = record_demo (LAVAPIPE, WITHOUT_VALIDATION, arguments);
  g_autoptr (GArray) spans = NULL;
  FnlTime longest = 0;

  if (cause->span == NULL)
    {
      FnlFenceMarker signal = fnl_fence_resolve (get_fence (session, "Streamed"), 2);
      const FnlFrame *frame = fnl_paged_array_get (&session->frames[FNL_FRAME_RENDER], 1);

      g_assert_cmpint (signal.time - frame->start, >=, 120 * MILLISECOND);
      return;
    }

  spans = list_spans (session, cause->kind, cause->span);
  for (guint i = 0; i < spans->len; i++)
    longest = MAX (longest,
                   g_array_index (spans, FnlSpan, i).end - g_array_index (spans, FnlSpan, i).start);
  g_assert_cmpint (longest, >=, 30 * MILLISECOND);
}

static void
test_usage (void)
{
  static const char *const mistakes[][3] = {
    { "--size", "12", "such as 640x360" },
    { "--size", "640x99999", "from 16 to 4096" },
    { "--frames", "-1", "from 1 to" },
    { "--plant", "weeds", "“weeds” is not a cause" },
    { "--screenshot", "x.ppm", "needs --headless" },
    { "--headless", "stray", "Unexpected argument" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (mistakes); i++)
    {
      g_autoptr (FnlTestRun) run = fnl_test_run (
          (const char *[]){ fnl_test_get_demo_path (), mistakes[i][0], mistakes[i][1], NULL });

      g_assert_cmpint (run->status, ==, 2);
      g_assert_nonnull (strstr (run->err, mistakes[i][2]));
    }
}

/* Only the name of the locale matters. It is a copy, since the removal of a test's folder follows
 * links. Returns the folder for LOCPATH. */
static char *
make_german_locale (void)
{
  g_autofree char *locale = fnl_test_dup_scratch_path ("de_DE.UTF-8");
  g_autoptr (FnlTestRun) run =
      fnl_test_run ((const char *[]){ "cp", "-rL", "/usr/lib/locale/C.utf8", locale, NULL });

  g_assert_cmpint (run->status, ==, 0);

  return g_path_get_dirname (locale);
}

static void
test_translation (void)
{
  g_autofree char *folder = make_german_locale ();
  g_auto (GStrv) environment = g_environ_setenv (g_get_environ (), "LOCPATH", folder, TRUE);
  g_autoptr (FnlTestRun) run = NULL;

  environment = g_environ_unsetenv (g_environ_setenv (environment, "LC_ALL", "de_DE.UTF-8", TRUE),
                                    "LANGUAGE");
  run = fnl_test_run_in ((const char *[]){ fnl_test_get_demo_path (), "--help", NULL },
                         (const char *const *) environment);
  g_assert_nonnull (strstr (run->out, "Aufruf: fenceline-demo"));
}

static void
test_no_driver (void)
{
  g_auto (GStrv) environment = g_environ_setenv (dup_environment (LAVAPIPE, WITHOUT_VALIDATION),
                                                 "VK_ICD_FILENAMES", "/nonexistent.json", TRUE);
  g_autoptr (FnlTestRun) run =
      fnl_test_run_in ((const char *[]){ fnl_test_get_demo_path (), "--headless", NULL },
                       (const char *const *) environment);

  g_assert_cmpint (run->status, ==, 3);
  g_assert_nonnull (strstr (run->err, "No Vulkan driver"));
}

void
add_demo_tests (void)
{
  static const Cause causes[] = {
    { "slow-task", FNL_TRACK_THREAD, "Find paths" },
    { "heavy-pass", FNL_TRACK_GPU_QUEUE, "Bloom" },
    { "late-submit", FNL_TRACK_THREAD, "Check scene" },
    { "frame-cap", FNL_TRACK_THREAD, "Frame pacing" },
    { "fence-stall" },
  };

  g_test_add_func ("/demo/reports", test_reports);
  fnl_test_vulkan_add_func (THREE_QUEUES, "/demo/three-queues", test_three_queues);
  g_test_add_func ("/demo/usage", test_usage);
  g_test_add_func ("/demo/translation", test_translation);
  g_test_add_func ("/demo/no-driver", test_no_driver);

  for (gsize i = 0; i < G_N_ELEMENTS (causes); i++)
    {
      g_autofree char *path = g_strconcat ("/demo/plant/", causes[i].plant, NULL);

      g_test_add_data_func (path, &causes[i], test_plant);
    }
}
