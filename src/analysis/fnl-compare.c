#include "config.h"

#include "fnl-compare-private.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "fnl-error.h"
#include "fnl-frame-summary.h"
#include "fnl-rows-private.h"

/* The chance that noise alone marks anything in a whole comparison. */
#define FALSE_ALARM_RATE 0.02

/* A timer's change must also be at least this share of the mean frame. */
#define LEAST_SHARE_OF_FRAME 0.001

#define N_BINS 48

static const struct
{
  const char *key;
  const char *title;
} verdicts[FNL_N_VERDICTS] = {
  { "noise", N_ ("within noise") },
  { "small", N_ ("too small to matter") },
  { "unknown", N_ ("too few frames") },
  { "slower", N_ ("slower") },
  { "faster", N_ ("faster") },
  { "higher", N_ ("higher") },
  { "lower", N_ ("lower") },
};

typedef struct
{
  const FnlSubject *subject;
  double means[FNL_N_SIDES];
  double change;
  double size; /* what it is ranked by */
  double p_value;
  FnlChangeVerdict verdict;
} Change;

typedef struct
{
  const FnlCompareQuery *query;
  double highest_p_value;
  double least_change;
} Standard;

static Change
judge (const FnlSubject *subject, const Standard *standard)
{
  const FnlBlocks *before = &subject->sides[FNL_BEFORE].values,
                  *after = &subject->sides[FNL_AFTER].values;
  Change self = { subject, { fnl_blocks_get_mean (before), fnl_blocks_get_mean (after) } };

  self.change = self.means[FNL_AFTER] - self.means[FNL_BEFORE];
  self.size = fabs (self.change);
  self.p_value = fnl_blocks_get_p_value (before, after);

  if (isnan (self.p_value))
    self.verdict = FNL_VERDICT_UNKNOWN;
  else if (self.p_value > standard->highest_p_value)
    self.verdict = FNL_VERDICT_NOISE;
  else if (self.size <= MAX (standard->least_change,
                             standard->query->threshold * fabs (self.means[FNL_BEFORE])))
    self.verdict = FNL_VERDICT_SMALL;
  else
    self.verdict = (subject->is_cost ? FNL_VERDICT_SLOWER : FNL_VERDICT_HIGHER) + (self.change < 0);

  return self;
}

static int
compare_changes (gconstpointer a, gconstpointer b)
{
  const Change *first = a, *second = b;
  int order =
      FNL_COMPARE (second->verdict >= FNL_VERDICT_SLOWER, first->verdict >= FNL_VERDICT_SLOWER);

  /* A wait grows with the work that it waits for, and must not hide that. */
  order = order != 0 ? order : FNL_COMPARE (second->subject->is_cost, first->subject->is_cost);
  order = order != 0 ? order : FNL_COMPARE (second->size, first->size);

  return order != 0 ? order : strcmp (first->subject->name, second->subject->name);
}

/* Stats have units of their own, so they are ranked by their change in proportion. */
static GArray *
list_changes (const GPtrArray *subjects, const Standard *standard, gboolean in_proportion)
{
  GArray *changes = g_array_new (FALSE, FALSE, sizeof (Change));

  for (guint i = 0; i < subjects->len; i++)
    {
      Change change = judge (subjects->pdata[i], standard);

      if (in_proportion && change.size > 0)
        change.size /= MAX (fabs (change.means[FNL_BEFORE]), fabs (change.means[FNL_AFTER]));

      if (change.subject->sides[FNL_BEFORE].count + change.subject->sides[FNL_AFTER].count > 0)
        g_array_append_val (changes, change);
    }

  g_array_sort (changes, compare_changes);

  return changes;
}

/* The frame with the most of it. */
static FnlEvidence
get_evidence (const FnlSubject *subject, const FnlCompareQuery *query)
{
  FnlSide side = subject->sides[FNL_AFTER].count > 0 ? FNL_AFTER : FNL_BEFORE;

  if (query->sessions[side] != query->sessions[FNL_AFTER])
    return FNL_NO_EVIDENCE;

  return fnl_evidence_of_range (FNL_ID_NONE, subject->sides[side].highest_frame);
}

