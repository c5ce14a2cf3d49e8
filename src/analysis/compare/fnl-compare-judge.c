/* Decides whether the frame time, and each timer and stat, changed by more than noise. */

#include "config.h"

#include <math.h>

#include "fnl-basics.h"
#include "fnl-compare-private.h"
#include "fnl-parallel.h"

/* The accepted chance that noise alone makes a comparison report anything as slower or faster. */
#define FALSE_ALARM_RATE 0.04

/* How FALSE_ALARM_RATE is split between the estimators. FNL_ESTIMATOR_TYPICAL gets the most, since
 * most slowdowns affect most frames. */
static const double estimator_shares[FNL_N_ESTIMATORS] = {
  [FNL_ESTIMATOR_TYPICAL] = 0.7,
  [FNL_ESTIMATOR_MEAN] = 0.15,
  [FNL_ESTIMATOR_STRETCH] = 0.15,
};

/* A relative change this large is never dismissed as noise. */
#define LARGE_CHANGE 0.1

/* The frame time's verdict is "cannot tell" if noise could hide a relative slowdown this large. */
#define LARGEST_HIDDEN_CHANGE 0.2

/* Thresholds for a timer's change, as shares of the mean frame time. A change below
 * LEAST_SHARE_OF_FRAME is not reported. A large but statistically unsure one makes the comparison
 * undecided from DOUBTFUL_SHARE_OF_FRAME on if most frames show it, and from
 * DOUBTFUL_SHARE_FROM_SPIKES on if it comes from a few spikes. */
#define LEAST_SHARE_OF_FRAME 0.001
#define DOUBTFUL_SHARE_OF_FRAME 0.01
#define DOUBTFUL_SHARE_FROM_SPIKES 0.03

/* Noise common to all timers is subtracted only if there are MIN_SHARING_TIMERS costly timers to
 * measure it from. If their common change has a p-value of SHARED_CHANGE_P_VALUE or less, it is
 * real and is kept. */
#define MIN_SHARING_TIMERS 3
#define SHARED_CHANGE_P_VALUE 0.005

/* A few runs tell little about one timer's run-to-run variance, so it borrows degrees of freedom
 * from the other timers, unless its variance is over UNUSUAL_VARIANCE times the expected one. */
#define MAX_BORROWED_DEGREES 8
#define UNUSUAL_VARIANCE 4

/* Frames of a new run that match nothing in the baseline are suspicious if they are UNPAIRED_RATIO
 * times as long as the frames in the slowest of N_PARTS equal parts of the baseline. */
#define UNPAIRED_RATIO 1.5
#define N_PARTS 32

/* A timer is blamed for new slow frames if it accounts for this share of their added time. */
#define LEAST_BLAME 0.25

typedef struct
{
  FnlChange change;
  FnlEstimate estimates[FNL_N_ESTIMATORS]; /* judge_case() adds run-to-run noise to them */

  /* The variances of the typical and the mean change that come from run-to-run differences. */
  double typical_between;
  double mean_between;
  double size; /* the magnitude of the change, used as the sort key */
} Case;

typedef struct
{
  const FnlSubjects *subjects;
  double threshold;
  GCancellable *cancellable;
  gboolean has_too_few_frames;

  Case *cases; /* one for the frame time, then one for each timer, then one for each stat */
  guint n_cases;

  /* How much run-to-run variance usually exceeds the variance within a run. It is the median over
   * the timers that take much of a frame. */
  double usual_between;
  guint borrowed_degrees;
} Trial;

/* Rounds off the error of running totals, so that a mean of whole numbers stays whole. */
static double
round_mean (double mean)
{
  int exponent;
  double fraction = frexp (mean, &exponent);

  return ldexp (round (ldexp (fraction, 40)), exponent - 40);
}

/* Sets each of @cells to the mean of @subject in that part of the game, averaged over the runs of
 * @side. Returns the mean of all cells. */
