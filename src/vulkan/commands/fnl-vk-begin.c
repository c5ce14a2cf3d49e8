/* Begins, ends and resets command buffers, and decides which queries the layer adds to each. */

#include "config.h"

#include "fnl-vk-commands.h"
#include "fnl-vk-quirks.h"
#include "submit/fnl-vk-queue.h"

/* Some games never set ONE_TIME_SUBMIT, so all their buffers look reusable, and get queries in
 * advance for a viewer that may attach later. A pool stops getting those once this many of its
 * reusable buffers in a row have run only once. Timestamps matter more, so their limit is
 * higher. */
#define STATISTICS_PATIENCE 8
#define TIMESTAMP_PATIENCE 256

static bool
is_reusable (const FnlVkCommandLog *log)
{
  return !(log->usage & VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
}

/* Decides whether to log the buffer's passes and labels. A reusable buffer is logged even with no
 * viewer, since it may still run after one attaches. */
static void
decide_on_watching (FnlVkCommands *self, const FnlVkFamily *family)
{
  FnlVkCommandLog *log = self->log;

  self->is_watched = false;
  log->why_unwatched = FNL_VK_PROBLEM_NONE;
  if (family->timing == FNL_VK_TIMING_NONE || self->pool->is_protected || self->device->stopped
      || fnl_vk_queues_are_superseded (self->device, self->pool->family))
    return;

  if (self->device->has_unhooked_commands)
    log->why_unwatched = FNL_VK_PROBLEM_UNKNOWN_PASS;
  else if (fnl_trace_is_on (FNL_TRACE_KIND_GPU)
           || (is_reusable (log) && self->pool->n_used_once < TIMESTAMP_PATIENCE))
    self->is_watched = true;
  else if (is_reusable (log))
    log->why_unwatched = FNL_VK_PROBLEM_PASSES_TOO_LATE;
}

/* A query must be reset between two writes. In a simultaneous-use buffer only vkCmdResetQueryPool
 * can do that, which is allowed neither inside a render pass nor on a transfer queue. */
static bool
can_hold_queries (const FnlVkCommandLog *log, const FnlVkFamily *family)
{
  return !fnl_vk_command_log_is_simultaneous (log)
         || (family->timing == FNL_VK_TIMING_ON_QUEUE && !fnl_vk_command_log_continues_pass (log));
}

/* Queries cannot be added to a finished command buffer, so one that is likely to be reused gets
 * statistics queries even while nobody asks for statistics. */
static void
decide_on_statistics (FnlVkCommands *self, const FnlVkFamily *family, bool game_counts)
{
  FnlVkCommandLog *log = self->log;

  log->statistics.kind = family->properties.queueFlags & VK_QUEUE_GRAPHICS_BIT
                             ? FNL_VK_QUERY_ALL_STATISTICS
                             : FNL_VK_QUERY_COMPUTE_STATISTICS;
  log->why_uncounted = FNL_VK_PROBLEM_NONE;
  if (!self->is_timed || family->timing != FNL_VK_TIMING_ON_QUEUE)
    return;

  if (!self->device->has_statistics)
    log->why_uncounted = FNL_VK_PROBLEM_NO_STATISTICS;
  else if (game_counts)
    log->why_uncounted = FNL_VK_PROBLEM_STATISTICS_IN_USE;
  else if (fnl_trace_is_on (FNL_TRACE_KIND_GPU_STATISTICS)
           || (is_reusable (log) && self->pool->n_used_once < STATISTICS_PATIENCE))
    log->is_counted = fnl_vk_quirks_prepare_statistics (self->device, self->handle);
  else if (is_reusable (log))
    log->why_uncounted = FNL_VK_PROBLEM_STATISTICS_TOO_LATE;
}

static void
begin_recording (FnlVkCommands *self, const VkCommandBufferBeginInfo *info)
{
  const FnlVkFamily *family = &self->device->families[self->pool->family];
  FnlVkCommandLog *log = self->log;

  /* Vulkan ignores RENDER_PASS_CONTINUE on a primary command buffer. */
  log->usage = info->flags;
  if (!self->is_secondary)
    log->usage &= ~VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT;

  decide_on_watching (self, family);
  self->is_timed = self->is_watched && can_hold_queries (log, family);
  log->lacks_events = !self->is_watched;
  log->timestamps.is_on_host =
      self->device->reads_on_host && !fnl_vk_command_log_is_simultaneous (log);
  log->timestamps.may_be_unwritten = log->statistics.may_be_unwritten =
      fnl_vk_command_log_is_simultaneous (log) && family->n_queues > 1;
  decide_on_statistics (self, family,
                        self->is_secondary && info->pInheritanceInfo->pipelineStatistics != 0);

  self->position = FNL_VK_POSITION_OUTSIDE;
  self->is_at_start = self->is_timed && self->device->vk.CmdBeginRendering != NULL
                      && (family->properties.queueFlags & VK_QUEUE_GRAPHICS_BIT)
                      && !fnl_vk_command_log_continues_pass (log);
  self->game_is_counting = false;
  self->kernel = (FnlVkKernel){ 0 };
  self->segment.count = self->n_before_work = self->n_open_labels = 0;
  self->stamp = FNL_VK_NO_RESULT;
  self->has_worked = self->is_stamp_unflushed = self->is_span_empty = self->inheritance.is_whole =
      false;

  if (self->is_watched && fnl_vk_command_log_continues_pass (log))
    fnl_vk_commands_inherit (self, info->pInheritanceInfo);
}

VKAPI_ATTR VkResult VKAPI_CALL
fnl_vk_BeginCommandBuffer (VkCommandBuffer handle, const VkCommandBufferBeginInfo *info)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);
  VkResult result = device->vk.BeginCommandBuffer (handle, info);
  FnlVkCommands *self = fnl_vk_commands_find (device, handle);

  if (result != VK_SUCCESS || self == NULL)
    return result;

  fnl_vk_commands_reset (self);
  fnl_vk_commands_free_own_secondaries (self);
  if (self->log == NULL)
    self->log = fnl_vk_command_log_new (device);
  if (self->log != NULL)
    begin_recording (self, info);

  return result;
}

