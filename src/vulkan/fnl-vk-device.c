#include "config.h"

#include "commands/fnl-vk-work.h"
#include "fnl-vk-aliases.h"
#include "fnl-vk-features.h"
#include "fnl-vk-objects.h"
#include "fnl-vk-quirks.h"
#include "memory/fnl-vk-memory.h"
#include "results/fnl-vk-collector.h"
#include "submit/fnl-vk-queue.h"

#include <stdio.h>
#include <stdlib.h>

static atomic_uint n_devices;

/* Tracing starts with the first VkDevice and not the first VkInstance, since launchers create
 * instances only to list the GPUs. */
static void
start_tracing (void)
{
  fnl_trace_init (&(FnlTraceOptions){ .flags = FNL_TRACE_INIT_FALLBACK });
}

static FnlVkTiming
choose_timing (const FnlVkDevice *device, const VkQueueFamilyProperties *family)
{
  /* Some drivers report timestampValidBits for a queue family that can only bind sparse memory, and
   * then crash on a timestamp there. So require one of these flags too. */
  const VkQueueFlags can_stamp = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT
                                 | VK_QUEUE_TRANSFER_BIT | FNL_VK_QUEUE_VIDEO_DECODE_BIT
                                 | FNL_VK_QUEUE_VIDEO_ENCODE_BIT | FNL_VK_QUEUE_OPTICAL_FLOW_BIT;

  if (family->timestampValidBits == 0 || !(family->queueFlags & can_stamp) || device->is_group)
    return FNL_VK_TIMING_NONE;
  if (family->queueFlags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT))
    return FNL_VK_TIMING_ON_QUEUE;

  return device->reads_on_host ? FNL_VK_TIMING_ON_HOST : FNL_VK_TIMING_NONE;
}

static void
list_families (FnlVkDevice *device, const VkDeviceCreateInfo *info)
{
  VkQueueFamilyProperties properties[FNL_VK_MAX_FAMILIES];

  device->n_families = FNL_VK_MAX_FAMILIES;
  device->instance->vk.GetPhysicalDeviceQueueFamilyProperties (device->physical,
                                                               &device->n_families, properties);
  for (uint32_t i = 0; i < device->n_families; i++)
    {
      device->families[i] = (FnlVkFamily){ properties[i], choose_timing (device, &properties[i]) };
      for (uint32_t request = 0; request < info->queueCreateInfoCount; request++)
        if (info->pQueueCreateInfos[request].queueFamilyIndex == i)
          device->families[i].n_queues += info->pQueueCreateInfos[request].queueCount;
    }
}

static void
free_device (FnlVkDevice *device)
{
  pthread_mutex_destroy (&device->lock);
  pthread_mutex_destroy (&device->memory_lock);
  pthread_mutex_destroy (&device->snapshot_lock);
  pthread_mutex_destroy (&device->queries_lock);
  free (device);
}

static FnlVkDevice *
new_device (VkPhysicalDevice physical, const VkDeviceCreateInfo *info)
{
  const VkDeviceGroupDeviceCreateInfo *group =
      fnl_vk_chain_find (info->pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_DEVICE_CREATE_INFO);
  const VkLayerDeviceCreateInfo *callback = fnl_vk_chain_find_loader (
      info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO, VK_LOADER_DATA_CALLBACK);
  FnlVkDevice *device = calloc (1, sizeof *device);

  if (device == NULL)
    return NULL;

  device->physical = physical;
  device->instance = fnl_vk_registry_get (physical);
  device->get_proc = fnl_vk_chain_take_device_link (info)->pfnNextGetDeviceProcAddr;
  device->set_loader_data = callback->u.pfnSetDeviceLoaderData;
  device->is_group = group != NULL && group->physicalDeviceCount > 1;
  device->instance->vk.GetPhysicalDeviceProperties (physical, &device->properties);
  device->instance->vk.GetPhysicalDeviceMemoryProperties (physical, &device->memory);
  device->is_lavapipe = device->properties.vendorID == VK_VENDOR_ID_MESA
                        && device->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
  pthread_mutex_init (&device->lock, NULL);
  pthread_mutex_init (&device->memory_lock, NULL);
  pthread_mutex_init (&device->snapshot_lock, NULL);
  pthread_mutex_init (&device->queries_lock, NULL);

  return device;
}

