/* Hooks vkQueueSubmit and vkQueueSubmit2, and hands their batches to the collector. */

#include "config.h"

#include "commands/fnl-vk-commands.h"
#include "fnl-vk-present.h"
#include "fnl-vk-queue.h"

/* One call of vkQueueSubmit. It has a FnlVkBatch for each VkSubmitInfo, and always at least one. */
typedef struct
{
  FnlVkQueue *queue;
  FnlVkBatchList batches;
  FnlVkBatch *last;
  VkFence game_fence;
} Call;

static void
abandon (Call *call)
{
  FnlVkBatch *batch;

  while ((batch = STAILQ_FIRST (&call->batches)) != NULL)
    {
      STAILQ_REMOVE_HEAD (&call->batches, link);
      fnl_vk_queue_return_batch (call->queue, batch);
    }
  call->queue->has_gap = true;
}

/* Returns false if the submit is to be passed to the driver unchanged. */
static bool
begin_call (Call *call, FnlVkQueue *queue, bool has_queries, uint32_t n_batches, VkFence game_fence)
{
  FnlTraceGpuSubmit now;

  *call = (Call){ queue, STAILQ_HEAD_INITIALIZER (call->batches), .game_fence = game_fence };
  if (queue->device->stopped || !(has_queries || fnl_vk_queue_is_wanted (queue)))
    {
      abandon (call);
      return false;
    }

  now = fnl_trace_gpu_get_call_ ();
  for (uint32_t i = 0; i == 0 || i < n_batches; i++)
    {
      call->last = fnl_vk_queue_take_batch (queue);
      if (call->last == NULL)
        {
          abandon (call);
          return false;
        }

      call->last->call = now;
      STAILQ_INSERT_TAIL (&call->batches, call->last, link);
    }

  if (fnl_vk_batch_prepare_fence (call->last))
    return true;

  abandon (call);

  return false;
}

/* Returns the fence to submit with: the game's, or the layer's if the game passed none. */
static VkFence
choose_fence (Call *call)
{
  if (call->game_fence == VK_NULL_HANDLE)
    return call->last->fence;

  fnl_vk_batch_add_sync (call->last, VK_OBJECT_TYPE_FENCE, FNL_VK_KEY (call->game_fence), true, 0);

  return call->game_fence;
}

static VkResult
end_call (Call *call, VkResult result)
{
  FnlVkDevice *device = call->queue->device;
  FnlVkBatch *batch;

  if (result != VK_SUCCESS && result != VK_ERROR_DEVICE_LOST)
    {
      abandon (call);
      return result;
    }

  /* A submit takes only one fence, so if the game passed one, the layer's follows in an empty
   * submit. If that fails, stop tracing: nothing tells when the layer's buffers are free again. */
  if (result == VK_SUCCESS && call->game_fence != VK_NULL_HANDLE
      && fnl_vk_device_check (
             device, device->vk.QueueSubmit (call->queue->handle, 0, NULL, call->last->fence))
             != VK_SUCCESS
      && !atomic_exchange (&device->stopped, true))
    fnl_vk_report_problem (FNL_VK_PROBLEM_NO_RESOURCES);

  STAILQ_FOREACH (batch, &call->batches, link)
    batch->done = call->last->fence;
  fnl_vk_queue_add_pending (call->queue, &call->batches);

  return fnl_vk_device_check (device, result);
}

/* Counts a submit of the buffer, and returns whether it has queries of the layer's. */
static bool
note_buffer (FnlVkDevice *device, VkCommandBuffer handle)
{
  const FnlVkCommands *commands = fnl_vk_commands_get (device, handle);

  if (commands == NULL)
    return false;

  fnl_vk_command_log_count_submit (commands->log);

  return fnl_vk_command_log_has_queries (commands->log);
}

/* VkDeviceGroupSubmitInfo needs a mask for each command buffer, so adding buffers would make it
 * invalid. With one GPU it has no effect, so remove it. Returns false if that is not possible. */
static bool
remove_group_masks (const FnlVkDevice *device, VkSubmitInfo *info, FnlVkChainCopies *copies)
{
  const VkStructureType type = VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO;
  VkBaseOutStructure **link;

  if (device->is_group || fnl_vk_chain_find (info->pNext, type) == NULL)
    return true;

  link = fnl_vk_chain_edit (copies, &info->pNext, type);
  if (link != NULL)
    *link = (*link)->pNext;

  return link != NULL;
}

static VkSubmitInfo
bracket_submit (FnlVkBatch *batch, VkSubmitInfo info, FnlVkChainCopies *copies)
{
  const VkProtectedSubmitInfo *protection =
      fnl_vk_chain_find (info.pNext, VK_STRUCTURE_TYPE_PROTECTED_SUBMIT_INFO);

  fnl_vk_batch_add_semaphores (batch, info.pNext, false, info.waitSemaphoreCount,
                               info.pWaitSemaphores);
  fnl_vk_batch_add_semaphores (batch, info.pNext, true, info.signalSemaphoreCount,
                               info.pSignalSemaphores);
  for (uint32_t i = 0; i < info.commandBufferCount; i++)
    fnl_vk_batch_add_commands (batch, info.pCommandBuffers[i]);

  if (protection != NULL && protection->protectedSubmit)
    fnl_vk_report_problem (FNL_VK_PROBLEM_PROTECTED_WORK);
  else if (!remove_group_masks (batch->queue->device, &info, copies))
    fnl_vk_report_problem (FNL_VK_PROBLEM_UNTIMED_BATCH);
  else if (fnl_vk_batch_add_brackets (batch))
    {
      info.commandBufferCount = batch->handles.length;
      info.pCommandBuffers = batch->handles.items;
    }

  return info;
}

