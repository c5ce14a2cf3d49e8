/* A Vulkan layer for tests that makes SwiftShader look like a GPU with graphics, compute and
 * transfer queues.
 *
 * SwiftShader reports one queue but creates as many as it is asked for, each with a thread of its
 * own, so work on them really overlaps. That is outside the specification: this layer must be the
 * last before the driver. Timeline semaphores work across these queues; binary ones hang.
 *
 * THREE_QUEUES_TIMESTAMP_BITS, such as "64,32,0", sets each family's timestampValidBits. */

#include "config.h"

#include "fnl-vk-chain.h"

#include <glib.h>

#define N_FAMILIES 3

/* There is one driver below, so its functions are the same for every instance and device. */
static PFN_vkGetInstanceProcAddr next_instance_proc;
static PFN_vkGetDeviceProcAddr next_device_proc;
static VkInstance latest_instance;

#define NEXT_INSTANCE(name) ((PFN_##name) next_instance_proc (latest_instance, #name))
#define NEXT_DEVICE(device, name) ((PFN_##name) next_device_proc (device, #name))

static VkResult
create_instance (const VkInstanceCreateInfo *info,
                 const VkAllocationCallbacks *allocator,
                 VkInstance *instance)
{
  PFN_vkCreateInstance create;
  VkResult result;

  next_instance_proc = fnl_vk_chain_take_instance_link (info)->pfnNextGetInstanceProcAddr;
  create = (PFN_vkCreateInstance) next_instance_proc (NULL, "vkCreateInstance");
  result = create (info, allocator, instance);
  if (result == VK_SUCCESS)
    latest_instance = *instance;

  return result;
}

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

  next_device_proc = fnl_vk_chain_take_device_link (info)->pfnNextGetDeviceProcAddr;
  changed.queueCreateInfoCount = 1;
  changed.pQueueCreateInfos = &queues;

  return NEXT_INSTANCE (vkCreateDevice) (physical, &changed, allocator, device);
}

static void
get_queue (VkDevice device, uint32_t family, uint32_t index, VkQueue *queue)
{
  NEXT_DEVICE (device, vkGetDeviceQueue) (device, 0, family, queue);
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

  return NEXT_DEVICE (device, vkCreateCommandPool) (device, &changed, allocator, pool);
}

static PFN_vkVoidFunction get_device_proc (VkDevice device, const char *name);

static PFN_vkVoidFunction
find_hook (const char *name)
{
  static const struct
  {
    const char *name;
    void *function;
  } hooks[] = {
    { "vkCreateCommandPool", create_command_pool },
    { "vkCreateDevice", create_device },
    { "vkCreateInstance", create_instance },
    { "vkGetDeviceProcAddr", get_device_proc },
    { "vkGetDeviceQueue", get_queue },
    { "vkGetDeviceQueue2", get_queue2 },
    { "vkGetPhysicalDeviceQueueFamilyProperties", get_families },
    { "vkGetPhysicalDeviceQueueFamilyProperties2", get_families2 },
    { "vkGetPhysicalDeviceQueueFamilyProperties2KHR", get_families2 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (hooks); i++)
    if (g_str_equal (name, hooks[i].name))
      return (PFN_vkVoidFunction) hooks[i].function;

  return NULL;
}

static PFN_vkVoidFunction
get_device_proc (VkDevice device, const char *name)
{
  return find_hook (name) ?: next_device_proc (device, name);
}

static PFN_vkVoidFunction
get_instance_proc (VkInstance instance, const char *name)
{
  return find_hook (name) ?: next_instance_proc (instance, name);
}

VkResult
vkNegotiateLoaderLayerInterfaceVersion (VkNegotiateLayerInterface *interface)
{
  interface->loaderLayerInterfaceVersion = 2;
  interface->pfnGetInstanceProcAddr = get_instance_proc;
  interface->pfnGetDeviceProcAddr = get_device_proc;
  interface->pfnGetPhysicalDeviceProcAddr = NULL;

  return VK_SUCCESS;
}
