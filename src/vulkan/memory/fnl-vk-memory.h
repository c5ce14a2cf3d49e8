/* Reports device memory to the trace: counters for each heap, and snapshots. */

#pragma once

#include "fnl-vk-objects.h"

/* When the counters were last sampled, and the time and sizes of the last automatic memory
 * snapshot. Starts zeroed. */
typedef struct
{
  int64_t counted;
  int64_t snapshot_time;
  uint64_t snapshot_allocated;
  uint64_t snapshot_bound;
} FnlVkMemoryWatch;

void fnl_vk_memory_start (FnlVkDevice *device);
void fnl_vk_memory_stop (FnlVkDevice *device);

/* Call this regularly. It samples the counters, for viewers that attach late. It also takes a
 * snapshot when allocated or bound memory has grown by a quarter, since a recording to a file has
 * no viewer to ask for one. */
void fnl_vk_memory_watch (FnlVkMemoryWatch *watch, FnlVkDevice *device);

/* Adds signed byte counts to a heap's counters. The caller holds the device's lock. */
void fnl_vk_memory_count (FnlVkDevice *device,
                          uint32_t heap_index,
                          int64_t allocated,
                          int64_t bound);

void fnl_vk_memory_take_snapshot (FnlVkDevice *device);

/* Copies @object into the memory snapshot in progress, if there is one and it still needs the
 * object. Call this before freeing the object, with `memory_lock` held. */
void fnl_vk_memory_keep_for_snapshot (FnlVkDevice *device, VkObjectType type, FnlVkObject *object);

/* Takes a bound @resource, which is about to be freed, out of its block and the counters. */
void fnl_vk_memory_unbind (FnlVkDevice *device, const FnlVkResource *resource);
