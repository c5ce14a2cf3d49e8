/* Verdicts on a made-up game that has samples, and of spans only its presents. */

#include "config.h"

#include "compare/fnl-compare.h"
#include "explain/fnl-explain.h"
#include "fnl-sampled-trace.h"
#include "fnl-test-table.h"
#include "test-analysis.h"

#define N_FRAMES 120
#define SLOW_FRAME 61

typedef struct
{
  FnlBuilder *builder;
  FnlTrackId main;
  FnlTrackId streamer;
  FnlTime now;
} Game;

typedef void (*HitchFunc) (Game *game);

static FnlRange
pass (Game *game, int ms)
{
  game->now += ms * FNL_MILLISECOND;
  return (FnlRange){ game->now - ms * FNL_MILLISECOND, game->now };
}

static void
run (Game *game, int ms, const char *stack)
{
  fnl_test_add_running (game->builder, game->main, pass (game, ms), stack);
}

static void
block (Game *game, int ms, const char *stack)
{
  fnl_test_add_blocked (game->builder, game->main, pass (game, ms), stack, FNL_ID_NONE);
}

/* Asks play() for a last frame that never ends. */
static void
hang (Game *game)
{
}

/* A frame takes 6 ms and @physics_ms. */
static FnlSession *
play (HitchFunc hitch, int physics_ms)
{
  g_autoptr (FnlBuilder) builder = fnl_builder_new ();
  Game game = { builder, fnl_test_add_thread (builder, "Main", 10),
                fnl_test_add_thread (builder, "Streamer", 11) };
  FnlTimerId present = fnl_builder_intern_timer (builder, FNL_TRACK_THREAD, "Flip", -1);

  for (int frame = 0; frame < N_FRAMES; frame++)
    {
      FnlTime start = game.now;

      run (&game, 2, "main;AI::Update;burn");
      if (frame == SLOW_FRAME && hitch != NULL)
        hitch (&game);
      run (&game, physics_ms, "main;step_physics");
      run (&game, 4, "main;draw;driver!vkQueueSubmit");
      fnl_track_writer_add_span (fnl_builder_get_track (builder, game.main),
                                 game.now - FNL_MILLISECOND, game.now, present, FNL_NO_ARGS);
      fnl_builder_add_frame (builder, FNL_FRAME_GAME, (FnlRange){ start, game.now }, frame);
    }

  if (hitch == hang)
    {
      FnlTime start = game.now;

      run (&game, 500, "main;never_return");
      fnl_builder_set_open_frame (builder, FNL_FRAME_GAME, (FnlRange){ start, game.now }, N_FRAMES);
    }

  return fnl_builder_finish (builder);
}

static void
spin (Game *game)
{
  run (game, 40, "main;AI::Update;rebuild_navmesh");
  run (game, 210, "main;AI::Update;rebuild_navmesh;+dot");
}

static void
call_usual_helper (Game *game)
{
  run (game, 250, "main;AI::Update;replan;burn");
}

static void
spread_out (Game *game)
{
  run (game, 80, "main;load_level;parse");
  run (game, 90, "main;load_level;bake");
  run (game, 80, "main;load_level;upload");
}

static void
allocate (Game *game)
{
  run (game, 20, "main;spawn_particles;libc!malloc");
  run (game, 230, "main;spawn_particles;[kernel]");
}

static void
do_more_of_the_same (Game *game)
{
  run (game, 100, "main;step_physics");
}

static void
read_file (Game *game)
{
  block (game, 250, "main;load_config;libc!read");
}

/* The worker merely happens to finish when the sleep does. */
static void
sleep_beside_worker (Game *game)
{
  FnlTime start = game->now;

  block (game, 250, "main;wait_for_server;libc!usleep;libc!clock_nanosleep");
  fnl_test_add_running (game->builder, game->streamer, (FnlRange){ start, game->now },
                        "stream;decompress_pack");
}

static void
join_worker (Game *game)
{
  FnlTime start = game->now;

  block (game, 250, "main;join_jobs;libc!pthread_cond_wait");
  fnl_test_add_running (game->builder, game->streamer, (FnlRange){ start, game->now },
                        "stream;decompress_pack");
}

/* The worker has a core for a fifth of @range, up to its end. */
static void
work_on_busy_machine (Game *game, FnlRange range)
{
  for (FnlTime at = range.start; at < range.end; at += 5 * FNL_MILLISECOND)
    {
      FnlRange turn = { at + 4 * FNL_MILLISECOND, at + 5 * FNL_MILLISECOND };

      fnl_track_writer_add_stall (fnl_builder_get_track (game->builder, game->streamer),
                                  (FnlRange){ at, turn.start });
      fnl_test_add_running (game->builder, game->streamer, turn, "stream;decompress_pack");
    }
}

