/* Runs of dispatches. One lasts while the pipeline stays the same and no other work comes between.
 */

#include "config.h"

#include "fnl-vk-commands.h"

#include <stdio.h>

#define NAME_SIZE 256

static void
name_run (char name[NAME_SIZE], FnlVkDevice *device, VkPipeline pipeline)
{
  FNL_VK_LOCK (device);

  snprintf (name, NAME_SIZE, "%s",
            fnl_vk_object_get_name (device, FNL_VK_OBJECT_PIPELINE, FNL_VK_KEY (pipeline))
                ?: "Dispatch");
}

/* These two return the next layer's functions. */

static const FnlVkDeviceTable *
begin_run (VkCommandBuffer handle)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);
  FnlVkCommands *self = fnl_vk_commands_get_watched (device, handle);
  char name[NAME_SIZE];

  if (self != NULL && self->place == FNL_VK_PLACE_OUTSIDE)
    {
      name_run (name, device, self->compute_pipeline);
      fnl_vk_commands_begin_span (self, FNL_VK_SPAN_PASS, name);
      self->place = FNL_VK_PLACE_IN_RUN;
      fnl_vk_commands_begin_segment (self);
    }

  return &device->vk;
}

static const FnlVkDeviceTable *
end_run (VkCommandBuffer handle)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);
  FnlVkCommands *self = fnl_vk_commands_get_watched (device, handle);

  if (self != NULL)
    fnl_vk_commands_end_run (self);

  return &device->vk;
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
      fnl_vk_commands_end_run (self);
      if (point == VK_PIPELINE_BIND_POINT_COMPUTE)
        self->compute_pipeline = pipeline;
    }

  device->vk.CmdBindPipeline (handle, point, pipeline);
}

#define UNPACK(...) __VA_ARGS__
#define DEFINE_HOOK(action, name, parameters, arguments)                                           \
  VKAPI_ATTR void VKAPI_CALL fnl_vk_##name (VkCommandBuffer handle, UNPACK parameters)             \
  {                                                                                                \
    action (handle)->name (handle, UNPACK arguments);                                              \
  }

/* clang-format off */
DEFINE_HOOK (begin_run, CmdDispatch, (uint32_t x, uint32_t y, uint32_t z), (x, y, z))
DEFINE_HOOK (begin_run, CmdDispatchBase,
             (uint32_t x0, uint32_t y0, uint32_t z0, uint32_t x, uint32_t y, uint32_t z),
             (x0, y0, z0, x, y, z))
DEFINE_HOOK (begin_run, CmdDispatchIndirect, (VkBuffer from, VkDeviceSize offset), (from, offset))

DEFINE_HOOK (end_run, CmdBlitImage,
             (VkImage from, VkImageLayout from_layout, VkImage to, VkImageLayout to_layout,
              uint32_t count, const VkImageBlit *regions, VkFilter filter),
             (from, from_layout, to, to_layout, count, regions, filter))
DEFINE_HOOK (end_run, CmdClearColorImage,
             (VkImage image, VkImageLayout layout, const VkClearColorValue *value,
              uint32_t count, const VkImageSubresourceRange *ranges),
             (image, layout, value, count, ranges))
DEFINE_HOOK (end_run, CmdClearDepthStencilImage,
             (VkImage image, VkImageLayout layout, const VkClearDepthStencilValue *value,
              uint32_t count, const VkImageSubresourceRange *ranges),
             (image, layout, value, count, ranges))
DEFINE_HOOK (end_run, CmdCopyBuffer,
             (VkBuffer from, VkBuffer to, uint32_t count, const VkBufferCopy *regions),
             (from, to, count, regions))
DEFINE_HOOK (end_run, CmdCopyBufferToImage,
             (VkBuffer from, VkImage to, VkImageLayout layout,
              uint32_t count, const VkBufferImageCopy *regions),
             (from, to, layout, count, regions))
DEFINE_HOOK (end_run, CmdCopyImage,
             (VkImage from, VkImageLayout from_layout, VkImage to, VkImageLayout to_layout,
              uint32_t count, const VkImageCopy *regions),
             (from, from_layout, to, to_layout, count, regions))
DEFINE_HOOK (end_run, CmdCopyImageToBuffer,
             (VkImage from, VkImageLayout layout, VkBuffer to,
              uint32_t count, const VkBufferImageCopy *regions),
             (from, layout, to, count, regions))
DEFINE_HOOK (end_run, CmdFillBuffer,
             (VkBuffer to, VkDeviceSize offset, VkDeviceSize size, uint32_t value),
             (to, offset, size, value))
DEFINE_HOOK (end_run, CmdResolveImage,
             (VkImage from, VkImageLayout from_layout, VkImage to, VkImageLayout to_layout,
              uint32_t count, const VkImageResolve *regions),
             (from, from_layout, to, to_layout, count, regions))
DEFINE_HOOK (end_run, CmdUpdateBuffer,
             (VkBuffer to, VkDeviceSize offset, VkDeviceSize size, const void *data),
             (to, offset, size, data))

DEFINE_HOOK (end_run, CmdBlitImage2, (const VkBlitImageInfo2 *info), (info))
DEFINE_HOOK (end_run, CmdCopyBuffer2, (const VkCopyBufferInfo2 *info), (info))
DEFINE_HOOK (end_run, CmdCopyBufferToImage2, (const VkCopyBufferToImageInfo2 *info), (info))
DEFINE_HOOK (end_run, CmdCopyImage2, (const VkCopyImageInfo2 *info), (info))
DEFINE_HOOK (end_run, CmdCopyImageToBuffer2, (const VkCopyImageToBufferInfo2 *info), (info))
DEFINE_HOOK (end_run, CmdResolveImage2, (const VkResolveImageInfo2 *info), (info))
/* clang-format on */
