/* The public calls about GPU queues and memory. */

#include "fnl-trace-core.h"

#define SUBMIT_FIELDS(submit, base)                                                                \
  .submit_time = fnl_wire_from_optional ((submit).time != 0, (submit).time, base),                 \
  .submit_thread = (submit).thread,                                                                \
  .frame = fnl_wire_from_optional ((submit).frame != 0, (int64_t) (submit).frame, 0)

#define INTERVAL_FIELDS(interval)                                                                  \
  .queue = (interval)->queue, .length = fnl_wire_length ((interval)->start, (interval)->end),      \
  SUBMIT_FIELDS ((interval)->submit, (interval)->start)

/* A queue's type is kept in the low bits of its id, so that a rename need not look it up. */
#define TYPE_BITS 2
#define TYPE_MASK 3u

FnlTraceGpuQueue
fnl_trace_gpu_queue_new (const char *name, FnlTraceGpuQueueType type, uint64_t handle)
{
  uint32_t index = fnl_trace_core ()->queue_new (handle, fnl_trace_is_fallback ());
  FnlTraceGpuQueue queue =
      index << TYPE_BITS | (type & ~TYPE_MASK ? FNL_TRACE_GPU_QUEUE_OTHER : type);

  fnl_trace_gpu_queue_rename (queue, name);
  return queue;
}

void
fnl_trace_gpu_queue_rename (FnlTraceGpuQueue queue, const char *name)
{
  FNL_TRACE_DEFINE (FNL_TRACE_KEY_NUMBER, FNL_WIRE_QUEUE,
                    FNL_WIRE_FIELDS (queue, .id = queue, .type = queue & TYPE_MASK),
                    FNL_WIRE_STRINGS (name));
}

bool
fnl_trace_gpu_queue_is_superseded (FnlTraceGpuQueue queue)
{
  return fnl_trace_is_fallback () && fnl_trace_core ()->queue_is_claimed (queue >> TYPE_BITS);
}

/* Returns the FNL_TRACE_KIND_ bit that must be on to record the events of @queue. It is 0, which
 * records nothing, if this copy of the library is a layer's and the game reports the queue. */
static uint32_t
kind_for (FnlTraceGpuQueue queue)
{
  return fnl_trace_gpu_queue_is_superseded (queue) ? 0 : FNL_TRACE_KIND_GPU;
}

void
fnl_trace_gpu_queue_settle (FnlTraceGpuQueue queue, int64_t time)
{
  FNL_TRACE_EMIT_AT (kind_for (queue), time, FNL_WIRE_GPU_SETTLED, FNL_WIRE_NUMBERS (queue));
}

void
fnl_trace_gpu_work (const FnlTraceGpuInterval *interval)
{
  FNL_TRACE_EMIT_AT (kind_for (interval->queue), interval->start, FNL_WIRE_GPU_WORK,
                     FNL_WIRE_FIELDS (gpu_work, INTERVAL_FIELDS (interval)));
}

void
fnl_trace_gpu_wait (const FnlTraceGpuInterval *interval)
{
  FNL_TRACE_EMIT_AT (kind_for (interval->queue), interval->start, FNL_WIRE_GPU_WAIT,
                     FNL_WIRE_FIELDS (gpu_work, INTERVAL_FIELDS (interval)));
}

void
fnl_trace_gpu_pass (const char *name,
                    const FnlTraceGpuInterval *interval,
                    const FnlTraceGpuStatistics *statistics)
{
  if (statistics == NULL)
    FNL_TRACE_EMIT_AT (kind_for (interval->queue), interval->start, FNL_WIRE_GPU_PASS,
                       FNL_WIRE_FIELDS (gpu_work, INTERVAL_FIELDS (interval)),
                       FNL_WIRE_STRINGS (name));
  else
    FNL_TRACE_EMIT_AT (
        kind_for (interval->queue), interval->start, FNL_WIRE_GPU_PASS,
        FNL_WIRE_FIELDS (gpu_pass, INTERVAL_FIELDS (interval), .has_counts = true,
                         .counts = { statistics->vertices, statistics->primitives,
                                     statistics->vertex_invocations,
                                     statistics->rasterized_primitives,
                                     statistics->rendered_primitives, statistics->pixel_invocations,
                                     statistics->compute_invocations }),
        FNL_WIRE_STRINGS (name));
}

