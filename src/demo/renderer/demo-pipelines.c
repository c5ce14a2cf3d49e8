#include "config.h"

#include "common/fnl-vk-chain.h"
#include "demo-pipelines.h"

#include <stdlib.h>

#define N_BUFFERS 3
#define N_IMAGES 4
#define N_BINDINGS (N_BUFFERS + N_IMAGES)

struct DemoPipelines
{
  const DemoGpu *gpu;
  VkSampler comparing, repeating, clamping;
  VkDescriptorSetLayout set_layout;
  VkDescriptorPool pool;
  VkPipelineLayout layout;
  VkPipeline handles[DEMO_N_PIPELINES];
};

/* clang-format off */
static const uint32_t bloom_frag[] =
#include "bloom.frag.inc"
;
static const uint32_t box_frag[] =
#include "box.frag.inc"
;
static const uint32_t box_vert[] =
#include "box.vert.inc"
;
static const uint32_t fireflies_comp[] =
#include "fireflies.comp.inc"
;
static const uint32_t firefly_frag[] =
#include "firefly.frag.inc"
;
static const uint32_t firefly_vert[] =
#include "firefly.vert.inc"
;
static const uint32_t screen_vert[] =
#include "screen.vert.inc"
;
static const uint32_t shadow_vert[] =
#include "shadow.vert.inc"
;
static const uint32_t sky_frag[] =
#include "sky.frag.inc"
;
static const uint32_t tonemap_frag[] =
#include "tonemap.frag.inc"
;
/* clang-format on */

typedef struct
{
  const char *name;
  DemoShader first, fragment;
  bool tests_depth, writes_depth, blends;
} PipelineRecipe;

static const PipelineRecipe recipes[DEMO_N_PIPELINES] = {
  [DEMO_PIPELINE_SHADOWS] = { "Shadow casters", DEMO_SHADER (shadow_vert), .tests_depth = true,
                              .writes_depth = true },
  [DEMO_PIPELINE_BOXES] = { "Lit boxes", DEMO_SHADER (box_vert), DEMO_SHADER (box_frag),
                            .tests_depth = true, .writes_depth = true },
  [DEMO_PIPELINE_SKY] = { "Dusk sky", DEMO_SHADER (screen_vert), DEMO_SHADER (sky_frag),
                          .tests_depth = true },
  [DEMO_PIPELINE_FIREFLIES] = { "Firefly sprites", DEMO_SHADER (firefly_vert),
                                DEMO_SHADER (firefly_frag), .tests_depth = true, .blends = true },
  /* Bloom blends, so that a driver cannot skip the repeated draws by which the demo makes the pass
   * slow on purpose. */
  [DEMO_PIPELINE_BLOOM] = { "Bloom blur", DEMO_SHADER (screen_vert), DEMO_SHADER (bloom_frag),
                            .blends = true },
  [DEMO_PIPELINE_TONEMAP] = { "Tone curve", DEMO_SHADER (screen_vert), DEMO_SHADER (tonemap_frag) },
  [DEMO_PIPELINE_DRIFT] = { "Firefly drift", DEMO_SHADER (fireflies_comp) },
};

static VkDescriptorType
get_binding_type (uint32_t binding)
{
  if (binding >= N_BUFFERS)
    return VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;

  return binding == 0 ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
}

static VkSampler
create_sampler (VkDevice device, VkSamplerAddressMode mode, bool compares)
{
  const VkSamplerCreateInfo info = {
    .sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
    .magFilter = VK_FILTER_LINEAR,
    .minFilter = VK_FILTER_LINEAR,
    .addressModeU = mode,
    .addressModeV = mode,
    .compareEnable = compares,
    .compareOp = VK_COMPARE_OP_LESS_OR_EQUAL,
    .borderColor = VK_BORDER_COLOR_FLOAT_OPAQUE_WHITE,
  };
  VkSampler sampler;

  DEMO_CHECK (vkCreateSampler (device, &info, NULL, &sampler));

  return sampler;
}

