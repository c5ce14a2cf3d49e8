/* The layer under games that are newer than its headers, or that run under Proton. */

#include "config.h"

#include "test-vulkan.h"

#include <math.h>

#define KIB 1024
#define SECOND_DEVICE "GPU 2 Graphics queue 0.0"

/* Above the layer "future". The validation layer would hide or refuse its functions. */
static FnlSession *
record_future (const char *scenario)
{
  GStrv environment = dup_environment (LAVAPIPE, WITH_LAYER | WITH_STATISTICS | WITHOUT_VALIDATION);

  return record_in (fnl_test_vulkan_add_test_layer (environment, "future"), scenario);
}

static void
test_unknown_work (void)
{
  g_autoptr (FnlSession) session = record_future ("unknown_work");
  g_autoptr (GArray) kernels = list_spans (session, FNL_TRACK_GPU_QUEUE, "First kernel");

  assert_passes (session, "Graphics",
                 "First, Adjacent, Around (First kernel 8c, First kernel 16c, Dispatch 24c)");
  assert_problems (session, "uncounted-pass");
  g_assert_cmpint (get_gap (session, "First", "Adjacent"), ==, 0);
  g_assert_cmpint (get_gap (session, "Adjacent", "Around"), >, 0);
  g_assert_cmpint (g_array_index (kernels, FnlSpan, 0).end, <,
                   g_array_index (kernels, FnlSpan, 1).start);
}

static void
test_unknown_pass (void)
{
  g_autoptr (FnlSession) session = record_future ("unknown_pass");

  assert_passes (session, "Graphics", "First kernel 8c");
  assert_problems (session, "untimed-pass");
  g_assert_cmpuint (fnl_paged_array_length (&get_track (session, "Graphics")->work), ==, 2);
}

static void
test_rays (void)
{
  g_autoptr (FnlSession) session = record_future ("rays");

  assert_passes (session, "Graphics", "First kernel 8c, vkCmdTraceRaysKHR, First kernel 16c");
  assert_problems (session, "");
}

static void
test_newer_waits (void)
{
  g_autoptr (FnlSession) session = record_future ("newer_waits");

  g_assert_cmpuint (count_spans (session, FNL_TRACK_THREAD, "vkAntiLagUpdateAMD"), ==, 1);
  g_assert_cmpuint (count_spans (session, FNL_TRACK_THREAD, "vkLatencySleepNV"), ==, 1);
  g_assert_cmpuint (count_spans (session, FNL_TRACK_THREAD, "vkWaitForPresent2KHR"), ==, 1);
}

static void
test_frame_boundaries (void)
{
  g_autoptr (FnlSession) session = record_future ("frame_boundaries");

  g_assert_cmpuint (fnl_session_get_counts (session).game_frames, ==, 3);
  assert_problems (session, "");
}

#ifdef PRELOAD_PATH
/* With the library that Fenceline preloads into a program that it launches. */
static FnlSession *
record_preloaded (const char *scenario, int status)
{
  g_auto (GStrv) environment = dup_environment (LAVAPIPE, WITH_LAYER | WITHOUT_VALIDATION);
  const char *others = g_environ_getenv (environment, "LD_PRELOAD");
  g_autofree char *preloaded = g_strjoin (":", PRELOAD_PATH, others, NULL);
  char *path = fnl_test_dup_scratch_path ("run.fnl");
  g_autoptr (FnlTestRun) run = NULL;

  environment = g_environ_setenv (environment, "LD_PRELOAD", preloaded, TRUE);
  environment = g_environ_setenv (environment, "ASAN_OPTIONS", "verify_asan_link_order=0", TRUE);
  environment = g_environ_setenv (environment, "FENCELINE_OUTPUT", path, TRUE);
  run = fnl_test_run_in ((const char *[]){ SCENARIOS_PATH, scenario, NULL },
                         (const char *const *) environment);
  g_assert_cmpint (run->status, ==, status);

  return load_recording (path);
}

static void
test_terminated (void)
{
  g_autoptr (FnlSession) session = record_preloaded ("terminated", 0);

  assert_passes (session, "Graphics", "Last words");
  assert_problems (session, "");
}

static void
test_terminated_by_crash (void)
{
  g_autoptr (FnlSession) session = record_preloaded ("terminated_by_crash", 5);

  assert_passes (session, "Graphics", "Last words");
  assert_problems (session, "cut-off");
}

