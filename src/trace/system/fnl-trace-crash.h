/* Reports which signal ended the game, and catches fatal signals where the keeper cannot report
 * them. */

#pragma once

#include "api/fnl-trace-core.h"

/* For the sender. Adds the problem that names @signal_number, unless that is 0. */
void fnl_trace_crash_report (int signal_number);

/* Before 6.15, Linux may not tell a keeper how the game ended, and before 5.16 a signal that dumps
 * core kills the keeper too. On such a kernel, and where there can be no keeper, this catches those
 * of the crash signals that the game leaves at their default, to flush first. */
void fnl_trace_crash_catch_if_needed (void);

/* The signal that the library's handler has caught and that is about to end the game, or 0. */
int fnl_trace_crash_get_caught (void);