static double
read_side (const FnlSubjects *subjects, const FnlSubject *subject, FnlSide side, double *cells)
{
  guint n_runs = fnl_subjects_count_runs (subjects, side);
  double total = 0;

  memset (cells, 0, subjects->n_cells * sizeof *cells);

  for (guint run = subjects->first_runs[side]; run < subjects->first_runs[side + 1]; run++)
    {
      double own[FNL_MAX_CELLS];

      fnl_subjects_read_cells (subjects, subject, run, own);

      for (guint i = 0; i < subjects->n_cells; i++)
        {
          cells[i] += own[i] / n_runs;
          total += own[i];
        }
    }

  return round_mean (total / (n_runs * subjects->n_cells));
}

static guint
count_degrees_between (const FnlSubjects *subjects)
{
  return subjects->n_runs - FNL_N_SIDES;
}

/* The pooled variance of the runs around their side's average, as in Student's t-test. */
static double
get_variance_between (const FnlSubjects *subjects,
                      const FnlSubject *subject,
                      double averages[FNL_N_SIDES][FNL_MAX_CELLS],
                      FnlEstimator estimator)
{
  double squares = 0, weight = 0;

  for (FnlSide side = 0; side < FNL_N_SIDES; side++)
    {
      guint n_runs = fnl_subjects_count_runs (subjects, side);
      double sum = 0;

      for (guint run = subjects->first_runs[side]; run < subjects->first_runs[side + 1]; run++)
        {
          double cells[FNL_MAX_CELLS];
          double offset;

          fnl_subjects_read_cells (subjects, subject, run, cells);
          offset = fnl_estimate_change (estimator, averages[side], cells, subjects->n_cells).change;
          sum += offset;
          squares += offset * offset;
        }

      squares -= sum * sum / n_runs;
      weight += 1.0 / n_runs;
    }

  return MAX (squares, 0) / count_degrees_between (subjects) * weight;
}

static void
measure_case (gsize index, guint worker, gpointer data)
{
  const Trial *trial = data;
  const FnlSubjects *subjects = trial->subjects;
  Case *self = &trial->cases[index];
  FnlChange *change = &self->change;
  double cells[FNL_N_SIDES][FNL_MAX_CELLS];

  if (g_cancellable_is_cancelled (trial->cancellable))
    return;

  for (FnlSide side = 0; side < FNL_N_SIDES; side++)
    change->means[side] = read_side (subjects, change->subject, side, cells[side]);

  change->change = change->means[FNL_AFTER] - change->means[FNL_BEFORE];

  if (trial->has_too_few_frames || !isfinite (change->change))
    return;

  for (FnlEstimator estimator = 0; estimator < FNL_N_ESTIMATORS; estimator++)
    self->estimates[estimator] =
        fnl_estimate_change (estimator, cells[FNL_BEFORE], cells[FNL_AFTER], subjects->n_cells);

  if (count_degrees_between (subjects) > 0)
    {
      self->typical_between =
          get_variance_between (subjects, change->subject, cells, FNL_ESTIMATOR_TYPICAL);
      self->mean_between =
          get_variance_between (subjects, change->subject, cells, FNL_ESTIMATOR_MEAN);
    }
}

static double
get_mean_frame (const Trial *self)
{
  return self->cases[0].change.means[FNL_BEFORE];
}

static gboolean
is_weighty (const Trial *trial, const Case *timer)
{
  return timer->change.means[FNL_BEFORE] >= DOUBTFUL_SHARE_OF_FRAME * get_mean_frame (trial);
}

/* Subtracts the noise that all timers share, as when the machine is busy for a while, so that one
 * timer's change shows more clearly. That noise is taken to be the median change of the costly
 * timers in each part of the run. */
