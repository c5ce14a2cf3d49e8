#include "config.h"

#include "fnl-vk-commands.h"
#include "fnl-vk-queue.h"

#include <stdlib.h>

FnlVkBatch *
fnl_vk_batch_new (FnlVkQueue *queue)
{
  FnlVkBatch *self = calloc (1, sizeof *self);

  if (self != NULL)
    self->queue = queue;

  return self;
}

void
fnl_vk_batch_empty (FnlVkBatch *self)
{
  FNL_VK_FOREACH (execution, &self->executions)
    fnl_vk_recording_unref (execution->recording);
  fnl_vk_recording_unref (self->labels);

  self->syncs.length = self->executions.length = self->handles.length = self->infos.length = 0;
  self->n_own_in_use = 0;
  self->follows_gap = self->lacks_buffers = self->is_timed = false;
  self->labels = NULL;
  self->done = VK_NULL_HANDLE;
}

/* Its command buffers go with the queue's pool. */
void
fnl_vk_batch_free (FnlVkBatch *self)
{
  FnlVkDevice *device = self->queue->device;

  fnl_vk_batch_empty (self);
  fnl_vk_queries_clear (&self->timestamps, device);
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
                       FnlVkObjectKind kind,
                       uint64_t key,
                       bool is_signal,
                       uint64_t value)
{
  FnlVkSyncPoint point;

  if (!fnl_vk_queue_is_wanted (self->queue))
    return;

  point = fnl_vk_sync_note (self->queue->device, kind, key, is_signal, value);
  if (point.fence != 0 && !fnl_vk_array_append (&self->syncs, point))
    fnl_vk_report_problem (FNL_VK_PROBLEM_NO_RESOURCES);
}

static bool
add_execution (FnlVkBatch *self, FnlVkRecording *recording, VkCommandBuffer primary)
{
  if (!fnl_vk_array_append (&self->executions,
                            (FnlVkExecution){ fnl_vk_recording_ref (recording), primary }))
    return false;

  FNL_VK_FOREACH (secondary, &recording->secondaries)
    if (!add_execution (self, *secondary, VK_NULL_HANDLE))
      return false;

  return true;
}

void
fnl_vk_batch_add_commands (FnlVkBatch *self, VkCommandBuffer handle)
{
  const FnlVkCommands *commands = fnl_vk_commands_get (self->queue->device, handle);

  if (commands == NULL || !add_execution (self, commands->recording, handle))
    self->lacks_buffers = true;
}

static FnlVkResultPlace
get_place (const FnlVkBatch *self, size_t offset)
{
  return (FnlVkResultPlace){ self->queue->ring.buffer, self->queue->ring.mapped, offset };
}

static bool
place_results (FnlVkBatch *self)
{
  size_t size = fnl_vk_queries_get_size (&self->timestamps);

  FNL_VK_FOREACH (execution, &self->executions)
    {
      execution->offset = size;
      size += fnl_vk_queries_get_size (&execution->recording->timestamps)
              + fnl_vk_queries_get_size (&execution->recording->statistics);
    }

  if (!fnl_vk_ring_take (&self->queue->ring, size, &self->offset, &self->ring_end))
    {
      fnl_vk_report_problem (FNL_VK_PROBLEM_NO_RESOURCES);
      return false;
    }

  FNL_VK_FOREACH (execution, &self->executions)
    execution->offset += self->offset;

  return true;
}