/* A snapshot is copied in slices, and must still show one moment. */
static void
test_memory_churn (void)
{
  g_autoptr (FnlSession) session = record_preloaded ("memory_churn", 0);
  const GPtrArray *snapshots = session->memory_snapshots;
  const FnlGpuMemorySnapshot *last = snapshots->pdata[snapshots->len - 1];

  g_assert_cmpuint (last->pools->len, ==, 2);
  g_assert_cmpuint (last->allocations->len, >=, 3000);
  g_assert_cmpuint (last->allocations->len, <=, 3001);
}
#endif

/* On a driver that passes for a GPU. Gives the number of command buffers that reached it. */
static FnlSession *
record_counting_buffers (Setup setup, const char *scenario, guint64 *n_buffers)
{
  g_autofree char *tally = fnl_test_dup_scratch_path ("buffers");
  GStrv environment =
      fnl_test_vulkan_add_test_layer (dup_environment (LAVAPIPE, WITH_LAYER | setup), "witness");
  FnlSession *session;

  environment = g_environ_setenv (environment, "WITNESS_DISGUISE", "1", TRUE);
  session = record_in (g_environ_setenv (environment, "WITNESS_BUFFERS", tally, TRUE), scenario);
  *n_buffers = read_tally (tally);

  return session;
}

static void
test_features_1_4 (void)
{
  guint64 n_buffers;
  g_autoptr (FnlSession) session =
      record_counting_buffers (WITHOUT_VALIDATION, "features_1_4", &n_buffers);

  assert_passes (session, SECOND_DEVICE, "Work");
  assert_problems (session, "");
  g_assert_cmpuint (n_buffers, ==, 1);
}

static void
test_unknown_features (void)
{
  guint64 n_buffers;
  g_autoptr (FnlSession) session =
      record_counting_buffers (WITHOUT_VALIDATION, "unknown_features", &n_buffers);

  assert_passes (session, SECOND_DEVICE, "Work");
  assert_problems (session, "unknown-features");
  g_assert_cmpuint (n_buffers, ==, 3);
}

/* The work and the wait take one buffer each, and the signal none. */
static void
test_only_signals (void)
{
  guint64 n_buffers;
  g_autoptr (FnlSession) session = record_counting_buffers (0, "only_signals", &n_buffers);
  FnlGpuWork work = fnl_paged_array_value (&get_track (session, "Graphics")->work, FnlGpuWork, 0);
  FnlFenceMarker signal =
      fnl_paged_array_value (&get_fence (session, "Baton")->signals, FnlFenceMarker, 0);

  g_assert_cmpuint (n_buffers, ==, 2);
  g_assert_cmpint (signal.time, ==, MAX (work.end, signal.cpu.time));
  assert_problems (session, "");
  assert_causes_come_first (session);
}

static void
test_sparse_queue (void)
{
  g_autofree char *tally = fnl_test_dup_scratch_path ("timestamps");
  GStrv environment =
      fnl_test_vulkan_add_test_layer (dup_environment (THREE_QUEUES, WITH_LAYER), "witness");
  g_autoptr (FnlSession) session = NULL;

  environment = g_environ_setenv (environment, "THREE_QUEUES_SPARSE", "1", TRUE);
  session =
      record_in (g_environ_setenv (environment, "WITNESS_TIMESTAMPS", tally, TRUE), "sparse_queue");

  g_assert_cmpuint (read_tally (tally), ==, 0);
  g_assert_cmpuint (
      count_arrows (session, "Baton", "GPU 2 Other queue 2.0", "GPU 2 Other queue 2.0"), ==, 1);
  assert_problems (session, "");
}

static void
test_shared_queue (void)
{
  g_autoptr (FnlSession) session =
      record_witnessed (THREE_QUEUES, WITHOUT_VALIDATION, "shared_queue", "WITNESS_SERIALIZE", "1");

  g_assert_cmpuint (count_spans (session, FNL_TRACK_GPU_QUEUE, "First kernel"), ==, 200);
  assert_layer_problems (session, THREE_QUEUES, "");
}

typedef struct
{
  FnlTestDriver driver;
  const char *seconds;
} Jump;

