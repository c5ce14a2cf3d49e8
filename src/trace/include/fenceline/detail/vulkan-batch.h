/* Makes a batch's Vulkan objects, and records the buffers that go before and after the game's.
 *
 * SPDX-License-Identifier: MIT */

#pragma once

#include "vulkan-passes.h"
#include "vulkan-report.h"

/* The timeout, in nanoseconds, for a batch's fence. It is only a last resort, as the game's work is
 * over by the time that the fence is waited for. */
#define FNL_TRACE_VK_PATIENCE_ 1000000000

static inline void
fnl_trace_vk_free_batch_ (const FnlTraceVk *gpu,
                          const FnlTraceVkQueue_ *queue,
                          FnlTraceVkBatch_ *batch)
{
  const VkCommandBuffer buffers[] = { batch->before, batch->after };

  if (batch->before)
    vkFreeCommandBuffers (gpu->device, queue->pool, 2, buffers);
  vkDestroyQueryPool (gpu->device, batch->edges, FNL_TRACE_NULL_);
  vkDestroyFence (gpu->device, batch->done, FNL_TRACE_NULL_);
  vkDestroyBuffer (gpu->device, batch->buffer, FNL_TRACE_NULL_);
  vkFreeMemory (gpu->device, batch->memory, FNL_TRACE_NULL_);
  free (batch);
}

static inline bool
fnl_trace_vk_create_results_ (const FnlTraceVk *gpu, FnlTraceVkBatch_ *batch)
{
  const VkMemoryPropertyFlags wanted =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  VkMemoryRequirements needs;
  void *mapped;
  FNL_TRACE_VK_INFO_ (VkBufferCreateInfo, buffer, BUFFER_CREATE_INFO);
  FNL_TRACE_VK_INFO_ (VkMemoryAllocateInfo, memory, MEMORY_ALLOCATE_INFO);

  buffer.size = sizeof (FnlTraceVkResults_);
  buffer.usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT;
  if (vkCreateBuffer (gpu->device, &buffer, FNL_TRACE_NULL_, &batch->buffer) != VK_SUCCESS)
    return false;

  /* Look for a host-visible, coherent memory type. Vulkan guarantees one for every buffer. */
  vkGetBufferMemoryRequirements (gpu->device, batch->buffer, &needs);
  memory.allocationSize = needs.size;
  while (memory.memoryTypeIndex + 1 < gpu->memory.memoryTypeCount
         && (!(needs.memoryTypeBits >> memory.memoryTypeIndex & 1)
             || (gpu->memory.memoryTypes[memory.memoryTypeIndex].propertyFlags & wanted) != wanted))
    memory.memoryTypeIndex++;

  if (vkAllocateMemory (gpu->device, &memory, FNL_TRACE_NULL_, &batch->memory) != VK_SUCCESS
      || vkBindBufferMemory (gpu->device, batch->buffer, batch->memory, 0) != VK_SUCCESS
      || vkMapMemory (gpu->device, batch->memory, 0, VK_WHOLE_SIZE, 0, &mapped) != VK_SUCCESS)
    return false;

  batch->results = FNL_TRACE_CAST_ (FnlTraceVkResults_ *, mapped);
  return true;
}

static inline bool
fnl_trace_vk_create_brackets_ (const FnlTraceVk *gpu,
                               FnlTraceVkQueue_ *queue,
                               FnlTraceVkBatch_ *batch)
{
  VkCommandBuffer buffers[2];
  FNL_TRACE_VK_INFO_ (VkCommandPoolCreateInfo, pool, COMMAND_POOL_CREATE_INFO);
  FNL_TRACE_VK_INFO_ (VkCommandBufferAllocateInfo, info, COMMAND_BUFFER_ALLOCATE_INFO);

  pool.flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT;
  pool.queueFamilyIndex = queue->family;
  if (!queue->pool
      && vkCreateCommandPool (gpu->device, &pool, FNL_TRACE_NULL_, &queue->pool) != VK_SUCCESS)
    return false;

  info.commandPool = queue->pool;
  info.commandBufferCount = 2;
  if (vkAllocateCommandBuffers (gpu->device, &info, buffers) != VK_SUCCESS)
    return false;

  batch->before = buffers[0];
  batch->after = buffers[1];
  return true;
}

