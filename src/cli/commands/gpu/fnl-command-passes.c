/* `fenceline-cli passes`: prints the times and statistics of the GPU passes. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "commands/fnl-commands.h"
#include "fnl-error.h"
#include "gpu/fnl-pass-tables.h"

static gboolean is_flat;
static gboolean hides_zero;

static const GOptionEntry options[] = {
  { "flat", 0, 0, G_OPTION_ARG_NONE, &is_flat, N_ ("List the leaves, in place of the tree") },
  { "hide-zero", 0, 0, G_OPTION_ARG_NONE, &hides_zero, N_ ("Leave out leaves that took no time") },
  G_OPTION_ENTRY_NULL,
};

static gboolean
run (FnlCli *cli, GError **error)
{
  g_autoptr (FnlReport) report = fnl_report_new ();
  g_autoptr (FnlSession) session = fnl_cli_load (cli, cli->operands[0], error);
  g_autoptr (FnlPasses) passes = NULL;
  FnlPassTableFlags flags =
      (is_flat ? FNL_PASSES_FLAT : 0) | (hides_zero ? FNL_PASSES_HIDE_ZERO : 0);

  if (session == NULL)
    return FALSE;

  if (!fnl_session_has_passes (session))
    {
      g_set_error (error, FNL_ERROR, FNL_ERROR_NO_DATA, _ ("%s has no GPU passes"),
                   cli->operands[0]);
      return FALSE;
    }

  if ((passes = fnl_passes_new (session, fnl_cli_get_range (cli, session), NULL, error)) == NULL)
    return FALSE;

  fnl_report_add_count (report, "frames", _ ("Frames"), passes->n_frames);
  fnl_report_add_duration (report, "gpu_frame.mean_ns",
                           passes->is_listed ? _ ("Sum of the passes") : _ ("GPU frame, mean"),
                           passes->total.time);
  fnl_report_add_duration (report, "gpu_frame.median_ns", _ ("Median"), passes->total.median);
  fnl_report_add_duration (report, "gpu_frame.p95_ns", _ ("p95"), passes->total.p95);
  fnl_report_add_duration (report, "budget_ns", _ ("Budget"), cli->budget);

  if (passes->has_times)
    fnl_report_take_table (report, "passes", _ ("Passes"),
                           fnl_pass_table_new (passes, cli->budget, flags), G_MAXUINT);
  if (passes->has_statistics)
    fnl_report_take_table (report, "statistics", _ ("Pipeline statistics"),
                           fnl_pipeline_table_new (passes, is_flat ? FNL_PASSES_HIDE_PARENTS : 0),
                           G_MAXUINT);

  fnl_report_set_main (report, passes->has_times ? "passes" : "statistics");

  return fnl_report_print (report, &cli->style, error);
}

const FnlCommand fnl_passes_command = {
  .name = "passes",
  .operands = N_ ("FILE"),
  .summary = N_ ("Print the times and pipeline statistics of the GPU passes"),
  .n_operands = 1,
  .flags = FNL_CLI_TRACE | FNL_CLI_RANGE | FNL_CLI_BUDGET | FNL_CLI_REPORT,
  .options = options,
  .run = run,
};
