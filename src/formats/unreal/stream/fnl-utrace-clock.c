#include "config.h"

#include "fnl-utrace-clock-private.h"

static FnlTime
validate (__int128_t time)
{
  return time > -FNL_TIME_LIMIT && time < FNL_TIME_LIMIT ? (FnlTime) time : FNL_TIME_NONE;
}

gboolean
fnl_utrace_clock_init (FnlUtraceClock *clock, guint64 start_cycle, guint64 frequency)
{
  __uint128_t cycle_length, longest_run;

  if (frequency == 0 || frequency > G_MAXINT64)
    return FALSE;

  cycle_length = (((__uint128_t) FNL_SECOND << 64) + frequency - 1) / frequency;
  longest_run = (__uint128_t) (FNL_TIME_LIMIT - 1) * frequency / FNL_SECOND;
  *clock = (FnlUtraceClock){
    .start_cycle = start_cycle,
    .frequency = frequency,
    .whole = (guint64) (cycle_length >> 64),
    .fraction = (guint64) cycle_length,
    .longest_run = (guint64) MIN (longest_run, G_MAXINT64),
  };

  return TRUE;
}

FnlTime
fnl_utrace_clock_convert_by_division (const FnlUtraceClock *clock, guint64 cycle)
{
  return validate (((__int128_t) cycle - clock->start_cycle) * FNL_SECOND / clock->frequency);
}

FnlTime
fnl_utrace_clock_convert_microseconds (const FnlUtraceClock *clock, guint64 microseconds)
{
  __int128_t start = (__int128_t) clock->start_cycle * FNL_SECOND / clock->frequency;

  return validate ((__int128_t) microseconds * FNL_MICROSECOND - start);
}
