/* Fibers. Each records like a thread of its own, through whichever thread runs it. */

#pragma once

#include "fnl-trace-core.h"

FnlTraceFiber *fnl_trace_fibers_add (const char *name);
void fnl_trace_fibers_remove (FnlTraceFiber *fiber);
FnlTraceFiber *fnl_trace_fibers_switch (FnlTraceFiber *fiber);

/* In the child of a fork: puts the thread back on its own track, and makes every fiber forget the
 * parent's chunks. */
void fnl_trace_fibers_reset (void);