static void
create_layout (DemoPipelines *pipelines, uint32_t max_sets)
{
  VkDevice device = pipelines->gpu->device;
  VkDescriptorSetLayoutBinding bindings[N_BINDINGS];
  VkDescriptorPoolSize sizes[N_BINDINGS];
  const VkDescriptorSetLayoutCreateInfo set_info = {
    VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = N_BINDINGS,
    .pBindings = bindings
  };
  const VkDescriptorPoolCreateInfo pool_info = { VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                                 .maxSets = max_sets, .poolSizeCount = N_BINDINGS,
                                                 .pPoolSizes = sizes };
  const VkPipelineLayoutCreateInfo info = { VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                            .setLayoutCount = 1,
                                            .pSetLayouts = &pipelines->set_layout };

  for (uint32_t i = 0; i < N_BINDINGS; i++)
    {
      bindings[i] =
          (VkDescriptorSetLayoutBinding){ i, get_binding_type (i), 1, VK_SHADER_STAGE_ALL };
      sizes[i] = (VkDescriptorPoolSize){ get_binding_type (i), max_sets };
    }

  DEMO_CHECK (vkCreateDescriptorSetLayout (device, &set_info, NULL, &pipelines->set_layout));
  DEMO_CHECK (vkCreateDescriptorPool (device, &pool_info, NULL, &pipelines->pool));
  DEMO_CHECK (vkCreatePipelineLayout (device, &info, NULL, &pipelines->layout));
}

