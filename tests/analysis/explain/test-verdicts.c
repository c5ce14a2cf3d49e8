/* Verdicts on recordings of real games whose hitches have known causes, and on small scenes of the
 * same shapes. */

#include "config.h"

#include "explain/fnl-explain.h"
#include "fnl-test-session.h"
#include "frames/fnl-frame-summary.h"
#include "scene.h"

#define N_FRAMES 40
#define HITCH 30

typedef struct
{
  const char *sample;
  guint64 frame;
  FnlCause cause;
  const char *name;
  const char *track;
  FnlLimiter limiter;
  const char *text;
} Known;

static const Known known[] = {
  { "craft.fnl", 50, FNL_CAUSE_STALL, "Animate part", "Job 2", FNL_LIMITER_BLOCKED,
    "Job 2 was free to go on at the step “Animate part”, but did not for 5.08 ms." },
  { "craft.fnl", 100, FNL_CAUSE_WORK, "Update", "Main", FNL_LIMITER_CPU, "limited by Main" },
  { "craft.fnl", 150, FNL_CAUSE_LOCK, "AssetTable", "Main", FNL_LIMITER_CPU,
    "Main waited 384.1 ms for the lock “AssetTable”, which Streamer held in “Defragment”." },
  { "craft.fnl", 200, FNL_CAUSE_OFF_CPU, "ThirdPartyAudio", "Main", FNL_LIMITER_BLOCKED,
    "off the CPU for 250.1 ms" },
  { "craft.fnl", 250, FNL_CAUSE_OFF_CPU, "LoadConfig", "Main", FNL_LIMITER_BLOCKED,
    "off the CPU for 254.2 ms" },
  { "craft.fnl", 300, FNL_CAUSE_WORK, "SpawnParticles", "Main", FNL_LIMITER_CPU,
    "limited by Main" },
  { "godot-zink.fnl", 61, FNL_CAUSE_WORK, NULL, "godot3", FNL_LIMITER_CPU, "limited by godot3," },
  { "godot-zink.fnl", 101, FNL_CAUSE_OFF_CPU, NULL, "godot3", FNL_LIMITER_BLOCKED,
    "godot3, which was asleep, blocked or waiting for a core" },
  { "neverball-zink.fnl", 1, FNL_CAUSE_WORK, "Render pass 400×300", "Graphics queue 0.0",
    FNL_LIMITER_GPU, "23 pipeline compiles" },
  { "demo-three-queues.fnl", 120, FNL_CAUSE_WORK, "Replant meadow", "GameThread", FNL_LIMITER_CPU,
    "limited by GameThread" },
  { "sleep-in-a-scope.fnl", 30, FNL_CAUSE_OFF_CPU, "LoadFile", "Main", FNL_LIMITER_BLOCKED,
    "off the CPU for 200.1 ms" },
  { "work-named-like-a-wait.fnl", 30, FNL_CAUSE_WORK, "UpdateSleepingBodies", "Main",
    FNL_LIMITER_CPU, "limited by Main" },
};

static FnlSession *
load (const char *name)
{
  g_autofree char *path = g_build_filename ("verdicts", name, NULL);

  return fnl_test_load_sample (path);
}

static FnlExplanation *
explain (FnlSession *session, guint64 number)
{
  guint64 index = number - fnl_frames_get_number (session, 0);

  g_assert_cmpuint (fnl_frames_get_number (session, index), ==, number);

  return fnl_explanation_new (session, index, FNL_RANGE_ALL, NULL, NULL, NULL);
}

static void
assert_verdict (FnlSession *session, const Known *expected)
{
  g_autoptr (FnlExplanation) explanation = explain (session, expected->frame);
  const FnlVerdict *verdict = &explanation->verdict;
  g_autofree char *text = fnl_verdict_dup_text (verdict);
  FnlTime total = 0;

  g_test_message ("%s", text);
  g_assert_cmpstr (fnl_cause_get_key (verdict->chief.cause), ==,
                   fnl_cause_get_key (expected->cause));
  g_assert_cmpstr (verdict->chief.name, ==, expected->name);
  g_assert_cmpstr (verdict->chief.track, ==, expected->track);
  g_assert_cmpint (verdict->limit.limiter, ==, expected->limiter);
  g_assert_nonnull (strstr (text, expected->text));

  for (FnlPathState state = 0; state < FNL_N_PATH_STATES; state++)
    total += explanation->path->totals[state];

  g_assert_cmpint (total, ==, verdict->length);
}