static void
test_clock_jump (gconstpointer data)
{
  const Jump *jump = data;
  GStrv environment = fnl_test_vulkan_add_test_layer (
      dup_environment (jump->driver, WITH_LAYER | WITHOUT_VALIDATION), "witness");
  g_autoptr (FnlSession) session = NULL;
  const FnlTrack *queue;

  environment = g_environ_setenv (environment, "WITNESS_DISGUISE", "1", TRUE);
  session =
      record_in (g_environ_setenv (environment, "WITNESS_JUMP", jump->seconds, TRUE), "steady");
  queue = get_track (session, "Graphics");

  assert_layer_problems (session, jump->driver, "");
  g_assert_cmpuint (fnl_paged_array_length (&queue->work), ==, 20);
  FNL_FOR_ALL (FnlGpuWork, work, &queue->work)
    {
      g_assert_cmpint (work->start, <, work->end);
      g_assert_cmpint (ABS (work->start - work->submit.time), <, PATIENCE * 1000);
    }
}

static void
test_backing_buffers (void)
{
  GStrv environment = dup_environment (LAVAPIPE, WITH_LAYER | WITHOUT_VALIDATION);
  g_autoptr (FnlSession) session =
      record_in (g_environ_setenv (environment, "ASAN_OPTIONS", "detect_leaks=0", TRUE), "backing");
  const FnlGpuMemorySnapshot *snapshot =
      session->memory_snapshots->pdata[session->memory_snapshots->len - 1];
  const FnlGpuMemoryPool *pools = (const FnlGpuMemoryPool *) snapshot->pools->data;

  assert_problems (session, "backing-buffers");
  g_assert_cmpuint (snapshot->allocations->len, ==, 2);
  assert_allocation (snapshot, 0, "Placed", 64 * KIB, "Block 1 (type 0)");
  assert_allocation (snapshot, 1, "Terrain", 1024 * KIB, "Block 3 (type 0)");

  g_assert_cmpuint (pools[0].used, ==, 64 * KIB);
  g_assert_cmpuint (pools[1].used, ==, 0);
  g_assert_true (isnan (pools[0].fragmentation) && isnan (pools[1].fragmentation));
  g_assert_cmpfloat (pools[2].fragmentation, ==, 0);
  g_assert_cmpfloat (
      fnl_counter_get_value_at (get_counter (session, "Device heap 0 bound"), session->extent.end),
      ==, (64 + 1024) * KIB);
}

/* With nobody listening, only the first 256 of 300 recordings get their two timestamps. */
static void
test_never_reused (void)
{
  g_autofree char *tally = fnl_test_dup_scratch_path ("timestamps");
  g_auto (GStrv) environment = g_environ_setenv (
      fnl_test_vulkan_add_test_layer (dup_environment (THREE_QUEUES, WITH_LAYER), "witness"),
      "WITNESS_TIMESTAMPS", tally, TRUE);
  g_autoptr (FnlTestRun) run = fnl_test_run_in (
      (const char *[]){ SCENARIOS_PATH, "never_reused", NULL }, (const char *const *) environment);

  g_assert_cmpstr (run->out, ==, "");
  g_assert_cmpint (run->status, ==, 0);
  g_assert_cmpuint (read_tally (tally), ==, 2 * 256);
}

/* Wine leaves the first argument empty. The kernel keeps 15 characters of the file's name. */
static void
test_nameless_process (void)
{
  g_auto (GStrv) environment = dup_environment (LAVAPIPE, WITH_LAYER | WITHOUT_VALIDATION);
  g_autoptr (FnlSession) session = load_recording (fnl_test_vulkan_record (
      (const char *[]){ "bash", "-c", "exec -a '' \"$0\" counts", SCENARIOS_PATH, NULL },
      (const char *const *) environment));
  const char *name = NULL;

  FNL_FOR_ALL (FnlKeyValue, detail, &session->details)
    if (g_str_equal (detail->key, "Process"))
      name = detail->value;
  g_assert_cmpstr (name, ==, "vulkan-scenario");
}

static void
assert_needs_no_static_tls (const char *module)
{
  g_autoptr (FnlTestRun) run =
      fnl_test_run_in ((const char *[]){ "readelf", "--dynamic", module, NULL },
                       (const char *const[]){ "PATH=/usr/bin:/bin", NULL });

  g_assert_nonnull (strstr (run->out, "NODELETE"));
  g_assert_null (strstr (run->out, "STATIC_TLS"));
}