static VkResult
submit (VkQueue handle, uint32_t count, const VkSubmitInfo *infos, VkFence fence)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);
  FnlVkQueue *queue = fnl_vk_queue_get (device, handle);
  bool any_queries = false;
  FnlVkBatch *batch;
  Call call;
  FNL_TRACE_SCOPE ("vkQueueSubmit");
  FNL_VK_LOCK_QUEUE (queue);

  for (uint32_t i = 0; i < count; i++)
    for (uint32_t k = 0; k < infos[i].commandBufferCount; k++)
      any_queries |= note_buffer (device, infos[i].pCommandBuffers[k]);

  if (queue == NULL || !fnl_vk_array_reserve (&queue->submits, count)
      || !begin_call (&call, queue, any_queries, count, fence))
    return fnl_vk_device_check (device, device->vk.QueueSubmit (handle, count, infos, fence));

  queue->copies.used = 0;
  batch = STAILQ_FIRST (&call.batches);
  for (uint32_t i = 0; i < count; i++, batch = STAILQ_NEXT (batch, link))
    queue->submits.items[i] = bracket_submit (batch, infos[i], &queue->copies);

  return end_call (
      &call, device->vk.QueueSubmit (handle, count, queue->submits.items, choose_fence (&call)));
}

static void
add_semaphore_infos (FnlVkBatch *batch,
                     bool is_signal,
                     uint32_t count,
                     const VkSemaphoreSubmitInfo *infos)
{
  for (uint32_t i = 0; i < count; i++)
    fnl_vk_batch_add_sync (batch, VK_OBJECT_TYPE_SEMAPHORE, FNL_VK_KEY (infos[i].semaphore),
                           is_signal, infos[i].value);
}

static VkSubmitInfo2
bracket_submit2 (FnlVkBatch *batch, VkSubmitInfo2 info)
{
  uint32_t next = 0;

  add_semaphore_infos (batch, false, info.waitSemaphoreInfoCount, info.pWaitSemaphoreInfos);
  add_semaphore_infos (batch, true, info.signalSemaphoreInfoCount, info.pSignalSemaphoreInfos);
  for (uint32_t i = 0; i < info.commandBufferInfoCount; i++)
    fnl_vk_batch_add_commands (batch, info.pCommandBufferInfos[i].commandBuffer);

  if (info.flags & VK_SUBMIT_PROTECTED_BIT)
    {
      fnl_vk_report_problem (FNL_VK_PROBLEM_PROTECTED_WORK);
      return info;
    }

  if (!fnl_vk_batch_add_brackets (batch)
      || !fnl_vk_array_reserve (&batch->infos, batch->handles.length))
    {
      batch->is_timed = false;
      return info;
    }

  FNL_VK_FOREACH (handle, &batch->handles)
    if (next < info.commandBufferInfoCount
        && *handle == info.pCommandBufferInfos[next].commandBuffer)
      fnl_vk_array_put (&batch->infos, info.pCommandBufferInfos[next++]);
    else
      fnl_vk_array_put (&batch->infos,
                        (VkCommandBufferSubmitInfo){ VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO,
                                                     NULL, *handle });

  info.commandBufferInfoCount = batch->infos.length;
  info.pCommandBufferInfos = batch->infos.items;

  return info;
}

static VkResult
submit2 (VkQueue handle, uint32_t count, const VkSubmitInfo2 *infos, VkFence fence)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);
  FnlVkQueue *queue = fnl_vk_queue_get (device, handle);
  bool any_queries = false;
  FnlVkBatch *batch;
  Call call;
  FNL_TRACE_SCOPE ("vkQueueSubmit2");
  FNL_VK_LOCK_QUEUE (queue);

  for (uint32_t i = 0; i < count; i++)
    for (uint32_t k = 0; k < infos[i].commandBufferInfoCount; k++)
      any_queries |= note_buffer (device, infos[i].pCommandBufferInfos[k].commandBuffer);

  if (queue == NULL || !fnl_vk_array_reserve (&queue->submits2, count)
      || !begin_call (&call, queue, any_queries, count, fence))
    return fnl_vk_device_check (device, device->vk.QueueSubmit2 (handle, count, infos, fence));

  batch = STAILQ_FIRST (&call.batches);
  for (uint32_t i = 0; i < count; i++, batch = STAILQ_NEXT (batch, link))
    queue->submits2.items[i] = bracket_submit2 (batch, infos[i]);

  return end_call (
      &call, device->vk.QueueSubmit2 (handle, count, queue->submits2.items, choose_fence (&call)));
}

FNL_VK_DEFINE_SUBMIT (QueueSubmit, VkSubmitInfo, submit)
FNL_VK_DEFINE_SUBMIT (QueueSubmit2, VkSubmitInfo2, submit2)
