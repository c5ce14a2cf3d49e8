/* How long a thread waited for a core in each frame.
 *
 * Linux gives only a total, in a file that the game's threads must not spend time on. So the sender
 * reads it a little after a frame has ended, and shares what was added since its last reading among
 * the frames in between. */

#pragma once

#include "api/fnl-trace-core.h"

/* The state for one thread, which starts as all zeros. */
typedef struct
{
  int64_t read_at; /* when `total` was read, or 0 */
  int64_t total;
  int64_t shared_until;
  int64_t unshared; /* the delay between `shared_until` and `read_at` */
} FnlTraceRunDelay;

/* Returns the delay of @thread in a frame in which it ran for @cpu_time, or -1 if that is unknown.
 * Call it for the frames in their order. */
int64_t fnl_trace_run_delay_take (FnlTraceRunDelay *self,
                                  uint32_t thread,
                                  int64_t start,
                                  int64_t end,
                                  int64_t cpu_time);
