/* Hitches, limiters, explanations and the critical path of a frame. */

#include "config.h"

#include "explain/fnl-explain.h"
#include "frames/fnl-frame-summary.h"
#include "frames/fnl-frame-thread.h"
#include "frames/fnl-hitches.h"
#include "scene.h"

#define USUAL_FRAMES 9
#define ODD_START (10.0 * USUAL_FRAMES)

typedef struct
{
  FnlBuilder *scene;
  FnlTrackId worker, game, queue;
} Game;

/* Nine frames of 10 ms, and one of @odd_length that the caller fills. */
static Game
game_start (double odd_length)
{
  Game it = { fnl_builder_new () };

  it.worker = scene_thread (it.scene, "Worker");
  it.game = scene_thread (it.scene, "Main");
  it.queue = scene_queue (it.scene, "Graphics");

  for (int i = 0; i < USUAL_FRAMES; i++)
    {
      scene_frame (it.scene, 10 * i, 10 * i + 10);
      scene_span (it.scene, it.game, "Tick", 10 * i, 10 * i + 10);
      scene_span (it.scene, it.game, "Spawn", 10 * i + 1, 10 * i + 3);
      scene_span (it.scene, it.worker, "Job", 10 * i + 2, 10 * i + 3);
    }

  scene_frame (it.scene, ODD_START, ODD_START + odd_length);

  return it;
}

static FnlExplanation *
game_explain (Game *it)
{
  g_autoptr (FnlSession) session = scene_finish (it->scene);

  return fnl_explanation_new (session, USUAL_FRAMES, FNL_RANGE_ALL, NULL, NULL, NULL);
}

static void
assert_says (const FnlExplanation *explanation, const char *part)
{
  g_autofree char *text = fnl_verdict_dup_text (&explanation->verdict);

  if (strstr (text, part) == NULL)
    g_error ("“%s” is not in: %s", part, text);
}

static void
test_hitches (void)
{
  Game it = game_start (21);
  g_autoptr (FnlSession) session = NULL;
  g_autoptr (FnlTable) hitches = NULL;
  g_autoptr (FnlTable) over_budget = NULL;

  scene_frame (it.scene, 120, 140);
  scene_frame (it.scene, 140, 190);
  session = scene_finish (it.scene);
  hitches = fnl_hitch_table_new (session, FNL_RANGE_ALL, MS (16));
  over_budget = fnl_hitch_table_new (session, FNL_RANGE_ALL, MS (33));

  assert_table (hitches, "frame length_ns times_median start_ns", "11 50 5 140; 9 21 2.1 90");
  assert_table (over_budget, "frame", "11");
  g_assert_cmpuint (fnl_frames_find_thread (session, FNL_FRAME_GAME), ==, it.game);
}

static void
test_suspects (void)
{
  Game it = game_start (60);
  g_autoptr (FnlExplanation) explanation = NULL;

  scene_span (it.scene, it.game, "Tick", 90, 150);

  for (int i = 0; i < 11; i++)
    scene_span (it.scene, it.game, "Spawn", 91 + 2 * i, 93 + 2 * i);

  scene_span (it.scene, it.game, "Load", 115, 143);
  scene_span (it.scene, it.game, "vkCreateGraphicsPipelines", 116, 141);
  scene_span (it.scene, it.worker, "Job", 92, 140);
  fnl_builder_add_bookmark (it.scene, MS (85), "Door", -1, FNL_NO_ARGS);
  fnl_builder_add_bookmark (it.scene, MS (5), "Long ago", -1, FNL_NO_ARGS);
  fnl_builder_add_log_line (
      it.scene, &(FnlLogLine){ MS (100), .track = it.game, .level = FNL_LOG_INFO }, "Hello", -1);
  fnl_builder_add_log_line (
      it.scene, &(FnlLogLine){ MS (110), .track = it.game, .level = FNL_LOG_ERROR }, "Oops", -1);
  explanation = game_explain (&it);

  /* The worker has the largest excess, but the frame never waited for it. */
  assert_table (
      explanation->suspects, "name excess_ns reason path",
      "vkCreateGraphicsPipelines 25 new Tick › Load; Spawn 20 more-calls Tick; Load 3 new Tick; Tick 2 slower-calls -; Job 47 slower-calls -");
  assert_table (explanation->nearby, "kind text",
                "compile vkCreateGraphicsPipelines; bookmark Door; warning Oops; log Hello");
  g_assert_true (fnl_range_equal (fnl_findings_get_evidence (explanation->suspects, 0).range,
                                  MS_RANGE (116, 141)));
  assert_says (explanation, "limited by Main");
}

