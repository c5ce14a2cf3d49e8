#include "config.h"

#include "fnl-change-estimate-private.h"

#include <math.h>
#include <string.h>

/* The median absolute value of a normal distribution, in standard deviations. */
#define MEDIAN_DEVIATE 0.6745

/* Outliers are clipped to this many standard deviations from the median. */
#define OUTLIER_LIMIT 2.5

/* Limits for estimating the variance of a mean in estimate_mean(). */
#define MAX_BLOCKS 64
#define MAX_WAVES 20
#define MAX_CORRELATION 0.9

#define STRETCH_BLOCKS 32

/* The noise estimate for the most changed stretch of a run is multiplied by this. In simulations it
 * is too low by this factor, since the stretch is picked from hundreds and the estimate is a
 * median. */
#define STRETCH_CAUTION 1.8

/* A run with both slower and faster stretches is probably drifting, so the noise is at least this
 * factor times the strongest stretch that changed the other way. With the significance test, a
 * change must then be about four times as strong as that stretch. */
#define WANDER_CAUTION 0.9

double
fnl_get_proportion (double before, double after)
{
  double size = (fabs (before) + fabs (after)) / 2;

  /* A relative difference below 1e-9 is only the rounding error of running totals. */
  return fabs (after - before) > 1e-9 * size ? (after - before) / size : 0;
}

/* Hoare's quickselect. It leaves no larger value before the middle one, so for an even count the
 * lower middle value is the largest of the first half. */
double
fnl_select_median (double *values, guint n_values)
{
  int middle = (int) n_values / 2;
  double lower;

  for (int low = 0, high = (int) n_values - 1; low < high;)
    {
      double pivot = values[middle];
      int left = low, right = high;

      while (left <= right)
        {
          while (values[left] < pivot)
            left++;

          while (pivot < values[right])
            right--;

          if (left <= right)
            {
              double swapped = values[left];

              values[left++] = values[right];
              values[right--] = swapped;
            }
        }

      low = right < middle ? left : low;
      high = middle < left ? right : high;
    }

  if (n_values % 2 == 1)
    return values[middle];

  lower = values[0];

  for (int i = 1; i < middle; i++)
    lower = MAX (lower, values[i]);

  return (lower + values[middle]) / 2;
}

double
fnl_get_local_noise (const double *values, guint n_values, guint lag)
{
  double steps[FNL_MAX_CELLS];

  g_return_val_if_fail (n_values > lag, 0);

  for (guint i = lag; i < n_values; i++)
    steps[i - lag] = fabs (values[i] - values[i - lag]);

  return fnl_select_median (steps, n_values - lag) / MEDIAN_DEVIATE / G_SQRT2;
}

static void
limit_outliers (double *values, guint n_values)
{
  double scratch[FNL_MAX_CELLS];
  double median, reach;

  memcpy (scratch, values, n_values * sizeof *values);
  median = fnl_select_median (scratch, n_values);

  for (guint i = 0; i < n_values; i++)
    scratch[i] = fabs (values[i] - median);

  reach = OUTLIER_LIMIT * fnl_select_median (scratch, n_values) / MEDIAN_DEVIATE;

  for (guint i = 0; i < n_values; i++)
    values[i] = CLAMP (values[i], median - reach, median + reach);
}

/* The lag-1 autocorrelation of @deviations. Taking deviations from their own mean biases a
 * correlation r down by about (1 + 3r) / n, so that is added back. */
static double
get_correlation (const double *deviations, guint n_blocks)
{
  double squares = 0, products = 0, correlation;

  for (guint i = 0; i < n_blocks; i++)
    {
      squares += deviations[i] * deviations[i];
      products += i > 0 ? deviations[i] * deviations[i - 1] : 0;
    }

  correlation = squares > 0 ? products / squares : 0;

  return CLAMP (correlation + (1 + 3 * correlation) / n_blocks, 0, MAX_CORRELATION);
}

/* The power of @deviations at one frequency, @angle radians per block: the square of that
 * coefficient of their discrete cosine transform. */
static double
get_power (const double *deviations, guint n_blocks, double angle)
{
  double factor = 2 * cos (angle), wave = cos (angle / 2), previous = wave, sum = 0;

  for (guint i = 0; i < n_blocks; i++)
    {
      double next = factor * wave - previous;

      sum += deviations[i] * wave;
      previous = wave;
      wave = next;
    }

  return 2 * sum * sum / n_blocks;
}

/* Estimates the mean of @values, and the variance of that mean. The values are autocorrelated, so
 * the variance comes from the low end of their spectrum: the mean power of the slowest cosines,
 * corrected for the autocorrelation. Each cosine gives one degree of freedom. */
static FnlEstimate
estimate_mean (const double *values, guint n_values)
{
  guint n_blocks = MIN (n_values, MAX_BLOCKS);
  FnlEstimate self = { .degrees = MIN (n_blocks / 2, MAX_WAVES) };
  double deviations[MAX_BLOCKS] = { 0 };
  double correlation;

  for (guint i = 0; i < n_values; i++)
    self.change += values[i] / n_values;

  for (guint i = 0; i < n_values; i++)
    deviations[i * n_blocks / n_values] += (values[i] - self.change) * n_blocks / n_values;

  correlation = get_correlation (deviations, n_blocks);

  for (guint wave = 1; wave <= self.degrees; wave++)
    {
      double angle = G_PI * wave / n_blocks;
      double shortfall =
          1 + 2 * correlation * (1 - cos (angle)) / ((1 - correlation) * (1 - correlation));

      self.variance += shortfall * get_power (deviations, n_blocks, angle);
    }

  self.variance /= self.degrees * n_blocks;

  return self;
}

