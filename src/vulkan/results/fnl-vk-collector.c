#include "config.h"

#include "fnl-vk-collector.h"
#include "fnl-vk-report.h"
#include "memory/fnl-vk-memory.h"
#include "system/fnl-trace-added-threads.h"
#include "system/fnl-trace-exit-hook.h"

#include <poll.h>
#include <semaphore.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <unistd.h>

#define SECOND INT64_C (1000000000)
#define POLL_INTERVAL (SECOND / 50)

/* How many milliseconds to wait for the last batches. A game that destroys its device has already
 * waited for the GPU. One that just exits may not have, and should not be held up for long. */
#define PATIENCE_AT_DESTROY 2000
#define PATIENCE_AT_EXIT 100

/* How many milliseconds _exit() waits for the collector threads. They may be blocked for ever on a
 * lock whose owner has been killed. */
#define COLLECTOR_TIMEOUT 2000

struct FnlVkCollector
{
  LIST_ENTRY (FnlVkCollector) link;
  FnlVkDevice *device;
  pid_t process;
  pthread_t thread;
  FnlVkReporter reporter;
  FnlVkMemoryWatch memory;

  /* Wakes the thread to stop. It is a semaphore, since sem_post() is async-signal-safe. */
  sem_t stop;
  atomic_int patience; /* ms to wait for the last batches; 0 until the thread is asked to stop */
  atomic_bool has_finished;
};

static pthread_mutex_t running_lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD (, FnlVkCollector) running;

/* Sleeps for one poll interval. Returns false when the thread is to stop. */
static bool
rest (FnlVkCollector *self)
{
  struct timespec deadline;

  clock_gettime (CLOCK_MONOTONIC, &deadline);
  deadline.tv_nsec += POLL_INTERVAL;
  deadline.tv_sec += deadline.tv_nsec / SECOND;
  deadline.tv_nsec %= SECOND;
  sem_clockwait (&self->stop, CLOCK_MONOTONIC, &deadline);

  return self->patience == 0;
}

static void
report_last (FnlVkCollector *self)
{
  int patience = self->patience;

  while (fnl_vk_report_finished (&self->reporter, self->device) && !self->device->stopped
         && patience-- > 0)
    poll (NULL, 0, 1);
  self->device->stopped = true;

  /* Sample memory one last time, however recent the previous sample was. */
  self->memory.counted = self->memory.snapshot_time = 0;
  fnl_vk_memory_watch (&self->memory, self->device);
}

static void *
run (void *data)
{
  FnlVkCollector *self = data;

  /* The trace library recognises this thread name, and does not let the thread keep the game's
   * process alive. */
  pthread_setname_np (pthread_self (), FNL_TRACE_LAYER_THREAD_NAME);
  while (rest (self))
    {
      fnl_vk_report_finished (&self->reporter, self->device);
      fnl_vk_memory_watch (&self->memory, self->device);
    }

  report_last (self);
  self->has_finished = true;

  return NULL;
}

/* Asks the thread to report the remaining batches and to stop. Returns false if it was asked
 * before, or in a forked child, which has neither the thread nor the device. */
static bool
ask_to_stop (FnlVkCollector *self, int patience)
{
  if (self->process != getpid ()
      || !atomic_compare_exchange_strong (&self->patience, &(int){ 0 }, patience))
    return false;

  sem_post (&self->stop);

  return true;
}

static void
finish (FnlVkCollector *self, int patience)
{
  if (ask_to_stop (self, patience))
    pthread_join (self->thread, NULL);
}

/* Stops all collectors at exit, since games often exit without destroying their device. It runs
 * before the driver's exit handlers, which were registered earlier. */
static void
finish_all (void)
{
  FnlVkCollector *collector;

  /* Do not block: in a forked child, the lock may belong to a thread that does not exist there. */
  if (pthread_mutex_trylock (&running_lock) != 0)
    return;

  LIST_FOREACH (collector, &running, link)
    finish (collector, PATIENCE_AT_EXIT);
  pthread_mutex_unlock (&running_lock);
}

/* Stops all collectors when the game calls _exit(). That may be in a signal handler, so this polls
 * for the threads to finish, with a timeout, instead of joining them. */
static void
finish_all_abruptly (int status)
{
  int timeout = COLLECTOR_TIMEOUT;
  FnlVkCollector *collector;

  if (pthread_mutex_trylock (&running_lock) != 0)
    return;

  LIST_FOREACH (collector, &running, link)
    if (ask_to_stop (collector, PATIENCE_AT_EXIT))
      while (!collector->has_finished && timeout-- > 0)
        poll (NULL, 0, 1);

  /* Unlock despite exiting: a vfork() child shares the lock with the game, which goes on. */
  pthread_mutex_unlock (&running_lock);
}

FnlVkCollector *
fnl_vk_collector_start (FnlVkDevice *device)
{
  FnlVkCollector *self = calloc (1, sizeof *self);

  if (self == NULL)
    return NULL;

  self->device = device;
  self->process = getpid ();
  self->reporter.clock.period = (double) device->properties.limits.timestampPeriod;
  sem_init (&self->stop, 0, 0);
  fnl_exit_hook_set (FNL_EXIT_HOOK_LAYER, finish_all_abruptly);

  /* Register the exit handler again for each device. The device may have loaded another driver, and
   * this handler must run before that driver's. */
  if (atexit (finish_all) != 0 || fnl_trace_start_thread (&self->thread, run, self) != 0)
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

  /* If _exit() on another thread came first, the collector's thread may still be at work. */
  while (self->process == getpid () && !self->has_finished)
    poll (NULL, 0, 1);
  free (self);
}
