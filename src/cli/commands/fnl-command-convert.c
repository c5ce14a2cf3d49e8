/* `fenceline-cli convert`: saves a trace, or a range of it, in another format. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "export/fnl-export-frame.h"
#include "export/fnl-export.h"
#include "fnl-commands.h"
#include "notes/fnl-notes.h"

static char *format_name;
static gboolean is_exact;

static const GOptionEntry options[] = {
  { "format", 0, 0, G_OPTION_ARG_FILENAME, &format_name,
    N_ ("What to write, whatever the output’s name: fnl or json"), N_ ("FORMAT") },
  { "exact", 0, 0, G_OPTION_ARG_NONE, &is_exact,
    N_ ("Add no neighbors to a range that is one frame") },
  G_OPTION_ENTRY_NULL,
};

static gboolean
choose_format (const FnlCli *cli, FnlExportFormat *format, GError **error)
{
  static const char *const names[] = {
    [FNL_EXPORT_FNL] = "fnl", [FNL_EXPORT_CHROME_JSON] = "json", NULL
  };
  guint choice = FNL_EXPORT_FNL;

  if (format_name == NULL && !g_str_equal (cli->output, "-"))
    return fnl_export_guess_format (cli->output, format, error);

  if (!fnl_cli_parse_choice ("--format", format_name, names, &choice, error))
    return FALSE;

  *format = choice;
  return TRUE;
}

static gboolean
run (FnlCli *cli, GError **error)
{
  g_autoptr (FnlSession) session = NULL;
  g_autofree char *widening = NULL;
  g_autofree char *omissions = NULL;
  g_autoptr (GPtrArray) notes = NULL;
  FnlExportFormat format;
  FnlRange range;

  if (!choose_format (cli, &format, error)
      || (session = fnl_cli_load (cli, cli->operands[0], error)) == NULL)
    return FALSE;

  range = fnl_cli_get_range (cli, session);
  if (range.start > session->extent.end || range.end < session->extent.start)
    return fnl_cli_fail_usage (error, _ ("The range lies outside the trace"));

  if (!is_exact)
    widening = fnl_export_widen_one_frame (session, &range);

  notes = fnl_cli_load_notes (cli->operands[0], session);
  if (!fnl_export (session, range, format, cli->output, NULL, error)
      || !fnl_notes_pass_on (notes, range, cli->output, error))
    return FALSE;

  if (widening != NULL)
    fnl_cli_warn ("%s", widening);
  if ((omissions = fnl_export_dup_omissions (session, range, format)) != NULL)
    fnl_cli_warn ("%s", omissions);

  return TRUE;
}

const FnlCommand fnl_convert_command = {
  .name = "convert",
  .operands = N_ ("FILE"),
  .summary = N_ ("Save a trace, or a range of it, as .fnl or Chrome JSON"),
  .n_operands = 1,
  .flags = FNL_CLI_TRACE | FNL_CLI_RANGE | FNL_CLI_OUTPUT,
  .options = options,
  .run = run,
};