static void
test_what_cannot_be_told (void)
{
  Game waiting = game_start (60), bare = game_start (60), usual = game_start (10);
  g_autoptr (FnlExplanation) of_wait = NULL;
  g_autoptr (FnlExplanation) of_bare = NULL;
  g_autoptr (FnlExplanation) of_usual = NULL;

  scene_span (waiting.scene, waiting.game, "WaitForDisk", 90, 150);
  scene_span (waiting.scene, waiting.worker, "Background", 89, 200);
  of_wait = game_explain (&waiting);
  assert_table (of_wait->suspects, "name role", "WaitForDisk wait; Background background");
  assert_table (of_wait->steps, "name state length_ns", "WaitForDisk blocked 60");
  assert_says (of_wait, "no other work in the trace accounts for that");
  g_assert_cmpint (of_wait->verdict.limit.limiter, ==, FNL_LIMITER_BLOCKED);

  fnl_builder_add_gap (bare.scene, bare.worker, MS_RANGE (100, 101));
  of_bare = game_explain (&bare);
  assert_table (of_bare->steps, "state length_ns", "untraced 60");
  assert_says (of_bare, "cannot tell on what");
  assert_says (of_bare, "data was lost");

  scene_span (usual.scene, usual.game, "Tick", 90, 100);
  of_usual = game_explain (&usual);
  g_assert_cmpint (of_usual->verdict.chief.cause, ==, FNL_CAUSE_NONE);
}

static void
test_limiters (void)
{
  FnlBuilder *scene = fnl_builder_new ();
  FnlTrackId game = scene_thread (scene, "GameThread"), render = scene_thread (scene, "Render");
  FnlTrackId graphics = scene_queue (scene, "Graphics"), compute = scene_queue (scene, "Compute");
  g_autoptr (FnlSession) session = NULL;
  g_autoptr (FnlFrameLimits) limits = NULL;
  g_autoptr (FnlTable) frames = NULL;
  g_autoptr (FnlTable) shares = NULL;

  for (int i = 0; i < 6; i++)
    {
      scene_frame (scene, 10 * i, 10 * i + 10);
      scene_span (scene, game, "Tick", 10 * i, 10 * i + 10);

      if (i > 0)
        scene_span (scene, game, i == 3 ? "Frame cap" : "Wait", 10 * i + 3, 10 * i + 10);
    }

  scene_span (scene, render, "Record", 10, 19);
  scene_batch (scene, graphics, "Draw", MS_RANGE (20, 26), render, 20);
  scene_batch (scene, compute, "Cull", MS_RANGE (24, 29), render, 20);
  scene_span (scene, render, "Record", 30, 40);
  fnl_builder_add_cpu_time (scene, render, MS (50), MS (9));
  session = scene_finish (scene);
  limits = fnl_frame_limits_new (session, FNL_RANGE_ALL, "wait, frame cap", NULL, NULL);
  frames = fnl_frame_limit_table_new (session, limits);
  shares = fnl_limiter_table_new (session, limits, MS_RANGE (10, 60));

  assert_table (
      frames, "limiter thread cpu_ns gpu_ns pacing_ns",
      "cpu GameThread 10 0 0; cpu Render 9 0 0; gpu GameThread 3 9 0; pacing GameThread 3 0 7; unknown GameThread 3 0 0; cpu Render 9 0 0");
  assert_table (shares, "limiter share", "cpu 0.4; gpu 0.2; pacing 0.2; unknown 0.2");
}

/* The game thread launches A and B, which needs A; waits for B; submits to two queues; and waits
 * for the GPU. */
static void
test_path (void)
{
  FnlBuilder *scene = fnl_builder_new ();
  FnlTrackId game = scene_thread (scene, "GameThread"), first = scene_thread (scene, "W1"),
             second = scene_thread (scene, "W2");
  FnlTrackId graphics = scene_queue (scene, "Graphics"), compute = scene_queue (scene, "Compute");
  FnlFenceId fence = fnl_builder_add_fence (scene, "F");
  g_autoptr (FnlSession) session = NULL;
  g_autoptr (FnlExplanation) explanation = NULL;
  g_autoptr (GArray) arrows = NULL;

  scene_frame (scene, 0, 41);
  scene_span (scene, game, "Launch", 0, 2);
  scene_span (scene, game, "Wait", 2, 21);
  scene_span (scene, game, "Submit", 21, 30);
  scene_span (scene, game, "Wait for GPU", 30, 41);
  scene_task (scene, 'A', "A", first, 3, 10);
  scene_task (scene, 'C', "C", second, 3, 9);
  scene_task (scene, 'B', "B", second, 13, 20);
  scene_moment (scene, 'A', FNL_TASK_LAUNCHED, game, 2);
  scene_moment (scene, 'B', FNL_TASK_LAUNCHED, game, 2);
  scene_moment (scene, 'B', FNL_TASK_SCHEDULED, first, 11);
  scene_link (scene, 'C', 'B');
  scene_link (scene, 'A', 'B');
  fnl_builder_begin_task_wait (scene, (FnlMoment){ MS (2), game }, (guint64[]){ 'C', 'B' }, 2);
  fnl_builder_end_task_wait (scene, (FnlMoment){ MS (21), game });

  scene_batch (scene, compute, "Cull", MS_RANGE (25, 32), game, 24);
  scene_batch (scene, graphics, "Draw", MS_RANGE (33, 40), game, 26);
  scene_span (scene, graphics, "Bloom", 37, 40);
  scene_fence (scene, FNL_FENCE_SIGNAL, fence, 1, compute, 32);
  scene_fence (scene, FNL_FENCE_WAIT, fence, 1, graphics, 26);
  session = scene_finish (scene);
  explanation = fnl_explanation_new (session, 0, FNL_RANGE_ALL, NULL, NULL, NULL);
  arrows = fnl_frame_path_list_arrows (explanation->path, session);

  assert_table (
      explanation->steps, "track state length_ns name",
      "GameThread running 2 Launch; W1 queued 1 A; W1 running 7 A; W2 blocked 1 B; W2 queued 2 B; W2 running 7 B; "
      "GameThread queued 1 Wait; GameThread running 3 Submit; Compute queued 1 After the submit; Compute running 7 Cull; "
      "Graphics queued 1 After “F” was signalled; Graphics running 4 Draw; Graphics running 3 Bloom; GameThread queued 1 Wait for GPU");
  g_assert_cmpint (explanation->path->totals[FNL_PATH_RUNNING], ==, MS (33));
  g_assert_cmpuint (arrows->len, ==, 5);
}

