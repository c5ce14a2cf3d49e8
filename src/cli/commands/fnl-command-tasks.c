/* `fenceline-cli tasks`: lists the tasks, or one task with the tasks that are linked to it. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-commands.h"
#include "tasks/fnl-task-arrows.h"
#include "tasks/fnl-task-path.h"
#include "tasks/fnl-task-table.h"

static char *task_id;
static gboolean is_relative;

static const GOptionEntry options[] = {
  { "task", 0, 0, G_OPTION_ARG_FILENAME, &task_id,
    N_ ("Show this task with its relatives and its critical path"), N_ ("ID") },
  { "relative", 0, 0, G_OPTION_ARG_NONE, &is_relative,
    N_ ("Count each moment from the one before") },
  G_OPTION_ENTRY_NULL,
};

static FnlTaskTimes
get_times (void)
{
  return is_relative ? FNL_TASK_TIMES_RELATIVE : FNL_TASK_TIMES_ABSOLUTE;
}

static void
add_tasks (FnlReport *report,
           const char *key,
           const char *title,
           FnlSession *session,
           GArray *tasks)
{
  fnl_report_take_table (report, key, title,
                         fnl_task_table_new_for_tasks (session, tasks, get_times ()),
                         FNL_MAX_SHOWN_RELATIVES);
}

static gboolean
report_task (FnlReport *report, FnlSession *session, GError **error)
{
  static const char *const keys[] = { "prerequisites", "subsequents", "parents", "nested" };
  const char *titles[] = { _ ("Prerequisites"), _ ("Subsequents"), _ ("Parents"), _ ("Nested") };
  g_autoptr (GArray) itself = g_array_new (FALSE, FALSE, sizeof (FnlTaskIndex));
  g_autoptr (GArray) path = NULL;
  FnlTaskIndex task;
  double total;

  if (!fnl_cli_find_task (session, task_id, &task, error))
    return FALSE;

  g_array_append_val (itself, task);
  add_tasks (report, "tasks", _ ("Task"), session, itself);

  for (FnlTaskRelation relation = 0; relation < FNL_N_TASK_RELATIONS; relation++)
    {
      g_autoptr (GArray) relatives = fnl_task_list_relatives (session, task, relation);

      add_tasks (report, keys[relation], titles[relation], session, relatives);
    }

  path = fnl_task_find_critical_path (session, task, &total);
  add_tasks (report, "critical_path", _ ("Critical path"), session, path);
  fnl_report_add_duration (report, "critical_path_ns", _ ("Execution along the critical path"),
                           total);

  return TRUE;
}

static gboolean
report_all (FnlReport *report, FnlSession *session, FnlRange range, GError **error)
{
  FnlTable *tasks = fnl_task_table_new (session, range, get_times (), NULL, error);

  if (tasks == NULL)
    return FALSE;

  if (session->tasks.count == 0)
    fnl_cli_warn (_ ("The trace has no tasks"));

  fnl_report_take_table (report, "tasks", _ ("Tasks"), tasks, G_MAXUINT);

  return TRUE;
}

static gboolean
run (FnlCli *cli, GError **error)
{
  g_autoptr (FnlSession) session = fnl_cli_load (cli, cli->operands[0], error);
  g_autoptr (FnlReport) report = fnl_report_new ();

  if (session == NULL
      || (task_id != NULL ? !report_task (report, session, error)
                          : !report_all (report, session, fnl_cli_get_range (cli, session), error)))
    return FALSE;

  fnl_report_set_main (report, "tasks");

  return fnl_report_print (report, &cli->style, error);
}

const FnlCommand fnl_tasks_command = {
  .name = "tasks",
  .operands = N_ ("FILE"),
  .summary = N_ ("List the tasks, or one task’s relatives and critical path"),
  .n_operands = 1,
  .flags = FNL_CLI_TRACE | FNL_CLI_RANGE | FNL_CLI_REPORT,
  .options = options,
  .run = run,
};
