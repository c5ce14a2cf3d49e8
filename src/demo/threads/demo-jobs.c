#include "config.h"

#include "demo-jobs.h"
#include "demo-options.h"
#include "demo-thread.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/queue.h>

struct DemoTask
{
  DemoJobs *jobs;
  uint64_t id;
  const char *name;
  DemoTaskFunc func;
  void *data;
  uint32_t index;

  DemoTask *parent;
  DemoTask *subsequent;
  /* The number of incomplete prerequisites, plus one until the task is launched. */
  uint32_t blockers;
  uint32_t unfinished; /* the number of incomplete nested tasks, plus one until the task has run */

  STAILQ_ENTRY (DemoTask) ready_link;
  SLIST_ENTRY (DemoTask) alive_link;
};

typedef struct JobWorker
{
  DemoJobs *jobs;
  DemoThread thread;
  pthread_cond_t woken;
  DemoTask *task; /* the task that the worker was woken for */
  STAILQ_ENTRY (JobWorker) link;
} JobWorker;

struct DemoJobs
{
  pthread_mutex_t mutex; /* guards the lists, and the counts of all tasks */
  pthread_cond_t is_idle;
  STAILQ_HEAD (, DemoTask) ready; /* tasks that became ready while no worker was free */
  STAILQ_HEAD (, JobWorker) resting;
  SLIST_HEAD (, DemoTask) alive;
  uint32_t n_incomplete;
  bool stopping;
  _Atomic uint64_t n_made;

  uint32_t n_workers;
  JobWorker workers[DEMO_MAX_WORKERS];
};

/* A ready task goes to the worker that has been idle longest, so all get work even with few
 * cores. */
static void
unblock_locked (DemoTask *task)
{
  JobWorker *worker = STAILQ_FIRST (&task->jobs->resting);

  if (--task->blockers > 0)
    return;

  fnl_trace_task (task->id, FNL_TRACE_TASK_SCHEDULED, NULL);
  if (worker == NULL)
    {
      STAILQ_INSERT_TAIL (&task->jobs->ready, task, ready_link);
      return;
    }

  STAILQ_REMOVE_HEAD (&task->jobs->resting, link);
  worker->task = task;
  pthread_cond_signal (&worker->woken);
}

static void
finish_locked (DemoTask *task)
{
  for (; task != NULL && --task->unfinished == 0; task = task->parent)
    {
      fnl_trace_task (task->id, FNL_TRACE_TASK_COMPLETED, NULL);
      if (task->subsequent != NULL)
        unblock_locked (task->subsequent);
      if (--task->jobs->n_incomplete == 0)
        pthread_cond_signal (&task->jobs->is_idle);
    }
}

static void
execute (DemoTask *task)
{
  fnl_trace_task (task->id, FNL_TRACE_TASK_STARTED, NULL);
  {
    FNL_TRACE_SCOPE_NAMED (task->name);
    task->func (task, task->data, task->index);
  }
  fnl_trace_task (task->id, FNL_TRACE_TASK_FINISHED, NULL);
}

/* Waits for a task. Returns NULL when the job system is stopping. */
static DemoTask *
take_task_locked (JobWorker *worker)
{
  DemoJobs *jobs = worker->jobs;

  worker->task = STAILQ_FIRST (&jobs->ready);
  if (worker->task != NULL)
    STAILQ_REMOVE_HEAD (&jobs->ready, ready_link);
  else
    STAILQ_INSERT_TAIL (&jobs->resting, worker, link);

  while (worker->task == NULL && !jobs->stopping)
    pthread_cond_wait (&worker->woken, &jobs->mutex);

  return worker->task;
}

static void
run_worker (void *data)
{
  JobWorker *worker = data;
  DemoTask *task;

  pthread_mutex_lock (&worker->jobs->mutex);
  while ((task = take_task_locked (worker)) != NULL)
    {
      pthread_mutex_unlock (&worker->jobs->mutex);
      execute (task);
      pthread_mutex_lock (&worker->jobs->mutex);
      finish_locked (task);
    }
  pthread_mutex_unlock (&worker->jobs->mutex);
}

