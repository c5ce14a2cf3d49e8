/* The arrows that show how one task relates to the others. */

#pragma once

#include "fnl-arrow.h"

/* FNL_SHOW_CONNECTIONS draws arrows to at most this many tasks for each FnlTaskRelation. */
#define FNL_MAX_SHOWN_RELATIVES 30

typedef enum
{
  FNL_SHOW_TRANSITIONS = 1 << 0,
  FNL_SHOW_CONNECTIONS = 1 << 1,
  FNL_SHOW_PREREQUISITES = 1 << 2, /* each FnlTaskRelation's flag is this << relation */
  FNL_SHOW_SUBSEQUENTS = 1 << 3,
  FNL_SHOW_PARENTS = 1 << 4,
  FNL_SHOW_NESTED = 1 << 5,
  FNL_SHOW_CRITICAL_PATH = 1 << 6,
  FNL_SHOW_ALL = (1 << 7) - 1,
} FnlTaskSwitches;

typedef struct
{
  GArray *arrows; /* FnlArrow */
  /* The number of related tasks beyond FNL_MAX_SHOWN_RELATIVES, which get no arrow. */
  guint64 left_out[FNL_N_TASK_RELATIONS];
} FnlTaskArrows;

/* The arrows of @task that @switches ask for; none if it is not in the trace. With
 * FNL_SHOW_CRITICAL_PATH, this takes time in proportion to the links that can be reached from
 * @task. */
FnlTaskArrows *fnl_task_arrows_new (const FnlSession *session,
                                    FnlTaskIndex task,
                                    FnlTaskSwitches switches);
void fnl_task_arrows_free (FnlTaskArrows *self);

/* Arrows from where @wait began to the start of each task that it waited for, and from that task's
 * completion to the wait's end. */
FnlTaskArrows *fnl_task_arrows_new_for_wait (const FnlSession *session, const FnlTaskWait *wait);

/* The tasks (FnlTaskIndex) that @wait waited for, without those that are not in the trace. */
GArray *fnl_task_wait_list_tasks (const FnlSession *session, const FnlTaskWait *wait);

/* Lists the tasks (FnlTaskIndex) that have @relation to @task, in the order they were linked. */
GArray *fnl_task_list_relatives (const FnlSession *session,
                                 FnlTaskIndex task,
                                 FnlTaskRelation relation);

/* The span that executes @task, or FNL_SPAN_REF_NONE. */
FnlSpanRef fnl_task_find_span (const FnlSession *session, FnlTaskIndex task);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlTaskArrows, fnl_task_arrows_free)
