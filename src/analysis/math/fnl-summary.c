#include "config.h"

#include "fnl-summary-private.h"

#include <glib/gi18n-lib.h>
#include <string.h>

#define MAX_BINS 2048
#define FEW_VALUES 16

void
fnl_tally_merge (FnlTally *tally, const FnlTally *other)
{
  if (other->count == 0)
    return;

  tally->min = tally->count == 0 ? other->min : MIN (tally->min, other->min);
  tally->max = MAX (tally->max, other->max);
  tally->total += other->total;
  tally->count += other->count;
}

guint
fnl_summary_get_ranks (guint64 count, guint64 n_zeros, guint64 ranks[FNL_N_RANKS])
{
  guint64 n = count + n_zeros;
  guint64 places[FNL_N_RANKS] = { (n - 1) / 2, n / 2, n - n / 20 - 1, n - n / 100 - 1 };
  guint n_on_zeros = 0;

  for (guint i = 0; i < FNL_N_RANKS; i++)
    {
      n_on_zeros += count == 0 || places[i] < n_zeros;
      ranks[i] = places[i] - n_zeros;
    }

  return n_on_zeros;
}

static void
set_percentiles (FnlSummary *self, const FnlTime picks[FNL_N_RANKS])
{
  self->median = (double) ((guint64) picks[0] + (guint64) picks[1]) / 2;
  self->p95 = picks[2];
  self->p99 = picks[3];
}

FnlSummary
fnl_summary_assemble (const FnlTally *tally, guint64 n_zeros, const FnlTime picks[FNL_N_RANKS])
{
  guint64 count = tally->count + n_zeros;
  FnlSummary summary = {
    .count = count,
    .total = (double) tally->total,
    .min = n_zeros > 0 ? 0 : tally->min,
    .max = tally->max,
    .mean = count > 0 ? (double) tally->total / (double) count : 0,
  };

  if (picks != NULL)
    set_percentiles (&summary, picks);

  return summary;
}

guint
fnl_get_bin_shift (FnlTime low, FnlTime high, guint64 n_bins)
{
  guint shift = 0;

  while (((guint64) (high - low) >> shift) >= n_bins)
    shift++;

  return shift;
}

static void
sort_few (FnlTime *values, gsize n_values)
{
  for (gsize i = 1; i < n_values; i++)
    {
      FnlTime value = values[i];
      gsize j = i;

      for (; j > 0 && values[j - 1] > value; j--)
        values[j] = values[j - 1];

      values[j] = value;
    }
}

/* Moves to the front each value whose bin, (value - @low) >> @shift, is marked in @is_wanted, and
 * returns their number. It swaps every value, to avoid an unpredictable branch. */
static gsize
move_to_front (FnlTime *values, gsize n_values, FnlTime low, guint shift, const guint8 *is_wanted)
{
  gsize n_moved = 0;

  for (gsize i = 0; i < n_values; i++)
    {
      FnlTime value = values[i];

      values[i] = values[n_moved];
      values[n_moved] = value;
      n_moved += is_wanted[(value - low) >> shift];
    }

  return n_moved;
}

/* Sets @picks to the values at the ascending @ranks. It counts the values, which lie within
 * @bounds, into bins, and recurses into the bins that hold a rank. Unlike quickselect, this takes
 * linear time on any input. */
