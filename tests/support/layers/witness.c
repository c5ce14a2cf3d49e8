/* A Vulkan layer for tests that sits below Fenceline's. It watches the latest device.
 *
 * Each of these names a file that gains a byte for each such thing:
 *
 *   WITNESS_PRESENTS, WITNESS_TIMESTAMPS, and WITNESS_BUFFERS for submitted command buffers
 *
 * These make the driver seem different:
 *
 *   WITNESS_DISGUISE        hides who made it, so that Fenceline's layer takes it for a GPU
 *   WITNESS_LOSE_AFTER=N    the device is lost after N calls of vkQueueSubmit2
 *   WITNESS_HANG_AFTER=N    the present after N of them is stuck
 *   WITNESS_SERIALIZE       vkQueueSubmit is slow, and has a lock like an internally synchronized
 * queue WITNESS_JUMP=SECONDS    the GPU's clock jumps at the tenth vkQueueSubmit, for the host's
 * reads */

#include "config.h"

#include "test-layer.h"

#include <stdio.h>

static VkDevice only_device;
static _Atomic uint64_t jump_time = UINT64_MAX;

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

static VkResult
submit (VkQueue queue, uint32_t count, const VkSubmitInfo *infos, VkFence fence)
{
  static GMutex lock;
  static gint n_calls;
  g_autoptr (GMutexLocker) locker = NULL;

  if (g_getenv ("WITNESS_SERIALIZE") != NULL)
    {
      g_usleep (100);
      locker = g_mutex_locker_new (&lock);
    }

  if (count > 0 && g_atomic_int_add (&n_calls, 1) == 9)
    jump_time = g_get_monotonic_time () * 1000;
  for (uint32_t i = 0; i < count; i++)
    tally ("WITNESS_BUFFERS", infos[i].commandBufferCount);

  return TEST_LAYER_NEXT (only_device, vkQueueSubmit) (queue, count, infos, fence);
}

static void
write_timestamp (VkCommandBuffer commands,
                 VkPipelineStageFlagBits stage,
                 VkQueryPool pool,
                 uint32_t query)
{
  tally ("WITNESS_TIMESTAMPS", 1);
  TEST_LAYER_NEXT (only_device, vkCmdWriteTimestamp) (commands, stage, pool, query);
}

/* The ticks of the software drivers are nanoseconds of CLOCK_MONOTONIC. */
static void
jump (uint64_t *ticks)
{
  const char *seconds = g_getenv ("WITNESS_JUMP");

  if (seconds != NULL && *ticks >= jump_time)
    *ticks += (uint64_t) g_ascii_strtoll (seconds, NULL, 10) * 1000000000;
}

static VkResult
get_results (VkDevice device,
             VkQueryPool pool,
             uint32_t first,
             uint32_t count,
             size_t size,
             void *data,
             VkDeviceSize stride,
             VkQueryResultFlags flags)
{
  VkResult result = TEST_LAYER_NEXT (device, vkGetQueryPoolResults) (device, pool, first, count,
                                                                     size, data, stride, flags);

  for (uint32_t i = 0; i < count && stride == sizeof (uint64_t); i++)
    jump ((uint64_t *) data + i);

  return result;
}

static VkResult
get_calibrated (VkDevice device,
                uint32_t count,
                const VkCalibratedTimestampInfoEXT *infos,
                uint64_t *values,
                uint64_t *deviation)
{
  VkResult result = TEST_LAYER_NEXT (device, vkGetCalibratedTimestampsEXT) (device, count, infos,
                                                                            values, deviation);

  for (uint32_t i = 0; i < count; i++)
    if (infos[i].timeDomain == VK_TIME_DOMAIN_DEVICE_EXT)
      jump (&values[i]);

  return result;
}

const TestHook test_hooks[] = {
  { "vkCmdWriteTimestamp", write_timestamp },
  { "vkCreateDevice", create_device },
  { "vkGetCalibratedTimestampsEXT", get_calibrated },
  { "vkGetPhysicalDeviceProperties", get_properties },
  { "vkGetQueryPoolResults", get_results },
  { "vkQueuePresentKHR", present },
  { "vkQueueSubmit", submit },
  { "vkQueueSubmit2", submit2 },
  { NULL },
};
