/* A Vulkan layer for tests that sits below Fenceline's, for a program with one device.
 *
 * WITNESS_PRESENTS names a file that gains a byte for each present, and WITNESS_BUFFERS one that
 * gains one for each command buffer given to vkQueueSubmit2. With WITNESS_LOSE_AFTER=N, the device
 * is lost after N calls of that. With WITNESS_HANG_AFTER=N, the present after N
 * of them is stuck. WITNESS_DISGUISE hides who made the driver. The layer also offers
 * vkCmdMysteryTEST, a command that no other layer knows. */

#include "config.h"

#include "test-layer.h"

#include <stdio.h>

static VkDevice only_device;

static VkResult
create_device (VkPhysicalDevice physical,
               const VkDeviceCreateInfo *info,
               const VkAllocationCallbacks *allocator,
               VkDevice *device)
{
  VkResult result = test_layer_create_device (physical, info, allocator, device);

  only_device = *device;

  return result;
}

static void
get_properties (VkPhysicalDevice physical, VkPhysicalDeviceProperties *properties)
{
  test_layer_next_get_properties (physical, properties);
  if (g_getenv ("WITNESS_DISGUISE") != NULL)
    properties->vendorID = 0;
}

static void
tally (const char *variable, uint32_t count)
{
  const char *path = g_getenv (variable);
  FILE *file = path != NULL ? fopen (path, "ae") : NULL;

  if (file != NULL)
    {
      fprintf (file, "%*s", (int) count, "");
      fclose (file);
    }
}

static VkResult
present (VkQueue queue, const VkPresentInfoKHR *info)
{
  static guint64 n_calls;
  const char *limit = g_getenv ("WITNESS_HANG_AFTER");

  tally ("WITNESS_PRESENTS", 1);
  if (limit != NULL && ++n_calls > g_ascii_strtoull (limit, NULL, 10))
    g_usleep (G_TIME_SPAN_HOUR);

  return TEST_LAYER_NEXT (only_device, vkQueuePresentKHR) (queue, info);
}

static VkResult
submit2 (VkQueue queue, uint32_t count, const VkSubmitInfo2 *infos, VkFence fence)
{
  static guint64 n_calls;
  const char *limit = g_getenv ("WITNESS_LOSE_AFTER");

  if (limit != NULL && ++n_calls > g_ascii_strtoull (limit, NULL, 10))
    return VK_ERROR_DEVICE_LOST;

  for (uint32_t i = 0; i < count; i++)
    tally ("WITNESS_BUFFERS", infos[i].commandBufferInfoCount);

  return TEST_LAYER_NEXT (only_device, vkQueueSubmit2) (queue, count, infos, fence);
}

static void
mystery (VkCommandBuffer commands)
{
}

const TestHook test_hooks[] = {
  { "vkCmdMysteryTEST", mystery },
  { "vkCreateDevice", create_device },
  { "vkGetPhysicalDeviceProperties", get_properties },
  { "vkQueuePresentKHR", present },
  { "vkQueueSubmit2", submit2 },
  { NULL },
};
