/* Simulated games with one planted cause each. Names, thread counts, pipelining, links and the way
 * in which thread state is measured are random. */

#include "config.h"

#include <math.h>

#include "explain/fnl-explain.h"
#include "frames/fnl-frame-summary.h"
#include "scene.h"

#define N_TRIALS 100
#define MIN_RIGHT 98
#define N_FRAMES 60
#define MAX_WORKERS 6
#define MAX_THREADS (MAX_WORKERS + 4)

typedef enum
{
  PLANT_WORK,
  PLANT_SLEEP,
  PLANT_LOCK,
  PLANT_GPU,
  PLANT_LATE_SUBMIT,
  PLANT_CAP,
  PLANT_HANG,
  N_PLANTS,
} Plant;

typedef enum
{
  ROLE_UPDATE,
  ROLE_LOAD,
  ROLE_JOB,
  ROLE_RECORD,
  ROLE_HOLD,
  ROLE_MIX,
  ROLE_SHADOWS,
  ROLE_LIGHTING,
  ROLE_LOCK, /* from here on they are waits */
  ROLE_JOIN,
  ROLE_HAND_OVER,
  ROLE_FENCE,
  ROLE_CAP,
  N_ROLES,
} Role;

typedef struct
{
  FnlTrackId track;
  char *name;
  FnlTime now;
  GArray *running; /* FnlRange */
} Thread;

typedef struct
{
  GRand *rand;
  FnlBuilder *scene;
  Plant plant;
  guint planted_frame;
  FnlTime planted_length;

  guint n_workers;
  guint n_in_flight;
  gboolean has_links;
  gboolean has_switches;
  gboolean is_crowded; /* the planted work loses up to half of its time to other programs */
  gboolean cap_has_span;
  gboolean sleep_has_span; /* else the sleep is in a timer that also works */
  FnlTime gpu_load;
  FnlTime period; /* of the cap, or 0 */

  char *names[N_ROLES];
  FnlTimerId timers[N_ROLES];
  Thread threads[MAX_THREADS];
  Thread *main, *render, *holder, *mixer, *workers;
  Thread *victim; /* on which work or a sleep is planted */
  FnlTrackId queue;
  FnlFenceId fence;
  FnlTime starts[N_FRAMES + 1];
  FnlTime gpu_ends[N_FRAMES];
} Game;

static FnlTime
roll_time (Game *game, double low, double high)
{
  return MS (g_rand_double_range (game->rand, low, high));
}

/* Work is often named like a wait, and a wait hardly ever is. */
static char *
dup_random_name (Game *game, guint number)
{
  static const char *const words[] = { "Idle",    "Animation", "Sleeping",     "Sleep",
                                       "Bodies",  "Wait",      "Presentation", "Crystalline",
                                       "Spacing", "Grass",     "Net",          "Tick" };
  const char *first = words[g_rand_int_range (game->rand, 0, G_N_ELEMENTS (words))];

  return g_strdup_printf ("%s%s%u", number >= ROLE_LOCK ? "Table" : first,
                          words[g_rand_int_range (game->rand, 0, G_N_ELEMENTS (words))], number);
}

static Thread *
pick_thread (Game *game, gboolean *is_taken)
{
  guint i = g_rand_int_range (game->rand, 0, MAX_THREADS);

  while (is_taken[i])
    i = (i + 1) % MAX_THREADS;

  is_taken[i] = TRUE;

  return &game->threads[i];
}

