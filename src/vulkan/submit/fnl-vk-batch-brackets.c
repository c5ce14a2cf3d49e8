/* Adds the layer's own command buffers, called *brackets*, before and after the game's in a batch.
 *
 * The opening bracket resets the queries that the host cannot, and the closing one copies their
 * results into the queue's ring buffer. They also write the batch's start and end timestamps,
 * unless the game's buffers already have one there. A bracket with nothing to do is left out. */

#include "config.h"

#include "fnl-vk-queue.h"
#include "fnl-vk-quirks.h"

static const FnlVkExecution *
get_outermost (const FnlVkBatch *self, FnlVkEdge edge)
{
  const FnlVkExecution *found = NULL;

  FNL_VK_FOREACH (execution, &self->executions)
    if (execution->primary != VK_NULL_HANDLE && (found == NULL || edge == FNL_VK_EDGE_END))
      found = execution;

  return found;
}

static bool
place_results (FnlVkBatch *self)
{
  FnlVkRing *ring = &self->queue->ring;
  FnlVkResultPlace place = { ring->buffer, ring->mapped };
  size_t size = sizeof (uint64_t[FNL_VK_N_EDGES]);

  FNL_VK_FOREACH (execution, &self->executions)
    {
      execution->is_counted = self->wants_statistics && execution->log->is_counted;
      size +=
          fnl_vk_execution_get_size (execution) + (execution->log->is_idle ? sizeof (uint64_t) : 0);
    }

  if (!fnl_vk_ring_take (ring, size, &place.offset, &self->ring_end))
    {
      fnl_vk_report_problem (FNL_VK_PROBLEM_NO_RESOURCES);
      return false;
    }

  FNL_VK_FOREACH (execution, &self->executions)
    {
      execution->place = place;
      place.offset += fnl_vk_execution_get_size (execution);
    }
  self->place = place;

  return true;
}

