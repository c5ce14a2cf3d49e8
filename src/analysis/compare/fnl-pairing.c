/* Aligns two runs. Alignments (pairings) are tried from the simplest on: start to end, shifted,
 * shifted and stretched, and warped scene by scene. Each is scored by its misfit plus a "price", a
 * penalty for its degrees of freedom. Both are negative log likelihoods, so noise alone seldom
 * selects a more complex alignment. */

#include "config.h"

#include "fnl-pairing-private.h"

#include <math.h>

#include "fnl-basics.h"
#include "fnl-change-estimate-private.h"

#define MAX_STEPS FNL_MAX_PAIRING_STEPS
#define MIN_STEPS 16
#define MAX_LANDMARKS 8
#define N_PROBES 1024

/* An alignment is rejected unless it covers at least this share of one of the two runs. */
#define MIN_OVERLAP 0.6

/* How much a constant offset between two runs' curves, and a difference in their shapes, weigh in
 * an alignment's log likelihood. Each weight is half the effective number of independent
 * observations in a run. Shape weighs less, since some of the hundreds of alignments tried will fit
 * the noise. */
#define LEVEL_EVIDENCE 16
#define SHAPE_EVIDENCE 8

/* A lower bound on the noise of a curve. The curves are logarithms, so this is 1%. */
#define LEAST_NOISE 0.01

/* Penalties for explaining a difference between runs as a slowdown or as a shift in time. While the
 * load ramps up, a run that starts later looks like a slowdown. These values prefer a shift of up
 * to a sixth of the run, if it fits all timers at once. */
#define SLOWDOWN_PRICE 4
#define SHIFT_PRICE 8
#define USUAL_SHIFT 0.2

#define STRETCH_PRICE 1.5
#define WARP_PRICE 4.5

/* The least correlation between two runs for a linear or a warped alignment to be accepted. */
#define LINE_LIKENESS 0.5
#define WARP_LIKENESS 0.8
#define LIKENESS_BLOCKS 16

/* Dynamic time warping may stray from the best linear alignment by up to WARP_REACH half steps (a
 * run has up to MAX_STEPS steps). Its costs are in squared standard deviations. */
#define WARP_REACH 80
#define N_WARP_STATES (2 * WARP_REACH + 1)
#define WARP_MISFIT_COST 16
#define WARP_UNPAIRED_COST 4
#define WARP_TURN_COST 2

/* A series whose curve is used to align the runs. It is held as logarithms, so that a slowdown only
 * offsets the curve and keeps its shape. */
typedef struct
{
  double weight;
  double reference[MAX_STEPS]; /* the reference run's curve, sampled at evenly spaced positions */
  double other[N_PROBES];      /* the other run's curve, sampled at evenly spaced positions */
} Landmark;

typedef struct
{
  guint n_steps;
  double length_ratio; /* the reference run's frame count divided by the other run's */
  guint n_landmarks;
  Landmark landmarks[MAX_LANDMARKS];
} Search;

/* A half-open range of the equal steps into which the reference run is divided. */
typedef struct
{
  guint first;
  guint end;
} Steps;

/* A linear alignment: the positions in the other run of the reference run's start and end. */
typedef struct
{
  double start;
  double end;
  double score;
} Line;

double
fnl_pairing_map (const FnlPairing *self, double place)
{
  guint step = MIN ((guint) (place * self->n_steps), self->n_steps - 1);

  return self->places[step]
         + (self->places[step + 1] - self->places[step]) * (place * self->n_steps - step);
}

/* Samples the logarithm of @series at @n_levels evenly spaced positions. Each value is the median
 * of three neighbouring windows of @width, which keeps steps and ramps but drops spikes. */
static void
read_levels (const FnlFrameSeries *series, double width, double *levels, guint n_levels)
{
  FnlRunningTotal total;
  double least;

  fnl_running_total_init (&total, series);
  least = 1 + 0.02 * fnl_running_total_get_mean (&total, 0, 1);

  for (guint i = 0; i < n_levels; i++)
    {
      double means[3];

      for (guint k = 0; k < 3; k++)
        {
          double from = CLAMP ((i + 0.5) / n_levels + (k - 1.5) * width, 0, 1 - width);

          means[k] = fnl_running_total_get_mean (&total, from, from + width);
        }

      levels[i] = log (least + fnl_select_median (means, 3));
    }
}

/* Scores how useful @series is for aligning runs: the log of its variance over the run divided by
 * its noise. A flat or purely noisy series scores 0. */
