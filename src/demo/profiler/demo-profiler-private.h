/* The state that the profiler's query-writing and reporting files share. */

#pragma once

#include "common/fnl-vk-clock.h"
#include "common/fnl-vk-statistics.h"
#include "demo-profiler.h"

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
  FnlTraceGpuSubmit submit; /* set only for a batch */
} DemoSpan;

typedef struct
{
  uint64_t ticks[MAX_SPANS][2];
  FnlTraceGpuStatistics statistics[MAX_SPANS];
} DemoResults;

typedef struct
{
  uint64_t number;
  bool timed, counted;
  DemoSpan spans[MAX_SPANS];
  uint32_t n_spans;
  uint32_t next_to_submit;
  _Atomic int64_t host_signal_time;

  VkQueryPool timestamps;
  VkQueryPool statistics[DEMO_N_QUEUES]; /* null where the queue has no statistics queries */
  DemoBuffer results;
} DemoQueries;

struct DemoProfiler
{
  const DemoGpu *gpu;
  bool enabled;
  FnlVkClock clock;
  int64_t next_calibration;
  FnlTraceGpuQueue queues[DEMO_N_QUEUES];
  int64_t busy_until[DEMO_N_QUEUES];
  uint64_t fences[DEMO_N_FENCES];
  DemoQueries frames[DEMO_FRAMES_IN_FLIGHT];

  DemoQueries *frame; /* the frame that is being recorded */
  VkCommandBuffer commands;
  uint32_t open[MAX_DEPTH];
  uint32_t depth;
};

static inline const DemoQueue *
get_queue (const DemoProfiler *profiler, const DemoSpan *span)
{
  return &profiler->gpu->queues[span->stage->queue];
}

static inline bool
is_timed (const DemoProfiler *profiler, const DemoQueries *frame, const DemoSpan *span)
{
  return frame->timed && get_queue (profiler, span)->timestamp_bits > 0;
}
