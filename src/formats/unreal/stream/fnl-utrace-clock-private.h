/* Turns the cycles of the traced process into nanoseconds since its trace began. */

#pragma once

#include "fnl-time.h"

typedef struct
{
  guint64 start_cycle;
  guint64 frequency; /* 0 until the clock is known */

  /* The length of a cycle in nanoseconds, as a 64.64 fixed-point number that is rounded up. */
  guint64 whole;
  guint64 fraction;
  guint64 longest_run; /* the largest count of cycles that stays below FNL_TIME_LIMIT */
} FnlUtraceClock;

/* Returns FALSE if @frequency is 0 or too large. */
gboolean fnl_utrace_clock_init (FnlUtraceClock *clock, guint64 start_cycle, guint64 frequency);

/* All conversions round toward the start of the trace, and return FNL_TIME_NONE for a time that is
 * not valid. */

FnlTime fnl_utrace_clock_convert_by_division (const FnlUtraceClock *clock, guint64 cycle);

/* Converts a time that is given in microseconds since cycle 0. */
FnlTime fnl_utrace_clock_convert_microseconds (const FnlUtraceClock *clock, guint64 microseconds);

static inline FnlTime
fnl_utrace_clock_convert (const FnlUtraceClock *clock, guint64 cycle)
{
  guint64 cycles = cycle - clock->start_cycle;
  guint64 time;

  if (G_UNLIKELY (cycles > clock->longest_run))
    return fnl_utrace_clock_convert_by_division (clock, cycle);

  if (clock->fraction == 0)
    return cycles * clock->whole;

  time = cycles * clock->whole + (guint64) ((__uint128_t) cycles * clock->fraction >> 64);

  /* The length of a cycle was rounded up, so `time` may be 1 ns too large. The remainder is
   * negative exactly then, so subtract its sign bit. */
  return time - ((cycles * FNL_SECOND - time * clock->frequency) >> 63);
}