/* Returns an empty batch, or NULL. */
static inline FnlTraceVkBatch_ *
fnl_trace_vk_take_batch_ (const FnlTraceVk *gpu, FnlTraceVkQueue_ *queue)
{
  FnlTraceVkBatch_ *batch = queue->unused;
  FNL_TRACE_VK_INFO_ (VkFenceCreateInfo, fence, FENCE_CREATE_INFO);

  if (batch)
    {
      if (vkResetFences (gpu->device, 1, &batch->done) != VK_SUCCESS)
        return FNL_TRACE_NULL_;

      queue->unused = batch->next;
      batch->next = FNL_TRACE_NULL_;
      batch->n_syncs = batch->n_passes = 0;
      return batch;
    }

  if (queue->n_batches == FNL_TRACE_VK_MAX_BATCHES_
      || !(batch = FNL_TRACE_NEW_ (FnlTraceVkBatch_, 1)))
    return FNL_TRACE_NULL_;

  if (vkCreateFence (gpu->device, &fence, FNL_TRACE_NULL_, &batch->done) != VK_SUCCESS
      || !fnl_trace_vk_create_queries_ (gpu, 2, 0, &batch->edges)
      || !fnl_trace_vk_create_results_ (gpu, batch)
      || !fnl_trace_vk_create_brackets_ (gpu, queue, batch))
    {
      fnl_trace_vk_free_batch_ (gpu, queue, batch);
      return FNL_TRACE_NULL_;
    }

  queue->n_batches++;
  return batch;
}

static inline void
fnl_trace_vk_reset_queries_ (const FnlTraceVk *gpu,
                             const FnlTraceVkQueue_ *queue,
                             const FnlTraceVkBatch_ *batch,
                             VkQueryPool pool,
                             uint32_t count)
{
  if (queue->can_copy)
    vkCmdResetQueryPool (batch->before, pool, 0, count);
  else
    gpu->reset_queries (gpu->device, pool, 0, count);
}

static inline void
fnl_trace_vk_copy_results_ (const FnlTraceVkBatch_ *batch,
                            VkQueryPool pool,
                            uint32_t first,
                            uint32_t count,
                            size_t offset,
                            size_t stride,
                            VkQueryResultFlags flags)
{
  flags |= VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WITH_AVAILABILITY_BIT;
  vkCmdCopyQueryPoolResults (batch->after, pool, first, count, batch->buffer, offset, stride,
                             flags);
}

static inline bool
fnl_trace_vk_begin_brackets_ (const FnlTraceVk *gpu,
                              const FnlTraceVkQueue_ *queue,
                              const FnlTraceVkBatch_ *batch)
{
  FNL_TRACE_VK_INFO_ (VkCommandBufferBeginInfo, info, COMMAND_BUFFER_BEGIN_INFO);

  info.flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT;
  if (vkBeginCommandBuffer (batch->before, &info) != VK_SUCCESS
      || vkBeginCommandBuffer (batch->after, &info) != VK_SUCCESS)
    return false;

  fnl_trace_vk_reset_queries_ (gpu, queue, batch, batch->edges, 2);
  vkCmdWriteTimestamp (batch->after, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, batch->edges, 1);

  /* Copy the batch's two timestamps with WAIT_BIT, after which the passes' queries are done too.
   * Their copies omit that flag, since waiting for an unwritten query would hang the GPU. */
  if (queue->can_copy)
    fnl_trace_vk_copy_results_ (batch, batch->edges, 0, 2, offsetof (FnlTraceVkResults_, edges),
                                sizeof (FnlTraceVkStamp_), VK_QUERY_RESULT_WAIT_BIT);
  return true;
}

static inline bool
fnl_trace_vk_end_brackets_ (const FnlTraceVkQueue_ *queue, const FnlTraceVkBatch_ *batch)
{
  FNL_TRACE_VK_INFO_ (VkMemoryBarrier, barrier, MEMORY_BARRIER);

  barrier.srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT;
  barrier.dstAccessMask = VK_ACCESS_HOST_READ_BIT;
  if (queue->can_copy)
    vkCmdPipelineBarrier (batch->after, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT,
                          0, 1, &barrier, 0, FNL_TRACE_NULL_, 0, FNL_TRACE_NULL_);

  vkCmdWriteTimestamp (batch->before, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, batch->edges, 0);
  return vkEndCommandBuffer (batch->before) == VK_SUCCESS
         && vkEndCommandBuffer (batch->after) == VK_SUCCESS;
}

/* Waits for the pending batches that use the queries of @log (one command buffer's passes) and
 * reports them, so that the host can reset those queries. */
static inline void
fnl_trace_vk_finish_reading_ (FnlTraceVk *gpu, FnlTraceVkQueue_ *queue, const FnlTraceVkLog_ *log)
{
  FnlTraceVkBatch_ *last = FNL_TRACE_NULL_;

  for (FnlTraceVkBatch_ *batch = queue->pending; batch; batch = batch->next)
    for (uint32_t i = 0; i < batch->n_passes; i++)
      if (batch->pools[i] == log->timestamps)
        last = batch;

  while (last && queue->pending && queue->pending->number <= last->number
         && vkWaitForFences (gpu->device, 1, &queue->pending->done, VK_TRUE, FNL_TRACE_VK_PATIENCE_)
                == VK_SUCCESS
         && fnl_trace_vk_collect_oldest_ (gpu, queue, false))
    continue;
}

