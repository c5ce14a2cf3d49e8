/* A Vulkan layer for tests that makes SwiftShader look like a GPU with graphics, compute and
 * transfer queues.
 *
 * SwiftShader reports one queue but creates as many as it is asked for, each with a thread of its
 * own, so work on them really overlaps. That is outside the specification: this layer must be the
 * last before the driver. The graphics family has a second queue.
 *
 * Timeline semaphores work across these queues. A binary one hangs if its wait begins before its
 * signal, so vkQueueSubmit2 first waits for a hidden timeline that counts the signals.
 *
 * THREE_QUEUES_TIMESTAMP_BITS, such as "64,32,0", sets each family's timestampValidBits. With
 * THREE_QUEUES_SPARSE, the last family can only bind sparse memory, like one of RADV's. */

#include "config.h"

#include "test-layer.h"

#define N_FAMILIES 3
#define N_QUEUES 4

G_LOCK_DEFINE_STATIC (counters);
static GHashTable *counters; /* a VkSemaphoreSubmitInfo for each binary semaphore */
static PFN_vkQueueSubmit2 next_submit2;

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
    .queueFlags = family == N_FAMILIES - 1 && g_getenv ("THREE_QUEUES_SPARSE") != NULL
                      ? VK_QUEUE_SPARSE_BINDING_BIT
                      : flags[family],
    .queueCount = family == 0 ? 2 : 1,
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
  static const float priorities[N_QUEUES] = { 1, 1, 1, 1 };
  const VkDeviceQueueCreateInfo queues = {
    .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
    .queueCount = N_QUEUES,
    .pQueuePriorities = priorities,
  };
  VkDeviceCreateInfo changed = *info;
  VkResult result;

  changed.queueCreateInfoCount = 1;
  changed.pQueueCreateInfos = &queues;
  result = test_layer_create_device (physical, &changed, allocator, device);

  if (result == VK_SUCCESS && counters == NULL)
    {
      counters = g_hash_table_new_full (NULL, NULL, NULL, g_free);
      next_submit2 = TEST_LAYER_NEXT (*device, vkQueueSubmit2);
    }

  return result;
}

static void
get_queue (VkDevice device, uint32_t family, uint32_t index, VkQueue *queue)
{
  TEST_LAYER_NEXT (device, vkGetDeviceQueue) (device, 0, index > 0 ? N_FAMILIES : family, queue);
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

static VkResult
create_semaphore (VkDevice device,
                  const VkSemaphoreCreateInfo *info,
                  const VkAllocationCallbacks *allocator,
                  VkSemaphore *semaphore)
{
  static const VkSemaphoreTypeCreateInfo timeline = { VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                                      .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE };
  const VkSemaphoreTypeCreateInfo *type = fnl_vk_chain_find (info->pNext, timeline.sType);
  PFN_vkCreateSemaphore create = TEST_LAYER_NEXT (device, vkCreateSemaphore);
  VkResult result = create (device, info, allocator, semaphore);
  VkSemaphoreSubmitInfo counter = { VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO,
                                    .stageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT };

  if (result != VK_SUCCESS || (type != NULL && type->semaphoreType == VK_SEMAPHORE_TYPE_TIMELINE))
    return result;

  result = create (device, &(VkSemaphoreCreateInfo){ info->sType, &timeline }, allocator,
                   &counter.semaphore);
  G_LOCK (counters);
  g_hash_table_insert (counters, (gpointer) *semaphore, g_memdup2 (&counter, sizeof counter));
  G_UNLOCK (counters);

  return result;
}

static void
destroy_semaphore (VkDevice device, VkSemaphore semaphore, const VkAllocationCallbacks *allocator)
{
  PFN_vkDestroySemaphore destroy = TEST_LAYER_NEXT (device, vkDestroySemaphore);
  g_autofree VkSemaphoreSubmitInfo *counter = NULL;

  G_LOCK (counters);
  if (g_hash_table_steal_extended (counters, (gpointer) semaphore, NULL, (gpointer *) &counter))
    destroy (device, counter->semaphore, allocator);
  G_UNLOCK (counters);
  destroy (device, semaphore, allocator);
}

/* The driver takes them in order: a counter comes before its wait, and after its signal. */
static GArray *
add_counters (const VkSemaphoreSubmitInfo *infos, uint32_t count, gboolean is_signal)
{
  GArray *all = g_array_new (FALSE, FALSE, sizeof *infos);

  g_array_append_vals (all, infos, count);
  G_LOCK (counters);
  for (uint32_t i = 0; i < count; i++)
    {
      VkSemaphoreSubmitInfo *counter =
          g_hash_table_lookup (counters, (gpointer) infos[i].semaphore);

      if (counter != NULL)
        {
          counter->value += is_signal;
          g_array_insert_vals (all, is_signal ? all->len : 0, counter, 1);
        }
    }
  G_UNLOCK (counters);

  return all;
}

static VkResult
submit2 (VkQueue queue, uint32_t count, const VkSubmitInfo2 *infos, VkFence fence)
{
  VkResult result = count == 0 ? next_submit2 (queue, 0, NULL, fence) : VK_SUCCESS;

  for (uint32_t i = 0; i < count && result == VK_SUCCESS; i++)
    {
      VkSubmitInfo2 info = infos[i];
      g_autoptr (GArray) waits =
          add_counters (info.pWaitSemaphoreInfos, info.waitSemaphoreInfoCount, FALSE);
      g_autoptr (GArray) signals =
          add_counters (info.pSignalSemaphoreInfos, info.signalSemaphoreInfoCount, TRUE);

      info.waitSemaphoreInfoCount = waits->len;
      info.pWaitSemaphoreInfos = (VkSemaphoreSubmitInfo *) waits->data;
      info.signalSemaphoreInfoCount = signals->len;
      info.pSignalSemaphoreInfos = (VkSemaphoreSubmitInfo *) signals->data;
      result = next_submit2 (queue, 1, &info, i == count - 1 ? fence : VK_NULL_HANDLE);
    }

  return result;
}

const TestHook test_hooks[] = {
  { "vkCreateCommandPool", create_command_pool },
  { "vkCreateDevice", create_device },
  { "vkCreateSemaphore", create_semaphore },
  { "vkDestroySemaphore", destroy_semaphore },
  { "vkGetDeviceQueue", get_queue },
  { "vkGetDeviceQueue2", get_queue2 },
  { "vkGetPhysicalDeviceQueueFamilyProperties", get_families },
  { "vkGetPhysicalDeviceQueueFamilyProperties2", get_families2 },
  { "vkGetPhysicalDeviceQueueFamilyProperties2KHR", get_families2 },
  { "vkQueueSubmit2", submit2 },
  { NULL },
};
