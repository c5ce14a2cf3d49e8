#include "config.h"

#include "demo-image.h"

static VkImageSubresourceRange
get_whole_range (const DemoImage *image)
{
  bool is_depth = image->format == DEMO_DEPTH_FORMAT;

  return (VkImageSubresourceRange){ is_depth ? VK_IMAGE_ASPECT_DEPTH_BIT
                                             : VK_IMAGE_ASPECT_COLOR_BIT,
                                    0, 1, 0, 1 };
}

void
demo_image_create_view (DemoImage *image, const DemoGpu *gpu)
{
  const VkImageViewCreateInfo info = {
    .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
    .image = image->handle,
    .viewType = VK_IMAGE_VIEW_TYPE_2D,
    .format = image->format,
    .subresourceRange = get_whole_range (image),
  };

  DEMO_CHECK (vkCreateImageView (gpu->device, &info, NULL, &image->view));
}

void
demo_image_transition (const DemoImage *image,
                       VkCommandBuffer commands,
                       VkImageLayout from,
                       VkImageLayout to)
{
  const VkImageMemoryBarrier barrier = {
    .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
    .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
    .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
    .oldLayout = from,
    .newLayout = to,
    .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
    .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
    .image = image->handle,
    .subresourceRange = get_whole_range (image),
  };

  vkCmdPipelineBarrier (commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                        VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
}

VkBufferImageCopy
demo_image_get_region (const DemoImage *image, VkDeviceSize offset)
{
  return (VkBufferImageCopy){
    .bufferOffset = offset,
    .imageSubresource = { VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1 },
    .imageExtent = { image->size.width, image->size.height, 1 },
  };
}
