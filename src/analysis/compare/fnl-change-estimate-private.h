/* Estimates how much a series changed between two runs, and the noise of that estimate. Both runs
 * are cut into cells, which are ranges of frames that show the same moment of the game. Comparing
 * cell with cell cancels the variation between scenes, and leaves only change and noise. */

#pragma once

#include <glib.h>

#define FNL_MAX_CELLS 256

/* The fewest cells (ranges of frames) from which the noise between runs can be measured. */
#define FNL_MIN_CELLS 12

/* The ways to estimate a change between runs. Each detects a different kind of change best. */
typedef enum
{
  FNL_ESTIMATOR_TYPICAL, /* the relative change in most of the run; robust against spikes */
  FNL_ESTIMATOR_MEAN,    /* the absolute change of the mean; detects work done in few frames */
  FNL_ESTIMATOR_STRETCH, /* the relative change in the part of the run that changed most */
  FNL_N_ESTIMATORS,
} FnlEstimator;

typedef struct
{
  double change;
  double variance; /* the variance of `change` */
  guint degrees;   /* degrees of freedom of `variance` */
} FnlEstimate;

FnlEstimate fnl_estimate_change (FnlEstimator estimator,
                                 const double *before,
                                 const double *after,
                                 guint n_cells);

/* Estimates the typical relative change from @proportions, the fnl_get_proportion() of each cell,
 * and clips their outliers in place. If @shared is not NULL, it is noise that many series have in
 * common, and the part of @proportions that follows it is subtracted. */
FnlEstimate fnl_estimate_typical (double *proportions, const double *shared, guint n_cells);

/* The two-sided p-value: the chance that noise alone gives a change at least this large. */
double fnl_estimate_get_p_value (const FnlEstimate *self);

/* The chance that Student's t with @degrees of freedom is further from 0 than @t. */
double fnl_student_get_tails (double t, guint degrees);

/* The chance of at least @n_hits in @n_tries, when each hits with the chance @share. */
double fnl_binomial_get_tail (guint n_hits, guint n_tries, double share);

/* The symmetric relative change: @after - @before, divided by their mean magnitude. It lies from -2
 * to 2, and is 0 if both are 0. */
double fnl_get_proportion (double before, double after);

/* The median of @values, which it reorders. */
double fnl_select_median (double *values, guint n_values);

/* Estimates the standard deviation of the noise in @values from the median difference between
 * values @lag apart, so that steps, slow ramps and spikes hardly affect it. @n_values is at most
 * FNL_MAX_CELLS. */
double fnl_get_local_noise (const double *values, guint n_values, guint lag);
