/* `fenceline-cli check`: checks a trace against a budget file. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "budgets/fnl-budget-check.h"
#include "commands/fnl-commands.h"
#include "export/fnl-export-frame.h"
#include "export/fnl-export.h"
#include "fnl-error.h"
#include "fnl-input.h"
#include "fnl-output.h"
#include "frames/fnl-hitches.h"

static char *budgets_path;
static char *baseline_path;
static char *worst_path;
static int n_worst = 1;
static gboolean allows_loss;

static const GOptionEntry options[] = {
  { "budgets", 0, 0, G_OPTION_ARG_FILENAME, &budgets_path,
    N_ ("The limits to hold the trace against"), N_ ("FILE") },
  { "baseline", 0, 0, G_OPTION_ARG_FILENAME, &baseline_path,
    N_ ("The trace that relative limits count from"), N_ ("FILE") },
  { "allow-lossy", 0, 0, G_OPTION_ARG_NONE, &allows_loss,
    N_ ("Accept a trace that is cut or has lost data") },
  { "save-worst", 0, 0, G_OPTION_ARG_FILENAME, &worst_path,
    N_ ("Save the frames around the longest one"), N_ ("OUT.fnl") },
  { "worst", 0, 0, G_OPTION_ARG_INT, &n_worst,
    N_ ("Save this many, the later ones as OUT-2.fnl and so on"), N_ ("N") },
  G_OPTION_ENTRY_NULL,
};

static FnlBudgets *
load_budgets (GError **error)
{
  g_autofree char *text = NULL;
  gsize length;

  return g_file_get_contents (budgets_path, &text, &length, error)
             ? fnl_budgets_parse (budgets_path, text, length, error)
             : NULL;
}

static FnlSession *
load_whole (const FnlCli *cli, const char *path, const FnlBudgets *budgets, GError **error)
{
  g_autoptr (FnlSession) session = fnl_cli_load (cli, path, error);

  if (session != NULL && fnl_session_is_lossy (session) && !allows_loss && !budgets->allows_loss)
    {
      g_set_error (error, FNL_ERROR, FNL_ERROR_DAMAGED,
                   _ ("%s: The trace is cut or has lost data; --allow-lossy checks it anyway"),
                   path);
      return NULL;
    }

  return g_steal_pointer (&session);
}

/* Where --save-worst saves the frame of @rank (1 is the longest): OUT.fnl, OUT-2.fnl and so on. */
static char *
dup_worst_path (guint64 rank)
{
  g_autofree char *stem = g_strndup (worst_path, strlen (worst_path) - strlen (".fnl"));

  return rank == 1 ? g_strdup (worst_path) : g_strdup_printf ("%s-%u.fnl", stem, (guint) rank);
}

/* Checks that none of the files OUT-N.fnl of --save-worst would overwrite an input. N may be huge,
 * so this scans the folder instead of trying each. */
static gboolean
check_numbered_outputs (GError **error)
{
  g_autofree char *folder = g_path_get_dirname (worst_path);
  g_autoptr (GDir) files = g_dir_open (folder, 0, NULL);
  const char *name;

  while (files != NULL && (name = g_dir_read_name (files)) != NULL)
    {
      const char *dash = strrchr (name, '-');
      guint64 rank = dash != NULL ? g_ascii_strtoull (dash + 1, NULL, 10) : 0;
      g_autofree char *path = rank > 1 && rank <= (guint) n_worst ? dup_worst_path (rank) : NULL;

      if (path != NULL && !fnl_inputs_check_output (path, error))
        return FALSE;
    }

  return TRUE;
}

static gboolean
save_worst (const FnlSession *session, FnlRange range, GError **error)
{
  const FnlPagedArray *all = &session->frames[FNL_FRAME_GAME];
  g_autoptr (GArray) frames = fnl_hitches_list (session, range, -1);

  if (frames->len == 0)
    fnl_cli_warn (_ ("There is no frame to save"));

  for (guint i = 0; i < MIN (frames->len, (guint) n_worst); i++)
    {
      g_autofree char *path = dup_worst_path (i + 1);
      const FnlFrame *frame = fnl_paged_array_get (all, g_array_index (frames, guint64, i));

      if (!fnl_export (session, fnl_export_get_frame_range (all, frame), FNL_EXPORT_FNL, path, NULL,
                       error))
        return FALSE;
    }

  return TRUE;
}

/* Escapes a cell's text for XML. Its control characters are replaced already, but U+FFFE and
 * U+FFFF, which XML forbids too, are not. */
