/* Aliases of Vulkan functions. An extension's function gets a second name when it is promoted, and
 * the layer lists each function under one *main* name. */

#pragma once

#include <vulkan/vulkan_core.h>

/* The name under which the layer lists the function @name. That is @name unless it is an alias. */
const char *fnl_vk_get_main_name (const char *name);

/* Looks up the function @name, trying its aliases too. Returns NULL if the device has none. */
PFN_vkVoidFunction fnl_vk_load_function (PFN_vkGetDeviceProcAddr get_proc,
                                         VkDevice device,
                                         const char *name);
