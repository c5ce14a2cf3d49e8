/* Pairs a thread's ends with its begins, so that one mistake in a game spoils no other scope. The
 * scope of a macro has a tag, which its end repeats. fnl_trace_begin() and fnl_trace_end() use the
 * tag 0, so such an end cannot close a macro's scope. */

#pragma once

#include "api/fnl-trace-thread.h"

/* Bounds the memory that begins without ends can take. */
#define FNL_TRACE_MAX_DEPTH 4096

/* Handles an end whose tag is not that of the innermost scope: closes the scopes down to the one
 * with that tag. Returns false if the end is a stray one, which it then notes. */
bool fnl_trace_nesting_mend (FnlTraceThread *thread, int64_t time, uint32_t tag);

/* Notes a *stray* end: one that closes no scope of its own thread. */
void fnl_trace_nesting_add_stray (const FnlTraceThread *thread, int64_t time, uint32_t tag);

/* Whether ends may still come for scopes whose begins were not recorded, or were lost. */
bool fnl_trace_nesting_has_ends_due (const FnlTraceThread *thread);

/* Returns the time of another thread's stray end that may belong to the innermost scope of @thread,
 * or 0. Only one after the last begin or end of @thread, and before @time, counts. */
int64_t fnl_trace_nesting_find_stray (const FnlTraceThread *thread, int64_t time);

/* Closes the innermost scope, by @time at the latest, if another thread has had a stray end for it
 * at @since or later. Returns whether it did. Call this only on evidence that @thread itself will
 * never end the scope. */
bool fnl_trace_nesting_close_handed_over (FnlTraceThread *thread, int64_t since, int64_t time);

/* Closes all open scopes. Their ends, and @n_lost more, may still come and are not mistakes. */
void fnl_trace_nesting_close_all (FnlTraceThread *thread, int64_t time, uint64_t n_lost);

/* Adds the problems for the mistakes since the last call. */
void fnl_trace_nesting_report (void);

/* Forgets the parent's mistakes in the child of a fork. */
void fnl_trace_nesting_reset (void);
