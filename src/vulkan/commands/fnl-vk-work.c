/* Hooks the draws, dispatches, copies and barriers. Consecutive dispatches form one span, which
 * lasts until the pipeline changes or a copy, label, render pass or secondary comes between. */

#include "config.h"

#include "fnl-vk-commands.h"
#include "fnl-vk-names.h"

#include <string.h>

bool
fnl_vk_command_may_work (const char *name)
{
  static const char *const workless[] = {
    "Bind",
    "Push",
    "Set",
    "ResetEvent",
    "BeginQuery",
    "EndQuery",
    "WriteTimestamp",
    "WriteBufferMarker",
    "BeginConditionalRendering",
    "EndConditionalRendering",
    "BeginTransformFeedback",
    "EndTransformFeedback",
    "DebugMarkerInsert",
    "InsertDebugUtilsLabel",
  };
  const size_t prefix = strlen ("vkCmd");

  if (strncmp (name, "vkCmd", prefix) != 0)
    return false;

  for (size_t i = 0; i < FNL_VK_COUNT (workless); i++)
    if (strncmp (name + prefix, workless[i], strlen (workless[i])) == 0)
      return false;

  return true;
}

static void
work (FnlVkCommands *self)
{
  fnl_vk_commands_flush_stamp (self);
  fnl_vk_commands_note_work (self);
}

static void
dispatch (FnlVkCommands *self)
{
  if (self->position == FNL_VK_POSITION_OUTSIDE)
    {
      FnlVkPassName name = fnl_vk_name_dispatches (self->device, self->compute_pipeline);

      fnl_vk_commands_begin_span (self, FNL_VK_SPAN_PASS, name.text);
      self->position = FNL_VK_POSITION_IN_DISPATCHES;
      fnl_vk_commands_begin_segment (self);
    }

  work (self);
}

static void
transfer (FnlVkCommands *self)
{
  fnl_vk_commands_end_dispatches (self);
  work (self);
}

/* A barrier counts as work, since a GPU drains and flushes caches in it. For lavapipe, see
 * fnl-vk-quirks.h. */
static void
barrier (FnlVkCommands *self)
{
  if (self->device->is_lavapipe)
    self->is_stamp_unflushed = false;
  else
    fnl_vk_commands_note_work (self);
}

VKAPI_ATTR void VKAPI_CALL
fnl_vk_CmdBindPipeline (VkCommandBuffer handle, VkPipelineBindPoint point, VkPipeline pipeline)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);
  FnlVkCommands *self = point != VK_PIPELINE_BIND_POINT_GRAPHICS
                            ? fnl_vk_commands_get_watched (device, handle)
                            : NULL;

  if (self != NULL && self->compute_pipeline != pipeline)
    {
      fnl_vk_commands_end_dispatches (self);
      if (point == VK_PIPELINE_BIND_POINT_COMPUTE)
        self->compute_pipeline = pipeline;
    }

  device->vk.CmdBindPipeline (handle, point, pipeline);
}

#define DEFINE_HOOK(action, name, parameters, arguments)                                           \
  VKAPI_ATTR void VKAPI_CALL fnl_vk_##name (VkCommandBuffer handle, FNL_VK_UNPACK parameters)      \
  {                                                                                                \
    FnlVkDevice *device = fnl_vk_device_get (handle);                                              \
    FnlVkCommands *self = fnl_vk_commands_get_watched (device, handle);                            \
                                                                                                   \
    if (self != NULL)                                                                              \
      action (self);                                                                               \
    device->vk.name (handle, FNL_VK_UNPACK arguments);                                             \
  }

/* clang-format off */
DEFINE_HOOK (dispatch, CmdDispatch, (uint32_t x, uint32_t y, uint32_t z), (x, y, z))
DEFINE_HOOK (dispatch, CmdDispatchBase,
             (uint32_t x0, uint32_t y0, uint32_t z0, uint32_t x, uint32_t y, uint32_t z),
             (x0, y0, z0, x, y, z))
DEFINE_HOOK (dispatch, CmdDispatchIndirect, (VkBuffer from, VkDeviceSize offset), (from, offset))

DEFINE_HOOK (transfer, CmdBlitImage,
             (VkImage from, VkImageLayout from_layout, VkImage to, VkImageLayout to_layout,
              uint32_t count, const VkImageBlit *regions, VkFilter filter),
             (from, from_layout, to, to_layout, count, regions, filter))
DEFINE_HOOK (transfer, CmdClearColorImage,
             (VkImage image, VkImageLayout layout, const VkClearColorValue *value,
              uint32_t count, const VkImageSubresourceRange *ranges),
             (image, layout, value, count, ranges))
DEFINE_HOOK (transfer, CmdClearDepthStencilImage,
             (VkImage image, VkImageLayout layout, const VkClearDepthStencilValue *value,
              uint32_t count, const VkImageSubresourceRange *ranges),
             (image, layout, value, count, ranges))
DEFINE_HOOK (transfer, CmdCopyBuffer,
             (VkBuffer from, VkBuffer to, uint32_t count, const VkBufferCopy *regions),
             (from, to, count, regions))
DEFINE_HOOK (transfer, CmdCopyBufferToImage,
             (VkBuffer from, VkImage to, VkImageLayout layout,
              uint32_t count, const VkBufferImageCopy *regions),
             (from, to, layout, count, regions))
DEFINE_HOOK (transfer, CmdCopyImage,
             (VkImage from, VkImageLayout from_layout, VkImage to, VkImageLayout to_layout,
              uint32_t count, const VkImageCopy *regions),
             (from, from_layout, to, to_layout, count, regions))
