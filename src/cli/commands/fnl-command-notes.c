/* `fenceline-cli notes`: lists the notes and named views of a trace, adds one or removes one. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-commands.h"
#include "fnl-findings.h"
#include "fnl-record-table-private.h"
#include "notes/fnl-notes.h"

static char *added_text;
static char *removed_id;

static const GOptionEntry options[] = {
  { "add", 0, 0, G_OPTION_ARG_FILENAME, &added_text,
    N_ ("Add a note on the frame or the range, or with only --from on that moment"), N_ ("TEXT") },
  { "remove", 0, 0, G_OPTION_ARG_FILENAME, &removed_id, N_ ("Remove the note with this id"),
    N_ ("ID") },
  G_OPTION_ENTRY_NULL,
};

static gboolean
add_note (const FnlCli *cli, const FnlSession *session, FnlRange range, GError **error)
{
  gboolean is_moment = cli->from != FNL_TIME_NONE && cli->to == FNL_TIME_NONE;
  g_autoptr (FnlNote) note =
      fnl_note_new (is_moment ? (FnlRange){ range.start, range.start }
                              : fnl_range_intersect (range, session->extent));

  if (*g_strstrip (added_text) == '\0' || !g_utf8_validate (added_text, -1, NULL))
    return fnl_cli_fail_usage (error, _ ("--add needs some text, in UTF-8"));
  if (range.start > session->extent.end || range.end < session->extent.start)
    return fnl_cli_fail_usage (error, _ ("The range lies outside the trace"));
  if (!g_file_test (cli->operands[0], G_FILE_TEST_IS_REGULAR))
    return fnl_cli_fail_usage (error, _ ("Only a file can have notes"));

  g_free (note->text);
  note->text = g_strdup (added_text);

  return fnl_notes_store (cli->operands[0], (const FnlNote *[]){ note }, 1, error);
}

static gboolean
remove_note (const char *path, const FnlSession *session, GError **error)
{
  g_autoptr (GPtrArray) notes = fnl_cli_load_notes (path, session);

  FNL_PTR_ARRAY_FOREACH (FnlNote, note, notes)
    {
      if (!g_str_equal (note->id, removed_id))
        continue;

      *note->text = '\0';
      return fnl_notes_store (path, (const FnlNote *[]){ note }, 1, error);
    }

  return fnl_cli_fail_usage (error, _ ("--remove: the trace has no note “%s”"), removed_id);
}

static FnlTable *
make_table (FnlSession *session, const GPtrArray *notes, FnlRange range)
{
  static const FnlColumn columns[] = {
    { "start_ns", N_ ("Start"), FNL_COLUMN_MOMENT },
    { "length_ns", N_ ("Length"), FNL_COLUMN_DURATION },
    { "kind", N_ ("Kind"), FNL_COLUMN_TEXT },
    { "timer", N_ ("Timer"), FNL_COLUMN_TEXT },
    { "track", N_ ("Track"), FNL_COLUMN_TEXT },
    { "id", N_ ("Id"), FNL_COLUMN_TEXT },
    { "text", N_ ("Text"), FNL_COLUMN_TEXT },
  };
  FnlFindings *findings = fnl_findings_new (session, columns, G_N_ELEMENTS (columns));

  FNL_PTR_ARRAY_FOREACH (const FnlNote, note, notes)
    {
      const char *kind = note->view != NULL                   ? "view"
                         : note->timer != NULL                ? "span"
                         : fnl_range_length (note->range) > 0 ? "range"
                                                              : "moment";

      if (fnl_note_touches (note, range))
        fnl_findings_add (findings, FNL_NO_ITEM, fnl_cell_of_moment (session, note->range.start),
                          FNL_CELL_NUMBER (fnl_range_length (note->range)), FNL_CELL_TEXT (kind),
                          FNL_CELL_TEXT (note->timer), FNL_CELL_TEXT (note->track),
                          FNL_CELL_TEXT (note->id), FNL_CELL_TEXT (note->text));
    }

  return fnl_findings_free_to_table (findings);
}

static gboolean
run (FnlCli *cli, GError **error)
{
  g_autoptr (FnlSession) session = fnl_cli_load (cli, cli->operands[0], error);
  g_autoptr (FnlReport) report = fnl_report_new ();
  g_autoptr (GPtrArray) notes = NULL;
  FnlRange range;

  if (session == NULL || !fnl_cli_choose_range (cli, session, &range, error)
      || (removed_id != NULL && !remove_note (cli->operands[0], session, error))
      || (added_text != NULL && !add_note (cli, session, range, error)))
    return FALSE;

  notes = fnl_cli_load_notes (cli->operands[0], session);
  fnl_report_take_table (report, "notes", _ ("Notes"), make_table (session, notes, range),
                         G_MAXUINT);
  fnl_report_set_main (report, "notes");

  return fnl_report_print (report, &cli->style, error);
}

const FnlCommand fnl_notes_command = {
  .name = "notes",
  .operands = N_ ("FILE"),
  .summary = N_ ("List the notes of a trace, or add or remove one"),
  .n_operands = 1,
  .flags = FNL_CLI_TRACE | FNL_CLI_RANGE | FNL_CLI_FRAME | FNL_CLI_REPORT,
  .options = options,
  .run = run,
};
