/* Times the calls that compile shaders, the usual cause of stutter. */

#include "config.h"

#include "fnl-vk-device.h"

/* Defines a hook that reports the call as a span, with one argument: @key = @value. */
#define DEFINE_HOOK(name, key, value, parameters, arguments)                                       \
  VKAPI_ATTR VkResult VKAPI_CALL fnl_vk_##name (VkDevice handle, FNL_VK_UNPACK parameters)         \
  {                                                                                                \
    FNL_TRACE_SCOPE ("vk" #name);                                                                  \
    fnl_trace_arg_int (key, (int64_t) (value));                                                    \
    return fnl_vk_device_get (handle)->vk.name (handle, FNL_VK_UNPACK arguments);                  \
  }

/* clang-format off */
DEFINE_HOOK (CreateShaderModule, "bytes", info->codeSize,
             (const VkShaderModuleCreateInfo *info, const VkAllocationCallbacks *allocator,
              VkShaderModule *module),
             (info, allocator, module))
DEFINE_HOOK (CreateComputePipelines, "pipelines", count,
             (VkPipelineCache cache, uint32_t count, const VkComputePipelineCreateInfo *infos,
              const VkAllocationCallbacks *allocator, VkPipeline *pipelines),
             (cache, count, infos, allocator, pipelines))
DEFINE_HOOK (CreateGraphicsPipelines, "pipelines", count,
             (VkPipelineCache cache, uint32_t count, const VkGraphicsPipelineCreateInfo *infos,
              const VkAllocationCallbacks *allocator, VkPipeline *pipelines),
             (cache, count, infos, allocator, pipelines))
DEFINE_HOOK (CreateRayTracingPipelinesKHR, "pipelines", count,
             (VkDeferredOperationKHR operation, VkPipelineCache cache, uint32_t count,
              const VkRayTracingPipelineCreateInfoKHR *infos,
              const VkAllocationCallbacks *allocator, VkPipeline *pipelines),
             (operation, cache, count, infos, allocator, pipelines))
DEFINE_HOOK (CreateRayTracingPipelinesNV, "pipelines", count,
             (VkPipelineCache cache, uint32_t count, const VkRayTracingPipelineCreateInfoNV *infos,
              const VkAllocationCallbacks *allocator, VkPipeline *pipelines),
             (cache, count, infos, allocator, pipelines))
DEFINE_HOOK (CreateShadersEXT, "shaders", count,
             (uint32_t count, const void *infos, const VkAllocationCallbacks *allocator,
              uint64_t *shaders),
             (count, infos, allocator, shaders))
/* clang-format on */