static void
load_functions (FnlVkDevice *device)
{
#define LOAD(name, ...)                                                                            \
  .name = (void *) fnl_vk_load_function (device->get_proc, device->handle, "vk" #name),
  device->vk = (FnlVkDeviceTable)
  {
    FNL_VK_USED_FUNCTIONS (LOAD)
    FNL_VK_HOOKED_FUNCTIONS (LOAD)
    FNL_VK_NEWER_FUNCTIONS (LOAD)
  };
  fnl_vk_work_load_functions (device);
}

static void
start_device (FnlVkDevice *device)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  unsigned int number = ++n_devices;
  char key[48];

  pthread_once (&once, start_tracing);

  if (number > 1)
    snprintf (device->prefix, sizeof device->prefix, "GPU %u ", number);
  snprintf (key, sizeof key, "%sVulkan device", device->prefix);
  fnl_trace_metadata (key, device->properties.deviceName);
  if (device->has_unknown_features)
    fnl_vk_report_problem (FNL_VK_PROBLEM_UNKNOWN_FEATURES);

  fnl_vk_memory_start (device);
  device->collector = fnl_vk_collector_start (device);
  if (device->collector == NULL)
    {
      fnl_vk_report_problem (FNL_VK_PROBLEM_NO_RESOURCES);
      device->stopped = true;
    }
}

VKAPI_ATTR VkResult VKAPI_CALL
fnl_vk_CreateDevice (VkPhysicalDevice physical,
                     const VkDeviceCreateInfo *info,
                     const VkAllocationCallbacks *allocator,
                     VkDevice *handle)
{
  FnlVkDevice *device = new_device (physical, info);
  VkResult result;

  if (device == NULL)
    return VK_ERROR_OUT_OF_HOST_MEMORY;

  result = fnl_vk_features_create_device (device, info, allocator, handle);
  if (result == VK_SUCCESS)
    {
      device->handle = *handle;
      load_functions (device);
      list_families (device, info);
      if (fnl_vk_registry_add (*handle, device))
        {
          start_device (device);
          return VK_SUCCESS;
        }

      device->vk.DestroyDevice (*handle, allocator);
      result = VK_ERROR_OUT_OF_HOST_MEMORY;
    }

  free_device (device);

  return result;
}

VKAPI_ATTR void VKAPI_CALL
fnl_vk_DestroyDevice (VkDevice handle, const VkAllocationCallbacks *allocator)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);

  if (device->collector != NULL)
    fnl_vk_collector_stop (device->collector);
  fnl_vk_memory_stop (device);
  fnl_vk_queues_free (device);
  fnl_vk_objects_free (device);
  fnl_vk_query_stores_free (device);
  fnl_vk_quirks_free (device);

  fnl_vk_registry_remove (handle);
  device->vk.DestroyDevice (handle, allocator);
  free_device (device);

  /* Free the device's number, so that a re-created device gets the same names for its queues. */
  n_devices--;
}

VkResult
fnl_vk_device_check (FnlVkDevice *device, VkResult result)
{
  if (result == VK_ERROR_DEVICE_LOST && !atomic_exchange (&device->stopped, true))
    fnl_vk_report_problem (FNL_VK_PROBLEM_DEVICE_LOST);

  return result;
}

bool
fnl_vk_device_allocate_commands (const FnlVkDevice *device,
                                 VkCommandPool pool,
                                 VkCommandBufferLevel level,
                                 VkCommandBuffer *commands)
{
  const VkCommandBufferAllocateInfo info = { VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL,
                                             pool, level, 1 };

  return device->vk.AllocateCommandBuffers (device->handle, &info, commands) == VK_SUCCESS
         && device->set_loader_data (device->handle, *commands) == VK_SUCCESS;
}

VKAPI_ATTR VkResult VKAPI_CALL
fnl_vk_DeviceWaitIdle (VkDevice handle)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);
  FNL_TRACE_WAIT_SCOPE ("vkDeviceWaitIdle");

  return fnl_vk_device_check (device, device->vk.DeviceWaitIdle (handle));
}
