/* A Vulkan layer for tests that makes SwiftShader look like a GPU with graphics, compute and
 * transfer queues.
 *
 * SwiftShader reports one queue but creates as many as it is asked for, each with a thread of its
 * own, so work on them really overlaps. That is outside the specification: this layer must be the
 * last before the driver. Timeline semaphores work across these queues; binary ones hang.
 *
 * THREE_QUEUES_TIMESTAMP_BITS, such as "64,32,0", sets each family's timestampValidBits. */

#include "config.h"

#include "test-layer.h"

#define N_FAMILIES 3

static VkQueueFamilyProperties
describe_family (uint32_t family)
{
  static const VkQueueFlags flags[N_FAMILIES] = {
    VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT,
    VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT,
    VK_QUEUE_TRANSFER_BIT,
  };
  const char *setting = g_getenv ("THREE_QUEUES_TIMESTAMP_BITS");
  g_auto (GStrv) bits = g_strsplit (setting != NULL ? setting : "", ",", 0);

  return (VkQueueFamilyProperties){
    .queueFlags = flags[family],
    .queueCount = 1,
    .timestampValidBits =
        family < g_strv_length (bits) ? g_ascii_strtoull (bits[family], NULL, 10) : 64,
    .minImageTransferGranularity = { 1, 1, 1 },
  };
}

static void
get_families (VkPhysicalDevice physical, uint32_t *count, VkQueueFamilyProperties *families)
{
  *count = families == NULL ? N_FAMILIES : MIN (*count, N_FAMILIES);

  for (uint32_t i = 0; families != NULL && i < *count; i++)
    families[i] = describe_family (i);
}

static void
get_families2 (VkPhysicalDevice physical, uint32_t *count, VkQueueFamilyProperties2 *families)
{
  *count = families == NULL ? N_FAMILIES : MIN (*count, N_FAMILIES);

  for (uint32_t i = 0; families != NULL && i < *count; i++)
    families[i].queueFamilyProperties = describe_family (i);
}

static VkResult
create_device (VkPhysicalDevice physical,
               const VkDeviceCreateInfo *info,
               const VkAllocationCallbacks *allocator,
               VkDevice *device)
{
  static const float priorities[N_FAMILIES] = { 1, 1, 1 };
  const VkDeviceQueueCreateInfo queues = {
    .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
    .queueCount = N_FAMILIES,
    .pQueuePriorities = priorities,
  };
  VkDeviceCreateInfo changed = *info;

  changed.queueCreateInfoCount = 1;
  changed.pQueueCreateInfos = &queues;

  return test_layer_create_device (physical, &changed, allocator, device);
}

static void
get_queue (VkDevice device, uint32_t family, uint32_t index, VkQueue *queue)
{
  TEST_LAYER_NEXT (device, vkGetDeviceQueue) (device, 0, family, queue);
}

static void
get_queue2 (VkDevice device, const VkDeviceQueueInfo2 *info, VkQueue *queue)
{
  get_queue (device, info->queueFamilyIndex, info->queueIndex, queue);
}

static VkResult
create_command_pool (VkDevice device,
                     const VkCommandPoolCreateInfo *info,
                     const VkAllocationCallbacks *allocator,
                     VkCommandPool *pool)
{
  VkCommandPoolCreateInfo changed = *info;

  changed.queueFamilyIndex = 0;

  return TEST_LAYER_NEXT (device, vkCreateCommandPool) (device, &changed, allocator, pool);
}

const TestHook test_hooks[] = {
  { "vkCreateCommandPool", create_command_pool },
  { "vkCreateDevice", create_device },
  { "vkGetDeviceQueue", get_queue },
  { "vkGetDeviceQueue2", get_queue2 },
  { "vkGetPhysicalDeviceQueueFamilyProperties", get_families },
  { "vkGetPhysicalDeviceQueueFamilyProperties2", get_families2 },
  { "vkGetPhysicalDeviceQueueFamilyProperties2KHR", get_families2 },
  { NULL },
};
