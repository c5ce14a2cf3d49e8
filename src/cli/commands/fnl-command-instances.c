/* `fenceline-cli instances`: lists the spans of a timer with their arguments, or groups them. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-commands.h"
#include "instances/fnl-instances.h"

#define N_ROWS_FOR_PEOPLE 50

static char *timer_name;
static char **conditions;
static char *group_key;

static const GOptionEntry options[] = {
  { "timer", 0, 0, G_OPTION_ARG_FILENAME, &timer_name, N_ ("The timer’s whole name"), N_ ("NAME") },
  { "where", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &conditions,
    N_ ("Only those that meet this, such as kind=villager, bytes>4096 or >2ms"), N_ ("KEY=VALUE") },
  { "group-by", 0, 0, G_OPTION_ARG_FILENAME, &group_key, N_ ("An argument, thread or caller"),
    N_ ("KEY") },
  G_OPTION_ENTRY_NULL,
};

/* Groups @instances as --group-by asks. If the spans have an argument named "thread" or "caller",
 * that word means the argument. "@thread" and "@caller" always mean the built-in grouping. */
static FnlTable *
make_groups (const FnlInstances *instances, GError **error)
{
  static const char *const words[] = {
    [FNL_GROUP_BY_THREAD] = "thread", [FNL_GROUP_BY_CALLER] = "caller"
  };
  const char *const *keys = fnl_instances_get_keys (instances);
  g_autofree char *arguments = g_strjoinv (", ", (char **) keys);
  g_autofree char *known =
      g_strconcat (arguments, *keys != NULL ? ", " : "", "thread, caller", NULL);

  if (g_strv_contains (keys, group_key))
    return fnl_instance_groups_new (instances, FNL_GROUP_BY_ARGUMENT, group_key, NULL, error);

  for (FnlGrouping grouping = 0; grouping < G_N_ELEMENTS (words); grouping++)
    if (g_str_equal (group_key + (*group_key == '@'), words[grouping]))
      return fnl_instance_groups_new (instances, grouping, NULL, NULL, error);

  if (fnl_instances_get_count (instances) == 0
      || g_strv_length ((char **) keys) == FNL_MAX_ARGUMENT_COLUMNS)
    return fnl_instance_groups_new (instances, FNL_GROUP_BY_ARGUMENT, group_key, NULL, error);

  fnl_cli_fail_usage (error, _ ("--group-by: “%s” is not one of %s"), group_key, known);

  return NULL;
}

static gboolean
run (FnlCli *cli, GError **error)
{
  g_autoptr (FnlSpanSearch) search =
      fnl_span_search_new_for_conditions ((const char *const *) conditions, error);
  g_autoptr (FnlReport) report = fnl_report_new ();
  g_autoptr (FnlSession) session = NULL;
  g_autoptr (FnlInstances) instances = NULL;
  g_autoptr (GArray) tracks = NULL;
  g_autoptr (GArray) timers = NULL;
  const char *key = group_key != NULL ? "groups" : "instances";
  FnlTable *table;
  FnlRange range;

  if (search == NULL || (session = fnl_cli_load (cli, cli->operands[0], error)) == NULL
      || (timers = fnl_cli_list_timers (session, "--timer", timer_name, error)) == NULL
      || (tracks = fnl_cli_list_tracks (cli, session, error)) == NULL
      || !fnl_cli_choose_range (cli, session, &range, error)
      || (instances = fnl_instances_new (session, &(FnlQuery){ range, tracks },
                                         (const FnlTimerId *) timers->data, timers->len, search,
                                         NULL, error))
             == NULL)
    return FALSE;

  table = group_key != NULL
              ? make_groups (instances, error)
              : fnl_instance_table_new (instances, cli->style.format == FNL_REPORT_JSON);
  if (table == NULL)
    return FALSE;

  fnl_report_add_count (report, "count", _ ("Instances"), fnl_instances_get_count (instances));
  fnl_report_take_table (report, key, group_key != NULL ? _ ("Groups") : _ ("Instances"), table,
                         N_ROWS_FOR_PEOPLE);
  fnl_report_set_main (report, key);

  return fnl_report_print (report, &cli->style, error);
}

const FnlCommand fnl_instances_command = {
  .name = "instances",
  .operands = N_ ("FILE"),
  .summary = N_ ("List a timer’s instances with their arguments, or group them"),
  .n_operands = 1,
  .flags = FNL_CLI_TRACE | FNL_CLI_RANGE | FNL_CLI_FRAME | FNL_CLI_TRACKS | FNL_CLI_REPORT,
  .options = options,
  .run = run,
};
