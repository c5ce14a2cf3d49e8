/* `fenceline-cli limiter`: tells what limits the frames. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "commands/fnl-commands.h"
#include "frames/fnl-limiter.h"

#define FUNCTIONS_FOR_PEOPLE 10

static gboolean
run (FnlCli *cli, GError **error)
{
  g_autoptr (FnlSession) session = fnl_cli_load (cli, cli->operands[0], error);
  g_autoptr (FnlReport) report = fnl_report_new ();
  g_autoptr (FnlFrameLimits) limits = NULL;
  FnlTable *functions;
  FnlRange range;

  if (session == NULL)
    return FALSE;

  range = fnl_cli_get_range (cli, session);

  if (!fnl_cli_need_frames (cli->operands[0], session, range, error)
      || (limits = fnl_frame_limits_new (session, range, cli->waits, NULL, error)) == NULL
      || (functions = fnl_limiting_function_table_new (session, range, cli->waits, NULL, error))
             == NULL)
    return FALSE;

  fnl_report_take_table (report, "limiters", _ ("What limits the frames"),
                         fnl_limiter_table_new (session, limits, range), G_MAXUINT);
  fnl_report_set_main (report, "limiters");
  fnl_report_take_table (report, "functions", _ ("Sampled functions on the critical path"),
                         functions, FUNCTIONS_FOR_PEOPLE);
  fnl_report_take_table (report, "frames", _ ("Frames"),
                         fnl_frame_limit_table_new (session, limits), 0);

  return fnl_report_print (report, &cli->style, error);
}

const FnlCommand fnl_limiter_command = {
  .name = "limiter",
  .operands = N_ ("FILE"),
  .summary = N_ ("Tell whether a thread, the GPU or pacing limits the frames"),
  .n_operands = 1,
  .flags = FNL_CLI_TRACE | FNL_CLI_RANGE | FNL_CLI_WAITS | FNL_CLI_REPORT,
  .run = run,
};
