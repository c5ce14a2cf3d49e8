/* Writes timestamp and statistics queries around the demo's batches and passes. */

#include "config.h"

#include "demo-profiler-private.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

const char *const demo_fence_names[DEMO_N_FENCES] = { NULL, "Streamed", "Uploaded", "Simulated",
                                                      "Drawn" };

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
create_queries (DemoQueries *frame, const DemoGpu *gpu, DemoMemory *memory)
{
  frame->timestamps = create_pool (gpu, 2 * MAX_SPANS, 0);
  frame->results =
      demo_memory_create_buffer (memory, DEMO_POOL_READBACK, "Query results", sizeof (DemoResults),
                                 VK_BUFFER_USAGE_TRANSFER_DST_BIT);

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
      fnl_trace_gpu_fence_name (profiler->fences[fence], demo_fence_names[fence]);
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
  DemoQueries *frame = &profiler->frames[number % DEMO_FRAMES_IN_FLIGHT];

  profiler->frame = frame;
  frame->number = number;
  frame->n_spans = frame->next_to_submit = 0;
  frame->timed = profiler->enabled && fnl_trace_is_on (FNL_TRACE_KIND_GPU);
  frame->counted = frame->timed && profiler->gpu->has_statistics
                   && fnl_trace_is_on (FNL_TRACE_KIND_GPU_STATISTICS);
  if (!frame->timed)
    return;

  /* Queries are reset on the host, because a transfer queue cannot reset them. */
  vkResetQueryPool (profiler->gpu->device, frame->timestamps, 0, 2 * MAX_SPANS);
  for (DemoQueueKind kind = 0; frame->counted && kind < DEMO_N_QUEUES; kind++)
    if (frame->statistics[kind] != VK_NULL_HANDLE)
      vkResetQueryPool (profiler->gpu->device, frame->statistics[kind], 0, MAX_SPANS);
  memset (frame->results.mapped, 0, sizeof (DemoResults));
}

static void
begin_span (DemoProfiler *profiler, const DemoStage *stage, const char *name, bool counted)
{
  DemoQueries *frame = profiler->frame;
  uint32_t index = frame->n_spans++;
  VkQueryPool statistics = frame->statistics[stage->queue];

  assert (index < MAX_SPANS && profiler->depth < MAX_DEPTH);
  frame->spans[index] =
      (DemoSpan){ name, stage, .counted = counted && statistics != VK_NULL_HANDLE };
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
  DemoQueries *frame = profiler->frame;
  uint32_t index = profiler->open[--profiler->depth];
  DemoSpan *span = &frame->spans[index];

  span->end = frame->n_spans;
  if (span->counted)
    vkCmdEndQuery (profiler->commands, frame->statistics[span->stage->queue], index);
  if (is_timed (profiler, frame, span))
    vkCmdWriteTimestamp (profiler->commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
                         frame->timestamps, 2 * index + 1);
  if (span->name != NULL)
    demo_gpu_end_label (profiler->gpu, profiler->commands);
}

/* A frame's last batch runs after all the others, so it copies every query result. On some drivers
 * vkGetQueryPoolResults would wait for the whole device. */
void
demo_profiler_end_frame (DemoProfiler *profiler)
{
  const VkQueryResultFlags flags = VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT;
  const DemoQueries *frame = profiler->frame;

  if (!frame->timed)
    return;

  for (uint32_t i = 0; i < frame->n_spans; i++)
    {
      const DemoSpan *span = &frame->spans[i];
      size_t counts = offsetof (DemoResults, statistics) + i * sizeof (FnlTraceGpuStatistics);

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
  DemoQueries *frame = profiler->frame;
  DemoSpan *batch = &frame->spans[frame->next_to_submit];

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
