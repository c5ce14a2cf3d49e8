/* A 2D image with one array layer and one mip level, and its view. */

#pragma once

#include "demo-gpu.h"

#define DEMO_DEPTH_FORMAT VK_FORMAT_D32_SFLOAT

typedef struct
{
  VkImage handle;
  VkImageView view;
  VkFormat format;
  VkExtent2D size;
} DemoImage;

void demo_image_create_view (DemoImage *image, const DemoGpu *gpu);

/* Waits for all earlier use of @image on the queue, and changes its layout. */
void demo_image_transition (const DemoImage *image,
                            VkCommandBuffer commands,
                            VkImageLayout from,
                            VkImageLayout to);

/* Returns a region that covers all of @image, for a copy to or from @offset in a buffer. */
VkBufferImageCopy demo_image_get_region (const DemoImage *image, VkDeviceSize offset);
