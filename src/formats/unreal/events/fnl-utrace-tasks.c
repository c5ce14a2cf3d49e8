/* Reads the events of Unreal's task system: the stages of tasks, their dependencies, and the
 * threads that wait for them. */

#include "config.h"

#include "unreal/fnl-utrace-private.h"

static void
on_stage (gpointer data, const FnlUtraceEvent *event)
{
  FnlUtrace *reader = data;

  fnl_builder_set_task_moment (reader->builder, fnl_utrace_event_get_uint (event, "TaskId"),
                               event->type->handler->variant,
                               fnl_utrace_get_moment (reader, event, "Timestamp"));
}

static void
on_launched (gpointer data, const FnlUtraceEvent *event)
{
  FnlUtrace *reader = data;
  g_autofree char *name = fnl_utrace_event_dup_name (event, "DebugName", 0);

  on_stage (reader, event);
  if (name[0] != '\0')
    fnl_builder_set_task_name (reader->builder, fnl_utrace_event_get_uint (event, "TaskId"), name);
}

static void
on_link (gpointer data, const FnlUtraceEvent *event)
{
  FnlTaskLinkKind kind = event->type->handler->variant;
  gboolean is_nested = kind == FNL_LINK_NESTED;
  FnlUtrace *reader = data;

  fnl_builder_link_tasks (reader->builder, kind,
                          fnl_utrace_event_get_uint (event, is_nested ? "NestedId" : "TaskId"),
                          fnl_utrace_event_get_uint (event, is_nested ? "TaskId" : "SubsequentId"),
                          fnl_utrace_get_time (reader, event, "Timestamp"));
}

static void
on_wait_started (gpointer data, const FnlUtraceEvent *event)
{
  FnlUtrace *reader = data;
  g_autoptr (GArray) ids = fnl_utrace_event_list_uints (event, "Tasks");

  fnl_builder_begin_task_wait (reader->builder, fnl_utrace_get_moment (reader, event, "Timestamp"),
                               (const guint64 *) ids->data, ids->len);
}

static void
on_wait_finished (gpointer data, const FnlUtraceEvent *event)
{
  FnlUtrace *reader = data;

  fnl_builder_end_task_wait (reader->builder, fnl_utrace_get_moment (reader, event, "Timestamp"));
}

static const FnlUtraceHandler handlers[] = {
  { "TaskTrace.Created", on_stage, .variant = FNL_TASK_CREATED },
  { "TaskTrace.Launched", on_launched, .variant = FNL_TASK_LAUNCHED },
  { "TaskTrace.Scheduled", on_stage, .variant = FNL_TASK_SCHEDULED },
  { "TaskTrace.Started", on_stage, .variant = FNL_TASK_STARTED },
  { "TaskTrace.Finished", on_stage, .variant = FNL_TASK_FINISHED },
  { "TaskTrace.Completed", on_stage, .variant = FNL_TASK_COMPLETED },
  { "TaskTrace.Destroyed", on_stage, .variant = FNL_TASK_DESTROYED },
  { "TaskTrace.SubsequentAdded", on_link, .variant = FNL_LINK_BY_TIME },
  { "TaskTrace.NestedAdded", on_link, .variant = FNL_LINK_NESTED },
  { "TaskTrace.WaitingStarted", on_wait_started },
  { "TaskTrace.WaitingFinished", on_wait_finished },
  { NULL },
};

const FnlUtracePart fnl_utrace_tasks_part = { handlers };
