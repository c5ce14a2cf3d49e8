#include "config.h"

#include "fnl-multipass-quantiles-private.h"

#include "fnl-parallel.h"

#define MIN_BINS 4
#define MAX_OCTAVE_BITS 8

/* The interval in which the value of one wanted rank, such as the median, is known to lie. During a
 * pass, a window either stores the values that fall into it, or counts them in per-worker bins. */
typedef struct
{
  FnlTime low;
  FnlTime high;  /* inclusive; the wanted value is found once this equals `low` */
  guint64 count; /* the number of values within the window */
  guint64 rank;  /* the wanted value's rank among the values within the window */
  FnlTime *cells;
  guint n_bins; /* 0 when the window keeps the values instead of counting them */
  guint n_kept; /* atomic */
  guint shift;
} Window;

typedef struct
{
  Window windows[FNL_N_RANKS];
  FnlTally tally;
} Set;

/* The intervals in which a set's wanted ranks, such as the median, are still sought. They are
 * packed into one cache line, because most values fall into none and need nothing else. */
typedef struct
{
  FnlTime lows[FNL_N_RANKS];
  /* 0 to skip a rank whose value is found, or whose interval equals the previous rank's. */
  guint64 widths[FNL_N_RANKS];
} Filter;

struct _FnlQuantiles
{
  gsize n_sets;
  guint64 min_count;
  gsize max_cells;
  guint n_workers;
  Set *sets;
  Filter *filters;
  FnlTime *cells;

  /* The first pass knows no bounds yet, and most durations are short. So its bins are logarithmic:
   * each power of two is split into 2^`octave_bits` bins. */
  FnlTally *tallies;  /* for each worker and set; NULL after the first pass */
  gsize n_first_bins; /* bins per set in the first pass; 0 if `max_cells` is too small */
  guint octave_bits;
};

FnlQuantiles *
fnl_quantiles_new (gsize n_sets, guint64 min_count, gsize max_cells)
{
  FnlQuantiles *self = g_new (FnlQuantiles, 1);
  gsize n_tallies = n_sets * fnl_parallel_get_n_workers ();

  *self = (FnlQuantiles){ n_sets, min_count, max_cells, fnl_parallel_get_n_workers () };
  for (guint bits = 0; bits <= MAX_OCTAVE_BITS && n_tallies * 64 << bits <= max_cells; bits++)
    {
      self->octave_bits = bits;
      self->n_first_bins = (gsize) 64 << bits;
    }

  self->sets = g_new0 (Set, n_sets);
  self->filters = g_aligned_alloc0 (n_sets, sizeof (Filter), sizeof (Filter));
  self->tallies = g_new0 (FnlTally, n_tallies);
  self->cells = g_new0 (FnlTime, n_tallies * self->n_first_bins);

  return self;
}

void
fnl_quantiles_free (FnlQuantiles *self)
{
  g_free (self->sets);
  g_aligned_free (self->filters);
  g_free (self->tallies);
  g_free (self->cells);
  g_free (self);
}

static inline gsize
get_first_bin (const FnlQuantiles *self, FnlTime value)
{
  guint shift = 63 - __builtin_clzll ((guint64) value >> self->octave_bits | 1);

  return ((gsize) shift << self->octave_bits) + (value >> shift);
}

/* Finds the bin that holds the rank of @window, and makes the window's count and rank relative to
 * that bin. The bins of the workers lie @stride apart in @bins. */
static gsize
find_bin (const FnlQuantiles *self, Window *window, const FnlTime *bins, gsize stride)
{
  for (gsize bin = 0;; bin++)
    {
      window->count = 0;
      for (guint worker = 0; worker < self->n_workers; worker++)
        window->count += bins[worker * stride + bin];

      if (window->rank < window->count)
        return bin;

      window->rank -= window->count;
    }
}

/* Intersects @window with the 2^@shift values from @low on. */
static void
narrow_to (Window *window, FnlTime low, guint shift)
{
  window->high = low + MIN (window->high - low, ((FnlTime) 1 << shift) - 1);
  window->low = MAX (window->low, low);
}

static guint64
count_zeros (const FnlQuantiles *self, const Set *set)
{
  return self->min_count - MIN (set->tally.count, self->min_count);
}

static void
open_windows (const FnlQuantiles *self, gsize index)
{
  Set *set = &self->sets[index];
  guint64 ranks[FNL_N_RANKS];

  for (guint worker = 0; worker < self->n_workers; worker++)
    fnl_tally_merge (&set->tally, &self->tallies[worker * self->n_sets + index]);

  for (guint i = fnl_summary_get_ranks (set->tally.count, count_zeros (self, set), ranks);
       i < FNL_N_RANKS; i++)
    {
      Window *window = &set->windows[i];
      gsize bin;
      guint shift;

      *window = (Window){ set->tally.min, set->tally.max, set->tally.count, ranks[i] };
      if (self->n_first_bins == 0)
        continue;

      bin = find_bin (self, window, self->cells + index * self->n_first_bins,
                      self->n_sets * self->n_first_bins);
      shift = MAX (bin >> self->octave_bits, 1) - 1;
      narrow_to (window, (FnlTime) (bin - ((gsize) shift << self->octave_bits)) << shift, shift);
    }
}

