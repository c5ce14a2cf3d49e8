/* `fenceline-cli frames`: sums up the frame times. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "commands/fnl-commands.h"
#include "frames/fnl-frame-rate.h"

#define HISTOGRAM_BINS 12

static void
add_summary (FnlReport *report, const FnlFrameRate *summary, FnlTime budget)
{
  static const FnlFigure figures[] = { FNL_FIGURE_MEAN, FNL_FIGURE_MIN, FNL_FIGURE_MEDIAN,
                                       FNL_FIGURE_P95,  FNL_FIGURE_P99, FNL_FIGURE_MAX };

  fnl_report_add_text (report, "rows", _ ("Figures of"),
                       summary->is_sampled ? "samples" : "frames");
  fnl_report_add_count (report, "count", summary->is_sampled ? _ ("Samples") : _ ("Frames"),
                        summary->lengths.count);

  for (gsize i = 0; i < G_N_ELEMENTS (figures); i++)
    {
      FnlCell cell = FNL_CELL_NUMBER (fnl_summary_get_figure (&summary->lengths, figures[i]));
      g_autofree char *key = g_strconcat (fnl_figure_get_key (figures[i]), "_ns", NULL);

      cell.is_empty = summary->lengths.count == 0;
      fnl_report_add (report, key, fnl_figure_get_title (figures[i]), FNL_COLUMN_DURATION, cell);
    }

  fnl_report_add_duration (report, "budget_ns", _ ("Budget"), budget);
  fnl_report_add_count (report, "over_budget", _ ("Over budget"), summary->n_over_budget);
}

static void
add_hang (FnlReport *report, const FnlSession *session, FnlRange range)
{
  const FnlFrame *hang = fnl_session_get_unfinished_frame (session, FNL_FRAME_GAME);

  if (hang != NULL && hang->start >= range.start && hang->end <= range.end)
    fnl_report_add_duration (report, "unfinished_ns", _ ("Unfinished frame, at least"),
                             hang->end - hang->start);
}

static void
add_rate (FnlReport *report, const char *key, const char *title, double rate)
{
  fnl_report_add (report, key, title, FNL_COLUMN_NUMBER,
                  rate > 0 ? FNL_CELL_NUMBER (rate) : FNL_CELL_EMPTY);
}

/* Adds the figures that only some frame logs have. Other traces do not get them even as empty
 * cells, so that the CSV output for those traces keeps the same columns. */
static void
add_measure (FnlReport *report, const FnlFrameRate *summary)
{
  if (summary->has_generated || summary->measure > FNL_FRAME_MEASURE_PRESENTED)
    fnl_report_add_text (
        report, "frame_time", _ ("Frame time"),
        fnl_frame_measure_get_key (MAX (summary->measure, FNL_FRAME_MEASURE_PRESENTED)));

  if (summary->has_generated)
    {
      fnl_report_add_count (report, "rendered_count", _ ("Rendered frames"), summary->n_rendered);
      add_rate (report, "rendered_fps", _ ("Rendered rate (fps)"), summary->rendered_mean);
    }

  if (summary->measure == FNL_FRAME_MEASURE_DRAWN)
    fnl_report_add_count (report, "missed_deadline", _ ("Missed the app’s deadline"),
                          summary->n_missed_deadlines);
}

static void
add_rates (FnlReport *report, const FnlFrameRate *summary, FnlSession *session)
{
  const FnlPagedArray *chains = &session->frame_stats.swap_chains;

  add_rate (report, "mean_fps", _ ("Mean rate (fps)"), summary->mean);
  /* xgettext:no-c-format */
  add_rate (report, "low_1_percent_fps", _ ("1% low (fps)"), summary->low_1_percent);
  /* xgettext:no-c-format */
  add_rate (report, "low_01_percent_fps", _ ("0.1% low (fps)"), summary->low_01_percent);
  add_measure (report, summary);

  FNL_FOR_ALL (FnlSwapChain, chain, chains)
    if (chain->is_chosen)
      fnl_report_add_text (report, "process", _ ("Process"), chain->selector);

  fnl_report_take_table (report, "histogram", _ ("Frame times"),
                         fnl_frame_rate_table_new (summary, session), G_MAXUINT);
  if (chains->end > 0)
    fnl_report_take_table (report, "swap_chains", _ ("Swap chains"),
                           fnl_swap_chain_table_new (session), G_MAXUINT);
}

static gboolean
run (FnlCli *cli, GError **error)
{
  g_autoptr (FnlSession) session = fnl_cli_load (cli, cli->operands[0], error);
  g_autoptr (FnlReport) report = fnl_report_new ();
  g_autoptr (FnlFrameRate) summary = NULL;

  if (session == NULL)
    return FALSE;

  summary =
      fnl_frame_rate_new (session, fnl_cli_get_range (cli, session), cli->budget, HISTOGRAM_BINS);
  if (!fnl_session_has_game_frames (session) && !summary->is_sampled)
    {
      g_autofree char *hint = fnl_cli_dup_frames_hint (session);

      fnl_cli_warn ("%s", hint);
    }

  add_summary (report, summary, cli->budget);
  add_hang (report, session, fnl_cli_get_range (cli, session));
  add_rates (report, summary, session);

  return fnl_report_print (report, &cli->style, error);
}

const FnlCommand fnl_frames_command = {
  .name = "frames",
  .operands = N_ ("FILE"),
  .summary = N_ ("Sum up the frame times"),
  .n_operands = 1,
  .flags = FNL_CLI_TRACE | FNL_CLI_SKIMS | FNL_CLI_RANGE | FNL_CLI_BUDGET | FNL_CLI_REPORT,
  .run = run,
};
