/* Scenarios that need a current driver. They declare what the oldest supported headers lack; the
 * validation layer checks that against the real thing. */

#include "config.h"

#include "scenario.h"

#define MAINTENANCE_10_FEATURES 1000630000
#define SHADER_OBJECT_FEATURES 1000482000
#define SHADER_CREATE_INFO 1000482002
#define OBJECT_TYPE_SHADER 1000482000
#define SHADER_CODE_TYPE_SPIRV 1

/* clang-format off */
static const uint32_t empty_mesh[] =
#include "empty.mesh.inc"
;
/* clang-format on */

typedef struct
{
  uint32_t type;
  void *next;
  VkBool32 is_enabled;
} OneFeature;

typedef struct
{
  uint32_t type;
  const void *next;
  VkFlags flags;
  VkShaderStageFlags stage, next_stage;
  uint32_t code_type;
  size_t code_size;
  const void *code;
  const char *name;
  uint32_t n_layouts;
  const void *layouts;
  uint32_t n_ranges;
  const void *ranges;
  const void *specialization;
} ShaderInfo;

/* Submits what @record adds to a buffer, on a stage whose device has @extension and its @features.
 */
static void
play_with (const Stage *first,
           const char *extension,
           void *features,
           void (*record) (const Stage *stage, VkCommandBuffer commands))
{
  VkPhysicalDeviceVulkan13Features features13 = {
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, features, .dynamicRendering = true,
    .maintenance4 = true
  };
  const VkPhysicalDeviceVulkan11Features features11 = {
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, &features13, .multiview = true
  };
  DemoGpu gpu = open_device (first->gpu, GRAPHICS, 1, &features11, extension);
  Stage stage = stage_create (&gpu);

  record (&stage, begin_primary (&gpu, GRAPHICS, ONE_TIME));
  stage_destroy (&stage);
  close_device (&gpu, GRAPHICS);
}

static void
finish_and_run (const Stage *stage, VkCommandBuffer commands)
{
  run (stage->gpu, GRAPHICS, 1, (VkCommandBuffer[]){ finish (commands) });
}

static void
end_rendering2 (const Stage *stage, VkCommandBuffer commands)
{
  void (*end) (VkCommandBuffer, const void *) = get_function (stage->gpu, "vkCmdEndRendering2KHR");

  begin_rendering (commands, 0, 0);
  draw (stage, commands, TARGET_DYNAMIC, NULL, 3);
  end (commands, NULL);
  dispatch (stage, commands, 0, 1);
  finish_and_run (stage, commands);
}

void
scenario_end_rendering2 (const Stage *stage)
{
  play_with (stage, "VK_KHR_maintenance10", &(OneFeature){ MAINTENANCE_10_FEATURES, NULL, true },
             end_rendering2);
}

static void
draw_mesh (const Stage *stage, VkCommandBuffer commands)
{
  PFN_vkCmdDrawMeshTasksEXT draw_tasks = get_function (stage->gpu, "vkCmdDrawMeshTasksEXT");
  VkPipeline pipeline = create_drawing (stage, TARGET_DYNAMIC, VK_SHADER_STAGE_MESH_BIT_EXT,
                                        (DemoShader) DEMO_SHADER (empty_mesh));

  begin_rendering (commands, 0, 0);
  draw (stage, commands, TARGET_DYNAMIC, "Before", 3);
  demo_gpu_begin_label (stage->gpu, commands, "Mixed");
  draw (stage, commands, TARGET_DYNAMIC, NULL, 9);
  vkCmdBindPipeline (commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
  draw_tasks (commands, 1, 1, 1);
  demo_gpu_end_label (stage->gpu, commands);
  draw (stage, commands, TARGET_DYNAMIC, "After", 6);
  vkCmdEndRendering (commands);
  finish_and_run (stage, commands);
  vkDestroyPipeline (stage->gpu->device, pipeline, NULL);
}

void
scenario_mesh (const Stage *stage)
{
  VkPhysicalDeviceMeshShaderFeaturesEXT features = {
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT, .meshShader = true
  };

  play_with (stage, VK_EXT_MESH_SHADER_EXTENSION_NAME, &features, draw_mesh);
}

static void
dispatch_shader_objects (const Stage *stage, VkCommandBuffer commands)
{
  const DemoGpu *gpu = stage->gpu;
  VkResult (*create) (VkDevice, uint32_t, const ShaderInfo *, const void *, uint64_t *) =
      get_function (gpu, "vkCreateShadersEXT");
  void (*bind) (VkCommandBuffer, uint32_t, const VkShaderStageFlags *, const uint64_t *) =
      get_function (gpu, "vkCmdBindShadersEXT");
  void (*destroy) (VkDevice, uint64_t, const void *) = get_function (gpu, "vkDestroyShaderEXT");
  const ShaderInfo info = { SHADER_CREATE_INFO,
                            .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                            .code_type = SHADER_CODE_TYPE_SPIRV,
                            .code_size = idle_kernel.size,
                            .code = idle_kernel.code,
                            .name = "main" };
  uint64_t shaders[2];

  DEMO_CHECK (create (gpu->device, 2, (ShaderInfo[]){ info, info }, NULL, shaders));
  demo_gpu_set_name (gpu, OBJECT_TYPE_SHADER, shaders[0], "Lighting");

  dispatch (stage, commands, 0, 1);
  for (uint32_t i = 0; i < DEMO_COUNT (shaders); i++)
    {
      bind (commands, 1, &info.stage, &shaders[i]);
      vkCmdDispatch (commands, 2 + i, 1, 1);
    }
  dispatch (stage, commands, 0, 4);
  finish_and_run (stage, commands);

  for (size_t i = 0; i < DEMO_COUNT (shaders); i++)
    destroy (gpu->device, shaders[i], NULL);
}

void
scenario_shader_objects (const Stage *stage)
{
  play_with (stage, "VK_EXT_shader_object", &(OneFeature){ SHADER_OBJECT_FEATURES, NULL, true },
             dispatch_shader_objects);
}
