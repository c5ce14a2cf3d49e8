/* Enables the extensions and features that the layer needs, as far as the driver has them. */

#pragma once

#include "fnl-vk-device.h"

/* Creates the device from @info and the layer's additions, and notes in @device which of them
 * were enabled. @device must have its instance, physical device and properties. */
VkResult fnl_vk_features_create_device (FnlVkDevice *device,
                                        const VkDeviceCreateInfo *info,
                                        const VkAllocationCallbacks *allocator,
                                        VkDevice *handle);
