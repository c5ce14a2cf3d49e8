/* The layer under the scenarios and the demo, with the validation layer below it. */

#include "config.h"

#include "test-vulkan.h"

#include <vulkan/vulkan_core.h>

#define KIB 1024

/* Validation layers newer than Debian 12's object to the stray label and to the early wait of the
 * first two, and can hang by themselves when a forked child exits. */
static gboolean
can_validate (const char *scenario)
{
  gboolean is_old = fnl_test_vulkan_get_current_prefix () == NULL && VK_HEADER_VERSION < 240;

  return is_old
         || !g_strv_contains ((const char *[]){ "labels", "batons", "fork", NULL }, scenario);
}

static FnlSession *
record_scenario (FnlTestDriver driver, const char *scenario)
{
  GStrv environment =
      dup_environment (driver, WITH_LAYER | (driver == LAVAPIPE ? WITH_STATISTICS : 0)
                                   | (can_validate (scenario) ? 0 : WITHOUT_VALIDATION));

  /* These two exit without cleaning up, on purpose. */
  if (g_str_equal (scenario, "fork") || g_str_equal (scenario, "bound_memory"))
    environment = g_environ_setenv (environment, "ASAN_OPTIONS", "detect_leaks=0", TRUE);

  /* Lavapipe 26.2 crashes by itself when a child exits after the parent has written to this cache.
   */
  if (g_str_equal (scenario, "fork"))
    environment = g_environ_setenv (environment, "MESA_SHADER_CACHE_DISABLE", "true", TRUE);

  return record_in (environment, scenario);
}

typedef struct
{
  const char *scenario;
  FnlTestDriver driver;
  const char *problems;
  const char *passes;
} Expectation;

#define SECONDARIES "Two steps (Left 6v, Right 9v), First kernel 32c, Two steps (Twice, Twice)"
#define AGAIN "Again (First kernel 8c, Dispatch 16c)"
#define EYES "Render pass 16×16 (Both eyes)"
#define HALVES "Whole (First, Second)"

static const Expectation expectations[] = {
  { "counts", LAVAPIPE, "",
    "All (Two steps 3v (Across subpasses 30v (Known draw 333v)), First kernel 40c, Dispatch 56c)" },
  { "secondaries", LAVAPIPE, "", SECONDARIES ", " SECONDARIES },
  { "repeats", LAVAPIPE, "untimed-pass", AGAIN ", Again, " AGAIN ", " EYES ", " EYES },
  { "suspended", LAVAPIPE, "",
    "Render pass 16×16 (Before 3v, After 6v), Render pass 16×16 (Both eyes 24v)" },
  { "labelled_parts", LAVAPIPE, "", "Render pass 16×16 (Left 3v, Right 6v)" },
  { "idle_buffers", LAVAPIPE, "", "Dispatch 8c, Around (First kernel 16c), Dispatch 24c" },
  { "late_statistics", LAVAPIPE, "statistics-in-use",
    "Render pass 16×16 (Before 3v, During, After 6v)" },
  { "own_statistics", LAVAPIPE, "statistics-in-use", "First kernel" },
  { "fork", LAVAPIPE, "", "Before the fork, After the fork" },
  { "labels", THREE_QUEUES, "unbalanced-labels",
    "On the queue (Inner (Across submits (Across buffers (First kernel, First kernel), Unnamed label (First kernel))))" },
};

static void
test_passes (gconstpointer data)
{
  const Expectation *expected = data;
  g_autoptr (FnlSession) session = record_scenario (expected->driver, expected->scenario);

  assert_passes (session, "Graphics", expected->passes);
  assert_layer_problems (session, expected->driver, expected->problems);
  assert_causes_come_first (session);
  g_assert_cmpuint (count_spans (session, FNL_TRACK_THREAD, "vkCreateGraphicsPipelines"), ==, 4);
  g_assert_cmpuint (count_spans (session, FNL_TRACK_THREAD, "vkCreateComputePipelines"), ==, 2);
}