VKAPI_ATTR VkResult VKAPI_CALL
fnl_vk_EndCommandBuffer (VkCommandBuffer handle)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);
  FnlVkCommands *self = fnl_vk_commands_get_watched (device, handle);

  if (self != NULL)
    {
      fnl_vk_commands_end_series (self);
      fnl_vk_commands_end_segment (self);
      self->log->ends_suspended = self->position == FNL_VK_POSITION_OFF_LIMITS;
      self->log->is_idle = self->is_at_start;
      self->log->n_at_edge[FNL_VK_EDGE_END] = self->log->events.length - self->n_before_work;
      if (self->log->is_idle)
        self->log->n_at_edge[FNL_VK_EDGE_START] = self->log->events.length;
    }

  return device->vk.EndCommandBuffer (handle);
}

void
fnl_vk_commands_reset (FnlVkCommands *self)
{
  uint64_t n_submits = self->log != NULL && is_reusable (self->log) ? self->log->n_submits : 0;

  if (n_submits > 1)
    self->pool->n_used_once = 0;
  else if (n_submits == 1 && self->pool->n_used_once < TIMESTAMP_PATIENCE)
    self->pool->n_used_once++;

  self->log = fnl_vk_command_log_recycle (self->log);
  self->is_watched = false;
}

VKAPI_ATTR VkResult VKAPI_CALL
fnl_vk_ResetCommandBuffer (VkCommandBuffer handle, VkCommandBufferResetFlags flags)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);
  FnlVkCommands *self = fnl_vk_commands_get (device, handle);

  if (self != NULL)
    fnl_vk_commands_reset (self);

  return device->vk.ResetCommandBuffer (handle, flags);
}
