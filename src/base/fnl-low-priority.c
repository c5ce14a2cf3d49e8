#include "config.h"

#include "fnl-low-priority.h"

#include "fnl-parallel.h"

typedef struct
{
  GTask *task;
  GTaskThreadFunc func;
} Job;

static gboolean
release_task (gpointer task)
{
  return G_SOURCE_REMOVE;
}

static gpointer
run_job (gpointer data)
{
  g_autofree Job *job = data;
  GTask *task = job->task;
  g_autoptr (GSource) idle = g_idle_source_new ();

  fnl_parallel_lower_priority ();
  job->func (task, g_task_get_source_object (task), g_task_get_task_data (task),
             g_task_get_cancellable (task));

  /* Release the task in its own main context: it may hold the last reference to a GTK object. */
  g_source_set_callback (idle, release_task, task, g_object_unref);
  g_source_set_priority (idle, G_PRIORITY_DEFAULT);
  g_source_attach (idle, g_task_get_context (task));

  return NULL;
}

/* A thread cannot raise its priority again, so each job gets a new thread, not one of GLib's pool.
 */
void
fnl_run_at_low_priority (GTask *task, GTaskThreadFunc func)
{
  Job *job = g_new (Job, 1);

  *job = (Job){ g_object_ref (task), func };
  g_thread_unref (g_thread_new ("fnl-background", run_job, job));
}
