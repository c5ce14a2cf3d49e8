/* Events are stamped with cheap ticks, which the sender converts to CLOCK_MONOTONIC. */

#pragma once

#include "api/fnl-trace-core.h"

/* Whether ticks are the CPU's time stamp counter. Otherwise they are nanoseconds already. */
extern bool fnl_trace_clock_uses_tsc FNL_TRACE_HIDDEN;

#define FNL_TRACE_TICKS_SHIFT 16

typedef struct
{
  uint64_t ticks;
  int64_t time;
} FnlTraceClockSample;

typedef struct
{
  FnlTraceClockSample now;
  FnlTraceClockSample base;      /* the earlier reading from which the tick rate is measured */
  FnlTraceClockSample next_base; /* replaces `base` each second, to follow clock adjustments */
  double rate;
} FnlTraceClock;

void fnl_trace_clock_init (FnlTraceClock *self);

/* Reads the ticks and CLOCK_MONOTONIC into `now`, and updates the rate between them. */
void fnl_trace_clock_update (FnlTraceClock *self);

static inline uint64_t
fnl_trace_clock_ticks (void)
{
#if defined(__x86_64__) || defined(__i386__)
  if (FNL_TRACE_LIKELY (fnl_trace_clock_uses_tsc))
    return __builtin_ia32_rdtsc ();
#endif
  return (uint64_t) fnl_trace_now ();
}

/* Returns the CLOCK_MONOTONIC time of an entry from its first @word, whose top 48 bits are the low
 * bits of the ticks. Those bits wrap around only after hours. */
static inline int64_t
fnl_trace_clock_convert (const FnlTraceClock *self, uint64_t word)
{
  uint64_t ticks = word >> FNL_TRACE_TICKS_SHIFT;
  int64_t elapsed =
      (int64_t) ((ticks - self->now.ticks) << FNL_TRACE_TICKS_SHIFT) >> FNL_TRACE_TICKS_SHIFT;

  return self->now.time + (int64_t) ((double) elapsed * self->rate);
}
