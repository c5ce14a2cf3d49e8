#include "config.h"

#include "gpu/fnl-fences.h"
#include "gpu/fnl-queue-idle.h"
#include "scene.h"

static void
test_fences (void)
{
  FnlBuilder *scene = fnl_builder_new ();
  FnlTrackId graphics = scene_queue (scene, "Graphics");
  FnlTrackId compute = scene_queue (scene, "Compute");
  FnlTrackId host = scene_thread (scene, "Host");
  FnlFenceId fence = fnl_builder_add_fence (scene, "F");
  const guint n_released[] = { 2, 0, 1 };
  g_autoptr (FnlSession) session = NULL;
  g_autoptr (GArray) unreleased = NULL;
  g_autoptr (FnlTable) table = NULL;

  scene_fence (scene, FNL_FENCE_SIGNAL, fence, 5, compute, 10);
  scene_fence (scene, FNL_FENCE_SIGNAL, fence, 4, compute, 20);
  scene_fence (scene, FNL_FENCE_SIGNAL, fence, 9, host, 30);
  scene_fence (scene, FNL_FENCE_WAIT, fence, 5, graphics, 1);
  scene_fence (scene, FNL_FENCE_WAIT, fence, 6, graphics, 11);
  scene_fence (scene, FNL_FENCE_WAIT, fence, 0, host, 12);
  scene_fence (scene, FNL_FENCE_WAIT, fence, G_MAXUINT64, graphics, 31);
  session = scene_finish (scene);

  for (guint i = 0; i < G_N_ELEMENTS (n_released); i++)
    {
      g_autoptr (GArray) waits = fnl_fence_list_released_waits (
          session, &fnl_paged_array_value (&session->fences[fence].signals, FnlFenceMarker, i));

      g_assert_cmpuint (waits->len, ==, n_released[i]);
    }

  unreleased = fnl_fence_list_unreleased_waits (session, FNL_RANGE_ALL);
  g_assert_cmpuint (unreleased->len, ==, 1);
  g_assert_cmpint (g_array_index (unreleased, FnlFenceMarker, 0).time, ==, MS (31));

  table = fnl_fence_table_new (session, FNL_RANGE_ALL, NULL, NULL);
  assert_table (
      table, "track value state signal.track signal.value delay_ns",
      "Graphics 5 released Compute 5 9; Graphics 6 released Host 9 19; Host 0 released Compute 5 0; Graphics 18446744073709551615 unreleased - - -");
}

static void
assert_gaps (FnlSession *session, FnlRange range, const char *expected)
{
  g_autoptr (GArray) idles = fnl_idle_list (session, range, NULL, NULL);
  g_autoptr (FnlTable) table = fnl_idle_table_new (session, idles);

  assert_table (table, "queue start_ns length_ns cause by", expected);
}

/* Compute works through both frames. Graphics is submitted at 14, and waits for it until 20. */
static FnlBuilder *
two_queues_new (FnlTrackId *graphics, FnlTrackId *compute, FnlFenceId *fence)
{
  FnlBuilder *scene = fnl_builder_new ();
  FnlTrackId thread = scene_thread (scene, "Render");

  *graphics = scene_queue (scene, "G");
  *compute = scene_queue (scene, "C");
  *fence = fnl_builder_add_fence (scene, "Shadows");
  scene_frame (scene, 0, 10);
  scene_frame (scene, 10, 30);
  scene_batch (scene, *compute, "Cull", MS_RANGE (0, 20), thread, 0);
  scene_batch (scene, *graphics, "Draw", MS_RANGE (0, 4), thread, 0);
  scene_batch (scene, *graphics, "Overlap", MS_RANGE (1, 2), thread, 0);
  scene_batch (scene, *graphics, "Draw", MS_RANGE (21, 30), thread, 14);

  return scene;
}

