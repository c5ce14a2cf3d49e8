/* The commands at which labels and render passes begin and end. A render pass is timed from
 * outside, where a timestamp is allowed whatever its contents. */

#include "config.h"

#include "fnl-vk-commands.h"
#include "fnl-vk-names.h"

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

/* Some games call these without their extension, so the next function may be NULL. */
#define DEFINE_LABEL_HOOKS(begin, end, Label, name)                                                \
  VKAPI_ATTR void VKAPI_CALL fnl_vk_##begin (VkCommandBuffer handle, const Label *label)           \
  {                                                                                                \
    FnlVkDevice *device = fnl_vk_device_get (handle);                                              \
                                                                                                   \
    mark_label (device, handle, FNL_VK_EVENT_BEGIN, label->name);                                  \
    if (device->vk.begin != NULL)                                                                  \
      device->vk.begin (handle, label);                                                            \
  }                                                                                                \
                                                                                                   \
  VKAPI_ATTR void VKAPI_CALL fnl_vk_##end (VkCommandBuffer handle)                                 \
  {                                                                                                \
    FnlVkDevice *device = fnl_vk_device_get (handle);                                              \
                                                                                                   \
    if (device->vk.end != NULL)                                                                    \
      device->vk.end (handle);                                                                     \
    mark_label (device, handle, FNL_VK_EVENT_END, NULL);                                           \
  }

DEFINE_LABEL_HOOKS (CmdBeginDebugUtilsLabelEXT,
                    CmdEndDebugUtilsLabelEXT,
                    VkDebugUtilsLabelEXT,
                    pLabelName)
DEFINE_LABEL_HOOKS (CmdDebugMarkerBeginEXT,
                    CmdDebugMarkerEndEXT,
                    VkDebugMarkerMarkerInfoEXT,
                    pMarkerName)

static void
begin_pass (FnlVkCommands *self, const char *name)
{
  fnl_vk_commands_end_run (self);
  fnl_vk_commands_begin_span (self, FNL_VK_SPAN_PASS, name);
  fnl_vk_commands_note_work (self);
}

static FnlVkCommands *
before_render_pass (FnlVkDevice *device, VkCommandBuffer handle, const VkRenderPassBeginInfo *info)
{
  FnlVkCommands *self = fnl_vk_commands_get_watched (device, handle);
  char name[FNL_VK_NAME_SIZE];

  if (self != NULL)
    {
      fnl_vk_name_render_pass (name, device, info);
      begin_pass (self, name);
    }

  return self;
}

static FnlVkCommands *
leave_subpass (FnlVkDevice *device, VkCommandBuffer handle)
{
  FnlVkCommands *self = fnl_vk_commands_get_watched (device, handle);

  if (self != NULL)
    {
      fnl_vk_commands_end_segment (self);
      fnl_vk_commands_note_work (self);
    }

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

static void
resume_pass (FnlVkCommands *self)
{
  /* If it ran twice within a pass that another buffer began, nothing could reset its queries. */
  if (self->place == FNL_VK_PLACE_OUTSIDE && fnl_vk_recording_is_simultaneous (self->recording))
    self->is_timed = self->recording->is_counted = false;

  fnl_vk_commands_note_work (self);
}

/* The parts of a suspended pass make one span, with nothing added between them. */
VKAPI_ATTR void VKAPI_CALL
fnl_vk_CmdBeginRendering (VkCommandBuffer handle, const VkRenderingInfo *info)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);
  FnlVkCommands *self = fnl_vk_commands_get_watched (device, handle);
  char name[FNL_VK_NAME_SIZE];

  if (self != NULL && (info->flags & VK_RENDERING_RESUMING_BIT))
    resume_pass (self);
  else if (self != NULL)
    {
      fnl_vk_name_rendering (name, device, info);
      begin_pass (self, name);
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