static void
join_preempted_worker (Game *game)
{
  FnlTime start = game->now;

  block (game, 250, "main;join_jobs;libc!pthread_cond_wait");
  work_on_busy_machine (game, (FnlRange){ start, game->now });
}

/* The worker has been at it since long before the wait. */
static void
wait_beside_preempted_worker (Game *game)
{
  block (game, 248, "main;join_jobs;libc!pthread_cond_wait");
  work_on_busy_machine (game, (FnlRange){ 0, game->now });
}

/* Polled states may let a wait reach into the next span. */
static void
block_across_span (Game *game)
{
  FnlTime start = game->now;

  read_file (game);
  fnl_track_writer_add_span (fnl_builder_get_track (game->builder, game->main),
                             start + 249 * FNL_MILLISECOND, game->now - FNL_MICROSECOND,
                             fnl_builder_intern_timer (game->builder, FNL_TRACK_THREAD, "Tick", -1),
                             FNL_NO_ARGS);
}

static void
contend (Game *game)
{
  FnlRange wait = pass (game, 250);

  fnl_test_add_blocked (
      game->builder, game->main, wait,
      "main;lookup_asset;+std!lock_guard;libc!pthread_mutex_lock;libc!__lll_lock_wait",
      game->streamer);
  fnl_test_add_running (game->builder, game->streamer,
                        (FnlRange){ wait.start - 3 * FNL_MILLISECOND, wait.end },
                        "stream;decompress_pack");
}

/* The thread gives its core away after each millisecond, and gets it back 19 ms later. */
static void
yield_in_loop (Game *game)
{
  for (int i = 0; i < 25; i++)
    {
      run (game, 1, "main;await_texture;libc!sched_yield");
      fnl_track_writer_add_stall (fnl_builder_get_track (game->builder, game->main),
                                  pass (game, 19));
    }
}

static void
block_after_stall (Game *game)
{
  fnl_track_writer_add_stall (fnl_builder_get_track (game->builder, game->main), pass (game, 1));
  read_file (game);
}

static void
run_too_briefly (Game *game)
{
  run (game, 3, "main;rare");
}

typedef struct
{
  const char *path;
  HitchFunc hitch;
  const char *first_row;
  const char *words;
} Case;

static const Case cases[] = {
  { "spin", spin, "rebuild_navmesh|running|250\n",
    "Main ran for 250.0 ms in “rebuild_navmesh”, called from “AI::Update”. “rebuild_navmesh” is not in a usual frame. Most of that is in “dot”. This rests on 250 samples." },
  { "usual-helper", call_usual_helper, "replan|running|250\n", "Most of that is in “burn”." },
  { "spread-out", spread_out, "load_level|running|250\n", "“load_level”, called from “main”." },
  { "allocations", allocate, "spawn_particles|running|250\n", "Most of that is in “[kernel]”." },
  { "more-of-the-same", do_more_of_the_same, "step_physics|running|104\n",
    "That is 100.0 ms more than usual." },
  { "read", read_file, "load_config|blocked|1\n",
    "Main was blocked for 250.0 ms in “read”, called from “load_config”." },
  { "sleep", sleep_beside_worker, "wait_for_server|blocked|1\n",
    "in “usleep”, called from “wait_for_server”." },
  { "join", join_worker, "decompress_pack|running|250\n",
    "Streamer ran for 250.0 ms in “decompress_pack”" },
  { "join-on-busy-machine", join_preempted_worker, "decompress_pack|running|50\n",
    "Streamer ran for 50.00 ms in “decompress_pack”" },
  { "beside-preempted-worker", wait_beside_preempted_worker, "join_jobs|blocked|1\n",
    "Main was blocked for 248.0 ms" },
  { "wait-across-span", block_across_span, "load_config|blocked|1\n", "in “read”" },
  { "mutex", contend, "lookup_asset|blocked|1\ndecompress_pack|running|250\n",
    "in “pthread_mutex_lock”, called from “lookup_asset”. Streamer held the lock, and was in “decompress_pack”." },
  { "yield", yield_in_loop, "await_texture|running|25\n",
    "outside any span. Main ran for 25.00 ms in “await_texture”" },
  { "stall-then-read", block_after_stall, "load_config|blocked|1\n",
    "10.00 ms. Main was blocked for 250.0 ms" },
  { "too-few", run_too_briefly, NULL, "Its samples are too few to name a function." },
};