static void
narrow_windows (const FnlQuantiles *self, Set *set)
{
  for (Window *window = set->windows; window < set->windows + FNL_N_RANKS; window++)
    if (window->low == window->high)
      continue;
    else if (window->n_bins == 0)
      window->low = window->high = fnl_select_value (window->cells, window->count, window->rank);
    else
      narrow_to (
          window,
          window->low
              + ((FnlTime) find_bin (self, window, window->cells, window->n_bins) << window->shift),
          window->shift);
}

static void
make_filter (const Set *set, Filter *filter)
{
  for (guint i = 0; i < FNL_N_RANKS; i++)
    {
      const Window *window = &set->windows[i];
      gboolean is_open =
          window->low != window->high
          && (i == 0 || window[-1].low != window->low || window[-1].high != window->high);

      filter->lows[i] = window->low;
      filter->widths[i] = is_open ? (guint64) (window->high - window->low) + 1 : 0;
    }
}

/* The number of cells (64-bit words) that @window gets in the next pass: enough to store its
 * values, or to count them into at most @max_bins bins for each worker, whichever is less. */
static gsize
count_cells (const FnlQuantiles *self, const Window *window, guint64 width, gsize max_bins)
{
  return MIN (window->count, MIN (width, max_bins) * self->n_workers);
}

static gsize
count_all_cells (const FnlQuantiles *self, gsize max_bins)
{
  gsize n_cells = 0;

  for (gsize set = 0; set < self->n_sets; set++)
    for (guint i = 0; i < FNL_N_RANKS; i++)
      n_cells +=
          count_cells (self, &self->sets[set].windows[i], self->filters[set].widths[i], max_bins);

  return n_cells;
}

/* Assigns cells from @next on to the windows of @set, and returns the first cell that is still
 * free. */
static FnlTime *
prepare_windows (const FnlQuantiles *self,
                 Set *set,
                 const Filter *filter,
                 gsize max_bins,
                 FnlTime *next)
{
  for (guint i = 0; i < FNL_N_RANKS; i++)
    {
      Window *window = &set->windows[i];
      guint64 width = (guint64) (window->high - window->low) + 1;
      gsize n_cells = count_cells (self, window, width, max_bins);

      if (width == 1)
        continue;

      window->cells = filter->widths[i] > 0 ? next : window[-1].cells;
      window->n_kept = 0;
      window->n_bins = n_cells == window->count ? 0 : n_cells / self->n_workers;
      window->shift =
          window->n_bins > 0 ? fnl_get_bin_shift (window->low, window->high, window->n_bins) : 0;
      next += filter->widths[i] > 0 ? n_cells : 0;
    }

  return next;
}

gboolean
fnl_quantiles_end_pass (FnlQuantiles *self)
{
  gsize max_bins = MIN_BINS;
  FnlTime *next;

  for (gsize i = 0; i < self->n_sets; i++)
    {
      if (self->tallies != NULL)
        open_windows (self, i);
      else
        narrow_windows (self, &self->sets[i]);
      make_filter (&self->sets[i], &self->filters[i]);
    }

  g_clear_pointer (&self->tallies, g_free);
  g_clear_pointer (&self->cells, g_free);

  /* Double the limit on bins per window while all windows still fit into `max_cells`, so that large
   * windows get the memory that small ones leave unused. */
  while (max_bins < self->max_cells && count_all_cells (self, 2 * max_bins) <= self->max_cells)
    max_bins *= 2;

  next = self->cells = g_new0 (FnlTime, count_all_cells (self, max_bins));
  for (gsize i = 0; i < self->n_sets; i++)
    next = prepare_windows (self, &self->sets[i], &self->filters[i], max_bins, next);

  return self->cells != NULL;
}

void
fnl_quantiles_add (FnlQuantiles *self, guint worker, gsize set, FnlTime value)
{
  const Filter *filter = &self->filters[set];

  if (self->tallies != NULL)
    {
      gsize own = worker * self->n_sets + set;

      fnl_tally_add (&self->tallies[own], value);
      if (self->n_first_bins > 0)
        self->cells[own * self->n_first_bins + get_first_bin (self, value)]++;
      return;
    }

  for (guint i = 0; i < FNL_N_RANKS; i++)
    {
      Window *window = &self->sets[set].windows[i];
      guint64 offset = value - filter->lows[i];

      if (G_LIKELY (offset >= filter->widths[i]))
        continue;

      if (window->n_bins == 0)
        window->cells[g_atomic_int_add (&window->n_kept, 1)] = value;
      else
        window->cells[(gsize) worker * window->n_bins + (offset >> window->shift)]++;
    }
}

FnlSummary
fnl_quantiles_get_summary (const FnlQuantiles *self, gsize set)
{
  FnlTime picks[FNL_N_RANKS];

  for (guint i = 0; i < FNL_N_RANKS; i++)
    picks[i] = self->sets[set].windows[i].low;

  return fnl_summary_assemble (&self->sets[set].tally, count_zeros (self, &self->sets[set]), picks);
}