static void
remove_shared_noise (const Trial *self)
{
  guint n_cells = self->subjects->n_cells;
  g_autoptr (GPtrArray) timers = g_ptr_array_new ();
  g_autofree double *proportions = NULL, *column = NULL;
  double shared[FNL_MAX_CELLS];
  FnlEstimate shared_change;

  for (Case *it = self->cases + 1; it <= self->cases + self->subjects->timers->len; it++)
    if (is_weighty (self, it) && it->change.subject->is_cost)
      g_ptr_array_add (timers, it);

  if (timers->len < MIN_SHARING_TIMERS)
    return;

  proportions = g_new (double, n_cells *(gsize) timers->len);
  column = g_new (double, timers->len);

  for (gsize i = 0; i < timers->len; i++)
    {
      double cells[FNL_N_SIDES][FNL_MAX_CELLS];

      for (FnlSide side = 0; side < FNL_N_SIDES; side++)
        read_side (self->subjects, ((Case *) timers->pdata[i])->change.subject, side, cells[side]);

      for (guint cell = 0; cell < n_cells; cell++)
        proportions[i * n_cells + cell] =
            fnl_get_proportion (cells[FNL_BEFORE][cell], cells[FNL_AFTER][cell]);
    }

  for (guint cell = 0; cell < n_cells; cell++)
    {
      for (gsize i = 0; i < timers->len; i++)
        column[i] = proportions[i * n_cells + cell];

      shared[cell] = fnl_select_median (column, timers->len);
    }

  shared_change = fnl_estimate_typical (shared, NULL, n_cells);

  if (fnl_estimate_get_p_value (&shared_change) <= SHARED_CHANGE_P_VALUE)
    return;

  for (gsize i = 0; i < timers->len; i++)
    ((Case *) timers->pdata[i])->estimates[FNL_ESTIMATOR_TYPICAL] =
        fnl_estimate_typical (&proportions[i * n_cells], shared, n_cells);
}

static void
pool_noise_between (Trial *self)
{
  guint degrees = count_degrees_between (self->subjects);
  g_autoptr (GArray) excesses = g_array_new (FALSE, FALSE, sizeof (double));

  for (const Case *it = self->cases + 1; it <= self->cases + self->subjects->timers->len; it++)
    if (is_weighty (self, it))
      {
        /* Correct for the median of a sample variance being below its mean (Wilson and
         * Hilferty). */
        double excess = it->typical_between / pow (1 - 2.0 / (9 * degrees), 3)
                        - it->estimates[FNL_ESTIMATOR_TYPICAL].variance;

        g_array_append_val (excesses, excess);
      }

  if (excesses->len < 2)
    return;

  self->usual_between = fmax (fnl_select_median ((double *) excesses->data, excesses->len), 0);
  self->borrowed_degrees = MIN ((excesses->len - 1) * degrees, MAX_BORROWED_DEGREES);
}

/* Adds run-to-run noise to an estimate. A whole run may be slower because the machine was, which
 * the noise within that run cannot show. */
static FnlEstimate
add_noise_between (const Trial *trial, const Case *self, FnlEstimator estimator)
{
  const double *means = self->change.means;
  gboolean is_mean = estimator == FNL_ESTIMATOR_MEAN;
  double unit = is_mean ? (fabs (means[FNL_BEFORE]) + fabs (means[FNL_AFTER])) / 2 : 1;
  double own = is_mean ? self->mean_between : self->typical_between;
  FnlEstimate estimate = self->estimates[estimator];
  double expected = estimate.variance + trial->usual_between * unit * unit;

  /* Also use the run-to-run variance of the mean, since the variance of the typical change does not
   * show that a single run had a slow stretch. */
  if (estimator == FNL_ESTIMATOR_STRETCH && self->change.change != 0)
    own = fmax (own, self->mean_between * pow (estimate.change / self->change.change, 2));

  estimate.variance = fmax (own, expected);
  estimate.degrees = count_degrees_between (trial->subjects)
                     + (own <= UNUSUAL_VARIANCE * expected ? trial->borrowed_degrees : 0);

  return estimate;
}

/* Converts a result of fnl_get_proportion() to the change as a share of the earlier value. */
static double
get_share (double proportion)
{
  return 2 * proportion / (2 - MIN (proportion, 1.99));
}

/* The lowest of the estimators' p-values, each divided by its entry in estimator_shares (a weighted
 * Bonferroni correction). */
static double
find_p_value (const Trial *trial, const Case *self, gboolean *is_only_typical)
{
  double least = 1;

  *is_only_typical = TRUE;

  for (FnlEstimator estimator = 0; estimator < FNL_N_ESTIMATORS; estimator++)
    if (self->estimates[estimator].change * self->change.change > 0)
      {
        double p_value =
            fnl_estimate_get_p_value (&self->estimates[estimator]) / estimator_shares[estimator];

        least = fmin (least, p_value);
        *is_only_typical &=
            estimator == FNL_ESTIMATOR_TYPICAL || p_value > FALSE_ALARM_RATE / trial->n_cases;
      }

  return least;
}

