/* The two kinds of submit. Each of the game's batches is submitted by itself, with a fence that
 * tells when its results are there.
 *
 * SPDX-License-Identifier: MIT */

#pragma once

#include "vulkan-batch.h"

/* Returns the queue's state, or NULL if the submit can go straight to Vulkan. Even with no viewer,
 * it cannot while a command buffer has timed passes, since their queries must be reset. */
static inline FnlTraceVkQueue_ *
fnl_trace_vk_start_submit_ (FnlTraceVk *gpu, VkQueue handle)
{
  FnlTraceVkQueue_ *queue = fnl_trace_vk_find_queue_ (gpu, handle);
  bool is_wanted = fnl_trace_is_on (FNL_TRACE_KIND_GPU);

  if (!queue)
    {
      if (gpu && is_wanted)
        fnl_trace_problem ("untimed-batch",
                           "A queue is protected or of another device, and was not timed.");
      return queue;
    }

  pthread_mutex_lock (&gpu->lock);
  fnl_trace_vk_collect_all_ (gpu, true);
  for (const FnlTraceVkLog_ *log = queue->logs; log && !is_wanted; log = log->next)
    is_wanted = log->n_passes > 0;
  pthread_mutex_unlock (&gpu->lock);
  return is_wanted ? queue : FNL_TRACE_NULL_;
}

/* Returns a new batch with the lock held, or NULL with the lock released. */
static inline FnlTraceVkBatch_ *
fnl_trace_vk_open_batch_ (FnlTraceVk *gpu,
                          FnlTraceVkQueue_ *queue,
                          uint32_t n_buffers,
                          bool is_possible)
{
  FnlTraceVkBatch_ *batch;

  pthread_mutex_lock (&gpu->lock);
  batch = is_possible ? fnl_trace_vk_take_batch_ (gpu, queue) : FNL_TRACE_NULL_;
  if (!batch)
    {
      pthread_mutex_unlock (&gpu->lock);
      fnl_trace_problem (
          "untimed-batch",
          "A batch was not timed: it is for a device group, over 256 were in flight, or memory ran out.");
      return batch;
    }

  if (n_buffers > 0 && queue->timestamp_bits == 0 && fnl_trace_is_on (FNL_TRACE_KIND_GPU))
    fnl_trace_problem (
        "no-timestamps",
        "A queue has no timestamps, or is a transfer queue of a device without hostQueryReset.");

  batch->number = ++queue->n_submitted;
  batch->is_timed = n_buffers > 0 && queue->timestamp_bits > 0
                    && fnl_trace_vk_begin_brackets_ (gpu, queue, batch);
  return batch;
}

/* Releases the lock, and returns whether to submit our two command buffers around the game's. */
static inline bool
fnl_trace_vk_close_batch_ (FnlTraceVk *gpu, const FnlTraceVkQueue_ *queue, FnlTraceVkBatch_ *batch)
{
  batch->is_timed = batch->is_timed && fnl_trace_vk_end_brackets_ (queue, batch);
  pthread_mutex_unlock (&gpu->lock);
  batch->submit = fnl_trace_gpu_get_call_ ();
  return batch->is_timed;
}

/* Adds @batch to the pending list, or recycles it if the submit's @result is an error. If the
 * submit used the game's @fence, this submits the batch's own fence after it. */
static inline void
fnl_trace_vk_queue_batch_ (FnlTraceVk *gpu,
                           FnlTraceVkQueue_ *queue,
                           FnlTraceVkBatch_ *batch,
                           VkResult result,
                           VkFence fence)
{
  FnlTraceVkBatch_ **link = &queue->pending;

  /* Submit our fence separately, since a submit takes one fence and the game passed its own. If
   * that fails, the batch stays pending until fnl_trace_vk_free(). */
  if (result == VK_SUCCESS && fence
      && vkQueueSubmit (queue->handle, 0, FNL_TRACE_NULL_, batch->done) != VK_SUCCESS)
    fnl_trace_problem ("untimed-batch",
                       "A fence could not be submitted, so its queue is no longer timed.");

  pthread_mutex_lock (&gpu->lock);
  if (result != VK_SUCCESS)
    {
      fnl_trace_vk_settle_signals_ (gpu, batch, batch->submit.time);
      link = &queue->unused;
    }
  while (*link)
    link = &(*link)->next;
  *link = batch;
  pthread_mutex_unlock (&gpu->lock);
}

