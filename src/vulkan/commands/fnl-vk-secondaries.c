/* Hooks vkCmdExecuteCommands, and times simultaneous-use secondary command buffers.
 *
 * Outside a render pass, the primary resets such a secondary's queries before each execution.
 * Inside one no reset is allowed, so the secondary has no queries. Either way the primary writes a
 * timestamp before and after the secondary, for the spans that begin or end at its edges. In a
 * render pass, these timestamps are written from small secondaries of the layer's own. */

#include "config.h"

#include "fnl-vk-commands.h"
#include "fnl-vk-quirks.h"

/* Returns false if @info has extensions or more attachments than @copy can hold. */
static bool
copy_inheritance (FnlVkInheritance *copy,
                  const VkCommandBufferInheritanceInfo *info,
                  const VkCommandBufferInheritanceRenderingInfo *rendering)
{
  copy->info = *info;
  if (info->pNext == NULL)
    return true;
  if (info->pNext != rendering || rendering->pNext != NULL
      || rendering->colorAttachmentCount > FNL_VK_MAX_ATTACHMENTS)
    return false;

  copy->info.pNext = &copy->rendering;
  copy->rendering = *rendering;
  copy->rendering.pColorAttachmentFormats = copy->formats;
  for (uint32_t i = 0; i < rendering->colorAttachmentCount; i++)
    copy->formats[i] = rendering->pColorAttachmentFormats[i];

  return true;
}

void
fnl_vk_commands_inherit (FnlVkCommands *self, const VkCommandBufferInheritanceInfo *info)
{
  const VkCommandBufferInheritanceRenderingInfo *rendering =
      info->renderPass == VK_NULL_HANDLE ? fnl_vk_chain_find (
          info->pNext, VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO)
                                         : NULL;
  uint32_t n_views = rendering != NULL ? fnl_vk_count_views (rendering->viewMask)
                                       : fnl_vk_count_subpass_views (self->device, info->renderPass,
                                                                     info->subpass);

  fnl_vk_commands_enter_pass (self, n_views, true);
  self->inheritance.is_whole =
      n_views > 0 && copy_inheritance (&self->inheritance, info, rendering);
}

void
fnl_vk_commands_free_own_secondaries (FnlVkCommands *self)
{
  if (self->own_secondaries.length > 0)
    self->device->vk.FreeCommandBuffers (self->device->handle, self->pool->handle,
                                         self->own_secondaries.length, self->own_secondaries.items);
  self->own_secondaries.length = 0;
}

/* Writes a timestamp from a new secondary command buffer. It is allocated from the game's pool,
 * which needs no lock, since this thread is recording into one of the pool's buffers. */
static uint32_t
stamp_in_own_secondary (FnlVkCommands *self, const FnlVkCommands *model)
{
  const VkCommandBufferBeginInfo begin = { VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, NULL,
                                           self->log->usage
                                               | VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT,
                                           &model->inheritance.info };
  FnlVkDevice *device = self->device;
  VkCommandBuffer own;
  uint32_t result;

  if (!fnl_vk_array_reserve (&self->own_secondaries, 1)
      || !fnl_vk_device_allocate_commands (device, self->pool->handle,
                                           VK_COMMAND_BUFFER_LEVEL_SECONDARY, &own))
    return FNL_VK_NO_RESULT;

  fnl_vk_array_put (&self->own_secondaries, own);
  if (device->vk.BeginCommandBuffer (own, &begin) != VK_SUCCESS)
    return FNL_VK_NO_RESULT;

  result = fnl_vk_queries_stamp (&self->log->timestamps, own, model->n_views);
  fnl_vk_quirks_flush_stamp (&self->log->timestamps, own, model->n_views);
  if (device->vk.EndCommandBuffer (own) == VK_SUCCESS)
    device->vk.CmdExecuteCommands (self->handle, 1, &own);
  else
    self->log->timestamps.may_be_unwritten = true;

  return result;
}

static uint32_t
stamp_edge (FnlVkCommands *self, const FnlVkCommands *secondary, FnlVkEdge edge)
{
  if (!self->is_timed || secondary->log->n_at_edge[edge] == 0)
    return FNL_VK_NO_RESULT;
  if (self->position != FNL_VK_POSITION_OFF_LIMITS
      || !fnl_vk_command_log_continues_pass (secondary->log))
    return fnl_vk_commands_stamp (self);

  if (self->stamp == FNL_VK_NO_RESULT)
    self->stamp = stamp_in_own_secondary (self, secondary);

  return self->stamp;
}

