#include "config.h"

#include "fnl-compare-private.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "frames/fnl-frame-summary.h"
#include "frames/fnl-hitches.h"
#include "samples/fnl-stack-totals-private.h"
#include "samples/fnl-tick-margin.h"

#define N_BINS 48

static const struct
{
  const char *key;
  const char *title;
} verdicts[FNL_N_VERDICTS] = {
  { "noise", N_ ("within noise") },  { "small", N_ ("too small to matter") },
  { "unknown", N_ ("cannot tell") }, { "slower", N_ ("slower") },
  { "faster", N_ ("faster") },       { "higher", N_ ("higher") },
  { "lower", N_ ("lower") },
};

const char *
fnl_change_verdict_get_title (FnlChangeVerdict verdict)
{
  return _ (verdicts[verdict].title);
}

/* The mean calls and times per frame of a timer or function, over all runs of one side. */
typedef struct
{
  guint64 count; /* the total over all frames, not a mean */
  double calls;
  double exclusive;
  double inclusive;
} Usage;

static Usage
get_usage (const FnlSubjects *subjects, const FnlSubject *subject, FnlSide side)
{
  Usage totals = { 0 };
  double n_frames = 0;

  for (guint run = subjects->first_runs[side]; run < subjects->first_runs[side + 1]; run++)
    {
      totals.count += subject->runs[run].count;
      totals.exclusive += subject->runs[run].total;
      totals.inclusive += subject->runs[run].inclusive;
      n_frames += (double) subject->runs[run].values.n_frames;
    }

  n_frames = MAX (n_frames, 1);

  return (Usage){ totals.count, (double) totals.count / n_frames, totals.exclusive / n_frames,
                  totals.inclusive / n_frames };
}

/* The frame to show for @subject: the one with its highest value in the first FNL_AFTER run. If
 * that run lacks @subject, the first FNL_BEFORE run is used, provided both are in one session. */
static FnlItem
get_evidence (const FnlSubjects *subjects, const FnlSubject *subject)
{
  guint reference = subjects->first_runs[FNL_AFTER];
  guint run = subject->runs[reference].count > 0 ? reference : 0;

  if (subject->runs[run].count == 0
      || subjects->runs[run].session != subjects->runs[reference].session)
    return FNL_NO_ITEM;

  return fnl_item_of_range (FNL_ID_NONE, subject->runs[run].highest_frame);
}

static const char *
get_presence (const Usage *before, const Usage *after, gboolean for_people)
{
  if (before->calls == 0)
    return for_people ? _ ("added") : "added";

  if (after->calls == 0)
    return for_people ? _ ("removed") : "removed";

  return for_people ? NULL : "both";
}

#define SHARED_COLUMNS(type, suffix)                                                               \
  { "name", N_ ("Name"), FNL_COLUMN_TEXT }, { "change" suffix, N_ ("Change"), type },              \
      { "change_share", N_ ("Change %"), FNL_COLUMN_SHARE },                                       \
      { "verdict_text", N_ ("Verdict"), FNL_COLUMN_TEXT },                                         \
      { "before" suffix, N_ ("Before"), type }, { "after" suffix, N_ ("After"), type },            \
      { "verdict", "", FNL_COLUMN_TEXT }, { "presence", "", FNL_COLUMN_TEXT },                     \
  {                                                                                                \
    "p_value", "", FNL_COLUMN_NUMBER                                                               \
  }

static const FnlColumn stat_columns[] = { SHARED_COLUMNS (FNL_COLUMN_NUMBER, "") };

static const FnlColumn timer_columns[] = {
  SHARED_COLUMNS (FNL_COLUMN_DURATION, "_ns"),
  { "kind", N_ ("Kind"), FNL_COLUMN_TEXT },
  { "calls_before", N_ ("Calls Before"), FNL_COLUMN_NUMBER },
  { "calls_after", N_ ("Calls After"), FNL_COLUMN_NUMBER },
  { "per_call_before_ns", N_ ("Per Call Before"), FNL_COLUMN_DURATION },
  { "per_call_after_ns", N_ ("Per Call After"), FNL_COLUMN_DURATION },
  { "inclusive_change_ns", N_ ("Incl. Change"), FNL_COLUMN_DURATION },
};

static const FnlColumn function_columns[] = {
  SHARED_COLUMNS (FNL_COLUMN_DURATION, "_ns"),
  { "state", "", FNL_COLUMN_TEXT },
  { "state_text", N_ ("State"), FNL_COLUMN_TEXT },
  { "margin_ns", N_ ("Margin"), FNL_COLUMN_DURATION },
  { "samples_before", N_ ("Samples Before"), FNL_COLUMN_COUNT },
  { "samples_after", N_ ("Samples After"), FNL_COLUMN_COUNT },
};