static double
measure_share (const FnlSession *session, FnlLimiter limiter, guint64 first, guint64 end)
{
  g_autoptr (FnlFrameLimits) limits =
      fnl_frame_limits_new (session, FNL_RANGE_ALL, NULL, NULL, NULL);
  guint n_limited = 0;

  end = MIN (end, limits->n_frames);

  for (guint64 i = first; i < end; i++)
    n_limited += limits->frames[i].limiter == limiter;

  return n_limited / (double) (end - first);
}

static void
test_known (gconstpointer data)
{
  const Known *expected = data;
  g_autoptr (FnlSession) session = load (expected->sample);

  if (session != NULL)
    assert_verdict (session, expected);
}

static void
test_known_limiters (void)
{
  g_autoptr (FnlSession) craft = load ("craft.fnl");
  g_autoptr (FnlSession) godot = load ("godot-zink.fnl");
  g_autoptr (FnlSession) neverball = load ("neverball-zink.fnl");
  g_autoptr (FnlExplanation) explanation = NULL;
  FnlTime on_gpu = 0;

  if (craft == NULL || godot == NULL || neverball == NULL)
    return;

  g_assert_cmpfloat (measure_share (craft, FNL_LIMITER_PACING, 0, G_MAXUINT64), ==, 0);
  g_assert_cmpfloat (measure_share (neverball, FNL_LIMITER_PACING, 0, G_MAXUINT64), ==, 0);
  g_assert_cmpfloat (measure_share (neverball, FNL_LIMITER_GPU, 0, G_MAXUINT64), >, 0.95);

  /* From when it has loaded until its first hitch. */
  g_assert_cmpfloat (measure_share (godot, FNL_LIMITER_PACING, 5, 60), ==, 1);

  explanation = explain (neverball, 20);

  for (guint i = 0; i < explanation->path->steps->len; i++)
    {
      const FnlPathStep *step = &g_array_index (explanation->path->steps, FnlPathStep, i);

      if (neverball->tracks[step->track]->kind == FNL_TRACK_GPU_QUEUE)
        on_gpu += fnl_range_length (step->range);
    }

  g_assert_cmpint (on_gpu, >, explanation->verdict.length * 9 / 10);
}

/* Main works in @name for @usual ms of each frame, and for @length in the hitch, of which it is on
 * the CPU for @cpu_time. */
static FnlSession *
one_timer_game_new (const char *name, double usual, double length, double cpu_time)
{
  FnlBuilder *scene = fnl_builder_new ();
  FnlTrackId main = scene_thread (scene, "Main");
  double time = 0;

  for (int i = 0; i < N_FRAMES; i++)
    {
      double end = time + (i == HITCH ? length : usual);

      scene_frame (scene, time, end);
      scene_span (scene, main, name, time, end);
      fnl_builder_add_cpu_time (scene, main, MS (time), MS (i == HITCH ? cpu_time : usual));
      time = end;
    }

  return scene_finish (scene);
}

static void
test_cpu_time (void)
{
  g_autoptr (FnlSession) sleeping = one_timer_game_new ("Load", 4, 204, 4);
  g_autoptr (FnlSession) napping = one_timer_game_new ("Load", 12, 36, 12);
  g_autoptr (FnlSession) crowded = one_timer_game_new ("Load", 4, 204, 90);
  g_autoptr (FnlSession) starved = one_timer_game_new ("Load", 4, 204, 20);

  assert_verdict (sleeping, &(Known){ NULL, HITCH, FNL_CAUSE_OFF_CPU, "Load", "Main",
                                      FNL_LIMITER_BLOCKED, "off the CPU for 200.0 ms" });
  assert_verdict (napping, &(Known){ NULL, HITCH, FNL_CAUSE_OFF_CPU, "Load", "Main",
                                     FNL_LIMITER_BLOCKED, "off the CPU for 24.00 ms" });
  assert_verdict (crowded, &(Known){ NULL, HITCH, FNL_CAUSE_WORK, "Load", "Main", FNL_LIMITER_CPU,
                                     "Only 90.00 ms" });
  assert_verdict (starved, &(Known){ NULL, HITCH, FNL_CAUSE_OFF_CPU, "Load", "Main",
                                     FNL_LIMITER_BLOCKED, "It also ran there for 20.00 ms" });
}