static void
assert_reuse (const FnlSession *session)
{
  g_autoptr (GString) expected = g_string_new (
      "First kernel 8c, First kernel 8c, Dispatch 16c, First kernel 8c, First kernel 8c");

  for (int i = 0; i < 50; i++)
    g_string_append (expected, ", First kernel 40c, Dispatch 40c");

  assert_passes (session, "Graphics", expected->str);
  assert_problems (session, "");
  g_assert_cmpuint (fnl_paged_array_length (&get_track (session, "Graphics")->work), ==, 3);
}

static void
test_reuse (void)
{
  g_autoptr (FnlSession) session = record_scenario (LAVAPIPE, "reuse");

  assert_reuse (session);
}

/* As on a GPU, the host reads the timestamps while the queue copies the statistics. */
static void
test_statistics_beside_host (void)
{
  g_autoptr (FnlSession) session =
      record_witnessed (LAVAPIPE, WITH_STATISTICS, "reuse", "WITNESS_DISGUISE", "1");

  assert_reuse (session);
}

/* The host reads the timestamps of some buffers, and the queue copies those of others. */
static void
test_read_on_host (gconstpointer scenario)
{
  g_autoptr (FnlSession) on_queue = record_in (dup_environment (LAVAPIPE, WITH_LAYER), scenario);
  g_autoptr (FnlSession) on_host = record_in (dup_environment (THREE_QUEUES, WITH_LAYER), scenario);
  g_autofree char *expected =
      dup_passes (on_queue, get_track (on_queue, "Graphics"), FNL_FRAME_NONE);

  g_assert_cmpstr (expected, !=, "");
  assert_passes (on_host, "Graphics", expected);
  assert_causes_come_first (on_host);
}

static void
test_no_own_buffers (void)
{
  g_autofree char *tally = fnl_test_dup_scratch_path ("buffers");
  g_autoptr (FnlSession) session =
      record_witnessed (THREE_QUEUES, 0, "counts", "WITNESS_BUFFERS", tally);

  g_assert_cmpuint (count_spans (session, FNL_TRACK_GPU_QUEUE, "Known draw"), ==, 1);
  g_assert_cmpuint (read_tally (tally), ==, 1);
}

static void
test_transfer_reuse (void)
{
  g_autoptr (FnlSession) session = record_scenario (THREE_QUEUES, "transfer_reuse");
  g_autoptr (GArray) spans = list_spans (session, FNL_TRACK_GPU_QUEUE, "First");
  const FnlTrack *queue = get_track (session, "Transfer");

  /* Of the last batch, one span would begin and one end between its two buffers. */
  assert_passes (session, "Transfer", HALVES ", " HALVES ", " HALVES ", Whole");
  assert_layer_problems (session, THREE_QUEUES, "untimed-pass");

  /* Each run has its own times, and not those of a later one, cut to fit. */
  for (guint i = 0; i < spans->len; i++)
    g_assert_cmpint (g_array_index (spans, FnlSpan, i).end, <,
                     fnl_paged_array_value (&queue->work, FnlGpuWork, i).end);
}

static void
test_spare_queue (void)
{
  g_autoptr (FnlSession) session = record_scenario (THREE_QUEUES, "spare_queue");

  assert_passes (session, "GPU 2 Graphics queue 0.0", HALVES ", " HALVES);
  assert_layer_problems (session, THREE_QUEUES, "");
}

static void
test_rival_queues (void)
{
  g_autoptr (FnlSession) session = record_scenario (THREE_QUEUES, "rival_queues");

  assert_passes (session, "GPU 2 Graphics queue 0.0", "Whole");
  assert_passes (session, "GPU 2 Graphics queue 0.1", "Whole");
  assert_layer_problems (session, THREE_QUEUES, "untimed-pass");
}

