/* Turns a device's timestamps into nanoseconds of CLOCK_MONOTONIC. */

#pragma once

#include <stdbool.h>
#include <vulkan/vulkan_core.h>

/* An error of more than this many nanoseconds is taken for a jump of the GPU's clock, not drift. */
#define FNL_VK_CLOCK_JUMP 5000000

typedef struct
{
  double period; /* nanoseconds per tick */

  /* One moment on both the GPU's clock and the host's. `time` is 0 until it is set. */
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

/* For a device that cannot be calibrated: shifts the clock just enough to put @ticks between
 * @earliest and @latest. On the first call, and after the clock has jumped, @ticks is put at
 * @earliest, so that work never precedes its submit. */
void fnl_vk_clock_constrain (FnlVkClock *clock,
                             uint64_t ticks,
                             uint32_t valid_bits,
                             int64_t earliest,
                             int64_t latest);

/* Converts @ticks to nanoseconds. A counter with few @valid_bits wraps, so the result is the
 * possible time that is closest to @near. */
int64_t fnl_vk_clock_to_time (const FnlVkClock *clock,
                              uint64_t ticks,
                              uint32_t valid_bits,
                              int64_t near);