/* In the hitch of 204 ms, Main works in Update for @cpu_time and waits @delay for a core. It sleeps
 * in Load for the rest. */
static FnlSession *
delayed_game_new (double cpu_time, double delay)
{
  FnlBuilder *scene = fnl_builder_new ();
  FnlTrackId main = scene_thread (scene, "Main");
  double time = 0;

  for (int i = 0; i < N_FRAMES; i++)
    {
      double awake = i == HITCH ? cpu_time + delay : 4;
      double end = time + (i == HITCH ? 204 : 4);

      scene_frame (scene, time, end);
      scene_span (scene, main, "Update", time, time + awake);
      if (time + awake < end)
        scene_span (scene, main, "Load", time + awake, end);
      fnl_builder_add_cpu_time (scene, main, MS (time), MS (i == HITCH ? cpu_time : 4));
      fnl_builder_add_run_delay (scene, main, MS (time), MS (i == HITCH ? delay : 0));
      time = end;
    }

  return scene_finish (scene);
}

static void
test_run_delay (void)
{
  g_autoptr (FnlSession) starved = delayed_game_new (4, 200);
  g_autoptr (FnlSession) grown = delayed_game_new (24, 180);
  g_autoptr (FnlSession) sleeping = delayed_game_new (4, 80);

  assert_verdict (starved, &(Known){ NULL, HITCH, FNL_CAUSE_PREEMPTED, "Update", "Main",
                                     FNL_LIMITER_CPU, "preempted for 200.0 ms" });
  assert_verdict (grown, &(Known){ NULL, HITCH, FNL_CAUSE_WORK, "Update", "Main", FNL_LIMITER_CPU,
                                   "Only 24.00 ms" });
  assert_verdict (sleeping, &(Known){ NULL, HITCH, FNL_CAUSE_OFF_CPU, "Load", "Main",
                                      FNL_LIMITER_BLOCKED, "off the CPU for 120.0 ms" });
}

static void
test_names (void)
{
  static const char *const names[] = { "IdleAnimation", "UpdateSleepingBodies", "Presentation",
                                       "Crystalline", "LetterSpacing",
                                       /* The CPU time overrules even a wait's name. */
                                       "Sleep" };

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    {
      g_autoptr (FnlSession) session = one_timer_game_new (names[i], 4, 204, 204);

      assert_verdict (session, &(Known){ NULL, HITCH, FNL_CAUSE_WORK, names[i], "Main",
                                         FNL_LIMITER_CPU, "busy for 204.0 ms" });
    }
}

/* In the hitch, Main runs for 50 ms and is then off its core for 100 ms. */
static FnlSession *
switched_game_new (gboolean is_ready)
{
  FnlBuilder *scene = fnl_builder_new ();
  FnlTrackId main = scene_thread (scene, "Main");
  FnlTime ready = FNL_TIME_NONE;
  double time = 0;

  fnl_builder_set_track_info (scene, main, &(FnlTrackInfo){ .name = "Main", .system_id = 7 });
  for (int i = 0; i < N_FRAMES; i++)
    {
      double stop = time + (i == HITCH ? 50 : 4), end = stop + (i == HITCH ? 100 : 0);
      FnlRange run = MS_RANGE (time, stop);

      scene_frame (scene, time, end);
      scene_span (scene, main, "Load", time, end);
      fnl_builder_add_context_switch (
          scene,
          &(FnlContextSwitch){ .ready = ready, .start = run.start, .end = run.end, .thread = 7 },
          NULL);
      ready = is_ready ? run.end : FNL_TIME_NONE;
      time = end;
    }

  return scene_finish (scene);
}

