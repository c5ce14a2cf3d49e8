/* The sampler that is preloaded into a program where the system refuses perf events.
 *
 * Each thread has a timer on its own CPU clock. Linux handles such a timer as the thread returns to
 * user code, so its signal never interrupts a system call. */

#pragma once

#include <signal.h>
#include <stdbool.h>

#include "fnl-sample-mailbox.h"

/* The sampling timers' signal. Few programs use it, and it is ignored by default, so it cannot kill
 * a program that has removed our handler or has called exec(). */
#define FNL_PRELOAD_SIGNAL SIGURG

#define FNL_PRELOAD_EXPORT __attribute__ ((visibility ("default")))

/* The real function @name that this library interposes, cached in the variable next_NAME. It is
 * looked up on first use, since the constructors of other libraries may run before ours. */
#define FNL_PRELOAD_NEXT(name) ((__typeof__ (name) *) fnl_preload_find_next (&next_##name, #name))

void *fnl_preload_find_next (void **cache, const char *name);

/* The shared mailbox, or NULL in a process that is not sampled. */
extern FnlMailbox *fnl_preload_mailbox;

/* Starts sampling this process, once. */
void fnl_preload_ensure_started (void);

/* Posts a sample of the calling thread to the mailbox. With a NULL @context, it only tells
 * Fenceline that the process exists. Safe in a signal handler. */
void fnl_preload_post (uint32_t n_periods, const ucontext_t *context);

/* Installs the handler for FNL_PRELOAD_SIGNAL. Call it again in the child of a fork. */
void fnl_preload_take_signal (void);
void fnl_preload_unblock_signal (void);

bool fnl_preload_init_threads (void);

/* These start and stop the calling thread's timer. Only disarming is safe in a signal handler. */
void fnl_preload_arm_thread (void);
void fnl_preload_disarm_thread (void);

/* Whether the calling process is the sampled one. That is false in the child of a vfork. */
bool fnl_preload_is_own_process (void);

/* Whether this process has more seccomp filters than Fenceline, whose pid is in @mailbox_path. */
bool fnl_preload_has_own_filter (const char *mailbox_path);

/* Put the sampler's system calls between fnl_preload_begin_work() and fnl_preload_end_work().
 * Beginning returns false once the program sets up a sandbox; then skip the system calls and
 * fnl_preload_end_work(). Both are safe in a signal handler. */
bool fnl_preload_begin_work (void);
void fnl_preload_end_work (void);

/* Resets the count of threads that are in the sampler's system calls. Call it in the child of a
 * fork, which has none of the parent's other threads. */
void fnl_preload_forget_other_threads (void);