static void
test_idle_causes (void)
{
  FnlTrackId graphics, compute;
  FnlFenceId fence;
  FnlBuilder *scene = two_queues_new (&graphics, &compute, &fence);
  g_autoptr (FnlSession) session = NULL;
  g_autoptr (GArray) idles = NULL;
  g_autoptr (FnlTable) queues = NULL;
  g_autoptr (FnlTable) causes = NULL;

  scene_fence (scene, FNL_FENCE_SIGNAL, fence, 1, compute, 20);
  scene_fence (scene, FNL_FENCE_WAIT, fence, 1, graphics, 21);
  session = scene_finish (scene);

  assert_gaps (
      session, FNL_RANGE_ALL,
      "G 4 6 no-work -; G 10 4 late-submit Render; G 14 6 fence C; G 20 1 launch -; C 20 10 unknown -");
  assert_gaps (session, MS_RANGE (12, 15), "G 12 2 late-submit Render; G 14 1 fence C");

  idles = fnl_idle_list (session, MS_RANGE (0, 20), NULL, NULL);
  queues = fnl_queue_table_new (session, MS_RANGE (0, 20), idles);
  causes = fnl_idle_cause_table_new (session, MS_RANGE (0, 20), idles);
  assert_table (queues, "name busy_ns waiting_ns idle_ns busy_share", "G 4 6 10 0.2; C 20 0 0 1");
  assert_table (causes, "text total_ns",
                "Nothing to do 6; Waiting on “Shadows” from C 6; Submitted late by Render 4");
  g_assert_cmpint (fnl_findings_get_evidence (causes, 1).kind, ==, FNL_ITEM_FENCE);
  g_assert_cmpint (fnl_findings_get_evidence (causes, 2).work.start, ==, MS (21));
}

/* Fence markers with only the times of their submits, and a stall that the source reports. */
static void
test_reported_stalls (void)
{
  for (int has_stall = 0; has_stall < 2; has_stall++)
    {
      FnlTrackId graphics, compute;
      FnlFenceId fence;
      FnlBuilder *scene = two_queues_new (&graphics, &compute, &fence);
      g_autoptr (FnlSession) session = NULL;

      fnl_builder_add_fence_marker (
          scene, &(FnlFenceMarker){ MS (1), { MS (1), 0 }, 1, fence, compute, FNL_FENCE_SIGNAL });
      fnl_builder_add_fence_marker (
          scene, &(FnlFenceMarker){ MS (13), { MS (13), 0 }, 1, fence, graphics, FNL_FENCE_WAIT });

      if (has_stall)
        fnl_track_writer_add_stall (fnl_builder_get_track (scene, graphics), MS_RANGE (15, 19));

      session = scene_finish (scene);
      assert_gaps (session, MS_RANGE (14, 20),
                   has_stall ? "G 14 1 launch -; G 15 4 fence C; G 19 1 launch -"
                             : "G 14 6 fence C");
    }
}

static void
test_what_cannot_be_told (void)
{
  FnlTrackId graphics, compute;
  FnlFenceId fence;
  FnlBuilder *scene = two_queues_new (&graphics, &compute, &fence);
  FnlTrackId bare = scene_queue (scene, "B");
  g_autoptr (FnlSession) session = NULL;

  fnl_builder_add_gap (scene, graphics, MS_RANGE (5, 6));
  scene_fence (scene, FNL_FENCE_WAIT, fence, 7, compute, 25);
  scene_span (scene, bare, "Kernel", 0, 3);
  scene_span (scene, bare, "Kernel", 8, 30);
  session = scene_finish (scene);

  assert_gaps (session, FNL_RANGE_ALL,
               "G 4 17 unknown -; C 20 5 unknown -; C 25 5 fence -; B 3 5 unknown -");
}

void
add_gpu_tests (void)
{
  g_test_add_func ("/gpu/fences", test_fences);
  g_test_add_func ("/gpu/idle-causes", test_idle_causes);
  g_test_add_func ("/gpu/reported-stalls", test_reported_stalls);
  g_test_add_func ("/gpu/what-cannot-be-told", test_what_cannot_be_told);
}
