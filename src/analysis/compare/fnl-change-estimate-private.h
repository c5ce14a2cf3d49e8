/* Estimates how much a series changed between two paired runs, and the noise of that estimate. The
 * series are cut into cells that show the same moment of the game on both sides. Scenes and ramps
 * cancel out in the differences between cells, which leaves change and noise. */

#pragma once

#include <glib.h>

#define FNL_MAX_CELLS 256

/* With fewer cells, the noise cannot be measured. */
#define FNL_MIN_CELLS 12

/* Each kind of change has the estimator that sees it best. */
typedef enum
{
  FNL_ESTIMATOR_TYPICAL, /* the relative change of most cells: not blurred by spikes */
  FNL_ESTIMATOR_MEAN,    /* in the series' unit: detects work that is done in few frames */
  FNL_ESTIMATOR_STRETCH, /* the relative change in the part of the run that changed most */
  FNL_N_ESTIMATORS,
} FnlEstimator;

typedef struct
{
  double change;
  double variance; /* of the change */
  guint degrees;   /* degrees of freedom of `variance` */
} FnlEstimate;

FnlEstimate fnl_estimate_change (FnlEstimator estimator,
                                 const double *before,
                                 const double *after,
                                 guint n_cells);

/* The typical change, from the fnl_get_proportion() of each cell, whose outliers it clips in place.
 * @shared is NULL, or noise that many series have in common; the part of it that shows in
 * @proportions is subtracted. */
FnlEstimate fnl_estimate_typical (double *proportions, const double *shared, guint n_cells);

/* The chance of a change at least this large, either way, if there were only noise. */
double fnl_estimate_get_p_value (const FnlEstimate *self);

/* The chance that Student's t with @degrees of freedom is further from 0 than @t. */
double fnl_student_get_tails (double t, guint degrees);

/* The chance of at least @n_hits in @n_tries, when each hits with the chance @share. */
double fnl_binomial_get_tail (guint n_hits, guint n_tries, double share);

/* The difference as a share of the two values' mean magnitude. It lies from -2 to 2, and is 0 if
 * both are 0. */
double fnl_get_proportion (double before, double after);

/* The median of @values, which it reorders. */
double fnl_select_median (double *values, guint n_values);

/* The standard deviation of the noise in up to FNL_MAX_CELLS @values, from the median difference
 * between those that are @lag apart. Steps, slow ramps and spikes hardly move it. */
double fnl_get_local_noise (const double *values, guint n_values, guint lag);
