/* Recomputes a result on a background thread, one job at a time. Requests that come while a job
 * runs are merged into one. */

#pragma once

#include <gio/gio.h>

typedef struct
{
  /* Returns a new job that holds all the data it needs, since run() must not touch @owner. Returns
   * NULL if there is nothing to do. */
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

/* Call this when the question has changed. Cancels the running job, and starts another once that
 * has ended. */
void fnl_worker_restart (FnlWorker *self);

/* Call this when there is newer data. The running job may finish, so that frequent requests cannot
 * starve it. The next starts after a pause as long as the last job took, so as not to hog the
 * processor. */
void fnl_worker_queue (FnlWorker *self);

void fnl_worker_cancel (FnlWorker *self);

/* Whether a result is still to come. */
gboolean fnl_worker_is_busy (const FnlWorker *self);