static void
test_no_static_tls (void)
{
  GStrv environment = g_environ_setenv (dup_environment (LAVAPIPE, WITH_LAYER), "GLIBC_TUNABLES",
                                        "glibc.rtld.optional_static_tls=0", TRUE);
  g_autoptr (FnlSession) session = record_in (environment, "steady");

  assert_needs_no_static_tls (LAYER_PATH);
#ifdef OPENGL_TIMING_PATH
  assert_needs_no_static_tls (OPENGL_TIMING_PATH);
#endif
  g_assert_cmpuint (count_spans (session, FNL_TRACK_GPU_QUEUE, "First kernel"), ==, 20);
  g_assert_cmpuint (count_spans (session, FNL_TRACK_THREAD, "vkQueueSubmit"), ==, 20);
}

typedef struct
{
  const char *scenario, *problems, *passes;
  guint n_shader_calls;
} Expectation;

static void
test_on_current_driver (gconstpointer data)
{
  const Expectation *expected = data;
  g_autoptr (FnlSession) session =
      record_in (dup_environment (LAVAPIPE, WITH_LAYER | WITH_STATISTICS), expected->scenario);

  assert_passes (session, SECOND_DEVICE, expected->passes);
  assert_problems (session, expected->problems);
  g_assert_cmpuint (count_spans (session, FNL_TRACK_THREAD, "vkCreateShadersEXT"), ==,
                    expected->n_shader_calls);
}

static void
add_current_tests (void)
{
  static const Expectation expectations[] = {
    { "end_rendering2", "", "Render pass 16×16 3v, First kernel 8c" },
    { "mesh", "uncounted-pass", "Render pass 16×16 (Before 3v, Mixed, After 6v)" },
    { "shader_objects", "", "First kernel 8c, Lighting 16c, Dispatch 24c, First kernel 32c", 1 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (expectations); i++)
    {
      g_autofree char *path = g_strconcat ("/layer/current/", expectations[i].scenario, NULL);

      g_test_add_data_func (path, &expectations[i], test_on_current_driver);
    }
}

void
add_modern_tests (void)
{
  static const Jump forward = { LAVAPIPE, "3600" }, back = { LAVAPIPE, "-3600" },
                    uncalibrated = { THREE_QUEUES, "3600" };

  g_test_add_func ("/layer/future/unknown-work", test_unknown_work);
  g_test_add_func ("/layer/future/unknown-pass", test_unknown_pass);
  g_test_add_func ("/layer/future/rays", test_rays);
  g_test_add_func ("/layer/future/waits", test_newer_waits);
  g_test_add_func ("/layer/future/frame-boundaries", test_frame_boundaries);
  g_test_add_func ("/layer/future/features-1.4", test_features_1_4);
  g_test_add_func ("/layer/future/unknown-features", test_unknown_features);
  g_test_add_func ("/layer/proton/only-signals", test_only_signals);
  fnl_test_vulkan_add_func (THREE_QUEUES, "/layer/proton/shared-queue", test_shared_queue);
  g_test_add_func ("/layer/proton/backing-buffers", test_backing_buffers);
  fnl_test_vulkan_add_func (THREE_QUEUES, "/layer/proton/never-reused", test_never_reused);
  g_test_add_func ("/layer/proton/nameless-process", test_nameless_process);
  g_test_add_func ("/layer/no-static-tls", test_no_static_tls);
#ifdef PRELOAD_PATH
  g_test_add_func ("/layer/proton/terminated", test_terminated);
  g_test_add_func ("/layer/proton/terminated-by-crash", test_terminated_by_crash);
  g_test_add_func ("/layer/memory-churn", test_memory_churn);
#endif

  if (fnl_test_vulkan_get_current_prefix () != NULL)
    add_current_tests ();

  /* These need what only the software drivers do. */
  if (fnl_test_vulkan_get_chosen_driver () == NULL)
    {
      fnl_test_vulkan_add_func (THREE_QUEUES, "/layer/proton/sparse-queue", test_sparse_queue);
      g_test_add_data_func ("/layer/clock-jump/forward", &forward, test_clock_jump);
      g_test_add_data_func ("/layer/clock-jump/back", &back, test_clock_jump);
      fnl_test_vulkan_add_data_func (THREE_QUEUES, "/layer/clock-jump/uncalibrated", &uncalibrated,
                                     test_clock_jump);
    }
}
