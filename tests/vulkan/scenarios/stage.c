#include "config.h"

#include "scenario.h"

#define SIZE 16

/* clang-format off */
static const uint32_t point_vert[] =
#include "point.vert.inc"
;
static const uint32_t idle_comp[] =
#include "idle.comp.inc"
;
/* clang-format on */

const DemoShader idle_kernel = DEMO_SHADER (idle_comp);

static const VkRect2D area = { .extent = { SIZE, SIZE } };

static void
create_pass (Stage *stage)
{
  static const VkSubpassDescription subpasses[2];
  const VkRenderPassCreateInfo pass = { VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                                        .subpassCount = 2, .pSubpasses = subpasses };
  VkFramebufferCreateInfo framebuffer = { VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, .width = SIZE,
                                          .height = SIZE, .layers = 1 };

  DEMO_CHECK (vkCreateRenderPass (stage->gpu->device, &pass, NULL, &stage->pass));
  demo_gpu_set_name (stage->gpu, VK_OBJECT_TYPE_RENDER_PASS, (uint64_t) stage->pass, "Two steps");
  framebuffer.renderPass = stage->pass;
  DEMO_CHECK (vkCreateFramebuffer (stage->gpu->device, &framebuffer, NULL, &stage->framebuffer));
}

VkPipeline
create_drawing (const Stage *stage, Target target, VkShaderStageFlagBits kind, DemoShader code)
{
  const VkPipelineShaderStageCreateInfo shader = demo_gpu_create_stage (stage->gpu, kind, code);
  const VkPipelineRenderingCreateInfo rendering = {
    VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
    .viewMask = target == TARGET_MULTIVIEW ? TWO_VIEWS : 0
  };
  const VkGraphicsPipelineCreateInfo info = {
    .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
    .pNext = &rendering,
    .stageCount = 1,
    .pStages = &shader,
    .pVertexInputState =
        &(VkPipelineVertexInputStateCreateInfo){
            VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO },
    .pInputAssemblyState =
        &(VkPipelineInputAssemblyStateCreateInfo){
            VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
            .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST },
    .pViewportState =
        &(VkPipelineViewportStateCreateInfo){ VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
                                              NULL, 0, 1, &(VkViewport){ 0, 0, SIZE, SIZE, 0, 1 },
                                              1, &area },
    .pRasterizationState =
        &(VkPipelineRasterizationStateCreateInfo){
            VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1 },
    .pMultisampleState =
        &(VkPipelineMultisampleStateCreateInfo){
            VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO, .rasterizationSamples = 1 },
    .pDepthStencilState =
        &(VkPipelineDepthStencilStateCreateInfo){
            VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO },
    .layout = stage->layout,
    .renderPass = target < TARGET_DYNAMIC ? stage->pass : VK_NULL_HANDLE,
    .subpass = target == TARGET_SECOND_SUBPASS,
  };
  VkPipeline pipeline;

  DEMO_CHECK (
      vkCreateGraphicsPipelines (stage->gpu->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
  vkDestroyShaderModule (stage->gpu->device, shader.module, NULL);

  return pipeline;
}

Stage
stage_create (DemoGpu *gpu)
{
  const VkPushConstantRange constants = { VK_SHADER_STAGE_ALL, 0, sizeof (uint32_t) };
  const VkPipelineLayoutCreateInfo layout = { VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                              .pushConstantRangeCount = 1,
                                              .pPushConstantRanges = &constants };
  Stage stage = { gpu };

  create_pass (&stage);
  DEMO_CHECK (vkCreatePipelineLayout (stage.gpu->device, &layout, NULL, &stage.layout));
  for (Target target = 0; target < N_TARGETS; target++)
    stage.drawing[target] = create_drawing (&stage, target, VK_SHADER_STAGE_VERTEX_BIT,
                                            (DemoShader) DEMO_SHADER (point_vert));
  for (size_t i = 0; i < DEMO_COUNT (stage.computing); i++)
    stage.computing[i] = demo_gpu_create_compute (stage.gpu, stage.layout, idle_kernel);
  demo_gpu_set_name (stage.gpu, VK_OBJECT_TYPE_PIPELINE, (uint64_t) stage.computing[0],
                     "First kernel");

  return stage;
}

void
stage_destroy (const Stage *stage)
{
  VkDevice device = stage->gpu->device;

  for (Target target = 0; target < N_TARGETS; target++)
    vkDestroyPipeline (device, stage->drawing[target], NULL);
  for (size_t i = 0; i < DEMO_COUNT (stage->computing); i++)
    vkDestroyPipeline (device, stage->computing[i], NULL);
  vkDestroyPipelineLayout (device, stage->layout, NULL);
  vkDestroyFramebuffer (device, stage->framebuffer, NULL);
  vkDestroyRenderPass (device, stage->pass, NULL);
}

VkCommandBuffer
begin_primary (const DemoGpu *gpu, DemoQueueKind queue, VkCommandBufferUsageFlags usage)
{
  VkCommandBuffer commands =
      demo_gpu_allocate_commands (gpu, queue, VK_COMMAND_BUFFER_LEVEL_PRIMARY);

  demo_gpu_begin_commands (commands, usage);

  return commands;
}

VkCommandBuffer
begin_secondary (const Stage *stage, VkCommandBufferUsageFlags usage)
{
  VkCommandBuffer commands = demo_gpu_allocate_commands (stage->gpu, DEMO_QUEUE_GRAPHICS,
                                                         VK_COMMAND_BUFFER_LEVEL_SECONDARY);
  const VkCommandBufferInheritanceInfo inheritance = {
    VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO, NULL, stage->pass, 1
  };
  const VkCommandBufferBeginInfo info = { VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, NULL, usage,
                                          &inheritance };

  DEMO_CHECK (vkBeginCommandBuffer (commands, &info));

  return commands;
}

VkCommandBuffer
finish (VkCommandBuffer commands)
{
  DEMO_CHECK (vkEndCommandBuffer (commands));

  return commands;
}

void
begin_render_pass (const Stage *stage, VkCommandBuffer commands)
{
  const VkRenderPassBeginInfo info = { VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, NULL, stage->pass,
                                       stage->framebuffer, area };

  vkCmdBeginRenderPass (commands, &info, VK_SUBPASS_CONTENTS_INLINE);
}

void
begin_rendering (VkCommandBuffer commands, VkRenderingFlags flags, uint32_t view_mask)
{
  vkCmdBeginRendering (commands, &(VkRenderingInfo){ VK_STRUCTURE_TYPE_RENDERING_INFO, NULL, flags,
                                                     area, 1, view_mask });
}

void
draw (const Stage *stage,
      VkCommandBuffer commands,
      Target target,
      const char *label,
      uint32_t n_vertices)
{
  /* These crash lavapipe 22.3 at the next query, unless the layer takes care. */
  vkCmdPushConstants (commands, stage->layout, VK_SHADER_STAGE_ALL, 0, sizeof n_vertices,
                      &n_vertices);

  if (label != NULL)
    demo_gpu_begin_label (stage->gpu, commands, label);
  vkCmdBindPipeline (commands, VK_PIPELINE_BIND_POINT_GRAPHICS, stage->drawing[target]);
  vkCmdDraw (commands, n_vertices, 1, 0, 0);
  if (label != NULL)
    demo_gpu_end_label (stage->gpu, commands);
}

void
dispatch (const Stage *stage, VkCommandBuffer commands, int kernel, uint32_t n_groups)
{
  vkCmdBindPipeline (commands, VK_PIPELINE_BIND_POINT_COMPUTE, stage->computing[kernel]);
  vkCmdDispatch (commands, n_groups, 1, 1);
}

void
run (const DemoGpu *gpu, DemoQueueKind queue, uint32_t count, const VkCommandBuffer *buffers)
{
  const VkSubmitInfo info = { VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = count,
                              .pCommandBuffers = buffers };
  VkFence fence;

  DEMO_CHECK (vkCreateFence (
      gpu->device, &(VkFenceCreateInfo){ VK_STRUCTURE_TYPE_FENCE_CREATE_INFO }, NULL, &fence));
  DEMO_CHECK (vkQueueSubmit (gpu->queues[queue].handle, 1, &info, fence));
  DEMO_CHECK (vkWaitForFences (gpu->device, 1, &fence, true, UINT64_MAX));
  vkDestroyFence (gpu->device, fence, NULL);
}

void
add_label (const DemoGpu *gpu, VkCommandBuffer commands, const char *name)
{
  demo_gpu_begin_label (gpu, commands, name);
  demo_gpu_publish_to_host (commands);
  demo_gpu_end_label (gpu, commands);
}

VkCommandBuffer
record_label (const DemoGpu *gpu,
              DemoQueueKind queue,
              VkCommandBufferUsageFlags usage,
              const char *name)
{
  VkCommandBuffer commands = begin_primary (gpu, queue, usage);

  demo_gpu_begin_label (gpu, commands, name);
  demo_gpu_end_label (gpu, commands);

  return finish (commands);
}

DemoGpu
open_device (const DemoGpu *first,
             DemoQueueKind kind,
             uint32_t n_queues,
             const void *chain,
             const char *extension)
{
  DemoGpu gpu = *first;
  DemoQueue *queue = &gpu.queues[kind];
  const VkDeviceQueueCreateInfo request = {
    VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, NULL, 0, queue->family, n_queues, (float[]){ 1, 1 }
  };
  const VkDeviceCreateInfo info = { VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                    chain,
                                    0,
                                    1,
                                    &request,
                                    0,
                                    NULL,
                                    extension != NULL,
                                    &extension };

  DEMO_CHECK (vkCreateDevice (gpu.physical, &info, NULL, &gpu.device));
  vkGetDeviceQueue2 (gpu.device,
                     &(VkDeviceQueueInfo2){ VK_STRUCTURE_TYPE_DEVICE_QUEUE_INFO_2,
                                            .queueFamilyIndex = queue->family },
                     &queue->handle);
  DEMO_CHECK (
      vkCreateCommandPool (gpu.device,
                           &(VkCommandPoolCreateInfo){ VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                                       .queueFamilyIndex = queue->family },
                           NULL, &queue->pool));

  return gpu;
}

void
close_device (const DemoGpu *gpu, DemoQueueKind kind)
{
  DEMO_CHECK (vkDeviceWaitIdle (gpu->device));
  vkDestroyCommandPool (gpu->device, gpu->queues[kind].pool, NULL);
  vkDestroyDevice (gpu->device, NULL);
}

void *
get_function (const DemoGpu *gpu, const char *name)
{
  void *function = vkGetDeviceProcAddr (gpu->device, name);

  if (function == NULL)
    demo_fail (DEMO_EXIT_FAILURE, "The device has no %s", name);

  return function;
}
