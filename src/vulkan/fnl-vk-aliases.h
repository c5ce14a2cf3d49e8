/* A function that an extension brought has another name once it is promoted. */

#pragma once

#include <vulkan/vulkan_core.h>

/* The name under which the layer lists the function @name. That is @name unless it is an alias. */
const char *fnl_vk_get_main_name (const char *name);

/* Looks up the function whose main name is @name under any of its names. NULL if there is none. */
PFN_vkVoidFunction fnl_vk_load_function (PFN_vkGetDeviceProcAddr get_proc,
                                         VkDevice device,
                                         const char *name);
