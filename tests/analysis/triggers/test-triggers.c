#include "config.h"

#include "test-analysis.h"

#include "fnl-test-scene.h"
#include "fnl-test-session.h"
#include "fnl-waits.h"
#include "scene.h"
#include "triggers/fnl-trigger.h"

static FnlTrigger
find_trigger (const FnlSession *session, FnlItem item)
{
  g_autoptr (FnlWordPattern) waits = fnl_wait_names_new (session, NULL);

  return fnl_item_find_trigger (&item, session, waits);
}

static const char *
get_name (const FnlSession *session, FnlItem item)
{
  FnlSpan span;

  g_assert_true (fnl_session_get_span (session, fnl_item_find_span (&item, session), &span));

  return fnl_session_get_timer (session, span.timer)->name;
}

static void
test_stall_to_submit (void)
{
  g_autoptr (FnlSession) session = fnl_test_scene_new ();
  FnlTrigger signal =
      find_trigger (session, fnl_item_of_stall (FNL_SCENE_COMPUTE, MS_RANGE (5, 9)));
  FnlTrigger pass = find_trigger (session, signal.item);
  FnlTrigger submit = find_trigger (session, pass.item);

  g_assert_true (signal.ends_wait);
  g_assert_cmpint (signal.kind, ==, FNL_TRIGGER_SIGNAL);
  g_assert_cmpuint (signal.from.track, ==, FNL_SCENE_GRAPHICS);
  g_assert_cmpint (signal.to, ==, MS (9));
  g_assert_cmpstr (get_name (session, pass.item), ==, "Shadows");
  g_assert_cmpint (submit.kind, ==, FNL_TRIGGER_SUBMIT);
  g_assert_cmpstr (get_name (session, submit.item), ==, "Solve");
}

static void
test_task_to_launch (void)
{
  g_autoptr (FnlSession) session = fnl_test_scene_new ();
  FnlTrigger prerequisite =
      find_trigger (session, fnl_item_of_span ((FnlSpanRef){ FNL_SCENE_WORKER_2 }));
  FnlTrigger launch = find_trigger (session, prerequisite.item);

  g_assert_cmpint (prerequisite.kind, ==, FNL_TRIGGER_TASK);
  g_assert_cmpstr (get_name (session, prerequisite.item), ==, "Animate");
  g_assert_cmpint (launch.kind, ==, FNL_TRIGGER_LAUNCH);
  g_assert_cmpstr (get_name (session, launch.item), ==, "Input");
}

static void
test_unsignalled (void)
{
  g_autoptr (FnlSession) session = fnl_test_scene_new ();
  const FnlPagedArray *markers = &session->tracks[FNL_SCENE_COMPUTE]->fence_markers;

  g_assert_cmpint (find_trigger (session, fnl_item_of_fence (
                                              &fnl_paged_array_value (markers, FnlFenceMarker, 1)))
                       .kind,
                   ==, FNL_TRIGGER_UNSIGNALLED);
}

/* Another thread that happens to end its work with a wait is no evidence. A wake-up is. */
static void
test_only_evidence_counts (void)
{
  for (guint32 waker = 0; waker <= 8; waker += 8)
    {
      FnlBuilder *scene = fnl_builder_new ();
      FnlTrackId main = scene_thread (scene, "Main");
      FnlTrackId loader = scene_thread (scene, "Loader");
      g_autoptr (FnlSession) session = NULL;
      FnlTrigger trigger;

      fnl_builder_set_track_info (scene, main, &(FnlTrackInfo){ .name = "Main", .system_id = 7 });
      fnl_builder_set_track_info (scene, loader,
                                  &(FnlTrackInfo){ .name = "Loader", .system_id = 8 });
      scene_span (scene, main, "Wait for level", 1, 10);
      scene_span (scene, loader, "Unpack", 0, 8);
      scene_span (scene, loader, "Notify", 8, 9.5);
      fnl_builder_add_context_switch (
          scene,
          &(FnlContextSwitch){
              .ready = MS (9), .start = MS (9.9), .end = MS (10), .thread = 7, .waker = waker },
          NULL);
      session = scene_finish (scene);

      trigger = find_trigger (session, fnl_item_of_span ((FnlSpanRef){ main }));
      g_assert_true (trigger.ends_wait);
      g_assert_cmpint (trigger.kind, ==, waker != 0 ? FNL_TRIGGER_THREAD : FNL_TRIGGER_NONE);
      if (waker != 0)
        g_assert_cmpstr (get_name (session, trigger.item), ==, "Unpack");
    }
}

