#include "config.h"

#include "fnl-budget-check.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "fnl-budget-values-private.h"
#include "fnl-record-table-private.h"
#include "frames/fnl-frame-summary.h"
#include "frames/fnl-hitches.h"

static const FnlColumn columns[] = {
  { "result", N_ ("Result"), FNL_COLUMN_TEXT },
  { "section", N_ ("Section"), FNL_COLUMN_TEXT },
  { "name", N_ ("Name"), FNL_COLUMN_TEXT },
  { "key", N_ ("Key"), FNL_COLUMN_TEXT },
  { "value_text", N_ ("Value"), FNL_COLUMN_TEXT },
  { "limit_text", N_ ("Limit"), FNL_COLUMN_TEXT },
  { "baseline_text", N_ ("Baseline"), FNL_COLUMN_TEXT },
  { "worst_at_ns", N_ ("Worst At"), FNL_COLUMN_MOMENT },
  { "value", "", FNL_COLUMN_NUMBER },
  { "limit", "", FNL_COLUMN_NUMBER },
  { "baseline", "", FNL_COLUMN_NUMBER },
  { "unit", "", FNL_COLUMN_TEXT },
  { "line", "", FNL_COLUMN_ID },
};

static const struct
{
  const char *key;
  const char *example;
  FnlUnit unit;
} dimensions[] = {
  [FNL_DIMENSION_NUMBER] = { NULL, "3", FNL_UNIT_NONE },
  [FNL_DIMENSION_TIME] = { "ns", "16.7ms", FNL_UNIT_NANOSECONDS },
  [FNL_DIMENSION_BYTES] = { "bytes", "512MiB", FNL_UNIT_BYTES },
  [FNL_DIMENSION_PERCENT] = { "percent", "80%", FNL_UNIT_PERCENT },
};

typedef struct
{
  const FnlBudgets *budgets;
  FnlBudgetValues current;
  FnlBudgetValues baseline;
  FnlFindings *findings;
  guint n_broken;
} Check;

FnlRange
fnl_check_get_range (const FnlBudgets *budgets, const FnlSession *session)
{
  const FnlPagedArray *frames = &session->frames[FNL_FRAME_GAME];
  FnlRange range = FNL_RANGE_ALL;

  if (budgets->warmup > 0)
    range.start = MIN (session->origin + budgets->warmup, FNL_TIME_LIMIT);

  if (budgets->warmup_frames > fnl_paged_array_length (frames))
    range.start = FNL_TIME_LIMIT;
  else if (budgets->warmup_frames > 0)
    range.start =
        MAX (range.start, fnl_frames_get_range (session, FNL_FRAME_GAME,
                                                frames->first + budgets->warmup_frames - 1)
                              .end);

  return range;
}

static const char *
get_reading_key (const FnlReading *reading)
{
  return reading->name != NULL ? reading->name : "";
}

/* A hash table from each name to a GQueue of its @readings. */
static GHashTable *
group_by_name (GArray *readings)
{
  GHashTable *groups =
      g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) g_queue_free);

  FNL_ARRAY_FOREACH (FnlReading, reading, readings)
    {
      GQueue *group = g_hash_table_lookup (groups, get_reading_key (reading));

      if (group == NULL)
        g_hash_table_insert (groups, (gpointer) get_reading_key (reading), group = g_queue_new ());

      g_queue_push_tail (group, reading);
    }

  return groups;
}

/* Takes the baseline's reading with the name of @reading out of @groups, or returns a reading of 0
 * if there is none. Readings with the same name are paired in order. */
static FnlReading
take_baseline (GHashTable *groups, const FnlReading *reading)
{
  GQueue *group = g_hash_table_lookup (groups, get_reading_key (reading));
  const FnlReading *earlier = group != NULL ? g_queue_pop_head (group) : NULL;

  return earlier != NULL ? *earlier : (FnlReading){ .value = 0 };
}

static gboolean
is_share (const FnlBudget *budget)
{
  return budget->is_relative && budget->dimension == FNL_DIMENSION_PERCENT;
}

static double
get_limit (const FnlBudget *budget, double baseline)
{
  if (!budget->is_relative)
    return budget->amount;
  if (isinf (baseline))
    return baseline;

  return baseline
         + (is_share (budget) ? MAX (fabs (baseline) * budget->amount / 100, budget->floor)
                              : budget->amount);
}

/* Whether the limit could either hold or break, within the error bounds of the readings. */
static gboolean
is_undecided (const FnlBudget *budget, const FnlReading *reading, const FnlReading *earlier)
{
  return reading->value + reading->doubt_above
             > get_limit (budget, earlier->value - earlier->doubt_below)
         && reading->value - reading->doubt_below
                <= get_limit (budget, earlier->value + earlier->doubt_above);
}

/* Adds the row that compares @reading with its limit. The value of @earlier, the baseline's
 * reading, is NAN for an absolute limit. */