DemoJobs *
demo_jobs_new (uint32_t n_workers)
{
  DemoJobs *jobs = demo_alloc (sizeof *jobs);

  pthread_mutex_init (&jobs->mutex, NULL);
  pthread_cond_init (&jobs->is_idle, NULL);
  STAILQ_INIT (&jobs->ready);
  STAILQ_INIT (&jobs->resting);
  jobs->n_workers = n_workers;

  for (uint32_t i = 0; i < n_workers; i++)
    {
      JobWorker *worker = &jobs->workers[i];
      char name[24];

      snprintf (name, sizeof name, "Worker %u", i + 1);
      worker->jobs = jobs;
      pthread_cond_init (&worker->woken, NULL);
      worker->thread = demo_thread_start (name, run_worker, worker);
    }

  return jobs;
}

void
demo_jobs_free (DemoJobs *jobs)
{
  pthread_mutex_lock (&jobs->mutex);
  jobs->stopping = true;
  for (uint32_t i = 0; i < jobs->n_workers; i++)
    pthread_cond_signal (&jobs->workers[i].woken);
  pthread_mutex_unlock (&jobs->mutex);

  for (uint32_t i = 0; i < jobs->n_workers; i++)
    pthread_join (jobs->workers[i].thread.handle, NULL);
  free (jobs);
}

void
demo_jobs_finish (DemoJobs *jobs, DemoTask *last)
{
  DemoTask *task;

  fnl_trace_task_wait_begin ("Wait for tasks", &last->id, 1);
  pthread_mutex_lock (&jobs->mutex);
  while (jobs->n_incomplete > 0)
    pthread_cond_wait (&jobs->is_idle, &jobs->mutex);
  fnl_trace_task_wait_end ();

  while ((task = SLIST_FIRST (&jobs->alive)) != NULL)
    {
      SLIST_REMOVE_HEAD (&jobs->alive, alive_link);
      fnl_trace_task (task->id, FNL_TRACE_TASK_DESTROYED, NULL);
      free (task);
    }
  pthread_mutex_unlock (&jobs->mutex);
}

DemoTask *
demo_task_new (DemoJobs *jobs, const char *name, DemoTaskFunc func, void *data)
{
  DemoTask *task = demo_alloc (sizeof *task);

  *task = (DemoTask){ jobs, ++jobs->n_made, name, func, data, .blockers = 1, .unfinished = 1 };
  fnl_trace_task (task->id, FNL_TRACE_TASK_CREATED, name);

  pthread_mutex_lock (&jobs->mutex);
  SLIST_INSERT_HEAD (&jobs->alive, task, alive_link);
  jobs->n_incomplete++;
  pthread_mutex_unlock (&jobs->mutex);

  return task;
}

void
demo_task_depend (DemoTask *task, DemoTask *prerequisite)
{
  fnl_trace_task_depends (task->id, prerequisite->id);

  pthread_mutex_lock (&task->jobs->mutex);
  if (prerequisite->unfinished > 0)
    {
      prerequisite->subsequent = task;
      task->blockers++;
    }
  pthread_mutex_unlock (&task->jobs->mutex);
}

void
demo_task_launch (DemoTask *task)
{
  DemoJobs *jobs = task->jobs;

  fnl_trace_task (task->id, FNL_TRACE_TASK_LAUNCHED, NULL);

  pthread_mutex_lock (&jobs->mutex);
  if (task->parent != NULL)
    task->parent->unfinished++;
  unblock_locked (task);
  pthread_mutex_unlock (&jobs->mutex);
}

void
demo_task_fork (DemoTask *parent, const char *name, DemoTaskFunc func, uint32_t count)
{
  for (uint32_t i = 0; i < count; i++)
    {
      DemoTask *task = demo_task_new (parent->jobs, name, func, parent->data);

      task->index = i;
      task->parent = parent;
      fnl_trace_task_nest (parent->id, task->id);
      demo_task_launch (task);
    }
}
