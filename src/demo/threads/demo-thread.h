/* Named threads, and the progress counters by which they wait for each other. */

#pragma once

#include <fenceline/trace.h>

/* A number that only grows, and that other threads wait for. */
typedef struct
{
  pthread_mutex_t mutex;
  pthread_cond_t changed;
  FnlTraceLock trace;
  uint64_t value;
  bool closed;
} DemoProgress;

/* Initialises a DemoProgress. With a @wait_name, waits for it show on the timeline, with an arrow
 * from the thread that ended them. */
#define DEMO_PROGRESS_INIT(wait_name)                                                              \
  (DemoProgress)                                                                                   \
  {                                                                                                \
    PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, FNL_TRACE_LOCK_INIT (wait_name)           \
  }

void demo_progress_set (DemoProgress *progress, uint64_t value);

/* Declares that the value will grow no more, and wakes all waiting threads. */
void demo_progress_close (DemoProgress *progress);

/* Waits until @progress reaches @value. Returns false if it was closed before that. */
bool demo_progress_wait (DemoProgress *progress, uint64_t value);

typedef struct
{
  pthread_t handle;
  uint32_t id; /* the thread's id in the trace */
} DemoThread;

DemoThread demo_thread_start (const char *name, void (*func) (void *data), void *data);
