/* The few types and values that the layer reads, but that the oldest supported headers lack. */

#pragma once

#include <vulkan/vulkan_core.h>

#define FNL_VK_OBJECT_TYPE_SHADER ((VkObjectType) 1000482000)

#define FNL_VK_QUEUE_VIDEO_DECODE_BIT 0x20
#define FNL_VK_QUEUE_VIDEO_ENCODE_BIT 0x40
#define FNL_VK_QUEUE_OPTICAL_FLOW_BIT 0x100

#define FNL_VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2 ((VkStructureType) 1000470006)

/* A stand-in for VkBufferUsageFlags2CreateInfo, which older headers lack. */
typedef struct
{
  VkStructureType sType;
  const void *pNext;
  uint64_t usage;
} FnlVkBufferUsageFlags2;

#define FNL_VK_STRUCTURE_TYPE_FRAME_BOUNDARY ((VkStructureType) 1000375001)
#define FNL_VK_FRAME_BOUNDARY_FRAME_END_BIT 0x1

/* The first members of VkFrameBoundaryEXT, which older headers lack. */
typedef struct
{
  VkStructureType sType;
  const void *pNext;
  VkFlags flags;
} FnlVkFrameBoundary;
