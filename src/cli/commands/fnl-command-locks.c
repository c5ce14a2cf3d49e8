/* `fenceline-cli locks`: how long threads waited for each lock, and who held it. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-commands.h"
#include "instances/fnl-locks.h"

static gboolean
run (FnlCli *cli, GError **error)
{
  g_autoptr (FnlSession) session = fnl_cli_load (cli, cli->operands[0], error);
  g_autoptr (FnlReport) report = fnl_report_new ();
  g_autoptr (GPtrArray) tables = NULL;
  g_autoptr (GArray) tracks = NULL;

  if (session == NULL || (tracks = fnl_cli_list_tracks (cli, session, error)) == NULL
      || (tables = fnl_locks_list_tables (session,
                                          &(FnlQuery){ fnl_cli_get_range (cli, session), tracks },
                                          cli->waits, NULL, error))
             == NULL)
    return FALSE;

  if (fnl_table_get_n_rows (tables->pdata[FNL_LOCKS_BY_LOCK]) == 0)
    fnl_cli_warn (_ ("The trace shows no wait for a lock in this range"));

  fnl_report_take_table (report, "locks", _ ("Locks"),
                         fnl_table_ref (tables->pdata[FNL_LOCKS_BY_LOCK]), G_MAXUINT);
  fnl_report_take_table (report, "holders", _ ("By Holder"),
                         fnl_table_ref (tables->pdata[FNL_LOCKS_BY_HOLDER]), G_MAXUINT);
  fnl_report_set_main (report, "locks");

  return fnl_report_print (report, &cli->style, error);
}

const FnlCommand fnl_locks_command = {
  .name = "locks",
  .operands = N_ ("FILE"),
  .summary = N_ ("Tell how long threads waited for each lock, and who held it"),
  .n_operands = 1,
  .flags = FNL_CLI_TRACE | FNL_CLI_RANGE | FNL_CLI_TRACKS | FNL_CLI_WAITS | FNL_CLI_REPORT,
  .run = run,
};