static char *
dup_xml_text (const FnlTable *results, guint row, FnlCheckColumn column)
{
  g_autofree char *text = fnl_table_dup_cell_text (results, row, column);
  g_autofree char *escaped = g_markup_escape_text (text, -1);
  GString *xml = g_string_new (escaped);

  g_string_replace (xml, "\xef\xbf\xbe", "\xef\xbf\xbd", 0);
  g_string_replace (xml, "\xef\xbf\xbf", "\xef\xbf\xbd", 0);

  return g_string_free (xml, FALSE);
}

static void
append_test_case (GString *xml, const FnlTable *results, guint row)
{
  g_autoptr (GPtrArray) cells = g_ptr_array_new_with_free_func (g_free);
  char **text;

  for (FnlCheckColumn column = 0; column <= FNL_CHECK_COLUMN_BASELINE_TEXT; column++)
    g_ptr_array_add (cells, dup_xml_text (results, row, column));

  text = (char **) cells->pdata;
  g_string_append_printf (xml, "    <testcase classname=\"%s\" name=\"%s%s%s%s\">",
                          text[FNL_CHECK_COLUMN_SECTION], text[FNL_CHECK_COLUMN_NAME],
                          *text[FNL_CHECK_COLUMN_NAME] != '\0' ? " " : "",
                          text[FNL_CHECK_COLUMN_KEY],
                          *text[FNL_CHECK_COLUMN_BASELINE_TEXT] != '\0' ? " (relative)" : "");

  if (g_str_equal (text[FNL_CHECK_COLUMN_RESULT], "fail"))
    g_string_append_printf (xml, "<failure message=\"%s &gt; %s\"/>",
                            text[FNL_CHECK_COLUMN_VALUE_TEXT], text[FNL_CHECK_COLUMN_LIMIT_TEXT]);

  g_string_append (xml, "</testcase>\n");
}

static gboolean
print_junit (const FnlTable *results, guint n_broken, GError **error)
{
  g_autoptr (GString) xml =
      g_string_new ("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n");

  g_string_append_printf (
      xml, "  <testsuite name=\"fenceline\" tests=\"%u\" failures=\"%u\" errors=\"0\">\n",
      fnl_table_get_n_rows (results), n_broken);

  for (guint row = 0; row < fnl_table_get_n_rows (results); row++)
    append_test_case (xml, results, row);

  g_string_append (xml, "  </testsuite>\n</testsuites>\n");

  return fnl_output_save ("-", xml->str, xml->len, error);
}

static gboolean
print_results (const FnlCli *cli, FnlTable *results, guint n_broken, GError **error)
{
  g_autoptr (FnlReport) report = fnl_report_new ();

  if (cli->style.format == FNL_REPORT_JUNIT)
    return print_junit (results, n_broken, error);

  fnl_report_add_text (report, "result", _ ("Result"), n_broken > 0 ? "fail" : "pass");
  fnl_report_add_count (report, "broken", _ ("Broken limits"), n_broken);
  fnl_report_take_table (report, "limits", _ ("Limits"), fnl_table_ref (results), G_MAXUINT);
  fnl_report_set_main (report, "limits");

  return fnl_report_print (report, &cli->style, error);
}

static gboolean
run (FnlCli *cli, GError **error)
{
  g_autoptr (FnlBudgets) budgets = NULL;
  g_autoptr (FnlSession) session = NULL;
  g_autoptr (FnlSession) baseline = NULL;
  g_autoptr (FnlTable) results = NULL;
  guint n_broken;

  if (budgets_path == NULL)
    return fnl_cli_fail_usage (error, _ ("Name the budget file with --budgets"));

  if (n_worst < 1 || (worst_path != NULL && !g_str_has_suffix (worst_path, ".fnl")))
    return fnl_cli_fail_usage (
        error, _ ("--save-worst takes a name that ends in .fnl, and --worst a number from 1"));

  if (worst_path != NULL && !check_numbered_outputs (error))
    return FALSE;

  if ((budgets = load_budgets (error)) == NULL
      || (session = load_whole (cli, cli->operands[0], budgets, error)) == NULL
      || (baseline_path != NULL
          && (baseline = load_whole (cli, baseline_path, budgets, error)) == NULL)
      || (results = fnl_check_table_new (budgets, session, baseline, &n_broken, error)) == NULL)
    return FALSE;

  cli->status = n_broken > 0 ? FNL_EXIT_FAILED : FNL_EXIT_DONE;

  return print_results (cli, results, n_broken, error)
         && (worst_path == NULL
             || save_worst (session, fnl_check_get_range (budgets, session), error));
}

const FnlCommand fnl_check_command = {
  .name = "check",
  .operands = N_ ("FILE --budgets FILE"),
  .summary = N_ ("Fail when a trace breaks its budgets"),
  .n_operands = 1,
  .flags = FNL_CLI_TRACE | FNL_CLI_REPORT | FNL_CLI_JUNIT,
  .options = options,
  .run = run,
};