static void
set_up (Game *game)
{
  static const double rates[] = { 30, 60, 40, 72, 37, 53 };
  GRand *rand = game->rand;
  gboolean is_taken[MAX_THREADS] = { FALSE };

  game->planted_frame = g_rand_int_range (rand, 20, N_FRAMES - 10);
  game->planted_length = MS (60 * pow (8, g_rand_double (rand)));
  game->n_workers = g_rand_int_range (rand, 0, MAX_WORKERS + 1);
  game->n_in_flight = g_rand_int_range (rand, 1, 4);
  game->has_links = g_rand_boolean (rand);
  game->has_switches = g_rand_boolean (rand);
  game->is_crowded = g_rand_boolean (rand);
  game->cap_has_span = g_rand_boolean (rand);
  game->sleep_has_span = g_rand_boolean (rand);
  game->gpu_load = roll_time (game, 1, game->plant == PLANT_CAP ? 4 : 12);

  if (game->plant == PLANT_CAP || g_rand_int_range (rand, 0, 3) == 0)
    game->period = (FnlTime) (FNL_SECOND / rates[g_rand_int_range (rand, 0, G_N_ELEMENTS (rates))]);

  /* The frames in flight and the room under a cap would swallow a shorter delay. */
  if (game->plant == PLANT_GPU || game->plant == PLANT_LATE_SUBMIT)
    game->planted_length += game->n_in_flight * MAX (game->period, game->gpu_load);

  for (Role role = 0; role < N_ROLES; role++)
    {
      gboolean is_pass = role == ROLE_SHADOWS || role == ROLE_LIGHTING;

      game->names[role] = dup_random_name (game, role);
      game->timers[role] =
          fnl_builder_reserve_timer (game->scene, is_pass ? FNL_TRACK_GPU_QUEUE : FNL_TRACK_THREAD);
      fnl_builder_define_timer (game->scene, game->timers[role], game->names[role], NULL, 0,
                                role >= ROLE_LOCK ? FNL_TIMER_IS_WAIT : 0);
    }

  for (guint i = 0; i < MAX_THREADS; i++)
    {
      char *name = dup_random_name (game, N_ROLES + i);

      game->threads[i] = (Thread){ scene_thread (game->scene, name), name, 0,
                                   g_array_new (FALSE, FALSE, sizeof (FnlRange)) };
    }

  game->workers = &game->threads[g_rand_int_range (rand, 0, MAX_THREADS - MAX_WORKERS + 1)];

  for (guint i = 0; i < MAX_WORKERS; i++)
    is_taken[game->workers - game->threads + i] = TRUE;

  game->main = pick_thread (game, is_taken);
  game->holder = pick_thread (game, is_taken);
  game->mixer = g_rand_boolean (rand) ? pick_thread (game, is_taken) : NULL;
  game->render = g_rand_boolean (rand) ? pick_thread (game, is_taken) : game->main;
  game->victim = game->n_workers > 0 && game->plant != PLANT_HANG && g_rand_boolean (rand)
                     ? &game->workers[g_rand_int_range (rand, 0, (gint32) game->n_workers)]
                     : game->main;
  game->queue = scene_queue (game->scene, "Graphics");
  game->fence = fnl_builder_add_fence (game->scene, "Done");
}

static void
add_span (Game *game, FnlTrackId track, Role role, FnlRange range)
{
  fnl_track_writer_add_span (fnl_builder_get_track (game->scene, track), range.start, range.end,
                             game->timers[role], FNL_NO_ARGS);
}

/* A span in which the thread has a core for @share of every 4 ms. */
static void
spend (Game *game, Thread *thread, Role role, FnlTime length, double share)
{
  FnlTime end = thread->now + length;

  add_span (game, thread->track, role, (FnlRange){ thread->now, end });

  for (FnlTime time = thread->now; time < end && share > 0; time += MS (4))
    g_array_append_vals (thread->running, &(FnlRange){ time, MIN (time + MS (4 * share), end) }, 1);

  thread->now = end;
}

/* Returns whether it had to wait. */
static gboolean
wait_until (Game *game, Thread *thread, Role role, FnlTime time)
{
  if (time <= thread->now)
    return FALSE;

  spend (game, thread, role, time + roll_time (game, 0.01, 0.1) - thread->now, 0);

  return TRUE;
}

static void
add_flow (Game *game, const Thread *from, FnlTime time, const Thread *to, Role role)
{
  fnl_builder_add_flow (game->scene, &(FnlFlowEnd){ time, from->track },
                        &(FnlFlowEnd){ to->now, to->track },
                        role == ROLE_LOCK ? game->names[role] : NULL);
}

static gboolean
is_planted (const Game *game, guint frame, Plant plant)
{
  return frame == game->planted_frame && game->plant == plant;
}