static void
test_cause (gconstpointer data)
{
  const Case *it = data;
  g_autoptr (FnlSession) session = play (it->hitch, 4);
  g_autoptr (FnlExplanation) explanation =
      fnl_explanation_new (session, SLOW_FRAME, FNL_RANGE_ALL, NULL, NULL, NULL);
  g_autoptr (GArray) rows = fnl_table_list_rows (explanation->functions, NULL, -1, FALSE);
  g_autofree char *table = fnl_test_dump_table (explanation->functions, rows, "name,state,samples");
  g_autofree char *text = fnl_verdict_dup_text (&explanation->verdict);

  g_test_message ("%s\n%s", text, table);
  g_assert_nonnull (strstr (text, it->words));
  g_assert_true (it->first_row != NULL ? g_str_has_prefix (table, it->first_row) : *table == '\0');
  if (it->first_row != NULL)
    g_assert_null (strstr (text, "cannot tell"));
}

static void
test_steps_have_names (void)
{
  g_autoptr (FnlSession) session = play (read_file, 4);
  g_autoptr (FnlExplanation) explanation =
      fnl_explanation_new (session, SLOW_FRAME, FNL_RANGE_ALL, NULL, NULL, NULL);

  fnl_test_assert_table (fnl_table_ref (explanation->steps), "name", "burn\nload_config\nFlip\n");
}

static void
test_hang_is_known_to_run (void)
{
  g_autoptr (FnlSession) session = play (hang, 4);
  g_autoptr (FnlExplanation) explanation =
      fnl_explanation_new (session, N_FRAMES, FNL_RANGE_ALL, NULL, NULL, NULL);
  g_autofree char *text = fnl_verdict_dup_text (&explanation->verdict);

  g_assert_true (explanation->verdict.is_unfinished);
  g_assert_cmpstr (explanation->verdict.function.name, ==, "never_return");
  g_assert_true (g_str_has_suffix (text, "It was limited by Main, which was busy for 500.0 ms."));
}

static void
test_usual_frame_has_no_suspect (void)
{
  g_autoptr (FnlSession) session = play (spin, 4);
  g_autoptr (FnlExplanation) explanation =
      fnl_explanation_new (session, SLOW_FRAME + 1, FNL_RANGE_ALL, NULL, NULL, NULL);

  g_assert_cmpuint (fnl_table_get_n_rows (explanation->functions), ==, 0);
  g_assert_null (explanation->verdict.function.name);
}

/* The scheduler's word counts even though the waker went on working. */
static void
wake_by_busy_worker (Game *game)
{
  FnlRange wait = pass (game, 250);
  FnlContextSwitch turn = { wait.end, wait.end + 1, wait.end + 1, .thread = 10, .waker = 11 };

  fnl_builder_restore_context_switch (game->builder, &turn);
  fnl_test_add_running (game->builder, game->streamer, (FnlRange){ 0, 2 * wait.end },
                        "stream;decompress_pack");
  game->now++;
}

static void
test_path_follows_waker (void)
{
  g_autoptr (FnlSession) session = play (wake_by_busy_worker, 4);
  g_autoptr (FnlExplanation) explanation =
      fnl_explanation_new (session, SLOW_FRAME, FNL_RANGE_ALL, NULL, NULL, NULL);

  g_assert_cmpstr (explanation->verdict.chief.track, ==, "Streamer");
}

/* A thread that is woken within a wait span is ready from then on, and not merely queued. */
static void
wake_without_core (Game *game)
{
  FnlTimerId timer =
      fnl_builder_intern_timer (game->builder, FNL_TRACK_THREAD, "WaitForStreamer", -1);
  FnlRange asleep = pass (game, 10), ready = pass (game, 240);

  fnl_track_writer_add_span (fnl_builder_get_track (game->builder, game->main), asleep.start,
                             ready.end, timer, FNL_NO_ARGS);
  fnl_test_add_running (game->builder, game->streamer, asleep, "stream;decompress_pack");
  fnl_builder_restore_context_switch (
      game->builder,
      &(FnlContextSwitch){ ready.start, ready.end, ready.end, .thread = 10, .waker = 11 });
}

static void
test_woken_thread_lacks_core (void)
{
  g_autoptr (FnlSession) session = play (wake_without_core, 4);
  g_autoptr (FnlExplanation) explanation =
      fnl_explanation_new (session, SLOW_FRAME, FNL_RANGE_ALL, NULL, NULL, NULL);

  g_assert_cmpint (explanation->path->totals[FNL_PATH_PREEMPTED], ==, 240 * FNL_MILLISECOND);
  g_assert_cmpint (explanation->verdict.chief.cause, ==, FNL_CAUSE_PREEMPTED);
}

