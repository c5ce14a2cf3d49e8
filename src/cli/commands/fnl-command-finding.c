/* `fenceline-cli finding`: prints a frame's verdict and the user's notes on it as Markdown. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-commands.h"
#include "fnl-output.h"
#include "notes/fnl-notes.h"
#include "scene/fnl-finding.h"

static gboolean
run (FnlCli *cli, GError **error)
{
  g_autoptr (FnlSession) session = fnl_cli_load (cli, cli->operands[0], error);
  g_autofree char *name = g_filename_display_basename (cli->operands[0]);
  g_autoptr (GPtrArray) notes = NULL;
  g_auto (GStrv) texts = NULL;
  g_autofree char *markdown = NULL;
  FnlRange range;

  if (session == NULL || !fnl_cli_choose_range (cli, session, &range, error))
    return FALSE;

  notes = fnl_cli_load_notes (cli->operands[0], session);
  texts = fnl_notes_dup_texts (notes, range);
  markdown = fnl_finding_dup_markdown (
      &(FnlFinding){ session, name, range, FNL_NO_ITEM, cli->waits, (const char *const *) texts,
                     NULL, fnl_read_options_choose_frames (&cli->read_options) });

  return fnl_output_save ("-", markdown, strlen (markdown), error);
}

const FnlCommand fnl_finding_command = {
  .name = "finding",
  .operands = N_ ("FILE"),
  .summary = N_ ("Write the verdict and the notes on a frame as Markdown"),
  .n_operands = 1,
  .flags = FNL_CLI_TRACE | FNL_CLI_RANGE | FNL_CLI_FRAME | FNL_CLI_WAITS,
  .run = run,
};