static void
add_change (FnlFindings *findings,
            const FnlSubjects *subjects,
            const FnlChange *it,
            const FnlColumn *columns,
            guint n_columns)
{
  const FnlSubject *subject = it->subject;
  Usage before = get_usage (subjects, subject, FNL_BEFORE);
  Usage after = get_usage (subjects, subject, FNL_AFTER);
  gboolean is_function = columns == function_columns;

  /* Sampling may simply have missed a function on one side, so call it "added" or "removed" only
   * with enough samples and a large enough change. */
  gboolean is_presence_known = !is_function
                               || (before.count + after.count >= FNL_MIN_COMPARED_SAMPLES
                                   && fabs (it->change) > (double) subject->margin);
  g_autofree char *text =
      g_strjoin (", ", fnl_change_verdict_get_title (it->verdict),
                 is_presence_known ? get_presence (&before, &after, TRUE) : NULL, NULL);
  FnlCell cells[G_N_ELEMENTS (timer_columns)] = {
    FNL_CELL_TEXT (subject->name),
    FNL_CELL_NUMBER (it->change),
    FNL_CELL_NUMBER (it->change / fabs (it->means[FNL_BEFORE])),
    FNL_CELL_TEXT (text),
    FNL_CELL_NUMBER (it->means[FNL_BEFORE]),
    FNL_CELL_NUMBER (it->means[FNL_AFTER]),
    FNL_CELL_TEXT (verdicts[it->verdict].key),
    FNL_CELL_TEXT (get_presence (&before, &after, FALSE)),
    FNL_CELL_NUMBER (it->p_value),
    FNL_CELL_TEXT (subject->kind),
    FNL_CELL_NUMBER (before.calls),
    FNL_CELL_NUMBER (after.calls),
    FNL_CELL_NUMBER (before.exclusive / before.calls),
    FNL_CELL_NUMBER (after.exclusive / after.calls),
    FNL_CELL_NUMBER (after.inclusive - before.inclusive),
  };
  const FnlCell of_function[] = {
    FNL_CELL_TEXT (
        fnl_sample_state_get_title (subject->is_cost ? FNL_SAMPLES_RUNNING : FNL_SAMPLES_BLOCKED)),
    fnl_cell_of_margin (subject->margin),
    FNL_CELL_INTEGER (before.count),
    FNL_CELL_INTEGER (after.count),
  };

  /* For a sampled function, replace the last cells, in which its row differs from a timer's. */
  if (is_function)
    memcpy (cells + n_columns - G_N_ELEMENTS (of_function), of_function, sizeof of_function);

  if (before.calls + after.calls > 0)
    fnl_findings_add_cells (findings, get_evidence (subjects, subject), cells, n_columns);
}

static const FnlComparedRun *
get_reference (const FnlSubjects *subjects)
{
  return &subjects->runs[subjects->first_runs[FNL_AFTER]];
}

static FnlTable *
change_table_new (const FnlSubjects *subjects,
                  const GArray *changes,
                  const FnlColumn *columns,
                  guint n_columns)
{
  FnlFindings *findings = fnl_findings_new (get_reference (subjects)->session, columns, n_columns);

  for (guint i = 0; i < changes->len; i++)
    add_change (findings, subjects, &g_array_index (changes, FnlChange, i), columns, n_columns);

  return fnl_findings_free_to_table (findings);
}

static FnlTable *
frame_table_new (const FnlSummary summaries[FNL_N_SIDES], const FnlComparedRun *reference)
{
  static const FnlColumn columns[] = {
    { "title", N_ ("Frame Time"), FNL_COLUMN_TEXT },
    { "figure", "", FNL_COLUMN_TEXT },
    { "before_ns", N_ ("Before"), FNL_COLUMN_DURATION },
    { "after_ns", N_ ("After"), FNL_COLUMN_DURATION },
    { "change_ns", N_ ("Change"), FNL_COLUMN_DURATION },
    { "change_share", N_ ("Change %"), FNL_COLUMN_SHARE },
  };
  static const FnlFigure figures[] = { FNL_FIGURE_MEAN, FNL_FIGURE_MEDIAN, FNL_FIGURE_P95,
                                       FNL_FIGURE_P99, FNL_FIGURE_MAX };
  FnlSession *session = reference->session;
  FnlFindings *findings = fnl_findings_new (session, columns, G_N_ELEMENTS (columns));
  guint64 worst = fnl_frames_find_longest (session, reference->range);

  for (gsize i = 0; i < G_N_ELEMENTS (figures); i++)
    {
      double before = fnl_summary_get_figure (&summaries[FNL_BEFORE], figures[i]);
      double after = fnl_summary_get_figure (&summaries[FNL_AFTER], figures[i]);
      FnlItem evidence =
          figures[i] == FNL_FIGURE_MAX ? fnl_item_of_frame (session, worst) : FNL_NO_ITEM;

      fnl_findings_add (findings, evidence, FNL_CELL_TEXT (fnl_figure_get_title (figures[i])),
                        FNL_CELL_TEXT (fnl_figure_get_key (figures[i])), FNL_CELL_NUMBER (before),
                        FNL_CELL_NUMBER (after), FNL_CELL_NUMBER (after - before),
                        FNL_CELL_NUMBER (after / before - 1));
    }

  return fnl_findings_free_to_table (findings);
}