typedef struct
{
  double height;
  guint n_blocks;
} Rise;

/* Scores how significant @rise is. Noise may last for several blocks, so n blocks count as only
 * sqrt(n) independent observations. */
static double
get_strength (Rise rise)
{
  return rise.height * sqrt (sqrt (rise.n_blocks));
}

/* Finds the consecutive @blocks that changed most significantly in @direction. The highest block of
 * each candidate is left out, so that one block misaligned between the runs is not enough. */
static Rise
find_strongest_rise (const double *blocks, guint n_blocks, double direction)
{
  Rise best = { 0, 1 };
  double best_strength = 0;

  for (guint first = 0; first < n_blocks; first++)
    {
      double highest = direction * blocks[first], others = 0;

      for (guint length = 2; first + length <= n_blocks; length++)
        {
          double block = direction * blocks[first + length - 1];
          Rise rise;

          others += MIN (block, highest);
          highest = MAX (block, highest);
          rise = (Rise){ others / (length - 1), length };

          if (rise.height > 0 && get_strength (rise) > best_strength)
            {
              best = rise;
              best_strength = get_strength (rise);
            }
        }
    }

  return best;
}

/* Estimates the change in the part of the run that changed most, which estimate_mean() would
 * mistake for slow noise. Here the noise is measured between neighbouring blocks, or from any drift
 * in the opposite direction if that is larger. */
static FnlEstimate
estimate_stretch (double *values, guint n_values, double direction)
{
  guint n_blocks = MIN (n_values / 3, STRETCH_BLOCKS);
  double blocks[STRETCH_BLOCKS];
  double noise;
  Rise rise;

  for (guint i = 0; i < n_blocks; i++)
    {
      guint first = i * n_values / n_blocks, end = (i + 1) * n_values / n_blocks;

      blocks[i] = direction * fnl_select_median (values + first, end - first);
    }

  rise = find_strongest_rise (blocks, n_blocks, 1);
  noise = fmax (STRETCH_CAUTION * fnl_get_local_noise (blocks, n_blocks, 1),
                WANDER_CAUTION * get_strength (find_strongest_rise (blocks, n_blocks, -1)));

  return (FnlEstimate){ direction * rise.height, noise * noise / sqrt (rise.n_blocks),
                        n_blocks - 1 };
}

FnlEstimate
fnl_estimate_typical (double *proportions, const double *shared, guint n_cells)
{
  double mean = 0, products = 0, squares = 0;

  limit_outliers (proportions, n_cells);

  if (shared == NULL)
    return estimate_mean (proportions, n_cells);

  for (guint i = 0; i < n_cells; i++)
    mean += shared[i] / n_cells;

  for (guint i = 0; i < n_cells; i++)
    {
      products += (shared[i] - mean) * proportions[i];
      squares += (shared[i] - mean) * (shared[i] - mean);
    }

  for (guint i = 0; i < n_cells && squares > 0; i++)
    proportions[i] -= CLAMP (products / squares, 0, 1) * shared[i];

  return estimate_mean (proportions, n_cells);
}

FnlEstimate
fnl_estimate_change (FnlEstimator estimator,
                     const double *before,
                     const double *after,
                     guint n_cells)
{
  double changes[FNL_MAX_CELLS];
  double total = 0;

  g_return_val_if_fail (n_cells >= FNL_MIN_CELLS && n_cells <= FNL_MAX_CELLS, (FnlEstimate){ 0 });

  for (guint i = 0; i < n_cells; i++)
    {
      double proportion = fnl_get_proportion (before[i], after[i]);

      changes[i] =
          estimator == FNL_ESTIMATOR_MEAN && proportion != 0 ? after[i] - before[i] : proportion;
      total += after[i] - before[i];
    }

  if (estimator == FNL_ESTIMATOR_STRETCH)
    return estimate_stretch (changes, n_cells, copysign (1, total));

  if (estimator == FNL_ESTIMATOR_TYPICAL)
    return fnl_estimate_typical (changes, NULL, n_cells);

  return estimate_mean (changes, n_cells);
}

double
fnl_estimate_get_p_value (const FnlEstimate *self)
{
  if (self->variance == 0)
    return self->change == 0;

  return fnl_student_get_tails (self->change / sqrt (self->variance), self->degrees);
}

/* For integer degrees of freedom, this is a finite series in cos (atan (t / sqrt (degrees))). */
double
fnl_student_get_tails (double t, guint degrees)
{
  double angle = atan (fabs (t) / sqrt (degrees)), cosine = cos (angle);
  gboolean is_odd = degrees % 2 == 1;
  double term = is_odd ? cosine : 1;
  double sum = 0;

  for (guint k = is_odd ? 3 : 2; k <= degrees; k += 2)
    {
      sum += term;
      term *= cosine * cosine * (k - 1) / k;
    }

  return MAX (1 - (is_odd ? (angle + sin (angle) * sum) / G_PI_2 : sin (angle) * sum), 0);
}

/* The first terms may underflow a double, so each is found from the previous one in log space. */
double
fnl_binomial_get_tail (guint n_hits, guint n_tries, double share)
{
  double term = n_tries * log (share), sum = exp (term);

  for (guint k = n_tries; k > n_hits; k--)
    {
      term += log (k * (1 - share) / ((n_tries - k + 1) * share));
      sum += exp (term);
    }

  return MIN (sum, 1);
}
