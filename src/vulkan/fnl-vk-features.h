/* Enables the extensions and features that the layer needs, as far as the driver has them. */

#pragma once

#include "fnl-vk-device.h"

/* Creates the device from @info plus the extensions and features that the layer needs, and notes in
 * @device which were enabled. Its `instance`, `physical` and `properties` must be set. */
VkResult fnl_vk_features_create_device (FnlVkDevice *device,
                                        const VkDeviceCreateInfo *info,
                                        const VkAllocationCallbacks *allocator,
                                        VkDevice *handle);
