/* Reports the batches that have finished, and the signals and waits of timeline semaphores.
 *
 * SPDX-License-Identifier: MIT */

#pragma once

#include "vulkan-device.h"

/* Finds a timeline semaphore by its @fence id, or by @semaphore if @fence is 0. Returns the link to
 * it, or the NULL link at the end of the list. */
static inline FnlTraceVkTimeline_ **
fnl_trace_vk_find_timeline_ (FnlTraceVk *gpu, VkSemaphore semaphore, uint64_t fence)
{
  FnlTraceVkTimeline_ **link = &gpu->timelines;

  while (*link && (fence != 0 ? (*link)->fence != fence : (*link)->semaphore != semaphore))
    link = &(*link)->next;
  return link;
}

static inline void
fnl_trace_vk_add_signal_ (FnlTraceVkTimeline_ *timeline, uint64_t value, int64_t time)
{
  FnlTraceVkSignal_ added = { value, time };

  timeline->signals[timeline->n_signals++ % FNL_TRACE_VK_N_SIGNALS_] = added;
}

/* Returns the remembered signal with exactly the value of @sync, or NULL. A signal with a larger
 * value will not do, since an earlier one that we did not see may have ended the wait. */
static inline FnlTraceVkSignal_ *
fnl_trace_vk_find_signal_ (FnlTraceVk *gpu, const FnlTraceVkSync_ *sync)
{
  FnlTraceVkTimeline_ *timeline = *fnl_trace_vk_find_timeline_ (gpu, VK_NULL_HANDLE, sync->fence);

  for (uint32_t i = 0; timeline && i < FNL_TRACE_VK_N_SIGNALS_; i++)
    if (timeline->signals[i].value == sync->value)
      return &timeline->signals[i];
  return FNL_TRACE_NULL_;
}

static inline void
fnl_trace_vk_name_semaphore (FnlTraceVk *gpu, VkSemaphore timeline, const char *name)
{
  FnlTraceVkTimeline_ **link, *known;

  if (!gpu)
    return;

  pthread_mutex_lock (&gpu->lock);
  link = fnl_trace_vk_find_timeline_ (gpu, timeline, 0);
  if (!*link && name && (*link = FNL_TRACE_NEW_ (FnlTraceVkTimeline_, 1)))
    {
      (*link)->semaphore = timeline;
      (*link)->fence = fnl_trace_new_id ();
    }

  known = *link;
  if (known)
    fnl_trace_gpu_fence_name (known->fence, name);
  if (known && !name)
    {
      *link = known->next;
      free (known);
    }
  pthread_mutex_unlock (&gpu->lock);
}

static inline void
fnl_trace_vk_report_host_ (FnlTraceVk *gpu, VkSemaphore semaphore, uint64_t value, bool is_signal)
{
  FnlTraceVkTimeline_ *timeline;
  FNL_TRACE_ZEROED_ (FnlTraceGpuFenceEvent, event);

  if (!gpu || !fnl_trace_is_on (FNL_TRACE_KIND_GPU))
    return;

  pthread_mutex_lock (&gpu->lock);
  timeline = *fnl_trace_vk_find_timeline_ (gpu, semaphore, 0);
  if (timeline)
    {
      event.fence = timeline->fence;
      event.value = value;
      event.submit = fnl_trace_gpu_get_call_ ();
      if (is_signal)
        {
          fnl_trace_vk_add_signal_ (timeline, value, event.submit.time);
          fnl_trace_gpu_fence_signal (&event);
        }
      else
        fnl_trace_gpu_fence_wait (&event);
    }
  pthread_mutex_unlock (&gpu->lock);
}

static inline void
fnl_trace_vk_host_signal (FnlTraceVk *gpu, VkSemaphore timeline, uint64_t value)
{
  fnl_trace_vk_report_host_ (gpu, timeline, value, true);
}