static void
test_shared_timestamps (void)
{
  g_autoptr (FnlSession) session = record_scenario (THREE_QUEUES, "boundaries");
  FnlGpuWork work = fnl_paged_array_value (&get_track (session, "Graphics")->work, FnlGpuWork, 0);

  g_assert_cmpint (get_only_pass (session, "First").start, ==, work.start);
  g_assert_cmpint (get_gap (session, "First", "Adjacent"), ==, 0);
  g_assert_cmpint (get_gap (session, "Adjacent", "After a barrier"), >, 0);
  g_assert_cmpint (get_gap (session, "First draw", "After a draw"), >, 0);
  g_assert_cmpint (get_only_pass (session, "Render pass 16×16").end, ==, work.end);
}

/* Left to itself, lavapipe takes the timestamp before a dispatch only after it. */
static void
test_heavy_dispatch (void)
{
  g_autoptr (FnlSession) session = record_scenario (LAVAPIPE, "heavy_dispatch");
  FnlSpan heavy = get_only_pass (session, "First kernel");

  g_assert_cmpint (heavy.end - heavy.start, >=, 5 * MILLISECOND);
}

static void
test_markers (void)
{
  g_autoptr (FnlSession) session = record_scenario (LAVAPIPE, "markers");

  assert_passes (session, "GPU 2 Graphics queue 0.0", "Old marker");
  assert_problems (session, "");
}

static void
test_devices (gconstpointer data)
{
  FnlTestDriver driver = GPOINTER_TO_INT (data);
  g_autoptr (FnlSession) session = record_scenario (driver, "devices");

  assert_passes (session, "Graphics", "On the first");
  assert_passes (session,
                 driver == LAVAPIPE ? "GPU 2 Graphics queue 0.0" : "GPU 2 Transfer queue 2.0",
                 "On the second");
  assert_passes (session,
                 driver == LAVAPIPE ? "GPU 3 Graphics queue 0.0" : "GPU 3 Transfer queue 2.0",
                 "On the third");
  assert_layer_problems (session, driver, "");
}

static void
test_semaphores (void)
{
  g_autoptr (FnlSession) session = record_scenario (LAVAPIPE, "host_signal");
  const FnlTrack *queue = get_track (session, "Graphics");
  const FnlFence *baton = get_fence (session, "Baton"), *gate = get_fence (session, "Gate");
  FnlFenceMarker wait = fnl_paged_array_value (&gate->waits, FnlFenceMarker, 0);
  FnlFenceMarker opening = fnl_fence_resolve (gate, wait.value);
  FnlRange stall;

  assert_passes (session, "Graphics", "Gives, Takes, Gives, Takes, Held up");
  assert_problems (session, "");
  g_assert_cmpuint (assert_causes_come_first (session), ==, 1);

  g_assert_cmpuint (fnl_paged_array_length (&baton->waits), ==, 2);
  for (guint64 i = 0; i < 2; i++)
    {
      FnlFenceMarker signal =
          fnl_fence_resolve (baton, fnl_paged_array_value (&baton->waits, FnlFenceMarker, i).value);

      g_assert_cmpint (signal.time, ==,
                       fnl_paged_array_value (&queue->work, FnlGpuWork, 2 * i).end);
    }

  g_assert_cmpuint (wait.value, ==, 1 << 30);
  g_assert_cmpuint (opening.value, ==, (1 << 30) + 5);
  g_assert_cmpint (session->tracks[opening.track]->kind, ==, FNL_TRACK_THREAD);

  g_assert_cmpuint (fnl_paged_array_length (&queue->stalls), ==, 1);
  stall = fnl_paged_array_get_range (&queue->stalls, 0);
  g_assert_cmpint (stall.start, ==, wait.cpu.time);
  g_assert_cmpint (stall.end, >=, opening.time);
}

