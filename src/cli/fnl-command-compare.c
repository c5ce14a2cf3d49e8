#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-commands.h"
#include "fnl-compare.h"

#define ROWS_FOR_PEOPLE 15
#define BAR_LENGTH 24

static char *from_b;
static char *to_b;
static char *threshold;

static const GOptionEntry options[] = {
  { "from-b", 0, 0, G_OPTION_ARG_FILENAME, &from_b,
    N_ ("Start B here; --from and --to are then for A alone"), N_ ("TIME") },
  { "to-b", 0, 0, G_OPTION_ARG_FILENAME, &to_b, N_ ("Stop B here"), N_ ("TIME") },
  { "threshold", 0, 0, G_OPTION_ARG_FILENAME, &threshold, N_ ("Pass over smaller changes (2%)"),
    N_ ("PERCENT") },
  G_OPTION_ENTRY_NULL,
};

static gboolean
parse_threshold (double *share, GError **error)
{
  char *end;

  if (threshold == NULL)
    return TRUE;

  *share = g_ascii_strtod (threshold, &end) / 100;

  if (!g_ascii_isdigit (*threshold) || !g_str_equal (end, "%"))
    return fnl_cli_fail_usage (error, _ ("--threshold: “%s” is not a percentage, such as 5%%"),
                               threshold);

  return TRUE;
}

static char *
dup_bar (double share)
{
  GString *bar = g_string_new (NULL);

  for (int i = 0; i < share * BAR_LENGTH; i++)
    g_string_append (bar, "█");

  return g_string_free (bar, FALSE);
}

static FnlTable *
distribution_table_new (FnlSession *session, FnlHistogram *const *histograms)
{
  static const FnlColumn columns[] = {
    { "from_ns", N_ ("From"), FNL_COLUMN_DURATION }, { "to_ns", "", FNL_COLUMN_DURATION },
    { "before", N_ ("Before"), FNL_COLUMN_COUNT },   { "before_bar", " ", FNL_COLUMN_TEXT },
    { "after", N_ ("After"), FNL_COLUMN_COUNT },     { "after_bar", " ", FNL_COLUMN_TEXT },
  };
  FnlFindings *findings = fnl_findings_new (session, columns, G_N_ELEMENTS (columns));
  const FnlHistogram *before = histograms[FNL_BEFORE], *after = histograms[FNL_AFTER];

  for (guint i = 0; i < before->n_bins; i++)
    {
      g_autofree char *before_bar =
          dup_bar ((double) before->counts[i] / (double) before->highest_count);
      g_autofree char *after_bar =
          dup_bar ((double) after->counts[i] / (double) after->highest_count);

      if (before->counts[i] + after->counts[i] > 0)
        fnl_findings_add (findings, FNL_NO_EVIDENCE, FNL_CELL_NUMBER (before->edges[i]),
                          FNL_CELL_NUMBER (before->edges[i + 1]),
                          FNL_CELL_INTEGER (before->counts[i]), FNL_CELL_TEXT (before_bar),
                          FNL_CELL_INTEGER (after->counts[i]), FNL_CELL_TEXT (after_bar));
    }

  return fnl_findings_free_to_table (findings);
}

static gboolean
report_comparison (FnlCli *cli, const FnlCompareQuery *query, GError **error)
{
  g_autoptr (FnlComparison) comparison = fnl_comparison_new (query, NULL, error);
  g_autoptr (FnlReport) report = fnl_report_new ();

  if (comparison == NULL)
    return FALSE;

  fnl_report_add (report, "verdict", _ ("Verdict"), FNL_COLUMN_TEXT,
                  FNL_CELL_TEXT (comparison->verdict));
  fnl_report_add (report, "regressions", _ ("Regressions"), FNL_COLUMN_COUNT,
                  FNL_CELL_INTEGER (comparison->n_regressions));
  fnl_report_add (report, "frames_before", _ ("Frames before"), FNL_COLUMN_COUNT,
                  FNL_CELL_INTEGER (comparison->n_frames[FNL_BEFORE]));
  fnl_report_add (report, "frames_after", _ ("Frames after"), FNL_COLUMN_COUNT,
                  FNL_CELL_INTEGER (comparison->n_frames[FNL_AFTER]));
  fnl_report_add_table (report, "frame_times", _ ("Frame times"), comparison->frames, NULL);
  fnl_report_take_table (report, "timers", _ ("Timers and passes, exclusive time per frame"),
                         fnl_table_ref (comparison->timers), ROWS_FOR_PEOPLE);
  fnl_report_take_table (report, "stats", _ ("Frame stats"), fnl_table_ref (comparison->stats),
                         ROWS_FOR_PEOPLE);
  fnl_report_take_table (
      report, "distribution", _ ("Distribution of the frame times"),
      distribution_table_new (query->sessions[FNL_AFTER], comparison->histograms), G_MAXUINT);
  fnl_report_set_main (report, "timers");
  cli->status = comparison->n_regressions > 0 ? FNL_EXIT_FAILED : FNL_EXIT_DONE;

  return fnl_report_print (report, &cli->style, error);
}

static gboolean
run (FnlCli *cli, GError **error)
{
  FnlCompareQuery query = { .threshold = FNL_DEFAULT_THRESHOLD, .wait_pattern = cli->waits };
  gboolean has_own_range = from_b != NULL || to_b != NULL;
  FnlTime from = has_own_range ? FNL_TIME_NONE : cli->from;
  FnlTime to = has_own_range ? FNL_TIME_NONE : cli->to;
  g_autoptr (FnlSession) before = NULL;
  g_autoptr (FnlSession) after = NULL;

  if (!fnl_cli_parse_time ("--from-b", from_b, &from, error)
      || !fnl_cli_parse_time ("--to-b", to_b, &to, error)
      || !parse_threshold (&query.threshold, error)
      || (before = fnl_cli_load (cli, cli->operands[0], error)) == NULL)
    return FALSE;

  after = g_str_equal (cli->operands[0], cli->operands[1])
              ? fnl_session_ref (before)
              : fnl_cli_load (cli, cli->operands[1], error);

  if (after == NULL)
    return FALSE;

  query.sessions[FNL_BEFORE] = before;
  query.sessions[FNL_AFTER] = after;
  query.ranges[FNL_BEFORE] = fnl_cli_get_range (cli, before);
  query.ranges[FNL_AFTER] = fnl_cli_make_range (after, from, to);

  for (FnlSide side = 0; side < FNL_N_SIDES; side++)
    if (!fnl_cli_need_frames (cli->operands[side], query.sessions[side], query.ranges[side], error))
      return FALSE;

  return report_comparison (cli, &query, error);
}

const FnlCommand fnl_compare_command = {
  .name = "compare",
  .operands = N_ ("A B"),
  .summary = N_ ("Tell what changed from one trace or range to another"),
  .n_operands = 2,
  .flags = FNL_CLI_TRACE | FNL_CLI_RANGE | FNL_CLI_WAITS | FNL_CLI_REPORT,
  .options = options,
  .run = run,
};