static void
test_switches (void)
{
  g_autoptr (FnlSession) asleep = switched_game_new (FALSE);
  g_autoptr (FnlSession) ready = switched_game_new (TRUE);
  g_autoptr (FnlExplanation) of_asleep = explain (asleep, HITCH);
  g_autoptr (FnlExplanation) of_ready = explain (ready, HITCH);

  assert_table (of_asleep->steps, "state length_ns", "running 50; blocked 100");
  assert_table (of_ready->steps, "state length_ns", "running 50; preempted 100");
  assert_verdict (asleep, &(Known){ NULL, HITCH, FNL_CAUSE_OFF_CPU, "Load", "Main",
                                    FNL_LIMITER_BLOCKED, "off the CPU for 100.0 ms" });
  assert_verdict (ready, &(Known){ NULL, HITCH, FNL_CAUSE_PREEMPTED, "Load", "Main",
                                   FNL_LIMITER_CPU, "preempted for 100.0 ms" });
}

/* The launcher's thread both sleeps and waits for a core in the first frame. */
static void
test_real_switches (void)
{
  g_autoptr (FnlSession) session = fnl_test_load_sample ("traces/android-startup.pftrace.gz");
  g_autoptr (FnlExplanation) explanation = NULL;

  if (session == NULL)
    return;

  explanation = fnl_explanation_new (session, 0, FNL_RANGE_ALL, NULL, NULL, NULL);
  g_assert_cmpint (explanation->path->totals[FNL_PATH_PREEMPTED], >, 0);
  g_assert_cmpint (explanation->path->totals[FNL_PATH_BLOCKED], >, 0);
}

/* A game that is seen only through its driver: its own thread has a CPU time and no spans, and the
 * driver's thread presents. The GPU takes @gpu_share of each usual frame. */
static FnlSession *
driven_game_new (double period, double jitter, double gpu_share, double hitch_cpu_time)
{
  FnlBuilder *scene = fnl_builder_new ();
  FnlTrackId driver = scene_thread (scene, "moles:gdrv0"), main = scene_thread (scene, "moles");
  FnlTrackId queue = scene_queue (scene, "Graphics");
  FnlTimerId present = fnl_builder_reserve_timer (scene, FNL_TRACK_THREAD);
  double time = 0;

  fnl_builder_define_timer (scene, present, "vkQueuePresentKHR", NULL, 0, FNL_TIMER_IS_WAIT);

  for (int i = 0; i < N_FRAMES; i++)
    {
      double usual = period + jitter * (i % 7), start = time + (i == HITCH ? 200 : 0);

      scene_frame (scene, time, start + usual);
      scene_span (scene, driver, "vkQueueSubmit", start, start + 0.1);
      fnl_track_writer_add_span (fnl_builder_get_track (scene, driver), MS (start + 0.1),
                                 MS (start + usual), present, FNL_NO_ARGS);
      scene_batch (scene, queue, "Draw", MS_RANGE (start + 0.1, start + gpu_share * usual), driver,
                   start);
      fnl_builder_add_cpu_time (scene, main, MS (time), MS (i == HITCH ? hitch_cpu_time : 1));
      time = start + usual;
    }

  return scene_finish (scene);
}

static void
test_driver_threads (void)
{
  g_autoptr (FnlSession) spinning = driven_game_new (1000 / 30., 0, 0.05, 201);
  g_autoptr (FnlSession) sleeping = driven_game_new (1000 / 30., 0, 0.05, 1);

  assert_verdict (spinning, &(Known){ NULL, HITCH, FNL_CAUSE_WORK, NULL, "moles", FNL_LIMITER_CPU,
                                      "moles worked for" });
  assert_verdict (sleeping, &(Known){ NULL, HITCH, FNL_CAUSE_OFF_CPU, NULL, "moles",
                                      FNL_LIMITER_BLOCKED, "moles was off the CPU" });
  g_assert_cmpfloat (measure_share (spinning, FNL_LIMITER_PACING, 0, HITCH), ==, 1);
}

