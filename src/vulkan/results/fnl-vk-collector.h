/* A thread for each device that polls the layer's fences and reports what has finished. */

#pragma once

#include "fnl-vk-device.h"

/* NULL if the thread cannot be started. */
FnlVkCollector *fnl_vk_collector_start (FnlVkDevice *device);

/* Reports what is left, and frees @self. */
void fnl_vk_collector_stop (FnlVkCollector *self);
