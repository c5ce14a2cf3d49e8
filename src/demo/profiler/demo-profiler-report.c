/* Reads the query results of a finished frame, and reports its GPU work, waits and fences. */

#include "config.h"

#include "demo-profiler-private.h"

static void
adjust_clock (DemoProfiler *profiler, const DemoQueries *frame)
{
  const DemoResults *results = frame->results.mapped;
  const DemoGpu *gpu = profiler->gpu;
  int64_t now = fnl_trace_now ();

  if (gpu->get_calibrated_timestamps == NULL)
    {
      /* Bounds an uncalibrated clock: no batch can start before its submit, or before the host
       * signals DEMO_FENCE_STREAMED. */
      for (uint32_t i = 0; i < frame->n_spans; i = frame->spans[i].end)
        for (int edge = 0; edge < 2 && is_timed (profiler, frame, &frame->spans[i]); edge++)
          fnl_vk_clock_constrain (
              &profiler->clock, results->ticks[i][edge],
              get_queue (profiler, &frame->spans[i])->timestamp_bits,
              fnl_vk_later (frame->spans[i].submit.time, frame->host_signal_time), now);
    }
  else if (now >= profiler->next_calibration)
    {
      fnl_vk_clock_calibrate (&profiler->clock, gpu->get_calibrated_timestamps, gpu->device);
      profiler->next_calibration = now + DEMO_SECOND;
    }
}

/* Returns the interval of the span at @index. Its times are 0 on a queue without timestamps. */
static FnlTraceGpuInterval
get_interval (const DemoProfiler *profiler,
              const DemoQueries *frame,
              const DemoSpan *batch,
              uint32_t index)
{
  const DemoResults *results = frame->results.mapped;
  const DemoQueue *queue = get_queue (profiler, batch);
  FnlTraceGpuInterval interval = { .queue = profiler->queues[queue->kind],
                                   .submit = batch->submit };
  int64_t *edges[] = { &interval.start, &interval.end };

  for (int edge = 0; edge < 2 && queue->timestamp_bits > 0; edge++)
    *edges[edge] =
        fnl_vk_later (profiler->busy_until[queue->kind],
                      fnl_vk_clock_to_time (&profiler->clock, results->ticks[index][edge],
                                            queue->timestamp_bits, batch->submit.time));

  return interval;
}

static void
report_passes (const DemoProfiler *profiler, const DemoQueries *frame, uint32_t batch)
{
  const DemoResults *results = frame->results.mapped;

  for (uint32_t i = batch + 1; i < frame->spans[batch].end; i++)
    {
      FnlTraceGpuInterval interval = get_interval (profiler, frame, &frame->spans[batch], i);
      FnlTraceGpuStatistics sum = { 0 };
      bool counted = false;

      for (uint32_t inner = i; inner < frame->spans[i].end; inner++)
        {
          fnl_vk_statistics_add (&sum, &results->statistics[inner]);
          counted |= frame->spans[inner].counted;
        }

      fnl_trace_gpu_pass (frame->spans[i].name, &interval, counted ? &sum : NULL);
    }
}

/* @signal_times says when earlier batches signalled each fence; this batch's signal is added. */
static void
report_batch (DemoProfiler *profiler,
              const DemoQueries *frame,
              uint32_t index,
              int64_t signal_times[DEMO_N_FENCES])
{
  const DemoSpan *batch = &frame->spans[index];
  int64_t *busy_until = &profiler->busy_until[get_queue (profiler, batch)->kind];
  FnlTraceGpuInterval work = get_interval (profiler, frame, batch, index), wait = work;
  FnlTraceGpuFenceEvent event = { .queue = work.queue,
                                  .value = frame->number,
                                  .submit = batch->submit };

  if (is_timed (profiler, frame, batch))
    {
      /* The queue was held up if it could have started before the signal came. */
      wait.start = fnl_vk_later (batch->submit.time, *busy_until);
      wait.end = work.start;
      if (signal_times[batch->stage->wait] > wait.start && wait.end > wait.start)
        fnl_trace_gpu_wait (&wait);

      event.gpu_time = wait.start < wait.end ? wait.start : wait.end;
      fnl_trace_gpu_work (&work);
      report_passes (profiler, frame, index);
      *busy_until = work.end;
    }

  event.fence = profiler->fences[batch->stage->wait];
  fnl_trace_gpu_fence_wait (&event);

  if (batch->stage->signal != DEMO_FENCE_NONE)
    {
      event.fence = profiler->fences[batch->stage->signal];
      event.gpu_time = signal_times[batch->stage->signal] = work.end;
      fnl_trace_gpu_fence_signal (&event);
    }

  fnl_trace_gpu_queue_settle (work.queue, work.end);
}

void
demo_profiler_collect (DemoProfiler *profiler, uint64_t number)
{
  const DemoQueries *frame = &profiler->frames[number % DEMO_FRAMES_IN_FLIGHT];
  int64_t signal_times[DEMO_N_FENCES] = { [DEMO_FENCE_STREAMED] = frame->host_signal_time };

  if (!frame->timed)
    return;

  adjust_clock (profiler, frame);
  for (uint32_t i = 0; i < frame->n_spans; i = frame->spans[i].end)
    report_batch (profiler, frame, i, signal_times);
}
