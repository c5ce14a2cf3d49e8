#include "config.h"

#include "fnl-slow-frames-private.h"

#include <math.h>

#include "fnl-basics.h"
#include "fnl-change-estimate-private.h"
#include "frames/fnl-frame-summary.h"

/* Frames are grouped in blocks of this many. A frame's usual length, or "level", is the highest
 * median of its block and the two next to it, so that the start of a heavier scene is no spike. */
#define BLOCK_LENGTH 16

/* A frame is slow if it exceeds its usual length by SLOW_SHARE. Runs are compared only by spikes
 * above the larger COMPARED_SHARE, so that a spike that is slightly smaller in the other run is
 * still found there. */
#define SLOW_SHARE 0.15
#define COMPARED_SHARE 0.3
#define LEAST_COMPARED_EXCESS FNL_MILLISECOND

/* A spike in the baseline matches a spike in the new run that is up to this many times as large. */
#define SIZE_TOLERANCE 1.25

/* To count as worse, spikes must become LEAST_RATE_RATIO times as frequent, with a p-value of at
 * most WORSE_P_VALUE. Up to UNDECIDED_P_VALUE, more hitches leave the comparison undecided. */
#define LEAST_RATE_RATIO 1.5
#define WORSE_P_VALUE 0.004
#define UNDECIDED_P_VALUE 0.016

/* Severe hitches are too rare for statistics and too bad to ignore, so they are matched one by
 * one. */
#define SEVERE_EXCESS (80 * FNL_MILLISECOND)
#define SEVERE_RATIO 7
#define ALWAYS_SEVERE_EXCESS (250 * FNL_MILLISECOND)
#define HANG_EXCESS FNL_SECOND
#define MIN_NEW_HITCHES 3

/* The slowest part of a run is this share of its blocks of frames, and at least two blocks. */
#define SLOWEST_SHARE 0.03
#define WORSE_PART_GROWTH 0.4
#define UNDECIDED_PART_GROWTH 0.25

/* A group of consecutive slow frames. They have one cause, and so count once. */
typedef struct
{
  double excess; /* how far the spike's slowest frame exceeds the usual frame length, `level` */
  double level;
  double place; /* the position in the run, from 0 to 1 */
} Spike;

static GArray *
list_block_medians (const GArray *lengths, guint n_blocks)
{
  GArray *medians = g_array_sized_new (FALSE, FALSE, sizeof (double), n_blocks);

  for (guint block = 0; block < n_blocks; block++)
    {
      /* The last block takes the frames that are left over. */
      guint first = block * BLOCK_LENGTH;
      guint end = block + 1 < n_blocks ? first + BLOCK_LENGTH : lengths->len;
      double values[2 * BLOCK_LENGTH];

      for (guint i = first; i < end; i++)
        values[i - first] = (double) g_array_index (lengths, FnlTime, i);

      g_array_append_vals (medians, &(double){ fnl_select_median (values, end - first) }, 1);
    }

  return medians;
}

FNL_DEFINE_DESCENDING (compare_spikes, Spike, excess)

void
fnl_slow_frames_init (FnlSlowFrames *self, const GArray *lengths)
{
  guint n_blocks = MAX (lengths->len / BLOCK_LENGTH, 1);
  GArray *levels = list_block_medians (lengths, n_blocks);
  const double *medians = (const double *) levels->data;

  *self = (FnlSlowFrames){ .n_frames = lengths->len,
                           .is_slow = g_new (gboolean, lengths->len),
                           .levels = levels,
                           .spikes = g_array_new (FALSE, FALSE, sizeof (Spike)) };

  for (guint i = 0; i < lengths->len; i++)
    {
      guint block = MIN (i / BLOCK_LENGTH, n_blocks - 1);
      double length = (double) g_array_index (lengths, FnlTime, i);
      double level = fmax (fmax (medians[MAX (block, 1) - 1], medians[block]),
                           medians[MIN (block + 1, n_blocks - 1)]);
      Spike spike = { length - level, level, (i + 0.5) / lengths->len };

      self->is_slow[i] = spike.excess > SLOW_SHARE * level;
      self->n_slow += self->is_slow[i];

      if (!self->is_slow[i])
        self->usual_length += length;
      else if (i == 0 || !self->is_slow[i - 1])
        g_array_append_val (self->spikes, spike);
      else if (spike.excess > g_array_index (self->spikes, Spike, self->spikes->len - 1).excess)
        g_array_index (self->spikes, Spike, self->spikes->len - 1) = spike;
    }

  self->usual_length /= (double) (self->n_frames - self->n_slow);
  g_array_sort (self->spikes, compare_spikes);
}