DEFINE_HOOK (transfer, CmdCopyImageToBuffer,
             (VkImage from, VkImageLayout layout, VkBuffer to,
              uint32_t count, const VkBufferImageCopy *regions),
             (from, layout, to, count, regions))
DEFINE_HOOK (transfer, CmdFillBuffer,
             (VkBuffer to, VkDeviceSize offset, VkDeviceSize size, uint32_t value),
             (to, offset, size, value))
DEFINE_HOOK (transfer, CmdResolveImage,
             (VkImage from, VkImageLayout from_layout, VkImage to, VkImageLayout to_layout,
              uint32_t count, const VkImageResolve *regions),
             (from, from_layout, to, to_layout, count, regions))
DEFINE_HOOK (transfer, CmdUpdateBuffer,
             (VkBuffer to, VkDeviceSize offset, VkDeviceSize size, const void *data),
             (to, offset, size, data))

DEFINE_HOOK (transfer, CmdBlitImage2, (const VkBlitImageInfo2 *info), (info))
DEFINE_HOOK (transfer, CmdCopyBuffer2, (const VkCopyBufferInfo2 *info), (info))
DEFINE_HOOK (transfer, CmdCopyBufferToImage2, (const VkCopyBufferToImageInfo2 *info), (info))
DEFINE_HOOK (transfer, CmdCopyImage2, (const VkCopyImageInfo2 *info), (info))
DEFINE_HOOK (transfer, CmdCopyImageToBuffer2, (const VkCopyImageToBufferInfo2 *info), (info))
DEFINE_HOOK (transfer, CmdResolveImage2, (const VkResolveImageInfo2 *info), (info))

DEFINE_HOOK (work, CmdClearAttachments,
             (uint32_t count, const VkClearAttachment *targets,
              uint32_t n_rects, const VkClearRect *rects),
             (count, targets, n_rects, rects))
DEFINE_HOOK (work, CmdCopyQueryPoolResults,
             (VkQueryPool pool, uint32_t first, uint32_t count,
              VkBuffer to, VkDeviceSize offset, VkDeviceSize stride, VkQueryResultFlags flags),
             (pool, first, count, to, offset, stride, flags))
DEFINE_HOOK (work, CmdDraw,
             (uint32_t count, uint32_t n_instances, uint32_t first, uint32_t instance),
             (count, n_instances, first, instance))
DEFINE_HOOK (work, CmdDrawIndexed,
             (uint32_t count, uint32_t n_instances, uint32_t first, int32_t base, uint32_t instance),
             (count, n_instances, first, base, instance))
DEFINE_HOOK (work, CmdDrawIndirectByteCountEXT,
             (uint32_t n_instances, uint32_t instance,
              VkBuffer counter, VkDeviceSize offset, uint32_t base, uint32_t stride),
             (n_instances, instance, counter, offset, base, stride))
DEFINE_HOOK (work, CmdDrawMultiEXT,
             (uint32_t count, const VkMultiDrawInfoEXT *draws,
              uint32_t n_instances, uint32_t instance, uint32_t stride),
             (count, draws, n_instances, instance, stride))
DEFINE_HOOK (work, CmdDrawMultiIndexedEXT,
             (uint32_t count, const VkMultiDrawIndexedInfoEXT *draws,
              uint32_t n_instances, uint32_t instance, uint32_t stride, const int32_t *base),
             (count, draws, n_instances, instance, stride, base))
DEFINE_HOOK (work, CmdResetQueryPool, (VkQueryPool pool, uint32_t first, uint32_t count),
             (pool, first, count))
DEFINE_HOOK (work, CmdWaitEvents,
             (uint32_t count, const VkEvent *events,
              VkPipelineStageFlags from, VkPipelineStageFlags to,
              uint32_t n_global, const VkMemoryBarrier *global,
              uint32_t n_buffers, const VkBufferMemoryBarrier *buffers,
              uint32_t n_images, const VkImageMemoryBarrier *images),
             (count, events, from, to, n_global, global, n_buffers, buffers, n_images, images))
DEFINE_HOOK (work, CmdWaitEvents2,
             (uint32_t count, const VkEvent *events, const VkDependencyInfo *infos),
             (count, events, infos))

#define DEFINE_INDIRECT_HOOKS(name) \
  DEFINE_HOOK (work, name, (VkBuffer from, VkDeviceSize offset, uint32_t count, uint32_t stride), \
               (from, offset, count, stride)) \
  DEFINE_HOOK (work, name##Count, \
               (VkBuffer from, VkDeviceSize offset, VkBuffer counter, VkDeviceSize counter_offset, \
                uint32_t most, uint32_t stride), \
               (from, offset, counter, counter_offset, most, stride))

DEFINE_INDIRECT_HOOKS (CmdDrawIndirect)
DEFINE_INDIRECT_HOOKS (CmdDrawIndexedIndirect)

DEFINE_HOOK (barrier, CmdPipelineBarrier,
             (VkPipelineStageFlags from, VkPipelineStageFlags to, VkDependencyFlags flags,
              uint32_t n_global, const VkMemoryBarrier *global,
              uint32_t n_buffers, const VkBufferMemoryBarrier *buffers,
              uint32_t n_images, const VkImageMemoryBarrier *images),
             (from, to, flags, n_global, global, n_buffers, buffers, n_images, images))
DEFINE_HOOK (barrier, CmdPipelineBarrier2, (const VkDependencyInfo *info), (info))
/* clang-format on */
