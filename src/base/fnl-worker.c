#include "config.h"

#include "fnl-worker.h"

#include "fnl-parallel.h"

/* The worker is reference-counted, since a running job may outlive the owner. */
struct _FnlWorker
{
  const FnlWorkerFuncs *funcs;
  gpointer owner;

  gpointer job;
  GCancellable *cancellable;
  gint64 started_at;
  gint64 rested_at;

  gboolean is_wanted;
  guint start_source;
};

static void schedule (FnlWorker *self);

FnlWorker *
fnl_worker_new (const FnlWorkerFuncs *funcs, gpointer owner)
{
  FnlWorker *self = g_rc_box_new0 (FnlWorker);

  self->funcs = funcs;
  self->owner = owner;

  return self;
}

void
fnl_worker_free (FnlWorker *self)
{
  fnl_worker_cancel (self);
  g_rc_box_release (self);
}

static gboolean
on_job_done (gpointer data)
{
  FnlWorker *self = data;
  g_autoptr (GCancellable) cancellable = g_steal_pointer (&self->cancellable);
  gpointer job = g_steal_pointer (&self->job);

  if (!g_cancellable_is_cancelled (cancellable))
    {
      gint64 now = g_get_monotonic_time ();

      self->rested_at = now + (now - self->started_at);
      self->funcs->finish (self->owner, job);
    }

  self->funcs->free_job (job);
  schedule (self);
  g_rc_box_release (self);

  return G_SOURCE_REMOVE;
}

/* The job lowers its thread's priority, which cannot be undone. So each job gets a new thread
 * instead of one from a pool. */
static gpointer
run_job (gpointer data)
{
  FnlWorker *self = data;

  fnl_parallel_lower_priority ();
  self->funcs->run (self->job, self->cancellable);
  g_idle_add_full (G_PRIORITY_DEFAULT, on_job_done, self, NULL);

  return NULL;
}

static gboolean
start_job (gpointer data)
{
  FnlWorker *self = data;

  self->job = self->funcs->prepare (self->owner);
  self->start_source = 0;
  self->is_wanted = FALSE;
  if (self->job == NULL)
    return G_SOURCE_REMOVE;

  self->cancellable = g_cancellable_new ();
  self->started_at = g_get_monotonic_time ();
  g_thread_unref (g_thread_new ("fnl-background", run_job, g_rc_box_acquire (self)));

  return G_SOURCE_REMOVE;
}

static void
schedule (FnlWorker *self)
{
  gint64 rest = MAX (0, self->rested_at - g_get_monotonic_time ());

  if (self->is_wanted && self->job == NULL && self->start_source == 0)
    self->start_source = g_timeout_add (rest / G_TIME_SPAN_MILLISECOND, start_job, self);
}

void
fnl_worker_queue (FnlWorker *self)
{
  self->is_wanted = TRUE;
  schedule (self);
}

void
fnl_worker_cancel (FnlWorker *self)
{
  self->is_wanted = FALSE;
  self->rested_at = 0;
  g_clear_handle_id (&self->start_source, g_source_remove);
  g_cancellable_cancel (self->cancellable);
}

void
fnl_worker_restart (FnlWorker *self)
{
  fnl_worker_cancel (self);
  fnl_worker_queue (self);
}

gboolean
fnl_worker_is_busy (const FnlWorker *self)
{
  return self->is_wanted || (self->job != NULL && !g_cancellable_is_cancelled (self->cancellable));
}