static void
assert_baton (const FnlSession *session, const char *name, const char *from, const char *to)
{
  const FnlTrack *giver = get_track (session, from), *taker = get_track (session, to);
  const FnlFence *fence = get_fence (session, name);

  g_assert_cmpuint (count_arrows (session, name, from, to), ==, 3);
  g_assert_cmpuint (fnl_paged_array_length (&taker->stalls), ==, 3);

  for (guint64 i = 0; i < 3; i++)
    {
      FnlFenceMarker wait = fnl_paged_array_value (&fence->waits, FnlFenceMarker, i);
      FnlFenceMarker signal = fnl_fence_resolve (fence, wait.value);
      FnlRange stall = fnl_paged_array_value (&taker->stalls, FnlRange, i);

      g_assert_cmpint (signal.time, ==, fnl_paged_array_value (&giver->work, FnlGpuWork, i).end);
      g_assert_cmpint (stall.start, <, signal.time);
      g_assert_cmpint (stall.end, >=, signal.time);
    }
}

static void
test_binary_across_queues (void)
{
  g_autoptr (FnlSession) session = record_scenario (THREE_QUEUES, "batons");

  assert_layer_problems (session, THREE_QUEUES, "");
  assert_causes_come_first (session);
  assert_baton (session, "Copied", "Transfer", "Compute");
  assert_baton (session, "Computed", "Compute", "Graphics");
}

static void
test_lost_device (void)
{
  g_autoptr (FnlSession) session =
      record_witnessed (LAVAPIPE, WITHOUT_VALIDATION, "lost_device", "WITNESS_LOSE_AFTER", "1");

  assert_passes (session, "Graphics", "Before the loss");
  assert_problems (session, "device-lost");
}

/* The scenario also exits with its device alive. */
static void
test_memory (void)
{
  g_autoptr (FnlSession) session = record_scenario (LAVAPIPE, "bound_memory");
  const FnlGpuMemorySnapshot *snapshot =
      session->memory_snapshots->pdata[session->memory_snapshots->len - 1];
  const FnlGpuMemoryPool *pools = (const FnlGpuMemoryPool *) snapshot->pools->data;
  const FnlCounter *allocated = get_counter (session, "Device heap 0 allocated");

  assert_passes (session, "Graphics", "Last words");
  assert_problems (session, "");

  g_assert_cmpuint (snapshot->allocations->len, ==, 3);
  assert_allocation (snapshot, 0, "Rocks", 128 * KIB, "Meshes (block 1)");
  assert_allocation (snapshot, 1, "Alias", 192 * KIB, "Meshes (block 1)");
  assert_allocation (snapshot, 2, "Alone", 4096 * KIB, "Dedicated (type 0)");

  g_assert_cmpuint (snapshot->pools->len, ==, 2);
  g_assert_cmpuint (pools[0].allocated, ==, 1024 * KIB);
  g_assert_cmpuint (pools[0].used, ==, 256 * KIB);
  g_assert_cmpfloat_with_epsilon (pools[0].fragmentation, 1.0 / 3, 1e-9);
  g_assert_cmpuint (pools[1].dedicated, ==, 4096 * KIB);
  g_assert_cmpuint (g_array_index (snapshot->heaps, FnlGpuMemoryHeap, 0).used, ==,
                    (256 + 4096) * KIB);

  g_assert_cmpfloat (fnl_counter_get_value_at (allocated, session->extent.end), ==, 5120 * KIB);
  g_assert_cmpfloat (fnl_counter_get_extremes (allocated, 0, allocated->values.end).max, ==,
                     (5120 + 64) * KIB);
  g_assert_cmpfloat (
      fnl_counter_get_value_at (get_counter (session, "Device heap 0 bound"), session->extent.end),
      ==, (128 + 192 + 4096) * KIB);
}

static void
test_three_queues (void)
{
  g_autoptr (FnlSession) session = record_demo (THREE_QUEUES, WITH_LAYER, "--no-gpu-trace");
  g_autofree char *uploads = dup_passes (session, get_track (session, "Transfer"), 7);
  g_autofree char *simulation = dup_passes (session, get_track (session, "Compute"), 7);

  assert_layer_problems (session, THREE_QUEUES, "");
  assert_demo_queues (session, 20);
  g_assert_cmpstr (uploads, ==, "Upload (Copy scene, Copy clouds)");
  g_assert_cmpstr (simulation, ==, "Simulate fireflies (Firefly drift)");
  g_assert_cmpuint (count_spans (session, FNL_TRACK_GPU_QUEUE, "Render to Shadow map"), ==, 20);
}

