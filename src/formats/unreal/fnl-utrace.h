/* Unreal Engine's trace format, protocols 4 to 7, from a file or a socket. */

#pragma once

#include "fnl-reader.h"

extern const FnlFormat fnl_utrace_format;

/* Gets the reading of the game's own clock, in nanoseconds, at time 0 of the trace. Returns FALSE
 * until @reader has read the trace's clock event. */
gboolean fnl_utrace_get_clock_start (gconstpointer reader, FnlTime *start);
