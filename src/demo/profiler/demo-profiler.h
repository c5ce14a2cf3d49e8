/* Measures the demo's GPU work with queries, and reports it, with its fences, to the trace library.
 * This is what an engine has to write to show its own GPU queues in Fenceline. */

#pragma once

#include "gpu/demo-memory.h"

#define DEMO_FRAMES_IN_FLIGHT 2

/* The timeline semaphores. Each reaches a frame's number when its stage of that frame is done. */
typedef enum
{
  DEMO_FENCE_NONE,
  DEMO_FENCE_STREAMED, /* signalled by the host */
  DEMO_FENCE_UPLOADED,
  DEMO_FENCE_SIMULATED,
  DEMO_FENCE_DRAWN,
  DEMO_N_FENCES,
} DemoFence;

/* One of the batches that make a frame. */
typedef struct
{
  DemoQueueKind queue;
  DemoFence wait;
  DemoFence signal;
} DemoStage;

typedef struct DemoProfiler DemoProfiler;

extern const char *const demo_fence_names[DEMO_N_FENCES];

/* Unless @enabled, the profiler only puts debug labels around the passes. */
DemoProfiler *demo_profiler_new (const DemoGpu *gpu, DemoMemory *memory, bool enabled);
void demo_profiler_free (DemoProfiler *profiler);

/* The render thread calls these for each frame, in the order listed. Names are not copied. */
void demo_profiler_begin_frame (DemoProfiler *profiler, uint64_t number);
void demo_profiler_begin_batch (DemoProfiler *profiler,
                                const DemoStage *stage,
                                VkCommandBuffer commands);
void demo_profiler_begin_group (DemoProfiler *profiler, const char *name);
void demo_profiler_begin_pass (DemoProfiler *profiler, const char *name);
void demo_profiler_end (DemoProfiler *profiler);       /* of the innermost batch, group or pass */
void demo_profiler_end_frame (DemoProfiler *profiler); /* before the last batch's buffer is ended */
void demo_profiler_note_submit (DemoProfiler *profiler); /* just before each batch's submit */
void demo_profiler_collect (DemoProfiler *profiler, uint64_t number); /* once the GPU is done */

/* Any thread calls these just before the host signals or waits for @fence. */
void demo_profiler_note_host_signal (DemoProfiler *profiler, DemoFence fence, uint64_t frame);
void demo_profiler_note_host_wait (DemoProfiler *profiler, DemoFence fence, uint64_t frame);
