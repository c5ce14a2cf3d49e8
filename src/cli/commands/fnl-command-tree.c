/* `fenceline-cli tree`: the whole call tree, as a table, as folded stacks or as a flame graph. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-basics.h"
#include "fnl-cli-samples.h"
#include "fnl-commands.h"
#include "fnl-flame-graph.h"
#include "fnl-picture.h"
#include "fnl-waits.h"
#include "samples/fnl-tick-margin.h"

#define N_ROWS_FOR_PEOPLE 200

/* Without --section or --filter, the table and Markdown formats list only the nodes that have at
 * least this share of the total. */
#define LEAST_SHARE 0.005

static char *source;
static FnlCliSampleOptions sample_options;
static char *baseline_path;
static char *output;
static char *search;
static int width = 1920;
static gboolean is_inverted;
static gboolean is_folded;
static gboolean is_against_usual;
static gboolean is_dark;

static const GOptionEntry options[] = {
  { "source", 0, 0, G_OPTION_ARG_FILENAME, &source,
    N_ ("What the stacks are made of: spans or samples"), N_ ("SOURCE") },
  FNL_CLI_SAMPLE_ENTRIES (sample_options),
  { "inverted", 0, 0, G_OPTION_ARG_NONE, &is_inverted,
    N_ ("Start from where the time is spent, and go to the callers") },
  { "against-usual", 0, 0, G_OPTION_ARG_NONE, &is_against_usual,
    N_ ("Show the difference from usual frames") },
  { "baseline", 0, 0, G_OPTION_ARG_FILENAME, &baseline_path,
    N_ ("Show the difference from this trace"), N_ ("FILE") },
  { "folded", 0, 0, G_OPTION_ARG_NONE, &is_folded, N_ ("Write folded stacks") },
  { "output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
    N_ ("Draw a flame graph as a PNG or SVG picture, or write the folded stacks there"),
    N_ ("OUT") },
  { "width", 0, 0, G_OPTION_ARG_INT, &width, N_ ("Of the picture (default: 1920)"), N_ ("PIXELS") },
  { "search", 0, 0, G_OPTION_ARG_FILENAME, &search, N_ ("Fade the timers that do not match"),
    N_ ("FILTER") },
  { "dark", 0, 0, G_OPTION_ARG_NONE, &is_dark, N_ ("Use dark colors") },
  G_OPTION_ENTRY_NULL,
};

static gboolean
draws (void)
{
  return output != NULL && !is_folded;
}

static gboolean
check_options (const FnlReportStyle *style, GError **error)
{
  guint choice;

  if (is_against_usual && baseline_path != NULL)
    return fnl_cli_fail_usage (error, _ ("Give --against-usual or --baseline, not both"));
  if ((is_folded || output != NULL)
      && (style->filter != NULL || style->sort != NULL || style->limit != G_MAXUINT))
    return fnl_cli_fail_usage (error, _ ("--filter, --sort and --limit are only for the table"));
  if (is_folded && (is_against_usual || baseline_path != NULL))
    return fnl_cli_fail_usage (error, _ ("Folded stacks cannot show a difference"));
  if (g_strcmp0 (source, "spans") == 0
      && (sample_options.state != NULL || sample_options.within != NULL))
    return fnl_cli_fail_usage (error, _ ("--state and --within are only for samples"));
  if (width < FNL_MIN_PICTURE_WIDTH || width > FNL_MAX_PICTURE_SIZE)
    return fnl_cli_fail_usage (error, _ ("--width must be from %d to %d"), FNL_MIN_PICTURE_WIDTH,
                               FNL_MAX_PICTURE_SIZE);

  return fnl_cli_parse_choice ("--source", source, (const char *[]){ "spans", "samples", NULL },
                               &choice, error)
         && (!draws () || fnl_cli_check_picture_path ("-o", output, error));
}

static gboolean
draw (const FnlCli *cli, const FnlStackTree *tree, GError **error)
{
  g_autoptr (FnlWordPattern) waits = fnl_wait_names_new (tree->session, cli->waits);
  g_autoptr (FnlFilter) filter = fnl_filter_new (search);
  double share;
  g_autofree guint8 *matches = filter != NULL ? fnl_stack_tree_search (tree, filter, &share) : NULL;

  return fnl_flame_graph_save_picture (&(FnlFlameGraph){ tree, fnl_theme_get (is_dark),
                                                         FNL_STACK_ROOT, FNL_STACK_NONE, matches,
                                                         waits, width, FNL_FLAME_ROW_HEIGHT },
                                       output, error);
}

