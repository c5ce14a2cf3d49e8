/* Finds the same moments in two runs of one replay.
 *
 * Runs start and stop at different points, and a scene may take more frames in one than in the
 * other. Their timers rise and fall with the scenes, and that common shape lines them up. Without
 * one, the runs are simply laid side by side from end to end, so that every frame counts. */

#pragma once

#include "fnl-frame-series-private.h"

#define FNL_MAX_PAIRING_STEPS 128

/* A piecewise linear map from the reference run to another. A place is a share of a run, 0 to 1. */
typedef struct
{
  guint n_steps;
  double places[FNL_MAX_PAIRING_STEPS + 1]; /* in the other run, for even steps of the reference */
} FnlPairing;

#define FNL_PAIRING_SIDE_BY_SIDE ((FnlPairing){ 1, { 0, 1 } })

/* One thing, such as a timer, in both runs. */
typedef struct
{
  const FnlFrameSeries *reference;
  const FnlFrameSeries *other;
} FnlSeriesPair;

/* Finds the pairing that best lines up the series of @pairs. The first pair is the frame time. */
FnlPairing fnl_pairing_find (const FnlSeriesPair *pairs, guint n_pairs);

/* The place in the other run for @place in the reference. It is outside 0 to 1 where the other run
 * had not begun or was over. */
double fnl_pairing_map (const FnlPairing *self, double place);
