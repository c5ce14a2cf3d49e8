#include "config.h"

#include "demo-thread.h"
#include "demo-util.h"

#include <semaphore.h>
#include <string.h>

typedef struct
{
  const char *name;
  void (*func) (void *data);
  void *data;
  uint32_t id;
  sem_t started;
} Start;

void
demo_progress_set (DemoProgress *progress, uint64_t value)
{
  pthread_mutex_lock (&progress->mutex);
  progress->value = value;
  fnl_trace_lock_release (&progress->trace);
  pthread_mutex_unlock (&progress->mutex);
  pthread_cond_broadcast (&progress->changed);
}

void
demo_progress_close (DemoProgress *progress)
{
  pthread_mutex_lock (&progress->mutex);
  progress->closed = true;
  pthread_mutex_unlock (&progress->mutex);
  pthread_cond_broadcast (&progress->changed);
}

bool
demo_progress_wait (DemoProgress *progress, uint64_t value)
{
  bool traced, reached;

  pthread_mutex_lock (&progress->mutex);
  traced = progress->trace.name != NULL && progress->value < value;

  if (traced)
    fnl_trace_lock_wait_begin (&progress->trace);
  while (progress->value < value && !progress->closed)
    pthread_cond_wait (&progress->changed, &progress->mutex);
  if (traced)
    fnl_trace_lock_wait_end (&progress->trace);

  reached = progress->value >= value;
  pthread_mutex_unlock (&progress->mutex);

  return reached;
}

static void *
run_thread (void *data)
{
  Start *start = data;
  void (*func) (void *) = start->func;
  void *func_data = start->data;

  pthread_setname_np (pthread_self (), start->name);
  fnl_trace_thread_name (start->name);
  start->id = fnl_trace_thread_id ();
  sem_post (&start->started);

  func (func_data);

  return NULL;
}

DemoThread
demo_thread_start (const char *name, void (*func) (void *data), void *data)
{
  Start start = { name, func, data };
  pthread_t handle;
  int error;

  sem_init (&start.started, 0, 0);
  error = pthread_create (&handle, NULL, run_thread, &start);
  if (error != 0)
    demo_fail (DEMO_EXIT_FAILURE, _ ("Cannot start a thread: %s"), strerror (error));

  while (sem_wait (&start.started) != 0)
    ;
  sem_destroy (&start.started);

  return (DemoThread){ handle, start.id };
}
