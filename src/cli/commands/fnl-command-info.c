/* `fenceline-cli info`: tells what a trace holds and what is wrong with it. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-commands.h"
#include "fnl-findings.h"
#include "frame-stats/fnl-stat-sheet.h"
#include "frames/fnl-frame-rate.h"

static void
add_counts (FnlReport *report, const FnlSession *session)
{
  FnlSessionCounts counts = fnl_session_get_counts (session);
  const struct
  {
    const char *key;
    const char *title;
    guint64 value;
  } figures[] = {
    { "counts.cpu_spans", _ ("CPU spans"), counts.cpu_spans },
    { "counts.gpu_spans", _ ("GPU spans"), counts.gpu_spans },
    { "counts.async_spans", _ ("Async spans"), counts.async_spans },
    { "counts.open_spans", _ ("Spans that never ended"), counts.open_spans },
    { "counts.cpu_tracks", _ ("Threads with spans"), counts.cpu_tracks },
    { "counts.gpu_queues", _ ("GPU queues"), counts.gpu_queues },
    { "counts.fence_signals", _ ("Fence signals"), counts.fence_signals },
    { "counts.fence_waits", _ ("Fence waits"), counts.fence_waits },
    { "counts.tasks", _ ("Tasks"), counts.tasks },
    { "counts.flows", _ ("Flows"), counts.flows },
    { "counts.counter_samples", _ ("Counter samples"), counts.counter_values },
    { "counts.game_frames", _ ("Game frames"), counts.game_frames },
    { "counts.render_frames", _ ("Rendering frames"), counts.render_frames },
    { "counts.instants", _ ("Instants and bookmarks"), counts.instants },
    { "counts.log_lines", _ ("Log lines"), counts.log_lines },
    { "counts.context_switches", _ ("Context switches"), counts.context_switches },
    { "counts.stack_samples", _ ("Stack samples"), counts.stack_samples },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (figures); i++)
    fnl_report_add_count (report, figures[i].key, figures[i].title, figures[i].value);
}

static void
add_generation (FnlReport *report, const FnlSession *session)
{
  g_autoptr (FnlFrameRate) rate =
      fnl_session_is_frame_log (session) ? fnl_frame_rate_new (session, FNL_RANGE_ALL, 0, 1) : NULL;

  if (rate == NULL || !rate->has_generated)
    return;

  fnl_report_add (report, "mean_fps", _ ("Mean rate (fps)"), FNL_COLUMN_NUMBER,
                  FNL_CELL_NUMBER (rate->mean));
  fnl_report_add (report, "rendered_fps", _ ("Rendered rate (fps)"), FNL_COLUMN_NUMBER,
                  FNL_CELL_NUMBER (rate->rendered_mean));
}

static FnlTable *
problems_table_new (FnlSession *session)
{
  static const FnlColumn columns[] = {
    { "code", N_ ("Problem"), FNL_COLUMN_TEXT },
    { "severity", N_ ("Severity"), FNL_COLUMN_TEXT },
    { "count", N_ ("Count"), FNL_COLUMN_COUNT },
    { "message", N_ ("First Case"), FNL_COLUMN_TEXT },
  };
  FnlFindings *findings = fnl_findings_new (session, columns, G_N_ELEMENTS (columns));

  FNL_FOR_ALL (FnlProblem, problem, &session->problems)
    {
      g_autofree char *text = fnl_session_dup_problem_text (session, problem);

      fnl_findings_add (findings, FNL_NO_ITEM, FNL_CELL_TEXT (problem->code),
                        FNL_CELL_TEXT (problem->severity == FNL_PROBLEM_LOSS ? "loss" : "note"),
                        FNL_CELL_INTEGER (problem->count), FNL_CELL_TEXT (text));
    }

  return fnl_findings_free_to_table (findings);
}

static gboolean
run (FnlCli *cli, GError **error)
{
  g_autoptr (FnlReport) report = fnl_report_new ();
  g_autoptr (FnlSession) session = NULL;

  cli->hides_problems = cli->style.format != FNL_REPORT_CSV && cli->style.section == NULL;

  if ((session = fnl_cli_load (cli, cli->operands[0], error)) == NULL)
    return FALSE;

  fnl_report_add_text (report, "format", _ ("Format"), session->format);
  fnl_report_add_duration (report, "duration_ns", _ ("Duration"),
                           fnl_range_length (session->extent));
  add_counts (report, session);
  add_generation (report, session);
  fnl_report_take_table (report, "details", _ ("Details"),
                         fnl_findings_table_of_pairs (session, &session->details), G_MAXUINT);
  fnl_report_take_table (report, "problems", _ ("Problems"), problems_table_new (session),
                         G_MAXUINT);

  return fnl_report_print (report, &cli->style, error);
}

const FnlCommand fnl_info_command = {
  .name = "info",
  .operands = N_ ("FILE"),
  .summary = N_ ("Tell what a trace holds and what is wrong with it"),
  .n_operands = 1,
  .flags = FNL_CLI_TRACE | FNL_CLI_SKIMS | FNL_CLI_REPORT,
  .run = run,
};
