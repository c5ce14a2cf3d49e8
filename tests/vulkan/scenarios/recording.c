/* Scenarios about what is in the command buffers. */

#include "config.h"

#include "scenario.h"

#include <stdio.h>

void
scenario_counts (const Stage *stage)
{
  VkCommandBuffer commands = begin_primary (stage->gpu, GRAPHICS, ONE_TIME);

  demo_gpu_begin_label (stage->gpu, commands, "All");
  begin_render_pass (stage, commands);
  draw (stage, commands, TARGET_FIRST_SUBPASS, NULL, 3);
  demo_gpu_begin_label (stage->gpu, commands, "Across subpasses");
  draw (stage, commands, TARGET_FIRST_SUBPASS, "Known draw", 333);
  vkCmdNextSubpass (commands, VK_SUBPASS_CONTENTS_INLINE);
  draw (stage, commands, TARGET_SECOND_SUBPASS, NULL, 30);
  demo_gpu_end_label (stage->gpu, commands);
  vkCmdEndRenderPass (commands);

  dispatch (stage, commands, 0, 2);
  dispatch (stage, commands, 0, 3);
  dispatch (stage, commands, 1, 7);
  demo_gpu_end_label (stage->gpu, commands);

  demo_gpu_run (stage->gpu, finish (commands));
}

void
scenario_own_statistics (const Stage *stage)
{
  const VkQueryPoolCreateInfo info = { VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                       NULL,
                                       0,
                                       VK_QUERY_TYPE_PIPELINE_STATISTICS,
                                       1,
                                       VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT };
  VkCommandBuffer commands;
  VkQueryPool pool;

  DEMO_CHECK (vkCreateQueryPool (stage->gpu->device, &info, NULL, &pool));
  commands = begin_primary (stage->gpu, GRAPHICS, ONE_TIME);
  vkCmdResetQueryPool (commands, pool, 0, 1);
  vkCmdBeginQuery (commands, pool, 0, 0);
  dispatch (stage, commands, 0, 1);
  vkCmdEndQuery (commands, pool, 0);
  demo_gpu_run (stage->gpu, finish (commands));
  vkDestroyQueryPool (stage->gpu->device, pool, NULL);
}

/* Not for lavapipe 22.3, which crashes by itself on a label after a stray end. */
void
scenario_labels (const Stage *stage)
{
  const DemoGpu *gpu = stage->gpu;
  PFN_vkQueueBeginDebugUtilsLabelEXT begin_on_queue =
      (void *) vkGetInstanceProcAddr (gpu->instance, "vkQueueBeginDebugUtilsLabelEXT");
  PFN_vkQueueEndDebugUtilsLabelEXT end_on_queue =
      (void *) vkGetInstanceProcAddr (gpu->instance, "vkQueueEndDebugUtilsLabelEXT");
  VkCommandBuffer buffers[3];

  for (size_t i = 0; i < DEMO_COUNT (buffers); i++)
    buffers[i] = begin_primary (gpu, GRAPHICS, ONE_TIME);

  demo_gpu_end_label (gpu, buffers[0]);
  demo_gpu_begin_label (gpu, buffers[0], "Across submits");
  demo_gpu_begin_label (gpu, buffers[0], "Across buffers");
  dispatch (stage, buffers[0], 0, 1);
  dispatch (stage, buffers[1], 0, 2);
  demo_gpu_end_label (gpu, buffers[1]);
  demo_gpu_begin_label (gpu, buffers[2], "");
  dispatch (stage, buffers[2], 0, 4);
  demo_gpu_end_label (gpu, buffers[2]);
  demo_gpu_end_label (gpu, buffers[2]);

  for (size_t i = 0; i < DEMO_COUNT (buffers); i++)
    finish (buffers[i]);

  begin_on_queue (
      gpu->queues[GRAPHICS].handle,
      &(VkDebugUtilsLabelEXT){ VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, NULL, "On the queue" });
  begin_on_queue (
      gpu->queues[GRAPHICS].handle,
      &(VkDebugUtilsLabelEXT){ VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, NULL, "Inner" });
  run (gpu, GRAPHICS, 2, buffers);
  vkFreeCommandBuffers (gpu->device, gpu->queues[GRAPHICS].pool, 2, buffers);
  run (gpu, GRAPHICS, 1, &buffers[2]);
  end_on_queue (gpu->queues[GRAPHICS].handle);
  end_on_queue (gpu->queues[GRAPHICS].handle);
}

void
scenario_reuse (const Stage *stage)
{
  VkCommandBuffer again = begin_primary (stage->gpu, GRAPHICS, SIMULTANEOUS);
  VkCommandBuffer between = begin_primary (stage->gpu, GRAPHICS, ONE_TIME);

  dispatch (stage, again, 0, 1);
  dispatch (stage, between, 1, 2);
  demo_gpu_submit (stage->gpu, GRAPHICS, &(DemoBatch){ finish (again) });
  run (stage->gpu, GRAPHICS, 4, (VkCommandBuffer[]){ again, finish (between), again, again });

  /* Enough passes for several chunks of queries, in a buffer that is recorded anew. */
  demo_gpu_begin_commands (again, ONE_TIME);
  for (int i = 0; i < 100; i++)
    dispatch (stage, again, i % 2, 5);
  demo_gpu_run (stage->gpu, finish (again));
}

