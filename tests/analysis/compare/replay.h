/* A made-up game with scenes and ramps, and noisy recordings of it, for trials of comparisons. */

#pragma once

#include "compare/fnl-compare.h"

G_BEGIN_DECLS

#define REPLAY_MAX_RUNS 4

/* How the recordings of one game come to have different numbers of frames. */
typedef enum
{
  REPLAY_CUT,       /* they keep in step, and stop sooner or later */
  REPLAY_STRETCHED, /* they show it all, at different frame rates */
  REPLAY_WARPED,    /* each scene takes more or fewer frames */
} ReplayTiming;

typedef struct
{
  const char *name;
  guint n_frames;
  guint n_timers;
  guint n_scenes;
  double ramp; /* the most by which a timer grows from start to end, as a share */

  /* Standard deviations, as shares. */
  double own_noise;
  double shared_noise; /* of all timers alike */
  double correlation;  /* of both, from one frame to the next */

  ReplayTiming timing;
  double length_spread; /* the most by which a length differs, as a share */
  double latest_start;  /* as a share of the game */
  double spike_rate;    /* per frame; a spike triples one timer, or the whole frame's time */

  guint n_runs;     /* on each side; 0 stands for 1 */
  double run_noise; /* of a timer through a whole run; half of its variance is shared */
} ReplayKind;

typedef struct
{
  guint n_false_alarms; /* like against like: regressions */
  guint n_undecided;    /* the same: neither that nor a pass */
  guint n_found;        /* with a timer 10% slower: that timer ranked first, as slower */
} ReplayScore;

/* Each trial has a game of its own. */
ReplayScore replay_run_trials (const ReplayKind *kind, guint32 first_seed, guint n_trials);

G_END_DECLS
