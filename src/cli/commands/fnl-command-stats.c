/* `fenceline-cli stats`: prints the statistics of every timer. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-commands.h"
#include "frames/fnl-frame-summary.h"
#include "timers/fnl-timer-stats.h"

static char *per;
static gboolean totals;

static const GOptionEntry options[] = {
  { "per", 0, 0, G_OPTION_ARG_FILENAME, &per,
    N_ ("instance, game-frame, render-frame or gpu-frame"), N_ ("MODE") },
  { "totals", 0, 0, G_OPTION_ARG_NONE, &totals,
    N_ ("Leave out medians and percentiles, which is faster") },
  G_OPTION_ENTRY_NULL,
};

static gboolean
run (FnlCli *cli, GError **error)
{
  static const char *const modes[] = { "instance", "game-frame", "render-frame", "gpu-frame",
                                       NULL };
  g_autoptr (FnlReport) report = fnl_report_new ();
  g_autoptr (FnlSession) session = NULL;
  g_autoptr (GArray) tracks = NULL;
  FnlTable *timers;
  guint mode = FNL_PER_INSTANCE;
  FnlQuery query;

  if (!fnl_cli_parse_choice ("--per", per, modes, &mode, error)
      || (session = fnl_cli_load (cli, cli->operands[0], error)) == NULL
      || (tracks = fnl_cli_list_tracks (cli, session, error)) == NULL)
    return FALSE;

  query = (FnlQuery){ fnl_cli_get_range (cli, session), tracks, mode };

  timers = totals ? fnl_timer_table_new_totals (session, &query, NULL, error)
                  : fnl_timer_table_new (session, &query, NULL, error);
  if (timers == NULL)
    return FALSE;

  if (mode != FNL_PER_INSTANCE)
    {
      g_autoptr (GArray) frames = fnl_frames_list_lengths (
          session, fnl_query_mode_get_frame_kind (mode, session), query.range);

      fnl_report_add_count (report, "frames", _ ("Frames"), frames->len);
    }

  fnl_report_take_table (report, "timers", _ ("Timers"), timers, G_MAXUINT);
  fnl_report_set_main (report, "timers");

  return fnl_report_print (report, &cli->style, error);
}

const FnlCommand fnl_stats_command = {
  .name = "stats",
  .operands = N_ ("FILE"),
  .summary = N_ ("Print the exact statistics of every timer"),
  .n_operands = 1,
  .flags = FNL_CLI_TRACE | FNL_CLI_SKIMS | FNL_CLI_RANGE | FNL_CLI_TRACKS | FNL_CLI_REPORT,
  .options = options,
  .run = run,
};