static VkPipeline
create_graphics (const DemoPipelines *pipelines, const PipelineRecipe *recipe, VkFormat format)
{
  static const VkDynamicState dynamic[] = { VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT,
                                            VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT };
  VkDevice device = pipelines->gpu->device;
  uint32_t n_colours = recipe->fragment.code != NULL;
  const VkPipelineShaderStageCreateInfo stages[] = {
    demo_gpu_create_stage (pipelines->gpu, VK_SHADER_STAGE_VERTEX_BIT, recipe->first),
    demo_gpu_create_stage (pipelines->gpu, VK_SHADER_STAGE_FRAGMENT_BIT, recipe->fragment),
  };
  const VkPipelineColorBlendAttachmentState blend = {
    .blendEnable = recipe->blends,
    .srcColorBlendFactor = VK_BLEND_FACTOR_SRC_ALPHA,
    .dstColorBlendFactor = VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
    .colorWriteMask = VK_COLOR_COMPONENT_R_BIT | VK_COLOR_COMPONENT_G_BIT | VK_COLOR_COMPONENT_B_BIT
                      | VK_COLOR_COMPONENT_A_BIT,
    .srcAlphaBlendFactor = VK_BLEND_FACTOR_ONE,
  };
  const VkPipelineRenderingCreateInfo targets = {
    .sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
    .colorAttachmentCount = n_colours,
    .pColorAttachmentFormats = &format,
    .depthAttachmentFormat = recipe->tests_depth ? DEMO_DEPTH_FORMAT : VK_FORMAT_UNDEFINED,
  };
  const VkCullModeFlags culling = recipe->writes_depth ? VK_CULL_MODE_BACK_BIT : VK_CULL_MODE_NONE;
  const VkGraphicsPipelineCreateInfo info = {
    .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
    .pNext = &targets,
    .stageCount = 1 + n_colours,
    .pStages = stages,
    .pVertexInputState = FNL_VK_PIPELINE_STATE (VertexInput, VERTEX_INPUT, ),
    .pInputAssemblyState = FNL_VK_PIPELINE_STATE (InputAssembly, INPUT_ASSEMBLY,
                                                  .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST),
    .pViewportState = FNL_VK_PIPELINE_STATE (Viewport, VIEWPORT, ),
    .pRasterizationState =
        FNL_VK_PIPELINE_STATE (Rasterization, RASTERIZATION, .cullMode = culling, .lineWidth = 1),
    .pMultisampleState = FNL_VK_PIPELINE_STATE (Multisample, MULTISAMPLE,
                                                .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT),
    .pDepthStencilState = FNL_VK_PIPELINE_STATE (
        DepthStencil, DEPTH_STENCIL, .depthTestEnable = recipe->tests_depth,
        .depthWriteEnable = recipe->writes_depth, .depthCompareOp = VK_COMPARE_OP_LESS_OR_EQUAL),
    .pColorBlendState = FNL_VK_PIPELINE_STATE (
        ColorBlend, COLOR_BLEND, .attachmentCount = n_colours, .pAttachments = &blend),
    .pDynamicState = FNL_VK_PIPELINE_STATE (
        Dynamic, DYNAMIC, .dynamicStateCount = DEMO_COUNT (dynamic), .pDynamicStates = dynamic),
    .layout = pipelines->layout,
  };
  VkPipeline pipeline;

  DEMO_CHECK (vkCreateGraphicsPipelines (device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
  vkDestroyShaderModule (device, stages[0].module, NULL);
  vkDestroyShaderModule (device, stages[1].module, NULL);

  return pipeline;
}

DemoPipelines *
demo_pipelines_new (const DemoGpu *gpu, VkFormat output_format, uint32_t max_sets)
{
  DemoPipelines *pipelines = demo_alloc (sizeof *pipelines);

  pipelines->gpu = gpu;
  pipelines->comparing =
      create_sampler (gpu->device, VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER, true);
  pipelines->repeating = create_sampler (gpu->device, VK_SAMPLER_ADDRESS_MODE_REPEAT, false);
  pipelines->clamping = create_sampler (gpu->device, VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE, false);
  create_layout (pipelines, max_sets);

  for (DemoPipelineKind kind = 0; kind < DEMO_N_PIPELINES; kind++)
    {
      VkFormat format = kind == DEMO_PIPELINE_TONEMAP ? output_format : DEMO_COLOUR_FORMAT;

      if (kind == DEMO_PIPELINE_DRIFT)
        pipelines->handles[kind] =
            demo_gpu_create_compute (gpu, pipelines->layout, recipes[kind].first);
      else
        pipelines->handles[kind] = create_graphics (pipelines, &recipes[kind], format);
      demo_gpu_set_name (gpu, VK_OBJECT_TYPE_PIPELINE, (uint64_t) pipelines->handles[kind],
                         recipes[kind].name);
    }

  return pipelines;
}

void
demo_pipelines_free (DemoPipelines *pipelines)
{
  VkDevice device = pipelines->gpu->device;

  for (DemoPipelineKind kind = 0; kind < DEMO_N_PIPELINES; kind++)
    vkDestroyPipeline (device, pipelines->handles[kind], NULL);
  vkDestroyPipelineLayout (device, pipelines->layout, NULL);
  vkDestroyDescriptorPool (device, pipelines->pool, NULL);
  vkDestroyDescriptorSetLayout (device, pipelines->set_layout, NULL);
  vkDestroySampler (device, pipelines->comparing, NULL);
  vkDestroySampler (device, pipelines->repeating, NULL);
  vkDestroySampler (device, pipelines->clamping, NULL);
  free (pipelines);
}

VkDescriptorSet
demo_pipelines_create_set (DemoPipelines *pipelines, const DemoBindings *bindings)
{
  const VkDescriptorBufferInfo buffers[N_BUFFERS] = {
    { bindings->view.handle, 0, VK_WHOLE_SIZE },
    { bindings->boxes.handle, 0, VK_WHOLE_SIZE },
    { bindings->fireflies.handle, 0, VK_WHOLE_SIZE },
  };
  const VkDescriptorImageInfo images[N_IMAGES] = {
    { pipelines->comparing, bindings->shadow_map.view, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL },
    { pipelines->repeating, bindings->clouds.view, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL },
    { pipelines->clamping, bindings->scene.view, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL },
    { pipelines->clamping, bindings->bloom.view, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL },
  };
  const VkDescriptorSetAllocateInfo info = { VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL,
                                             pipelines->pool, 1, &pipelines->set_layout };
  VkDescriptorSet set;

  DEMO_CHECK (vkAllocateDescriptorSets (pipelines->gpu->device, &info, &set));

  for (uint32_t i = 0; i < N_BINDINGS; i++)
    {
      const VkWriteDescriptorSet write = {
        .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
        .dstSet = set,
        .dstBinding = i,
        .descriptorCount = 1,
        .descriptorType = get_binding_type (i),
        .pBufferInfo = i < N_BUFFERS ? &buffers[i] : NULL,
        .pImageInfo = i < N_BUFFERS ? NULL : &images[i - N_BUFFERS],
      };

      vkUpdateDescriptorSets (pipelines->gpu->device, 1, &write, 0, NULL);
    }

  return set;
}

void
demo_pipelines_bind (const DemoPipelines *pipelines,
                     VkCommandBuffer commands,
                     DemoPipelineKind kind,
                     VkDescriptorSet set)
{
  VkPipelineBindPoint point = kind == DEMO_PIPELINE_DRIFT ? VK_PIPELINE_BIND_POINT_COMPUTE
                                                          : VK_PIPELINE_BIND_POINT_GRAPHICS;

  vkCmdBindPipeline (commands, point, pipelines->handles[kind]);
  vkCmdBindDescriptorSets (commands, point, pipelines->layout, 0, 1, &set, 0, NULL);
}