static void
work (Game *game, guint frame, Thread *thread, Role role, FnlTime length)
{
  gboolean is_victim = thread == game->victim && role != ROLE_RECORD;

  if ((is_victim && is_planted (game, frame, PLANT_WORK))
      || (role == ROLE_RECORD && is_planted (game, frame, PLANT_LATE_SUBMIT)))
    spend (game, thread, role, length + game->planted_length,
           game->is_crowded ? g_rand_double_range (game->rand, 0.5, 1) : 1);
  else
    spend (game, thread, role, length, 1);

  if (is_victim && is_planted (game, frame, PLANT_SLEEP))
    spend (game, thread, game->sleep_has_span ? ROLE_LOAD : role, game->planted_length, 0);
  else if (is_victim)
    spend (game, thread, ROLE_LOAD, MS (0.01), 1);
}

static void
take_lock (Game *game)
{
  game->holder->now = game->main->now - roll_time (game, 0, 5);
  spend (game, game->holder, ROLE_HOLD, game->planted_length, 1);
  wait_until (game, game->main, ROLE_LOCK, game->holder->now);
  add_flow (game, game->holder, game->holder->now, game->main, ROLE_LOCK);
}

static void
run_jobs (Game *game, guint frame)
{
  guint64 tasks[MAX_WORKERS];
  FnlTime start = game->main->now, end = start;

  for (guint i = 0; i < game->n_workers; i++)
    {
      Thread *worker = &game->workers[i];
      FnlTime job_start = worker->now = start + roll_time (game, 0.01, 0.1);

      work (game, frame, worker, ROLE_JOB, roll_time (game, 0.5, 2));
      end = MAX (end, worker->now);
      tasks[i] = frame * MAX_WORKERS + i + 1;

      if (!game->has_links)
        continue;

      fnl_builder_set_task_moment (game->scene, tasks[i], FNL_TASK_LAUNCHED,
                                   (FnlMoment){ start, game->main->track });
      fnl_builder_set_task_moment (game->scene, tasks[i], FNL_TASK_STARTED,
                                   (FnlMoment){ job_start, worker->track });
      fnl_builder_set_task_moment (game->scene, tasks[i], FNL_TASK_FINISHED,
                                   (FnlMoment){ worker->now, worker->track });
    }

  if (wait_until (game, game->main, ROLE_JOIN, end) && game->has_links)
    {
      fnl_builder_begin_task_wait (game->scene, (FnlMoment){ start, game->main->track }, tasks,
                                   game->n_workers);
      fnl_builder_end_task_wait (game->scene, (FnlMoment){ game->main->now, game->main->track });
    }
}

static void
add_fence_marker (Game *game, FnlFenceOperation operation, guint frame, FnlMoment moment)
{
  if (game->has_links)
    fnl_builder_add_fence_marker (
        game->scene, &(FnlFenceMarker){ moment.time, FNL_MOMENT_NONE, frame + 1, game->fence,
                                        moment.track, operation, moment.track == game->queue });
}

static void
render (Game *game, guint frame)
{
  Thread *thread = game->render;
  FnlTime free_since = thread->now, start, middle;

  if (wait_until (game, game->main, ROLE_HAND_OVER, free_since) && game->has_links)
    add_flow (game, thread, free_since, game->main, ROLE_HAND_OVER);

  wait_until (game, thread, ROLE_HAND_OVER, game->main->now);

  if (frame >= game->n_in_flight)
    {
      add_fence_marker (game, FNL_FENCE_WAIT, frame - game->n_in_flight,
                        (FnlMoment){ thread->now, thread->track });
      wait_until (game, thread, ROLE_FENCE, game->gpu_ends[frame - game->n_in_flight]);
    }

  work (game, frame, thread, ROLE_RECORD, roll_time (game, 1, 2));
  start = MAX (thread->now + MS (0.05), frame > 0 ? game->gpu_ends[frame - 1] : 0);
  middle = start + game->gpu_load / 2 + roll_time (game, 0, 0.5);
  game->gpu_ends[frame] = middle + game->gpu_load / 2
                          + (is_planted (game, frame, PLANT_GPU) ? game->planted_length : 0);

  add_span (game, game->queue, ROLE_SHADOWS, (FnlRange){ start, middle });
  add_span (game, game->queue, ROLE_LIGHTING, (FnlRange){ middle, game->gpu_ends[frame] });
  fnl_track_writer_add_work (
      fnl_builder_get_track (game->scene, game->queue),
      &(FnlGpuWork){
          start, game->gpu_ends[frame], { thread->now, thread->track }, FNL_FRAME_NONE });
  add_fence_marker (game, FNL_FENCE_SIGNAL, frame,
                    (FnlMoment){ game->gpu_ends[frame], game->queue });
}