static void
test_blocking_present (void)
{
  g_autoptr (FnlSession) session = driven_game_new (110, 3, 0.99, 1);

  g_assert_cmpfloat (measure_share (session, FNL_LIMITER_GPU, 0, HITCH), ==, 1);
}

/* The GPU limits the usual frames, and is busy for much of the hitch too. */
static void
test_hitch_beside_busy_gpu (void)
{
  FnlBuilder *scene = fnl_builder_new ();
  FnlTrackId game = scene_thread (scene, "GameThread"), queue = scene_queue (scene, "Graphics");
  g_autoptr (FnlSession) session = NULL;
  double time = 0;

  for (int i = 0; i < N_FRAMES; i++)
    {
      double submit = time + (i == HITCH ? 125 : 2), end = submit + 41 + i % 3;

      scene_frame (scene, time, end);
      scene_span (scene, game, i == HITCH ? "Replant" : "Tick", time, submit);
      scene_span (scene, game, "Wait for GPU", submit, end);
      scene_batch (scene, queue, "Backlog", MS_RANGE (time, submit - 1), game, time);
      scene_batch (scene, queue, "Draw", MS_RANGE (submit, end), game, submit);
      time = end;
    }

  session = scene_finish (scene);
  assert_verdict (session, &(Known){ NULL, HITCH, FNL_CAUSE_WORK, "Replant", "GameThread",
                                     FNL_LIMITER_CPU, "limited by GameThread" });
  g_assert_cmpfloat (measure_share (session, FNL_LIMITER_GPU, 0, HITCH), ==, 1);
}

/* In the hitch, Main waits in @name for 200 ms. Loader ends that wait after 150 ms in “Read” and
 * 50 ms outside any span, or with @is_all_untraced after no span at all. */
static FnlSession *
handover_game_new (const char *name, gboolean is_all_untraced, gboolean is_measured)
{
  FnlBuilder *scene = fnl_builder_new ();
  FnlTrackId main = scene_thread (scene, "Main"), loader = scene_thread (scene, "Loader");
  FnlTimerId wait = fnl_builder_reserve_timer (scene, FNL_TRACK_THREAD);
  double time = 0;

  fnl_builder_define_timer (scene, wait, name, NULL, 0, FNL_TIMER_IS_WAIT);

  for (int i = 0; i < N_FRAMES; i++)
    {
      double start = time + 4, end = start + (i == HITCH ? 200 : 0);

      scene_frame (scene, time, end);
      scene_span (scene, main, "Tick", time, start);
      fnl_builder_add_cpu_time (scene, main, MS (time), MS (4));

      if (is_measured)
        fnl_builder_add_cpu_time (scene, loader, MS (time), 0);

      time = end;

      if (i != HITCH)
        continue;

      fnl_track_writer_add_span (fnl_builder_get_track (scene, main), MS (start), MS (end), wait,
                                 FNL_NO_ARGS);
      fnl_builder_add_flow (scene, &(FnlFlowEnd){ MS (end - 0.01), loader },
                            &(FnlFlowEnd){ MS (end), main }, name);

      if (!is_all_untraced)
        scene_span (scene, loader, "Read", start, start + 150);
    }

  return scene_finish (scene);
}

static void
test_release_outside_spans (void)
{
  g_autoptr (FnlSession) lock = handover_game_new ("Waiters", FALSE, TRUE);
  g_autoptr (FnlSession) unmeasured = handover_game_new ("Scene", FALSE, FALSE);
  g_autoptr (FnlSession) condition = handover_game_new ("Wait for assets", TRUE, TRUE);

  assert_verdict (lock, &(Known){ NULL, HITCH, FNL_CAUSE_LOCK, "Waiters", "Main",
                                  FNL_LIMITER_BLOCKED, "which Loader held in “Read”." });
  assert_verdict (unmeasured, &(Known){ NULL, HITCH, FNL_CAUSE_LOCK, "Scene", "Main",
                                        FNL_LIMITER_CPU, "cannot tell whether that ran or slept" });
  assert_verdict (condition, &(Known){ NULL, HITCH, FNL_CAUSE_OFF_CPU, NULL, "Loader",
                                       FNL_LIMITER_BLOCKED, "outside any span" });
}

