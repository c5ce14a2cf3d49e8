/* Scenarios about devices, processes and memory. */

#include "config.h"

#include "scenario.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define KIB 1024

/* The layer has to add its features, to structures that it cannot write to or to none. */
void
scenario_devices (const Stage *stage)
{
  static const VkPhysicalDeviceVulkan12Features features12 = {
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES
  };
  static const VkPhysicalDeviceFeatures2 features = { VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                                      (void *) &features12 };
  static const uint32_t first_gpu = 1;
  static const VkDeviceGroupSubmitInfo masks = { VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO,
                                                 .commandBufferCount = 1,
                                                 .pCommandBufferDeviceMasks = &first_gpu };
  const DemoQueueKind kind = DEMO_QUEUE_TRANSFER;
  const DemoGpu second = open_device (stage->gpu, kind, 1, &features, NULL),
                third = open_device (stage->gpu, kind, 1, NULL, NULL);
  VkCommandBuffer masked = record_label (&third, kind, ONE_TIME, "On the third");
  const VkSubmitInfo info = { VK_STRUCTURE_TYPE_SUBMIT_INFO, &masks, .commandBufferCount = 1,
                              .pCommandBuffers = &masked };

  DEMO_CHECK (vkQueueSubmit (third.queues[kind].handle, 1, &info, VK_NULL_HANDLE));
  run (&second, kind, 1,
       (VkCommandBuffer[]){ record_label (&second, kind, ONE_TIME, "On the second") });
  close_device (&second, kind);
  demo_gpu_run (stage->gpu, record_label (stage->gpu, GRAPHICS, ONE_TIME, "On the first"));
  close_device (&third, kind);
}

static DemoGpu
open_old_instance (const DemoGpu *first)
{
  const char *extension = VK_EXT_DEBUG_REPORT_EXTENSION_NAME;
  const VkApplicationInfo application = { VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                          .apiVersion = VK_API_VERSION_1_1 };
  DemoGpu gpu = *first;

  DEMO_CHECK (
      vkCreateInstance (&(VkInstanceCreateInfo){ VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, NULL, 0,
                                                 &application, 0, NULL, 1, &extension },
                        NULL, &gpu.instance));
  DEMO_CHECK (vkEnumeratePhysicalDevices (gpu.instance, &(uint32_t){ 1 }, &gpu.physical));

  return gpu;
}

/* On a second instance. The validation layer provides the extension. */
void
scenario_markers (const Stage *stage)
{
  const DemoGpu instance = open_old_instance (stage->gpu);
  const DemoGpu gpu =
      open_device (&instance, GRAPHICS, 1, NULL, VK_EXT_DEBUG_MARKER_EXTENSION_NAME);
  PFN_vkCmdDebugMarkerBeginEXT begin =
      (void *) vkGetDeviceProcAddr (gpu.device, "vkCmdDebugMarkerBeginEXT");
  PFN_vkCmdDebugMarkerEndEXT end =
      (void *) vkGetDeviceProcAddr (gpu.device, "vkCmdDebugMarkerEndEXT");
  VkCommandBuffer commands = begin_primary (&gpu, GRAPHICS, ONE_TIME);

  begin (commands, &(VkDebugMarkerMarkerInfoEXT){ VK_STRUCTURE_TYPE_DEBUG_MARKER_MARKER_INFO_EXT,
                                                  NULL, "Old marker" });
  end (commands);
  run (&gpu, GRAPHICS, 1, (VkCommandBuffer[]){ finish (commands) });
  close_device (&gpu, GRAPHICS);
  vkDestroyInstance (instance.instance, NULL);
}

void
scenario_lost_device (const Stage *stage)
{
  const DemoGpu *gpu = stage->gpu;

  demo_gpu_run (gpu, record_label (gpu, GRAPHICS, ONE_TIME, "Before the loss"));
  for (int i = 0; i < 2; i++)
    if (vkQueueSubmit2 (gpu->queues[GRAPHICS].handle, 1,
                        &(VkSubmitInfo2){ VK_STRUCTURE_TYPE_SUBMIT_INFO_2 }, VK_NULL_HANDLE)
        != VK_ERROR_DEVICE_LOST)
      demo_fail (DEMO_EXIT_FAILURE, "The loss of the device did not reach the game");
}

void
scenario_fork (const Stage *stage)
{
  pid_t child;
  int status = -1;

  demo_gpu_run (stage->gpu, record_label (stage->gpu, GRAPHICS, ONE_TIME, "Before the fork"));
  child = fork ();
  if (child == 0)
    exit (EXIT_SUCCESS);
  if (waitpid (child, &status, 0) != child || status != 0)
    demo_fail (DEMO_EXIT_FAILURE, "The child ended with status %#x", status);
  demo_gpu_run (stage->gpu, record_label (stage->gpu, GRAPHICS, ONE_TIME, "After the fork"));
}

static VkDeviceMemory
allocate (const DemoGpu *gpu, VkDeviceSize size, const void *chain)
{
  VkDeviceMemory memory;

  DEMO_CHECK (vkAllocateMemory (
      gpu->device, &(VkMemoryAllocateInfo){ VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, chain, size },
      NULL, &memory));

  return memory;
}

static VkBuffer
create_buffer (const DemoGpu *gpu, const char *name, VkDeviceSize size)
{
  const VkBufferCreateInfo info = { VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size,
                                    .usage = VK_BUFFER_USAGE_INDEX_BUFFER_BIT
                                             | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT };
  VkBuffer buffer;

  DEMO_CHECK (vkCreateBuffer (gpu->device, &info, NULL, &buffer));
  demo_gpu_set_name (gpu, VK_OBJECT_TYPE_BUFFER, (uint64_t) buffer, name);

  return buffer;
}

/* It ends as many games do, without destroying anything. */
void
scenario_bound_memory (const Stage *stage)
{
  const DemoGpu *gpu = stage->gpu;
  VkDeviceMemory block = allocate (gpu, 1024 * KIB, NULL);
  VkBuffer gone = create_buffer (gpu, "Gone", 4 * KIB),
           alone = create_buffer (gpu, "Alone", 4096 * KIB);
  const VkMemoryDedicatedAllocateInfo owner = { VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO,
                                                .buffer = alone };
  const VkBindBufferMemoryInfo binding = { VK_STRUCTURE_TYPE_BIND_BUFFER_MEMORY_INFO, NULL, alone,
                                           allocate (gpu, 4096 * KIB, &owner) };

  demo_gpu_set_name (gpu, VK_OBJECT_TYPE_DEVICE_MEMORY, (uint64_t) block, "Meshes");
  DEMO_CHECK (vkBindBufferMemory (gpu->device, gone, block, 0));
  vkDestroyBuffer (gpu->device, gone, NULL);
  DEMO_CHECK (
      vkBindBufferMemory (gpu->device, create_buffer (gpu, "Rocks", 128 * KIB), block, 256 * KIB));
  DEMO_CHECK (
      vkBindBufferMemory (gpu->device, create_buffer (gpu, "Alias", 192 * KIB), block, 320 * KIB));
  create_buffer (gpu, "Never bound", KIB);
  vkFreeMemory (gpu->device, allocate (gpu, 64 * KIB, NULL), NULL);
  DEMO_CHECK (vkBindBufferMemory2 (gpu->device, 1, &binding));

  demo_gpu_run (gpu, record_label (gpu, GRAPHICS, ONE_TIME, "Last words"));
  exit (EXIT_SUCCESS);
}
