#include "config.h"

#include "fnl-vk-collector.h"
#include "fnl-vk-report.h"
#include "memory/fnl-vk-memory.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <unistd.h>

#define SECOND INT64_C (1000000000)
#define POLL_INTERVAL (SECOND / 50)

/* How many milliseconds to wait for the last batches. A game that destroys its device has seen its
 * work finish, but one that exits need not have. */
#define PATIENCE_AT_DESTROY 2000
#define PATIENCE_AT_EXIT 100

struct FnlVkCollector
{
  LIST_ENTRY (FnlVkCollector) link;
  FnlVkDevice *device;
  pid_t process;
  pthread_t thread;
  FnlVkReporter reporter;
  FnlVkMemoryWatch memory;

  pthread_mutex_t lock;
  pthread_cond_t changed;
  bool stopping;
};

static pthread_mutex_t running_lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD (, FnlVkCollector) running;

/* Sleeps for one poll interval. Returns false when the thread is to stop. */
static bool
rest (FnlVkCollector *self)
{
  struct timespec deadline;
  bool stopping;

  clock_gettime (CLOCK_MONOTONIC, &deadline);
  deadline.tv_nsec += POLL_INTERVAL;
  deadline.tv_sec += deadline.tv_nsec / SECOND;
  deadline.tv_nsec %= SECOND;

  pthread_mutex_lock (&self->lock);
  if (!self->stopping)
    pthread_cond_timedwait (&self->changed, &self->lock, &deadline);
  stopping = self->stopping;
  pthread_mutex_unlock (&self->lock);

  return !stopping;
}

static void *
run (void *data)
{
  FnlVkCollector *self = data;

  /* The trace library recognises this thread name, and does not let the thread keep the game's
   * process alive. */
  pthread_setname_np (pthread_self (), "fenceline-gpu");
  while (rest (self))
    {
      fnl_vk_report_finished (&self->reporter, self->device);
      fnl_vk_memory_watch (&self->memory, self->device);
    }

  return NULL;
}

/* Stops the thread and reports the rest. A forked child has neither the thread nor the device. */
static void
finish (FnlVkCollector *self, int patience)
{
  if (self->stopping || self->process != getpid ())
    return;

  pthread_mutex_lock (&self->lock);
  self->stopping = true;
  pthread_cond_signal (&self->changed);
  pthread_mutex_unlock (&self->lock);
  pthread_join (self->thread, NULL);

  while (fnl_vk_report_finished (&self->reporter, self->device) && !self->device->stopped
         && patience-- > 0)
    poll (NULL, 0, 1);
  self->device->stopped = true;

  /* Sample memory one last time, however recent the previous sample was. */
  self->memory.counted = self->memory.snapshot_time = 0;
  fnl_vk_memory_watch (&self->memory, self->device);
}

/* The exit handler, since games often exit without destroying their device. It runs before the
 * driver's exit handlers, which were registered earlier. */
static void
finish_all (void)
{
  FnlVkCollector *collector;

  /* In a forked child, a thread that is gone may hold the lock. */
  if (pthread_mutex_trylock (&running_lock) != 0)
    return;

  LIST_FOREACH (collector, &running, link)
    finish (collector, PATIENCE_AT_EXIT);
  pthread_mutex_unlock (&running_lock);
}

/* The thread blocks all signals, so that they keep going to the game's own threads. */
static bool
start_thread (FnlVkCollector *self)
{
  sigset_t all, before;
  int error;

  sigfillset (&all);
  pthread_sigmask (SIG_SETMASK, &all, &before);
  error = pthread_create (&self->thread, NULL, run, self);
  pthread_sigmask (SIG_SETMASK, &before, NULL);

  return error == 0;
}

FnlVkCollector *
fnl_vk_collector_start (FnlVkDevice *device)
{
  FnlVkCollector *self = calloc (1, sizeof *self);
  pthread_condattr_t attributes;

  if (self == NULL)
    return NULL;

  self->device = device;
  self->process = getpid ();
  self->reporter.clock.period = device->properties.limits.timestampPeriod;
  pthread_mutex_init (&self->lock, NULL);
  pthread_condattr_init (&attributes);
  pthread_condattr_setclock (&attributes, CLOCK_MONOTONIC);
  pthread_cond_init (&self->changed, &attributes);
  pthread_condattr_destroy (&attributes);

  /* The exit handler is registered for each device, since each may have loaded another driver. */
  if (atexit (finish_all) != 0 || !start_thread (self))
    {
      free (self);
      return NULL;
    }

  pthread_mutex_lock (&running_lock);
  LIST_INSERT_HEAD (&running, self, link);
  pthread_mutex_unlock (&running_lock);

  return self;
}

void
fnl_vk_collector_stop (FnlVkCollector *self)
{
  pthread_mutex_lock (&running_lock);
  LIST_REMOVE (self, link);
  pthread_mutex_unlock (&running_lock);

  finish (self, PATIENCE_AT_DESTROY);
  free (self);
}
