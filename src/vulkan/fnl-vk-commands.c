#include "config.h"

#include "fnl-vk-commands.h"
#include "fnl-vk-queue.h"
#include "fnl-vk-quirks.h"

#include <stdlib.h>

/* Threads record one buffer for long stretches, and should not meet at the device's lock for each
 * command. Freeing any buffer makes every thread look again. */
static _Atomic uint64_t n_freed;
static _Thread_local struct
{
  VkCommandBuffer handle;
  FnlVkCommands *commands;
  uint64_t n_freed;
} latest;

static FnlVkCommands *
find_commands (FnlVkDevice *device, VkCommandBuffer handle)
{
  if (latest.handle != handle || latest.commands == NULL || latest.n_freed != n_freed)
    {
      FNL_VK_LOCK (device);
      const FnlVkObject *object =
          fnl_vk_object_get (device, FNL_VK_OBJECT_COMMAND_BUFFER, (uintptr_t) handle);

      latest.handle = handle;
      latest.commands = object != NULL ? object->commands : NULL;
      latest.n_freed = n_freed;
    }

  return latest.commands;
}

FnlVkCommands *
fnl_vk_commands_get (FnlVkDevice *device, VkCommandBuffer handle)
{
  FnlVkCommands *self = find_commands (device, handle);

  return self != NULL && self->recording != NULL ? self : NULL;
}

FnlVkCommands *
fnl_vk_commands_get_watched (FnlVkDevice *device, VkCommandBuffer handle)
{
  FnlVkCommands *self = find_commands (device, handle);

  return self != NULL && self->is_watched ? self : NULL;
}

void
fnl_vk_commands_free (FnlVkCommands *self)
{
  n_freed++;
  LIST_REMOVE (self, link);
  fnl_vk_recording_unref (self->recording);
  free (self);
}

static uint32_t
write_timestamp (FnlVkCommands *self)
{
  uint32_t n_views = self->place == FNL_VK_PLACE_IN_PASS ? self->n_views : 1;
  FnlVkQueryRange query;
  uint32_t result;

  if (!self->is_timed || self->place == FNL_VK_PLACE_OFF_LIMITS)
    return FNL_VK_NO_RESULT;

  /* At both ends of a span: the top of the pipe can be reached before earlier work is done. */
  result = fnl_vk_queries_take (&self->recording->timestamps, self->device, n_views, &query);
  if (result != FNL_VK_NO_RESULT)
    self->device->vk.CmdWriteTimestamp (self->handle, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
                                        query.pool, query.first);

  return result;
}

void
fnl_vk_commands_begin_span (FnlVkCommands *self, FnlVkSpanKind kind, const char *name)
{
  fnl_vk_recording_add (self->recording,
                        (FnlVkEvent){ FNL_VK_EVENT_BEGIN, kind, .result = write_timestamp (self) },
                        name);
}

void
fnl_vk_commands_end_span (FnlVkCommands *self, FnlVkSpanKind kind)
{
  fnl_vk_recording_add (self->recording,
                        (FnlVkEvent){ FNL_VK_EVENT_END, kind, .result = write_timestamp (self) },
                        NULL);
}

void
fnl_vk_commands_begin_segment (FnlVkCommands *self)
{
  FnlVkEvent event = { FNL_VK_EVENT_COUNTED, .result = FNL_VK_NO_RESULT };

  if (!self->recording->is_counted
      || (self->place != FNL_VK_PLACE_IN_PASS && self->place != FNL_VK_PLACE_IN_RUN))
    return;

  event.n_results = self->place == FNL_VK_PLACE_IN_PASS ? self->n_views : 1;
  event.result = fnl_vk_queries_take (&self->recording->statistics, self->device, event.n_results,
                                      &self->segment);
  if (event.result != FNL_VK_NO_RESULT)
    self->device->vk.CmdBeginQuery (self->handle, self->segment.pool, self->segment.first, 0);
  fnl_vk_recording_add (self->recording, event, NULL);
}

void
fnl_vk_commands_end_segment (FnlVkCommands *self)
{
  if (self->segment.count > 0)
    self->device->vk.CmdEndQuery (self->handle, self->segment.pool, self->segment.first);
  self->segment.count = 0;
}

void
fnl_vk_commands_end_run (FnlVkCommands *self)
{
  if (self->place != FNL_VK_PLACE_IN_RUN)
    return;

  fnl_vk_commands_end_segment (self);
  fnl_vk_commands_end_span (self, FNL_VK_SPAN_PASS);
  self->place = FNL_VK_PLACE_OUTSIDE;
}

static void
enter_pass (FnlVkCommands *self, uint32_t n_views, bool is_inline)
{
  self->n_views = n_views;
  self->place = is_inline && n_views > 0 ? FNL_VK_PLACE_IN_PASS : FNL_VK_PLACE_OFF_LIMITS;
  fnl_vk_commands_begin_segment (self);
}

/* 0 if the pass is not known. */
static uint32_t
get_subpass_views (FnlVkDevice *device, VkRenderPass pass, uint32_t subpass)
{
  FNL_VK_LOCK (device);
  const FnlVkObject *object =
      fnl_vk_object_get (device, FNL_VK_OBJECT_RENDER_PASS, FNL_VK_KEY (pass));

  return object != NULL && subpass < object->views.length ? object->views.items[subpass] : 0;
}

