#include "config.h"

#include "fnl-vk-clock.h"

#include <stdlib.h>

/* GPU and host clocks drift apart by less than one part in MAX_DRIFT. A larger error is taken for a
 * jump, as after a wrap or a system suspend, and does not change the tick period. */
#define MAX_DRIFT 1000

/* The limit for converted times, so that a driver's bad timestamp cannot overflow an int64_t. It is
 * 36 years in nanoseconds. */
#define MAX_OFFSET 0x1p60

static int64_t
to_integer (double value)
{
  if (value > -MAX_OFFSET && value < MAX_OFFSET)
    return (int64_t) value;

  return 0;
}

static void
follow (FnlVkClock *clock, FnlVkClock sample, uint64_t deviation)
{
  int64_t elapsed = sample.time - clock->time;
  int64_t error = sample.time - fnl_vk_clock_to_time (clock, sample.ticks, 64, sample.time);

  /* Ignore an error within the calibration's own uncertainty: correcting it would add jitter. */
  if ((uint64_t) llabs (error) <= deviation)
    return;

  if (llabs (error) < elapsed / MAX_DRIFT)
    sample.period *= (double) elapsed / (double) (elapsed - error);
  *clock = sample;
}

void
fnl_vk_clock_calibrate (FnlVkClock *clock,
                        PFN_vkGetCalibratedTimestampsEXT get_timestamps,
                        VkDevice device)
{
  FnlVkClock best = *clock;
  uint64_t deviation = fnl_trace_vk_calibrate_ (&best, get_timestamps, device);

  if (clock->time == 0)
    *clock = best;
  else
    follow (clock, best, deviation);
}

void
fnl_vk_clock_constrain (FnlVkClock *clock,
                        uint64_t ticks,
                        uint32_t valid_bits,
                        int64_t earliest,
                        int64_t latest)
{
  int64_t time;

  if (clock->time == 0)
    {
      clock->ticks = ticks;
      clock->time = earliest;
      return;
    }

  time = fnl_vk_clock_to_time (clock, ticks, valid_bits, earliest);
  if (time < earliest || time - latest > FNL_TRACE_GPU_JUMP_)
    clock->time += earliest - time;
  else if (time > latest)
    clock->time -= time - latest;
}

int64_t
fnl_vk_clock_to_time (const FnlVkClock *clock, uint64_t ticks, uint32_t valid_bits, int64_t near)
{
  uint32_t unused_bits = valid_bits > 0 && valid_bits < 64 ? 64 - valid_bits : 0;
  int64_t expected = to_integer ((double) (near - clock->time) / clock->period);
  int64_t surplus =
      (int64_t) ((ticks - clock->ticks - (uint64_t) expected) << unused_bits) >> unused_bits;

  return clock->time + to_integer (((double) expected + (double) surplus) * clock->period);
}
