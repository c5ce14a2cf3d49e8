/* Which kinds of data are being recorded, and the game's handlers for the viewer's commands. */

#pragma once

#include "fnl-trace-core.h"

/* Starts or stops keeping *@kinds equal to the FNL_TRACE_KIND_ flags that are on. Each copy of the
 * library passes its own fnl_trace_active_kinds_. */
void fnl_trace_switches_watch (uint32_t *kinds, bool watch);
void fnl_trace_switches_set (uint32_t kinds);

void fnl_trace_switches_add_handler (FnlTraceCommandFunc func, void *data);
void fnl_trace_switches_remove_handler (FnlTraceCommandFunc func, void *data);
void fnl_trace_switches_dispatch (const FnlTraceCommand *command);

/* Switches everything off and resets the locks in the child of a fork. */
void fnl_trace_switches_reset (void);
