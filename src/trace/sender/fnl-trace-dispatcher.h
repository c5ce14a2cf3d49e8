/* The dispatcher: a thread that runs the game's command handlers, and calls exit() once the game's
 * last thread has ended. Unlike the sender, it shares the game's file descriptors. */

#pragma once

#include "api/fnl-trace-core.h"

int fnl_trace_dispatcher_start (void);

/* Waits for a running handler to return, and ends the thread. */
void fnl_trace_dispatcher_stop (void);

bool fnl_trace_dispatcher_is_current_thread (void);

/* Whether the handlers are still busy with a command. The sender posts one command at a time, and
 * is woken when they have returned. */
bool fnl_trace_dispatcher_is_busy (void);
void fnl_trace_dispatcher_post (const FnlTraceCommand *command);

/* Makes the dispatcher call exit (0). Call this when the game's last thread has ended, since the
 * library's threads would otherwise keep the process alive. */
void fnl_trace_dispatcher_post_exit (void);

/* Clears the state in the child of a fork, which has no dispatcher. */
void fnl_trace_dispatcher_reset (void);
