/* Turns a device's timestamps into nanoseconds of CLOCK_MONOTONIC. */

#pragma once

#include <fenceline/trace-vulkan.h>

typedef FnlTraceGpuClock_ FnlVkClock;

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
