/* Keeps an extra fnl_trace_end() from closing a scope that was begun by hand.
 *
 * An end that is known to fit its scope is written at once. Before any other, the sender reads
 * ahead until the thread proves to be balanced, which teaches it the pairs on the way, or to have
 * an end left over. fnl-trace-blame.h then finds the extra end. */

#pragma once

#include "fnl-trace-cursor.h"
#include "system/fnl-trace-clock.h"

/* For how long a thread's entries may wait for the later ones that explain a mistake. */
#define FNL_TRACE_PATIENCE_NS 500000000

/* Call this after the thread's innermost scope has been begun by hand, in @function. */
void fnl_trace_surplus_note_begin (FnlTraceThread *thread, uint32_t function);

/* Whether the end with @origin may be drained as it is. The innermost scope must be hand-begun. */
bool fnl_trace_surplus_is_settled (const FnlTraceThread *thread, uint64_t origin);

/* Judges the end that the cursor @first has just read, and some of the later ones, in the flags of
 * their origins. With @may_wait, it returns false if entries that are yet to come may tell more. */
bool fnl_trace_surplus_judge (FnlTraceThread *thread,
                              const FnlTraceCursor *first,
                              const FnlTraceClock *clock,
                              bool may_wait);

/* Call this for an end that was not judged, and found no scope to close. Returns the time from
 * which scopes that are already written may have been cut short, or @time if none can have been. */
int64_t fnl_trace_surplus_note_late (FnlTraceThread *thread, uint64_t origin, int64_t time);
