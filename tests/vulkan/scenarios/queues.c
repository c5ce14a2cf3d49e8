/* Scenarios about queues and the semaphores between them. Most need the three-queue set-up. */

#include "config.h"

#include "scenario.h"

#define COMPUTE DEMO_QUEUE_COMPUTE
#define TRANSFER DEMO_QUEUE_TRANSFER

/* A queue waits for the host while there are results to read. A layer that read them on the host
 * would hang here on lavapipe. */
void
scenario_host_signal (const Stage *stage)
{
  const DemoGpu *gpu = stage->gpu;
  VkSemaphore gate = demo_gpu_create_semaphore (gpu, VK_SEMAPHORE_TYPE_TIMELINE, "Gate");
  VkSemaphore baton = demo_gpu_create_semaphore (gpu, VK_SEMAPHORE_TYPE_BINARY, "Baton");
  const uint64_t large = UINT64_C (1) << 30;
  VkFence fence;

  for (int i = 0; i < 2; i++)
    {
      demo_gpu_submit (gpu, GRAPHICS,
                       &(DemoBatch){ record_label (gpu, GRAPHICS, ONE_TIME, "Gives"),
                                     .signals = { { baton } } });
      demo_gpu_submit (
          gpu, GRAPHICS,
          &(DemoBatch){ record_label (gpu, GRAPHICS, ONE_TIME, "Takes"), .waits = { { baton } } });
    }
  DEMO_CHECK (vkQueueWaitIdle (gpu->queues[GRAPHICS].handle));

  demo_gpu_submit (
      gpu, GRAPHICS,
      &(DemoBatch){ record_label (gpu, GRAPHICS, ONE_TIME, "Held up"), { { gate, large } } });
  demo_sleep_until (demo_now () + 60 * DEMO_MILLISECOND);
  demo_gpu_signal (gpu, (DemoSync){ gate, large + 5 });

  DEMO_CHECK (vkCreateFence (
      gpu->device, &(VkFenceCreateInfo){ VK_STRUCTURE_TYPE_FENCE_CREATE_INFO }, NULL, &fence));
  DEMO_CHECK (vkQueueSubmit (gpu->queues[GRAPHICS].handle, 0, NULL, fence));
  DEMO_CHECK (vkWaitForFences (gpu->device, 1, &fence, true, UINT64_MAX));

  vkDestroyFence (gpu->device, fence, NULL);
  vkDestroySemaphore (gpu->device, gate, NULL);
  vkDestroySemaphore (gpu->device, baton, NULL);
}

/* Each round is submitted whole before the host lets it start, so the later queues really wait.
 * Vulkan forbids that with binary semaphores, and other drivers than SwiftShader may hang. */
void
scenario_batons (const Stage *stage)
{
  const DemoGpu *gpu = stage->gpu;
  VkSemaphore gate = demo_gpu_create_semaphore (gpu, VK_SEMAPHORE_TYPE_TIMELINE, "Gate");
  VkSemaphore copied = demo_gpu_create_semaphore (gpu, VK_SEMAPHORE_TYPE_BINARY, "Copied");
  VkSemaphore computed = demo_gpu_create_semaphore (gpu, VK_SEMAPHORE_TYPE_BINARY, "Computed");

  for (uint64_t round = 1; round <= 3; round++)
    {
      VkCommandBuffer computing = begin_primary (gpu, COMPUTE, ONE_TIME);

      dispatch (stage, computing, 0, 1000);
      demo_gpu_submit (gpu, TRANSFER,
                       &(DemoBatch){ record_label (gpu, TRANSFER, ONE_TIME, "Copy"),
                                     { { gate, round } },
                                     { { copied } } });
      demo_gpu_submit (gpu, COMPUTE,
                       &(DemoBatch){ finish (computing), { { copied } }, { { computed } } });
      demo_gpu_submit (
          gpu, GRAPHICS,
          &(DemoBatch){ record_label (gpu, GRAPHICS, ONE_TIME, "Draw"), { { computed } } });
      demo_gpu_signal (gpu, (DemoSync){ gate, round });
      DEMO_CHECK (vkDeviceWaitIdle (gpu->device));
    }

  vkDestroySemaphore (gpu->device, gate, NULL);
  vkDestroySemaphore (gpu->device, copied, NULL);
  vkDestroySemaphore (gpu->device, computed, NULL);
}

/* Only "Whole" begins and ends at the edges of the buffer. */
static VkCommandBuffer
record_halves (const DemoGpu *gpu, DemoQueueKind queue, VkCommandBufferUsageFlags usage)
{
  VkCommandBuffer commands = begin_primary (gpu, queue, usage);

  demo_gpu_begin_label (gpu, commands, "Whole");
  add_label (gpu, commands, "First");
  add_label (gpu, commands, "Second");
  demo_gpu_end_label (gpu, commands);

  return finish (commands);
}

/* Much faster than the layer's thread looks for results. */
void
scenario_transfer_reuse (const Stage *stage)
{
  VkCommandBuffer reused = record_halves (stage->gpu, TRANSFER, 0);
  VkCommandBuffer simultaneous = record_halves (stage->gpu, TRANSFER, SIMULTANEOUS);

  for (int i = 0; i < 3; i++)
    run (stage->gpu, TRANSFER, 1, &reused);
  run (stage->gpu, TRANSFER, 1, &simultaneous);
  run (stage->gpu, TRANSFER, 2, (VkCommandBuffer[]){ simultaneous, simultaneous });
}

void
scenario_spare_queue (const Stage *stage)
{
  const DemoGpu gpu = open_device (stage->gpu, GRAPHICS, 2, NULL, NULL);
  VkCommandBuffer commands = record_halves (&gpu, GRAPHICS, SIMULTANEOUS);

  run (&gpu, GRAPHICS, 2, (VkCommandBuffer[]){ commands, commands });
  close_device (&gpu, GRAPHICS);
}

/* One buffer on two queues at once. */
void
scenario_rival_queues (const Stage *stage)
{
  const VkPhysicalDeviceVulkan13Features features13 = {
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, .synchronization2 = true
  };
  const VkPhysicalDeviceVulkan12Features features = {
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, (void *) &features13,
    .timelineSemaphore = true
  };
  DemoGpu gpu = open_device (stage->gpu, GRAPHICS, 2, &features, NULL), rival = gpu;
  VkSemaphore gate = demo_gpu_create_semaphore (&gpu, VK_SEMAPHORE_TYPE_TIMELINE, "Gate");
  const DemoBatch batch = { record_halves (&gpu, GRAPHICS, SIMULTANEOUS), { { gate, 1 } } };

  vkGetDeviceQueue (gpu.device, gpu.queues[GRAPHICS].family, 1, &rival.queues[GRAPHICS].handle);
  demo_gpu_submit (&gpu, GRAPHICS, &batch);
  demo_gpu_submit (&rival, GRAPHICS, &batch);
  demo_gpu_signal (&gpu, (DemoSync){ gate, 1 });

  DEMO_CHECK (vkDeviceWaitIdle (gpu.device));
  vkDestroySemaphore (gpu.device, gate, NULL);
  close_device (&gpu, GRAPHICS);
}
