/* Reports device memory to the trace: counters for each heap, and snapshots. */

#pragma once

#include "fnl-vk-objects.h"

/* When the counters were last sampled, and the last automatic snapshot. Starts zeroed. */
typedef struct
{
  int64_t counted;
  int64_t snapshot_time;
  uint64_t snapshot_allocated;
  uint64_t snapshot_bound;
} FnlVkMemoryWatch;

void fnl_vk_memory_start (FnlVkDevice *device);
void fnl_vk_memory_stop (FnlVkDevice *device);

/* Call this regularly. It samples the counters for viewers that attach late, and takes a snapshot
 * when allocated or bound memory has grown by a quarter, since a recording to a file has no viewer
 * to ask. */
void fnl_vk_memory_watch (FnlVkMemoryWatch *watch, FnlVkDevice *device);

/* Adds signed byte counts to a heap's counters. The caller holds the device's lock. */
void fnl_vk_memory_count (FnlVkDevice *device,
                          uint32_t heap_index,
                          int64_t allocated,
                          int64_t bound);

void fnl_vk_memory_take_snapshot (FnlVkDevice *device);

/* Gives a snapshot that is under way its copy of @object, which is about to be freed. The caller
 * holds `memory_lock`. */
void fnl_vk_memory_keep_for_snapshot (FnlVkDevice *device, VkObjectType type, FnlVkObject *object);

/* Takes a bound @resource, which is about to be freed, out of its block and the counters. */
void fnl_vk_memory_unbind (FnlVkDevice *device, const FnlVkResource *resource);
