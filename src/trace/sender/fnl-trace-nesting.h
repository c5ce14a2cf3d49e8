/* Pairing a thread's ends with its begins, so that one mistake in a game spoils no other scope.
 *
 * A scope of a macro has a tag, which its end repeats. An end by hand has the tag 0, and may only
 * close a scope that was begun by hand. */

#pragma once

#include "api/fnl-trace-thread.h"

/* Bounds the memory that begins without ends can take. */
#define FNL_TRACE_MAX_DEPTH 4096

/* Takes an end whose tag is not that of the innermost scope. */
void fnl_trace_nesting_mend (FnlTraceThread *thread, int64_t time, uint32_t tag);

/* Closes the innermost scope, by @time at the latest, if another thread has ended it. Call this
 * only on evidence that the thread itself never will. */
bool fnl_trace_nesting_close_handed_over (FnlTraceThread *thread, int64_t time);

/* Closes all that are open. Their ends, and @n_lost more, may still come and are no mistake. */
void fnl_trace_nesting_close_all (FnlTraceThread *thread, int64_t time, uint64_t n_lost);

/* Adds the problems for the mistakes since the last call. */
void fnl_trace_nesting_report (void);

/* In the child of a fork. */
void fnl_trace_nesting_reset (void);
