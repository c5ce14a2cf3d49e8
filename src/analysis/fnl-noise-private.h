/* Whether two runs of frames differ by more than noise.
 *
 * Neighbouring frames are alike, so they are not independent samples. Each run is cut into a few
 * long blocks, whose means nearly are, and those go into Welch's t-test. What likeness is left
 * between neighbouring blocks widens the error. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

#define FNL_MAX_BLOCKS 16

/* With fewer frames in a run, nothing is said. */
#define FNL_MIN_COMPARED_FRAMES 20

/* All zeros, but for the number of frames, is a run of zeros. */
typedef struct
{
  double sums[FNL_MAX_BLOCKS];
  guint64 n_frames;
} FnlBlocks;

/* @frame counts from 0. */
void fnl_blocks_add (FnlBlocks *self, guint64 frame, double value);
double fnl_blocks_get_mean (const FnlBlocks *self);

/* The chance of means at least this far apart if nothing had changed; NAN with too few frames. */
double fnl_blocks_get_p_value (const FnlBlocks *a, const FnlBlocks *b);

/* The chance that Student's t with @degrees of freedom is further from 0 than @t. */
double fnl_student_get_tails (double t, guint degrees);

G_END_DECLS
