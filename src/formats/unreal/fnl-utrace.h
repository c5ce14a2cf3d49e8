/* Unreal Engine's trace format, protocols 4 to 7, from a file or a socket. */

#pragma once

#include "fnl-reader.h"

extern const FnlFormat fnl_utrace_format;

/* Gets the game's own clock, in nanoseconds, at time 0 of the trace that @reader reads. Returns
 * FALSE until the trace has told it. */
gboolean fnl_utrace_get_clock_start (gconstpointer reader, FnlTime *start);
