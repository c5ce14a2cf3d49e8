/* The tail of a run: frames that are slower than those around them, from slightly to a hang. They
 * can ruin a game and hardly move its mean, so they are counted apart. */

#pragma once

#include "fnl-time.h"

G_BEGIN_DECLS

typedef struct
{
  guint64 n_frames;
  gboolean *is_slow; /* by frame */
  guint64 n_slow;
  double usual_length; /* the mean of the other frames */
  GArray *spikes;      /* runs of slow frames, the worst first */
} FnlSlowFrames;

/* @lengths (FnlTime) are those of all frames of a run, in order. */
void fnl_slow_frames_init (FnlSlowFrames *self, const GArray *lengths);
void fnl_slow_frames_clear (FnlSlowFrames *self);

typedef enum
{
  FNL_TAIL_SAME,
  FNL_TAIL_UNDECIDED,
  FNL_TAIL_WORSE,
} FnlTailVerdict;

typedef struct
{
  FnlTailVerdict verdict;
  gboolean are_hitches; /* rather than slightly slow frames */
  double excess;        /* the least by which the counted spikes outlast the frames around them */
  guint n_before;       /* the spikes that do so */
  guint n_after;
} FnlTailChange;

/* A stretch of a run, in shares of its frames. */
typedef struct
{
  double from;
  double to;
} FnlStretch;

/* Common spikes are counted in the stretches, which show the same part of the game. Severe hitches
 * count wherever they are. */
FnlTailChange fnl_slow_frames_compare (const FnlSlowFrames *before,
                                       FnlStretch before_stretch,
                                       const FnlSlowFrames *after,
                                       FnlStretch after_stretch);

G_END_DECLS
