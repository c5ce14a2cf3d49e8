#include "config.h"

#include "fnl-histogram.h"

#include <math.h>

/* Bins are logarithmic if the longest value is more than this many times the shortest. */
#define LOGARITHMIC_RATIO 20

FnlHistogram *
fnl_histogram_new (FnlTime min, FnlTime max, guint max_bins)
{
  FnlHistogram *self = g_new0 (FnlHistogram, 1);
  FnlTime end = MIN (max, G_MAXINT64 - 1) + 1;
  double base = (double) MAX (min, 1);

  max_bins = MAX (max_bins, 1);
  self->is_logarithmic = end - min > max_bins && (double) max > LOGARITHMIC_RATIO * base;
  self->edges = g_new (FnlTime, (gsize) max_bins + 1);
  self->counts = g_new0 (guint64, max_bins);
  self->edges[0] = min;

  for (guint i = 1; i <= max_bins && min <= max; i++)
    {
      double fraction = (double) i / max_bins;
      double exact = self->is_logarithmic ? base * pow ((double) end / base, fraction)
                                          : (double) min + (double) (end - min) * fraction;
      FnlTime edge = i < max_bins && exact < (double) end ? (FnlTime) exact : end;

      if (edge > self->edges[self->n_bins])
        self->edges[++self->n_bins] = edge;
    }

  return self;
}

void
fnl_histogram_free (FnlHistogram *self)
{
  g_free (self->edges);
  g_free (self->counts);
  g_free (self);
}

static guint
find_bin (const FnlHistogram *self, FnlTime value)
{
  guint low = 0;

  for (guint length = self->n_bins; length > 1; length -= length / 2)
    low += self->edges[low + length / 2] <= value ? length / 2 : 0;

  return low;
}

void
fnl_histogram_add (FnlHistogram *self, FnlTime value, guint64 count)
{
  guint64 *bin = &self->counts[find_bin (self, value)];

  *bin += count;
  self->total_count += count;
  self->highest_count = MAX (self->highest_count, *bin);
}