void
fnl_slow_frames_clear (FnlSlowFrames *self)
{
  g_clear_pointer (&self->is_slow, g_free);
  g_clear_pointer (&self->levels, g_array_unref);
  g_clear_pointer (&self->spikes, g_array_unref);
}

static const Spike *
get_spike (const FnlSlowFrames *self, guint rank)
{
  static const Spike none = { 0 };

  return rank < self->spikes->len ? &g_array_index (self->spikes, Spike, rank) : &none;
}

static gboolean
is_hitch (const Spike *spike)
{
  return spike->excess > spike->level && spike->level + spike->excess > FNL_DEFAULT_BUDGET;
}

static gboolean
is_severe (const Spike *spike)
{
  return (spike->excess >= SEVERE_EXCESS && spike->excess >= SEVERE_RATIO * spike->level)
         || (spike->excess >= ALWAYS_SEVERE_EXCESS && spike->excess >= 2 * spike->level);
}

/* Matches the severe hitches of the two runs in order of size. A hitch is new if it is over twice
 * as large as its match, so a loading hitch that both runs have cannot hide other hitches. A longer
 * run is allowed more hitches. */
static FnlTailChange
compare_severe_hitches (const FnlSlowFrames *before, const FnlSlowFrames *after)
{
  double exposure = MAX ((double) after->n_frames / (double) before->n_frames, 1);
  FnlTailChange change = { .kind = FNL_TAIL_HITCHES };
  gboolean has_hang = FALSE;
  guint n_new = 0;

  for (guint rank = 0; get_spike (after, rank)->excess >= SEVERE_EXCESS; rank++)
    {
      const Spike *spike = get_spike (after, rank);

      if (is_severe (spike)
          && spike->excess > 2 * get_spike (before, (guint) round (rank / exposure))->excess)
        {
          n_new++;
          has_hang |= spike->excess >= HANG_EXCESS;
          change.excess = spike->excess;
          change.n_after = rank + 1;
        }
    }

  while (n_new > 0 && get_spike (before, change.n_before)->excess >= change.excess)
    change.n_before++;

  /* A count varies by about its square root by chance, so require that many more new hitches. */
  if (has_hang || n_new >= MIN_NEW_HITCHES + floor (sqrt (change.n_before)))
    change.verdict = FNL_TAIL_WORSE;
  else if (n_new > sqrt (change.n_after - n_new) / 2)
    change.verdict = FNL_TAIL_UNDECIDED;

  return change;
}

static gboolean
is_in_stretch (const Spike *spike, FnlRunPart stretch)
{
  return spike->place >= stretch.from && spike->place <= stretch.to;
}

/* Tests whether spikes became more frequent, with a binomial test: if nothing changed, each run has
 * spikes in proportion to its frames. The test is repeated for ever lower thresholds of size. */