static void
note_secondary (FnlVkCommands *self, const FnlVkCommands *secondary)
{
  if (secondary->log->is_idle)
    return;

  fnl_vk_commands_note_work (self);
  if (secondary->is_watched && !fnl_vk_command_log_continues_pass (secondary->log))
    self->position =
        secondary->log->ends_suspended ? FNL_VK_POSITION_OFF_LIMITS : FNL_VK_POSITION_OUTSIDE;
}

static void
execute_alone (FnlVkCommands *self, const FnlVkCommands *secondary)
{
  FnlVkCommandLog *log = secondary->log;
  uint32_t before;

  fnl_vk_queries_record_reset (&log->timestamps, self->handle);
  fnl_vk_queries_record_reset (&log->statistics, self->handle);
  before = stamp_edge (self, secondary, FNL_VK_EDGE_START);
  fnl_vk_commands_flush_stamp (self);
  self->device->vk.CmdExecuteCommands (self->handle, 1, &secondary->handle);
  note_secondary (self, secondary);
  fnl_vk_command_log_add_secondary (self->log, log, before,
                                    stamp_edge (self, secondary, FNL_VK_EDGE_END));
}

/* Whether one vkCmdExecuteCommands may be split into several calls. It may not if a secondary
 * continues a render pass, and its inheritance info was not copied in full: that may have
 * extensions that carry state from one secondary to the next. */
static bool
can_split (FnlVkDevice *device, uint32_t count, const VkCommandBuffer *handles)
{
  for (uint32_t i = 0; i < count; i++)
    {
      const FnlVkCommands *secondary = fnl_vk_commands_get (device, handles[i]);

      if (secondary != NULL && fnl_vk_command_log_continues_pass (secondary->log)
          && !secondary->inheritance.is_whole)
        return false;
    }

  return true;
}

/* Secondaries are logged even if the primary's own passes are not, since the submit must reset
 * their queries. */
static void
execute (FnlVkCommands *self, uint32_t count, const VkCommandBuffer *handles)
{
  FnlVkDevice *device = self->device;
  bool splits = can_split (device, count, handles);
  uint32_t first = 0; /* the first secondary that has not been passed to the driver */

  for (uint32_t i = 0; i < count; i++)
    {
      const FnlVkCommands *secondary = fnl_vk_commands_get (device, handles[i]);

      if (secondary == NULL)
        fnl_vk_commands_note_work (self);
      else if (splits && fnl_vk_command_log_is_simultaneous (secondary->log)
               && secondary->log->events.length > 0 && !secondary->log->is_idle)
        {
          if (first < i)
            device->vk.CmdExecuteCommands (self->handle, i - first, &handles[first]);
          execute_alone (self, secondary);
          first = i + 1;
        }
      else
        {
          note_secondary (self, secondary);
          fnl_vk_command_log_add_secondary (self->log, secondary->log, FNL_VK_NO_RESULT,
                                            FNL_VK_NO_RESULT);
        }
    }

  if (first < count)
    device->vk.CmdExecuteCommands (self->handle, count - first, &handles[first]);
}

/* Writes the timestamps that were put off at the start of the primary. The first secondary with any
 * work tells whether they are allowed: they are not if it resumes a render pass. */
static void
leave_start (FnlVkCommands *self, uint32_t count, const VkCommandBuffer *handles)
{
  for (uint32_t i = 0; i < count && self->is_at_start; i++)
    {
      const FnlVkCommands *secondary = fnl_vk_commands_get (self->device, handles[i]);

      if (secondary != NULL && secondary->log->is_idle)
        continue;

      if (secondary == NULL || secondary->log->lacks_events)
        self->is_at_start = false;
      else if (secondary->log->starts_resumed)
        {
          self->log->starts_resumed = true;
          self->position = FNL_VK_POSITION_OFF_LIMITS;
        }
      fnl_vk_commands_leave_start (self);
    }
}

VKAPI_ATTR void VKAPI_CALL
fnl_vk_CmdExecuteCommands (VkCommandBuffer handle,
                           uint32_t count,
                           const VkCommandBuffer *secondaries)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);
  FnlVkCommands *self = fnl_vk_commands_get (device, handle);

  if (self == NULL)
    {
      device->vk.CmdExecuteCommands (handle, count, secondaries);
      return;
    }

  leave_start (self, count, secondaries);
  fnl_vk_commands_end_series (self);
  fnl_vk_commands_end_segment (self);
  fnl_vk_commands_flush_stamp (self);
  execute (self, count, secondaries);
  fnl_vk_commands_begin_segment (self);
}