static void
begin_lock_wait (FnlBuilder *scene, FnlTrackId thread, const char *lock, double time, int holder)
{
  FnlTimerId timer = fnl_builder_reserve_timer (scene, FNL_TRACK_THREAD);
  g_autoptr (GByteArray) args = g_byte_array_new ();

  fnl_builder_define_timer (scene, timer, lock, NULL, 0, FNL_TIMER_IS_WAIT);
  fnl_args_add_int (args, "lock_holder", -1, holder);
  fnl_track_writer_add_span (fnl_builder_get_track (scene, thread), MS (time), FNL_TIME_NONE, timer,
                             fnl_args_view (args));
}

/* Each of two threads waits for the lock that the other holds. */
static void
test_deadlock (void)
{
  FnlBuilder *scene = fnl_builder_new ();
  FnlTrackId threads[] = { scene_thread (scene, "Main"), scene_thread (scene, "Loader") };
  g_autoptr (FnlSession) session = NULL;

  for (guint i = 0; i < G_N_ELEMENTS (threads); i++)
    {
      FnlTrackInfo info = fnl_builder_get_track_info (scene, threads[i]);

      info.system_id = 100 + i;
      fnl_builder_set_track_info (scene, threads[i], &info);
    }

  for (int i = 0; i < HITCH; i++)
    {
      scene_frame (scene, 4 * i, 4 * i + 4);
      scene_span (scene, threads[0], "Tick", 4 * i, 4 * i + 4);
    }

  begin_lock_wait (scene, threads[0], "Scene", 4 * HITCH + 1, 101);
  begin_lock_wait (scene, threads[1], "Assets", 4 * HITCH + 2, 100);
  fnl_builder_add_bookmark (scene, MS (2000), "End", -1, FNL_NO_ARGS);
  fnl_builder_set_open_frame (scene, FNL_FRAME_GAME, MS_RANGE (4 * HITCH, 2000), HITCH);
  session = scene_finish (scene);
  assert_verdict (session,
                  &(Known){ NULL, HITCH, FNL_CAUSE_LOCK, "Scene", "Main", FNL_LIMITER_BLOCKED,
                            "for the lock “Scene”, which Loader held in “Assets”." });
}

static void
test_too_few_frames (void)
{
  FnlBuilder *scene = fnl_builder_new ();
  g_autoptr (FnlSession) session = NULL;

  scene_span (scene, scene_thread (scene, "Main"), "Load", 0, 200);
  scene_frame (scene, 0, 200);
  session = scene_finish (scene);
  assert_verdict (session, &(Known){ NULL, 0, FNL_CAUSE_WORK, "Load", "Main", FNL_LIMITER_CPU,
                                     "too few frames for a median" });
}

void
add_verdict_tests (void)
{
  for (gsize i = 0; i < G_N_ELEMENTS (known); i++)
    {
      g_autofree char *path =
          g_strdup_printf ("/verdicts/%s/%" G_GUINT64_FORMAT, known[i].sample, known[i].frame);

      g_test_add_data_func (path, &known[i], test_known);
    }

  g_test_add_func ("/verdicts/known-limiters", test_known_limiters);
  g_test_add_func ("/verdicts/cpu-time", test_cpu_time);
  g_test_add_func ("/verdicts/run-delay", test_run_delay);
  g_test_add_func ("/verdicts/names", test_names);
  g_test_add_func ("/verdicts/switches", test_switches);
  g_test_add_func ("/verdicts/real-switches", test_real_switches);
  g_test_add_func ("/verdicts/driver-threads", test_driver_threads);
  g_test_add_func ("/verdicts/blocking-present", test_blocking_present);
  g_test_add_func ("/verdicts/hitch-beside-busy-gpu", test_hitch_beside_busy_gpu);
  g_test_add_func ("/verdicts/release-outside-spans", test_release_outside_spans);
  g_test_add_func ("/verdicts/deadlock", test_deadlock);
  g_test_add_func ("/verdicts/too-few-frames", test_too_few_frames);
}