static inline void
fnl_trace_vk_host_wait (FnlTraceVk *gpu, VkSemaphore timeline, uint64_t value)
{
  fnl_trace_vk_report_host_ (gpu, timeline, value, false);
}

/* Samples both clocks a few times, and keeps the sample that was taken most quickly. Returns its
 * uncertainty in nanoseconds. */
static inline uint64_t
fnl_trace_vk_calibrate_ (FnlTraceGpuClock_ *clock,
                         PFN_vkGetCalibratedTimestampsEXT get_timestamps,
                         VkDevice device)
{
  static const VkCalibratedTimestampInfoEXT domains[] = {
    { VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT, FNL_TRACE_NULL_, VK_TIME_DOMAIN_DEVICE_EXT },
    { VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT, FNL_TRACE_NULL_,
      VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT },
  };
  uint64_t values[2], deviation, least = UINT64_MAX;

  for (int i = 0; i < 4; i++)
    if (get_timestamps (device, 2, domains, values, &deviation) == VK_SUCCESS && deviation < least)
      {
        least = deviation;
        clock->ticks = values[0];
        clock->time = FNL_TRACE_CAST_ (int64_t, values[1]);
      }

  return least;
}

/* Updates the mapping from GPU to host time for a batch, and returns false if no mapping fits.
 * Without calibrated timestamps, it is shifted just enough to put the batch between @earliest and
 * now. Lengths are then right, but a batch may show earlier than it ran. */
static inline bool
fnl_trace_vk_adjust_clock_ (FnlTraceVk *gpu,
                            const FnlTraceVkStamp_ *edges,
                            uint32_t bits,
                            int64_t earliest)
{
  int64_t now = fnl_trace_now (), start, late;
  FnlTraceGpuBounds_ bounds = { edges[0].ticks, edges[1].ticks, bits, earliest, now };

  if (gpu->get_timestamps
      && (now >= gpu->next_calibration || !fnl_trace_gpu_clock_fits_ (&gpu->clock, &bounds)))
    {
      fnl_trace_vk_calibrate_ (&gpu->clock, gpu->get_timestamps, gpu->device);
      gpu->next_calibration = now + FNL_TRACE_GPU_CALIBRATION_PERIOD_;
    }
  if (!fnl_trace_gpu_clock_fit_ (&gpu->clock, &bounds))
    return false;
  if (gpu->get_timestamps)
    return true;

  start = fnl_trace_gpu_clock_convert_ (&gpu->clock, edges[0].ticks, bits);
  late =
      fnl_trace_later_ (0, fnl_trace_gpu_clock_convert_ (&gpu->clock, edges[1].ticks, bits) - now);
  gpu->clock.time = fnl_trace_later_ (earliest, start - late);
  gpu->clock.ticks = edges[0].ticks;
  return true;
}

/* Converts a pair of timestamps to an interval that starts no earlier than @within does. */
static inline FnlTraceGpuInterval
fnl_trace_vk_convert_ (const FnlTraceVk *gpu,
                       const FnlTraceVkQueue_ *queue,
                       const FnlTraceVkStamp_ *stamps,
                       FnlTraceGpuInterval within)
{
  within.start =
      fnl_trace_later_ (within.start, fnl_trace_gpu_clock_convert_ (&gpu->clock, stamps[0].ticks,
                                                                    queue->timestamp_bits));
  within.end =
      fnl_trace_later_ (within.start, fnl_trace_gpu_clock_convert_ (&gpu->clock, stamps[1].ticks,
                                                                    queue->timestamp_bits));
  return within;
}

/* Adds up the statistics of the pass @index and those inside it. Returns false if there are none.
 */
