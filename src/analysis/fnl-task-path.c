#include "config.h"

#include "fnl-task-path.h"

#include "fnl-rows-private.h"
#include "fnl-summary-private.h"

typedef enum
{
  UNSEEN,
  OPEN, /* on the way to the task in hand, so a link to it would close a cycle */
  DONE,
} State;

/* The best chain that starts at a task. */
typedef struct
{
  FnlTotal sum;
  FnlTaskIndex next;
  State state;
} Chain;

typedef struct
{
  FnlTaskIndex task;
  FnlTaskRelatives relatives;
} Visit;

typedef struct
{
  const FnlTasks *tasks;
  FnlTaskRelation relation;
  Chain *chains; /* from the first task that is kept */
  GArray *stack; /* Visit */
} Search;

static Chain *
get_chain (const Search *search, FnlTaskIndex task)
{
  return &search->chains[task - search->tasks->records.first];
}

static void
open_task (const Search *search, FnlTaskIndex task)
{
  Visit visit = { task };

  fnl_task_relatives_init (&visit.relatives, search->tasks, task, search->relation);
  g_array_append_val (search->stack, visit);
  *get_chain (search, task) = (Chain){ .next = FNL_TASK_NONE, .state = OPEN };
}

/* Links come latest first, so the one that wins a tie is the last to be offered. */
static void
offer (const Search *search, FnlTaskIndex task, FnlTaskIndex relative)
{
  Chain *chain = get_chain (search, task);
  const Chain *offered = get_chain (search, relative);

  if (offered->state == DONE && offered->sum >= chain->sum)
    *chain = (Chain){ offered->sum, relative, OPEN };
}

static void
explore (const Search *search, FnlTaskIndex start)
{
  GArray *stack = search->stack;

  open_task (search, start);

  while (stack->len > 0)
    {
      Visit *visit = &g_array_index (stack, Visit, stack->len - 1);
      FnlTaskIndex task = visit->task;

      if (!fnl_task_relatives_next (&visit->relatives))
        {
          get_chain (search, task)->sum +=
              (guint64) fnl_task_get_execution_time (fnl_tasks_get (search->tasks, task));
          get_chain (search, task)->state = DONE;

          if (stack->len > 1)
            offer (search, visit[-1].task, task);

          g_array_set_size (stack, stack->len - 1);
        }
      else if (get_chain (search, visit->relatives.task)->state == UNSEEN)
        open_task (search, visit->relatives.task);
      else
        offer (search, task, visit->relatives.task);
    }
}

/* Adds the best chain of relatives of the last task of @path, avoiding the tasks that it has. */
static void
extend_path (const FnlTasks *tasks, FnlTaskRelation relation, GArray *path)
{
  g_autofree Chain *chains = g_new0 (Chain, fnl_paged_array_length (&tasks->records));
  g_autoptr (GArray) stack = g_array_new (FALSE, FALSE, sizeof (Visit));
  Search search = { tasks, relation, chains, stack };
  FnlTaskIndex task = g_array_index (path, FnlTaskIndex, path->len - 1);

  for (guint i = 0; i < path->len; i++)
    get_chain (&search, g_array_index (path, FnlTaskIndex, i))->state = OPEN;

  explore (&search, task);

  while ((task = get_chain (&search, task)->next) != FNL_TASK_NONE)
    g_array_append_val (path, task);
}

GArray *
fnl_task_find_critical_path (const FnlSession *session, FnlTaskIndex task, double *total)
{
  GArray *path = g_array_new (FALSE, FALSE, sizeof (FnlTaskIndex));
  FnlTotal sum = 0;

  if (fnl_tasks_get (&session->tasks, task) != NULL)
    {
      g_array_append_val (path, task);
      extend_path (&session->tasks, FNL_TASK_PREREQUISITE, path);
      fnl_array_reverse (path);
      extend_path (&session->tasks, FNL_TASK_SUBSEQUENT, path);
    }

  for (guint i = 0; i < path->len; i++)
    sum += (guint64) fnl_task_get_execution_time (
        fnl_tasks_get (&session->tasks, g_array_index (path, FnlTaskIndex, i)));

  *total = (double) sum;

  return path;
}
