#include "config.h"

#include "demo-profiler.h"
#include "fnl-vk-clock.h"
#include "fnl-vk-statistics.h"

#include <assert.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define MAX_SPANS 24
#define MAX_DEPTH 4

/* A batch, a group of passes, or a pass. Span i owns timestamps 2i and 2i + 1, and query i of the
 * statistics. */
typedef struct
{
  const char *name; /* NULL for a batch */
  const DemoStage *stage;
  uint32_t end; /* the index after the last span inside this one */
  bool counted;
  FnlTraceGpuSubmit submit; /* of a batch */
} Span;

typedef struct
{
  uint64_t ticks[MAX_SPANS][2];
  FnlTraceGpuStatistics statistics[MAX_SPANS];
} Results;

typedef struct
{
  uint64_t number;
  bool timed, counted;
  Span spans[MAX_SPANS];
  uint32_t n_spans;
  uint32_t next_to_submit;
  _Atomic int64_t host_signal_time;

  VkQueryPool timestamps;
  VkQueryPool statistics[DEMO_N_QUEUES]; /* null where the queue cannot count */
  DemoBuffer results;
} Frame;

struct DemoProfiler
{
  const DemoGpu *gpu;
  bool enabled;
  FnlVkClock clock;
  int64_t next_calibration;
  FnlTraceGpuQueue queues[DEMO_N_QUEUES];
  int64_t busy_until[DEMO_N_QUEUES];
  uint64_t fences[DEMO_N_FENCES];
  Frame frames[DEMO_FRAMES_IN_FLIGHT];

  Frame *frame; /* being recorded */
  VkCommandBuffer commands;
  uint32_t open[MAX_DEPTH];
  uint32_t depth;
};

const char *
demo_fence_get_name (DemoFence fence)
{
  static const char *const names[DEMO_N_FENCES] = { NULL, "Streamed", "Uploaded", "Simulated",
                                                    "Drawn" };

  return names[fence];
}

static VkQueryPool
create_pool (const DemoGpu *gpu, uint32_t count, VkQueryPipelineStatisticFlags statistics)
{
  const VkQueryPoolCreateInfo info = {
    .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
    .queryType = statistics != 0 ? VK_QUERY_TYPE_PIPELINE_STATISTICS : VK_QUERY_TYPE_TIMESTAMP,
    .queryCount = count,
    .pipelineStatistics = statistics,
  };
  VkQueryPool pool;

  DEMO_CHECK (vkCreateQueryPool (gpu->device, &info, NULL, &pool));

  return pool;
}

static void
create_queries (Frame *frame, const DemoGpu *gpu, DemoMemory *memory)
{
  frame->timestamps = create_pool (gpu, 2 * MAX_SPANS, 0);
  frame->results = demo_memory_create_buffer (memory, DEMO_POOL_READBACK, "Query results",
                                              sizeof (Results), VK_BUFFER_USAGE_TRANSFER_DST_BIT);

  if (gpu->has_statistics)
    {
      frame->statistics[DEMO_QUEUE_GRAPHICS] = create_pool (gpu, MAX_SPANS, FNL_VK_ALL_STATISTICS);
      frame->statistics[DEMO_QUEUE_COMPUTE] =
          create_pool (gpu, MAX_SPANS, FNL_VK_COMPUTE_STATISTICS);
    }
}

DemoProfiler *
demo_profiler_new (const DemoGpu *gpu, DemoMemory *memory, bool enabled)
{
  static const FnlTraceGpuQueueType types[DEMO_N_QUEUES] = { FNL_TRACE_GPU_QUEUE_GRAPHICS,
                                                             FNL_TRACE_GPU_QUEUE_COMPUTE,
                                                             FNL_TRACE_GPU_QUEUE_TRANSFER };
  DemoProfiler *profiler = demo_alloc (sizeof *profiler);

  profiler->gpu = gpu;
  profiler->enabled = enabled;
  profiler->clock.period = gpu->properties.limits.timestampPeriod;
  if (!enabled)
    return profiler;

  for (DemoQueueKind kind = 0; kind < DEMO_N_QUEUES; kind++)
    if (gpu->queues[kind].kind == kind)
      profiler->queues[kind] = fnl_trace_gpu_queue_new (gpu->queues[kind].name, types[kind],
                                                        (uintptr_t) gpu->queues[kind].handle);

  for (DemoFence fence = DEMO_FENCE_STREAMED; fence < DEMO_N_FENCES; fence++)
    {
      profiler->fences[fence] = fnl_trace_new_id ();
      fnl_trace_gpu_fence_name (profiler->fences[fence], demo_fence_get_name (fence));
    }

  for (int i = 0; i < DEMO_FRAMES_IN_FLIGHT; i++)
    create_queries (&profiler->frames[i], gpu, memory);

  return profiler;
}

