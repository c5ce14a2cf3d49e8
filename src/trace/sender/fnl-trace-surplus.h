/* Keeps an extra fnl_trace_end() from closing the wrong scope.
 *
 * An end whose call site is known to close the innermost scope is written at once. For any other,
 * the sender reads ahead. If the thread's begins and ends balance, it learns which call sites close
 * which scopes. If an end is left over (a *surplus*), fnl-trace-blame.h finds the one to drop. */

#pragma once

#include "fnl-trace-cursor.h"
#include "system/fnl-trace-clock.h"

/* The longest time for which the sender delays a thread's entries, waiting for later ones to
 * explain an unmatched end. */
#define FNL_TRACE_PATIENCE_NS 500000000

/* Call this once fnl_trace_begin() in @function has opened the thread's innermost scope. */
void fnl_trace_surplus_note_begin (FnlTraceThread *thread, uint32_t function);

/* Whether the end from the call site @origin can be written without a look-ahead. The innermost
 * scope must come from fnl_trace_begin(), and not from a scope macro. */
bool fnl_trace_surplus_is_settled (const FnlTraceThread *thread, uint64_t origin);

/* Decides whether the end that the cursor @first has just read, and some later ones, are extra, and
 * sets their FNL_TRACE_ORIGIN_ flags. With @may_wait, it returns false instead if entries that are
 * yet to come may tell more. */
bool fnl_trace_surplus_judge (FnlTraceThread *thread,
                              const FnlTraceCursor *first,
                              const FnlTraceClock *clock,
                              bool may_wait);

/* Call this for an end that found no scope to close, and that no look-ahead had caught. Returns the
 * time from which scopes that are already written may have been cut short, or @time if none can
 * have been. */
int64_t fnl_trace_surplus_note_late (FnlTraceThread *thread, uint64_t origin, int64_t time);
