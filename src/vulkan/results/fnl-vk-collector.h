/* A thread for each device that polls the layer's fences and reports what has finished. */

#pragma once

#include "fnl-vk-device.h"

/* Starts the collector thread of @device. Returns NULL if that fails. */
FnlVkCollector *fnl_vk_collector_start (FnlVkDevice *device);

/* Reports the remaining batches, stops the thread and frees @self. */
void fnl_vk_collector_stop (FnlVkCollector *self);