static double
measure_shape (const FnlFrameSeries *series, guint n_steps)
{
  double levels[MAX_STEPS];
  double sum = 0, squares = 0, noise;

  read_levels (series, 1.0 / n_steps, levels, n_steps);

  for (guint i = 0; i < n_steps; i++)
    {
      sum += levels[i] / n_steps;
      squares += levels[i] * levels[i] / n_steps;
    }

  noise = MAX (fnl_get_local_noise (levels, n_steps, 3), LEAST_NOISE);

  return log (MAX ((squares - sum * sum) / (noise * noise), 1));
}

typedef struct
{
  const FnlSeriesPair *pair;
  double shape;
} Candidate;

FNL_DEFINE_DESCENDING (compare_candidates, Candidate, shape)

/* Chooses the series that vary most above their noise in both runs. Their weights add up to 1. */
static void
choose_landmarks (Search *self, const FnlSeriesPair *pairs, guint n_pairs)
{
  g_autoptr (GArray) candidates = g_array_new (FALSE, FALSE, sizeof (Candidate));
  double total_weight = 0;

  for (const FnlSeriesPair *pair = pairs; pair < pairs + n_pairs; pair++)
    {
      Candidate candidate = { pair, fmin (measure_shape (pair->reference, self->n_steps),
                                          measure_shape (pair->other, self->n_steps)) };

      if (candidate.shape > 0)
        g_array_append_val (candidates, candidate);
    }

  g_array_sort (candidates, compare_candidates);
  self->n_landmarks = MIN (candidates->len, MAX_LANDMARKS);

  for (guint i = 0; i < self->n_landmarks; i++)
    {
      const Candidate *candidate = &g_array_index (candidates, Candidate, i);
      Landmark *landmark = &self->landmarks[i];

      landmark->weight = candidate->shape * candidate->shape;
      total_weight += landmark->weight;
      read_levels (candidate->pair->reference, 1.0 / self->n_steps, landmark->reference,
                   self->n_steps);
      read_levels (candidate->pair->other, MIN (self->length_ratio, 2) / self->n_steps,
                   landmark->other, N_PROBES);
    }

  for (guint i = 0; i < self->n_landmarks; i++)
    self->landmarks[i].weight /= total_weight;
}

static FnlPairing
make_line (const Search *self, double start, double end)
{
  FnlPairing line = { self->n_steps };

  for (guint i = 0; i <= self->n_steps; i++)
    line.places[i] = start + (end - start) * i / self->n_steps;

  return line;
}

static double
get_middle (const FnlPairing *pairing, guint step)
{
  return (pairing->places[step] + pairing->places[step + 1]) / 2;
}

static guint
find_probe (double place)
{
  return (guint) CLAMP (place * N_PROBES, 0, N_PROBES - 1);
}

static Steps
get_paired_steps (const FnlPairing *pairing)
{
  Steps steps = { 0, pairing->n_steps };

  while (steps.first < steps.end && get_middle (pairing, steps.first) < 0)
    steps.first++;

  while (steps.first < steps.end && get_middle (pairing, steps.end - 1) > 1)
    steps.end--;

  return steps;
}

/* How badly the runs' curves match over @steps when aligned by @pairing. A constant offset between
 * two curves may be a real slowdown, so it adds at most SLOWDOWN_PRICE. */
static double
get_misfit_in (const Search *self, const FnlPairing *pairing, Steps steps)
{
  guint probes[MAX_STEPS];
  double n_steps = steps.end - steps.first, misfit = 0;

  for (guint i = steps.first; i < steps.end; i++)
    probes[i] = find_probe (get_middle (pairing, i));

  for (const Landmark *it = self->landmarks; it < self->landmarks + self->n_landmarks; it++)
    {
      double sum = 0, squares = 0, variance;

      for (guint i = steps.first; i < steps.end; i++)
        {
          double difference = it->reference[i] - it->other[probes[i]];

          sum += difference;
          squares += difference * difference;
        }

      squares = squares / n_steps + LEAST_NOISE * LEAST_NOISE;
      sum /= n_steps;
      variance = squares - sum * sum;
      misfit += it->weight
                * (SHAPE_EVIDENCE * log (variance)
                   + fmin (LEVEL_EVIDENCE * log (squares / variance), SLOWDOWN_PRICE));
    }

  return misfit;
}

/* How badly the runs' curves match where @pairing overlaps them; infinity if that is too little. */
static double
get_misfit (const Search *self, const FnlPairing *pairing)
{
  Steps steps = get_paired_steps (pairing);
  double of_reference = (double) (steps.end - steps.first) / self->n_steps;
  double of_other = pairing->places[steps.end] - pairing->places[steps.first];

  if (steps.end - steps.first < MIN_STEPS || MAX (of_reference, of_other) < MIN_OVERLAP)
    return INFINITY;

  return get_misfit_in (self, pairing, steps);
}

