/* Threads, and the counts by which they keep in step. */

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

/* With a @wait_name, waits show on the timeline, with an arrow from the thread that ended them. */
#define DEMO_PROGRESS_INIT(wait_name)                                                              \
  (DemoProgress)                                                                                   \
  {                                                                                                \
    PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, FNL_TRACE_LOCK_INIT (wait_name)           \
  }

void demo_progress_set (DemoProgress *progress, uint64_t value);

/* Says that it will grow no more. */
void demo_progress_close (DemoProgress *progress);

/* Returns false if it was closed short of @value. */
bool demo_progress_wait (DemoProgress *progress, uint64_t value);

typedef struct
{
  pthread_t handle;
  uint32_t id; /* in the trace */
} DemoThread;

DemoThread demo_thread_start (const char *name, void (*func) (void *data), void *data);
