/* Hooks the commands that begin and end labels and render passes. A render pass is timed from
 * outside, where a timestamp is allowed whatever the pass contains. */

#include "config.h"

#include "fnl-vk-commands.h"
#include "fnl-vk-names.h"

static void
mark_label (FnlVkDevice *device, VkCommandBuffer handle, FnlVkEventType type, const char *name)
{
  FnlVkCommands *self = fnl_vk_commands_get_watched (device, handle);

  if (self == NULL)
    return;

  fnl_vk_commands_end_series (self);
  fnl_vk_commands_end_segment (self);
  if (type == FNL_VK_EVENT_BEGIN)
    fnl_vk_commands_begin_span (self, FNL_VK_SPAN_LABEL, fnl_vk_get_label_name (name));
  else
    fnl_vk_commands_end_span (self, FNL_VK_SPAN_LABEL);

  if (type == FNL_VK_EVENT_BEGIN)
    self->n_open_labels++;
  else if (self->n_open_labels > 0)
    self->n_open_labels--;
  fnl_vk_commands_begin_segment (self);
}

/* The next layer's label functions may be NULL: some games use them without the extension. */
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
  fnl_vk_commands_leave_start (self);
  fnl_vk_commands_end_series (self);
  fnl_vk_commands_begin_span (self, FNL_VK_SPAN_PASS, name);
  fnl_vk_commands_note_work (self);
}

static void
begin_render_pass (FnlVkCommands *self, const VkRenderPassBeginInfo *info)
{
  self->pass = info->renderPass;
  self->next_subpass = 0;
  begin_pass (self, fnl_vk_name_render_pass (self->device, info).text);
}

static void
enter_subpass (FnlVkCommands *self, VkSubpassContents contents)
{
  uint32_t n_views = fnl_vk_count_subpass_views (self->device, self->pass, self->next_subpass++);

  fnl_vk_commands_enter_pass (self, n_views, contents == VK_SUBPASS_CONTENTS_INLINE);
}

static void
leave_subpass (FnlVkCommands *self)
{
  fnl_vk_commands_end_segment (self);
  fnl_vk_commands_note_work (self);
}

static void
end_pass (FnlVkCommands *self)
{
  self->position = FNL_VK_POSITION_OUTSIDE;
  fnl_vk_commands_end_span (self, FNL_VK_SPAN_PASS);
}

/* A render pass that is suspended and resumed is one span, with nothing added between parts. */
static void
begin_rendering (FnlVkCommands *self, const VkRenderingInfo *info)
{
  self->will_suspend = info->flags & VK_RENDERING_SUSPENDING_BIT;
  if (!(info->flags & VK_RENDERING_RESUMING_BIT))
    {
      begin_pass (self, fnl_vk_name_rendering (self->device, info).text);
      return;
    }

  /* The pass was suspended in an earlier command buffer. A simultaneous-use buffer could run twice
   * within that pass, where its queries cannot be reset, so such a buffer gets none. */
  if (self->position == FNL_VK_POSITION_OUTSIDE)
    {
      self->log->starts_resumed = true;
      if (fnl_vk_command_log_is_simultaneous (self->log))
        self->is_timed = self->log->is_counted = false;
    }
  fnl_vk_commands_note_work (self);
}

static void
enter_rendering (FnlVkCommands *self, const VkRenderingInfo *info)
{
  bool is_inline = !(info->flags & VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT);

  fnl_vk_commands_enter_pass (self, fnl_vk_count_views (info->viewMask), is_inline);

  /* Write the timestamps that were put off at the start of the buffer, such as those of labels.
   * None was allowed until now if this command resumes a render pass. */
  fnl_vk_commands_leave_start (self);
}

/* No timestamp is allowed after a pass is suspended. If a label is open, write one just before, in
 * case the label ends there. */
static void
leave_rendering (FnlVkCommands *self)
{
  leave_subpass (self);
  if (self->will_suspend && self->n_open_labels > 0)
    fnl_vk_commands_stamp (self);
  self->is_stamp_unflushed = false;
}

static void
end_rendering (FnlVkCommands *self)
{
  if (self->will_suspend)
    self->position = FNL_VK_POSITION_OFF_LIMITS;
  else
    end_pass (self);
}

/* Defines a hook that runs the statements @before and @after around the command, if the command
 * buffer is being logged. They can refer to its state as `self`. */
#define DEFINE_HOOK(name, parameters, arguments, before, after)                                    \
  VKAPI_ATTR void VKAPI_CALL fnl_vk_##name parameters                                              \
  {                                                                                                \
    FnlVkDevice *device = fnl_vk_device_get (handle);                                              \
    FnlVkCommands *self = fnl_vk_commands_get_watched (device, handle);                            \
                                                                                                   \
    if (self != NULL)                                                                              \
      before;                                                                                      \
    device->vk.name arguments;                                                                     \
    if (self != NULL)                                                                              \
      after;                                                                                       \
  }

/* clang-format off */
DEFINE_HOOK (CmdBeginRenderPass,
             (VkCommandBuffer handle, const VkRenderPassBeginInfo *info, VkSubpassContents how),
             (handle, info, how), begin_render_pass (self, info), enter_subpass (self, how))
DEFINE_HOOK (CmdBeginRenderPass2,
             (VkCommandBuffer handle, const VkRenderPassBeginInfo *info,
              const VkSubpassBeginInfo *begin),
             (handle, info, begin),
             begin_render_pass (self, info), enter_subpass (self, begin->contents))
DEFINE_HOOK (CmdNextSubpass, (VkCommandBuffer handle, VkSubpassContents how), (handle, how),
             leave_subpass (self), enter_subpass (self, how))
DEFINE_HOOK (CmdNextSubpass2,
             (VkCommandBuffer handle, const VkSubpassBeginInfo *begin, const VkSubpassEndInfo *end),
             (handle, begin, end), leave_subpass (self), enter_subpass (self, begin->contents))
DEFINE_HOOK (CmdEndRenderPass, (VkCommandBuffer handle), (handle),
             leave_subpass (self), end_pass (self))
DEFINE_HOOK (CmdEndRenderPass2, (VkCommandBuffer handle, const VkSubpassEndInfo *end),
             (handle, end), leave_subpass (self), end_pass (self))
DEFINE_HOOK (CmdBeginRendering, (VkCommandBuffer handle, const VkRenderingInfo *info),
             (handle, info), begin_rendering (self, info), enter_rendering (self, info))
DEFINE_HOOK (CmdEndRendering, (VkCommandBuffer handle), (handle),
             leave_rendering (self), end_rendering (self))
DEFINE_HOOK (CmdEndRendering2KHR, (VkCommandBuffer handle, const void *info), (handle, info),
             leave_rendering (self), end_rendering (self))
/* clang-format on */