/* The correlation of the two runs' curves when aligned by @pairing. It is measured on block means,
 * to average out brief noise. */
static double
get_likeness (const Search *self, const FnlPairing *pairing, Steps steps)
{
  double likeness = 0;

  for (const Landmark *it = self->landmarks; it < self->landmarks + self->n_landmarks; it++)
    {
      double x = 0, y = 0, xx = 0, yy = 0, xy = 0, spread;

      for (guint block = 0; block < LIKENESS_BLOCKS; block++)
        {
          guint first = steps.first + block * (steps.end - steps.first) / LIKENESS_BLOCKS;
          guint end = steps.first + (block + 1) * (steps.end - steps.first) / LIKENESS_BLOCKS;
          double reference = 0, other = 0;

          for (guint i = first; i < end; i++)
            {
              reference += it->reference[i] / (end - first);
              other += it->other[find_probe (get_middle (pairing, i))] / (end - first);
            }

          x += reference / LIKENESS_BLOCKS;
          y += other / LIKENESS_BLOCKS;
          xx += reference * reference / LIKENESS_BLOCKS;
          yy += other * other / LIKENESS_BLOCKS;
          xy += reference * other / LIKENESS_BLOCKS;
        }

      spread = (xx - x * x + yy - y * y) / 2 + LEAST_NOISE * LEAST_NOISE / 4;
      likeness += it->weight * (xy - x * y) / spread;
    }

  return likeness;
}

/* Whether @pairing fits better than @simpler by more than the penalty @price. Both are measured on
 * the part that @pairing covers, so that it gains nothing by leaving out a part that fits badly,
 * such as a scene that got slower. */
static gboolean
is_better (const Search *self,
           const FnlPairing *pairing,
           const FnlPairing *simpler,
           double price,
           double least_likeness)
{
  Steps steps = get_paired_steps (pairing);

  return isfinite (get_misfit (self, pairing))
         && get_misfit_in (self, pairing, steps) + price < get_misfit_in (self, simpler, steps)
         && get_likeness (self, pairing, steps) >= least_likeness;
}

/* The penalty for shifting the runs by @distance, a share of the other run's length. */
static double
get_shift_price (const Search *self, double distance)
{
  double shift = distance / MIN (self->length_ratio, 1) / USUAL_SHIFT;

  return SHIFT_PRICE * log (1 + shift * shift);
}

/* The penalty for a linear alignment. It is lowest if the runs start together, and either keep in
 * step frame by frame or end together. */
static double
get_line_price (const Search *self, double start, double end)
{
  double drift = fabs (end - start - self->length_ratio);
  double price = get_shift_price (self, start);

  if (drift < 1e-9)
    return price;

  return price + STRETCH_PRICE + get_shift_price (self, MIN (drift, fabs (end - 1)));
}

static gboolean
try_line (const Search *self, Line *best, double start, double end)
{
  FnlPairing line = make_line (self, start, end);
  double score = get_misfit (self, &line) + get_line_price (self, start, end);

  if (score >= best->score)
    return FALSE;

  *best = (Line){ start, end, score };

  return TRUE;
}

/* Moves the ends of @line in ever smaller strides, for as long as that improves its score. */
static void
refine_line (const Search *self, Line *line)
{
  static const double moves[][2] = {
    { 1, 1 }, { 1, 0 }, { 0, 1 }, { 1, -1 }, { 2, -1 }, { -1, 2 }
  };

  for (guint parts = 16; parts <= N_PROBES; parts *= 2)
    for (gboolean has_moved = TRUE; has_moved;)
      {
        has_moved = FALSE;

        for (gsize i = 0; i < 2 * G_N_ELEMENTS (moves); i++)
          {
            double stride = (i % 2 == 0 ? 1.0 : -1.0) / parts;

            has_moved |= try_line (self, line, line->start + stride * moves[i / 2][0],
                                   line->end + stride * moves[i / 2][1]);
          }
      }
}

static Line
find_line (const Search *self)
{
  double stride = MAX (self->length_ratio, 0.5) / self->n_steps;
  Line shifted = { 0, 1, INFINITY }, stretched = shifted;

  for (int i = (int) (-self->length_ratio / stride); i * stride < 1; i++)
    try_line (self, &shifted, i * stride, i * stride + self->length_ratio);

  for (int i = -16; i <= 16; i++)
    {
      try_line (self, &stretched, i / 64.0, 1);
      try_line (self, &stretched, i / 64.0, 1 + i / 64.0);
    }

  refine_line (self, &shifted);
  refine_line (self, &stretched);

  return shifted.score <= stretched.score ? shifted : stretched;
}