static void
add_nonsense (FnlBuilder *scene, GRand *rand, FnlFenceId fence)
{
  static const char *const names[] = { "Work", "Wait", "Present" };
  FnlTrackId thread = g_rand_int_range (rand, 0, 3), queue = g_rand_int_range (rand, 3, 5);
  int start = g_rand_int_range (rand, 0, 40), end = start + g_rand_int_range (rand, 0, 9),
      other = g_rand_int_range (rand, 0, 40);
  guint64 task = g_rand_int_range (rand, 0, 8), relative = g_rand_int_range (rand, 0, 8);

  switch (g_rand_int_range (rand, 0, 7))
    {
    case 0:
      scene_batch (scene, queue, "Pass", MS_RANGE (start, end),
                   other % 5 == 0 ? FNL_ID_NONE : thread, other % 7 == 0 ? NEVER : other);
      break;
    case 1:
      scene_fence (scene, task % 2, fence, relative, other % 5, start);
      break;
    case 2:
      scene_task (scene, task, "Job", thread, start, end);
      scene_moment (scene, relative, other % FNL_N_TASK_STAGES, thread, other);
      break;
    case 3:
      fnl_builder_link_tasks (scene, other % 2, task, relative, MS (start));
      break;
    case 4:
      fnl_builder_begin_task_wait (scene, (FnlMoment){ MS (start), thread }, &task, 1);
      fnl_builder_end_task_wait (scene, (FnlMoment){ MS (end), thread });
      break;
    case 5:
      fnl_builder_add_flow (scene, &(FnlFlowEnd){ MS (other), other % 5 },
                            &(FnlFlowEnd){ MS (start), start % 5 }, NULL);
      break;
    default:
      scene_span (scene, thread, names[other % 3], start, end);
    }
}

/* Whatever the links say, the walk ends and its steps tile the path. */
static void
test_path_property (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (8);

  for (int trial = 0; trial < 500; trial++)
    {
      FnlBuilder *scene = fnl_builder_new ();
      FnlFenceId fence = fnl_builder_add_fence (scene, "F");
      g_autoptr (FnlSession) session = NULL;
      g_autoptr (FnlExplanation) explanation = NULL;
      FnlTime time = MS (5);

      for (int i = 0; i < 5; i++)
        (i < 3 ? scene_thread : scene_queue) (scene, "Track");

      scene_frame (scene, 5, 35);
      scene_span (scene, 0, "Tick", 5, 6);

      for (int i = 0; i < trial % 100; i++)
        add_nonsense (scene, rand, fence);

      session = scene_finish (scene);
      explanation = fnl_explanation_new (session, 0, FNL_RANGE_ALL, NULL, NULL, NULL);

      for (guint i = 0; i < explanation->path->steps->len; i++)
        {
          FnlRange step = g_array_index (explanation->path->steps, FnlPathStep, i).range;

          g_assert_cmpint (step.start, ==, time);
          g_assert_cmpint (step.end, >, time);
          time = step.end;
        }

      g_assert_cmpint (time, ==, explanation->path->range.end);
    }
}

void
add_frame_tests (void)
{
  g_test_add_func ("/frames/hitches", test_hitches);
  g_test_add_func ("/frames/suspects", test_suspects);
  g_test_add_func ("/frames/what-cannot-be-told", test_what_cannot_be_told);
  g_test_add_func ("/frames/limiters", test_limiters);
  g_test_add_func ("/frames/path/example", test_path);
  g_test_add_func ("/frames/path/property", test_path_property);
}