/* Adds the passes of the game's command buffer @commands to @batch. */
static inline void
fnl_trace_vk_add_commands_ (FnlTraceVk *gpu,
                            FnlTraceVkQueue_ *queue,
                            FnlTraceVkBatch_ *batch,
                            VkCommandBuffer commands)
{
  FnlTraceVkLog_ *log = fnl_trace_vk_find_log_ (queue, commands);
  uint32_t first = batch->n_passes;

  if (!log || log->last_batch == batch->number)
    return;

  log->last_batch = batch->number;
  if (log->n_passes == 0)
    return;

  if (!queue->can_copy)
    fnl_trace_vk_finish_reading_ (gpu, queue, log);
  fnl_trace_vk_reset_queries_ (gpu, queue, batch, log->timestamps, 2 * log->n_passes);
  if (log->statistics)
    fnl_trace_vk_reset_queries_ (gpu, queue, batch, log->statistics, log->n_passes);

  if (first + log->n_passes > FNL_TRACE_VK_MAX_RESULTS_)
    {
      fnl_trace_problem ("untimed-pass", "A batch has over 1024 passes, and some were left out.");
      return;
    }

  if (queue->can_copy)
    fnl_trace_vk_copy_results_ (batch, log->timestamps, 0, 2 * log->n_passes,
                                offsetof (FnlTraceVkResults_, stamps)
                                    + first * sizeof batch->results->stamps[0],
                                sizeof (FnlTraceVkStamp_), 0);

  for (uint32_t i = 0; i < log->n_passes; i++)
    {
      batch->passes[first + i] = log->passes[i];
      batch->pools[first + i] = i == 0 ? log->timestamps : VK_NULL_HANDLE;
      if (log->passes[i].is_counted)
        fnl_trace_vk_copy_results_ (batch, log->statistics, i, 1,
                                    offsetof (FnlTraceVkResults_, counts)
                                        + (first + i) * sizeof batch->results->counts[0],
                                    sizeof batch->results->counts[0], 0);
    }
  batch->n_passes += log->n_passes;
}

static inline void
fnl_trace_vk_add_sync_ (FnlTraceVk *gpu,
                        FnlTraceVkBatch_ *batch,
                        VkSemaphore semaphore,
                        uint64_t value,
                        bool is_signal)
{
  FnlTraceVkTimeline_ *timeline = *fnl_trace_vk_find_timeline_ (gpu, semaphore, 0);
  FnlTraceVkSync_ sync = { timeline ? timeline->fence : 0, value, is_signal };

  /* Skip a value of 0, which a timeline semaphore has always reached. */
  if (!timeline || value == 0)
    return;

  if (batch->n_syncs == FNL_TRACE_VK_MAX_SYNCS_)
    {
      fnl_trace_problem ("untimed-batch",
                         "A batch has over 16 named semaphores, and some were left out.");
      return;
    }

  batch->syncs[batch->n_syncs++] = sync;
  if (is_signal)
    fnl_trace_vk_add_signal_ (timeline, value, 0);
}

static inline void
fnl_trace_vk_free_queue_ (const FnlTraceVk *gpu, FnlTraceVkQueue_ *queue)
{
  FnlTraceVkBatch_ *lists[] = { queue->pending, queue->unused }, *batch;
  FnlTraceVkLog_ *log;

  for (int i = 0; i < 2; i++)
    while ((batch = lists[i]))
      {
        lists[i] = batch->next;
        fnl_trace_vk_free_batch_ (gpu, queue, batch);
      }

  while ((log = queue->logs))
    {
      queue->logs = log->next;
      vkDestroyQueryPool (gpu->device, log->timestamps, FNL_TRACE_NULL_);
      vkDestroyQueryPool (gpu->device, log->statistics, FNL_TRACE_NULL_);
      free (log);
    }

  vkDestroyCommandPool (gpu->device, queue->pool, FNL_TRACE_NULL_);
  free (queue);
}

static inline void
fnl_trace_vk_free (FnlTraceVk *gpu)
{
  FnlTraceVkQueue_ *queue;

  if (!gpu)
    return;

  /* Wait for our fences of the pending batches. They are signalled a moment after the game's own,
   * so they may not be ready yet. */
  for (queue = gpu->queues; queue; queue = queue->next)
    for (const FnlTraceVkBatch_ *batch = queue->pending; batch; batch = batch->next)
      if (vkWaitForFences (gpu->device, 1, &batch->done, VK_TRUE, FNL_TRACE_VK_PATIENCE_)
          != VK_SUCCESS)
        break;
  fnl_trace_vk_collect_all_ (gpu, true);
  fnl_trace_vk_collect_all_ (gpu, false);

  while (gpu->timelines)
    fnl_trace_vk_name_semaphore (gpu, gpu->timelines->semaphore, FNL_TRACE_NULL_);
  while ((queue = gpu->queues))
    {
      gpu->queues = queue->next;
      fnl_trace_vk_free_queue_ (gpu, queue);
    }

  pthread_mutex_destroy (&gpu->lock);
  free (gpu);
}
