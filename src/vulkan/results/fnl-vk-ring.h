/* The ring buffer in mapped memory through which a queue's query results reach the host. The
 * submitting thread allocates space, and the collector thread frees it in the same order. */

#pragma once

#include "fnl-vk-device.h"

#define FNL_VK_RING_SIZE (2 << 20)

typedef struct
{
  VkBuffer buffer;
  VkDeviceMemory memory;
  char *mapped;
  uint64_t taken;            /* the write position: bytes allocated so far; it never wraps around */
  _Atomic uint64_t returned; /* the read position: bytes that the collector has freed so far */
} FnlVkRing;

bool fnl_vk_ring_init (FnlVkRing *self, const FnlVkDevice *device);
void fnl_vk_ring_clear (FnlVkRing *self, const FnlVkDevice *device);

/* Allocates @size zeroed bytes, and sets @offset to their place. Store @end in `returned` to free
 * them. Returns false if the ring is full because the GPU or the collector is too far behind. */
bool fnl_vk_ring_take (FnlVkRing *self, size_t size, size_t *offset, uint64_t *end);