static FnlTailChange
compare_rates (const FnlSlowFrames *before,
               FnlRunPart before_stretch,
               const FnlSlowFrames *after,
               FnlRunPart after_stretch)
{
  double exposure = (after_stretch.to - after_stretch.from) * (double) after->n_frames
                    / ((before_stretch.to - before_stretch.from) * (double) before->n_frames);
  double least_excess = MAX (COMPARED_SHARE * before->usual_length, LEAST_COMPARED_EXCESS);
  double least_p_value = 1;
  guint n_before = 0, n_after = 0, n_tested = 0, before_rank = 0;
  FnlTailChange change = { FNL_TAIL_SAME };

  for (guint rank = 0; get_spike (after, rank)->excess > least_excess; rank++)
    {
      const Spike *spike = get_spike (after, rank);
      double p_value;

      if (!is_in_stretch (spike, after_stretch) || spike->excess < COMPARED_SHARE * spike->level)
        continue;

      n_after++;

      for (; get_spike (before, before_rank)->excess * SIZE_TOLERANCE >= spike->excess;
           before_rank++)
        n_before += is_in_stretch (get_spike (before, before_rank), before_stretch);

      /* The binomial test below takes time in proportion to `n_after`, so it is repeated only once
       * that has grown by 1/16. */
      if (n_after < n_tested + n_tested / 16 || n_after < LEAST_RATE_RATIO * exposure * n_before)
        continue;

      n_tested = n_after;
      p_value = fnl_binomial_get_tail (n_after, n_before + n_after, exposure / (1 + exposure));

      if (p_value < least_p_value)
        {
          least_p_value = p_value;
          change =
              (FnlTailChange){ FNL_TAIL_SAME, is_hitch (spike) ? FNL_TAIL_HITCHES : FNL_TAIL_SPIKES,
                               spike->excess, n_before, n_after };
        }
    }

  if (least_p_value <= WORSE_P_VALUE)
    change.verdict = FNL_TAIL_WORSE;
  else if (least_p_value <= UNDECIDED_P_VALUE && change.kind == FNL_TAIL_HITCHES)
    change.verdict = FNL_TAIL_UNDECIDED;

  return change;
}

static int
compare_levels (gconstpointer a, gconstpointer b)
{
  return FNL_COMPARE (*(const double *) b, *(const double *) a);
}

/* The frame length that the slowest blocks of @stretch all reach, or 0 if @stretch is too short. */
static double
get_slowest_level (const FnlSlowFrames *self, FnlRunPart stretch)
{
  guint first = (guint) (stretch.from * self->levels->len);
  guint n_levels = (guint) ceil (stretch.to * self->levels->len) - first;
  guint rank = MAX ((guint) (SLOWEST_SHARE * n_levels), 2) - 1;
  g_autofree double *levels =
      g_memdup2 (&g_array_index (self->levels, double, first), n_levels * sizeof (double));

  if (n_levels <= 2 * rank)
    return 0;

  qsort (levels, n_levels, sizeof *levels, compare_levels);

  return levels[rank];
}

/* Detects a scene that got much slower, which the mean hides if others got faster. The new run's
 * slowest part is compared with the baseline's single slowest block, since the scene may have been
 * too short there to fill more blocks. */
static FnlTailChange
compare_slowest_parts (const FnlSlowFrames *before,
                       const FnlSlowFrames *after,
                       FnlRunPart after_stretch,
                       double threshold)
{
  FnlTailChange change = { .kind = FNL_TAIL_SLOWEST_PART };
  double slowest = 0;

  for (guint i = 0; i < before->levels->len; i++)
    slowest = fmax (slowest, g_array_index (before->levels, double, i));

  change.excess = get_slowest_level (after, after_stretch) - slowest;

  if (change.excess > MAX (MAX (UNDECIDED_PART_GROWTH, threshold) * slowest, LEAST_COMPARED_EXCESS))
    change.verdict =
        change.excess > WORSE_PART_GROWTH * slowest ? FNL_TAIL_WORSE : FNL_TAIL_UNDECIDED;

  return change;
}

FnlTailChange
fnl_slow_frames_compare (const FnlSlowFrames *before,
                         FnlRunPart before_stretch,
                         const FnlSlowFrames *after,
                         FnlRunPart after_stretch,
                         double threshold)
{
  FnlTailChange changes[] = {
    compare_severe_hitches (before, after),
    compare_rates (before, before_stretch, after, after_stretch),
    compare_slowest_parts (before, after, after_stretch, threshold),
  };
  FnlTailChange worst = changes[0];

  for (gsize i = 1; i < G_N_ELEMENTS (changes); i++)
    worst = changes[i].verdict > worst.verdict ? changes[i] : worst;

  return worst;
}