void
fnl_vk_commands_enter_subpass (FnlVkCommands *self,
                               VkRenderPass pass,
                               uint32_t subpass,
                               bool is_inline)
{
  self->pass = pass;
  self->subpass = subpass;
  enter_pass (self, get_subpass_views (self->device, pass, subpass), is_inline);
}

void
fnl_vk_commands_enter_rendering (FnlVkCommands *self, uint32_t view_mask, bool is_inline)
{
  enter_pass (self, fnl_vk_count_views (view_mask), is_inline);
}

/* Whether each query is sure to be reset, written and read before it is written again. */
static bool
can_hold_queries (const FnlVkCommands *self,
                  const FnlVkFamily *family,
                  VkCommandBufferUsageFlags usage)
{
  /* It could run twice in one render pass, or on two queues at once. */
  if ((usage & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT)
      && (self->is_secondary || family->n_queues > 1))
    return false;

  return family->timing == FNL_VK_TIMING_ON_QUEUE
         || (usage & VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
}

/* A buffer that can be used again may run long after a viewer has come. */
static bool
is_worth_watching (const FnlVkCommands *self,
                   const FnlVkFamily *family,
                   VkCommandBufferUsageFlags usage)
{
  if (family->timing == FNL_VK_TIMING_NONE || self->pool->is_protected || self->device->stopped)
    return false;
  if ((usage & VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT)
      && !fnl_trace_is_on (FNL_TRACE_KIND_GPU))
    return false;

  return !fnl_vk_queues_are_superseded (self->device, self->pool->family);
}

static bool
can_count (const FnlVkDevice *device)
{
  if (device->has_statistics && !device->game_has_statistics)
    return true;

  fnl_vk_report_problem (device->has_statistics ? FNL_VK_PROBLEM_STATISTICS_IN_USE
                                                : FNL_VK_PROBLEM_NO_STATISTICS);

  return false;
}

static void
continue_pass (FnlVkCommands *self, const VkCommandBufferInheritanceInfo *inheritance)
{
  const VkCommandBufferInheritanceRenderingInfo *rendering = fnl_vk_chain_find (
      inheritance->pNext, VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO);

  if (inheritance->renderPass == VK_NULL_HANDLE && rendering != NULL)
    fnl_vk_commands_enter_rendering (self, rendering->viewMask, true);
  else
    fnl_vk_commands_enter_subpass (self, inheritance->renderPass, inheritance->subpass, true);
}

static void
begin_recording (FnlVkCommands *self, const VkCommandBufferBeginInfo *info)
{
  const FnlVkFamily *family = &self->device->families[self->pool->family];
  FnlVkRecording *recording =
      fnl_vk_recording_recycle (self->recording) ?: fnl_vk_recording_new (self->device);

  self->recording = recording;
  self->is_watched = recording != NULL && is_worth_watching (self, family, info->flags);
  if (recording == NULL)
    return;

  recording->usage = info->flags;
  recording->is_blind = !self->is_watched;
  recording->wants_statistics = fnl_trace_is_on (FNL_TRACE_KIND_GPU_STATISTICS);
  recording->statistics.kind = family->properties.queueFlags & VK_QUEUE_GRAPHICS_BIT
                                   ? FNL_VK_QUERY_ALL_STATISTICS
                                   : FNL_VK_QUERY_COMPUTE_STATISTICS;

  self->is_timed = self->is_watched && can_hold_queries (self, family, info->flags);
  recording->is_counted = self->is_timed && family->timing == FNL_VK_TIMING_ON_QUEUE
                          && recording->wants_statistics && can_count (self->device)
                          && fnl_vk_quirks_prepare_statistics (self->device, self->handle);
  self->place = FNL_VK_PLACE_OUTSIDE;
  self->compute_pipeline = VK_NULL_HANDLE;
  self->segment.count = 0;

  if (self->is_watched && self->is_secondary
      && (info->flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT))
    continue_pass (self, info->pInheritanceInfo);
}

VKAPI_ATTR VkResult VKAPI_CALL
fnl_vk_BeginCommandBuffer (VkCommandBuffer handle, const VkCommandBufferBeginInfo *info)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);
  VkResult result = device->vk.BeginCommandBuffer (handle, info);
  FnlVkCommands *self = find_commands (device, handle);

  if (result == VK_SUCCESS && self != NULL)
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
      fnl_vk_commands_end_run (self);
      fnl_vk_commands_end_segment (self);
      self->recording->ends_suspended = self->place == FNL_VK_PLACE_OFF_LIMITS;
    }

  return device->vk.EndCommandBuffer (handle);
}

void
fnl_vk_commands_reset (FnlVkCommands *self)
{
  self->recording = fnl_vk_recording_recycle (self->recording);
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

VKAPI_ATTR VkResult VKAPI_CALL
fnl_vk_CreateQueryPool (VkDevice handle,
                        const VkQueryPoolCreateInfo *info,
                        const VkAllocationCallbacks *allocator,
                        VkQueryPool *pool)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);

  /* Only one such query may be active in a buffer. */
  if (info->queryType == VK_QUERY_TYPE_PIPELINE_STATISTICS)
    device->game_has_statistics = true;

  return device->vk.CreateQueryPool (handle, info, allocator, pool);
}
