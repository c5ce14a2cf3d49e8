/* Times the calls that compile shaders, the usual cause of stutter. */

#include "config.h"

#include "fnl-vk-device.h"

VKAPI_ATTR VkResult VKAPI_CALL
fnl_vk_CreateShaderModule (VkDevice handle,
                           const VkShaderModuleCreateInfo *info,
                           const VkAllocationCallbacks *allocator,
                           VkShaderModule *module)
{
  FNL_TRACE_SCOPE ("vkCreateShaderModule");

  fnl_trace_arg_int ("bytes", (int64_t) info->codeSize);

  return fnl_vk_device_get (handle)->vk.CreateShaderModule (handle, info, allocator, module);
}

#define DEFINE_CREATE(function, Info)                                                              \
  VKAPI_ATTR VkResult VKAPI_CALL fnl_vk_##function (                                               \
      VkDevice handle, VkPipelineCache cache, uint32_t count, const Info *infos,                   \
      const VkAllocationCallbacks *allocator, VkPipeline *pipelines)                               \
  {                                                                                                \
    FNL_TRACE_SCOPE ("vk" #function);                                                              \
    fnl_trace_arg_int ("pipelines", count);                                                        \
    return fnl_vk_device_get (handle)->vk.function (handle, cache, count, infos, allocator,        \
                                                    pipelines);                                    \
  }

DEFINE_CREATE (CreateComputePipelines, VkComputePipelineCreateInfo)
DEFINE_CREATE (CreateGraphicsPipelines, VkGraphicsPipelineCreateInfo)

VKAPI_ATTR VkResult VKAPI_CALL
fnl_vk_CreateRayTracingPipelinesKHR (VkDevice handle,
                                     VkDeferredOperationKHR operation,
                                     VkPipelineCache cache,
                                     uint32_t count,
                                     const VkRayTracingPipelineCreateInfoKHR *infos,
                                     const VkAllocationCallbacks *allocator,
                                     VkPipeline *pipelines)
{
  FNL_TRACE_SCOPE ("vkCreateRayTracingPipelinesKHR");

  fnl_trace_arg_int ("pipelines", count);

  return fnl_vk_device_get (handle)->vk.CreateRayTracingPipelinesKHR (
      handle, operation, cache, count, infos, allocator, pipelines);
}
