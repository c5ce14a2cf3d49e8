#include "config.h"

#include "fnl-vk-report.h"
#include "submit/fnl-vk-queue.h"
#include <stdlib.h>

#define CALIBRATION_INTERVAL 1000000000

/* Without calibration, GPU times are steadily shifted earlier by one part in SLIP of the elapsed
 * time, which is more than clocks drift. A batch that would then start before its submit shifts
 * them later again, so drift in either direction is corrected. */
#define SLIP 10000

static FnlVkBatch *
get_oldest_pending (FnlVkQueue *queue)
{
  FNL_VK_LOCK (&queue->lock);

  return STAILQ_FIRST (&queue->pending);
}

static bool
is_done (FnlVkDevice *device, const FnlVkBatch *batch)
{
  return batch->done == VK_NULL_HANDLE
         || fnl_vk_device_check (device, device->vk.GetFenceStatus (device->handle, batch->done))
                == VK_SUCCESS;
}

/* Moves completed batches from `pending` to `finished`. Returns whether any is still pending. */
static bool
gather (FnlVkQueue *queue)
{
  FnlVkBatch *batch;

  while ((batch = get_oldest_pending (queue)) != NULL && is_done (queue->device, batch))
    {
      pthread_mutex_lock (&queue->lock);
      STAILQ_REMOVE_HEAD (&queue->pending, link);
      pthread_mutex_unlock (&queue->lock);

      fnl_vk_batch_fetch (batch);
      STAILQ_INSERT_TAIL (&queue->finished, batch, link);
    }

  return batch != NULL;
}

static uint32_t
get_bits (const FnlVkBatch *batch)
{
  return batch->queue->family->properties.timestampValidBits;
}

static int64_t
get_time (const FnlVkClock *clock, const FnlVkBatch *batch, FnlVkEdge edge)
{
  return fnl_vk_clock_to_time (clock, *batch->edges[edge], get_bits (batch), batch->call.time);
}

static void
constrain_clock (FnlVkReporter *self, const FnlVkQueue *queue, int64_t now)
{
  const FnlVkBatch *batch;

  STAILQ_FOREACH (batch, &queue->finished, link)
    for (FnlVkEdge edge = 0; edge < FNL_VK_N_EDGES && batch->is_timed; edge++)
      {
        if (self->clock.time == 0)
          fnl_vk_report_problem (FNL_VK_PROBLEM_APPROXIMATE_CLOCK);
        fnl_vk_clock_constrain (&self->clock, *batch->edges[edge], get_bits (batch),
                                batch->call.time, now);
      }
}

/* Whether the batch's times are plausible by @clock: after its submit, and before now. */
static bool
fits (const FnlVkReporter *self, const FnlVkClock *clock, const FnlVkBatch *batch)
{
  int64_t start = get_time (clock, batch, FNL_VK_EDGE_START),
          end = get_time (clock, batch, FNL_VK_EDGE_END);

  return batch->call.time - start <= FNL_TRACE_GPU_JUMP_ && start - end <= FNL_TRACE_GPU_JUMP_
         && end - self->now <= FNL_TRACE_GPU_JUMP_;
}

static bool
all_fit (const FnlVkReporter *self, const FnlVkDevice *device)
{
  const FnlVkBatch *batch;

  for (const FnlVkQueue *queue = device->queues; queue != NULL; queue = queue->next)
    STAILQ_FOREACH (batch, &queue->finished, link)
      if (batch->is_timed && !fits (self, &self->clock, batch))
        return false;

  return true;
}

/* Recalibrates the clock. If the GPU's counter has jumped, as it may over a system suspend, the old
 * calibration is kept for the batches that ran before the jump. */
static void
calibrate (FnlVkReporter *self, const FnlVkDevice *device)
{
  const FnlVkClock before = self->clock;

  fnl_vk_clock_calibrate (&self->clock, device->get_calibrated_timestamps, device->handle);
  self->is_calibrated = self->clock.time != 0;
  self->adjusted = self->now;

  if (before.time != 0
      && llabs (fnl_vk_clock_to_time (&before, self->clock.ticks, 64, self->now) - self->clock.time)
             > FNL_TRACE_GPU_JUMP_)
    self->before_jump = before;
}

static void
adjust_clock (FnlVkReporter *self, FnlVkDevice *device)
{
  int64_t now = self->now = fnl_trace_now ();

  if (device->get_calibrated_timestamps != NULL
      && (self->adjusted == 0 || now - self->adjusted >= CALIBRATION_INTERVAL
          || !all_fit (self, device)))
    calibrate (self, device);

  if (self->is_calibrated)
    return;

  if (self->clock.time != 0)
    self->clock.time -= (now - self->adjusted) / SLIP;
  self->adjusted = now;
  for (const FnlVkQueue *queue = device->queues; queue != NULL; queue = queue->next)
    constrain_clock (self, queue, now);
}

static bool
releases (const FnlVkBatch *giver, const FnlVkBatch *taker)
{
  FNL_VK_FOREACH (wait, &taker->syncs)
    FNL_VK_FOREACH (signal, &giver->syncs)
      if (!wait->is_signal && signal->is_signal && signal->fence == wait->fence
          && signal->value == wait->value)
        return true;

  return false;
}

/* Whether @batch waited for a signal from another queue's batch that is not yet reported. */
static bool
is_ahead_of_its_signal (const FnlVkBatch *batch)
{
  for (FnlVkQueue *queue = batch->queue->device->queues; queue != NULL; queue = queue->next)
    {
      const FnlVkBatch *oldest = queue != batch->queue
                                     ? STAILQ_FIRST (&queue->finished) ?: get_oldest_pending (queue)
                                     : NULL;

      if (oldest != NULL && releases (oldest, batch))
        return true;
    }

  return false;
}

