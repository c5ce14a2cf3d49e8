/* Turns a device's timestamps into nanoseconds of CLOCK_MONOTONIC. */

#pragma once

#include <stdbool.h>
#include <vulkan/vulkan_core.h>

typedef struct
{
  double period; /* nanoseconds a tick */

  /* One moment on both clocks; @time is 0 until there is one. */
  uint64_t ticks;
  int64_t time;
} FnlVkClock;

static inline int64_t
fnl_vk_later (int64_t a, int64_t b)
{
  return a > b ? a : b;
}

/* Whether the calibrated timestamps of @physical can be compared with CLOCK_MONOTONIC. */
bool fnl_vk_clock_can_calibrate (PFN_vkGetPhysicalDeviceCalibrateableTimeDomainsEXT get_domains,
                                 VkPhysicalDevice physical);

/* Samples both clocks, and corrects the offset and the period. Do this about once a second. */
void fnl_vk_clock_calibrate (FnlVkClock *clock,
                             PFN_vkGetCalibratedTimestampsEXT get_timestamps,
                             VkDevice device);

/* For a device that cannot be calibrated: moves the clock by as little as puts @ticks between
 * @earliest and @latest. It starts at @earliest, so work never seems to precede its cause. */
void fnl_vk_clock_constrain (FnlVkClock *clock,
                             uint64_t ticks,
                             uint32_t valid_bits,
                             int64_t earliest,
                             int64_t latest);

/* A counter of few @valid_bits wraps; of the times that @ticks can mean, this is the closest to
 * @near. */
int64_t fnl_vk_clock_to_time (const FnlVkClock *clock,
                              uint64_t ticks,
                              uint32_t valid_bits,
                              int64_t near);
