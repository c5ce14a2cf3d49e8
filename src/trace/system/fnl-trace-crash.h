/* Reports which signal ended the game, and catches fatal signals where the keeper cannot report
 * them. */

#pragma once

#include "api/fnl-trace-core.h"

/* For the sender: reports the problem that @signal_number ended the game, unless that is 0. */
void fnl_trace_crash_report (int signal_number);

/* Installs handlers that flush the trace on a crash, for the signals that the game leaves at their
 * default. It does so only where the keeper is not enough: where there can be none, and before
 * Linux 6.15, which may not tell a keeper how the game ended. Before 5.16, a core dump even kills
 * the keeper. */
void fnl_trace_crash_catch_if_needed (void);

/* The signal that the library's handler has caught and that is about to end the game, or 0. */
int fnl_trace_crash_get_caught (void);
