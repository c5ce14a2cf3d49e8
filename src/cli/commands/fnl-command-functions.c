/* `fenceline-cli functions`: the sampled functions, or the callers, callees and lines of one. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-cli-samples.h"
#include "fnl-commands.h"
#include "samples/fnl-functions.h"
#include "samples/fnl-tick-margin.h"

#define N_ROWS_FOR_PEOPLE 30
#define N_LINES_FOR_PEOPLE 10

static FnlCliSampleOptions sample_options;
static char *function_name;
static char *module_name;

static const GOptionEntry options[] = {
  FNL_CLI_SAMPLE_ENTRIES (sample_options),
  { "function", 0, 0, G_OPTION_ARG_FILENAME, &function_name,
    N_ ("Show this function’s callers, callees and lines"), N_ ("NAME") },
  { "module", 0, 0, G_OPTION_ARG_FILENAME, &module_name,
    N_ ("The function’s module, if several have one of that name"), N_ ("NAME") },
  G_OPTION_ENTRY_NULL,
};

static gboolean
find_function (const FnlSession *session, FnlFunctionId *function, GError **error)
{
  g_autoptr (GArray) namesakes = fnl_functions_find (session, function_name);
  g_autoptr (GString) modules = g_string_new (NULL);
  guint n_found = 0;

  FNL_ARRAY_FOREACH (const FnlFunctionId, id, namesakes)
    {
      const char *module = fnl_samples_get_location (&session->samples, *id)->module ?: "";

      g_string_append_printf (modules, "%s“%s”", modules->len > 0 ? ", " : "", module);
      if (module_name == NULL || g_str_equal (module, module_name))
        {
          *function = *id;
          n_found++;
        }
    }

  if (namesakes->len == 0)
    return fnl_cli_fail_usage (error, _ ("--function: no sample has a function named “%s”"),
                               function_name);

  return n_found == 1
         || fnl_cli_fail_usage (error, _ ("Choose the module of “%s” with --module: %s"),
                                function_name, modules->str);
}

/* Adds @table to @report. Returns FALSE if @table is NULL, which means that making it failed. */
static gboolean
take_table (FnlReport *report,
            const char *key,
            const char *title,
            FnlTable *table,
            guint n_rows_for_people)
{
  if (table != NULL)
    fnl_report_take_table (report, key, title, table, n_rows_for_people);

  return table != NULL;
}

static gboolean
add_calls (FnlReport *report,
           FnlSession *session,
           const FnlQuery *query,
           const FnlSampleQuery *samples,
           FnlFunctionId function,
           GError **error)
{
  return take_table (
             report, "callers", _ ("Callers"),
             fnl_function_calls_new (session, query, samples, function, FNL_CALLERS, NULL, error),
             N_ROWS_FOR_PEOPLE)
         && take_table (
             report, "callees", _ ("Callees"),
             fnl_function_calls_new (session, query, samples, function, FNL_CALLEES, NULL, error),
             N_ROWS_FOR_PEOPLE);
}

static gboolean
run (FnlCli *cli, GError **error)
{
  g_autoptr (FnlReport) report = fnl_report_new ();
  g_autoptr (FnlSession) session = NULL;
  g_autoptr (GArray) tracks = NULL;
  g_autoptr (GArray) within = NULL;
  g_autofree char *caveat = NULL;
  FnlFunctionId function = FNL_ID_NONE;
  FnlSampleQuery samples;
  FnlQuery query = { 0 };
  gboolean has_tables;

  if (module_name != NULL && function_name == NULL)
    return fnl_cli_fail_usage (error, _ ("--module needs --function"));

  if ((session = fnl_cli_load (cli, cli->operands[0], error)) == NULL
      || (within = fnl_cli_choose_samples (&sample_options, session, &samples, error)) == NULL
      || (query.tracks = tracks = fnl_cli_list_tracks (cli, session, error)) == NULL
      || !fnl_cli_choose_range (cli, session, &query.range, error)
      || (function_name != NULL && !find_function (session, &function, error)))
    return FALSE;

  if ((samples.states & FNL_SAMPLES_RUNNING) != 0)
    caveat = fnl_tick_margin_dup_caveat (session, query.range, NULL, 0);
  fnl_report_add_text (report, "caveat", _ ("Accuracy"), caveat);

  has_tables = function != FNL_ID_NONE
                   ? add_calls (report, session, &query, &samples, function, error)
                   : take_table (report, "functions", _ ("Functions"),
                                 fnl_function_table_new (session, &query, &samples, NULL, error),
                                 N_ROWS_FOR_PEOPLE);
  if (!has_tables
      || !take_table (report, "lines", _ ("Hottest lines"),
                      fnl_line_table_new (session, &query, &samples, function, NULL, error),
                      N_LINES_FOR_PEOPLE))
    return FALSE;

  fnl_report_set_main (report, function != FNL_ID_NONE ? "lines" : "functions");
  return fnl_report_print (report, &cli->style, error);
}

const FnlCommand fnl_functions_command = {
  .name = "functions",
  .operands = N_ ("FILE"),
  .summary = N_ ("List the functions in which stack samples were taken"),
  .n_operands = 1,
  .flags = FNL_CLI_TRACE | FNL_CLI_RANGE | FNL_CLI_FRAME | FNL_CLI_TRACKS | FNL_CLI_REPORT,
  .options = options,
  .run = run,
};
