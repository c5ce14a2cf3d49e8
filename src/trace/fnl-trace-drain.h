/* The library thread's side of recording: turning what threads have appended into blocks. */

#pragma once

#include "fnl-trace-clock.h"
#include "fnl-wire-writer.h"

/* Writes all that was recorded before the call. With @close_scopes, those that are open end now:
 * their real ends will not be recorded. */
void fnl_trace_drain (FnlWireOutput *output, const FnlTraceClock *clock, bool close_scopes);
