/* The commands at which labels and render passes begin and end. A render pass is timed from
 * outside, where a timestamp is allowed whatever its contents. */

#include "config.h"

#include "fnl-vk-commands.h"

#include <stdio.h>

#define NAME_SIZE 256

static void
mark_label (FnlVkDevice *device, VkCommandBuffer handle, FnlVkEventType type, const char *name)
{
  FnlVkCommands *self = fnl_vk_commands_get_watched (device, handle);

  if (self == NULL)
    return;

  fnl_vk_commands_end_run (self);
  fnl_vk_commands_end_segment (self);
  if (type == FNL_VK_EVENT_BEGIN)
    fnl_vk_commands_begin_span (self, FNL_VK_SPAN_LABEL, fnl_vk_get_label_name (name));
  else
    fnl_vk_commands_end_span (self, FNL_VK_SPAN_LABEL);
  fnl_vk_commands_begin_segment (self);
}

VKAPI_ATTR void VKAPI_CALL
fnl_vk_CmdBeginDebugUtilsLabelEXT (VkCommandBuffer handle, const VkDebugUtilsLabelEXT *label)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);

  mark_label (device, handle, FNL_VK_EVENT_BEGIN, label->pLabelName);
  if (device->vk.CmdBeginDebugUtilsLabelEXT != NULL)
    device->vk.CmdBeginDebugUtilsLabelEXT (handle, label);
}

VKAPI_ATTR void VKAPI_CALL
fnl_vk_CmdEndDebugUtilsLabelEXT (VkCommandBuffer handle)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);

  if (device->vk.CmdEndDebugUtilsLabelEXT != NULL)
    device->vk.CmdEndDebugUtilsLabelEXT (handle);
  mark_label (device, handle, FNL_VK_EVENT_END, NULL);
}

VKAPI_ATTR void VKAPI_CALL
fnl_vk_CmdDebugMarkerBeginEXT (VkCommandBuffer handle, const VkDebugMarkerMarkerInfoEXT *marker)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);

  mark_label (device, handle, FNL_VK_EVENT_BEGIN, marker->pMarkerName);
  if (device->vk.CmdDebugMarkerBeginEXT != NULL)
    device->vk.CmdDebugMarkerBeginEXT (handle, marker);
}

VKAPI_ATTR void VKAPI_CALL
fnl_vk_CmdDebugMarkerEndEXT (VkCommandBuffer handle)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);

  if (device->vk.CmdDebugMarkerEndEXT != NULL)
    device->vk.CmdDebugMarkerEndEXT (handle);
  mark_label (device, handle, FNL_VK_EVENT_END, NULL);
}

/* The size tells apart the passes of a game that names nothing. */
static void
name_by_area (char name[NAME_SIZE], const VkRect2D *area)
{
  snprintf (name, NAME_SIZE, "Render pass %u×%u", area->extent.width, area->extent.height);
}

static void
name_render_pass (char name[NAME_SIZE], FnlVkDevice *device, const VkRenderPassBeginInfo *info)
{
  FNL_VK_LOCK (device);
  const char *given =
      fnl_vk_object_get_name (device, FNL_VK_OBJECT_RENDER_PASS, FNL_VK_KEY (info->renderPass));

  if (given == NULL)
    given =
        fnl_vk_object_get_name (device, FNL_VK_OBJECT_FRAMEBUFFER, FNL_VK_KEY (info->framebuffer));

  if (given != NULL)
    snprintf (name, NAME_SIZE, "%s", given);
  else
    name_by_area (name, &info->renderArea);
}

static void
name_rendering (char name[NAME_SIZE], FnlVkDevice *device, const VkRenderingInfo *info)
{
  FNL_VK_LOCK (device);
  const VkRenderingAttachmentInfo *target =
      info->colorAttachmentCount > 0 ? info->pColorAttachments : info->pDepthAttachment;
  const FnlVkObject *view = target != NULL ? fnl_vk_object_get (device, FNL_VK_OBJECT_IMAGE_VIEW,
                                                                FNL_VK_KEY (target->imageView))
                                           : NULL;
  const char *given = NULL;

  if (view != NULL)
    given = view->name
                ?: fnl_vk_object_get_name (device, FNL_VK_OBJECT_IMAGE, FNL_VK_KEY (view->image));

  if (given != NULL)
    snprintf (name, NAME_SIZE, "Render to %s", given);
  else
    name_by_area (name, &info->renderArea);
}

static FnlVkCommands *
before_render_pass (FnlVkDevice *device, VkCommandBuffer handle, const VkRenderPassBeginInfo *info)
{
  FnlVkCommands *self = fnl_vk_commands_get_watched (device, handle);
  char name[NAME_SIZE];

  if (self != NULL)
    {
      name_render_pass (name, device, info);
      fnl_vk_commands_end_run (self);
      fnl_vk_commands_begin_span (self, FNL_VK_SPAN_PASS, name);
    }

  return self;
}

static FnlVkCommands *
leave_subpass (FnlVkDevice *device, VkCommandBuffer handle)
{
  FnlVkCommands *self = fnl_vk_commands_get_watched (device, handle);

  if (self != NULL)
    fnl_vk_commands_end_segment (self);

  return self;
}

