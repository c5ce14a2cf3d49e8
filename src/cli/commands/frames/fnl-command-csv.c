/* `fenceline-cli csv`: exports frame stats, or sums them up. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "commands/fnl-commands.h"
#include "fnl-error.h"
#include "fnl-findings.h"
#include "frame-stats/fnl-stat-export.h"
#include "frame-stats/fnl-stat-tables.h"

static char *output;
static int capture = 1;
static char *series_filter;
static char *timer_filter;
static gboolean summarizes;

static FnlStatSheet *
new_timer_sheet (FnlCli *cli, FnlSession *session, GError **error)
{
  g_autoptr (GArray) tracks = fnl_cli_list_tracks (cli, session, error);
  g_autoptr (FnlFilter) filter = fnl_filter_new (timer_filter);
  FnlQuery query = { fnl_cli_get_range (cli, session), tracks };

  if (tracks == NULL)
    return NULL;

  if (!fnl_session_has_game_frames (session))
    {
      g_autofree char *hint = fnl_cli_dup_frames_hint (session);

      g_set_error_literal (error, FNL_ERROR, FNL_ERROR_NO_DATA, hint);
      return NULL;
    }

  if (filter == NULL)
    fnl_cli_warn (
        "%s",
        _ ("The trace has no frame stats, so the series are its costliest timers; --timers chooses others"));

  return fnl_stat_sheet_new_for_export (session, &query, filter, NULL, error);
}

static FnlStatSheet *
new_sheet (FnlCli *cli, FnlSession *session, GError **error)
{
  guint n_captures = fnl_stat_sheet_count (session);

  if (capture < 1 || (guint) capture > MAX (n_captures, 1))
    {
      fnl_cli_fail_usage (error,
                          g_dngettext (GETTEXT_PACKAGE, "--capture: the trace has %u capture",
                                       "--capture: the trace has %u captures", n_captures),
                          n_captures);
      return NULL;
    }

  if (timer_filter != NULL || n_captures == 0)
    return new_timer_sheet (cli, session, error);

  if (n_captures > 1)
    fnl_cli_warn (_ ("This is capture %d of %u; --capture chooses another"), capture, n_captures);

  return fnl_stat_sheet_new (session, capture - 1, NULL, error);
}

static gboolean
print_summary (FnlCli *cli, FnlStatSheet *sheet, FnlRange range, GArray *series, GError **error)
{
  FnlTable *figures = fnl_series_table_new (sheet, range, FALSE, NULL, error);
  FnlTable *events = fnl_stat_event_table_new (sheet, range);
  FnlTable *metadata =
      fnl_findings_table_of_pairs (sheet->session, &sheet->session->frame_stats.metadata);
  g_autoptr (FnlReport) report = fnl_report_new ();
  guint first, end;

  fnl_stat_sheet_get_rows (sheet, range, &first, &end);
  fnl_report_add_count (report, "captures", _ ("Captures"), fnl_stat_sheet_count (sheet->session));
  fnl_report_add_count (report, "count", sheet->is_sampled ? _ ("Samples") : _ ("Frames"),
                        end - first);
  fnl_report_take_table (report, "series", _ ("Series"), figures, G_MAXUINT);
  fnl_report_choose_rows (report, series);
  fnl_report_set_main (report, "series");
  fnl_report_take_table (report, "events", _ ("Events"), events, G_MAXUINT);
  fnl_report_take_table (report, "metadata", _ ("Metadata"), metadata, G_MAXUINT);

  return fnl_report_print (report, &cli->style, error);
}

static gboolean
run (FnlCli *cli, GError **error)
{
  g_autoptr (FnlFilter) filter = fnl_filter_new (series_filter);
  const FnlReportStyle *style = &cli->style;
  g_autoptr (FnlSession) session = NULL;
  g_autoptr (FnlStatSheet) sheet = NULL;
  g_autoptr (GArray) series = NULL;

  if (summarizes && output != NULL)
    return fnl_cli_fail_usage (error, _ ("--summary prints a report, and takes no --output"));

  if (!summarizes
      && (style->format > FNL_REPORT_CSV || style->section != NULL || style->filter != NULL
          || style->sort != NULL || style->limit != G_MAXUINT))
    return fnl_cli_fail_usage (
        error, _ ("--format, --section, --filter, --sort and --limit need --summary"));

  if ((session = fnl_cli_load (cli, cli->operands[0], error)) == NULL
      || (sheet = new_sheet (cli, session, error)) == NULL)
    return FALSE;

  series = fnl_stat_sheet_list_series (sheet, filter);
  if (filter != NULL && series->len == 0)
    return fnl_cli_fail_usage (error, _ ("--series: no series matches “%s”"), series_filter);

  if (summarizes)
    return print_summary (cli, sheet, fnl_cli_get_range (cli, session), series, error);

  return fnl_stat_sheet_export (sheet, fnl_cli_get_range (cli, session), series,
                                output != NULL ? output : "-", NULL, error);
}

static const GOptionEntry options[] = {
  { "output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
    N_ ("Write to this file, not to standard output"), N_ ("OUT") },
  { "capture", 0, 0, G_OPTION_ARG_INT, &capture, N_ ("Which of several captures, from 1"),
    N_ ("NUMBER") },
  { "series", 0, 0, G_OPTION_ARG_FILENAME, &series_filter,
    N_ ("Only the series that pass this name filter"), N_ ("FILTER") },
  { "timers", 0, 0, G_OPTION_ARG_FILENAME, &timer_filter,
    N_ ("In place of frame stats, the totals of the timers that pass this name filter"),
    N_ ("FILTER") },
  { "summary", 0, 0, G_OPTION_ARG_NONE, &summarizes,
    N_ ("Report the figures of each series, the events and the metadata"), NULL },
  G_OPTION_ENTRY_NULL,
};

const FnlCommand fnl_csv_command = {
  .name = "csv",
  .operands = N_ ("FILE"),
  .summary = N_ ("Export frame stats for Unreal’s report tools, or sum them up"),
  .n_operands = 1,
  .flags = FNL_CLI_TRACE | FNL_CLI_RANGE | FNL_CLI_TRACKS | FNL_CLI_REPORT,
  .options = options,
  .run = run,
};
