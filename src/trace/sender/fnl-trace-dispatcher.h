/* The dispatcher: a thread that runs the game's command handlers, and its exit handlers once its
 * last thread has ended. Unlike the sender, it has the game's file descriptors. */

#pragma once

#include "api/fnl-trace-core.h"

/* Starts a thread with all signals blocked, so that they go to the game. Returns 0 or an errno. */
int fnl_trace_start_thread (pthread_t *thread, void *(*func) (void *) );

int fnl_trace_dispatcher_start (void);

/* Waits for a running handler to return, and ends the thread. */
void fnl_trace_dispatcher_stop (void);

bool fnl_trace_dispatcher_is_current_thread (void);

/* The sender posts one command at a time, and is woken when the handlers have returned. */
bool fnl_trace_dispatcher_is_busy (void);
void fnl_trace_dispatcher_post (const FnlTraceCommand *command);

/* Makes the dispatcher call exit (0). Without the library's threads, the end of the game's last
 * thread would have done that. */
void fnl_trace_dispatcher_post_exit (void);

/* Clears the state in the child of a fork, which has no dispatcher. */
void fnl_trace_dispatcher_reset (void);