static inline VkResult
fnl_trace_vk_submit_one_ (FnlTraceVk *gpu,
                          FnlTraceVkQueue_ *queue,
                          VkSubmitInfo info,
                          VkFence fence)
{
  const VkTimelineSemaphoreSubmitInfo *values =
      FNL_TRACE_VK_FIND_ (VkTimelineSemaphoreSubmitInfo, &info, TIMELINE_SEMAPHORE_SUBMIT_INFO);
  uint32_t n_buffers = info.commandBufferCount;
  VkCommandBuffer *buffers = FNL_TRACE_NEW_ (VkCommandBuffer, n_buffers + 2);
  FnlTraceVkBatch_ *batch = fnl_trace_vk_open_batch_ (
      gpu, queue, n_buffers,
      buffers && !FNL_TRACE_VK_FIND_ (VkDeviceGroupSubmitInfo, &info, DEVICE_GROUP_SUBMIT_INFO));
  VkResult result;

  if (!batch || !buffers)
    {
      free (buffers);
      return vkQueueSubmit (queue->handle, 1, &info, fence);
    }

  for (uint32_t i = 0; values && i < info.waitSemaphoreCount && i < values->waitSemaphoreValueCount;
       i++)
    fnl_trace_vk_add_sync_ (gpu, batch, info.pWaitSemaphores[i], values->pWaitSemaphoreValues[i],
                            false);
  for (uint32_t i = 0;
       values && i < info.signalSemaphoreCount && i < values->signalSemaphoreValueCount; i++)
    fnl_trace_vk_add_sync_ (gpu, batch, info.pSignalSemaphores[i],
                            values->pSignalSemaphoreValues[i], true);
  for (uint32_t i = 0; batch->is_timed && i < n_buffers; i++)
    {
      buffers[i + 1] = info.pCommandBuffers[i];
      fnl_trace_vk_add_commands_ (gpu, queue, batch, buffers[i + 1]);
    }

  if (fnl_trace_vk_close_batch_ (gpu, queue, batch))
    {
      buffers[0] = batch->before;
      buffers[n_buffers + 1] = batch->after;
      info.commandBufferCount += 2;
      info.pCommandBuffers = buffers;
    }

  result = vkQueueSubmit (queue->handle, 1, &info, fence ? fence : batch->done);
  fnl_trace_vk_queue_batch_ (gpu, queue, batch, result, fence);
  free (buffers);
  return result;
}

static inline VkResult
fnl_trace_vk_submit_one2_ (FnlTraceVk *gpu,
                           FnlTraceVkQueue_ *queue,
                           VkSubmitInfo2 info,
                           VkFence fence)
{
  uint32_t n_buffers = info.commandBufferInfoCount;
  VkCommandBufferSubmitInfo *buffers = FNL_TRACE_NEW_ (VkCommandBufferSubmitInfo, n_buffers + 2);
  FnlTraceVkBatch_ *batch =
      fnl_trace_vk_open_batch_ (gpu, queue, n_buffers, buffers != FNL_TRACE_NULL_);
  VkResult result;

  if (!batch || !buffers)
    {
      free (buffers);
      return vkQueueSubmit2 (queue->handle, 1, &info, fence);
    }

  for (uint32_t i = 0; i < info.waitSemaphoreInfoCount; i++)
    fnl_trace_vk_add_sync_ (gpu, batch, info.pWaitSemaphoreInfos[i].semaphore,
                            info.pWaitSemaphoreInfos[i].value, false);
  for (uint32_t i = 0; i < info.signalSemaphoreInfoCount; i++)
    fnl_trace_vk_add_sync_ (gpu, batch, info.pSignalSemaphoreInfos[i].semaphore,
                            info.pSignalSemaphoreInfos[i].value, true);
  for (uint32_t i = 0; batch->is_timed && i < n_buffers; i++)
    {
      buffers[i + 1] = info.pCommandBufferInfos[i];
      fnl_trace_vk_add_commands_ (gpu, queue, batch, buffers[i + 1].commandBuffer);
    }

  if (fnl_trace_vk_close_batch_ (gpu, queue, batch))
    {
      buffers[0].sType = buffers[n_buffers + 1].sType =
          VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO;
      buffers[0].commandBuffer = batch->before;
      buffers[n_buffers + 1].commandBuffer = batch->after;
      info.commandBufferInfoCount += 2;
      info.pCommandBufferInfos = buffers;
    }

  result = vkQueueSubmit2 (queue->handle, 1, &info, fence ? fence : batch->done);
  fnl_trace_vk_queue_batch_ (gpu, queue, batch, result, fence);
  free (buffers);
  return result;
}

static inline VkResult
fnl_trace_vk_queue_submit (FnlTraceVk *gpu,
                           VkQueue queue,
                           uint32_t n_submits,
                           const VkSubmitInfo *submits,
                           VkFence fence)
{
  FnlTraceVkQueue_ *timed = fnl_trace_vk_start_submit_ (gpu, queue);
  VkResult result = VK_SUCCESS;

  if (!timed || n_submits == 0)
    return vkQueueSubmit (queue, n_submits, submits, fence);

  for (uint32_t i = 0; i < n_submits && result == VK_SUCCESS; i++)
    result = fnl_trace_vk_submit_one_ (gpu, timed, submits[i],
                                       i + 1 == n_submits ? fence : VK_NULL_HANDLE);
  return result;
}

static inline VkResult
fnl_trace_vk_queue_submit2 (FnlTraceVk *gpu,
                            VkQueue queue,
                            uint32_t n_submits,
                            const VkSubmitInfo2 *submits,
                            VkFence fence)
{
  FnlTraceVkQueue_ *timed = fnl_trace_vk_start_submit_ (gpu, queue);
  VkResult result = VK_SUCCESS;

  if (!timed || n_submits == 0)
    return vkQueueSubmit2 (queue, n_submits, submits, fence);

  for (uint32_t i = 0; i < n_submits && result == VK_SUCCESS; i++)
    result = fnl_trace_vk_submit_one2_ (gpu, timed, submits[i],
                                        i + 1 == n_submits ? fence : VK_NULL_HANDLE);
  return result;
}
