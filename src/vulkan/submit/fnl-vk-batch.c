#include "config.h"

#include "commands/fnl-vk-commands.h"
#include "fnl-vk-queue.h"

#include <stdlib.h>

FnlVkBatch *
fnl_vk_batch_new (FnlVkQueue *queue)
{
  FnlVkBatch *self = malloc (sizeof *self);

  if (self != NULL)
    *self =
        (FnlVkBatch){ .queue = queue,
                      .timestamps = { queue->device, .is_on_host = queue->device->reads_on_host } };

  return self;
}

void
fnl_vk_batch_empty (FnlVkBatch *self)
{
  FNL_VK_FOREACH (execution, &self->executions)
    {
      fnl_vk_execution_end (execution);
      fnl_vk_command_log_unref (execution->log);
    }
  fnl_vk_queries_release (&self->timestamps);
  fnl_vk_command_log_unref (self->labels);

  self->syncs.length = self->executions.length = self->handles.length = self->infos.length = 0;
  self->n_own_in_use = 0;
  self->ring_end = 0;
  self->follows_gap = self->lacks_buffers = self->is_timed = false;
  self->labels = NULL;
  self->done = VK_NULL_HANDLE;
}

/* The layer's command buffers in the batch are freed later, with the queue's command pool. */
void
fnl_vk_batch_free (FnlVkBatch *self)
{
  FnlVkDevice *device = self->queue->device;

  fnl_vk_batch_empty (self);
  fnl_vk_queries_clear (&self->timestamps);
  device->vk.DestroyFence (device->handle, self->fence, NULL);
  free (self->syncs.items);
  free (self->executions.items);
  free (self->handles.items);
  free (self->infos.items);
  free (self->own_buffers.items);
  free (self);
}

void
fnl_vk_batch_add_sync (FnlVkBatch *self,
                       VkObjectType type,
                       uint64_t key,
                       bool is_signal,
                       uint64_t value)
{
  FnlVkSyncPoint point;

  if (!fnl_vk_queue_is_wanted (self->queue))
    return;

  point = fnl_vk_sync_note (self->queue->device, type, key, is_signal, value);
  if (point.fence != 0 && !fnl_vk_array_append (&self->syncs, point))
    fnl_vk_report_problem (FNL_VK_PROBLEM_NO_RESOURCES);
}

void
fnl_vk_batch_add_semaphores (FnlVkBatch *self,
                             const void *chain,
                             bool is_signal,
                             uint32_t count,
                             const VkSemaphore *semaphores)
{
  const VkTimelineSemaphoreSubmitInfo *timeline =
      fnl_vk_chain_find (chain, VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO);
  const uint64_t *values = NULL;

  if (timeline != NULL
      && (is_signal ? timeline->signalSemaphoreValueCount : timeline->waitSemaphoreValueCount)
             == count)
    values = is_signal ? timeline->pSignalSemaphoreValues : timeline->pWaitSemaphoreValues;

  for (uint32_t i = 0; i < count; i++)
    fnl_vk_batch_add_sync (self, VK_OBJECT_TYPE_SEMAPHORE, FNL_VK_KEY (semaphores[i]), is_signal,
                           values != NULL ? values[i] : 0);
}

static bool
add_execution (FnlVkBatch *self, FnlVkCommandLog *log, VkCommandBuffer primary)
{
  if (!fnl_vk_array_append (&self->executions,
                            (FnlVkExecution){ fnl_vk_command_log_ref (log), primary }))
    return false;

  FNL_VK_FOREACH (secondary, &log->secondaries)
    if (!add_execution (self, *secondary, VK_NULL_HANDLE))
      return false;

  return true;
}

void
fnl_vk_batch_add_commands (FnlVkBatch *self, VkCommandBuffer handle)
{
  const FnlVkCommands *commands = fnl_vk_commands_get (self->queue->device, handle);

  if (commands == NULL || !add_execution (self, commands->log, handle))
    self->lacks_buffers = true;
}

bool
fnl_vk_batch_prepare_fence (FnlVkBatch *self)
{
  const VkFenceCreateInfo info = { VK_STRUCTURE_TYPE_FENCE_CREATE_INFO };
  const FnlVkDevice *device = self->queue->device;
  VkFence created;

  if (self->fence != VK_NULL_HANDLE)
    return device->vk.ResetFences (device->handle, 1, &self->fence) == VK_SUCCESS;

  if (device->vk.CreateFence (device->handle, &info, NULL, &created) == VK_SUCCESS)
    self->fence = created;

  return self->fence != VK_NULL_HANDLE;
}

void
fnl_vk_batch_fetch (FnlVkBatch *self)
{
  if (self->is_timed)
    fnl_vk_queries_read_on_host (&self->timestamps, self->place.mapped + self->place.offset);
  FNL_VK_FOREACH (execution, &self->executions)
    fnl_vk_execution_end (execution);

  if (self->is_timed
      && (*self->edges[FNL_VK_EDGE_START] == 0 || *self->edges[FNL_VK_EDGE_END] == 0))
    {
      fnl_vk_report_problem (FNL_VK_PROBLEM_NO_TIMESTAMPS);
      self->is_timed = false;
    }
}
