/* Pairs a thread's ends with its begins, so that one mistake in a game spoils no other scope. A
 * scope macro records the same number, its *tag*, with its begin and its end. fnl_trace_begin() and
 * fnl_trace_end() use the tag 0, so such an end cannot close a macro's scope. */

#pragma once

#include "api/fnl-trace-thread.h"

/* The deepest nesting of scopes, which bounds the memory that begins without ends can take. */
#define FNL_TRACE_MAX_DEPTH 4096

/* Handles an end that does not belong to the innermost scope: closes the scopes down to the one
 * with the same @tag. If the end matches no scope and was not expected, notes it as a stray and
 * returns false. */
bool fnl_trace_nesting_mend (FnlTraceThread *thread, int64_t time, uint32_t tag);

/* Notes a *stray* end: one that closes no scope of its own thread. */
void fnl_trace_nesting_add_stray (const FnlTraceThread *thread, int64_t time, uint32_t tag);

/* Whether ends may still come for scopes whose begins were not recorded, or were lost. */
bool fnl_trace_nesting_has_ends_due (const FnlTraceThread *thread);

/* Returns the time of an unmatched ("stray") end on another thread that may belong to the innermost
 * scope of @thread, or 0. It must lie after the last begin or end of @thread, and before @time. */
int64_t fnl_trace_nesting_find_stray (const FnlTraceThread *thread, int64_t time);

/* Closes the innermost scope, by @time at the latest, if another thread has had an unmatched end
 * that fits it, at @since or later. Returns whether it did. Call this only on evidence that @thread
 * itself will never end the scope. */
bool fnl_trace_nesting_close_handed_over (FnlTraceThread *thread, int64_t since, int64_t time);

/* Closes all open scopes. Their ends, and up to @n_lost further unmatched ends, are then ignored
 * and not reported as mistakes. */
void fnl_trace_nesting_close_all (FnlTraceThread *thread, int64_t time, uint64_t n_lost);

/* Reports the unmatched and missing ends since the last call as problems. */
void fnl_trace_nesting_report (void);

/* In the child of a fork: forgets the parent's unmatched and missing ends. */
void fnl_trace_nesting_reset (void);