static void
select_ranks (FnlTime *values,
              gsize n_values,
              FnlRange bounds,
              const guint64 *ranks,
              guint n_ranks,
              FnlTime *picks)
{
  gsize n_bins = MIN (n_values, MAX_BINS);
  gsize counts[MAX_BINS];
  guint8 is_wanted[MAX_BINS];
  guint bins[FNL_N_RANKS];
  guint64 inner_ranks[FNL_N_RANKS];
  gsize below = 0;
  guint shift;

  if (n_values <= FEW_VALUES)
    {
      sort_few (values, n_values);

      for (guint i = 0; i < n_ranks; i++)
        picks[i] = values[ranks[i]];

      return;
    }

  shift = fnl_get_bin_shift (bounds.start, bounds.end, n_bins);
  memset (counts, 0, n_bins * sizeof *counts);
  memset (is_wanted, FALSE, n_bins);

  for (gsize i = 0; i < n_values; i++)
    counts[(values[i] - bounds.start) >> shift]++;

  for (guint bin = 0, i = 0; i < n_ranks; below += counts[bin++])
    for (; i < n_ranks && ranks[i] < below + counts[bin]; i++)
      {
        bins[i] = bin;
        inner_ranks[i] = ranks[i] - below;
        picks[i] = bounds.start + ((FnlTime) bin << shift);
        is_wanted[bin] = TRUE;
      }

  if (shift == 0)
    return;

  /* Gather the values of all wanted bins first, so that the per-bin passes below see only a few. */
  n_values = move_to_front (values, n_values, bounds.start, shift, is_wanted);
  for (guint i = 0; i < n_ranks; i++)
    is_wanted[bins[i]] = FALSE;

  for (guint first = 0, end = 0; first < n_ranks; first = end)
    {
      guint bin = bins[first];
      FnlTime low = picks[first];
      FnlRange window = { low, low + MIN (bounds.end - low, ((FnlTime) 1 << shift) - 1) };

      while (end < n_ranks && bins[end] == bin)
        end++;

      is_wanted[bin] = TRUE;
      if (counts[bin] < n_values)
        move_to_front (values, n_values, bounds.start, shift, is_wanted);

      select_ranks (values, counts[bin], window, inner_ranks + first, end - first, picks + first);
      values += counts[bin];
      n_values -= counts[bin];
    }
}

static FnlTally
tally_values (const FnlTime *values, gsize n_values)
{
  FnlTally tally = { 0 };

  for (gsize i = 0; i < n_values; i++)
    fnl_tally_add (&tally, values[i]);

  return tally;
}

FnlTime
fnl_select_value (FnlTime *values, gsize n_values, guint64 rank)
{
  FnlTally tally = tally_values (values, n_values);
  FnlTime pick = 0;

  select_ranks (values, n_values, (FnlRange){ tally.min, tally.max }, &rank, 1, &pick);

  return pick;
}

double
fnl_measure_spread (FnlTime *values, guint n_values)
{
  FnlTime high = fnl_select_value (values, n_values, n_values - 1 - n_values / 4);

  return (double) (high - fnl_select_value (values, n_values, n_values / 4));
}

void
fnl_summary_select_percentiles (FnlSummary *self, FnlTime *values, gsize n_values)
{
  FnlTime picks[FNL_N_RANKS] = { 0 };
  guint64 ranks[FNL_N_RANKS];
  guint first = fnl_summary_get_ranks (n_values, self->count - n_values, ranks);

  if (n_values > 0)
    select_ranks (values, n_values, (FnlRange){ self->min, self->max }, ranks + first,
                  FNL_N_RANKS - first, picks + first);

  set_percentiles (self, picks);
}

FnlSummary
fnl_summary_of_values (FnlTime *values, gsize n_values, guint64 n_zeros)
{
  FnlTally tally = tally_values (values, n_values);
  FnlSummary summary = fnl_summary_assemble (&tally, n_zeros, NULL);

  fnl_summary_select_percentiles (&summary, values, n_values);

  return summary;
}

double
fnl_summary_get_figure (const FnlSummary *self, FnlFigure figure)
{
  const double figures[FNL_N_FIGURES] = {
    self->total,  (double) self->min, (double) self->max, self->mean,
    self->median, (double) self->p95, (double) self->p99,
  };

  return figures[figure];
}

const char *
fnl_figure_get_key (FnlFigure figure)
{
  static const char *const keys[FNL_N_FIGURES] = { "total",  "min", "max", "mean",
                                                   "median", "p95", "p99" };

  g_return_val_if_fail (figure < FNL_N_FIGURES, NULL);

  return keys[figure];
}

const char *
fnl_figure_get_title (FnlFigure figure)
{
  static const char *const titles[FNL_N_FIGURES] = { N_ ("Total"), N_ ("Shortest"), N_ ("Longest"),
                                                     N_ ("Mean"),  N_ ("Median"),   N_ ("p95"),
                                                     N_ ("p99") };

  g_return_val_if_fail (figure < FNL_N_FIGURES, NULL);

  return _ (titles[figure]);
}