/* Sets the verdict on one timer, stat or the frame time. For a timer, @frame is the mean frame
 * time; otherwise it is 0. */
static void
judge_case (const Trial *trial, Case *self, double frame)
{
  FnlChange *change = &self->change;
  double size = fabs (change->change), base = fabs (change->means[FNL_BEFORE]);
  double typical = get_share (self->estimates[FNL_ESTIMATOR_TYPICAL].change);
  double large = MAX (LARGE_CHANGE, trial->threshold);
  gboolean is_only_typical;

  if (trial->has_too_few_frames || !isfinite (size))
    {
      change->p_value = NAN;
      change->verdict = FNL_VERDICT_UNKNOWN;
      return;
    }

  for (FnlEstimator estimator = 0;
       estimator < FNL_N_ESTIMATORS && count_degrees_between (trial->subjects) > 0; estimator++)
    self->estimates[estimator] = add_noise_between (trial, self, estimator);

  change->p_value = find_p_value (trial, self, &is_only_typical);
  typical = typical * change->change > 0 ? fabs (typical) : 0;

  /* Bonferroni's correction: some of the many timers would otherwise stand out by chance. */
  if (change->p_value <= FALSE_ALARM_RATE / trial->n_cases
      && size > MAX (LEAST_SHARE_OF_FRAME * frame, trial->threshold * base)
      && (!is_only_typical || typical > trial->threshold))
    change->verdict = size <= (double) change->subject->margin
                          ? FNL_VERDICT_UNKNOWN
                          : (change->subject->is_cost ? FNL_VERDICT_SLOWER : FNL_VERDICT_HIGHER)
                                + (change->change < 0);
  else if (size > trial->threshold * base
           && ((typical >= large && size >= DOUBTFUL_SHARE_OF_FRAME * frame)
               || (size >= large * base && size >= DOUBTFUL_SHARE_FROM_SPIKES * frame)))
    change->verdict = FNL_VERDICT_UNKNOWN;
  else if (change->p_value <= FALSE_ALARM_RATE / trial->n_cases
           || (size > 0 && size >= LARGE_CHANGE * base))
    change->verdict = FNL_VERDICT_SMALL;
  else
    change->verdict = FNL_VERDICT_NOISE;
}

/* Judges the frame time. Returns whether a large slowdown can neither be shown nor ruled out. */
static gboolean
judge_frame (const Trial *trial, Case *self)
{
  const FnlEstimate *typical = &self->estimates[FNL_ESTIMATOR_TYPICAL];

  judge_case (trial, self, 0);

  if (self->change.verdict <= FNL_VERDICT_UNKNOWN
      && typical->change + 2 * sqrt (typical->variance)
             > MAX (LARGEST_HIDDEN_CHANGE, trial->threshold))
    {
      self->change.verdict = FNL_VERDICT_UNKNOWN;
      return TRUE;
    }

  return self->change.verdict == FNL_VERDICT_UNKNOWN && self->change.change > 0;
}

/* Compares the slow frames of the new runs with the baseline's. A new run is worse only if it is
 * worse than every baseline run, and the result is "worse" only if most new runs are. */
static FnlTailChange
judge_tail (const FnlSubjects *subjects, double threshold)
{
  FnlTailChange worst = { FNL_TAIL_SAME };
  guint counts[FNL_TAIL_WORSE + 1] = { 0 };
  guint n_after = fnl_subjects_count_runs (subjects, FNL_AFTER);

  for (guint after = subjects->first_runs[FNL_AFTER]; after < subjects->n_runs; after++)
    {
      FnlTailChange mildest = { FNL_TAIL_WORSE };

      for (guint before = 0; before < subjects->first_runs[FNL_AFTER]; before++)
        {
          FnlTailChange change = fnl_slow_frames_compare (
              &subjects->runs[before].slow_frames,
              fnl_subjects_get_paired_stretch (subjects, before),
              &subjects->runs[after].slow_frames, fnl_subjects_get_paired_stretch (subjects, after),
              threshold);

          mildest = change.verdict <= mildest.verdict ? change : mildest;
        }

      counts[mildest.verdict]++;
      worst = mildest.verdict > worst.verdict ? mildest : worst;
    }

  if (worst.verdict == FNL_TAIL_WORSE && 2 * counts[FNL_TAIL_WORSE] <= n_after)
    worst.verdict = FNL_TAIL_UNDECIDED;
  else if (worst.verdict == FNL_TAIL_UNDECIDED && 2 * counts[FNL_TAIL_UNDECIDED] < n_after)
    worst.verdict = FNL_TAIL_SAME;

  return worst;
}

