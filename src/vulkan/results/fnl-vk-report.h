/* Finds the batches that the GPU has finished, and reports their work, waits, fences and passes. */

#pragma once

#include "common/fnl-vk-clock.h"
#include "fnl-vk-device.h"

/* The state for converting a device's timestamps to host time, and when it was last adjusted. */
typedef struct
{
  FnlVkClock clock;
  /* The calibration for batches that ran before the GPU's clock last jumped. */
  FnlVkClock before_jump;
  int64_t adjusted;
  int64_t now; /* the time of the latest poll; all batches that it found had finished by then */
  bool is_calibrated;
} FnlVkReporter;

/* Reports the finished batches without blocking. Returns whether any are still in flight. */
bool fnl_vk_report_finished (FnlVkReporter *self, FnlVkDevice *device);