/* Returns the finished batch that started first, so that a signal is reported before the batch that
 * waited for it. */
static FnlVkBatch *
find_earliest (const FnlVkReporter *self, const FnlVkDevice *device)
{
  FnlVkBatch *earliest = NULL;

  for (const FnlVkQueue *queue = device->queues; queue != NULL; queue = queue->next)
    {
      FnlVkBatch *batch = STAILQ_FIRST (&queue->finished);

      if (batch == NULL || (batch->is_timed && is_ahead_of_its_signal (batch)))
        continue;
      if (!batch->is_timed)
        return batch;
      if (earliest == NULL
          || get_time (&self->clock, batch, FNL_VK_EDGE_START)
                 < get_time (&self->clock, earliest, FNL_VK_EDGE_START))
        earliest = batch;
    }

  return earliest;
}

/* When the last semaphore that @batch waited for was signalled, or 0 if that is not known. */
static int64_t
get_release (const FnlVkBatch *batch)
{
  int64_t release = 0;

  FNL_VK_FOREACH (point, &batch->syncs)
    if (!point->is_signal)
      release = fnl_trace_later_ (release, fnl_vk_sync_get_release (batch->queue->device, *point));

  return release;
}

static void
report_syncs (const FnlVkBatch *batch, int64_t wait_time, int64_t signal_time)
{
  FNL_VK_FOREACH (point, &batch->syncs)
    fnl_vk_sync_report (batch->queue->device, *point, batch->queue->id,
                        point->is_signal ? signal_time : wait_time, &batch->call);
}

/* Sets @clock to the calibration under which @batch ran. Returns false if the GPU's clock jumped
 * while it ran. */
static bool
choose_clock (FnlVkReporter *self, const FnlVkBatch *batch, int64_t release, FnlVkClock *clock)
{
  int64_t earliest =
      fnl_trace_later_ (release != FNL_VK_TIME_UNSEEN ? release : 0, batch->call.time);

  *clock = self->clock;
  if (fits (self, clock, batch))
    {
      if (!self->is_calibrated)
        fnl_vk_clock_constrain (&self->clock, *batch->edges[FNL_VK_EDGE_START], get_bits (batch),
                                earliest, INT64_MAX);
      *clock = self->clock;
    }
  else if (self->before_jump.time != 0 && fits (self, &self->before_jump, batch))
    *clock = self->before_jump;
  else
    clock->time += earliest - get_time (clock, batch, FNL_VK_EDGE_START);

  return fits (self, clock, batch);
}

static FnlTraceGpuInterval
report_timed (const FnlVkClock *clock, const FnlVkBatch *batch, int64_t release)
{
  FnlVkQueue *queue = batch->queue;
  FnlTraceGpuInterval work = { .queue = queue->id, .submit = batch->call }, wait = work;

  work.start = fnl_trace_later_ (get_time (clock, batch, FNL_VK_EDGE_START), queue->busy_until);
  work.end = fnl_trace_later_ (get_time (clock, batch, FNL_VK_EDGE_END), work.start);

  /* Vulkan gives no timestamps for a semaphore wait, so infer it: the queue stalled if it was idle
   * and had the batch before the signal came. */
  wait.start = fnl_trace_later_ (batch->call.time, queue->busy_until);
  wait.end = work.start;
  if (release > wait.start && wait.end > wait.start)
    fnl_trace_gpu_wait (&wait);

  if (batch->executions.length > 0)
    fnl_trace_gpu_work (&work);
  report_syncs (batch, wait.start < wait.end ? wait.start : wait.end, work.end);
  queue->busy_until = work.end;

  return work;
}

static void
report_batch (FnlVkReporter *self, FnlVkBatch *batch)
{
  FnlVkQueue *queue = batch->queue;
  FnlTraceGpuInterval work = { 0, queue->id, queue->busy_until, queue->busy_until, batch->call };
  bool only_signals =
      batch->done != VK_NULL_HANDLE && batch->executions.length == 0 && queue->busy_until != 0;
  int64_t release = batch->is_timed ? get_release (batch) : 0;
  FnlVkClock clock = self->clock;

  if (batch->is_timed && !choose_clock (self, batch, release, &clock))
    {
      fnl_vk_report_problem (FNL_VK_PROBLEM_CLOCK_JUMPED);
      batch->is_timed = false;
    }

  /* A batch that only signals has no timestamps, so its signals are put at the end of the work
   * before it. */
  if (batch->is_timed)
    work = report_timed (&clock, batch, release);
  else
    report_syncs (batch, 0,
                  only_signals ? fnl_trace_later_ (queue->busy_until, batch->call.time) : 0);

  fnl_vk_pass_builder_add_batch (&queue->passes, batch, &clock, &work);

  if (batch->is_timed)
    fnl_trace_gpu_queue_settle (queue->id,
                                fnl_vk_pass_builder_get_settled (&queue->passes, work.end));
  if (batch->ring_end != 0)
    queue->ring.returned = batch->ring_end;
}

bool
fnl_vk_report_finished (FnlVkReporter *self, FnlVkDevice *device)
{
  bool in_flight = false;
  FnlVkBatch *batch;

  /* Poll twice: a finished batch may have waited for one on a queue that was polled earlier. */
  for (int round = 0; round < 2; round++)
    {
      in_flight = false;
      for (FnlVkQueue *queue = device->queues; queue != NULL; queue = queue->next)
        in_flight |= gather (queue);
    }

  adjust_clock (self, device);

  while ((batch = find_earliest (self, device)) != NULL)
    {
      STAILQ_REMOVE_HEAD (&batch->queue->finished, link);
      report_batch (self, batch);
      fnl_vk_queue_return_batch (batch->queue, batch);
    }

  return in_flight;
}
