#include "config.h"

#include "replay.h"

#include <math.h>

#include "scene.h"

#define MAX_TIMERS 12
#define MAX_SCENES 8
#define NO_TIMER MAX_TIMERS

typedef struct
{
  const ReplayKind *kind;
  double scene_shares[MAX_SCENES];
  double costs[MAX_SCENES][MAX_TIMERS]; /* in milliseconds */
  double ramps[MAX_TIMERS];
} Game;

static double
pick_normal (GRand *rand)
{
  return sqrt (-2 * log (1 - g_rand_double (rand))) * cos (2 * G_PI * g_rand_double (rand));
}

static double
pick_around_one (GRand *rand, double spread)
{
  return 1 + spread * (2 * g_rand_double (rand) - 1);
}

/* In half of the games the timers rise and fall together, which leaves less to pair runs by. */
static Game
make_game (const ReplayKind *kind, GRand *rand)
{
  double own_spread = g_rand_boolean (rand) ? 0.6 : 0;
  double ramp = kind->ramp * g_rand_double_range (rand, 0.3, 1), total = 0;
  Game game = { kind };

  for (guint scene = 0; scene < kind->n_scenes; scene++)
    {
      double load = g_rand_double_range (rand, 0.6, 2);

      game.scene_shares[scene] = pick_around_one (rand, 0.4);
      total += game.scene_shares[scene];

      for (guint i = 0; i < kind->n_timers; i++)
        game.costs[scene][i] = (0.5 + 0.4 * i) * load * pick_around_one (rand, own_spread);
    }

  for (guint scene = 0; scene < kind->n_scenes; scene++)
    game.scene_shares[scene] /= total;

  for (guint i = 0; i < kind->n_timers; i++)
    game.ramps[i] = own_spread > 0 && g_rand_boolean (rand) ? 0 : ramp;

  return game;
}

typedef struct
{
  const Game *game;
  GRand *rand;
  FnlBuilder *builder;
  FnlTrackWriter *track;
  double factors[MAX_TIMERS];
  double noises[MAX_TIMERS + 1]; /* the last is shared */
  FnlTime time;
} Recorder;

static double
advance_noise (Recorder *self, guint index)
{
  double kept = self->game->kind->correlation;

  self->noises[index] =
      kept * self->noises[index] + sqrt (1 - kept * kept) * pick_normal (self->rand);

  return self->noises[index];
}

/* @progress through the game is from 0 to 1. */
static void
record_frame (Recorder *self, guint scene, double progress)
{
  const Game *game = self->game;
  const ReplayKind *kind = game->kind;
  guint spike = g_rand_double (self->rand) < kind->spike_rate
                    ? (guint) g_rand_int_range (self->rand, 0, (int) kind->n_timers + 1)
                    : NO_TIMER + 1;
  double shared = kind->shared_noise * advance_noise (self, MAX_TIMERS);
  FnlTime start = self->time;

  for (guint i = 0; i < kind->n_timers; i++)
    {
      fnl_track_writer_begin (self->track, self->time, i, FNL_NO_ARGS);
      self->time += MS (game->costs[scene][i] * (1 + game->ramps[i] * progress) * self->factors[i]
                        * (spike == i || spike == kind->n_timers ? 3 : 1)
                        * exp (shared + kind->own_noise * advance_noise (self, i)));
      fnl_track_writer_end (self->track, self->time);
    }

  fnl_builder_add_frame (self->builder, FNL_FRAME_GAME, (FnlRange){ start, self->time },
                         FNL_FRAME_NONE);
}

static FnlSession *
record (const Game *game, GRand *rand, guint slow_timer)
{
  const ReplayKind *kind = game->kind;
  Recorder self = { game, rand, fnl_builder_new () };
  double machine = pick_normal (rand), stretch = pick_around_one (rand, kind->length_spread);
  double first = kind->latest_start * g_rand_double (rand), scene_start = 0;
  double last = kind->timing == REPLAY_CUT ? stretch / (1 + kind->length_spread) : 1;

  self.track = fnl_builder_add_track (self.builder, FNL_TRACK_THREAD, "Main");
  self.noises[MAX_TIMERS] = pick_normal (rand);

  for (guint i = 0; i < kind->n_timers; i++)
    {
      fnl_builder_intern_timer (self.builder, FNL_TRACK_THREAD, &"ABCDEFGHIJKL"[i], 1);
      self.noises[i] = pick_normal (rand);
      self.factors[i] = (i == slow_timer ? 1.1 : 1)
                        * exp (kind->run_noise * (machine + pick_normal (rand)) / G_SQRT2);
    }

  for (guint scene = 0; scene < kind->n_scenes; scene++)
    {
      double share = game->scene_shares[scene];
      guint n_frames;

      if (kind->timing == REPLAY_WARPED)
        stretch = pick_around_one (rand, kind->length_spread);

      n_frames = (guint) (share * kind->n_frames * (kind->timing == REPLAY_CUT ? 1 : stretch));

      for (guint i = 0; i < n_frames; i++)
        {
          double progress = scene_start + share * i / n_frames;

          if (progress >= first && progress < last)
            record_frame (&self, scene, progress);
        }

      scene_start += share;
    }

  return scene_finish (self.builder);
}

static void
run_trial (const ReplayKind *kind, guint32 seed, ReplayScore *score)
{
  enum
  {
    BEFORE,
    ALIKE,
    SLOWER,
    N_GROUPS,
  };
  g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
  g_autoptr (GPtrArray) sessions =
      g_ptr_array_new_with_free_func ((GDestroyNotify) fnl_session_unref);
  g_autoptr (FnlComparison) with_alike = NULL;
  g_autoptr (FnlComparison) with_slower = NULL;
  guint n_runs = MAX (kind->n_runs, 1), slow_timer = seed % kind->n_timers;
  Game game = make_game (kind, rand);
  FnlRun runs[N_GROUPS][REPLAY_MAX_RUNS];
  FnlCompareQuery query = { { runs[BEFORE], runs[ALIKE] },
                            { n_runs, n_runs },
                            FNL_DEFAULT_THRESHOLD };

  for (guint group = 0; group < N_GROUPS; group++)
    for (guint i = 0; i < n_runs; i++)
      {
        runs[group][i] = (FnlRun){ record (&game, rand, group == SLOWER ? slow_timer : NO_TIMER),
                                   FNL_RANGE_ALL };
        g_ptr_array_add (sessions, runs[group][i].session);
      }

  with_alike = fnl_comparison_new (&query, NULL, NULL);
  query.runs[FNL_AFTER] = runs[SLOWER];
  with_slower = fnl_comparison_new (&query, NULL, NULL);

  if (with_alike->outcome != FNL_OUTCOME_PASS)
    g_test_message ("Seed %u: %s", seed, with_alike->verdict);

  score->n_false_alarms += with_alike->outcome == FNL_OUTCOME_FAIL;
  score->n_undecided += with_alike->outcome == FNL_OUTCOME_UNDECIDED;
  score->n_found +=
      fnl_change_table_get_verdict (with_slower->timers, 0) == FNL_VERDICT_SLOWER
      && *table_get (with_slower->timers, 0, "name").text == (char) ('A' + slow_timer);
}

ReplayScore
replay_run_trials (const ReplayKind *kind, guint32 first_seed, guint n_trials)
{
  ReplayScore score = { 0 };

  for (guint32 seed = first_seed; seed < first_seed + n_trials; seed++)
    run_trial (kind, seed, &score);

  return score;
}
