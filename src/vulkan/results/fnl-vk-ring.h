/* The mapped buffer through which a queue's results come back. The submitting thread takes space,
 * and the collector gives it back in the same order. */

#pragma once

#include "fnl-vk-device.h"

#define FNL_VK_RING_SIZE (2 << 20)

typedef struct
{
  VkBuffer buffer;
  VkDeviceMemory memory;
  char *mapped;
  uint64_t taken;
  _Atomic uint64_t returned; /* the `end` of the latest space that is free again */
} FnlVkRing;

bool fnl_vk_ring_init (FnlVkRing *self, const FnlVkDevice *device);
void fnl_vk_ring_clear (FnlVkRing *self, const FnlVkDevice *device);

/* Takes @size zeroed bytes at @offset. False when the GPU or the collector is too far behind. */
bool fnl_vk_ring_take (FnlVkRing *self, size_t size, size_t *offset, uint64_t *end);
