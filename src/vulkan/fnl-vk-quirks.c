#include "config.h"

#include "fnl-vk-quirks.h"

/* clang-format off */
static const uint32_t noop_shaders[] = {
  0x07230203, 0x00010000, 0, 7, 0, /* SPIR-V 1.0, with ids below 7 */
  0x00020011, 1,                   /* OpCapability Shader */
  0x0003000e, 0, 1,                /* OpMemoryModel Logical GLSL450 */
  0x0005000f, 5, 1, 0x6e69616d, 0, /* OpEntryPoint GLCompute %1 "main" */
  0x0005000f, 0, 2, 0x6e69616d, 0, /* OpEntryPoint Vertex %2 "main" */
  0x00060010, 1, 17, 1, 1, 1,      /* OpExecutionMode %1 LocalSize 1 1 1 */
  0x00020013, 3,                   /* %3 = OpTypeVoid */
  0x00030021, 4, 3,                /* %4 = OpTypeFunction %3 */
  0x00050036, 3, 1, 0, 4,          /* %1 = OpFunction %3 None %4 */
  0x000200f8, 5,                   /* %5 = OpLabel */
  0x000100fd, 0x00010038,          /* OpReturn, OpFunctionEnd */
  0x00050036, 3, 2, 0, 4,          /* %2 = OpFunction %3 None %4 */
  0x000200f8, 6,                   /* %6 = OpLabel */
  0x000100fd, 0x00010038,          /* OpReturn, OpFunctionEnd */
};
/* clang-format on */

void
fnl_vk_quirks_flush_stamp (FnlVkQueries *timestamps, VkCommandBuffer commands, uint32_t n_views)
{
  const FnlVkDevice *device = timestamps->device;
  FnlVkQueryRange query;

  if (device->is_lavapipe && fnl_vk_queries_take (timestamps, n_views, &query) != FNL_VK_NO_RESULT)
    device->vk.CmdWriteTimestamp (commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, query.pool,
                                  query.first);
}

static void
create_pipelines (FnlVkDevice *device, VkShaderModule module)
{
  const VkStructureType stage = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO;
  const VkComputePipelineCreateInfo compute = {
    .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
    .stage = { stage, NULL, 0, VK_SHADER_STAGE_COMPUTE_BIT, module, "main" },
    .layout = device->noop.layout,
  };
  const VkGraphicsPipelineCreateInfo graphics = {
    .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
    .stageCount = 1,
    .pStages = &(VkPipelineShaderStageCreateInfo){ stage, NULL, 0, VK_SHADER_STAGE_VERTEX_BIT,
                                                   module, "main" },
    .pVertexInputState = FNL_VK_PIPELINE_STATE (VertexInput, VERTEX_INPUT, ),
    .pInputAssemblyState = FNL_VK_PIPELINE_STATE (InputAssembly, INPUT_ASSEMBLY,
                                                  .topology = VK_PRIMITIVE_TOPOLOGY_LINE_LIST),
    .pRasterizationState = FNL_VK_PIPELINE_STATE (
        Rasterization, RASTERIZATION, .rasterizerDiscardEnable = VK_TRUE, .lineWidth = 1),
    .pMultisampleState = FNL_VK_PIPELINE_STATE (Multisample, MULTISAMPLE,
                                                .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT),
    .layout = device->noop.layout,
    .renderPass = device->noop.pass,
  };

  device->vk.CreateComputePipelines (device->handle, VK_NULL_HANDLE, 1, &compute, NULL,
                                     &device->noop.compute);
  device->vk.CreateGraphicsPipelines (device->handle, VK_NULL_HANDLE, 1, &graphics, NULL,
                                      &device->noop.graphics);
}

static void
create_noop_objects (FnlVkDevice *device)
{
  const VkPipelineLayoutCreateInfo layout = { VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO };
  const VkRenderPassCreateInfo pass = { VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                                        .subpassCount = 1,
                                        .pSubpasses = &(VkSubpassDescription){ 0 } };
  const VkShaderModuleCreateInfo shaders = { VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                             .codeSize = sizeof noop_shaders,
                                             .pCode = noop_shaders };
  VkShaderModule module;

  if (device->vk.CreatePipelineLayout (device->handle, &layout, NULL, &device->noop.layout)
          == VK_SUCCESS
      && device->vk.CreateRenderPass (device->handle, &pass, NULL, &device->noop.pass) == VK_SUCCESS
      && device->vk.CreateShaderModule (device->handle, &shaders, NULL, &module) == VK_SUCCESS)
    {
      create_pipelines (device, module);
      device->vk.DestroyShaderModule (device->handle, module, NULL);
    }
}

bool
fnl_vk_quirks_prepare_statistics (FnlVkDevice *device, VkCommandBuffer commands)
{
  if (!device->is_lavapipe)
    return true;

  pthread_mutex_lock (&device->queries_lock);
  if (device->noop.layout == VK_NULL_HANDLE)
    create_noop_objects (device);
  pthread_mutex_unlock (&device->queries_lock);

  if (device->noop.compute == VK_NULL_HANDLE || device->noop.graphics == VK_NULL_HANDLE)
    return false;

  device->vk.CmdBindPipeline (commands, VK_PIPELINE_BIND_POINT_COMPUTE, device->noop.compute);
  device->vk.CmdBindPipeline (commands, VK_PIPELINE_BIND_POINT_GRAPHICS, device->noop.graphics);

  return true;
}

void
fnl_vk_quirks_free (FnlVkDevice *device)
{
  device->vk.DestroyPipeline (device->handle, device->noop.compute, NULL);
  device->vk.DestroyPipeline (device->handle, device->noop.graphics, NULL);
  device->vk.DestroyRenderPass (device->handle, device->noop.pass, NULL);
  device->vk.DestroyPipelineLayout (device->handle, device->noop.layout, NULL);
}
