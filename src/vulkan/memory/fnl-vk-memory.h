/* The counters and snapshots of device memory. */

#pragma once

#include "fnl-vk-objects.h"

/* All zeros to begin with. */
typedef struct
{
  int64_t counted;
  int64_t snapshot_time;
  uint64_t snapshot_bytes;
} FnlVkMemoryWatch;

void fnl_vk_memory_start (FnlVkDevice *device);
void fnl_vk_memory_stop (FnlVkDevice *device);

/* Call it often. It samples the counters for viewers that came late, and takes a snapshot when
 * memory has grown much, since a recording has no viewer to ask for one. */
void fnl_vk_memory_watch (FnlVkMemoryWatch *watch, FnlVkDevice *device);

/* Adds bytes to a heap's counters, or takes them away. With the device's lock held. */
void fnl_vk_memory_count (FnlVkDevice *device,
                          uint32_t heap_index,
                          int64_t allocated,
                          int64_t bound);

void fnl_vk_memory_take_snapshot (FnlVkDevice *device);
