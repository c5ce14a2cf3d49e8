/* `fenceline-cli gpu`: tells how busy the GPU queues were, and what they waited for. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "commands/fnl-commands.h"
#include "gpu/fnl-fences.h"
#include "gpu/fnl-queue-idle.h"

#define ROWS_FOR_PEOPLE 20

static gboolean
run (FnlCli *cli, GError **error)
{
  g_autoptr (FnlSession) session = fnl_cli_load (cli, cli->operands[0], error);
  g_autoptr (FnlReport) report = fnl_report_new ();
  g_autoptr (GArray) idles = NULL;
  g_autoptr (GArray) unreleased = NULL;
  g_autoptr (FnlTable) waits = NULL;
  FnlRange range;

  if (session == NULL)
    return FALSE;

  range = fnl_cli_get_range (cli, session);

  if ((idles = fnl_idle_list (session, range, NULL, error)) == NULL
      || (waits = fnl_fence_table_new (session, range, NULL, error)) == NULL)
    return FALSE;

  if (fnl_session_get_counts (session).gpu_queues == 0)
    fnl_cli_warn (_ ("The trace has no GPU queues"));

  unreleased = fnl_fence_list_unreleased_waits (session, range);
  fnl_report_add_duration (report, "range_ns", _ ("Range"),
                           fnl_range_length (fnl_range_intersect (range, session->extent)));
  fnl_report_add_count (report, "unreleased_waits", _ ("Waits that nothing released"),
                        unreleased->len);

  fnl_report_take_table (report, "queues", _ ("Queues"),
                         fnl_queue_table_new (session, range, idles), G_MAXUINT);
  fnl_report_set_main (report, "queues");
  fnl_report_take_table (report, "idle_causes", _ ("Why queues stood still"),
                         fnl_idle_cause_table_new (session, range, idles), ROWS_FOR_PEOPLE);
  fnl_report_take_table (report, "fence_waits", _ ("Fence waits"), g_steal_pointer (&waits),
                         ROWS_FOR_PEOPLE);
  fnl_report_take_table (report, "gaps", _ ("Gaps"), fnl_idle_table_new (session, idles), 0);

  return fnl_report_print (report, &cli->style, error);
}

const FnlCommand fnl_gpu_command = {
  .name = "gpu",
  .operands = N_ ("FILE"),
  .summary = N_ ("Tell how busy each GPU queue was, and what it waited for"),
  .n_operands = 1,
  .flags = FNL_CLI_TRACE | FNL_CLI_RANGE | FNL_CLI_REPORT,
  .run = run,
};
