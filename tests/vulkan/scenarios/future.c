/* Scenarios with what the drivers lack. The test layer "future" supplies the functions. */

#include "config.h"

#include "scenario.h"

#define VULKAN_1_4_FEATURES 55
#define FRAME_BOUNDARY 1000375001

static void
call_mystery (const DemoGpu *gpu, VkCommandBuffer commands)
{
  VkResult (*mystery) (VkCommandBuffer, float, uint32_t, uint64_t, const char *, double, int32_t,
                       uint64_t, uint32_t, uint64_t, float, uint32_t, uint64_t) =
      get_function (gpu, "vkCmdMysteryTEST");

  if (mystery (commands, 1.5F, 2, UINT64_MAX - 3, "4", 5.5, -6, 7, 8, 9, 10.5F, 11, 12)
      != VK_INCOMPLETE)
    demo_fail (DEMO_EXIT_FAILURE, "The result of an unknown command was lost");
}

void
scenario_unknown_work (const Stage *stage)
{
  void (*bind) (VkCommandBuffer) = get_function (stage->gpu, "vkCmdBindPipelineTEST");
  VkCommandBuffer commands = begin_primary (stage->gpu, GRAPHICS, ONE_TIME);

  add_label (stage->gpu, commands, "First");
  add_label (stage->gpu, commands, "Adjacent");
  call_mystery (stage->gpu, commands);

  demo_gpu_begin_label (stage->gpu, commands, "Around");
  dispatch (stage, commands, 0, 1);
  call_mystery (stage->gpu, commands);
  dispatch (stage, commands, 0, 2);
  bind (commands);
  vkCmdDispatch (commands, 3, 1, 1);
  demo_gpu_end_label (stage->gpu, commands);

  demo_gpu_run (stage->gpu, finish (commands));
}

void
scenario_unknown_pass (const Stage *stage)
{
  PFN_vkCmdBeginRendering begin = get_function (stage->gpu, "vkCmdBeginRenderingTEST");
  VkCommandBuffer commands = begin_primary (stage->gpu, GRAPHICS, ONE_TIME);

  dispatch (stage, commands, 1, 1);
  begin (commands, &(VkRenderingInfo){ VK_STRUCTURE_TYPE_RENDERING_INFO,
                                       .renderArea.extent = { 16, 16 }, .layerCount = 1 });
  draw (stage, commands, TARGET_DYNAMIC, "Lost", 3);
  vkCmdEndRendering (commands);
  demo_gpu_run (stage->gpu, finish (commands));

  commands = begin_primary (stage->gpu, GRAPHICS, ONE_TIME);
  dispatch (stage, commands, 0, 1);
  demo_gpu_run (stage->gpu, finish (commands));
}

void
scenario_rays (const Stage *stage)
{
  PFN_vkCmdTraceRaysKHR trace = get_function (stage->gpu, "vkCmdTraceRaysKHR");
  VkCommandBuffer commands = begin_primary (stage->gpu, GRAPHICS, ONE_TIME);

  dispatch (stage, commands, 0, 1);
  for (int i = 0; i < 2; i++)
    trace (commands, NULL, NULL, NULL, NULL, 1, 2, 3);
  dispatch (stage, commands, 0, 2);
  demo_gpu_run (stage->gpu, finish (commands));
}

void
scenario_newer_waits (const Stage *stage)
{
  static const char *const names[] = { "vkLatencySleepNV", "vkWaitForPresent2KHR" };
  void (*update) (VkDevice, const void *) = get_function (stage->gpu, "vkAntiLagUpdateAMD");

  demo_gpu_run (stage->gpu, record_label (stage->gpu, GRAPHICS, ONE_TIME, "Work"));
  update (stage->gpu->device, "info");
  for (size_t i = 0; i < DEMO_COUNT (names); i++)
    {
      VkResult (*wait) (VkDevice, VkSwapchainKHR, const void *) =
          get_function (stage->gpu, names[i]);

      if (wait (stage->gpu->device, VK_NULL_HANDLE, "info") != VK_TIMEOUT)
        demo_fail (DEMO_EXIT_FAILURE, "The result of %s was lost", names[i]);
    }
}

/* Three frames of two submits each, and no window. */
void
scenario_frame_boundaries (const Stage *stage)
{
  for (uint32_t i = 0; i < 6; i++)
    {
      const struct
      {
        uint32_t type;
        const void *next;
        VkFlags flags;
        uint64_t rest[8];
      } boundary = { FRAME_BOUNDARY, NULL, i % 2 };
      VkQueue queue = stage->gpu->queues[GRAPHICS].handle;

      if (i < 4)
        DEMO_CHECK (vkQueueSubmit (
            queue, 1, &(VkSubmitInfo){ VK_STRUCTURE_TYPE_SUBMIT_INFO, &boundary }, VK_NULL_HANDLE));
      else
        DEMO_CHECK (vkQueueSubmit2 (queue, 1,
                                    &(VkSubmitInfo2){ VK_STRUCTURE_TYPE_SUBMIT_INFO_2, &boundary },
                                    VK_NULL_HANDLE));
    }
  DEMO_CHECK (vkDeviceWaitIdle (stage->gpu->device));
}

/* The structure of @type stands before the one in which the layer must switch a feature on. */
static void
run_behind (const Stage *stage, uint32_t type)
{
  static const VkPhysicalDeviceVulkan12Features features12 = {
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES
  };
  const struct
  {
    uint32_t type;
    const void *next;
    VkBool32 features[21];
  } first = { type, &features12 };
  const DemoGpu gpu = open_device (stage->gpu, GRAPHICS, 1, &first, NULL);
  VkCommandBuffer commands = begin_primary (&gpu, GRAPHICS, ONE_TIME);

  add_label (&gpu, commands, "Work");
  run (&gpu, GRAPHICS, 1, (VkCommandBuffer[]){ finish (commands) });
  close_device (&gpu, GRAPHICS);
}

void
scenario_features_1_4 (const Stage *stage)
{
  run_behind (stage, VULKAN_1_4_FEATURES);
}

void
scenario_unknown_features (const Stage *stage)
{
  run_behind (stage, 1999999000);
}