static const char *
get_presence (const FnlSubject *subject, gboolean for_people)
{
  if (subject->sides[FNL_BEFORE].count == 0)
    return for_people ? _ ("added") : "added";

  if (subject->sides[FNL_AFTER].count == 0)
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

static double
get_per_frame (const FnlMeasurement *side, double total)
{
  return side->values.n_frames > 0 ? total / (double) side->values.n_frames : 0;
}

static void
add_change (FnlFindings *findings, const Change *it, guint n_columns, const FnlCompareQuery *query)
{
  const FnlSubject *subject = it->subject;
  const FnlMeasurement *before = &subject->sides[FNL_BEFORE], *after = &subject->sides[FNL_AFTER];
  double calls[] = { get_per_frame (before, (double) before->count),
                     get_per_frame (after, (double) after->count) };
  g_autofree char *text =
      g_strjoin (", ", _ (verdicts[it->verdict].title), get_presence (subject, TRUE), NULL);
  const FnlCell cells[G_N_ELEMENTS (timer_columns)] = {
    FNL_CELL_TEXT (subject->name),
    FNL_CELL_NUMBER (it->change),
    FNL_CELL_NUMBER (it->change / fabs (it->means[FNL_BEFORE])),
    FNL_CELL_TEXT (text),
    FNL_CELL_NUMBER (it->means[FNL_BEFORE]),
    FNL_CELL_NUMBER (it->means[FNL_AFTER]),
    FNL_CELL_TEXT (verdicts[it->verdict].key),
    FNL_CELL_TEXT (get_presence (subject, FALSE)),
    FNL_CELL_NUMBER (it->p_value),
    FNL_CELL_TEXT (subject->kind),
    FNL_CELL_NUMBER (calls[FNL_BEFORE]),
    FNL_CELL_NUMBER (calls[FNL_AFTER]),
    FNL_CELL_NUMBER (it->means[FNL_BEFORE] / calls[FNL_BEFORE]),
    FNL_CELL_NUMBER (it->means[FNL_AFTER] / calls[FNL_AFTER]),
    FNL_CELL_NUMBER (get_per_frame (after, after->inclusive)
                     - get_per_frame (before, before->inclusive)),
  };

  fnl_findings_add_cells (findings, get_evidence (subject, query), cells, n_columns);
}

static FnlTable *
change_table_new (const GArray *changes,
                  const FnlColumn *columns,
                  guint n_columns,
                  const FnlCompareQuery *query)
{
  FnlFindings *findings = fnl_findings_new (query->sessions[FNL_AFTER], columns, n_columns);

  for (guint i = 0; i < changes->len; i++)
    add_change (findings, &g_array_index (changes, Change, i), n_columns, query);

  return fnl_findings_free_to_table (findings);
}

static FnlTable *
frame_table_new (const FnlFrameSummary summaries[FNL_N_SIDES], FnlSession *session)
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
  FnlFindings *findings = fnl_findings_new (session, columns, G_N_ELEMENTS (columns));

  for (gsize i = 0; i < G_N_ELEMENTS (figures); i++)
    {
      double before = fnl_summary_get_figure (&summaries[FNL_BEFORE].lengths, figures[i]);
      double after = fnl_summary_get_figure (&summaries[FNL_AFTER].lengths, figures[i]);
      FnlEvidence evidence = figures[i] == FNL_FIGURE_MAX
                                 ? fnl_evidence_of_frame (session, summaries[FNL_AFTER].worst)
                                 : FNL_NO_EVIDENCE;

      fnl_findings_add (findings, evidence, FNL_CELL_TEXT (fnl_figure_get_title (figures[i])),
                        FNL_CELL_TEXT (fnl_figure_get_key (figures[i])), FNL_CELL_NUMBER (before),
                        FNL_CELL_NUMBER (after), FNL_CELL_NUMBER (after - before),
                        FNL_CELL_NUMBER (after / before - 1));
    }

  return fnl_findings_free_to_table (findings);
}