/* Begins one of the layer's command buffers and appends it to `handles`. Null on failure. */
static VkCommandBuffer
begin_own_buffer (FnlVkBatch *self)
{
  const VkCommandBufferBeginInfo begin = { VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                           .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT };
  const FnlVkDevice *device = self->queue->device;
  VkCommandBuffer commands;

  if (self->n_own_in_use == self->own_buffers.length)
    {
      if (!fnl_vk_array_reserve (&self->own_buffers, 1)
          || !fnl_vk_device_allocate_commands (device, self->queue->pool,
                                               VK_COMMAND_BUFFER_LEVEL_PRIMARY, &commands))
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

/* Whether the command buffer at @index has timestamps and also runs in [@first, @end), where it
 * writes the same queries. */
static bool
also_runs (const FnlVkBatch *self, uint32_t index, uint32_t first, uint32_t end)
{
  const FnlVkCommandLog *log = self->executions.items[index].log;

  if (fnl_vk_command_log_is_simultaneous (log) && log->timestamps.n_results > 0)
    for (uint32_t i = first; i < end; i++)
      if (self->executions.items[i].log == log)
        return true;

  return false;
}

/* Returns the index of the next primary that would overwrite the queries of the buffers from @first
 * on, so that their results can be copied before it runs. If none, returns the buffer count. */
static uint32_t
find_repeat (const FnlVkBatch *self, uint32_t first)
{
  const FnlVkExecution *executions = self->executions.items;
  uint32_t boundary = first;
  bool is_suspended = false;

  for (uint32_t i = first; i < self->executions.length; i++)
    {
      if (executions[i].primary != VK_NULL_HANDLE)
        {
          if (!is_suspended)
            boundary = i;
          if (!executions[i].log->is_idle)
            is_suspended = executions[i].log->ends_suspended;
        }

      if (also_runs (self, i, first, boundary))
        return boundary;
    }

  return self->executions.length;
}

/* Allocates a timestamp @query of the batch's own. Returns where its result will be, or NULL. */
static const uint64_t *
take_timestamp (FnlVkBatch *self, FnlVkQueryRange *query)
{
  uint32_t result = fnl_vk_queries_take (&self->timestamps, 1, query);

  return result != FNL_VK_NO_RESULT
             ? (const uint64_t *) (self->place.mapped + self->place.offset) + result
             : NULL;
}

/* Chooses the timestamp for the batch's start or end: one that the game's buffer has at that @edge,
 * or else a new @query. A batch without commands uses one timestamp for both. */
static bool
place_edge (FnlVkBatch *self, FnlVkEdge edge, FnlVkQueryRange *query)
{
  const FnlVkExecution *outermost = get_outermost (self, edge);

  if (outermost != NULL)
    self->edges[edge] =
        fnl_vk_execution_get_ticks (outermost, fnl_vk_command_log_get_edge (outermost->log, edge));
  else
    self->edges[edge] = edge == FNL_VK_EDGE_END ? self->edges[FNL_VK_EDGE_START] : NULL;

  if (self->edges[edge] == NULL)
    self->edges[edge] = take_timestamp (self, query);

  return self->edges[edge] != NULL;
}

/* A buffer with only labels holds no timestamp, so allocate one to be written before it. The
 * batch's first and last buffers need none, since they use the batch's start and end. */
static void
place_idle_stamps (FnlVkBatch *self)
{
  const FnlVkExecution *last = get_outermost (self, FNL_VK_EDGE_END);
  bool is_suspended = false;

  FNL_VK_FOREACH (execution, &self->executions)
    {
      const FnlVkCommandLog *log = execution->log;

      if (execution->primary == VK_NULL_HANDLE)
        continue;

      if (!log->is_idle)
        is_suspended = log->ends_suspended;
      else if (!is_suspended && log->events.length > 0 && execution != self->executions.items
               && execution != last)
        execution->idle_ticks = take_timestamp (self, &execution->idle_query);
    }
}

static void
write_timestamp (const FnlVkDevice *device, VkCommandBuffer commands, FnlVkQueryRange query)
{
  if (query.count > 0)
    device->vk.CmdWriteTimestamp (commands, fnl_vk_quirks_get_stamp_stage (device), query.pool,
                                  query.first);
}

/* A range of indices into a batch's `executions`: command buffers whose queries are reset before
 * the first of them runs, and copied after the last. */
typedef struct
{
  uint32_t first, end;
} Part;

static bool
any_in_part (const FnlVkBatch *self, Part part, bool (*predicate) (const FnlVkExecution *))
{
  for (uint32_t i = part.first; i < part.end; i++)
    if (predicate (&self->executions.items[i]))
      return true;

  return false;
}

static bool
open_part (FnlVkBatch *self, Part part, FnlVkQueryRange start_stamp)
{
  const FnlVkDevice *device = self->queue->device;
  bool is_first = part.first == 0;
  VkCommandBuffer own;

  if (!(is_first && (start_stamp.count > 0 || fnl_vk_queries_need_commands (&self->timestamps)))
      && !any_in_part (self, part, fnl_vk_execution_needs_reset))
    return true;

  own = begin_own_buffer (self);
  if (own == VK_NULL_HANDLE)
    return false;

  for (uint32_t i = part.first; i < part.end; i++)
    fnl_vk_execution_record_reset (&self->executions.items[i], own);
  if (is_first)
    {
      fnl_vk_queries_record_reset (&self->timestamps, own);
      write_timestamp (device, own, start_stamp);
    }

  return device->vk.EndCommandBuffer (own) == VK_SUCCESS;
}

static void
copy_results (FnlVkBatch *self, Part part, VkCommandBuffer own)
{
  const FnlVkDevice *device = self->queue->device;

  /* Without this barrier, some drivers copy stale query results. */
  add_barrier (device, own, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT,
               VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT);

  for (uint32_t i = part.first; i < part.end; i++)
    {
      self->executions.items[i].is_spoiled |= also_runs (self, i, i + 1, part.end);
      fnl_vk_execution_record_copy (&self->executions.items[i], own);
    }
  if (part.end == self->executions.length)
    fnl_vk_queries_record_copy (&self->timestamps, own, self->place);

  add_barrier (device, own, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT,
               VK_ACCESS_HOST_READ_BIT);
}

static bool
close_part (FnlVkBatch *self, Part part, FnlVkQueryRange end_stamp)
{
  const FnlVkDevice *device = self->queue->device;
  bool is_last = part.end == self->executions.length;
  bool stamps = is_last && end_stamp.count > 0;
  bool copies = self->is_timed
                && ((is_last && fnl_vk_queries_need_commands (&self->timestamps))
                    || any_in_part (self, part, fnl_vk_execution_needs_copy));
  VkCommandBuffer own;

  if (!stamps && !copies)
    return true;

  own = begin_own_buffer (self);
  if (own == VK_NULL_HANDLE)
    return false;

  if (stamps)
    write_timestamp (device, own, end_stamp);
  if (copies)
    copy_results (self, part, own);

  return device->vk.EndCommandBuffer (own) == VK_SUCCESS;
}

static bool
add_idle_stamp (FnlVkBatch *self, FnlVkQueryRange query)
{
  const FnlVkDevice *device = self->queue->device;
  VkCommandBuffer own = begin_own_buffer (self);

  if (own == VK_NULL_HANDLE)
    return false;

  write_timestamp (device, own, query);

  return device->vk.EndCommandBuffer (own) == VK_SUCCESS;
}

static bool
add_primaries (FnlVkBatch *self, Part part)
{
  for (uint32_t i = part.first; i < part.end; i++)
    {
      const FnlVkExecution *execution = &self->executions.items[i];

      if (execution->idle_ticks != NULL && !add_idle_stamp (self, execution->idle_query))
        return false;
      if (execution->primary != VK_NULL_HANDLE
          && !fnl_vk_array_append (&self->handles, execution->primary))
        return false;
    }

  return true;
}

static bool
interleave (FnlVkBatch *self, const FnlVkQueryRange stamps[FNL_VK_N_EDGES])
{
  Part part = { 0 };

  do
    {
      part = (Part){ part.end, find_repeat (self, part.end) };
      if (!open_part (self, part, stamps[FNL_VK_EDGE_START]) || !add_primaries (self, part)
          || !close_part (self, part, stamps[FNL_VK_EDGE_END]))
        return false;
    }
  while (part.end < self->executions.length);

  return true;
}

/* Even a batch that is not timed needs the layer's buffers, to reset any queries in the game's. */
static bool
add_brackets (FnlVkBatch *self)
{
  FnlVkQueryRange stamps[FNL_VK_N_EDGES] = { 0 };

  self->wants_statistics = fnl_trace_is_on (FNL_TRACE_KIND_GPU_STATISTICS);
  self->is_timed = fnl_vk_queue_is_wanted (self->queue) && place_results (self)
                   && place_edge (self, FNL_VK_EDGE_START, &stamps[FNL_VK_EDGE_START])
                   && place_edge (self, FNL_VK_EDGE_END, &stamps[FNL_VK_EDGE_END]);
  if (self->is_timed)
    place_idle_stamps (self);

  FNL_VK_FOREACH (execution, &self->executions)
    fnl_vk_execution_begin (execution, self->queue);
  fnl_vk_queries_reset_on_host (&self->timestamps);

  return interleave (self, stamps);
}

static bool
has_waits (const FnlVkBatch *self)
{
  FNL_VK_FOREACH (point, &self->syncs)
    if (!point->is_signal)
      return true;

  return false;
}

bool
fnl_vk_batch_add_brackets (FnlVkBatch *self)
{
  FnlVkQueue *queue = self->queue;

  /* Leave a batch without commands unchanged, unless it waits for a semaphore and the queue has
   * timestamps to show when the wait ended. Its signals get the end time of earlier work. */
  if (self->executions.length == 0 && !self->lacks_buffers
      && (queue->family->timing == FNL_VK_TIMING_NONE || !has_waits (self)))
    return false;

  if (queue->family->timing == FNL_VK_TIMING_NONE)
    {
      fnl_vk_report_problem (queue->device->is_group ? FNL_VK_PROBLEM_DEVICE_GROUP
                                                     : FNL_VK_PROBLEM_NO_TIMESTAMPS);
      return false;
    }

  if (!self->lacks_buffers && fnl_vk_queue_prepare (queue) && add_brackets (self))
    return true;

  fnl_vk_report_problem (FNL_VK_PROBLEM_NO_RESOURCES);
  self->is_timed = false;

  return false;
}