static gboolean
add_result (Check *check,
            const FnlBudget *budget,
            const FnlReading *reading,
            const FnlReading *earlier,
            GError **error)
{
  FnlUnit unit = dimensions[reading->dimension].unit;
  double baseline = earlier->value, limit = get_limit (budget, baseline);
  char texts[3][FNL_VALUE_TEXT_SIZE];

  if ((!is_share (budget) && budget->dimension != reading->dimension)
      || (budget->floor > 0 && budget->floor_dimension != reading->dimension))
    return fnl_budgets_fail (check->budgets, budget->line, error,
                             _ ("The limit has the wrong unit; it should look like %s"),
                             dimensions[reading->dimension].example);

  if (is_undecided (budget, reading, earlier))
    return fnl_budgets_fail (
        check->budgets, budget->line, error,
        reading->doubt_above > 0
            ? _ (
                "The trace cannot show whether this limit holds: the game shares out GPU memory where the Vulkan layer cannot see it, so %s is only a lower bound. Limit the allocated bytes instead")
            : _ (
                "The baseline cannot show whether this limit holds: the game shares out GPU memory where the Vulkan layer cannot see it, so %s is only a lower bound. Limit the allocated bytes instead"),
        fnl_unit_format (unit, reading->doubt_above > 0 ? reading->value : baseline, texts[0]));

  check->n_broken += reading->value > limit;
  fnl_findings_add (
      check->findings, reading->evidence, FNL_CELL_TEXT (reading->value > limit ? "fail" : "pass"),
      FNL_CELL_TEXT (fnl_budget_subject_get_key (budget->subject)), FNL_CELL_TEXT (reading->name),
      FNL_CELL_TEXT (budget->key), FNL_CELL_TEXT (fnl_unit_format (unit, reading->value, texts[0])),
      FNL_CELL_TEXT (fnl_unit_format (unit, limit, texts[1])),
      FNL_CELL_TEXT (budget->is_relative ? fnl_unit_format (unit, baseline, texts[2]) : NULL),
      fnl_cell_of_moment (check->current.session, reading->evidence.kind != FNL_ITEM_NONE
                                                      ? reading->evidence.range.start
                                                      : FNL_TIME_NONE),
      FNL_CELL_NUMBER (reading->value), FNL_CELL_NUMBER (limit), FNL_CELL_NUMBER (baseline),
      FNL_CELL_TEXT (dimensions[reading->dimension].key), FNL_CELL_INTEGER (budget->line));

  return TRUE;
}

static GArray *
read_or_fail (const Check *check, FnlBudgetValues *values, const FnlBudget *budget, GError **error)
{
  g_autoptr (GArray) readings = fnl_budget_values_read (values, budget, error);
  g_autofree char *section =
      g_strjoin (" ", fnl_budget_subject_get_key (budget->subject), budget->pattern, NULL);

  if (readings == NULL
      || (readings->len > 0 && values->range.start <= MAX (values->session->extent.end, 0)))
    return g_steal_pointer (&readings);

  fnl_budgets_fail (check->budgets, budget->line, error,
                    values == &check->baseline
                        ? _ ("[%s] matches nothing in the baseline, after any warm-up")
                        : _ ("[%s] matches nothing in the trace, after any warm-up"),
                    section);

  return NULL;
}

static gboolean
check_budget (Check *check, const FnlBudget *budget, GError **error)
{
  g_autoptr (GArray) readings = NULL;
  g_autoptr (GArray) baseline = NULL;
  g_autoptr (GHashTable) groups = NULL;

  if (budget->is_relative && check->baseline.session == NULL)
    return fnl_budgets_fail (check->budgets, budget->line, error,
                             _ ("A relative limit needs a baseline"));

  if ((readings = read_or_fail (check, &check->current, budget, error)) == NULL
      || (budget->is_relative
          && (baseline = read_or_fail (check, &check->baseline, budget, error)) == NULL))
    return FALSE;

  if (baseline != NULL)
    groups = group_by_name (baseline);

  FNL_ARRAY_FOREACH (const FnlReading, reading, readings)
    {
      FnlReading earlier =
          groups != NULL ? take_baseline (groups, reading) : (FnlReading){ .value = (double) NAN };

      if (!add_result (check, budget, reading, &earlier, error))
        return FALSE;
    }

  return TRUE;
}

static FnlBudgetValues
start_values (const FnlBudgets *budgets, FnlSession *session)
{
  FnlBudgetValues values = { session, fnl_check_get_range (budgets, session),
                             budgets->hitch_threshold };

  if (values.hitch_threshold == FNL_TIME_NONE)
    values.hitch_threshold = fnl_hitches_get_threshold (session, values.range, FNL_DEFAULT_BUDGET);

  return values;
}

FnlTable *
fnl_check_table_new (const FnlBudgets *budgets,
                     FnlSession *session,
                     FnlSession *baseline,
                     guint *n_broken,
                     GError **error)
{
  Check check = { budgets };
  g_autoptr (FnlTable) table = NULL;
  gboolean is_done = TRUE;

  g_return_val_if_fail (budgets != NULL && session != NULL && n_broken != NULL, NULL);

  check.findings = fnl_findings_new (session, columns, G_N_ELEMENTS (columns));
  check.current = start_values (budgets, session);
  if (baseline != NULL)
    check.baseline = start_values (budgets, baseline);

  for (guint i = 0; i < budgets->budgets->len && is_done; i++)
    is_done = check_budget (&check, &g_array_index (budgets->budgets, FnlBudget, i), error);

  table = fnl_findings_free_to_table (check.findings);
  fnl_budget_values_clear (&check.current);
  fnl_budget_values_clear (&check.baseline);
  *n_broken = check.n_broken;

  return is_done ? g_steal_pointer (&table) : NULL;
}
