/* How long a thread waited for a core in each frame.
 *
 * Linux gives only a running total, in /proc, which is too slow for the game's threads to read. So
 * the sender reads it a little after a frame has ended, and divides the increase among the frames
 * since its last reading. */

#pragma once

#include "api/fnl-trace-core.h"

/* The state for one thread, which starts as all zeros. */
typedef struct
{
  int64_t read_at; /* when `total` was read, or 0 */
  int64_t total;
  int64_t shared_until;
  int64_t unshared; /* the delay from `shared_until` to `read_at`, not yet given to any frame */
} FnlTraceRunDelay;

/* Returns how long @thread waited for a core in a frame in which it ran for @cpu_time, or -1 if
 * that is unknown. Call it for the frames in their order. */
int64_t fnl_trace_run_delay_take (FnlTraceRunDelay *self,
                                  uint32_t thread,
                                  int64_t start,
                                  int64_t end,
                                  int64_t cpu_time);
