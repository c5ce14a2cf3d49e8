/* Keeps something up to date off the main thread, one job at a time. Requests that come while a job
 * runs are merged into one. */

#pragma once

#include <gio/gio.h>

typedef struct
{
  /* Gathers all that the job needs, which must not touch the owner again. NULL means no job. */
  gpointer (*prepare) (gpointer owner);
  /* Does the job, on a background thread. The other callbacks run on the main thread. */
  void (*run) (gpointer job, GCancellable *cancellable);
  /* Hands the result of @job to the owner. Not called for a job that was cancelled. */
  void (*finish) (gpointer owner, gpointer job);
  GDestroyNotify free_job;
} FnlWorkerFuncs;

typedef struct _FnlWorker FnlWorker;

FnlWorker *fnl_worker_new (const FnlWorkerFuncs *funcs, gpointer owner);

/* Cancels a running job, without waiting for it to end. */
void fnl_worker_free (FnlWorker *self);

/* For a changed request: cancels the running job, and starts another once that has ended. */
void fnl_worker_restart (FnlWorker *self);

/* For newer data: lets the running job finish, so that a stream of requests cannot starve it, and
 * rests for as long as it took, so that it cannot hog the processor. */
void fnl_worker_queue (FnlWorker *self);

void fnl_worker_cancel (FnlWorker *self);

/* Whether a result is still to come. */
gboolean fnl_worker_is_busy (const FnlWorker *self);
