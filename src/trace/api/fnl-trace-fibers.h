/* Fibers. Each has its own id and chunks, which the thread that runs the fiber records into. */

#pragma once

#include "fnl-trace-core.h"

FnlTraceFiber *fnl_trace_fibers_add (const char *name);
void fnl_trace_fibers_remove (FnlTraceFiber *fiber);
FnlTraceFiber *fnl_trace_fibers_switch (FnlTraceFiber *fiber);

/* In the child of a fork: puts the thread back on its own track, and makes every fiber forget the
 * parent's chunks. */
void fnl_trace_fibers_reset (void);
