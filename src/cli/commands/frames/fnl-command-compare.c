/* `fenceline-cli compare`: tells what changed between two traces or ranges. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "commands/fnl-commands.h"
#include "compare/fnl-compare.h"

#define ROWS_FOR_PEOPLE 15
#define BAR_LENGTH 24

static char **side_paths[FNL_N_SIDES];
static char *from_b;
static char *to_b;
static char *threshold;

static const GOptionEntry options[] = {
  { "before", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &side_paths[FNL_BEFORE],
    N_ ("In place of A; give it once for each run"), N_ ("FILE") },
  { "after", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &side_paths[FNL_AFTER],
    N_ ("In place of B; give it once for each run"), N_ ("FILE") },
  { "from-b", 0, 0, G_OPTION_ARG_FILENAME, &from_b,
    N_ ("Start B here; --from and --to are then for A alone"), N_ ("TIME") },
  { "to-b", 0, 0, G_OPTION_ARG_FILENAME, &to_b, N_ ("Stop B here"), N_ ("TIME") },
  { "threshold", 0, 0, G_OPTION_ARG_FILENAME, &threshold, N_ ("Pass over smaller changes (2%)"),
    N_ ("PERCENT") },
  G_OPTION_ENTRY_NULL,
};

static const struct
{
  const char *key;
  FnlExitStatus status;
} outcomes[] = {
  [FNL_OUTCOME_PASS] = { "pass", FNL_EXIT_DONE },
  [FNL_OUTCOME_UNDECIDED] = { "undecided", FNL_EXIT_IO },
  [FNL_OUTCOME_FAIL] = { "fail", FNL_EXIT_FAILED },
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
        fnl_findings_add (findings, FNL_NO_ITEM, FNL_CELL_NUMBER (before->edges[i]),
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

  fnl_report_add_text (report, "verdict", _ ("Verdict"), comparison->verdict);
  fnl_report_add_text (report, "result", _ ("Result"), outcomes[comparison->outcome].key);
  fnl_report_add_count (report, "regressions", _ ("Regressions"), comparison->n_regressions);
  fnl_report_add_count (report, "runs_before", _ ("Runs before"), query->n_runs[FNL_BEFORE]);
  fnl_report_add_count (report, "runs_after", _ ("Runs after"), query->n_runs[FNL_AFTER]);
  fnl_report_add_count (report, "frames_before", _ ("Frames before"),
                        comparison->n_frames[FNL_BEFORE]);
  fnl_report_add_count (report, "frames_after", _ ("Frames after"),
                        comparison->n_frames[FNL_AFTER]);
  fnl_report_add_count (report, "frames_paired", _ ("Frames paired"), comparison->n_paired_frames);
  fnl_report_add_count (report, "hitches_before", _ ("Hitches before"),
                        comparison->n_hitches[FNL_BEFORE]);
  fnl_report_add_count (report, "hitches_after", _ ("Hitches after"),
                        comparison->n_hitches[FNL_AFTER]);
  fnl_report_take_table (report, "frame_times", _ ("Frame times"),
                         fnl_table_ref (comparison->frames), G_MAXUINT);
  fnl_report_take_table (report, "timers", _ ("Timers and passes, exclusive time per frame"),
                         fnl_table_ref (comparison->timers), ROWS_FOR_PEOPLE);
  fnl_report_take_table (report, "functions", _ ("Sampled functions, own time per frame"),
                         fnl_table_ref (comparison->functions), ROWS_FOR_PEOPLE);
  fnl_report_take_table (report, "stats", _ ("Frame stats"), fnl_table_ref (comparison->stats),
                         ROWS_FOR_PEOPLE);
  fnl_report_take_table (
      report, "distribution", _ ("Distribution of the frame times"),
      distribution_table_new (query->runs[FNL_AFTER]->session, comparison->histograms), G_MAXUINT);
  fnl_report_set_main (report, "timers");
  cli->status = outcomes[comparison->outcome].status;

  return fnl_report_print (report, &cli->style, error);
}

/* Operands cannot be mixed with --before and --after: a shell turns “--before a*” into one option
 * and many operands, which would silently land on the wrong side. */
static gboolean
check_operands (const FnlCli *cli, GError **error)
{
  guint n_sides = (side_paths[FNL_BEFORE] != NULL) + (side_paths[FNL_AFTER] != NULL);
  guint n_operands = g_strv_length (cli->operands);

  if ((n_sides == 0 && n_operands == FNL_N_SIDES) || (n_sides == FNL_N_SIDES && n_operands == 0))
    return TRUE;

  return fnl_cli_fail_usage (
      error, _ ("Name two traces, A and B, or put --before or --after in front of each trace"));
}

/* Loads the trace at @path, and appends it to @runs. @sessions caches the sessions by path, so that
 * a file that is named twice is read once. */
static gboolean
add_run (const FnlCli *cli,
         const char *path,
         FnlRange times,
         GHashTable *sessions,
         GArray *runs,
         GError **error)
{
  FnlRun run = { g_hash_table_lookup (sessions, path) };

  if (run.session == NULL)
    {
      if ((run.session = fnl_cli_load (cli, path, error)) == NULL)
        return FALSE;

      g_hash_table_insert (sessions, (gpointer) path, run.session);
    }

  run.range = fnl_cli_make_range (run.session, times.start, times.end);
  g_array_append_val (runs, run);

  return fnl_cli_need_frames (path, run.session, run.range, error);
}

static gboolean
run (FnlCli *cli, GError **error)
{
  FnlCompareQuery query = { .threshold = FNL_DEFAULT_THRESHOLD, .wait_pattern = cli->waits };
  FnlRange times[FNL_N_SIDES] = { { cli->from, cli->to }, { cli->from, cli->to } };
  g_autoptr (GHashTable) sessions =
      g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) fnl_session_unref);
  g_autoptr (GArray) runs = g_array_new (FALSE, FALSE, sizeof (FnlRun));

  if (from_b != NULL || to_b != NULL)
    times[FNL_AFTER] = (FnlRange){ FNL_TIME_NONE, FNL_TIME_NONE };

  if (!check_operands (cli, error)
      || !fnl_cli_parse_time ("--from-b", from_b, &times[FNL_AFTER].start, error)
      || !fnl_cli_parse_time ("--to-b", to_b, &times[FNL_AFTER].end, error)
      || !parse_threshold (&query.threshold, error))
    return FALSE;

  for (FnlSide side = 0; side < FNL_N_SIDES; side++)
    {
      char **paths = side_paths[side] != NULL ? side_paths[side] : &cli->operands[side];

      query.n_runs[side] = side_paths[side] != NULL ? g_strv_length (paths) : 1;

      for (guint i = 0; i < query.n_runs[side]; i++)
        if (!add_run (cli, paths[i], times[side], sessions, runs, error))
          return FALSE;
    }

  query.runs[FNL_BEFORE] = &g_array_index (runs, FnlRun, 0);
  query.runs[FNL_AFTER] = &g_array_index (runs, FnlRun, query.n_runs[FNL_BEFORE]);

  return report_comparison (cli, &query, error);
}

const FnlCommand fnl_compare_command = {
  .name = "compare",
  .operands = N_ ("A B"),
  .summary = N_ ("Tell what changed from one trace or range to another"),
  .n_operands = FNL_ANY_OPERANDS,
  .flags = FNL_CLI_TRACE | FNL_CLI_RANGE | FNL_CLI_WAITS | FNL_CLI_REPORT,
  .options = options,
  .run = run,
};
