/* A histogram of durations. */

#pragma once

#include "fnl-time.h"

typedef struct
{
  guint n_bins;            /* 0 when there are no values */
  gboolean is_logarithmic; /* log bins, so that a hitch does not squeeze all else into one bin */
  FnlTime *edges;          /* n_bins + 1 values; bin i runs from edges[i] up to edges[i + 1] */
  guint64 *counts;
  guint64 highest_count;
  guint64 total_count;
} FnlHistogram;

/* An empty histogram for values from @min to @max inclusive. It has no bins if @min > @max. */
FnlHistogram *fnl_histogram_new (FnlTime min, FnlTime max, guint max_bins);
void fnl_histogram_free (FnlHistogram *self);

/* Counts @value, which must lie within the edges, @count times. */
void fnl_histogram_add (FnlHistogram *self, FnlTime value, guint64 count);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlHistogram, fnl_histogram_free)
