/* A bump allocator for buffers and images in a few blocks of device memory. Resources live until
 * the allocator is freed, and any queue may use them. */

#pragma once

#include "demo-image.h"

typedef enum
{
  DEMO_POOL_SCENE,
  DEMO_POOL_ATTACHMENTS,
  DEMO_POOL_STAGING,  /* host-visible, and kept mapped */
  DEMO_POOL_READBACK, /* host-visible, and kept mapped */
  DEMO_N_POOLS,
} DemoPoolKind;

typedef struct DemoMemory DemoMemory;

typedef struct
{
  VkBuffer handle;
  void *mapped;
} DemoBuffer;

DemoMemory *demo_memory_new (const DemoGpu *gpu);
void demo_memory_free (DemoMemory *memory);

/* Creates a buffer. @name is not copied, here or when creating an image. */
DemoBuffer demo_memory_create_buffer (DemoMemory *memory,
                                      DemoPoolKind pool,
                                      const char *name,
                                      VkDeviceSize size,
                                      VkBufferUsageFlags usage);
DemoImage demo_memory_create_image (DemoMemory *memory,
                                    DemoPoolKind pool,
                                    const char *name,
                                    VkExtent2D size,
                                    VkFormat format,
                                    VkImageUsageFlags usage);

/* Reports a memory snapshot. Any thread may call this once all resources have been created. */
void demo_memory_report (const DemoMemory *memory);