static inline bool
fnl_trace_vk_sum_counts_ (const FnlTraceVkQueue_ *queue,
                          const FnlTraceVkBatch_ *batch,
                          uint32_t index,
                          FnlTraceGpuStatistics *statistics)
{
  uint32_t n_counts = FNL_TRACE_CAST_ (uint32_t, __builtin_popcount (queue->statistics));
  /* A compute queue counts only compute shader runs, the last field of FnlTraceGpuStatistics. */
  uint32_t first = n_counts == 1 ? FNL_TRACE_VK_N_COUNTS_ - 1 : 0;
  uint64_t sums[FNL_TRACE_VK_N_COUNTS_] = { 0 };
  bool is_counted = false;

  for (uint32_t i = index; i <= index + batch->passes[index].n_inside; i++)
    if (batch->passes[i].is_counted && batch->results->counts[i][n_counts] != 0)
      {
        is_counted = true;
        for (uint32_t k = 0; k < n_counts; k++)
          sums[first + k] += batch->results->counts[i][k];
      }

  memcpy (statistics, sums, sizeof sums);
  return is_counted;
}

/* Reports the passes of @batch. A pass without timestamps is skipped: it is left over from an
 * earlier recording of its command buffer, and never ran. */
static inline void
fnl_trace_vk_report_passes_ (const FnlTraceVk *gpu,
                             const FnlTraceVkQueue_ *queue,
                             const FnlTraceVkBatch_ *batch,
                             const FnlTraceGpuInterval *work)
{
  for (uint32_t i = 0; i < batch->n_passes; i++)
    {
      const FnlTraceVkStamp_ *stamps = batch->results->stamps[i];
      FnlTraceGpuStatistics statistics;
      FnlTraceGpuInterval interval;

      if (stamps[0].is_available && !stamps[1].is_available)
        fnl_trace_problem ("untimed-pass",
                           "A pass did not end in its command buffer, and was left out.");
      if (!stamps[0].is_available || !stamps[1].is_available)
        continue;

      interval = fnl_trace_vk_convert_ (gpu, queue, stamps, *work);
      fnl_trace_gpu_pass (
          batch->passes[i].name, &interval,
          fnl_trace_vk_sum_counts_ (queue, batch, i, &statistics) ? &statistics : FNL_TRACE_NULL_);
    }
}

/* Reads the timestamps of @batch on the host, for a queue without vkCmdCopyQueryPoolResults(). */
static inline void
fnl_trace_vk_read_on_host_ (const FnlTraceVk *gpu, const FnlTraceVkBatch_ *batch)
{
  const VkQueryResultFlags flags = VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WITH_AVAILABILITY_BIT;
  FnlTraceVkResults_ *results = batch->results;

  vkGetQueryPoolResults (gpu->device, batch->edges, 0, 2, sizeof results->edges, results->edges,
                         sizeof (FnlTraceVkStamp_), flags);
  for (uint32_t first = 0, end = 1; first < batch->n_passes; first = end++)
    {
      while (end < batch->n_passes && !batch->pools[end])
        end++;
      vkGetQueryPoolResults (gpu->device, batch->pools[first], 0, 2 * (end - first),
                             (end - first) * sizeof results->stamps[0], results->stamps[first],
                             sizeof (FnlTraceVkStamp_), flags);
    }
}

/* Records @time as when @batch signalled its semaphores, so that the batches that waited for them
 * can be reported. */
static inline void
fnl_trace_vk_settle_signals_ (FnlTraceVk *gpu, const FnlTraceVkBatch_ *batch, int64_t time)
{
  for (const FnlTraceVkSync_ *sync = batch->syncs; sync < batch->syncs + batch->n_syncs; sync++)
    {
      FnlTraceVkSignal_ *signal =
          sync->is_signal ? fnl_trace_vk_find_signal_ (gpu, sync) : FNL_TRACE_NULL_;

      if (signal)
        signal->time = time;
    }
}

