/* GPU timing for a Vulkan game: its batches, passes and timeline semaphores.
 *
 *   FnlTraceVk *gpu = fnl_trace_vk_new (instance, physical, device, &device_info);
 *   FNL_TRACE_VK_SCOPE (gpu, queue, commands, "Shadows");
 *   fnl_trace_vk_queue_submit (gpu, queue, 1, &submit, fence);
 *
 * - It is all in headers, so the library does not depend on Vulkan. It calls Vulkan's functions by
 *   their names; with a loader such as volk, include that first.
 * - Every call may be made from any thread. Vulkan's own rules for queues and command buffers hold.
 * - @gpu may be NULL: nothing is then timed, and the calls that stand in for Vulkan's just call
 *   those. FNL_TRACE_DISABLE has the same effect.
 *
 * SPDX-License-Identifier: MIT */

#pragma once

#include "detail/gpu.h"

#ifndef VK_VERSION_1_0
#include <vulkan/vulkan.h>
#endif

#ifndef VK_VERSION_1_3
#error "<fenceline/trace-vulkan.h> needs the headers of Vulkan 1.3. The device may be older."
#endif

typedef struct FnlTraceVk FnlTraceVk;

/* Creates the timing state for @device. @info must be what @device was created with: it tells the
 * queues, and whether calibrated timestamps, hostQueryReset and pipelineStatisticsQuery are on.
 * Returns NULL if there is no memory. */
FNL_TRACE_GPU_API_ FnlTraceVk *fnl_trace_vk_new (VkInstance instance,
                                                 VkPhysicalDevice physical,
                                                 VkDevice device,
                                                 const VkDeviceCreateInfo *info);

/* Reports the last batches. Call it when the device is idle, before destroying it. */
FNL_TRACE_GPU_API_ void fnl_trace_vk_free (FnlTraceVk *gpu);

enum
{
  /* Also takes the pass's pipeline statistics, if a viewer asks for them. The pass must then end in
   * the subpass in which it began, or begin and end outside render passes, and must overlap no
   * statistics query of the game's. A pass around such passes shows their sum. */
  FNL_TRACE_VK_STATISTICS = 1 << 0,
};

/* Begins a pass in the primary command buffer @commands, outside any multiview render pass. The
 * buffer must be submitted to @queue, with fnl_trace_vk_queue_submit() or _submit2(). Passes nest,
 * and @name is cut at 63 bytes. */
FNL_TRACE_GPU_API_ void fnl_trace_vk_begin (FnlTraceVk *gpu,
                                            VkQueue queue,
                                            VkCommandBuffer commands,
                                            const char *name,
                                            uint32_t flags);
FNL_TRACE_GPU_API_ void fnl_trace_vk_end (FnlTraceVk *gpu, VkCommandBuffer commands);

/* A pass that ends with the enclosing block. The block must end before vkEndCommandBuffer(). */
#define FNL_TRACE_VK_SCOPE(gpu, queue, commands, name)                                             \
  FNL_TRACE_VK_SCOPE_ (gpu, queue, commands, name, __COUNTER__)

/* Replacements for vkQueueSubmit() and vkQueueSubmit2() that also time each batch. */
FNL_TRACE_GPU_API_ VkResult fnl_trace_vk_queue_submit (FnlTraceVk *gpu,
                                                       VkQueue queue,
                                                       uint32_t n_submits,
                                                       const VkSubmitInfo *submits,
                                                       VkFence fence);
FNL_TRACE_GPU_API_ VkResult fnl_trace_vk_queue_submit2 (FnlTraceVk *gpu,
                                                        VkQueue queue,
                                                        uint32_t n_submits,
                                                        const VkSubmitInfo2 *submits,
                                                        VkFence fence);

/* Reports the batches that have finished, and never waits. Each submit does so too, so this is
 * only for a game that stops submitting for a while. */
FNL_TRACE_GPU_API_ void fnl_trace_vk_collect (FnlTraceVk *gpu);

/* Shows the signals and waits of a timeline semaphore, as the fence @name. Before destroying the
 * semaphore while @gpu lives on, call this again with the name NULL. */
FNL_TRACE_GPU_API_ void fnl_trace_vk_name_semaphore (FnlTraceVk *gpu,
                                                     VkSemaphore timeline,
                                                     const char *name);

/* Call _host_signal() just before vkSignalSemaphore(), and _host_wait() just before
 * vkWaitSemaphores(). Put one wait scope around both _host_wait() and vkWaitSemaphores(). */
FNL_TRACE_GPU_API_ void fnl_trace_vk_host_signal (FnlTraceVk *gpu,
                                                  VkSemaphore timeline,
                                                  uint64_t value);
FNL_TRACE_GPU_API_ void fnl_trace_vk_host_wait (FnlTraceVk *gpu,
                                                VkSemaphore timeline,
                                                uint64_t value);

#ifndef FNL_TRACE_DISABLE
#include "detail/vulkan-submit.h"
#else
#include "detail/vulkan-disabled.h"
#endif
