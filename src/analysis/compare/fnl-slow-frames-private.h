/* The tail of a run: frames that are slower than those around them, from slightly to a hang. They
 * can ruin a game and hardly move its mean, so they are counted apart. */

#pragma once

#include "fnl-time.h"

typedef struct
{
  guint64 n_frames;
  gboolean *is_slow; /* by frame */
  guint64 n_slow;
  double usual_length; /* the mean length of the frames that are not slow */
  GArray *levels;      /* double: the median of each block of frames */
  GArray *spikes;      /* each a run of slow frames; the worst first */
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
  FNL_TAIL_SPIKES,       /* slow frames that are too slight to be hitches */
  FNL_TAIL_SLOWEST_PART, /* many slow frames in a row */
} FnlTailKind;

typedef struct
{
  FnlTailVerdict verdict;
  FnlTailKind kind;
  double excess;  /* the smallest excess of the counted spikes, or the growth of the slowest part */
  guint n_before; /* the number of counted spikes */
  guint n_after;
} FnlTailChange;

/* A stretch of a run, in shares of its frames. */
typedef struct
{
  double from;
  double to;
} FnlStretch;

/* Compares the tails of two runs. The two stretches show the same part of the game; outside them
 * only severe hitches count. The slowest part counts as changed if it grew by more than the share
 * @threshold. */
FnlTailChange fnl_slow_frames_compare (const FnlSlowFrames *before,
                                       FnlStretch before_stretch,
                                       const FnlSlowFrames *after,
                                       FnlStretch after_stretch,
                                       double threshold);
