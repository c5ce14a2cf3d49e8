/* Sparse binds and queue labels. They have no commands to time, but each is queued as an empty
 * batch, so that the collector reports it in order with the queue's submits. */

#include "config.h"

#include "fnl-vk-present.h"
#include "fnl-vk-queue.h"

static FnlVkBatch *
begin_untimed_call (FnlVkQueue *queue)
{
  FnlVkBatch *batch = NULL;

  if (queue == NULL)
    return NULL;

  if (!queue->device->stopped && fnl_vk_queue_is_wanted (queue))
    batch = fnl_vk_queue_take_batch (queue);

  if (batch != NULL)
    batch->call = fnl_trace_gpu_get_call_ ();
  else
    queue->has_gap = true;

  return batch;
}

static void
end_untimed_call (FnlVkBatch *batch)
{
  FnlVkBatchList list = STAILQ_HEAD_INITIALIZER (list);

  STAILQ_INSERT_TAIL (&list, batch, link);
  fnl_vk_queue_add_pending (batch->queue, &list);
}

static VkResult
bind_sparse (VkQueue handle, uint32_t count, const VkBindSparseInfo *infos, VkFence fence)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);
  FnlVkQueue *queue = fnl_vk_queue_get (device, handle);
  FNL_TRACE_SCOPE ("vkQueueBindSparse");
  FNL_VK_LOCK_QUEUE (queue);
  FnlVkBatch *batch = begin_untimed_call (queue);

  if (batch != NULL)
    {
      for (const VkBindSparseInfo *info = infos; info != NULL && info < infos + count; info++)
        {
          fnl_vk_batch_add_semaphores (batch, info->pNext, false, info->waitSemaphoreCount,
                                       info->pWaitSemaphores);
          fnl_vk_batch_add_semaphores (batch, info->pNext, true, info->signalSemaphoreCount,
                                       info->pSignalSemaphores);
        }
      fnl_vk_batch_add_sync (batch, VK_OBJECT_TYPE_FENCE, FNL_VK_KEY (fence), true, 0);
      end_untimed_call (batch);
    }

  return fnl_vk_device_check (device, device->vk.QueueBindSparse (handle, count, infos, fence));
}

FNL_VK_DEFINE_SUBMIT (QueueBindSparse, VkBindSparseInfo, bind_sparse)

static void
mark_queue_label (FnlVkDevice *device, VkQueue handle, FnlVkEventType type, const char *name)
{
  FnlVkQueue *queue = fnl_vk_queue_get (device, handle);
  FNL_VK_LOCK_QUEUE (queue);
  FnlVkBatch *batch = begin_untimed_call (queue);

  if (batch == NULL)
    return;

  batch->labels = fnl_vk_command_log_new (device);
  if (batch->labels != NULL)
    fnl_vk_command_log_add (batch->labels, (FnlVkEvent){ type, FNL_VK_SPAN_QUEUE_LABEL }, name);
  end_untimed_call (batch);
}

VKAPI_ATTR void VKAPI_CALL
fnl_vk_QueueBeginDebugUtilsLabelEXT (VkQueue handle, const VkDebugUtilsLabelEXT *label)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);

  mark_queue_label (device, handle, FNL_VK_EVENT_BEGIN, fnl_vk_get_label_name (label->pLabelName));
  if (device->vk.QueueBeginDebugUtilsLabelEXT != NULL)
    device->vk.QueueBeginDebugUtilsLabelEXT (handle, label);
}

VKAPI_ATTR void VKAPI_CALL
fnl_vk_QueueEndDebugUtilsLabelEXT (VkQueue handle)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);

  mark_queue_label (device, handle, FNL_VK_EVENT_END, NULL);
  if (device->vk.QueueEndDebugUtilsLabelEXT != NULL)
    device->vk.QueueEndDebugUtilsLabelEXT (handle);
}
