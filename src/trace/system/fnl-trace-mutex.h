/* A lock between the game's threads and the sender, either of which may be killed while holding it.
 * The survivor then takes it over. A game's thread holds it with signals blocked, or a signal
 * handler that calls the library would deadlock on its own thread's lock. */

#pragma once

#include <signal.h>

#include "api/fnl-trace-core.h"

/* A mutex. All zeros is an unlocked one. */
typedef struct
{
  uint32_t holder;
  uint32_t n_waiting;
  sigset_t signals; /* the holder's signal mask, to be restored on release */
} FnlTraceMutex;

void fnl_trace_mutex_acquire (FnlTraceMutex *self);
void fnl_trace_mutex_release (FnlTraceMutex *self);

/* Says whether the calling thread is the sender, which has all signals blocked already. */
void fnl_trace_mutexes_set_sender (bool is_sender);

/* Says that the calling thread holds the library's mutexes for a fork. Its acquires and releases
 * then do nothing, so that other fork handlers can record events without a deadlock. */
void fnl_trace_mutexes_set_forking (bool is_forking);
