/* Semaphores and Vulkan's fences as the trace's fences. Those without values count their signals.
 */

#pragma once

#include "fnl-vk-objects.h"

/* The time of a signal that the presentation engine gives when it is ready. */
#define FNL_VK_TIME_UNSEEN INT64_MAX

typedef struct
{
  uint64_t fence; /* 0 if there is nothing to report */
  uint64_t value;
  bool is_signal;
} FnlVkSyncPoint;

/* Numbers a signal or a wait as it is submitted. Only timelines use @value. */
FnlVkSyncPoint fnl_vk_sync_note (FnlVkDevice *device,
                                 VkObjectType type,
                                 uint64_t key,
                                 bool is_signal,
                                 uint64_t value);

/* A @queue of 0 is the host, and a @gpu_time of 0 is unknown. */
void fnl_vk_sync_report (FnlVkDevice *device,
                         FnlVkSyncPoint point,
                         FnlTraceGpuQueue queue,
                         int64_t gpu_time,
                         const FnlTraceGpuSubmit *call);

/* Keeps the time of a signal for a while. Of two times for one signal, the later call counts. */
void fnl_vk_sync_remember (FnlVkDevice *device, FnlVkSyncPoint signal, int64_t time);

/* When a recent signal released @wait, or 0. */
int64_t fnl_vk_sync_get_release (FnlVkDevice *device, FnlVkSyncPoint wait);

/* This thread, now. */
FnlTraceGpuSubmit fnl_vk_get_call (void);

/* Whether the layer is to report what the host signals and waits for. */
static inline bool
fnl_vk_sync_is_wanted_on_host (void)
{
  return fnl_trace_is_on (FNL_TRACE_KIND_GPU) && !fnl_trace_gpu_queue_is_superseded (0);
}