/* Begins a buffer of the layer's, as the next of `handles`. Null on failure. */
static VkCommandBuffer
begin_own_buffer (FnlVkBatch *self)
{
  const VkCommandBufferBeginInfo begin = { VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                           .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT };
  const VkCommandBufferAllocateInfo info = { VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                             .commandPool = self->queue->pool,
                                             .commandBufferCount = 1 };
  const FnlVkDevice *device = self->queue->device;
  VkCommandBuffer commands;

  if (self->n_own_in_use == self->own_buffers.length)
    {
      if (!fnl_vk_array_reserve (&self->own_buffers, 1)
          || device->vk.AllocateCommandBuffers (device->handle, &info, &commands) != VK_SUCCESS
          || device->set_loader_data (device->handle, commands) != VK_SUCCESS)
        return VK_NULL_HANDLE;
      fnl_vk_array_put (&self->own_buffers, commands);
    }

  commands = self->own_buffers.items[self->n_own_in_use++];
  if (!fnl_vk_array_append (&self->handles, commands)
      || device->vk.BeginCommandBuffer (commands, &begin) != VK_SUCCESS)
    return VK_NULL_HANDLE;

  return commands;
}

static void
add_barrier (const FnlVkDevice *device,
             VkCommandBuffer commands,
             VkPipelineStageFlags from,
             VkPipelineStageFlags to,
             VkAccessFlags access)
{
  const VkMemoryBarrier barrier = { VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL,
                                    VK_ACCESS_TRANSFER_WRITE_BIT, access };

  device->vk.CmdPipelineBarrier (commands, from, to, 0, 1, &barrier, 0, NULL, 0, NULL);
}

static void
reset_queries (const FnlVkBatch *self, VkCommandBuffer commands, uint32_t first, uint32_t end)
{
  for (uint32_t i = first; i < end; i++)
    {
      fnl_vk_queries_reset (&self->executions.items[i].recording->timestamps, self->queue->device,
                            commands);
      fnl_vk_queries_reset (&self->executions.items[i].recording->statistics, self->queue->device,
                            commands);
    }
}

static bool
copy_results (const FnlVkBatch *self, VkCommandBuffer commands, uint32_t first, uint32_t end)
{
  const FnlVkDevice *device = self->queue->device;

  /* Some drivers copy stale values without this. */
  if (commands != VK_NULL_HANDLE)
    add_barrier (device, commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                 VK_PIPELINE_STAGE_TRANSFER_BIT,
                 VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT);

  for (uint32_t i = first; i < end; i++)
    {
      const FnlVkRecording *recording = self->executions.items[i].recording;
      size_t offset = self->executions.items[i].offset;

      if (!fnl_vk_queries_copy (&recording->timestamps, device, commands, get_place (self, offset))
          || !fnl_vk_queries_copy (
              &recording->statistics, device, commands,
              get_place (self, offset + fnl_vk_queries_get_size (&recording->timestamps))))
        return false;
    }

  return true;
}

/* Where a buffer runs again, so that its queries must be copied and reset first. */
static uint32_t
find_repeat (const FnlVkBatch *self, uint32_t first)
{
  const FnlVkExecution *executions = self->executions.items;

  for (uint32_t i = first + 1; i < self->executions.length; i++)
    if (executions[i].primary != VK_NULL_HANDLE
        && (executions[i].recording->usage & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT)
        && !executions[i - 1].recording->ends_suspended)
      for (uint32_t earlier = first; earlier < i; earlier++)
        if (executions[earlier].recording == executions[i].recording)
          return i;

  return self->executions.length;
}

static void
write_timestamp (const FnlVkBatch *self, VkCommandBuffer commands, uint32_t index)
{
  const FnlVkQueryRange *own = self->timestamps.chunks.items;

  self->queue->device->vk.CmdWriteTimestamp (commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
                                             own->pool, own->first + index);
}

/* Records a buffer between the executions from @first up to @middle and those from there up to
 * @end. */