static void
report_thread_state (Game *game, const Thread *thread, guint n_frames)
{
  FnlTime cpu_times[N_FRAMES] = { 0 };

  for (guint i = 0; i < thread->running->len; i++)
    {
      FnlRange run = g_array_index (thread->running, FnlRange, i);

      if (game->has_switches)
        fnl_track_writer_add_running (fnl_builder_get_track (game->scene, thread->track), run);

      for (guint frame = 0; frame < n_frames; frame++)
        cpu_times[frame] += fnl_range_length (
            fnl_range_intersect (run, (FnlRange){ game->starts[frame], game->starts[frame + 1] }));
    }

  for (guint frame = 0; frame < n_frames && !game->has_switches; frame++)
    fnl_builder_add_cpu_time (game->scene, thread->track, game->starts[frame], cpu_times[frame]);
}

static FnlSession *
play (Game *game)
{
  Thread *main = game->main;
  guint frame;

  for (frame = 0; frame < N_FRAMES && !is_planted (game, frame, PLANT_HANG); frame++)
    {
      work (game, frame, main, ROLE_UPDATE, roll_time (game, 1, 4));

      if (is_planted (game, frame, PLANT_LOCK))
        take_lock (game);

      run_jobs (game, frame);
      render (game, frame);

      if (game->cap_has_span)
        wait_until (game, main, ROLE_CAP, game->starts[frame] + game->period);
      else
        main->now = MAX (main->now, game->starts[frame] + game->period + roll_time (game, 0, 0.1));

      game->starts[frame + 1] = main->now;
      fnl_builder_add_frame (game->scene, FNL_FRAME_GAME,
                             (FnlRange){ game->starts[frame], main->now }, FNL_FRAME_NONE);
    }

  if (game->plant == PLANT_HANG)
    {
      spend (game, main, ROLE_UPDATE, 10 * game->planted_length, 1);
      fnl_builder_set_open_frame (game->scene, FNL_FRAME_GAME,
                                  (FnlRange){ game->starts[frame], main->now }, frame);
    }

  /* A thread that is always busy, and that nobody waits for. */
  while (game->mixer != NULL && game->mixer->now < main->now)
    spend (game, game->mixer, ROLE_MIX, roll_time (game, 1, 6), 1);

  for (guint i = 0; i < MAX_THREADS; i++)
    report_thread_state (game, &game->threads[i], frame);

  return scene_finish (game->scene);
}

static gboolean
is_right (const Game *game, const FnlVerdict *verdict)
{
  Role work_role = game->victim == game->main ? ROLE_UPDATE : ROLE_JOB;
  const struct
  {
    FnlCause cause;
    Role role;
    FnlLimiter limiter;
    const Thread *thread;
  } answers[N_PLANTS] = {
    [PLANT_WORK] = { FNL_CAUSE_WORK, work_role, FNL_LIMITER_CPU, game->victim },
    [PLANT_SLEEP] = { FNL_CAUSE_OFF_CPU, game->sleep_has_span ? ROLE_LOAD : work_role, FNL_LIMITER_BLOCKED, game->victim },
    [PLANT_LOCK] = { FNL_CAUSE_LOCK, ROLE_LOCK, FNL_LIMITER_CPU, game->holder },
    [PLANT_GPU] = { FNL_CAUSE_WORK, ROLE_LIGHTING, FNL_LIMITER_GPU },
    [PLANT_LATE_SUBMIT] = { FNL_CAUSE_WORK, ROLE_RECORD, FNL_LIMITER_CPU, game->render },
    [PLANT_CAP] = { FNL_CAUSE_NONE, ROLE_CAP, FNL_LIMITER_PACING },
    [PLANT_HANG] = { FNL_CAUSE_WORK, ROLE_UPDATE, FNL_LIMITER_CPU, game->main },
  }, *answer = &answers[game->plant];

  return verdict->chief.cause == answer->cause && verdict->limit.limiter == answer->limiter
         && (answer->cause == FNL_CAUSE_NONE
             || g_strcmp0 (verdict->chief.name, game->names[answer->role]) == 0)
         && (answer->thread == NULL || g_str_equal (verdict->limit.thread, answer->thread->name))
         && (game->plant != PLANT_LOCK
             || (g_str_equal (verdict->chief.holder, game->holder->name)
                 && g_strcmp0 (verdict->chief.held_in, game->names[ROLE_HOLD]) == 0))
         && verdict->is_unfinished == (game->plant == PLANT_HANG);
}