static gboolean
print (const FnlCli *cli, FnlStackTree *tree, const char *caveat, GError **error)
{
  const FnlReportStyle *style = &cli->style;
  g_autoptr (FnlReport) report = fnl_report_new ();
  FnlTable *table = fnl_stack_table_new (tree);
  FnlTime whole = fnl_stack_tree_get_width (tree, FNL_STACK_ROOT);

  fnl_report_add_duration (report, "total_ns", _ ("Total"), (double) whole);
  fnl_report_add_text (report, "caveat", _ ("Accuracy"), caveat);
  fnl_report_take_table (report, "nodes", _ ("Call tree"), table, N_ROWS_FOR_PEOPLE);
  fnl_report_set_main (report, "nodes");

  if (fnl_report_style_is_for_people (style) && style->section == NULL && style->filter == NULL)
    {
      g_autoptr (GArray) all = fnl_table_list_rows (table, NULL, -1, FALSE);
      g_autoptr (GArray) rows = g_array_new (FALSE, FALSE, sizeof (guint));

      FNL_ARRAY_FOREACH (const guint, row, all)
        if ((double) fnl_stack_tree_get_width (tree, *row + 1) >= LEAST_SHARE * (double) whole)
          g_array_append_val (rows, *row);

      fnl_report_choose_rows (report, rows);
      fnl_report_add_count (report, "left_out", _ ("Narrow nodes that only --section nodes lists"),
                            all->len - rows->len);
    }

  return fnl_report_print (report, style, error);
}

/* Whether to build the tree from stack samples and not from spans. Without --source, samples are
 * used if a sample option was given or the trace has no spans. */
static gboolean
wants_samples (const FnlSession *session)
{
  FnlSessionCounts counts = fnl_session_get_counts (session);

  if (source != NULL)
    return g_str_equal (source, "samples");

  return sample_options.state != NULL || sample_options.within != NULL
         || (counts.stack_samples > 0
             && counts.cpu_spans + counts.gpu_spans + counts.async_spans + counts.open_spans == 0);
}

static gboolean
run (FnlCli *cli, GError **error)
{
  g_autoptr (FnlSession) session = NULL;
  g_autoptr (FnlSession) baseline = NULL;
  g_autoptr (FnlStackTree) tree = NULL;
  g_autoptr (GArray) tracks = NULL;
  g_autoptr (GArray) within = NULL;
  g_autofree char *caveat = NULL;
  FnlSampleQuery samples = { 0 };
  FnlRange range;

  if (!check_options (&cli->style, error)
      || (session = fnl_cli_load (cli, cli->operands[0], error)) == NULL
      || (wants_samples (session)
          && (within = fnl_cli_choose_samples (&sample_options, session, &samples, error)) == NULL)
      || (tracks = fnl_cli_list_tracks (cli, session, error)) == NULL
      || !fnl_cli_choose_range (cli, session, &range, error)
      || (baseline_path != NULL && (baseline = fnl_cli_load (cli, baseline_path, error)) == NULL))
    return FALSE;

  tree =
      fnl_stack_tree_new (session, &(FnlQuery){ range, tracks },
                          &(FnlStackOptions){ .samples = samples,
                                              .is_inverted = is_inverted,
                                              .max_unpruned = draws () ? FNL_STACKS_FOR_PICTURE : 0,
                                              .against_usual_frame = is_against_usual,
                                              .runs = &(FnlRun){ baseline, FNL_RANGE_ALL },
                                              .n_runs = baseline != NULL },
                          NULL, error);
  if (tree == NULL)
    return FALSE;

  if ((samples.states & FNL_SAMPLES_RUNNING) != 0)
    caveat = fnl_tick_margin_dup_caveat (session, range, &(FnlRun){ baseline, FNL_RANGE_ALL },
                                         baseline != NULL);
  if (!is_folded && !draws ())
    return print (cli, tree, caveat, error);

  if (caveat != NULL)
    fnl_cli_warn ("%s", caveat);

  return is_folded ? fnl_stack_tree_save_folded (tree, output ?: "-", error)
                   : draw (cli, tree, error);
}

const FnlCommand fnl_tree_command = {
  .name = "tree",
  .operands = N_ ("FILE"),
  .summary = N_ ("Print the call tree, or draw it as a flame graph"),
  .n_operands = 1,
  .flags = FNL_CLI_TRACE | FNL_CLI_RANGE | FNL_CLI_FRAME | FNL_CLI_TRACKS | FNL_CLI_WAITS
           | FNL_CLI_REPORT,
  .options = options,
  .run = run,
};
