/* Finds the batches that the GPU has finished, and reports their work, waits, fences and passes. */

#pragma once

#include "common/fnl-vk-clock.h"
#include "fnl-vk-device.h"

/* The conversion from the device's timestamps, and when it was last adjusted. */
typedef struct
{
  FnlVkClock clock;
  FnlVkClock before_jump; /* for the batches that ran before the latest jump */
  int64_t adjusted;
  int64_t now; /* a time by which all gathered batches had finished */
  bool is_calibrated;
} FnlVkReporter;

/* Reports the finished batches without blocking. Returns whether any are still in flight. */
bool fnl_vk_report_finished (FnlVkReporter *self, FnlVkDevice *device);