void
demo_profiler_free (DemoProfiler *profiler)
{
  for (int i = 0; i < DEMO_FRAMES_IN_FLIGHT; i++)
    {
      vkDestroyQueryPool (profiler->gpu->device, profiler->frames[i].timestamps, NULL);
      for (DemoQueueKind kind = 0; kind < DEMO_N_QUEUES; kind++)
        vkDestroyQueryPool (profiler->gpu->device, profiler->frames[i].statistics[kind], NULL);
    }
  free (profiler);
}

void
demo_profiler_begin_frame (DemoProfiler *profiler, uint64_t number)
{
  Frame *frame = &profiler->frames[number % DEMO_FRAMES_IN_FLIGHT];

  profiler->frame = frame;
  frame->number = number;
  frame->n_spans = frame->next_to_submit = 0;
  frame->timed = profiler->enabled && fnl_trace_is_on (FNL_TRACE_KIND_GPU);
  frame->counted = frame->timed && profiler->gpu->has_statistics
                   && fnl_trace_is_on (FNL_TRACE_KIND_GPU_STATISTICS);
  if (!frame->timed)
    return;

  /* On the host, because a transfer queue cannot reset queries. */
  vkResetQueryPool (profiler->gpu->device, frame->timestamps, 0, 2 * MAX_SPANS);
  for (DemoQueueKind kind = 0; frame->counted && kind < DEMO_N_QUEUES; kind++)
    if (frame->statistics[kind] != VK_NULL_HANDLE)
      vkResetQueryPool (profiler->gpu->device, frame->statistics[kind], 0, MAX_SPANS);
  memset (frame->results.mapped, 0, sizeof (Results));
}

static const DemoQueue *
get_queue (const DemoProfiler *profiler, const Span *span)
{
  return &profiler->gpu->queues[span->stage->queue];
}

static bool
is_timed (const DemoProfiler *profiler, const Frame *frame, const Span *span)
{
  return frame->timed && get_queue (profiler, span)->timestamp_bits > 0;
}

static void
begin_span (DemoProfiler *profiler, const DemoStage *stage, const char *name, bool counted)
{
  Frame *frame = profiler->frame;
  uint32_t index = frame->n_spans++;
  VkQueryPool statistics = frame->statistics[stage->queue];

  assert (index < MAX_SPANS && profiler->depth < MAX_DEPTH);
  frame->spans[index] = (Span){ name, stage, .counted = counted && statistics != VK_NULL_HANDLE };
  profiler->open[profiler->depth++] = index;

  if (name != NULL)
    demo_gpu_begin_label (profiler->gpu, profiler->commands, name);
  if (is_timed (profiler, frame, &frame->spans[index]))
    vkCmdWriteTimestamp (profiler->commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
                         frame->timestamps, 2 * index);
  if (frame->spans[index].counted)
    vkCmdBeginQuery (profiler->commands, statistics, index, 0);
}

void
demo_profiler_begin_batch (DemoProfiler *profiler, const DemoStage *stage, VkCommandBuffer commands)
{
  profiler->commands = commands;
  begin_span (profiler, stage, NULL, false);
}

void
demo_profiler_begin_group (DemoProfiler *profiler, const char *name)
{
  begin_span (profiler, profiler->frame->spans[profiler->open[0]].stage, name, false);
}

void
demo_profiler_begin_pass (DemoProfiler *profiler, const char *name)
{
  begin_span (profiler, profiler->frame->spans[profiler->open[0]].stage, name,
              profiler->frame->counted);
}

void
demo_profiler_end (DemoProfiler *profiler)
{
  Frame *frame = profiler->frame;
  uint32_t index = profiler->open[--profiler->depth];
  Span *span = &frame->spans[index];

  span->end = frame->n_spans;
  if (span->counted)
    vkCmdEndQuery (profiler->commands, frame->statistics[span->stage->queue], index);
  if (is_timed (profiler, frame, span))
    vkCmdWriteTimestamp (profiler->commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
                         frame->timestamps, 2 * index + 1);
  if (span->name != NULL)
    demo_gpu_end_label (profiler->gpu, profiler->commands);
}

/* The last batch waits for all others, so it can copy their results too. Asking for them on the
 * host would wait for the whole device on some drivers. */
void
demo_profiler_end_frame (DemoProfiler *profiler)
{
  const VkQueryResultFlags flags = VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT;
  const Frame *frame = profiler->frame;

  if (!frame->timed)
    return;

  for (uint32_t i = 0; i < frame->n_spans; i++)
    {
      const Span *span = &frame->spans[i];
      size_t counts = offsetof (Results, statistics) + i * sizeof (FnlTraceGpuStatistics);

      if (span->stage->queue == DEMO_QUEUE_COMPUTE)
        counts += offsetof (FnlTraceGpuStatistics, compute_invocations);

      if (is_timed (profiler, frame, span))
        vkCmdCopyQueryPoolResults (profiler->commands, frame->timestamps, 2 * i, 2,
                                   frame->results.handle, i * sizeof (uint64_t[2]),
                                   sizeof (uint64_t), flags);
      if (span->counted)
        vkCmdCopyQueryPoolResults (profiler->commands, frame->statistics[span->stage->queue], i, 1,
                                   frame->results.handle, counts, sizeof (FnlTraceGpuStatistics),
                                   flags);
    }

  demo_gpu_publish_to_host (profiler->commands);
}