/* How much the excess time of @subject in slow frames grew from the baseline to the new runs,
 * averaged over all frames. */
static double
get_tail_growth (const FnlSubjects *subjects, const FnlSubject *subject)
{
  double growth = 0;

  for (guint run = 0; run < subjects->n_runs; run++)
    {
      const FnlSlowFrames *frames = &subjects->runs[run].slow_frames;
      const FnlMeasurement *it = &subject->runs[run];
      FnlSide side = run < subjects->first_runs[FNL_AFTER] ? FNL_BEFORE : FNL_AFTER;
      double usual =
          (it->total - it->in_slow_frames) / (double) (frames->n_frames - frames->n_slow);
      double excess = it->in_slow_frames - usual * (double) frames->n_slow;

      growth += (side == FNL_AFTER ? excess : -excess) / (double) frames->n_frames
                / fnl_subjects_count_runs (subjects, side);
    }

  return growth;
}

static void
blame_tail (const Trial *trial, FnlTailVerdict verdict)
{
  const FnlSubjects *subjects = trial->subjects;
  double least = LEAST_BLAME * fmax (get_tail_growth (subjects, subjects->frame), 0);

  for (Case *it = trial->cases + 1; it <= trial->cases + subjects->timers->len; it++)
    if (least > 0 && get_tail_growth (subjects, it->change.subject) >= least)
      {
        it->change.is_in_tail = TRUE;
        it->change.is_only_in_tail =
            it->change.change <= trial->threshold * it->change.means[FNL_BEFORE];

        if (verdict == FNL_TAIL_WORSE)
          it->change.verdict =
              it->change.subject->is_cost ? FNL_VERDICT_SLOWER : FNL_VERDICT_HIGHER;
        else
          it->change.verdict = MAX (it->change.verdict, FNL_VERDICT_UNKNOWN);
      }
}

/* Checks the frames at either end of the new runs that match nothing in the baseline. They may show
 * a part of the game that the baseline lacks, or one that got too slow to be matched. Returns their
 * mean length if it is suspiciously long, and otherwise 0. */
static double
find_slow_unpaired_frames (const Trial *trial)
{
  const FnlSubjects *subjects = trial->subjects;
  double slowest_before = 0, slowest_after = 0;

  for (guint run = 0; run < subjects->n_runs; run++)
    {
      FnlRunPart paired = fnl_subjects_get_paired_stretch (subjects, run);
      FnlRunPart ends[] = { { 0, paired.from }, { paired.to, 1 } };
      FnlRunningTotal total;

      fnl_running_total_init (&total, &subjects->frame->runs[run].values);

      for (guint i = 0; run < subjects->first_runs[FNL_AFTER] && i < N_PARTS; i++)
        slowest_before =
            fmax (slowest_before,
                  fnl_running_total_get_mean (&total, (double) i / N_PARTS, (i + 1.0) / N_PARTS));

      for (gsize i = 0; run >= subjects->first_runs[FNL_AFTER] && i < G_N_ELEMENTS (ends); i++)
        {
          double mean = fnl_running_total_get_mean (&total, ends[i].from, ends[i].to);

          if (mean > MAX (UNPAIRED_RATIO, 1 + trial->threshold) * slowest_before
              && (mean - slowest_before) * (ends[i].to - ends[i].from)
                     > trial->threshold * get_mean_frame (trial))
            slowest_after = fmax (slowest_after, mean);
        }
    }

  return slowest_after;
}

