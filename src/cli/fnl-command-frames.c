#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-commands.h"
#include "fnl-frame-summary.h"

static void
add_summary (FnlReport *report, const FnlFrameSummary *summary, FnlTime budget)
{
  static const struct
  {
    const char *key;
    const char *title;
    FnlFigure figure;
  } figures[] = {
    { "mean_ns", N_ ("Mean"), FNL_FIGURE_MEAN },
    { "min_ns", N_ ("Shortest"), FNL_FIGURE_MIN },
    { "median_ns", N_ ("Median"), FNL_FIGURE_MEDIAN },
    { "p95_ns", N_ ("p95"), FNL_FIGURE_P95 },
    { "p99_ns", N_ ("p99"), FNL_FIGURE_P99 },
    { "max_ns", N_ ("Longest"), FNL_FIGURE_MAX },
  };

  fnl_report_add (report, "count", _ ("Frames"), FNL_COLUMN_COUNT,
                  FNL_CELL_INTEGER (summary->lengths.count));

  for (gsize i = 0; i < G_N_ELEMENTS (figures); i++)
    {
      FnlCell cell =
          FNL_CELL_NUMBER (fnl_summary_get_figure (&summary->lengths, figures[i].figure));

      cell.is_empty = summary->lengths.count == 0;
      fnl_report_add (report, figures[i].key, _ (figures[i].title), FNL_COLUMN_DURATION, cell);
    }

  fnl_report_add (report, "budget_ns", _ ("Budget"), FNL_COLUMN_DURATION, FNL_CELL_NUMBER (budget));
  fnl_report_add (report, "over_budget", _ ("Over budget"), FNL_COLUMN_COUNT,
                  FNL_CELL_INTEGER (summary->n_over_budget));
}

static gboolean
run (FnlCli *cli, GError **error)
{
  g_autoptr (FnlSession) session = fnl_cli_load (cli, cli->operands[0], error);
  g_autoptr (FnlReport) report = fnl_report_new ();
  FnlTime budget = fnl_cli_get_budget (cli);
  FnlFrameSummary summary;

  if (session == NULL)
    return FALSE;

  if (fnl_paged_array_length (&session->frames[FNL_FRAME_GAME]) == 0)
    fnl_cli_warn (_ ("The trace marks no frames; --frame-marker can name a span that does"));

  summary =
      fnl_frames_summarize (session, FNL_FRAME_GAME, fnl_cli_get_range (cli, session), budget);
  add_summary (report, &summary, budget);

  return fnl_report_print (report, &cli->style, error);
}

const FnlCommand fnl_frames_command = {
  .name = "frames",
  .operands = N_ ("FILE"),
  .summary = N_ ("Sum up the frame times"),
  .n_operands = 1,
  .flags = FNL_CLI_TRACE | FNL_CLI_RANGE | FNL_CLI_BUDGET | FNL_CLI_REPORT,
  .run = run,
};