static void
compare_frames (FnlComparison *self, const FnlCompareQuery *query)
{
  FnlFrameSummary summaries[FNL_N_SIDES];
  const FnlSummary *before = &summaries[FNL_BEFORE].lengths, *after = &summaries[FNL_AFTER].lengths;

  for (FnlSide side = 0; side < FNL_N_SIDES; side++)
    summaries[side] =
        fnl_frames_summarize (query->sessions[side], FNL_FRAME_GAME, query->ranges[side], 0);

  for (FnlSide side = 0; side < FNL_N_SIDES; side++)
    {
      g_autoptr (GArray) lengths =
          fnl_frames_list_lengths (query->sessions[side], FNL_FRAME_GAME, query->ranges[side]);

      self->n_frames[side] = lengths->len;
      self->histograms[side] =
          fnl_histogram_new (MIN (before->min, after->min), MAX (before->max, after->max), N_BINS);

      for (guint i = 0; i < lengths->len; i++)
        fnl_histogram_add (self->histograms[side], g_array_index (lengths, FnlTime, i), 1);
    }

  self->frames = frame_table_new (summaries, query->sessions[FNL_AFTER]);
}

static void
conclude (FnlComparison *self, const Change *frame, const GArray *timers)
{
  GString *verdict = g_string_new (NULL);
  char before[FNL_TIME_TEXT_SIZE], after[FNL_TIME_TEXT_SIZE];
  const Change *worst = NULL;
  guint n_slower = 0;

  for (guint i = timers->len; i-- > 0;)
    if (g_array_index (timers, Change, i).verdict == FNL_VERDICT_SLOWER)
      {
        worst = &g_array_index (timers, Change, i);
        n_slower++;
      }

  g_string_append_printf (verdict, _ ("The mean frame went from %s to %s: %s."),
                          fnl_time_format (frame->means[FNL_BEFORE], before),
                          fnl_time_format (frame->means[FNL_AFTER], after),
                          _ (verdicts[frame->verdict].title));
  g_string_append_c (verdict, ' ');

  if (worst != NULL)
    g_string_append_printf (
        verdict,
        g_dngettext (GETTEXT_PACKAGE, "%u timer got slower: “%s”, by %s a frame.",
                     "%u timers got slower, “%s” the most, by %s a frame.", n_slower),
        n_slower, worst->subject->name, fnl_time_format (worst->change, after));
  else if (frame->verdict == FNL_VERDICT_UNKNOWN)
    g_string_append_printf (
        verdict, _ ("Telling a change from noise takes at least %d frames on each side."),
        FNL_MIN_COMPARED_FRAMES);
  else
    g_string_append (verdict, _ ("No timer got slower by more than noise."));

  self->n_regressions = n_slower + (frame->verdict == FNL_VERDICT_SLOWER);
  self->verdict = g_string_free (verdict, FALSE);
}

FnlComparison *
fnl_comparison_new (const FnlCompareQuery *query, GCancellable *cancellable, GError **error)
{
  g_auto (FnlSubjects) subjects = { 0 };
  g_autoptr (GArray) timers = NULL;
  g_autoptr (GArray) stats = NULL;
  Standard standard = { query };
  FnlComparison *self;
  Change frame;

  if (!fnl_subjects_init (&subjects, query, cancellable, error))
    return NULL;

  if (subjects.frame.sides[FNL_BEFORE].count == 0 || subjects.frame.sides[FNL_AFTER].count == 0)
    {
      g_set_error_literal (error, FNL_ERROR, FNL_ERROR_NO_DATA,
                           _ ("Both sides need at least one whole frame"));
      return NULL;
    }

  /* Bonferroni's correction: with many timers, some would otherwise stand out by chance. */
  standard.highest_p_value = FALSE_ALARM_RATE / (1 + subjects.timers->len + subjects.stats->len);
  frame = judge (&subjects.frame, &standard);
  stats = list_changes (subjects.stats, &standard, TRUE);
  standard.least_change = LEAST_SHARE_OF_FRAME * frame.means[FNL_BEFORE];
  timers = list_changes (subjects.timers, &standard, FALSE);

  self = g_new0 (FnlComparison, 1);
  self->timers = change_table_new (timers, timer_columns, G_N_ELEMENTS (timer_columns), query);
  self->stats = change_table_new (stats, stat_columns, G_N_ELEMENTS (stat_columns), query);
  compare_frames (self, query);
  conclude (self, &frame, timers);

  return self;
}

void
fnl_comparison_free (FnlComparison *self)
{
  for (FnlSide side = 0; side < FNL_N_SIDES; side++)
    fnl_histogram_free (self->histograms[side]);

  fnl_table_unref (self->frames);
  fnl_table_unref (self->timers);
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
