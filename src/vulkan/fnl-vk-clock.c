#include "config.h"

#include "fnl-vk-clock.h"

#include <stdlib.h>

#define MAX_DOMAINS 8
#define CALIBRATION_TRIES 4

/* Keeps the conversions in range whatever a driver returns: 36 years in nanoseconds. */
#define MAX_OFFSET 0x1p60

static int64_t
to_integer (double value)
{
  if (value > -MAX_OFFSET && value < MAX_OFFSET)
    return (int64_t) value;

  return 0;
}

bool
fnl_vk_clock_can_calibrate (PFN_vkGetPhysicalDeviceCalibrateableTimeDomainsEXT get_domains,
                            VkPhysicalDevice physical)
{
  VkTimeDomainEXT domains[MAX_DOMAINS];
  uint32_t count = MAX_DOMAINS;
  bool has_device = false, has_host = false;

  if (get_domains == NULL || get_domains (physical, &count, domains) < 0)
    return false;

  for (uint32_t i = 0; i < count; i++)
    {
      has_device |= domains[i] == VK_TIME_DOMAIN_DEVICE_EXT;
      has_host |= domains[i] == VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT;
    }

  return has_device && has_host;
}

void
fnl_vk_clock_calibrate (FnlVkClock *clock,
                        PFN_vkGetCalibratedTimestampsEXT get_timestamps,
                        VkDevice device)
{
  static const VkCalibratedTimestampInfoEXT domains[] = {
    { VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT, NULL, VK_TIME_DOMAIN_DEVICE_EXT },
    { VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT, NULL, VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT },
  };
  FnlVkClock best = *clock;
  uint64_t least_deviation = UINT64_MAX;

  for (int i = 0; i < CALIBRATION_TRIES; i++)
    {
      uint64_t values[2], deviation;

      if (get_timestamps (device, 2, domains, values, &deviation) == VK_SUCCESS
          && deviation < least_deviation)
        {
          least_deviation = deviation;
          best.ticks = values[0];
          best.time = (int64_t) values[1];
        }
    }

  /* A difference that the sample's own error explains would only add jitter. */
  if (clock->time == 0
      || (uint64_t) llabs (fnl_vk_clock_to_time (clock, best.ticks, 64, best.time) - best.time)
             > least_deviation)
    *clock = best;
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
  if (time < earliest)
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
