/* The frame of a Vulkan layer for tests. Each such layer adds its own table of hooks. */

#pragma once

#include "common/fnl-vk-chain.h"

#include <glib.h>

typedef struct
{
  const char *name;
  void *function;
} TestHook;

/* Ends with a NULL name. Its hook for vkCreateDevice must call test_layer_create_device(). */
extern const TestHook test_hooks[];

VkResult test_layer_create_device (VkPhysicalDevice physical,
                                   const VkDeviceCreateInfo *info,
                                   const VkAllocationCallbacks *allocator,
                                   VkDevice *device);

extern PFN_vkGetPhysicalDeviceProperties test_layer_next_get_properties;

PFN_vkVoidFunction test_layer_get_next (VkDevice device, const char *name);

#define TEST_LAYER_NEXT(device, name) ((PFN_##name) test_layer_get_next (device, #name))
