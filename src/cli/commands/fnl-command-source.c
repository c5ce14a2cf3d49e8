/* `fenceline-cli source`: prints the lines of source around a timer. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-commands.h"
#include "fnl-error.h"
#include "fnl-findings.h"
#include "fnl-source-file.h"

#define REACH 10

static char *timer_name;
static char *folder;

static const GOptionEntry options[] = {
  { "timer", 0, 0, G_OPTION_ARG_FILENAME, &timer_name, N_ ("The timer’s whole name"), N_ ("NAME") },
  { "folder", 0, 0, G_OPTION_ARG_FILENAME, &folder, N_ ("Where the sources are on this computer"),
    N_ ("FOLDER") },
  G_OPTION_ENTRY_NULL,
};

static FnlTable *
make_table (FnlSession *session, const char *const *lines, guint first)
{
  static const FnlColumn columns[] = { { "line", N_ ("Line"), FNL_COLUMN_ID },
                                       { "text", N_ ("Text"), FNL_COLUMN_TEXT } };
  FnlFindings *findings = fnl_findings_new (session, columns, G_N_ELEMENTS (columns));

  for (guint i = 0; lines[i] != NULL; i++)
    {
      g_autoptr (GString) text = g_string_new (lines[i]);

      g_string_replace (text, "\t", "    ", 0);
      fnl_findings_add (findings, FNL_NO_ITEM, FNL_CELL_INTEGER (first + i),
                        FNL_CELL_TEXT (text->str));
    }

  return fnl_findings_free_to_table (findings);
}

static gboolean
report_timer (FnlReport *report, FnlSession *session, const FnlTimer *timer, GError **error)
{
  g_autofree char *prefix =
      folder != NULL ? fnl_source_file_dup_prefix (timer->file, folder) : NULL;
  g_autofree char *path =
      fnl_source_file_find (timer->file, &(FnlSourceMapping){ prefix, folder }, prefix != NULL);
  g_auto (GStrv) lines = NULL;
  guint first;

  if (path == NULL)
    {
      g_set_error (
          error, FNL_ERROR, FNL_ERROR_NO_DATA,
          _ ("There is no file %s on this computer. Say where the sources are with --folder."),
          timer->file);
      return FALSE;
    }

  if ((lines = fnl_source_file_read_around (path, MAX (timer->line, 1), REACH, &first, error))
      == NULL)
    return FALSE;

  fnl_report_add_text (report, "file", _ ("File"), path);
  fnl_report_add (report, "line", _ ("Line"), FNL_COLUMN_ID, FNL_CELL_INTEGER (timer->line));
  fnl_report_take_table (report, "lines", _ ("Source"),
                         make_table (session, (const char *const *) lines, first), G_MAXUINT);
  fnl_report_set_main (report, "lines");

  return TRUE;
}

static gboolean
run (FnlCli *cli, GError **error)
{
  g_autoptr (FnlSession) session = fnl_cli_load (cli, cli->operands[0], error);
  g_autoptr (GArray) timers =
      session != NULL ? fnl_cli_list_timers (session, "--timer", timer_name, error) : NULL;
  g_autoptr (FnlReport) report = fnl_report_new ();

  if (timers == NULL)
    return FALSE;

  FNL_FOR_ALL (FnlTimer, timer, &session->timers)
    if (timer->file != NULL && g_str_equal (timer->name, timer_name))
      return report_timer (report, session, timer, error)
             && fnl_report_print (report, &cli->style, error);

  g_set_error (error, FNL_ERROR, FNL_ERROR_NO_DATA,
               _ ("The trace does not say where “%s” is in the source"), timer_name);

  return FALSE;
}

const FnlCommand fnl_source_command = {
  .name = "source",
  .operands = N_ ("FILE"),
  .summary = N_ ("Print the lines of source around a timer"),
  .n_operands = 1,
  .flags = FNL_CLI_TRACE | FNL_CLI_SKIMS | FNL_CLI_REPORT,
  .options = options,
  .run = run,
};