static void
test_signal_before_the_wait (void)
{
  FnlBuilder *scene = fnl_builder_new ();
  FnlTrackId main = scene_thread (scene, "Main");
  FnlTrackId queue = scene_queue (scene, "Graphics");
  FnlFenceId fence = fnl_builder_add_fence (scene, "Drawn");
  g_autoptr (FnlSession) session = NULL;
  FnlTrigger trigger;

  scene_fence (scene, FNL_FENCE_SIGNAL, fence, 1, queue, 2);
  scene_span (scene, main, "Wait for GPU", 100, 100.01);
  scene_fence (scene, FNL_FENCE_WAIT, fence, 1, main, 100);
  session = scene_finish (scene);

  trigger = find_trigger (session, fnl_item_of_span ((FnlSpanRef){ main }));
  g_assert_cmpint (trigger.kind, ==, FNL_TRIGGER_NOT_NEEDED);
  g_assert_cmpuint (trigger.from.track, ==, FNL_ID_NONE);
}

/* A message ends a wait only if it was sent just before the end, and is handled just after. */
static void
test_flows (void)
{
  static const struct
  {
    guint sent, handled;
    FnlTriggerKind kind;
  } cases[] = { { 99, 100, FNL_TRIGGER_THREAD },
                { 2, 100, FNL_TRIGGER_NONE },
                { 99, 400, FNL_TRIGGER_NONE } };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *text = g_strdup_printf (
          "[{'ph':'X','name':'Sleep','pid':1,'tid':1,'ts':0,'dur':100000},"
          "{'ph':'X','name':'Post','pid':1,'tid':2,'ts':%u000,'dur':9,'bind_id':1,'flow_out':true},"
          "{'ph':'X','name':'Run','pid':1,'tid':1,'ts':%u000,'dur':9,'bind_id':1,'flow_in':true}]",
          cases[i].sent, cases[i].handled);
      g_autoptr (FnlSession) session = fnl_test_decode_text (g_strdelimit (text, "'", '"'));

      g_assert_cmpint (find_trigger (session, fnl_item_of_span ((FnlSpanRef){ 0 })).kind, ==,
                       cases[i].kind);
    }
}

static void
test_android_names_the_holder (void)
{
  FnlBuilder *scene = fnl_builder_new ();
  FnlTrackId main = scene_thread (scene, "Main");
  FnlTrackId binder = scene_thread (scene, "Binder");
  g_autoptr (FnlSession) session = NULL;
  FnlTrigger trigger;

  fnl_builder_set_track_info (scene, binder, &(FnlTrackInfo){ .name = "Binder", .system_id = 8 });
  scene_span (scene, main, "Lock contention on a monitor lock (owner tid: 8)", 1, 10);
  scene_span (scene, binder, "Relayout", 0, 10);
  session = scene_finish (scene);

  trigger = find_trigger (session, fnl_item_of_span ((FnlSpanRef){ main }));
  g_assert_cmpint (trigger.kind, ==, FNL_TRIGGER_LOCK);
  g_assert_cmpstr (get_name (session, trigger.item), ==, "Relayout");
}

/* A present that outlasts the GPU's work waits for the display, and the trace cannot show that. */
static void
test_present (void)
{
  static const double ends[] = { 19.9, 13 };

  for (gsize i = 0; i < G_N_ELEMENTS (ends); i++)
    {
      FnlBuilder *scene = fnl_builder_new ();
      FnlTrackId main = scene_thread (scene, "Main");
      FnlTrackId queue = scene_queue (scene, "Graphics");
      g_autoptr (FnlSession) session = NULL;
      FnlTrigger trigger;

      scene_span (scene, main, "vkQueuePresentKHR", 1, 20);
      scene_span (scene, queue, "Opaque", 1, 12);
      scene_span (scene, queue, "Tonemap", 12, ends[i]);
      session = scene_finish (scene);

      trigger = find_trigger (session, fnl_item_of_span ((FnlSpanRef){ main }));
      g_assert_cmpint (trigger.kind, ==, i == 0 ? FNL_TRIGGER_BUSY_GPU : FNL_TRIGGER_NONE);
      if (i == 0)
        g_assert_cmpstr (get_name (session, trigger.item), ==, "Opaque");
    }
}