static void
test_nothing_twice (void)
{
  g_autoptr (FnlSession) session = record_demo (THREE_QUEUES, WITH_LAYER, NULL);

  assert_problems (session, "");
  assert_demo_queues (session, 20);
  g_assert_cmpuint (count_spans (session, FNL_TRACK_GPU_QUEUE, "Shadows"), ==, 20);
  g_assert_cmpuint (count_spans (session, FNL_TRACK_GPU_QUEUE, "Render to Shadow map"), ==, 0);
  g_assert_cmpuint (count_spans (session, FNL_TRACK_THREAD, "vkQueueSubmit2"), ==, 4 * 20);
}

static void
test_no_timestamps (void)
{
  g_auto (GStrv) environment =
      g_environ_setenv (dup_environment (THREE_QUEUES, WITH_LAYER | WITH_STATISTICS),
                        "THREE_QUEUES_TIMESTAMP_BITS", "64,36,0", TRUE);
  g_autoptr (FnlSession) session = load_recording (
      fnl_test_record_demo_in ((const char *const *) environment, "--no-gpu-trace --frames 4"));
  const FnlTrack *transfer = get_track (session, "Transfer");

  g_assert_nonnull (fnl_test_find_problem (session, "no-timestamps"));
  g_assert_nonnull (fnl_test_find_problem (session, "no-statistics"));
  g_assert_cmpuint (fnl_paged_array_length (&transfer->work), ==, 0);
  g_assert_cmpuint (fnl_paged_array_length (&transfer->fence_markers), ==, 2 * 4);
  g_assert_cmpuint (count_spans (session, FNL_TRACK_GPU_QUEUE, "Simulate fireflies"), ==, 4);
  g_assert_cmpuint (assert_causes_come_first (session), ==, 4);
}

static GBytes *
take_picture (Setup setup, guint n_frames)
{
  g_autofree char *path = fnl_test_dup_scratch_path ("picture.ppm");
  g_autofree char *quoted = g_shell_quote (path);
  g_autofree char *arguments =
      g_strdup_printf ("--no-gpu-trace --frames %u --screenshot %s", n_frames, quoted);
  g_autoptr (FnlSession) session = record_demo (LAVAPIPE, setup, arguments);
  char *contents;
  gsize size;

  g_assert_cmpuint (fnl_session_get_counts (session).gpu_queues, ==, setup & WITH_LAYER ? 1 : 0);
  g_assert_true (g_file_get_contents (path, &contents, &size, NULL));

  return g_bytes_new_take (contents, size);
}

static void
test_same_picture (void)
{
  g_autoptr (GBytes) plain = take_picture (WITHOUT_VALIDATION, 4);
  g_autoptr (GBytes) earlier = take_picture (WITHOUT_VALIDATION, 3);
  g_autoptr (GBytes) measured = take_picture (WITH_LAYER | WITH_STATISTICS, 4);

  g_assert_true (g_bytes_equal (plain, measured));
  g_assert_false (g_bytes_equal (plain, earlier));
}

static void
test_off_unless_asked (void)
{
  g_auto (GStrv) environment =
      g_environ_unsetenv (dup_environment (LAVAPIPE, WITH_LAYER | WITHOUT_VALIDATION), "FENCELINE");
  g_autofree char *path = fnl_test_vulkan_record (
      (const char *[]){ SCENARIOS_PATH, "counts", NULL }, (const char *const *) environment);

  g_assert_false (g_file_test (path, G_FILE_TEST_EXISTS));
}

