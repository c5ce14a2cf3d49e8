#include "config.h"

#include "fnl-vk-report.h"
#include "submit/fnl-vk-queue.h"

#define CALIBRATION_INTERVAL 1000000000

/* An uncalibrated clock is moved back by one part in SLIP of the elapsed time, which is more than
 * clocks drift. Each batch pushes it forward again, since work cannot start before its submit. */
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
get_time (const FnlVkReporter *self, const FnlVkBatch *batch, FnlVkEdge edge)
{
  return fnl_vk_clock_to_time (&self->clock, *batch->edges[edge], get_bits (batch),
                               batch->call.time);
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

static void
adjust_clock (FnlVkReporter *self, FnlVkDevice *device)
{
  int64_t now = fnl_trace_now ();

  if (device->get_calibrated_timestamps != NULL
      && (self->adjusted == 0 || now - self->adjusted >= CALIBRATION_INTERVAL))
    {
      fnl_vk_clock_calibrate (&self->clock, device->get_calibrated_timestamps, device->handle);
      self->is_calibrated = self->clock.time != 0;
      self->adjusted = now;
    }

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

/* Whether a batch on another queue, which signals what @batch waited for, is still unreported. */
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

/* The finished batch that started first, so that a signal is reported before what it releases. */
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
          || get_time (self, batch, FNL_VK_EDGE_START)
                 < get_time (self, earliest, FNL_VK_EDGE_START))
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
      release = fnl_vk_later (release, fnl_vk_sync_get_release (batch->queue->device, *point));

  return release;
}

static void
report_syncs (const FnlVkBatch *batch, int64_t wait_time, int64_t signal_time)
{
  FNL_VK_FOREACH (point, &batch->syncs)
    fnl_vk_sync_report (batch->queue->device, *point, batch->queue->id,
                        point->is_signal ? signal_time : wait_time, &batch->call);
}

static FnlTraceGpuInterval
report_timed (FnlVkReporter *self, const FnlVkBatch *batch)
{
  FnlVkQueue *queue = batch->queue;
  FnlTraceGpuInterval work = { .queue = queue->id, .submit = batch->call }, wait = work;
  int64_t release = get_release (batch);

  if (!self->is_calibrated && release != FNL_VK_TIME_UNSEEN)
    fnl_vk_clock_constrain (&self->clock, *batch->edges[FNL_VK_EDGE_START], get_bits (batch),
                            fnl_vk_later (release, batch->call.time), INT64_MAX);

  work.start = fnl_vk_later (get_time (self, batch, FNL_VK_EDGE_START), queue->busy_until);
  work.end = fnl_vk_later (get_time (self, batch, FNL_VK_EDGE_END), work.start);

  /* Semaphores have no timestamps. The queue waited if it was free to start before the signal. */
  wait.start = fnl_vk_later (batch->call.time, queue->busy_until);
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
report_batch (FnlVkReporter *self, const FnlVkBatch *batch)
{
  FnlVkQueue *queue = batch->queue;
  FnlTraceGpuInterval work = { 0, queue->id, queue->busy_until, queue->busy_until, batch->call };
  bool is_lone_fence =
      batch->done != VK_NULL_HANDLE && batch->executions.length == 0 && queue->busy_until != 0;

  /* A submit with only a fence has no timestamps; it signals when the work before it is done. */
  if (batch->is_timed)
    work = report_timed (self, batch);
  else
    report_syncs (batch, 0, is_lone_fence ? fnl_vk_later (queue->busy_until, batch->call.time) : 0);

  fnl_vk_pass_builder_add_batch (&queue->passes, batch, &self->clock, &work);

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