static void
record_fence_event (FnlWireRecordType type, const FnlTraceGpuFenceEvent *event)
{
  FnlTraceGpuSubmit submit = event->submit;
  int64_t time = event->gpu_time ? event->gpu_time : submit.time;

  if (time == 0)
    time = submit.time = fnl_trace_now ();
  if (event->queue == 0 && submit.thread == 0)
    submit.thread = fnl_trace_thread_id ();

  FNL_TRACE_EMIT_AT (
      kind_for (event->queue), time, type,
      FNL_WIRE_FIELDS (gpu_fence, .queue = event->queue, .has_gpu_time = event->gpu_time != 0,
                       SUBMIT_FIELDS (submit, time), .fence = event->fence, .value = event->value));
}

void
fnl_trace_gpu_fence_signal (const FnlTraceGpuFenceEvent *event)
{
  record_fence_event (FNL_WIRE_GPU_FENCE_SIGNAL, event);
}

void
fnl_trace_gpu_fence_wait (const FnlTraceGpuFenceEvent *event)
{
  record_fence_event (FNL_WIRE_GPU_FENCE_WAIT, event);
}

void
fnl_trace_gpu_fence_name (uint64_t fence, const char *name)
{
  const FnlWireRecord *record =
      FNL_WIRE_RECORD (FNL_WIRE_FENCE, FNL_WIRE_NUMBERS (fence), FNL_WIRE_STRINGS (name));

  if (name != NULL)
    fnl_trace_core ()->define (FNL_TRACE_KEY_NUMBER, record);
  else
    fnl_trace_core ()->forget (FNL_TRACE_KEY_NUMBER, record);
}

bool
fnl_trace_gpu_memory_is_superseded (void)
{
  return fnl_trace_is_fallback () && fnl_trace_core ()->memory_is_claimed (false);
}

void
fnl_trace_gpu_memory_begin (void)
{
  fnl_trace_core ()->memory_is_claimed (!fnl_trace_is_fallback ());
  FNL_TRACE_EMIT (FNL_TRACE_KIND_GPU_MEMORY, FNL_WIRE_MEMORY_BEGIN);
}

void
fnl_trace_gpu_memory_heap (const FnlTraceGpuHeap *heap)
{
  FNL_TRACE_EMIT (FNL_TRACE_KIND_GPU_MEMORY, FNL_WIRE_MEMORY_HEAP,
                  FNL_WIRE_FIELDS (memory_heap, .flags = heap->flags, .budget = heap->budget,
                                   .allocated = heap->allocated, .used = heap->used),
                  FNL_WIRE_STRINGS (heap->name));
}

void
fnl_trace_gpu_memory_pool (const FnlTraceGpuPool *pool)
{
  FNL_TRACE_EMIT (
      FNL_TRACE_KIND_GPU_MEMORY, FNL_WIRE_MEMORY_POOL,
      FNL_WIRE_FIELDS_UP_TO (memory_pool, fragmentation, .flags = pool->flags,
                             .budget = pool->budget, .allocated = pool->allocated,
                             .used = pool->used, .dedicated = pool->dedicated,
                             .fragmentation = fnl_wire_from_double (pool->fragmentation)),
      FNL_WIRE_STRINGS (pool->name));
}

void
fnl_trace_gpu_memory_allocation (const FnlTraceGpuAllocation *allocation)
{
  FNL_TRACE_EMIT (
      FNL_TRACE_KIND_GPU_MEMORY, FNL_WIRE_MEMORY_ALLOCATION,
      FNL_WIRE_FIELDS_UP_TO (memory_allocation, fragmentation, .flags = allocation->flags,
                             .pool = allocation->pool, .size = allocation->size,
                             .fragmentation = fnl_wire_from_double (allocation->fragmentation)),
      FNL_WIRE_STRINGS (allocation->name, allocation->usage));
}

void
fnl_trace_gpu_memory_end (void)
{
  FNL_TRACE_EMIT (FNL_TRACE_KIND_GPU_MEMORY, FNL_WIRE_MEMORY_END);
}
