/* Where the sender runs, and how it is woken.
 *
 * The sender is a thread with a table of file descriptors of its own, which the game can neither
 * close nor reuse. While someone listens, that thread hands its work to the keeper: a child process
 * that shares its descriptors and all of the game's memory. However the game ends, be it by a
 * signal, _exit() or exec, the keeper still has the threads' buffers, and sends the rest.
 *
 * So code that the sender runs must not use malloc(), stdio, or any lock but a FnlTraceMutex. */

#pragma once

#include "api/fnl-trace-core.h"

/* Makes the calling thread the sender. Returns 0 or an errno. */
int fnl_trace_keeper_enter (void);
void fnl_trace_keeper_leave (void);

bool fnl_trace_keeper_is_possible (void);

/* Whether neither a keeper nor a checker such as Valgrind will be there to deal with a crash. */
bool fnl_trace_keeper_is_missing (void);

/* Closes the sender's standard error if it is a pipe that the game has closed, so that the pipe's
 * reader sees the end of its input. */
void fnl_trace_keeper_follow_stderr (void);

/* Runs @func in a keeper, or on the calling thread where there can be none, until it returns or the
 * keeper is killed. */
void fnl_trace_keeper_run (void (*func) (void));

/* fnl_trace_keeper_poll() is like poll(), but also returns when the sender is woken, and its result
 * tells whether it was. @fds needs room for one more entry than @n_fds. */
struct pollfd;
bool fnl_trace_keeper_poll (struct pollfd *fds, size_t n_fds, int timeout_ms);

/* Wakes the sender. Any thread may call this, also in a signal handler. */
void fnl_trace_keeper_wake (void);

/* For the sender: whether it runs in a keeper whose game has ended or called exec. */
bool fnl_trace_keeper_is_orphaned (void);

/* Whether a keeper was killed outside fnl_trace_keeper_poll(). The sender's state may then be half
 * updated, and must never be used again. */
bool fnl_trace_keeper_was_killed_at_work (void);

/* Clears the state in the child of a fork. Returns whether the child has inherited the sender's
 * descriptors. */
bool fnl_trace_keeper_reset (void);