void
scenario_suspended (const Stage *stage)
{
  VkCommandBuffer first = begin_primary (stage->gpu, GRAPHICS, ONE_TIME);
  VkCommandBuffer second = begin_primary (stage->gpu, GRAPHICS, ONE_TIME);

  begin_rendering (first, VK_RENDERING_SUSPENDING_BIT, 0);
  draw (stage, first, TARGET_DYNAMIC, "Before", 3);
  vkCmdEndRendering (first);

  begin_rendering (second, VK_RENDERING_RESUMING_BIT, 0);
  draw (stage, second, TARGET_DYNAMIC, "After", 6);
  vkCmdEndRendering (second);

  begin_rendering (second, 0, TWO_VIEWS);
  draw (stage, second, TARGET_MULTIVIEW, "Both eyes", 12);
  vkCmdEndRendering (second);

  run (stage->gpu, GRAPHICS, 2, (VkCommandBuffer[]){ finish (first), finish (second) });
}

static VkCommandBuffer
record_part (const Stage *stage, VkRenderingFlags flags, const char *label, uint32_t n_vertices)
{
  VkCommandBuffer commands = begin_primary (stage->gpu, GRAPHICS, ONE_TIME);

  demo_gpu_begin_label (stage->gpu, commands, label);
  begin_rendering (commands, flags, 0);
  draw (stage, commands, TARGET_DYNAMIC, NULL, n_vertices);
  vkCmdEndRendering (commands);
  demo_gpu_end_label (stage->gpu, commands);

  return finish (commands);
}

/* Labels begin and end while a pass is suspended, where no timestamp may be. */
void
scenario_labelled_parts (const Stage *stage)
{
  const VkRenderingFlags both = VK_RENDERING_SUSPENDING_BIT | VK_RENDERING_RESUMING_BIT;
  VkCommandBuffer first = begin_primary (stage->gpu, GRAPHICS, ONE_TIME);
  VkCommandBuffer last = begin_primary (stage->gpu, GRAPHICS, ONE_TIME);

  begin_rendering (first, VK_RENDERING_SUSPENDING_BIT, 0);
  vkCmdEndRendering (first);
  begin_rendering (last, VK_RENDERING_RESUMING_BIT, 0);
  vkCmdEndRendering (last);

  run (stage->gpu, GRAPHICS, 5,
       (VkCommandBuffer[]){ finish (first), record_part (stage, both, "Left", 3),
                            finish (begin_primary (stage->gpu, GRAPHICS, ONE_TIME)),
                            record_part (stage, both, "Right", 6), finish (last) });
}

/* A label begins and ends in buffers that hold nothing else, in the middle of a batch. */
void
scenario_idle_buffers (const Stage *stage)
{
  VkCommandBuffer buffers[5];

  for (size_t i = 0; i < DEMO_COUNT (buffers); i++)
    buffers[i] = begin_primary (stage->gpu, GRAPHICS, ONE_TIME);

  dispatch (stage, buffers[0], 1, 1);
  demo_gpu_begin_label (stage->gpu, buffers[1], "Around");
  dispatch (stage, buffers[2], 0, 2);
  demo_gpu_end_label (stage->gpu, buffers[3]);
  dispatch (stage, buffers[4], 1, 3);

  for (size_t i = 0; i < DEMO_COUNT (buffers); i++)
    finish (buffers[i]);
  run (stage->gpu, GRAPHICS, DEMO_COUNT (buffers), buffers);
}

void
scenario_boundaries (const Stage *stage)
{
  VkCommandBuffer commands = begin_primary (stage->gpu, GRAPHICS, ONE_TIME);

  add_label (stage->gpu, commands, "First");
  add_label (stage->gpu, commands, "Adjacent");
  demo_gpu_publish_to_host (commands);
  add_label (stage->gpu, commands, "After a barrier");

  begin_rendering (commands, 0, 0);
  draw (stage, commands, TARGET_DYNAMIC, "First draw", 3);
  draw (stage, commands, TARGET_DYNAMIC, NULL, 3);
  draw (stage, commands, TARGET_DYNAMIC, "After a draw", 3);
  vkCmdEndRendering (commands);

  demo_gpu_run (stage->gpu, finish (commands));
}

void
scenario_heavy_dispatch (const Stage *stage)
{
  VkCommandBuffer commands = begin_primary (stage->gpu, GRAPHICS, ONE_TIME);

  dispatch (stage, commands, 1, 1);
  vkCmdBindPipeline (commands, VK_PIPELINE_BIND_POINT_COMPUTE, stage->computing[0]);
  vkCmdDispatch (commands, 4096, 128, 1);
  dispatch (stage, commands, 1, 1);
  demo_gpu_run (stage->gpu, finish (commands));
}

static void
record_anew (const Stage *stage, VkCommandBuffer commands, int n_times)
{
  for (int i = n_times - 1; i >= 0; i--)
    {
      demo_gpu_begin_commands (commands, 0);
      dispatch (stage, commands, i > 0, 1);
      demo_gpu_run (stage->gpu, finish (commands));
    }
}

/* As vkd3d-proton does, it never says that a buffer is for one submit. */
void
scenario_never_reused (const Stage *stage)
{
  record_anew (stage,
               demo_gpu_allocate_commands (stage->gpu, GRAPHICS, VK_COMMAND_BUFFER_LEVEL_PRIMARY),
               300);
}

static void
reuse_after (const Stage *stage, int n_recordings)
{
  VkCommandBuffer commands =
      demo_gpu_allocate_commands (stage->gpu, GRAPHICS, VK_COMMAND_BUFFER_LEVEL_PRIMARY);

  record_anew (stage, commands, n_recordings);
  puts ("Reusing");
  fflush (stdout);

  for (;;)
    {
      demo_gpu_run (stage->gpu, commands);
      demo_sleep_until (demo_now () + 5 * DEMO_MILLISECOND);
    }
}

/* These record a buffer anew for each submit at first, and then reuse it until they are killed. */
void
scenario_reused_late (const Stage *stage)
{
  reuse_after (stage, 21);
}

void
scenario_reused_very_late (const Stage *stage)
{
  reuse_after (stage, 300);
}
