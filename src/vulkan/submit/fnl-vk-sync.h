/* Reports Vulkan's semaphores and fences as fences of the trace. A binary semaphore or a VkFence
 * has no value, so its signals are numbered instead. */

#pragma once

#include "fnl-vk-objects.h"

#include <fenceline/detail/gpu.h>

/* The time given to a signal that the layer cannot observe, such as the presentation engine's. */
#define FNL_VK_TIME_UNSEEN INT64_MAX

typedef struct
{
  uint64_t fence; /* the fence's id in the trace, or 0 if there is nothing to report */
  uint64_t value;
  bool is_signal;
} FnlVkSyncPoint;

/* Returns the trace's fence and value for a signal or wait on a Vulkan semaphore or fence. @value
 * is used only for timeline semaphores. */
FnlVkSyncPoint fnl_vk_sync_note (FnlVkDevice *device,
                                 VkObjectType type,
                                 uint64_t key,
                                 bool is_signal,
                                 uint64_t value);

/* Reports a signal or a wait to the trace. A @queue of 0 is the host, and a @gpu_time of 0 is
 * unknown. */
void fnl_vk_sync_report (FnlVkDevice *device,
                         FnlVkSyncPoint point,
                         FnlTraceGpuQueue queue,
                         int64_t gpu_time,
                         const FnlTraceGpuSubmit *call);

/* Stores a signal's time for fnl_vk_sync_get_release(), which uses the one stored last. */
void fnl_vk_sync_remember (FnlVkDevice *device, FnlVkSyncPoint signal, int64_t time);

/* Returns the time of the recent signal that satisfied @wait, or 0 if there is none. */
int64_t fnl_vk_sync_get_release (FnlVkDevice *device, FnlVkSyncPoint wait);

/* Whether the layer is to report the signals and waits that the game makes on the CPU. */
static inline bool
fnl_vk_sync_is_wanted_on_host (void)
{
  return fnl_trace_is_on (FNL_TRACE_KIND_GPU) && !fnl_trace_gpu_queue_is_superseded (0);
}
