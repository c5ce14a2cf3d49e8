#include "config.h"

#include "fnl-sieve-private.h"

#include "fnl-parallel.h"

#define MIN_BINS 4
#define MAX_BINS 65536

/* Where one rank is known to lie. During a pass it either keeps the values that fall into it, or
 * counts them into bins, of which each worker has its own. */
typedef struct
{
  FnlTime low;
  FnlTime high;  /* included; the rank is found once this equals `low` */
  guint64 count; /* of the values within */
  guint64 rank;  /* among them */
  FnlTime *cells;
  guint n_kept; /* atomic */
  guint8 shift;
  guint8 is_active; /* not found yet, and not the same as the window before */
} Window;

typedef struct
{
  Window windows[FNL_N_RANKS];
  FnlTally tally;
  guint64 n_zeros;
} Set;

struct _FnlSieve
{
  Set *sets;
  gsize n_sets;
  gsize max_cells;
  FnlTime *cells;
  gsize n_bins;
  gsize cells_per_window;
};

FnlSieve *
fnl_sieve_new (gsize n_sets, gsize max_cells)
{
  FnlSieve *self = g_new (FnlSieve, 1);

  *self = (FnlSieve){ .sets = g_new0 (Set, n_sets), .n_sets = n_sets, .max_cells = max_cells };

  return self;
}

void
fnl_sieve_free (FnlSieve *self)
{
  g_free (self->sets);
  g_free (self->cells);
  g_free (self);
}

void
fnl_sieve_define (FnlSieve *self, gsize set, const FnlTally *tally, guint64 n_zeros)
{
  guint64 ranks[FNL_N_RANKS];

  self->sets[set].tally = *tally;
  self->sets[set].n_zeros = n_zeros;

  for (guint i = fnl_summary_get_ranks (tally->count, n_zeros, ranks); i < FNL_N_RANKS; i++)
    self->sets[set].windows[i] = (Window){ tally->min, tally->max, tally->count, ranks[i] };
}

static gboolean
keeps_values (const FnlSieve *self, const Window *window)
{
  return window->count <= self->cells_per_window;
}

static void
narrow_window (const FnlSieve *self, Window *window)
{
  if (keeps_values (self, window))
    {
      window->low = window->high = fnl_select_value (window->cells, window->count, window->rank);
      return;
    }

  for (gsize bin = 0; bin < self->n_bins; bin++)
    {
      window->count = 0;

      for (gsize cell = bin; cell < self->cells_per_window; cell += self->n_bins)
        window->count += window->cells[cell];

      if (window->rank < window->count)
        {
          window->low += (FnlTime) bin << window->shift;
          window->high =
              window->low + MIN (window->high - window->low, ((FnlTime) 1 << window->shift) - 1);
          return;
        }

      window->rank -= window->count;
    }
}

/* Returns how many of the set's windows need another pass. */
static guint
narrow_set (const FnlSieve *self, Set *set)
{
  guint n_active = 0;

  for (guint i = 0; i < FNL_N_RANKS; i++)
    {
      Window *window = &set->windows[i];

      if (window->cells != NULL)
        narrow_window (self, window);

      window->cells = NULL;
      window->is_active =
          window->low != window->high
          && (i == 0 || window[-1].low != window->low || window[-1].high != window->high);
      n_active += window->is_active;
    }

  return n_active;
}

/* Hands out cells from @next on, and returns the first that is still free. */
static FnlTime *
prepare_set (const FnlSieve *self, Set *set, FnlTime *next)
{
  FnlTime *cells = NULL;

  for (Window *window = set->windows; window < set->windows + FNL_N_RANKS; window++)
    {
      if (window->is_active)
        {
          cells = next;
          next += MIN (window->count, self->cells_per_window);
        }

      if (window->low != window->high)
        {
          window->cells = cells;
          window->shift = fnl_get_bin_shift (window->low, window->high, self->n_bins);
        }
    }

  return next;
}

gboolean
fnl_sieve_next_pass (FnlSieve *self)
{
  guint n_workers = fnl_parallel_get_n_workers ();
  gsize n_active = 0;
  FnlTime *next;

  for (gsize i = 0; i < self->n_sets; i++)
    n_active += narrow_set (self, &self->sets[i]);

  g_clear_pointer (&self->cells, g_free);

  if (n_active == 0)
    return FALSE;

  self->n_bins = CLAMP (self->max_cells / n_active / n_workers, MIN_BINS, MAX_BINS);
  self->cells_per_window = self->n_bins * n_workers;
  next = self->cells = g_new0 (FnlTime, n_active * self->cells_per_window);

  for (gsize i = 0; i < self->n_sets; i++)
    next = prepare_set (self, &self->sets[i], next);

  return TRUE;
}

void
fnl_sieve_add (FnlSieve *self, guint worker, gsize set, FnlTime value)
{
  Window *windows = self->sets[set].windows;

  for (Window *window = windows; window < windows + FNL_N_RANKS; window++)
    {
      guint64 offset = value - window->low;

      if (!window->is_active || offset > (guint64) (window->high - window->low))
        continue;

      if (keeps_values (self, window))
        window->cells[g_atomic_int_add (&window->n_kept, 1)] = value;
      else
        window->cells[worker * self->n_bins + (offset >> window->shift)]++;
    }
}

FnlSummary
fnl_sieve_get_summary (const FnlSieve *self, gsize set)
{
  FnlTime picks[FNL_N_RANKS];

  for (guint i = 0; i < FNL_N_RANKS; i++)
    picks[i] = self->sets[set].windows[i].low;

  return fnl_summary_assemble (&self->sets[set].tally, self->sets[set].n_zeros, picks);
}