static void
test_limiter (void)
{
  g_autoptr (FnlSession) session = play (NULL, 7);

  fnl_test_assert_table (fnl_limiting_function_table_new (session, FNL_RANGE_ALL, NULL, NULL, NULL),
                         "name,samples,track",
                         "step_physics|840|Main\ndraw|480|Main\nburn|240|Main\n");
}

/* The frames are too uneven to show a cap, and the worker has one job after another. */
static void
test_busy_worker_is_not_the_display (void)
{
  g_autoptr (FnlBuilder) builder = fnl_builder_new ();
  FnlTrackWriter *game = fnl_builder_get_track (builder, fnl_test_add_thread (builder, "Main", 10));
  FnlTrackWriter *worker =
      fnl_builder_get_track (builder, fnl_test_add_thread (builder, "Worker", 11));
  FnlTimerId timers[] = { fnl_builder_intern_timer (builder, FNL_TRACK_THREAD, "Update", -1),
                          fnl_builder_intern_timer (builder, FNL_TRACK_THREAD, "WaitForVsync", -1),
                          fnl_builder_intern_timer (builder, FNL_TRACK_THREAD, "Job", -1) };
  g_autoptr (FnlSession) session = NULL;
  g_autoptr (FnlFrameLimits) limits = NULL;
  FnlTime now = 0;

  for (FnlTime frame = 0; frame < N_FRAMES; frame++)
    {
      FnlTime wait = now + (2000 + frame * 370 % 1500) * FNL_MICROSECOND,
              end = wait + 10 * FNL_MILLISECOND;

      fnl_track_writer_add_span (game, now, wait, timers[0], FNL_NO_ARGS);
      fnl_track_writer_add_span (game, wait, end, timers[1], FNL_NO_ARGS);
      fnl_builder_add_frame (builder, FNL_FRAME_GAME, (FnlRange){ now, end }, frame);
      now = end;
    }
  for (FnlTime start = 0; start < now; start += 3 * FNL_MILLISECOND)
    fnl_track_writer_add_span (worker, start, start + 3 * FNL_MILLISECOND, timers[2], FNL_NO_ARGS);

  session = fnl_builder_finish (builder);
  limits = fnl_frame_limits_new (session, FNL_RANGE_ALL, NULL, NULL, NULL);
  for (guint64 i = 1; i < limits->n_frames; i++)
    g_assert_cmpstr (limits->frames[i].thread, ==, "Main");
}

static void
assert_comparison (HitchFunc hitch, int physics_ms, FnlOutcome outcome, const char *words)
{
  g_autoptr (FnlSession) before = play (NULL, 4);
  g_autoptr (FnlSession) after = play (hitch, physics_ms);
  FnlRun runs[] = { { before, FNL_RANGE_ALL }, { after, FNL_RANGE_ALL } };
  g_autoptr (FnlComparison) comparison = fnl_comparison_new (
      &(FnlCompareQuery){ { runs, runs + 1 }, { 1, 1 }, FNL_DEFAULT_THRESHOLD }, NULL, NULL);

  g_test_message ("%s", comparison->verdict);
  g_assert_cmpint (comparison->outcome, ==, outcome);
  g_assert_cmpuint (fnl_table_get_n_rows (comparison->functions), >=, 3);
  g_assert_true (words != NULL ? strstr (comparison->verdict, words) != NULL
                               : strstr (comparison->verdict, "samples") == NULL);
}

static void
test_compare (void)
{
  assert_comparison (NULL, 4, FNL_OUTCOME_PASS, NULL);
  assert_comparison (NULL, 6, FNL_OUTCOME_FAIL, "The samples show “step_physics” running for 2");
  assert_comparison (read_file, 4, FNL_OUTCOME_UNDECIDED,
                     "The samples of the slow frames are in “load_config”.");
}

void
add_sampled_verdict_tests (void)
{
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *path = g_strconcat ("/sampled-verdicts/", cases[i].path, NULL);

      g_test_add_data_func (path, &cases[i], test_cause);
    }

  g_test_add_func ("/sampled-verdicts/usual-frame", test_usual_frame_has_no_suspect);
  g_test_add_func ("/sampled-verdicts/hang", test_hang_is_known_to_run);
  g_test_add_func ("/sampled-verdicts/steps", test_steps_have_names);
  g_test_add_func ("/sampled-verdicts/waker", test_path_follows_waker);
  g_test_add_func ("/sampled-verdicts/woken", test_woken_thread_lacks_core);
  g_test_add_func ("/sampled-verdicts/busy-worker", test_busy_worker_is_not_the_display);
  g_test_add_func ("/sampled-verdicts/limiter", test_limiter);
  g_test_add_func ("/sampled-verdicts/compare", test_compare);
}