static bool
record_own_buffer (FnlVkBatch *self, uint32_t first, uint32_t middle, uint32_t end, bool is_last)
{
  const FnlVkDevice *device = self->queue->device;
  bool is_first = self->handles.length == 0;
  VkCommandBuffer commands = begin_own_buffer (self);
  bool on_queue = self->queue->family->timing == FNL_VK_TIMING_ON_QUEUE;
  bool copies = on_queue && self->is_timed;

  if (commands == VK_NULL_HANDLE)
    return false;

  if (is_last)
    write_timestamp (self, commands, 1);
  if (copies && !is_first)
    copy_results (self, commands, first, middle);
  if (copies && is_last)
    {
      fnl_vk_queries_copy (&self->timestamps, device, commands, get_place (self, self->offset));
      add_barrier (device, commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT,
                   VK_ACCESS_HOST_READ_BIT);
    }

  reset_queries (self, on_queue ? commands : VK_NULL_HANDLE, middle, end);
  if (is_first)
    {
      fnl_vk_queries_reset (&self->timestamps, device, on_queue ? commands : VK_NULL_HANDLE);
      write_timestamp (self, commands, 0);
    }

  return device->vk.EndCommandBuffer (commands) == VK_SUCCESS;
}

static bool
interleave (FnlVkBatch *self)
{
  uint32_t first = 0, middle = 0;

  do
    {
      uint32_t end = find_repeat (self, middle);

      if (!record_own_buffer (self, first, middle, end, false))
        return false;

      for (uint32_t i = middle; i < end; i++)
        if (self->executions.items[i].primary != VK_NULL_HANDLE
            && !fnl_vk_array_append (&self->handles, self->executions.items[i].primary))
          return false;

      first = middle;
      middle = end;
    }
  while (middle < self->executions.length);

  return record_own_buffer (self, first, middle, middle, true);
}

static bool
take_own_timestamps (FnlVkBatch *self)
{
  FnlVkQueryRange range;

  while (self->timestamps.n_results < 2)
    if (fnl_vk_queries_take (&self->timestamps, self->queue->device, 1, &range) == FNL_VK_NO_RESULT)
      return false;

  return true;
}

bool
fnl_vk_batch_wrap (FnlVkBatch *self)
{
  FnlVkQueue *queue = self->queue;
  bool is_wanted = fnl_vk_queue_is_wanted (queue);

  if (queue->family->timing == FNL_VK_TIMING_NONE)
    {
      fnl_vk_report_problem (queue->device->is_group ? FNL_VK_PROBLEM_DEVICE_GROUP
                                                     : FNL_VK_PROBLEM_NO_TIMESTAMPS);
      return false;
    }

  /* Without a listener, or room for the results, the queries in the buffers are still reset. */
  if (!self->lacks_buffers && fnl_vk_queue_prepare (queue) && take_own_timestamps (self))
    {
      self->is_timed = is_wanted && place_results (self);
      self->wants_statistics = fnl_trace_is_on (FNL_TRACE_KIND_GPU_STATISTICS);
      if (interleave (self))
        return true;
    }

  fnl_vk_report_problem (FNL_VK_PROBLEM_NO_RESOURCES);
  self->is_timed = false;

  return false;
}

VkFence
fnl_vk_batch_prepare_fence (FnlVkBatch *self)
{
  const VkFenceCreateInfo info = { VK_STRUCTURE_TYPE_FENCE_CREATE_INFO };
  const FnlVkDevice *device = self->queue->device;
  VkFence created;

  if (self->fence != VK_NULL_HANDLE)
    return device->vk.ResetFences (device->handle, 1, &self->fence) == VK_SUCCESS ? self->fence
                                                                                  : VK_NULL_HANDLE;

  if (device->vk.CreateFence (device->handle, &info, NULL, &created) == VK_SUCCESS)
    self->fence = created;

  return self->fence;
}

void
fnl_vk_batch_fetch (FnlVkBatch *self)
{
  if (self->is_timed && self->queue->family->timing == FNL_VK_TIMING_ON_HOST)
    self->is_timed = fnl_vk_queries_copy (&self->timestamps, self->queue->device, VK_NULL_HANDLE,
                                          get_place (self, self->offset))
                     && copy_results (self, VK_NULL_HANDLE, 0, self->executions.length);
}
