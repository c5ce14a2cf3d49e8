/* Helpers for using the device: debug names, semaphores, shaders, command buffers and submits. */

#include "config.h"

#include "demo-gpu.h"

void
demo_gpu_set_name (const DemoGpu *gpu, VkObjectType type, uint64_t handle, const char *name)
{
  const VkDebugUtilsObjectNameInfoEXT info = {
    .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
    .objectType = type,
    .objectHandle = handle,
    .pObjectName = name,
  };

  if (gpu->set_name != NULL)
    DEMO_CHECK (gpu->set_name (gpu->device, &info));
}

void
demo_gpu_begin_label (const DemoGpu *gpu, VkCommandBuffer commands, const char *name)
{
  const VkDebugUtilsLabelEXT label = { VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT,
                                       .pLabelName = name };

  if (gpu->begin_label != NULL)
    gpu->begin_label (commands, &label);
}

void
demo_gpu_end_label (const DemoGpu *gpu, VkCommandBuffer commands)
{
  if (gpu->end_label != NULL)
    gpu->end_label (commands);
}

VkSemaphore
demo_gpu_create_semaphore (const DemoGpu *gpu, VkSemaphoreType type, const char *name)
{
  const VkSemaphoreTypeCreateInfo type_info = { VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                                .semaphoreType = type };
  const VkSemaphoreCreateInfo info = { VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type_info };
  VkSemaphore semaphore;

  DEMO_CHECK (vkCreateSemaphore (gpu->device, &info, NULL, &semaphore));
  demo_gpu_set_name (gpu, VK_OBJECT_TYPE_SEMAPHORE, (uint64_t) semaphore, name);
  if (type == VK_SEMAPHORE_TYPE_TIMELINE)
    fnl_trace_vk_name_semaphore (gpu->trace, semaphore, name);

  return semaphore;
}

void
demo_gpu_signal (const DemoGpu *gpu, DemoSync sync)
{
  const VkSemaphoreSignalInfo info = {
    .sType = VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO,
    .semaphore = sync.semaphore,
    .value = sync.value,
  };

  fnl_trace_vk_host_signal (gpu->trace, sync.semaphore, sync.value);
  DEMO_CHECK (vkSignalSemaphore (gpu->device, &info));
}

void
demo_gpu_wait (const DemoGpu *gpu, DemoSync sync)
{
  const VkSemaphoreWaitInfo info = {
    .sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
    .semaphoreCount = 1,
    .pSemaphores = &sync.semaphore,
    .pValues = &sync.value,
  };

  fnl_trace_vk_host_wait (gpu->trace, sync.semaphore, sync.value);
  DEMO_CHECK (vkWaitSemaphores (gpu->device, &info, UINT64_MAX));
}

VkPipelineShaderStageCreateInfo
demo_gpu_create_stage (const DemoGpu *gpu, VkShaderStageFlagBits kind, DemoShader shader)
{
  const VkShaderModuleCreateInfo info = { VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                          .codeSize = shader.size, .pCode = shader.code };
  VkPipelineShaderStageCreateInfo stage = { VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                            .stage = kind, .pName = "main" };

  if (shader.code != NULL)
    DEMO_CHECK (vkCreateShaderModule (gpu->device, &info, NULL, &stage.module));

  return stage;
}

VkPipeline
demo_gpu_create_compute (const DemoGpu *gpu, VkPipelineLayout layout, DemoShader shader)
{
  const VkComputePipelineCreateInfo info = {
    .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
    .stage = demo_gpu_create_stage (gpu, VK_SHADER_STAGE_COMPUTE_BIT, shader),
    .layout = layout,
  };
  VkPipeline pipeline;

  DEMO_CHECK (vkCreateComputePipelines (gpu->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
  vkDestroyShaderModule (gpu->device, info.stage.module, NULL);

  return pipeline;
}

VkCommandBuffer
demo_gpu_allocate_commands (const DemoGpu *gpu, DemoQueueKind kind, VkCommandBufferLevel level)
{
  const VkCommandBufferAllocateInfo info = {
    .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
    .commandPool = gpu->queues[kind].pool,
    .level = level,
    .commandBufferCount = 1,
  };
  VkCommandBuffer commands;

  DEMO_CHECK (vkAllocateCommandBuffers (gpu->device, &info, &commands));

  return commands;
}

void
demo_gpu_begin_commands (VkCommandBuffer commands, VkCommandBufferUsageFlags flags)
{
  const VkCommandBufferBeginInfo info = { VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                          .flags = flags };

  DEMO_CHECK (vkBeginCommandBuffer (commands, &info));
}

static uint32_t
describe_syncs (const DemoSync *syncs, uint32_t limit, VkSemaphoreSubmitInfo *infos)
{
  uint32_t count;

  for (count = 0; count < limit && syncs[count].semaphore != VK_NULL_HANDLE; count++)
    infos[count] = (VkSemaphoreSubmitInfo){
      .sType = VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO,
      .semaphore = syncs[count].semaphore,
      .value = syncs[count].value,
      .stageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
    };

  return count;
}

void
demo_gpu_submit (const DemoGpu *gpu, DemoQueueKind kind, const DemoBatch *batch)
{
  VkSemaphoreSubmitInfo waits[DEMO_COUNT (batch->waits)], signals[DEMO_COUNT (batch->signals)];
  const VkCommandBufferSubmitInfo commands = { VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO,
                                               .commandBuffer = batch->commands };
  const VkSubmitInfo2 info = {
    .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
    .waitSemaphoreInfoCount = describe_syncs (batch->waits, DEMO_COUNT (waits), waits),
    .pWaitSemaphoreInfos = waits,
    .commandBufferInfoCount = batch->commands != VK_NULL_HANDLE,
    .pCommandBufferInfos = &commands,
    .signalSemaphoreInfoCount = describe_syncs (batch->signals, DEMO_COUNT (signals), signals),
    .pSignalSemaphoreInfos = signals,
  };

  DEMO_CHECK (
      fnl_trace_vk_queue_submit2 (gpu->trace, gpu->queues[kind].handle, 1, &info, VK_NULL_HANDLE));
}

void
demo_gpu_run (const DemoGpu *gpu, VkCommandBuffer commands)
{
  DemoGpu untimed = *gpu;

  untimed.trace = NULL;
  demo_gpu_submit (&untimed, DEMO_QUEUE_GRAPHICS, &(DemoBatch){ commands });
  DEMO_CHECK (vkQueueWaitIdle (gpu->queues[DEMO_QUEUE_GRAPHICS].handle));
}

void
demo_gpu_publish_to_host (VkCommandBuffer commands)
{
  const VkMemoryBarrier barrier = {
    .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
    .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
    .dstAccessMask = VK_ACCESS_HOST_READ_BIT,
  };

  vkCmdPipelineBarrier (commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                        &barrier, 0, NULL, 0, NULL);
}
