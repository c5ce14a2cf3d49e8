/* Creates the Vulkan instance, chooses a GPU, and opens its queues. */

#include "config.h"

#include "demo-gpu.h"

#include <stdlib.h>
#include <string.h>

#define MAX_DEVICES 16
#define MAX_EXTENSIONS 1024
#define MAX_FAMILIES 16

void
demo_check_result (VkResult result, const char *call)
{
  if (result < 0)
    demo_fail (DEMO_EXIT_FAILURE, _ ("Vulkan error %d in %s"), result, call);
}

/* Whether @physical has the extension @name. If @physical is null, the instance is asked. */
static bool
has_extension (VkPhysicalDevice physical, const char *name)
{
  uint32_t count = MAX_EXTENSIONS;
  VkExtensionProperties *extensions = demo_alloc (count * sizeof *extensions);
  bool found = false;

  if (physical == VK_NULL_HANDLE)
    DEMO_CHECK (vkEnumerateInstanceExtensionProperties (NULL, &count, extensions));
  else
    DEMO_CHECK (vkEnumerateDeviceExtensionProperties (physical, NULL, &count, extensions));

  for (uint32_t i = 0; i < count && !found; i++)
    found = strcmp (extensions[i].extensionName, name) == 0;
  free (extensions);

  return found;
}

static void
create_instance (DemoGpu *gpu, bool with_window)
{
  const VkApplicationInfo application = {
    .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
    .pApplicationName = "Fenceline demo",
    .apiVersion = VK_API_VERSION_1_3,
  };
  const char *extensions[3];
  VkInstanceCreateInfo info = {
    .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
    .pApplicationInfo = &application,
    .ppEnabledExtensionNames = extensions,
  };
  bool has_labels = has_extension (VK_NULL_HANDLE, VK_EXT_DEBUG_UTILS_EXTENSION_NAME);
  VkResult result;

  if (has_labels)
    extensions[info.enabledExtensionCount++] = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
  if (with_window)
    {
      extensions[info.enabledExtensionCount++] = VK_KHR_SURFACE_EXTENSION_NAME;
      extensions[info.enabledExtensionCount++] = "VK_KHR_xcb_surface";
    }

  result = vkCreateInstance (&info, NULL, &gpu->instance);
  if (result != VK_SUCCESS)
    demo_fail (
        DEMO_EXIT_FAILURE,
        _ ("No Vulkan driver could be started (error %d). Mesa’s lavapipe works without a GPU."),
        result);

  if (has_labels)
    {
      gpu->set_name =
          (void *) vkGetInstanceProcAddr (gpu->instance, "vkSetDebugUtilsObjectNameEXT");
      gpu->begin_label =
          (void *) vkGetInstanceProcAddr (gpu->instance, "vkCmdBeginDebugUtilsLabelEXT");
      gpu->end_label = (void *) vkGetInstanceProcAddr (gpu->instance, "vkCmdEndDebugUtilsLabelEXT");
    }
}

/* Returns a rank: higher is better, and 0 means that the demo cannot run on the device. */
static int
rate_device (VkPhysicalDevice physical)
{
  VkPhysicalDeviceProperties properties;

  vkGetPhysicalDeviceProperties (physical, &properties);
  if (properties.apiVersion < VK_API_VERSION_1_3)
    return 0;
  if (properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU)
    return 1;

  return properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU ? 3 : 2;
}

static void
choose_device (DemoGpu *gpu)
{
  VkPhysicalDevice devices[MAX_DEVICES];
  uint32_t count = MAX_DEVICES;
  int best = 0;

  if (vkEnumeratePhysicalDevices (gpu->instance, &count, devices) < 0)
    count = 0;

  for (uint32_t i = 0; i < count; i++)
    if (rate_device (devices[i]) > best)
      {
        gpu->physical = devices[i];
        best = rate_device (devices[i]);
      }

  if (best == 0)
    demo_fail (DEMO_EXIT_FAILURE,
               _ ("No device has Vulkan 1.3. Mesa’s lavapipe works without a GPU."));

  vkGetPhysicalDeviceProperties (gpu->physical, &gpu->properties);
  vkGetPhysicalDeviceMemoryProperties (gpu->physical, &gpu->memory);
}

