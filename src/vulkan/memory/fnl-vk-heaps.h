/* Looks up a device's memory types, heaps and budgets. */

#pragma once

#include <fenceline/trace.h>
#include <vulkan/vulkan_core.h>

/* Returns the first memory type in the mask @allowed that has all the @wanted flags, or
 * `memoryTypeCount` if there is none. */
static inline uint32_t
fnl_vk_heaps_find_type (const VkPhysicalDeviceMemoryProperties *memory,
                        uint32_t allowed,
                        VkMemoryPropertyFlags wanted)
{
  uint32_t type = 0;

  while (
      type < memory->memoryTypeCount
      && (!(allowed >> type & 1) || (memory->memoryTypes[type].propertyFlags & wanted) != wanted))
    type++;

  return type;
}

/* Returns FNL_TRACE_GPU_MEMORY_HOST for a heap in host memory, and 0 for a device-local one. */
static inline uint32_t
fnl_vk_heaps_get_host_flag (const VkPhysicalDeviceMemoryProperties *memory, uint32_t heap)
{
  return memory->memoryHeaps[heap].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT
             ? 0
             : FNL_TRACE_GPU_MEMORY_HOST;
}

/* Returns the heaps' budgets, or all zeros if @get_properties is NULL because the driver has
 * none. */
static inline VkPhysicalDeviceMemoryBudgetPropertiesEXT
fnl_vk_heaps_get_budgets (PFN_vkGetPhysicalDeviceMemoryProperties2 get_properties,
                          VkPhysicalDevice physical)
{
  VkPhysicalDeviceMemoryBudgetPropertiesEXT budgets = {
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT
  };
  VkPhysicalDeviceMemoryProperties2 properties = {
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2, &budgets
  };

  if (get_properties != NULL)
    get_properties (physical, &properties);

  return budgets;
}
