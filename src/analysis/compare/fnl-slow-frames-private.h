/* Finds and compares the "tails" of runs: the frames that are slower than those around them. Such
 * frames can ruin a game and yet hardly move its mean, so they are counted separately. */

#pragma once

#include "fnl-time.h"

typedef struct
{
  guint64 n_frames;
  gboolean *is_slow; /* a flag for each frame */
  guint64 n_slow;
  double usual_length; /* the mean length of the frames that are not slow */
  GArray *levels;      /* double: the median frame length of each block of frames */
  GArray *spikes;      /* one for each group of consecutive slow frames, the worst first */
} FnlSlowFrames;

/* Finds the slow frames of a run. @lengths (FnlTime) are those of all its frames, in order. */
void fnl_slow_frames_init (FnlSlowFrames *self, const GArray *lengths);
void fnl_slow_frames_clear (FnlSlowFrames *self);

typedef enum
{
  FNL_TAIL_SAME,
  FNL_TAIL_UNDECIDED,
  FNL_TAIL_WORSE,
} FnlTailVerdict;

typedef enum
{
  FNL_TAIL_HITCHES,
  FNL_TAIL_SPIKES,       /* frames that are slow, but not slow enough to be hitches */
  FNL_TAIL_SLOWEST_PART, /* the slowest scene of the run, which is many frames in a row */
} FnlTailKind;

typedef struct
{
  FnlTailVerdict verdict;
  FnlTailKind kind;
  /* The least excess of the spikes counted, or the growth of the slowest part, in ns. */
  double excess;
  guint n_before; /* the baseline's spikes of about the size `excess` or larger */
  guint n_after;
} FnlTailChange;

/* A part of a run, between two positions from 0 (the run's start) to 1 (its end). */
typedef struct
{
  double from;
  double to;
} FnlRunPart;

/* Compares the slow frames of two runs. @before_stretch and @after_stretch show the same part of
 * the game; outside them only severe hitches count. The run's slowest part counts as worse only if
 * its relative growth is above @threshold. */
FnlTailChange fnl_slow_frames_compare (const FnlSlowFrames *before,
                                       FnlRunPart before_stretch,
                                       const FnlSlowFrames *after,
                                       FnlRunPart after_stretch,
                                       double threshold);