static void
choose_families (DemoGpu *gpu)
{
  static const struct
  {
    const char *name;
    VkQueueFlags with, without;
  } wanted[DEMO_N_QUEUES] = {
    { "Graphics", VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT, 0 },
    { "Compute", VK_QUEUE_COMPUTE_BIT, VK_QUEUE_GRAPHICS_BIT },
    { "Transfer", VK_QUEUE_TRANSFER_BIT, VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT },
  };
  VkQueueFamilyProperties families[MAX_FAMILIES];
  uint32_t count = MAX_FAMILIES;

  vkGetPhysicalDeviceQueueFamilyProperties (gpu->physical, &count, families);

  for (DemoQueueKind kind = 0; kind < DEMO_N_QUEUES; kind++)
    {
      VkQueueFlags mask = wanted[kind].with | wanted[kind].without;
      uint32_t i = 0;

      while (i < count && (families[i].queueFlags & mask) != wanted[kind].with)
        i++;

      if (i < count)
        {
          gpu->families[gpu->n_families++] = i;
          gpu->queues[kind] = (DemoQueue){
            .kind = kind,
            .name = wanted[kind].name,
            .family = i,
          };
        }
      else if (kind == DEMO_QUEUE_GRAPHICS)
        demo_fail (DEMO_EXIT_FAILURE, _ ("%s cannot draw"), gpu->properties.deviceName);
    }
}

static void
create_device (DemoGpu *gpu, DemoGpuFlags flags)
{
  static const float priority = 1;
  VkPhysicalDeviceVulkan13Features features13 = {
    .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
    .synchronization2 = true,
    .dynamicRendering = true,
  };
  VkPhysicalDeviceVulkan12Features features12 = {
    .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
    .pNext = &features13,
    .hostQueryReset = true,
    .timelineSemaphore = true,
  };
  VkPhysicalDeviceVulkan11Features features11 = {
    .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
    .pNext = &features12,
    .multiview = true,
  };
  VkPhysicalDeviceFeatures supported, features = { 0 };
  VkDeviceQueueCreateInfo queues[DEMO_N_QUEUES];
  const char *extensions[2];
  VkDeviceCreateInfo info = {
    .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
    .pNext = &features11,
    .queueCreateInfoCount = gpu->n_families,
    .pQueueCreateInfos = queues,
    .ppEnabledExtensionNames = extensions,
    .pEnabledFeatures = &features,
  };

  for (uint32_t i = 0; i < gpu->n_families; i++)
    queues[i] = (VkDeviceQueueCreateInfo){
      .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
      .queueFamilyIndex = gpu->families[i],
      .queueCount = 1,
      .pQueuePriorities = &priority,
    };

  vkGetPhysicalDeviceFeatures (gpu->physical, &supported);
  features.pipelineStatisticsQuery = supported.pipelineStatisticsQuery;
  gpu->has_budget = has_extension (gpu->physical, VK_EXT_MEMORY_BUDGET_EXTENSION_NAME);

  if (flags & DEMO_GPU_WINDOW)
    extensions[info.enabledExtensionCount++] = VK_KHR_SWAPCHAIN_EXTENSION_NAME;
  if (has_extension (gpu->physical, VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME))
    extensions[info.enabledExtensionCount++] = VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME;

  DEMO_CHECK (vkCreateDevice (gpu->physical, &info, NULL, &gpu->device));
  if (flags & DEMO_GPU_TRACED)
    gpu->trace = fnl_trace_vk_new (gpu->instance, gpu->physical, gpu->device, &info);
}

static void
open_queue (DemoGpu *gpu, DemoQueue *queue)
{
  const VkCommandPoolCreateInfo info = {
    .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
    .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
    .queueFamilyIndex = queue->family,
  };

  vkGetDeviceQueue (gpu->device, queue->family, 0, &queue->handle);
  demo_gpu_set_name (gpu, VK_OBJECT_TYPE_QUEUE, (uintptr_t) queue->handle, queue->name);
  DEMO_CHECK (vkCreateCommandPool (gpu->device, &info, NULL, &queue->pool));
}

DemoGpu *
demo_gpu_new (DemoGpuFlags flags)
{
  DemoGpu *gpu = demo_alloc (sizeof *gpu);

  create_instance (gpu, flags & DEMO_GPU_WINDOW);
  choose_device (gpu);
  choose_families (gpu);
  create_device (gpu, flags);

  for (DemoQueueKind kind = 0; kind < DEMO_N_QUEUES; kind++)
    if (gpu->queues[kind].kind == kind)
      open_queue (gpu, &gpu->queues[kind]);
    else
      gpu->queues[kind] = gpu->queues[DEMO_QUEUE_GRAPHICS];

  return gpu;
}

void
demo_gpu_free (DemoGpu *gpu)
{
  fnl_trace_vk_free (gpu->trace);
  for (DemoQueueKind kind = 0; kind < DEMO_N_QUEUES; kind++)
    if (gpu->queues[kind].kind == kind)
      vkDestroyCommandPool (gpu->device, gpu->queues[kind].pool, NULL);

  vkDestroyDevice (gpu->device, NULL);
  vkDestroyInstance (gpu->instance, NULL);
  free (gpu);
}