/* Fills the cost matrix for dynamic time warping. @costs[i][j] is how badly step i of the reference
 * run matches the other run at j - WARP_REACH half steps from where @line puts that step. */
static void
list_warp_costs (const Search *self, const FnlPairing *line, double (*costs)[N_WARP_STATES])
{
  double half_step = (line->places[1] - line->places[0]) / 2;
  Steps steps = get_paired_steps (line);

  for (const Landmark *it = self->landmarks; it < self->landmarks + self->n_landmarks; it++)
    {
      double differences[MAX_STEPS];
      double noise, offset;

      for (guint i = steps.first; i < steps.end; i++)
        differences[i - steps.first] =
            it->reference[i] - it->other[find_probe (get_middle (line, i))];

      noise = MAX (fnl_get_local_noise (differences, steps.end - steps.first, 3), LEAST_NOISE);
      offset = fnl_select_median (differences, steps.end - steps.first);
      offset = fabs (offset) > noise ? offset : 0;

      for (guint i = 0; i < self->n_steps; i++)
        for (int state = 0; state < N_WARP_STATES; state++)
          {
            double place = get_middle (line, i) + (state - WARP_REACH) * half_step;
            double misfit = (it->reference[i] - it->other[find_probe (place)] - offset) / noise;

            costs[i][state] += it->weight
                               * (place < 0 || place > 1 ? WARP_UNPAIRED_COST
                                                         : MIN (misfit * misfit, WARP_MISFIT_COST));
          }
    }
}

/* Refines @line by dynamic time warping: finds the cheapest path through the cost matrix on which
 * the other run advances at between half and twice the speed that @line gives it. */
static FnlPairing
find_warp (const Search *self, const FnlPairing *line)
{
  double (*costs)[N_WARP_STATES] = g_malloc0_n (self->n_steps, sizeof *costs);
  guint8 sources[MAX_STEPS][N_WARP_STATES];
  double half_step = (line->places[1] - line->places[0]) / 2;
  FnlPairing warp = *line;
  int state = WARP_REACH;

  list_warp_costs (self, line, costs);

  for (int to = 0; to < N_WARP_STATES; to++)
    costs[0][to] += WARP_TURN_COST * ABS (to - WARP_REACH);

  for (guint i = 1; i < self->n_steps; i++)
    for (int to = 0; to < N_WARP_STATES; to++)
      {
        double least = INFINITY;

        sources[i][to] = to;

        for (int from = MAX (to - 2, 0); from <= MIN (to + 1, N_WARP_STATES - 1); from++)
          if (costs[i - 1][from] + WARP_TURN_COST * ABS (to - from) < least)
            {
              least = costs[i - 1][from] + WARP_TURN_COST * ABS (to - from);
              sources[i][to] = from;
            }

        costs[i][to] += least;
      }

  for (int last = 0; last < N_WARP_STATES; last++)
    if (costs[self->n_steps - 1][last] < costs[self->n_steps - 1][state])
      state = last;

  /* Trace the cheapest path back. Its offsets apply to the middles of steps, so each boundary
   * between two steps is moved by the mean of their offsets. */
  warp.places[self->n_steps] += (state - WARP_REACH) * half_step;

  for (guint i = self->n_steps; i-- > 0;)
    {
      int earlier = i > 0 ? sources[i][state] : state;

      warp.places[i] += ((state + earlier) / 2.0 - WARP_REACH) * half_step;
      state = earlier;
    }

  g_free (costs);

  return warp;
}

FnlPairing
fnl_pairing_find (const FnlSeriesPair *pairs, guint n_pairs)
{
  guint64 n_reference = pairs->reference->n_frames, n_other = pairs->other->n_frames;
  g_autofree Search *self = g_new (Search, 1);
  FnlPairing best, line, warp;
  Line ends;

  self->n_steps = MIN (MIN (n_reference, n_other), MAX_STEPS);
  self->length_ratio = (double) n_reference / (double) n_other;

  if (self->n_steps < MIN_STEPS)
    return FNL_PAIRING_SIDE_BY_SIDE;

  choose_landmarks (self, pairs, n_pairs);

  if (self->n_landmarks == 0)
    return FNL_PAIRING_SIDE_BY_SIDE;

  best = make_line (self, 0, 1);
  ends = find_line (self);
  line = make_line (self, ends.start, ends.end);

  if (is_better (self, &line, &best, get_line_price (self, ends.start, ends.end), LINE_LIKENESS))
    best = line;

  warp = find_warp (self, &best);

  return is_better (self, &warp, &best, WARP_PRICE, WARP_LIKENESS) ? warp : best;
}