static int
compare_cases (gconstpointer a, gconstpointer b)
{
  const Case *first = a, *second = b;
  const FnlSubject *a_subject = first->change.subject, *b_subject = second->change.subject;
  int order = FNL_COMPARE (second->change.verdict >= FNL_VERDICT_UNKNOWN,
                           first->change.verdict >= FNL_VERDICT_UNKNOWN);

  /* Work sorts before waits, since a wait grows with the work it waits for and would hide it. */
  if (order == 0)
    order = FNL_COMPARE (b_subject->is_cost, a_subject->is_cost);
  if (order == 0)
    order = FNL_COMPARE (second->size, first->size);
  if (order == 0)
    order = strcmp (a_subject->name, b_subject->name);

  return order != 0 ? order : strcmp (a_subject->kind, b_subject->kind);
}

/* Sorts @cases and returns their FnlChanges. @in_proportion ranks by relative change, for stats,
 * whose units differ. A frame log's total for a thread or the GPU counts half, so that the timer
 * that caused its change ranks above it. */
static GArray *
rank_changes (Case *cases, guint n_cases, gboolean in_proportion)
{
  GArray *changes = g_array_new (FALSE, FALSE, sizeof (FnlChange));

  for (Case *it = cases; it < cases + n_cases; it++)
    it->size = fabs (in_proportion ? fnl_get_proportion (it->change.means[FNL_BEFORE],
                                                         it->change.means[FNL_AFTER])
                                   : it->change.change / (it->change.subject->is_total ? 2 : 1));

  qsort (cases, n_cases, sizeof *cases, compare_cases);

  for (const Case *it = cases; it < cases + n_cases; it++)
    g_array_append_val (changes, it->change);

  return changes;
}

void
fnl_judgement_init (FnlJudgement *self,
                    const FnlSubjects *subjects,
                    double threshold,
                    GCancellable *cancellable)
{
  guint n_timers = subjects->timers->len, n_stats = subjects->stats->len;
  g_autofree Case *cases = g_new0 (Case, 1 + n_timers + n_stats);
  Case *timers = cases + 1, *stats = timers + n_timers;
  Trial trial = {
    subjects,       threshold,
    cancellable,    .has_too_few_frames = subjects->n_grid_cells < FNL_MIN_COMPARED_FRAMES,
    .cases = cases, .n_cases = 1 + n_timers + n_stats
  };

  cases->change.subject = subjects->frame;

  for (guint i = 0; i < n_timers; i++)
    timers[i].change.subject = subjects->timers->pdata[i];

  for (guint i = 0; i < n_stats; i++)
    stats[i].change.subject = subjects->stats->pdata[i];

  fnl_parallel_for (trial.n_cases, measure_case, &trial);
  *self = (FnlJudgement){ .has_too_few_frames = trial.has_too_few_frames };

  if (g_cancellable_is_cancelled (cancellable))
    return;

  if (count_degrees_between (subjects) > 0)
    pool_noise_between (&trial);
  else if (!trial.has_too_few_frames)
    remove_shared_noise (&trial);

  self->frame_may_be_slower = judge_frame (&trial, cases);

  for (Case *it = timers; it < cases + trial.n_cases; it++)
    judge_case (&trial, it, it < stats ? get_mean_frame (&trial) : 0);

  self->tail = judge_tail (subjects, threshold);

  /* If the mean frame got slower, do not also report that the run's slowest part got slower. */
  if (self->tail.kind == FNL_TAIL_SLOWEST_PART && cases->change.verdict == FNL_VERDICT_SLOWER)
    self->tail.verdict = FNL_TAIL_SAME;

  if (self->tail.verdict != FNL_TAIL_SAME && self->tail.kind != FNL_TAIL_SLOWEST_PART)
    blame_tail (&trial, self->tail.verdict);

  /* New hitches add so much noise that the mean frame time fails its significance test. But the
   * hitches are known to be real, so the growth of the mean is reported as real too. */
  if (self->tail.verdict == FNL_TAIL_WORSE && self->tail.kind != FNL_TAIL_SLOWEST_PART
      && cases->change.change > threshold * get_mean_frame (&trial))
    cases->change.verdict = FNL_VERDICT_SLOWER;

  self->unpaired_length = find_slow_unpaired_frames (&trial);
  self->frame = cases->change;
  self->timers = rank_changes (timers, n_timers, FALSE);
  self->stats = rank_changes (stats, n_stats, TRUE);
}

void
fnl_judgement_clear (FnlJudgement *self)
{
  g_clear_pointer (&self->timers, g_array_unref);
  g_clear_pointer (&self->stats, g_array_unref);
}
