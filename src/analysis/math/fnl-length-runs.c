/* The index is a wavelet matrix. It has a level for each bit of the lengths, the highest first.
 * From one level to the next the lengths are reordered stably, those whose bit is clear going
 * first. So counting the lengths of a run that are below a limit takes one step for each bit. */

#include "config.h"

#include "fnl-length-runs-private.h"

#include "fnl-basics.h"
#include "fnl-summary-private.h"

/* Searching a run in the wavelet matrix costs about as much as copying this many values. */
#define SEARCH_COST 1024

/* 64 entries of a level of the wavelet matrix: one bit from each of 64 consecutive lengths. */
typedef struct
{
  guint64 bits;
  gsize n_set_before; /* the number of set bits in the level's earlier words */
} Word;

struct _FnlLengthIndex
{
  gsize n_lengths;
  FnlTotal *sums; /* prefix sums: sums[i] is the sum of the first i lengths */
  guint n_bits;
  Word *levels[63]; /* the wavelet matrix: a bit vector for each bit of the lengths */
};

/* Builds the wavelet matrix's level for @bit, and reorders @lengths for the next level. */
static Word *
make_level (FnlTime *lengths, gsize n_lengths, guint bit)
{
  Word *words = g_new0 (Word, n_lengths / 64 + 1);
  g_autofree FnlTime *with_bit = g_new (FnlTime, n_lengths + 1);
  gsize n_set = 0;

  for (gsize i = 0; i < n_lengths; i++)
    {
      guint64 is_set = lengths[i] >> bit & 1;

      words[i / 64].bits |= is_set << i % 64;
      with_bit[n_set] = lengths[i - n_set] = lengths[i];
      n_set += is_set;
      if (i % 64 == 63)
        words[i / 64 + 1].n_set_before = n_set;
    }

  memcpy (lengths + n_lengths - n_set, with_bit, n_set * sizeof *lengths);

  return words;
}

FnlLengthIndex *
fnl_length_index_new (const FnlTime *lengths, gsize n_lengths)
{
  FnlLengthIndex *self = g_new0 (FnlLengthIndex, 1);
  g_autofree FnlTime *reordered = g_memdup2 (lengths, n_lengths * sizeof *lengths);

  self->n_lengths = n_lengths;
  self->sums = g_new0 (FnlTotal, n_lengths + 1);

  for (gsize i = 0; i < n_lengths; i++)
    {
      self->sums[i + 1] = self->sums[i] + (guint64) lengths[i];
      while (lengths[i] >> self->n_bits != 0)
        self->n_bits++;
    }

  for (guint bit = self->n_bits; bit-- > 0;)
    self->levels[bit] = make_level (reordered, n_lengths, bit);

  return self;
}

void
fnl_length_index_free (FnlLengthIndex *self)
{
  for (guint bit = 0; bit < self->n_bits; bit++)
    g_free (self->levels[bit]);

  g_free (self->sums);
  g_free (self);
}

static gsize
count_set_before (const Word *level, gsize index)
{
  const Word *word = &level[index / 64];

  return word->n_set_before + __builtin_popcountll (word->bits & ~(G_MAXUINT64 << index % 64));
}

/* How many values of @run are at most @limit. */
static gsize
count_at_most (const FnlLengthIndex *self, FnlLengthRun run, FnlTime limit)
{
  guint64 longest = (guint64) limit / run.factor;
  gsize n_shorter = 0;

  if (longest >> self->n_bits != 0)
    return run.end - run.first;

  for (guint bit = self->n_bits; bit-- > 0 && run.first < run.end;)
    {
      const Word *level = self->levels[bit];
      gsize first_set = count_set_before (level, run.first);
      gsize end_set = count_set_before (level, run.end);

      run = (FnlLengthRun){ run.first - first_set, run.end - end_set };

      if (longest >> bit & 1)
        {
          gsize n_clear = self->n_lengths - count_set_before (level, self->n_lengths);

          n_shorter += run.end - run.first;
          run = (FnlLengthRun){ n_clear + first_set, n_clear + end_set };
        }
    }

  return n_shorter + run.end - run.first;
}

/* The value with the 0-based @rank among @runs and the sorted @others. @high is an upper bound. */
static FnlTime
select_value (const FnlLengthIndex *self,
              const GArray *runs,
              const GArray *others,
              guint64 rank,
              FnlTime high)
{
  FnlTime low = 0;

  while (low < high)
    {
      FnlTime middle = low + (high - low) / 2;
      guint64 count = fnl_array_count_before (others, middle + 1);

      for (guint i = 0; i < runs->len; i++)
        count += count_at_most (self, g_array_index (runs, FnlLengthRun, i), middle);

      if (count > rank)
        high = middle;
      else
        low = middle + 1;
    }

  return low;
}

static FnlSummary
summarize_by_listing (const FnlLengthIndex *self, const GArray *runs, GArray *values)
{
  FNL_ARRAY_FOREACH (const FnlLengthRun, run, runs)
    for (gsize j = run->first; j < run->end; j++)
      {
        FnlTime value = fnl_length_multiply (self->sums[j + 1] - self->sums[j], run->factor);

        g_array_append_val (values, value);
      }

  return fnl_summary_of_values ((FnlTime *) values->data, values->len,
                                self->n_lengths - values->len);
}

static int
compare_times (gconstpointer a, gconstpointer b)
{
  return FNL_COMPARE (*(const FnlTime *) a, *(const FnlTime *) b);
}

FnlSummary
fnl_length_index_summarize (const FnlLengthIndex *self, const GArray *runs, GArray *others)
{
  FnlTime picks[FNL_N_RANKS] = { 0 };
  guint64 ranks[FNL_N_RANKS];
  FnlTally tally = { 0 };
  guint64 n_zeros;

  FNL_ARRAY_FOREACH (const FnlLengthRun, run, runs)
    {
      tally.count += run->end - run->first;
      tally.total += (self->sums[run->end] - self->sums[run->first]) * run->factor;
    }

  if (tally.count <= (guint64) runs->len * SEARCH_COST)
    return summarize_by_listing (self, runs, others);

  for (guint i = 0; i < others->len; i++)
    fnl_tally_add (&tally, g_array_index (others, FnlTime, i));

  g_array_sort (others, compare_times);
  n_zeros = self->n_lengths - tally.count;
  tally.max = select_value (self, runs, others, tally.count - 1, MIN (tally.total, G_MAXINT64));
  tally.min = n_zeros > 0 ? 0 : select_value (self, runs, others, 0, tally.max);

  for (guint i = fnl_summary_get_ranks (tally.count, n_zeros, ranks); i < FNL_N_RANKS; i++)
    picks[i] = select_value (self, runs, others, ranks[i], tally.max);

  return fnl_summary_assemble (&tally, n_zeros, picks);
}
