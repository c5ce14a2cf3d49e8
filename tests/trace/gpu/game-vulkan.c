/* Uses <fenceline/trace-vulkan.h> as the demo does not, on the queue and in the way that its two
 * arguments name. */

#include "config.h"

#include <string.h>

#include "gpu/demo-gpu.h"

static DemoGpu *gpu;
static DemoQueueKind kind;
static VkQueue queue;

/* Records "Outer" around @n_inner passes with @name. */
static void
record (VkCommandBuffer commands, const char *name, int n_inner)
{
  demo_gpu_begin_commands (commands, 0);
  if (name != NULL)
    {
      FNL_TRACE_VK_SCOPE (gpu->trace, queue, commands, "Outer");

      for (int i = 0; i < n_inner; i++)
        {
          FNL_TRACE_VK_SCOPE (gpu->trace, queue, commands, name);
        }
    }
  DEMO_CHECK (vkEndCommandBuffer (commands));
}

static void
run (VkCommandBuffer commands)
{
  demo_gpu_submit (gpu, kind, &(DemoBatch){ commands });
  DEMO_CHECK (vkQueueWaitIdle (queue));
}

static void
reuse (VkCommandBuffer commands)
{
  record (commands, "Twice", 1);
  run (commands);
  run (commands);

  record (commands, "Never submitted", 1);
  record (commands, "Recorded anew", 1);
  run (commands);

  record (commands, NULL, 0);
  run (commands);

  /* The buffer's queries must still be reset once nobody listens. */
  record (commands, "Unheard", 1);
  fnl_trace_vk_collect (gpu->trace);
  fnl_trace_shutdown ();
  run (commands);
  run (commands);
}

/* Two batches in one vkQueueSubmit() with a fence. The first waits for the host. */
static void
hold_up (VkCommandBuffer commands)
{
  VkCommandBuffer second = demo_gpu_allocate_commands (gpu, kind, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
  VkSemaphore timeline = demo_gpu_create_semaphore (gpu, VK_SEMAPHORE_TYPE_TIMELINE, "Go");
  const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
  const uint64_t values[] = { 1, 2 };
  const VkTimelineSemaphoreSubmitInfo timeline_info = {
    VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO, NULL, 1, &values[0], 1, &values[1]
  };
  const VkSubmitInfo submits[] = {
    { VK_STRUCTURE_TYPE_SUBMIT_INFO, &timeline_info, 1, &timeline, &stage, 1, &commands, 1,
      &timeline },
    { VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &second },
  };
  VkFence fence;

  record (commands, "First", 1);
  record (second, "A name of more than sixty-three bytes, cut before the accents éé", 1);
  DEMO_CHECK (vkCreateFence (
      gpu->device, &(VkFenceCreateInfo){ VK_STRUCTURE_TYPE_FENCE_CREATE_INFO }, NULL, &fence));
  DEMO_CHECK (fnl_trace_vk_queue_submit (gpu->trace, queue, 2, submits, fence));

  fnl_trace_vk_collect (gpu->trace);
  demo_sleep_until (demo_now () + DEMO_SECOND / 50);
  demo_gpu_signal (gpu, (DemoSync){ timeline, 1 });
  DEMO_CHECK (vkWaitForFences (gpu->device, 1, &fence, true, UINT64_MAX));

  DEMO_CHECK (vkDeviceWaitIdle (gpu->device));
  fnl_trace_vk_collect (gpu->trace);
  vkDestroyFence (gpu->device, fence, NULL);
  fnl_trace_vk_name_semaphore (gpu->trace, timeline, NULL);
  vkDestroySemaphore (gpu->device, timeline, NULL);
}

/* One buffer with too many passes, and then more buffers than there are logs. */
static void
overflow (VkCommandBuffer commands)
{
  record (commands, "Many", 300);
  run (commands);

  for (int i = 0; i < 260; i++)
    {
      commands = demo_gpu_allocate_commands (gpu, kind, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
      record (commands, "", 0);
      run (commands);
    }
}

/* Runs five batches. The GPU's clock jumps a minute ahead before the second, and during the fourth.
 */
static void
jump (VkCommandBuffer commands)
{
  const uint64_t minute = (uint64_t) (60e9 / gpu->trace->clock.period);

  record (commands, "", 0);
  for (int i = 1; i <= 5; i++)
    {
      FNL_TRACE_SCOPE ("Run");

      run (commands);
      if (i == 2)
        {
          gpu->trace->clock.ticks -= minute;
          gpu->trace->next_calibration = INT64_MAX;
        }
      if (i == 4)
        fnl_trace_vk_find_queue_ (gpu->trace, queue)->pending->results->edges[1].ticks += minute;
      fnl_trace_vk_collect (gpu->trace);
    }
}

int
main (int argc, char **argv)
{
  VkCommandBuffer commands;

  if (argc != 3)
    return 2;

  fnl_trace_init (NULL);
  gpu = demo_gpu_new (DEMO_GPU_TRACED);
  kind = strcmp (argv[1], "Transfer") == 0 ? DEMO_QUEUE_TRANSFER : DEMO_QUEUE_GRAPHICS;
  queue = gpu->queues[kind].handle;
  commands = demo_gpu_allocate_commands (gpu, kind, VK_COMMAND_BUFFER_LEVEL_PRIMARY);

  if (strcmp (argv[2], "reuse") == 0)
    reuse (commands);
  else if (strcmp (argv[2], "hold-up") == 0)
    hold_up (commands);
  else if (strcmp (argv[2], "jump") == 0)
    jump (commands);
  else
    overflow (commands);

  demo_gpu_free (gpu);
  return 0;
}
