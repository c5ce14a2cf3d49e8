/* Scenarios about secondary command buffers. */

#include "config.h"

#include "scenario.h"

static VkCommandBuffer
record_draw (const Stage *stage,
             VkCommandBufferUsageFlags usage,
             const char *label,
             uint32_t n_vertices)
{
  VkCommandBuffer commands = begin_secondary (stage, CONTINUES | usage);

  draw (stage, commands, TARGET_SECOND_SUBPASS, label, n_vertices);

  return finish (commands);
}

static void
execute_in_pass (const Stage *stage, VkCommandBuffer commands, const VkCommandBuffer secondaries[2])
{
  begin_render_pass (stage, commands);
  vkCmdNextSubpass (commands, VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS);
  vkCmdExecuteCommands (commands, 2, secondaries);
  vkCmdEndRenderPass (commands);
}

void
scenario_secondaries (const Stage *stage)
{
  const VkCommandBuffer draws[] = { record_draw (stage, 0, "Left", 6),
                                    record_draw (stage, 0, "Right", 9) };
  VkCommandBuffer twice = record_draw (stage, SIMULTANEOUS, "Twice", 3);
  VkCommandBuffer computing = begin_secondary (stage, 0);
  VkCommandBuffer primary = begin_primary (stage->gpu, GRAPHICS, 0);

  dispatch (stage, computing, 0, 4);
  finish (computing);

  execute_in_pass (stage, primary, draws);
  vkCmdExecuteCommands (primary, 1, &computing);
  execute_in_pass (stage, primary, (VkCommandBuffer[]){ twice, twice });
  finish (primary);

  run (stage->gpu, GRAPHICS, 1, &primary);
  run (stage->gpu, GRAPHICS, 1, &primary);

  /* Long before the layer has read its results. */
  vkFreeCommandBuffers (stage->gpu->device, stage->gpu->queues[GRAPHICS].pool, 2, draws);
  DEMO_CHECK (vkResetCommandPool (stage->gpu->device, stage->gpu->queues[GRAPHICS].pool, 0));
}

/* Only "Both eyes" begins and ends at the edges of the buffer. */
static VkCommandBuffer
record_multiview (const Stage *stage)
{
  const VkCommandBufferInheritanceRenderingInfo rendering = {
    VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO, .viewMask = TWO_VIEWS,
    .rasterizationSamples = 1
  };
  const VkCommandBufferInheritanceInfo inheritance = {
    VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO, &rendering
  };
  VkCommandBuffer commands =
      demo_gpu_allocate_commands (stage->gpu, GRAPHICS, VK_COMMAND_BUFFER_LEVEL_SECONDARY);

  DEMO_CHECK (vkBeginCommandBuffer (
      commands, &(VkCommandBufferBeginInfo){ VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, NULL,
                                             CONTINUES | SIMULTANEOUS, &inheritance }));
  demo_gpu_begin_label (stage->gpu, commands, "Both eyes");
  draw (stage, commands, TARGET_MULTIVIEW, "Near", 3);
  draw (stage, commands, TARGET_MULTIVIEW, "Far", 3);
  demo_gpu_end_label (stage->gpu, commands);

  return finish (commands);
}

/* Simultaneous-use secondaries: in two primaries of a batch, twice in one, and in a render pass. */
void
scenario_repeats (const Stage *stage)
{
  VkCommandBuffer again = begin_secondary (stage, SIMULTANEOUS), eyes = record_multiview (stage);
  VkCommandBuffer primaries[2];

  demo_gpu_begin_label (stage->gpu, again, "Again");
  dispatch (stage, again, 0, 1);
  dispatch (stage, again, 1, 2);
  demo_gpu_end_label (stage->gpu, again);
  finish (again);

  for (uint32_t i = 0; i < 2; i++)
    {
      primaries[i] = begin_primary (stage->gpu, GRAPHICS, ONE_TIME);
      vkCmdExecuteCommands (primaries[i], i + 1, (VkCommandBuffer[]){ again, again });
      finish (primaries[i]);
    }
  run (stage->gpu, GRAPHICS, 2, primaries);

  /* The layer's own secondaries must go when their primary is recorded anew, or freed. */
  for (int i = 0; i < 2; i++)
    {
      demo_gpu_begin_commands (primaries[0], SIMULTANEOUS);
      begin_rendering (primaries[0], VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT,
                       TWO_VIEWS);
      vkCmdExecuteCommands (primaries[0], 1, &eyes);
      vkCmdEndRendering (primaries[0]);
      finish (primaries[0]);
    }
  run (stage->gpu, GRAPHICS, 2, (VkCommandBuffer[]){ primaries[0], primaries[0] });
  vkFreeCommandBuffers (stage->gpu->device, stage->gpu->queues[GRAPHICS].pool, 2, primaries);
}