static FnlTraceGpuSubmit
get_call (uint64_t frame)
{
  return (FnlTraceGpuSubmit){ fnl_trace_now (), fnl_trace_thread_id (), frame };
}

void
demo_profiler_note_submit (DemoProfiler *profiler)
{
  Frame *frame = profiler->frame;
  Span *batch = &frame->spans[frame->next_to_submit];

  batch->submit = get_call (frame->number);
  frame->next_to_submit = batch->end;
}

void
demo_profiler_note_host_signal (DemoProfiler *profiler, DemoFence fence, uint64_t frame)
{
  const FnlTraceGpuFenceEvent event = { .fence = profiler->fences[fence],
                                        .value = frame,
                                        .submit = get_call (frame) };

  profiler->frames[frame % DEMO_FRAMES_IN_FLIGHT].host_signal_time = event.submit.time;
  if (profiler->enabled)
    fnl_trace_gpu_fence_signal (&event);
}

void
demo_profiler_note_host_wait (DemoProfiler *profiler, DemoFence fence, uint64_t frame)
{
  FnlTraceGpuSubmit call = get_call (fnl_trace_frame_current (FNL_TRACE_FRAME_RENDER));

  if (profiler->enabled)
    fnl_trace_gpu_fence_wait (&(FnlTraceGpuFenceEvent){
        .fence = profiler->fences[fence], .value = frame, .submit = call });
}

static int64_t
later (int64_t a, int64_t b)
{
  return a > b ? a : b;
}

static void
adjust_clock (DemoProfiler *profiler, const Frame *frame)
{
  const Results *results = frame->results.mapped;
  const DemoGpu *gpu = profiler->gpu;
  int64_t now = fnl_trace_now ();

  if (gpu->get_calibrated_timestamps == NULL)
    {
      /* Every batch of a frame comes after the host's signal. */
      for (uint32_t i = 0; i < frame->n_spans; i = frame->spans[i].end)
        for (int edge = 0; edge < 2 && is_timed (profiler, frame, &frame->spans[i]); edge++)
          fnl_vk_clock_constrain (&profiler->clock, results->ticks[i][edge],
                                  get_queue (profiler, &frame->spans[i])->timestamp_bits,
                                  later (frame->spans[i].submit.time, frame->host_signal_time),
                                  now);
    }
  else if (now >= profiler->next_calibration)
    {
      fnl_vk_clock_calibrate (&profiler->clock, gpu->get_calibrated_timestamps, gpu->device);
      profiler->next_calibration = now + DEMO_SECOND;
    }
}

/* Its times are 0 on a queue without timestamps. */
static FnlTraceGpuInterval
get_interval (const DemoProfiler *profiler, const Frame *frame, const Span *batch, uint32_t index)
{
  const Results *results = frame->results.mapped;
  const DemoQueue *queue = get_queue (profiler, batch);
  FnlTraceGpuInterval interval = { .queue = profiler->queues[queue->kind],
                                   .submit = batch->submit };
  int64_t *edges[] = { &interval.start, &interval.end };

  for (int edge = 0; edge < 2 && queue->timestamp_bits > 0; edge++)
    *edges[edge] = later (profiler->busy_until[queue->kind],
                          fnl_vk_clock_to_time (&profiler->clock, results->ticks[index][edge],
                                                queue->timestamp_bits, batch->submit.time));

  return interval;
}

static void
report_passes (const DemoProfiler *profiler, const Frame *frame, uint32_t batch)
{
  const Results *results = frame->results.mapped;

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

/* @signal_times holds those of the frame's earlier batches, and gains this one's. */
static void
report_batch (DemoProfiler *profiler,
              const Frame *frame,
              uint32_t index,
              int64_t signal_times[DEMO_N_FENCES])
{
  const Span *batch = &frame->spans[index];
  int64_t *busy_until = &profiler->busy_until[get_queue (profiler, batch)->kind];
  FnlTraceGpuInterval work = get_interval (profiler, frame, batch, index), wait = work;
  FnlTraceGpuFenceEvent event = { .queue = work.queue,
                                  .value = frame->number,
                                  .submit = batch->submit };

  if (is_timed (profiler, frame, batch))
    {
      /* The queue was held up if it could have started before the signal came. */
      wait.start = later (batch->submit.time, *busy_until);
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
  const Frame *frame = &profiler->frames[number % DEMO_FRAMES_IN_FLIGHT];
  int64_t signal_times[DEMO_N_FENCES] = { [DEMO_FENCE_STREAMED] = frame->host_signal_time };

  if (!frame->timed)
    return;

  adjust_clock (profiler, frame);
  for (uint32_t i = 0; i < frame->n_spans; i = frame->spans[i].end)
    report_batch (profiler, frame, i, signal_times);
}
