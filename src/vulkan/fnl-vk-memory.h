/* Device memory: blocks, the buffers and images in them, counters, and snapshots. */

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

/* With the device's lock held. */
void fnl_vk_memory_release_block (FnlVkDevice *device, const FnlVkBlock *block);
void fnl_vk_memory_release_resource (FnlVkDevice *device, const FnlVkResource *resource);

/* 0 where a budget is not known. */
void fnl_vk_memory_get_budgets (const FnlVkDevice *device, uint64_t budgets[VK_MAX_MEMORY_HEAPS]);

void fnl_vk_memory_take_snapshot (FnlVkDevice *device);