static void
compare_frames (FnlComparison *self, const FnlSubjects *subjects)
{
  FnlTime hitch_threshold = fnl_hitches_get_threshold (subjects->runs->session,
                                                       subjects->runs->range, FNL_DEFAULT_BUDGET);
  FnlSummary summaries[FNL_N_SIDES];
  const FnlSummary *before = &summaries[FNL_BEFORE], *after = &summaries[FNL_AFTER];
  GArray *lengths[FNL_N_SIDES];

  for (FnlSide side = 0; side < FNL_N_SIDES; side++)
    {
      lengths[side] = g_array_new (FALSE, FALSE, sizeof (FnlTime));

      for (guint run = subjects->first_runs[side]; run < subjects->first_runs[side + 1]; run++)
        g_array_append_vals (lengths[side], subjects->runs[run].lengths->data,
                             subjects->runs[run].lengths->len);

      summaries[side] =
          fnl_summary_of_values ((FnlTime *) lengths[side]->data, lengths[side]->len, 0);
    }

  for (FnlSide side = 0; side < FNL_N_SIDES; side++)
    {
      self->n_frames[side] = lengths[side]->len;
      self->histograms[side] =
          fnl_histogram_new (MIN (before->min, after->min), MAX (before->max, after->max), N_BINS);

      for (guint i = 0; i < lengths[side]->len; i++)
        {
          FnlTime length = g_array_index (lengths[side], FnlTime, i);

          fnl_histogram_add (self->histograms[side], length, 1);
          self->n_hitches[side] += length > hitch_threshold;
        }

      g_array_unref (lengths[side]);
    }

  self->frames = frame_table_new (summaries, get_reference (subjects));
}

/* Judges the sampled functions like timers, but separately, so that the outcome of the comparison
 * is the same whether or not the runs were sampled. */
static void
judge_functions (FnlJudgement *judgement,
                 const FnlSubjects *subjects,
                 double threshold,
                 GCancellable *cancellable)
{
  g_autoptr (GPtrArray) no_stats = g_ptr_array_new ();
  FnlSubjects functions = *subjects;

  functions.timers = subjects->functions;
  functions.stats = no_stats;
  fnl_judgement_init (judgement, &functions, threshold, cancellable);
}

FnlComparison *
fnl_comparison_new (const FnlCompareQuery *query, GCancellable *cancellable, GError **error)
{
  g_auto (FnlSubjects) subjects = { 0 };
  g_auto (FnlJudgement) judgement = { 0 };
  g_auto (FnlJudgement) of_functions = { 0 };
  FnlComparison *self;

  g_return_val_if_fail (query->n_runs[FNL_BEFORE] > 0 && query->n_runs[FNL_AFTER] > 0, NULL);

  if (!fnl_subjects_init (&subjects, query, cancellable, error))
    return NULL;

  fnl_judgement_init (&judgement, &subjects, query->threshold, cancellable);
  judge_functions (&of_functions, &subjects, query->threshold, cancellable);

  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;

  self = g_new0 (FnlComparison, 1);
  self->n_paired_frames =
      (guint64) get_reference (&subjects)->lengths->len * subjects.n_cells / subjects.n_grid_cells;
  self->timers =
      change_table_new (&subjects, judgement.timers, timer_columns, G_N_ELEMENTS (timer_columns));
  self->stats =
      change_table_new (&subjects, judgement.stats, stat_columns, G_N_ELEMENTS (stat_columns));
  self->functions = change_table_new (&subjects, of_functions.timers, function_columns,
                                      G_N_ELEMENTS (function_columns));
  compare_frames (self, &subjects);
  fnl_comparison_conclude (self, &subjects, &judgement, of_functions.timers);

  return self;
}

void
fnl_comparison_free (FnlComparison *self)
{
  for (FnlSide side = 0; side < FNL_N_SIDES; side++)
    fnl_histogram_free (self->histograms[side]);

  fnl_table_unref (self->frames);
  fnl_table_unref (self->timers);
  fnl_table_unref (self->functions);
  fnl_table_unref (self->stats);
  g_free (self->verdict);
  g_free (self);
}

FnlChangeVerdict
fnl_change_table_get_verdict (const FnlTable *table, guint row)
{
  FnlChangeVerdict verdict = 0;

  while (!g_str_equal (verdicts[verdict].key,
                       fnl_table_get_cell (table, row, FNL_CHANGE_COLUMN_VERDICT).text))
    verdict++;

  return verdict;
}
