#include "config.h"

#include "fnl-noise-private.h"

#include <math.h>

#define MIN_BLOCK_LENGTH 4
#define MAX_CORRELATION 0.8

static guint
count_blocks (const FnlBlocks *self)
{
  return CLAMP (self->n_frames / MIN_BLOCK_LENGTH, 1, FNL_MAX_BLOCKS);
}

void
fnl_blocks_add (FnlBlocks *self, guint64 frame, double value)
{
  self->sums[frame * count_blocks (self) / self->n_frames] += value;
}

double
fnl_blocks_get_mean (const FnlBlocks *self)
{
  double total = 0;

  for (guint i = 0; i < FNL_MAX_BLOCKS; i++)
    total += self->sums[i];

  return self->n_frames > 0 ? total / (double) self->n_frames : 0;
}

static guint64
get_first_frame (const FnlBlocks *self, guint block)
{
  return (block * self->n_frames + count_blocks (self) - 1) / count_blocks (self);
}

static double
get_variance_of_mean (const FnlBlocks *self)
{
  guint n_blocks = count_blocks (self);
  double mean = fnl_blocks_get_mean (self);
  double squares = 0, products = 0, previous = 0;
  double correlation;

  for (guint i = 0; i < n_blocks; i++)
    {
      double deviation =
          self->sums[i] / (double) (get_first_frame (self, i + 1) - get_first_frame (self, i))
          - mean;

      squares += deviation * deviation;
      products += deviation * previous;
      previous = deviation;
    }

  /* Taking deviations from their own mean lowers the estimate by about 1 / n. */
  correlation = squares > 0 ? CLAMP (products / squares + 1.0 / n_blocks, 0, MAX_CORRELATION) : 0;

  return squares / (n_blocks - 1) / n_blocks * (1 + correlation) / (1 - correlation);
}

/* For whole degrees of freedom, the distribution is a finite series in the angle's cosine. */
double
fnl_student_get_tails (double t, guint degrees)
{
  double angle = atan (fabs (t) / sqrt (degrees));
  gboolean is_odd = degrees % 2 == 1;
  double term = is_odd ? cos (angle) : 1;
  double sum = 0;

  for (guint k = is_odd ? 3 : 2; k <= degrees; k += 2)
    {
      sum += term;
      term *= cos (angle) * cos (angle) * (k - 1) / k;
    }

  return MAX (1 - (is_odd ? (angle + sin (angle) * sum) / G_PI_2 : sin (angle) * sum), 0);
}

double
fnl_blocks_get_p_value (const FnlBlocks *a, const FnlBlocks *b)
{
  double change = fnl_blocks_get_mean (b) - fnl_blocks_get_mean (a);
  double first, second, share, degrees;

  if (MIN (a->n_frames, b->n_frames) < FNL_MIN_COMPARED_FRAMES)
    return NAN;

  first = get_variance_of_mean (a);
  second = get_variance_of_mean (b);

  if (!isfinite (first + second))
    return NAN;

  if (first + second == 0)
    return change == 0;

  share = first / (first + second);
  degrees = 1
            / (share * share / (count_blocks (a) - 1)
               + (1 - share) * (1 - share) / (count_blocks (b) - 1));

  return fnl_student_get_tails (change / sqrt (first + second), MAX ((guint) degrees, 1));
}