/* Reusable buffers hold queries even so, and those must still be reset. */
static void
test_nobody_listens (void)
{
  g_auto (GStrv) environment = dup_environment (LAVAPIPE, WITH_LAYER);
  g_autoptr (FnlTestRun) run = fnl_test_run_in (
      (const char *[]){ SCENARIOS_PATH, "secondaries", NULL }, (const char *const *) environment);

  g_assert_cmpstr (run->out, ==, "");
  g_assert_cmpint (run->status, ==, 0);
}

void
add_layer_tests (void)
{
  for (gsize i = 0; i < G_N_ELEMENTS (expectations); i++)
    {
      g_autofree char *path = g_strconcat ("/layer/passes/", expectations[i].scenario, NULL);

      fnl_test_vulkan_add_data_func (expectations[i].driver, path, &expectations[i], test_passes);
    }

  g_test_add_func ("/layer/passes/reuse", test_reuse);
  fnl_test_vulkan_add_data_func (THREE_QUEUES, "/layer/on-host/reuse", "reuse", test_read_on_host);
  fnl_test_vulkan_add_data_func (THREE_QUEUES, "/layer/on-host/repeats", "repeats",
                                 test_read_on_host);
  fnl_test_vulkan_add_data_func (THREE_QUEUES, "/layer/on-host/secondaries", "secondaries",
                                 test_read_on_host);
  fnl_test_vulkan_add_data_func (THREE_QUEUES, "/layer/on-host/suspended", "suspended",
                                 test_read_on_host);
  fnl_test_vulkan_add_data_func (THREE_QUEUES, "/layer/on-host/idle-buffers", "idle_buffers",
                                 test_read_on_host);
  g_test_add_func ("/layer/on-host/statistics", test_statistics_beside_host);
  fnl_test_vulkan_add_func (THREE_QUEUES, "/layer/on-host/no-own-buffers", test_no_own_buffers);
  fnl_test_vulkan_add_func (THREE_QUEUES, "/layer/passes/transfer-reuse", test_transfer_reuse);
  fnl_test_vulkan_add_func (THREE_QUEUES, "/layer/passes/spare-queue", test_spare_queue);
  fnl_test_vulkan_add_func (THREE_QUEUES, "/layer/passes/rival-queues", test_rival_queues);
  fnl_test_vulkan_add_func (THREE_QUEUES, "/layer/passes/shared-timestamps",
                            test_shared_timestamps);
  g_test_add_func ("/layer/passes/markers", test_markers);
  g_test_add_data_func ("/layer/devices/one-queue", GINT_TO_POINTER (LAVAPIPE), test_devices);
  fnl_test_vulkan_add_data_func (THREE_QUEUES, "/layer/devices/transfer-queue",
                                 GINT_TO_POINTER (THREE_QUEUES), test_devices);
  g_test_add_func ("/layer/devices/lost", test_lost_device);
  g_test_add_func ("/layer/semaphores/one-queue", test_semaphores);
  g_test_add_func ("/layer/memory", test_memory);
  fnl_test_vulkan_add_func (THREE_QUEUES, "/layer/three-queues", test_three_queues);
  fnl_test_vulkan_add_func (THREE_QUEUES, "/layer/nothing-twice", test_nothing_twice);
  g_test_add_func ("/layer/same-picture", test_same_picture);
  g_test_add_func ("/layer/off-unless-asked", test_off_unless_asked);
  g_test_add_func ("/layer/nobody-listens", test_nobody_listens);

  /* These need what only the software drivers do. */
  if (fnl_test_vulkan_get_chosen_driver () == NULL)
    {
      if (fnl_test_vulkan_get_current_prefix () == NULL)
        g_test_add_func ("/layer/passes/heavy-dispatch", test_heavy_dispatch);
      fnl_test_vulkan_add_func (THREE_QUEUES, "/layer/semaphores/binary-across-queues",
                                test_binary_across_queues);
      fnl_test_vulkan_add_func (THREE_QUEUES, "/layer/no-timestamps", test_no_timestamps);
    }
}
