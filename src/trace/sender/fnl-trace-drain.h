/* Draining: the sender turns the entries in the threads' chunks into .fnl blocks. */

#pragma once

#include "fnl-wire-writer.h"
#include "system/fnl-trace-clock.h"

typedef enum
{
  FNL_TRACE_DRAIN_PATIENTLY, /* may hold entries back until later ones explain a mistake */
  FNL_TRACE_DRAIN_KEEP_SCOPES,
  FNL_TRACE_DRAIN_CLOSE_SCOPES, /* open scopes end now, as their ends will not be recorded */
  FNL_TRACE_DRAIN_LAST,         /* the stream ends; scopes that no thread ended stay open */
} FnlTraceDrainMode;

typedef enum
{
  FNL_TRACE_FOUND_GAME = 1 << 0,     /* a frame, or a scope that is not a layer's */
  FNL_TRACE_FOUND_EVENTS = 1 << 1,   /* such as a log line or GPU work */
  FNL_TRACE_FOUND_READINGS = 1 << 2, /* counters and memory, which any Vulkan device has */
} FnlTraceFound;

/* Writes what has been recorded, and returns which kinds of data were in it. Sets @watermark to a
 * time before which everything has been written. */
FnlTraceFound fnl_trace_drain (FnlWireOutput *output,
                               const FnlTraceClock *clock,
                               FnlTraceDrainMode mode,
                               int64_t *watermark);