/* Every stall of the demo waits for a signal that comes by its end. And wherever the game thread
 * waits long for the render thread, that leads to a pass in three steps. */
static void
test_demo (void)
{
  g_autoptr (FnlSession) session = fnl_test_load_sample ("verdicts/demo-three-queues.fnl");
  guint n_stalls = 0, n_waits = 0;

  for (FnlTrackId id = 0; session != NULL && id < session->n_tracks; id++)
    {
      const FnlTrack *track = session->tracks[id];
      const FnlRow *row = fnl_track_get_row (track, 0, 1);

      FNL_FOR_ALL (FnlRange, stall, &track->stalls)
        {
          FnlTrigger trigger = find_trigger (session, fnl_item_of_stall (id, *stall));

          g_assert_cmpint (trigger.kind, ==, FNL_TRIGGER_SIGNAL);
          g_assert_cmpint (trigger.from.time, <=, stall->end + MS (0.2));
          n_stalls++;
        }

      for (guint64 i = 0; row != NULL && i < row->end; i++)
        {
          FnlItem item = fnl_item_locate_span (session, (FnlSpanRef){ id, 0, 1, i });

          if (!g_str_equal (get_name (session, item), "Wait for render thread")
              || fnl_range_length (item.range) < MS (40))
            continue;

          for (guint step = 0; step < 3; step++)
            item = find_trigger (session, item).item;
          g_assert_cmpint (item.kind, ==, FNL_ITEM_SPAN);
          g_assert_cmpstr (session->tracks[item.track]->info.name, ==, "Graphics");
          n_waits++;
        }
    }

  g_assert_true (session == NULL || (n_stalls > 100 && n_waits > 30));
}

/* From any span of other programs' traces, triggers lead to items that exist, and never far
 * forward in time. */
static void
test_other_programs (void)
{
  static const char *const samples[] = { "verdicts/neverball-zink.fnl", "verdicts/craft.fnl",
                                         "traces/kineto-cuda-alexnet.json.gz",
                                         "traces/android-startup.pftrace.gz" };
  g_autoptr (GRand) rand = g_rand_new_with_seed (18);

  for (gsize i = 0; i < G_N_ELEMENTS (samples); i++)
    {
      g_autoptr (FnlSession) session = fnl_test_load_sample (samples[i]);
      g_autoptr (FnlWordPattern) waits =
          session != NULL ? fnl_wait_names_new (session, NULL) : NULL;
      guint n_steps = 0;

      for (guint round = 0; session != NULL && round < 2000; round++)
        {
          FnlTime time =
              session->extent.start
              + (FnlTime) (g_rand_double (rand) * (double) fnl_range_length (session->extent));
          FnlItem item = fnl_item_of_span (fnl_track_find_next (
              session->tracks[g_rand_int_range (rand, 0, session->n_tracks)], time));
          FnlRange range;

          for (guint step = 0; step < 8 && item.kind != FNL_ITEM_NONE; step++, n_steps++)
            {
              FnlTrigger trigger = fnl_item_find_trigger (&item, session, waits);

              g_assert_true (fnl_item_get_range (&item, session, &range));
              if (trigger.from.track != FNL_ID_NONE)
                g_assert_cmpint (trigger.from.time, <=, trigger.to + MS (1));
              item = trigger.item;
            }
        }

      g_assert_true (session == NULL || n_steps > 100);
    }
}

void
add_trigger_tests (void)
{
  g_test_add_func ("/triggers/stall-to-submit", test_stall_to_submit);
  g_test_add_func ("/triggers/task-to-launch", test_task_to_launch);
  g_test_add_func ("/triggers/unsignalled", test_unsignalled);
  g_test_add_func ("/triggers/only-evidence-counts", test_only_evidence_counts);
  g_test_add_func ("/triggers/signal-before-the-wait", test_signal_before_the_wait);
  g_test_add_func ("/triggers/flows", test_flows);
  g_test_add_func ("/triggers/android-names-the-holder", test_android_names_the_holder);
  g_test_add_func ("/triggers/present", test_present);
  g_test_add_func ("/triggers/demo", test_demo);
  g_test_add_func ("/triggers/other-programs", test_other_programs);
}
