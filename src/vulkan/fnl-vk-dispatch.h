/* The tables of the next layer's functions, and the list of functions that this layer hooks. */

#pragma once

#include <vulkan/vulkan_core.h>

/* A list entry is X (name, suffix). The suffix gives the extension's alias of a core function. */

/* clang-format off */
#define FNL_VK_INSTANCE_FUNCTIONS(X) \
  X (DestroyInstance,) \
  X (EnumerateDeviceExtensionProperties,) \
  X (GetPhysicalDeviceFeatures,) \
  X (GetPhysicalDeviceMemoryProperties,) \
  X (GetPhysicalDeviceProperties,) \
  X (GetPhysicalDeviceQueueFamilyProperties,)

/* Device functions that the layer calls but does not hook. */
#define FNL_VK_USED_FUNCTIONS(X) \
  X (CmdBeginQuery,) \
  X (CmdEndQuery,) \
  X (CmdWriteTimestamp,) \
  X (CreatePipelineLayout,) \
  X (DestroyPipelineLayout,) \
  X (DestroyQueryPool,) \
  X (DestroyShaderModule,) \
  X (GetBufferMemoryRequirements,) \
  X (GetFenceStatus,) \
  X (GetImageMemoryRequirements,) \
  X (GetQueryPoolResults,) \
  X (MapMemory,) \
  X (ResetFences,) \
  X (ResetQueryPool, EXT)

#define FNL_VK_HOOKED_FUNCTIONS(X) \
  X (AcquireNextImage2KHR,) \
  X (AcquireNextImageKHR,) \
  X (AllocateCommandBuffers,) \
  X (AllocateMemory,) \
  X (BeginCommandBuffer,) \
  X (BindBufferMemory,) \
  X (BindBufferMemory2, KHR) \
  X (BindImageMemory,) \
  X (BindImageMemory2, KHR) \
  X (CmdBeginDebugUtilsLabelEXT,) \
  X (CmdBeginRenderPass,) \
  X (CmdBeginRenderPass2, KHR) \
  X (CmdBeginRendering, KHR) \
  X (CmdBindPipeline,) \
  X (CmdBlitImage,) \
  X (CmdBlitImage2, KHR) \
  X (CmdClearAttachments,) \
  X (CmdClearColorImage,) \
  X (CmdClearDepthStencilImage,) \
  X (CmdCopyBuffer,) \
  X (CmdCopyBuffer2, KHR) \
  X (CmdCopyBufferToImage,) \
  X (CmdCopyBufferToImage2, KHR) \
  X (CmdCopyImage,) \
  X (CmdCopyImage2, KHR) \
  X (CmdCopyImageToBuffer,) \
  X (CmdCopyImageToBuffer2, KHR) \
  X (CmdCopyQueryPoolResults,) \
  X (CmdDebugMarkerBeginEXT,) \
  X (CmdDebugMarkerEndEXT,) \
  X (CmdDispatch,) \
  X (CmdDispatchBase, KHR) \
  X (CmdDispatchIndirect,) \
  X (CmdDraw,) \
  X (CmdDrawIndexed,) \
  X (CmdDrawIndexedIndirect,) \
  X (CmdDrawIndexedIndirectCount, KHR) \
  X (CmdDrawIndirect,) \
  X (CmdDrawIndirectByteCountEXT,) \
  X (CmdDrawIndirectCount, KHR) \
  X (CmdDrawMultiEXT,) \
  X (CmdDrawMultiIndexedEXT,) \
  X (CmdEndDebugUtilsLabelEXT,) \
  X (CmdEndRenderPass,) \
  X (CmdEndRenderPass2, KHR) \
  X (CmdEndRendering, KHR) \
  X (CmdExecuteCommands,) \
  X (CmdFillBuffer,) \
  X (CmdNextSubpass,) \
  X (CmdNextSubpass2, KHR) \
  X (CmdPipelineBarrier,) \
  X (CmdPipelineBarrier2, KHR) \
  X (CmdResetQueryPool,) \
  X (CmdResolveImage,) \
  X (CmdResolveImage2, KHR) \
  X (CmdUpdateBuffer,) \
  X (CmdWaitEvents,) \
  X (CmdWaitEvents2, KHR) \
  X (CreateBuffer,) \
  X (CreateCommandPool,) \
  X (CreateComputePipelines,) \
  X (CreateFence,) \
  X (CreateGraphicsPipelines,) \
  X (CreateImage,) \
  X (CreateImageView,) \
  X (CreateQueryPool,) \
  X (CreateRayTracingPipelinesKHR,) \
  X (CreateRenderPass,) \
  X (CreateRenderPass2, KHR) \
  X (CreateSemaphore,) \
  X (CreateShaderModule,) \
  X (CreateSwapchainKHR,) \
  X (DebugMarkerSetObjectNameEXT,) \
  X (DestroyBuffer,) \
  X (DestroyCommandPool,) \
  X (DestroyDevice,) \
  X (DestroyFence,) \
  X (DestroyFramebuffer,) \
  X (DestroyImage,) \
  X (DestroyImageView,) \
  X (DestroyPipeline,) \
  X (DestroyRenderPass,) \
  X (DestroySemaphore,) \
  X (DestroySwapchainKHR,) \
  X (DeviceWaitIdle,) \
  X (EndCommandBuffer,) \
  X (FreeCommandBuffers,) \
  X (FreeMemory,) \
  X (GetDeviceQueue,) \
  X (GetDeviceQueue2,) \
  X (QueueBeginDebugUtilsLabelEXT,) \
  X (QueueBindSparse,) \
  X (QueueEndDebugUtilsLabelEXT,) \
  X (QueuePresentKHR,) \
  X (QueueSubmit,) \
  X (QueueSubmit2, KHR) \
  X (QueueWaitIdle,) \
  X (ResetCommandBuffer,) \
  X (ResetCommandPool,) \
  X (SetDebugUtilsObjectNameEXT,) \
  X (SignalSemaphore, KHR) \
  X (WaitForFences,) \
  X (WaitForPresentKHR,) \
  X (WaitSemaphores, KHR)
/* clang-format on */

#define FNL_VK_DECLARE_POINTER(name, suffix) PFN_vk##name name;

typedef struct
{
  FNL_VK_INSTANCE_FUNCTIONS (FNL_VK_DECLARE_POINTER)
} FnlVkInstanceTable;

/* The next layer's device functions. One that the device lacks is NULL. */
typedef struct
{
  FNL_VK_USED_FUNCTIONS (FNL_VK_DECLARE_POINTER)
  FNL_VK_HOOKED_FUNCTIONS (FNL_VK_DECLARE_POINTER)
} FnlVkDeviceTable;

/* Strips the parentheses from a list of parameters or arguments that was passed to a macro. */
#define FNL_VK_UNPACK(...) __VA_ARGS__

/* The hook for vkQueueSubmit is fnl_vk_QueueSubmit, and so on. */
#define FNL_VK_DECLARE_HOOK(name, suffix) __typeof__ (vk##name) fnl_vk_##name;

FNL_VK_HOOKED_FUNCTIONS (FNL_VK_DECLARE_HOOK)
FNL_VK_DECLARE_HOOK (CreateDevice, )
FNL_VK_DECLARE_HOOK (CreateInstance, )
FNL_VK_DECLARE_HOOK (DestroyInstance, )
