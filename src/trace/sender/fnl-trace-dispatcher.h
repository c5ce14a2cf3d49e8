/* The thread that runs the game's code on the library's behalf, with the game's file descriptors:
 * its command handlers, and its exit handlers once its last thread has ended. */

#pragma once

#include "api/fnl-trace-core.h"

/* Starts a thread that has all signals blocked, as those are the game's. Returns 0 or an errno. */
int fnl_trace_start_thread (pthread_t *thread, void *(*func) (void *) );

int fnl_trace_dispatcher_start (void);

/* Waits for the handler that is running. */
void fnl_trace_dispatcher_stop (void);

bool fnl_trace_dispatcher_is_current_thread (void);

/* For the sender. It posts one command at a time, and is woken when that has been handled. */
bool fnl_trace_dispatcher_is_busy (void);
void fnl_trace_dispatcher_post (const FnlTraceCommand *command);

/* Calls exit (0), as the game's last thread would have done if ours were not there. */
void fnl_trace_dispatcher_post_exit (void);

/* In the child of a fork. */
void fnl_trace_dispatcher_reset (void);
