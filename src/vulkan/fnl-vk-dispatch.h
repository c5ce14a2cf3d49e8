/* The tables of the next layer's functions, and the list of functions that this layer hooks. */

#pragma once

#include <vulkan/vulkan_core.h>

/* These lists give each function under one name; tables/fnl-vk-aliases.inc has its aliases. */

/* clang-format off */
#define FNL_VK_INSTANCE_FUNCTIONS(X) \
  X (DestroyInstance) \
  X (EnumerateDeviceExtensionProperties) \
  X (GetPhysicalDeviceFeatures) \
  X (GetPhysicalDeviceMemoryProperties) \
  X (GetPhysicalDeviceProperties) \
  X (GetPhysicalDeviceQueueFamilyProperties)

/* Device functions that the layer calls, besides those in FNL_VK_HOOKED_FUNCTIONS. */
#define FNL_VK_USED_FUNCTIONS(X) \
  X (CmdCopyQueryPoolResults) \
  X (CmdPipelineBarrier) \
  X (CmdResetQueryPool) \
  X (CmdWriteTimestamp) \
  X (CreatePipelineLayout) \
  X (DestroyPipelineLayout) \
  X (DestroyShaderModule) \
  X (GetBufferMemoryRequirements) \
  X (GetFenceStatus) \
  X (GetImageMemoryRequirements) \
  X (GetQueryPoolResults) \
  X (MapMemory) \
  X (ResetFences) \
  X (ResetQueryPool)

/* Device functions with a hook of their own. Draws, dispatches and other GPU work are hooked from a
 * generated table instead; see commands/fnl-vk-work.h. */
#define FNL_VK_HOOKED_FUNCTIONS(X) \
  X (AcquireNextImage2KHR) \
  X (AcquireNextImageKHR) \
  X (AllocateCommandBuffers) \
  X (AllocateMemory) \
  X (BeginCommandBuffer) \
  X (BindBufferMemory) \
  X (BindBufferMemory2) \
  X (BindImageMemory) \
  X (BindImageMemory2) \
  X (CmdBeginDebugUtilsLabelEXT) \
  X (CmdBeginQuery) \
  X (CmdBeginQueryIndexedEXT) \
  X (CmdBeginRenderPass) \
  X (CmdBeginRenderPass2) \
  X (CmdBeginRendering) \
  X (CmdBindPipeline) \
  X (CmdDebugMarkerBeginEXT) \
  X (CmdDebugMarkerEndEXT) \
  X (CmdEndDebugUtilsLabelEXT) \
  X (CmdEndQuery) \
  X (CmdEndQueryIndexedEXT) \
  X (CmdEndRenderPass) \
  X (CmdEndRenderPass2) \
  X (CmdEndRendering) \
  X (CmdExecuteCommands) \
  X (CmdNextSubpass) \
  X (CmdNextSubpass2) \
  X (CreateBuffer) \
  X (CreateCommandPool) \
  X (CreateComputePipelines) \
  X (CreateFence) \
  X (CreateGraphicsPipelines) \
  X (CreateImage) \
  X (CreateImageView) \
  X (CreateQueryPool) \
  X (CreateRayTracingPipelinesKHR) \
  X (CreateRayTracingPipelinesNV) \
  X (CreateRenderPass) \
  X (CreateRenderPass2) \
  X (CreateSemaphore) \
  X (CreateShaderModule) \
  X (CreateSwapchainKHR) \
  X (DebugMarkerSetObjectNameEXT) \
  X (DestroyBuffer) \
  X (DestroyCommandPool) \
  X (DestroyDevice) \
  X (DestroyFence) \
  X (DestroyFramebuffer) \
  X (DestroyImage) \
  X (DestroyImageView) \
  X (DestroyPipeline) \
  X (DestroyQueryPool) \
  X (DestroyRenderPass) \
  X (DestroySemaphore) \
  X (DestroySwapchainKHR) \
  X (DeviceWaitIdle) \
  X (EndCommandBuffer) \
  X (FreeCommandBuffers) \
  X (FreeMemory) \
  X (GetDeviceQueue) \
  X (GetDeviceQueue2) \
  X (QueueBeginDebugUtilsLabelEXT) \
  X (QueueBindSparse) \
  X (QueueEndDebugUtilsLabelEXT) \
  X (QueuePresentKHR) \
  X (QueueSubmit) \
  X (QueueSubmit2) \
  X (QueueWaitIdle) \
  X (ResetCommandBuffer) \
  X (ResetCommandPool) \
  X (SetDebugUtilsObjectNameEXT) \
  X (SignalSemaphore) \
  X (WaitForFences) \
  X (WaitForPresentKHR) \
  X (WaitSemaphores)

/* Hooked functions that the oldest supported headers lack: X (name, result, parameters). */
#define FNL_VK_NEWER_FUNCTIONS(X) \
  X (AntiLagUpdateAMD, void, (VkDevice handle, const void *data)) \
  X (CmdBindShadersEXT, void, (VkCommandBuffer handle, uint32_t count, \
                               const VkShaderStageFlagBits *stages, const uint64_t *shaders)) \
  X (CmdEndRendering2KHR, void, (VkCommandBuffer handle, const void *info)) \
  X (CreateShadersEXT, VkResult, (VkDevice handle, uint32_t count, const void *infos, \
                                  const VkAllocationCallbacks *allocator, uint64_t *shaders)) \
  X (DestroyShaderEXT, void, (VkDevice handle, uint64_t object, \
                              const VkAllocationCallbacks *allocator)) \
  X (LatencySleepNV, VkResult, (VkDevice handle, VkSwapchainKHR swapchain, const void *info)) \
  X (WaitForPresent2KHR, VkResult, (VkDevice handle, VkSwapchainKHR swapchain, const void *info))
/* clang-format on */

#define FNL_VK_DECLARE_POINTER(name) PFN_vk##name name;
#define FNL_VK_DECLARE_NEWER_POINTER(name, Result, parameters) Result (VKAPI_PTR *name) parameters;

typedef struct
{
  FNL_VK_INSTANCE_FUNCTIONS (FNL_VK_DECLARE_POINTER)
} FnlVkInstanceTable;

/* The next layer's device functions. One that the device lacks is NULL. */
typedef struct
{
  FNL_VK_USED_FUNCTIONS (FNL_VK_DECLARE_POINTER)
  FNL_VK_HOOKED_FUNCTIONS (FNL_VK_DECLARE_POINTER)
  FNL_VK_NEWER_FUNCTIONS (FNL_VK_DECLARE_NEWER_POINTER)
} FnlVkDeviceTable;

/* Strips the parentheses from a list of parameters or arguments that was passed to a macro. */
#define FNL_VK_UNPACK(...) __VA_ARGS__

/* The hook for vkQueueSubmit is fnl_vk_QueueSubmit, and so on. */
#define FNL_VK_DECLARE_HOOK(name) __typeof__ (vk##name) fnl_vk_##name;
#define FNL_VK_DECLARE_NEWER_HOOK(name, Result, parameters)                                        \
  VKAPI_ATTR Result VKAPI_CALL fnl_vk_##name parameters;

FNL_VK_HOOKED_FUNCTIONS (FNL_VK_DECLARE_HOOK)
FNL_VK_NEWER_FUNCTIONS (FNL_VK_DECLARE_NEWER_HOOK)
FNL_VK_DECLARE_HOOK (CreateDevice)
FNL_VK_DECLARE_HOOK (CreateInstance)
FNL_VK_DECLARE_HOOK (DestroyInstance)
