/* Finds the batches that the GPU has finished, and reports their work, waits, fences and passes. */

#pragma once

#include "common/fnl-vk-clock.h"
#include "fnl-vk-device.h"

/* The device's clock, and when it was last set. */
typedef struct
{
  FnlVkClock clock;
  int64_t adjusted;
  bool is_calibrated;
} FnlVkReporter;

/* Never waits. Returns whether batches are still in flight. */
bool fnl_vk_report_finished (FnlVkReporter *self, FnlVkDevice *device);