static void
after_render_pass (FnlVkCommands *self)
{
  if (self == NULL)
    return;

  self->place = FNL_VK_PLACE_OUTSIDE;
  fnl_vk_commands_end_span (self, FNL_VK_SPAN_PASS);
}

VKAPI_ATTR void VKAPI_CALL
fnl_vk_CmdBeginRenderPass (VkCommandBuffer handle,
                           const VkRenderPassBeginInfo *info,
                           VkSubpassContents contents)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);
  FnlVkCommands *self = before_render_pass (device, handle, info);

  device->vk.CmdBeginRenderPass (handle, info, contents);
  if (self != NULL)
    fnl_vk_commands_enter_subpass (self, info->renderPass, 0,
                                   contents == VK_SUBPASS_CONTENTS_INLINE);
}

VKAPI_ATTR void VKAPI_CALL
fnl_vk_CmdBeginRenderPass2 (VkCommandBuffer handle,
                            const VkRenderPassBeginInfo *info,
                            const VkSubpassBeginInfo *subpass)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);
  FnlVkCommands *self = before_render_pass (device, handle, info);

  device->vk.CmdBeginRenderPass2 (handle, info, subpass);
  if (self != NULL)
    fnl_vk_commands_enter_subpass (self, info->renderPass, 0,
                                   subpass->contents == VK_SUBPASS_CONTENTS_INLINE);
}

VKAPI_ATTR void VKAPI_CALL
fnl_vk_CmdNextSubpass (VkCommandBuffer handle, VkSubpassContents contents)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);
  FnlVkCommands *self = leave_subpass (device, handle);

  device->vk.CmdNextSubpass (handle, contents);
  if (self != NULL)
    fnl_vk_commands_enter_subpass (self, self->pass, self->subpass + 1,
                                   contents == VK_SUBPASS_CONTENTS_INLINE);
}

VKAPI_ATTR void VKAPI_CALL
fnl_vk_CmdNextSubpass2 (VkCommandBuffer handle,
                        const VkSubpassBeginInfo *begin,
                        const VkSubpassEndInfo *end)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);
  FnlVkCommands *self = leave_subpass (device, handle);

  device->vk.CmdNextSubpass2 (handle, begin, end);
  if (self != NULL)
    fnl_vk_commands_enter_subpass (self, self->pass, self->subpass + 1,
                                   begin->contents == VK_SUBPASS_CONTENTS_INLINE);
}

VKAPI_ATTR void VKAPI_CALL
fnl_vk_CmdEndRenderPass (VkCommandBuffer handle)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);
  FnlVkCommands *self = leave_subpass (device, handle);

  device->vk.CmdEndRenderPass (handle);
  after_render_pass (self);
}

VKAPI_ATTR void VKAPI_CALL
fnl_vk_CmdEndRenderPass2 (VkCommandBuffer handle, const VkSubpassEndInfo *end)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);
  FnlVkCommands *self = leave_subpass (device, handle);

  device->vk.CmdEndRenderPass2 (handle, end);
  after_render_pass (self);
}

/* The parts of a suspended pass make one span, with nothing added between them. */
VKAPI_ATTR void VKAPI_CALL
fnl_vk_CmdBeginRendering (VkCommandBuffer handle, const VkRenderingInfo *info)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);
  FnlVkCommands *self = fnl_vk_commands_get_watched (device, handle);
  char name[NAME_SIZE];

  if (self != NULL && !(info->flags & VK_RENDERING_RESUMING_BIT))
    {
      name_rendering (name, device, info);
      fnl_vk_commands_end_run (self);
      fnl_vk_commands_begin_span (self, FNL_VK_SPAN_PASS, name);
    }

  device->vk.CmdBeginRendering (handle, info);

  if (self != NULL)
    {
      self->will_suspend = info->flags & VK_RENDERING_SUSPENDING_BIT;
      fnl_vk_commands_enter_rendering (
          self, info->viewMask,
          !(info->flags & VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT));
    }
}

VKAPI_ATTR void VKAPI_CALL
fnl_vk_CmdEndRendering (VkCommandBuffer handle)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);
  FnlVkCommands *self = leave_subpass (device, handle);

  device->vk.CmdEndRendering (handle);
  if (self != NULL && self->will_suspend)
    self->place = FNL_VK_PLACE_OFF_LIMITS;
  else
    after_render_pass (self);
}

VKAPI_ATTR void VKAPI_CALL
fnl_vk_CmdExecuteCommands (VkCommandBuffer handle,
                           uint32_t count,
                           const VkCommandBuffer *secondaries)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);
  FnlVkCommands *self = fnl_vk_commands_get (device, handle);

  /* Even a buffer that is not watched must tell whose queries need resetting. */
  if (self != NULL)
    {
      fnl_vk_commands_end_run (self);
      fnl_vk_commands_end_segment (self);
      for (uint32_t i = 0; i < count; i++)
        {
          const FnlVkCommands *secondary = fnl_vk_commands_get (device, secondaries[i]);

          if (secondary == NULL)
            continue;

          fnl_vk_recording_add_secondary (self->recording, secondary->recording);
          if (secondary->recording->ends_suspended)
            self->place = FNL_VK_PLACE_OFF_LIMITS;
        }
    }

  device->vk.CmdExecuteCommands (handle, count, secondaries);
  if (self != NULL)
    fnl_vk_commands_begin_segment (self);
}