/* Right or wrong, all parts of the answer must tell the same story. */
static void
assert_consistent (FnlSession *session, const FnlExplanation *explanation)
{
  const FnlVerdict *verdict = &explanation->verdict;
  const char *culprit =
      verdict->chief.holder != NULL ? verdict->chief.holder : verdict->chief.track;
  g_autoptr (FnlFrameLimits) limits =
      fnl_frame_limits_new (session, FNL_RANGE_ALL, NULL, NULL, NULL);
  FnlTime total = 0, of_culprit = 0;

  g_assert_cmpint (limits->frames[explanation->frame].limiter, ==, verdict->limit.limiter);
  g_assert_cmpstr (limits->frames[explanation->frame].thread, ==, verdict->limit.thread);

  for (guint i = 0; i < explanation->path->steps->len; i++)
    {
      const FnlPathStep *step = &g_array_index (explanation->path->steps, FnlPathStep, i);

      total += fnl_range_length (step->range);

      if (g_strcmp0 (session->tracks[step->track]->info.name, culprit) == 0)
        of_culprit += fnl_range_length (step->range);
    }

  g_assert_cmpint (total, ==, verdict->length);

  if (verdict->chief.cause == FNL_CAUSE_NONE)
    return;

  g_assert_cmpint (of_culprit, >, verdict->length / 2);
  g_assert_cmpstr (culprit, ==,
                   verdict->limit.limiter == FNL_LIMITER_GPU ? "Graphics" : verdict->limit.thread);
  g_assert_cmpstr (table_get (explanation->suspects, 0, "track").text, ==, culprit);
}

static void
game_clear (Game *game)
{
  for (Role role = 0; role < N_ROLES; role++)
    g_free (game->names[role]);

  for (guint i = 0; i < MAX_THREADS; i++)
    {
      g_free (game->threads[i].name);
      g_array_unref (game->threads[i].running);
    }

  g_rand_free (game->rand);
}

static void
test_plant (gconstpointer data)
{
  Plant plant = GPOINTER_TO_UINT (data);
  guint n_right = 0;

  for (guint trial = 0; trial < N_TRIALS; trial++)
    {
      Game game = { g_rand_new_with_seed (N_PLANTS * trial + plant), fnl_builder_new (), plant };
      g_autoptr (FnlSession) session = (set_up (&game), play (&game));
      g_autoptr (FnlExplanation) explanation = fnl_explanation_new (
          session,
          plant == PLANT_CAP ? game.planted_frame
                             : fnl_frames_find_longest (session, FNL_RANGE_ALL),
          FNL_RANGE_ALL, NULL, NULL, NULL);
      g_autofree char *text = fnl_verdict_dup_text (&explanation->verdict);

      if (is_right (&game, &explanation->verdict))
        n_right++;
      else
        g_test_message ("Wrong in trial %u: %s", trial, text);

      assert_consistent (session, explanation);
      game_clear (&game);
    }

  g_test_message ("Right in %u of %u", n_right, N_TRIALS);
  g_assert_cmpuint (n_right, >=, MIN_RIGHT);
}

void
add_planted_cause_tests (void)
{
  static const char *const names[N_PLANTS] = { "work",        "sleep", "lock", "gpu",
                                               "late-submit", "cap",   "hang" };

  for (Plant plant = 0; plant < N_PLANTS; plant++)
    {
      g_autofree char *path = g_strconcat ("/planted/", names[plant], NULL);

      g_test_add_data_func (path, GUINT_TO_POINTER (plant), test_plant);
    }
}
