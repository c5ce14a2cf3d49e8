/* The threads that the trace library and the Vulkan layer add to a game. */

#pragma once

#include <pthread.h>
#include <signal.h>

#define FNL_TRACE_SENDER_NAME "fenceline-trace"
#define FNL_TRACE_DISPATCHER_NAME "fenceline-cmd"
#define FNL_TRACE_LAYER_THREAD_NAME "fenceline-gpu"

/* Starts a thread with all signals blocked, so that they go to the game. Returns 0 or an errno. */
static inline int
fnl_trace_start_thread (pthread_t *thread, void *(*func) (void *), void *data)
{
  sigset_t all, before;
  int error;

  sigfillset (&all);
  pthread_sigmask (SIG_SETMASK, &all, &before);
  error = pthread_create (thread, NULL, func, data);
  pthread_sigmask (SIG_SETMASK, &before, NULL);

  return error;
}
