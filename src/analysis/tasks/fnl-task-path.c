#include "config.h"

#include "fnl-task-path.h"

#include <string.h>

#include "fnl-basics.h"
#include "math/fnl-summary-private.h"

/* The most levels of nested tasks or prerequisites that a search for the last finish follows. */
#define MAX_NESTING 64

typedef enum
{
  UNSEEN,
  OPEN, /* on the depth-first search's stack, so a link to it would close a cycle */
  DONE,
} State;

/* The chain of linked tasks with the most execution time that starts at one task: its total, and
 * its next task. It is kept small, since a search has one for each task. */
typedef struct
{
  FnlTime sum;
  FnlTaskIndex next;
} Chain;

/* An entry of the depth-first search's stack: a task, and the link at which to resume it. */
typedef struct
{
  FnlTaskIndex task;
  guint64 next_link;
} Visit;

typedef struct
{
  const FnlTasks *tasks;
  /* Indexed by FnlTaskIndex minus `tasks->records.first`, as earlier tasks may be gone. */
  Chain *chains;
  guint8 *states; /* a State for each task */
  Visit *stack;
} Search;

static Chain *
get_chain (const Search *search, FnlTaskIndex task)
{
  return &search->chains[task - search->tasks->records.first];
}

static guint8 *
get_state (const Search *search, FnlTaskIndex task)
{
  return &search->states[task - search->tasks->records.first];
}

static void
open_task (const Search *search,
           FnlTaskIndex task,
           FnlTaskRelation relation,
           FnlTaskRelatives *relatives)
{
  fnl_task_relatives_init (relatives, search->tasks, task, relation);
  *get_chain (search, task) = (Chain){ .next = FNL_TASK_NONE };
  *get_state (search, task) = OPEN;
}

static void
close_task (const Search *search, FnlTaskIndex task)
{
  Chain *chain = get_chain (search, task);

  chain->sum = fnl_length_add (chain->sum, fnl_tasks_get_execution_time (search->tasks, task));
  *get_state (search, task) = DONE;
}

/* Continues the chain of @task with @relative, if the chain from there is the longest so far. Links
 * are visited latest first, so on a tie the earliest link wins. */
static void
offer (const Search *search, FnlTaskIndex task, FnlTaskIndex relative)
{
  Chain *chain = get_chain (search, task);
  const Chain *offered = get_chain (search, relative);

  if (*get_state (search, relative) == DONE && offered->sum >= chain->sum)
    *chain = (Chain){ offered->sum, relative };
}

static void
explore (const Search *search, FnlTaskIndex task, FnlTaskRelation relation)
{
  Visit *top = search->stack;
  FnlTaskRelatives relatives;

  open_task (search, task, relation, &relatives);

  for (;;)
    {
      if (!fnl_task_relatives_next (&relatives))
        {
          close_task (search, task);
          if (top == search->stack)
            return;

          top--;
          offer (search, top->task, task);
          task = top->task;
          relatives.next_link = top->next_link;
        }
      else if (*get_state (search, relatives.task) == UNSEEN)
        {
          *top++ = (Visit){ task, relatives.next_link };
          task = relatives.task;
          open_task (search, task, relation, &relatives);
        }
      else
        offer (search, task, relatives.task);
    }
}

/* Extends @path from its last task along @relation, by the chain with the most execution time among
 * the tasks that are not in @path yet. */
static void
extend_path (const Search *search, FnlTaskRelation relation, GArray *path)
{
  FnlTaskIndex task = g_array_index (path, FnlTaskIndex, path->len - 1);

  memset (search->states, UNSEEN, fnl_paged_array_length (&search->tasks->records));
  for (guint i = 0; i < path->len; i++)
    *get_state (search, g_array_index (path, FnlTaskIndex, i)) = OPEN;

  explore (search, task, relation);

  while ((task = get_chain (search, task)->next) != FNL_TASK_NONE)
    g_array_append_val (path, task);
}

GArray *
fnl_task_find_critical_path (const FnlSession *session, FnlTaskIndex task, double *total)
{
  GArray *path = g_array_new (FALSE, FALSE, sizeof (FnlTaskIndex));
  FnlTotal sum = 0;

  g_return_val_if_fail (session != NULL && total != NULL, path);

  if (fnl_tasks_has (&session->tasks, task))
    {
      gsize n_tasks = fnl_paged_array_length (&session->tasks.records);
      g_autofree Chain *chains = g_new (Chain, n_tasks);
      g_autofree guint8 *states = g_malloc (n_tasks);
      g_autofree Visit *stack = g_new (Visit, n_tasks);
      Search search = { &session->tasks, chains, states, stack };

      g_array_append_val (path, task);
      extend_path (&search, FNL_TASK_PREREQUISITE, path);
      fnl_array_reverse (path);
      extend_path (&search, FNL_TASK_SUBSEQUENT, path);
    }

  for (guint i = 0; i < path->len; i++)
    sum += (guint64) fnl_tasks_get_execution_time (&session->tasks,
                                                   g_array_index (path, FnlTaskIndex, i));

  *total = (double) sum;

  return path;
}

FnlTaskIndex
fnl_tasks_find_last_relative (const FnlTasks *tasks, FnlTaskIndex task, FnlTaskRelation relation)
{
  FnlTaskIndex last = FNL_TASK_NONE;
  FnlTime latest = FNL_TIME_NONE;
  FnlTaskRelatives relatives;

  fnl_task_relatives_init (&relatives, tasks, task, relation);
  while (fnl_task_relatives_next (&relatives))
    {
      FnlTime finished = fnl_tasks_get_time (tasks, relatives.task, FNL_TASK_FINISHED);
      FnlTime completed = fnl_tasks_get_time (tasks, relatives.task, FNL_TASK_COMPLETED);

      if (MAX (finished, completed) > latest)
        {
          last = relatives.task;
          latest = MAX (finished, completed);
        }
    }

  return last;
}

FnlTaskIndex
fnl_tasks_find_last_to_finish (const FnlTasks *tasks, FnlTaskIndex task)
{
  FnlTaskIndex last = FNL_TASK_NONE;
  FnlTime latest = FNL_TIME_NONE;

  for (guint depth = 0; depth < MAX_NESTING && task != FNL_TASK_NONE; depth++)
    {
      FnlTime finish = fnl_tasks_get_time (tasks, task, FNL_TASK_FINISHED);

      if (finish > latest)
        {
          last = task;
          latest = finish;
        }
      task = fnl_tasks_find_last_relative (
          tasks, task, finish != FNL_TIME_NONE ? FNL_TASK_NESTED : FNL_TASK_PREREQUISITE);
    }

  return last;
}

FnlMoment
fnl_tasks_find_last_finish (const FnlTasks *tasks, FnlTaskIndex task)
{
  FnlTaskIndex last = fnl_tasks_find_last_to_finish (tasks, task);

  return last != FNL_TASK_NONE ? fnl_tasks_get_finish (tasks, last) : FNL_MOMENT_NONE;
}
