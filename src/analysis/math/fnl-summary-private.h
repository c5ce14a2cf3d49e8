/* The steps of making an FnlSummary, for code that cannot hold all values at once. */

#pragma once

#include "fnl-summary.h"
#include "totals/fnl-timer-totals.h"

/* The ranks that a summary needs: the two middle values, p95 and p99. */
#define FNL_N_RANKS 4

/* The running total, count and extremes of a set of values. A zero-filled tally is empty. */
typedef struct
{
  FnlTotal total;
  guint64 count;
  FnlTime min;
  FnlTime max;
} FnlTally;

static inline void
fnl_tally_add (FnlTally *tally, FnlTime value)
{
  tally->min = tally->count == 0 ? value : MIN (tally->min, value);
  tally->max = MAX (tally->max, value);
  tally->total += (guint64) value;
  tally->count++;
}

void fnl_tally_merge (FnlTally *tally, const FnlTally *other);

/* Adds two durations, which are not negative. Saturates at G_MAXINT64, about 292 years. */
static inline FnlTime
fnl_length_add (FnlTime a, FnlTime b)
{
  return (FnlTime) MIN ((guint64) a + (guint64) b, (guint64) G_MAXINT64);
}

/* Like fnl_length_add(), this saturates at G_MAXINT64. */
static inline FnlTime
fnl_length_multiply (FnlTime length, guint64 factor)
{
  return (FnlTime) MIN ((FnlTotal) length * factor, G_MAXINT64);
}

/* Sets @ranks to the 0-based positions of the median's two values, p95 and p99 among @count sorted
 * values, given that @n_zeros zeros precede them. Returns how many leading entries of @ranks fall
 * on the zeros; those entries are invalid. */
guint fnl_summary_get_ranks (guint64 count, guint64 n_zeros, guint64 ranks[FNL_N_RANKS]);

/* Makes a summary from @tally and @picks, the values at the ranks from fnl_summary_get_ranks().
 * If @picks is NULL, the median and percentiles are 0. */
FnlSummary fnl_summary_assemble (const FnlTally *tally,
                                 guint64 n_zeros,
                                 const FnlTime picks[FNL_N_RANKS]);

/* Sets the median and percentiles of @self, whose other figures must be set already. @values are
 * padded with zeros up to its `count`, and get reordered. */
void fnl_summary_select_percentiles (FnlSummary *self, FnlTime *values, gsize n_values);

/* The smallest shift for which (@high - @low) >> shift is less than @n_bins. */
guint fnl_get_bin_shift (FnlTime low, FnlTime high, guint64 n_bins);

/* The value at @rank, from 0, in ascending order. Reorders @values. */
FnlTime fnl_select_value (FnlTime *values, gsize n_values, guint64 rank);

/* The interquartile range of @values, which it reorders. */
double fnl_measure_spread (FnlTime *values, guint n_values);
