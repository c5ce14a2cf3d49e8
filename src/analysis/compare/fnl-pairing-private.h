/* Finds the same moments in two runs of one replay.
 *
 * Runs start and stop at different points, and a scene may take more frames in one than in the
 * other. Their timers rise and fall with the scenes, so the runs are aligned by those curves. If
 * the curves are flat or unalike, the runs are matched linearly from start to end, so that every
 * frame counts. */

#pragma once

#include "fnl-frame-series-private.h"

#define FNL_MAX_PAIRING_STEPS 128

/* A piecewise linear map from positions in the reference run to positions in another run. A
 * position, or "place", goes from 0 at the start of a run to 1 at its end. */
typedef struct
{
  guint n_steps;
  /* Element i is the position in the other run that matches position i / n_steps of the
   * reference. */
  double places[FNL_MAX_PAIRING_STEPS + 1];
} FnlPairing;

#define FNL_PAIRING_SIDE_BY_SIDE ((FnlPairing){ 1, { 0, 1 } })

/* The per-frame values of one timer, or of the frame time, in each of the two runs. */
typedef struct
{
  const FnlFrameSeries *reference;
  const FnlFrameSeries *other;
} FnlSeriesPair;

/* Finds the pairing that best lines up the series of @pairs. The first pair is the frame time. */
FnlPairing fnl_pairing_find (const FnlSeriesPair *pairs, guint n_pairs);

/* Maps the position @place (0 to 1) in the reference run to the other run. The result is below 0 or
 * above 1 if the other run had not begun or had already ended. */
double fnl_pairing_map (const FnlPairing *self, double place);