/* Reports a finished batch. @released is the time of the last signal that it waited for, or 0. */
static inline void
fnl_trace_vk_report_batch_ (FnlTraceVk *gpu,
                            FnlTraceVkQueue_ *queue,
                            const FnlTraceVkBatch_ *batch,
                            int64_t released)
{
  int64_t ready = fnl_trace_later_ (batch->submit.time, queue->busy_until);
  FnlTraceGpuInterval work = { 0, queue->id, 0, 0, batch->submit }, stall = work;
  FnlTraceGpuFenceEvent event = { 0, queue->id, 0, 0, 0, batch->submit };

  if (batch->is_timed && !queue->can_copy)
    fnl_trace_vk_read_on_host_ (gpu, batch);

  if (batch->is_timed && batch->results->edges[0].is_available
      && batch->results->edges[1].is_available
      && fnl_trace_vk_adjust_clock_ (gpu, batch->results->edges, queue->timestamp_bits,
                                     fnl_trace_later_ (batch->submit.time, released)))
    {
      work.start = ready;
      work = fnl_trace_vk_convert_ (gpu, queue, batch->results->edges, work);

      /* Report a stall if the batch was ready to run before the signal that it waited for came. */
      stall.start = ready;
      stall.end = work.start;
      if (released > ready && stall.end > ready)
        fnl_trace_gpu_wait (&stall);

      fnl_trace_gpu_work (&work);
      fnl_trace_vk_report_passes_ (gpu, queue, batch, &work);
      queue->busy_until = work.end;
    }

  for (const FnlTraceVkSync_ *sync = batch->syncs; sync < batch->syncs + batch->n_syncs; sync++)
    {
      event.fence = sync->fence;
      event.value = sync->value;
      event.gpu_time = sync->is_signal ? work.end : stall.start;
      if (sync->is_signal)
        fnl_trace_gpu_fence_signal (&event);
      else
        fnl_trace_gpu_fence_wait (&event);
    }

  fnl_trace_vk_settle_signals_ (gpu, batch,
                                fnl_trace_later_ (work.end, fnl_trace_later_ (ready, released)));
  if (work.end != 0)
    fnl_trace_gpu_queue_settle (queue->id, work.end);
}

/* Reports the oldest batch of @queue if it has finished, and returns whether it did. With
 * @is_patient, the batch stays pending until the batches whose signals it waited for have been
 * reported. */
static inline bool
fnl_trace_vk_collect_oldest_ (FnlTraceVk *gpu, FnlTraceVkQueue_ *queue, bool is_patient)
{
  FnlTraceVkBatch_ *batch = queue->pending;
  int64_t released = 0;

  if (!batch || vkGetFenceStatus (gpu->device, batch->done) != VK_SUCCESS)
    return false;

  for (const FnlTraceVkSync_ *sync = batch->syncs; sync < batch->syncs + batch->n_syncs; sync++)
    {
      const FnlTraceVkSignal_ *signal =
          sync->is_signal ? FNL_TRACE_NULL_ : fnl_trace_vk_find_signal_ (gpu, sync);

      if (signal && signal->time == 0 && is_patient)
        return false;
      if (signal)
        released = fnl_trace_later_ (released, signal->time);
    }

  fnl_trace_vk_report_batch_ (gpu, queue, batch, released);
  queue->pending = batch->next;
  batch->next = queue->unused;
  queue->unused = batch;
  return true;
}

static inline void
fnl_trace_vk_collect_all_ (FnlTraceVk *gpu, bool is_patient)
{
  for (bool has_reported = true; has_reported;)
    {
      has_reported = false;
      for (FnlTraceVkQueue_ *queue = gpu->queues; queue; queue = queue->next)
        while (fnl_trace_vk_collect_oldest_ (gpu, queue, is_patient))
          has_reported = true;
    }
}

static inline void
fnl_trace_vk_collect (FnlTraceVk *gpu)
{
  if (!gpu)
    return;

  pthread_mutex_lock (&gpu->lock);
  fnl_trace_vk_collect_all_ (gpu, true);
  pthread_mutex_unlock (&gpu->lock);
}
