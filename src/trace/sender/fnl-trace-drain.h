/* Draining: the sender turns the entries in the threads' chunks into .fnl blocks. */

#pragma once

#include "fnl-wire-writer.h"
#include "system/fnl-trace-clock.h"

typedef enum
{
  FNL_TRACE_DRAIN_PATIENTLY, /* may delay entries until later ones explain an unmatched end */
  FNL_TRACE_DRAIN_KEEP_SCOPES,
  FNL_TRACE_DRAIN_CLOSE_SCOPES, /* closes all open scopes, as their ends will not be recorded */
  /* For the end of the stream; scopes that no thread ended stay open. */
  FNL_TRACE_DRAIN_LAST,
} FnlTraceDrainMode;

typedef enum
{
  /* A frame, or a scope that is not a layer's; either shows that this process is the game. */
  FNL_TRACE_FOUND_GAME = 1 << 0,
  FNL_TRACE_FOUND_EVENTS = 1 << 1, /* any event, such as a log line, that fits no other flag */
  /* Counters and memory, which the layer reports for any Vulkan program. */
  FNL_TRACE_FOUND_READINGS = 1 << 2,
} FnlTraceFound;

/* Writes what has been recorded, and returns which kinds of data were in it. Sets @watermark to a
 * time before which everything has been written. */
FnlTraceFound fnl_trace_drain (FnlWireOutput *output,
                               const FnlTraceClock *clock,
                               FnlTraceDrainMode mode,
                               int64_t *watermark);
