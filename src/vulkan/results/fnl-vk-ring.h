/* The ring buffer in mapped memory through which a queue's query results reach the host. The
 * submitting thread takes space, and the collector thread returns it in the order of taking. */

#pragma once

#include "fnl-vk-device.h"

#define FNL_VK_RING_SIZE (2 << 20)

typedef struct
{
  VkBuffer buffer;
  VkDeviceMemory memory;
  char *mapped;
  uint64_t taken;            /* the total of bytes taken so far; it never wraps around */
  _Atomic uint64_t returned; /* the `end` that was given for the latest space to be returned */
} FnlVkRing;

bool fnl_vk_ring_init (FnlVkRing *self, const FnlVkDevice *device);
void fnl_vk_ring_clear (FnlVkRing *self, const FnlVkDevice *device);

/* Takes @size zeroed bytes at @offset. False when the GPU or the collector is too far behind. */
bool fnl_vk_ring_take (FnlVkRing *self, size_t size, size_t *offset, uint64_t *end);
