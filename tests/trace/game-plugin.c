/* Stands in for the Vulkan layer or the OpenGL library: a module with its own copy of the trace
 * library. */

#include <fenceline/trace.h>

void make_device (void);
void present (void);
void turn (void);
void draw (void);

/* What a launcher or a crash reporter does that looks at the GPU. The Vulkan layer's scopes have
 * sites, and the OpenGL library's have names. */
void
make_device (void)
{
  fnl_trace_init (&(FnlTraceOptions){ .flags = FNL_TRACE_INIT_FALLBACK, .name = "Layer" });
  FNL_TRACE_SCOPE ("Allocate");
  FNL_TRACE_SCOPE_NAMED ("Compile");
  fnl_trace_counter_set (fnl_trace_counter_new ("Heap", FNL_TRACE_UNIT_BYTES), 1);
}

void
turn (void)
{
  fnl_trace_frame_begin (FNL_TRACE_FRAME_GAME);
}

void
present (void)
{
  int64_t start;

  fnl_trace_init (&(FnlTraceOptions){ .flags = FNL_TRACE_INIT_FALLBACK, .name = "Layer" });
  start = fnl_trace_now ();

  for (uint64_t handle = 1; handle <= 2; handle++)
    {
      FNL_TRACE_SCOPE ("Present");
      FnlTraceGpuQueue queue = fnl_trace_gpu_queue_new (
          handle == 1 ? "Layer queue 1" : "Layer queue 2", FNL_TRACE_GPU_QUEUE_COMPUTE, handle);

      fnl_trace_gpu_work (&(FnlTraceGpuInterval){ 0, queue, start, fnl_trace_now () });
    }

  fnl_trace_gpu_fence_signal (&(FnlTraceGpuFenceEvent){ .fence = fnl_trace_new_id (), .value = 1 });
  fnl_trace_frame_at (FNL_TRACE_FRAME_GAME, start, fnl_trace_now ());
  fnl_trace_shutdown ();
}

/* A frame with one batch. */
void
draw (void)
{
  FnlTraceGpuInterval work = { 0 };

  fnl_trace_init (&(FnlTraceOptions){ .flags = FNL_TRACE_INIT_FALLBACK, .name = "Layer" });
  work.queue = fnl_trace_gpu_queue_new ("Layer queue", FNL_TRACE_GPU_QUEUE_GRAPHICS, 1);
  work.start = work.submit.time = fnl_trace_now ();
  work.submit.frame = fnl_trace_frame_current (FNL_TRACE_FRAME_GAME);
  work.end = fnl_trace_now ();

  fnl_trace_gpu_work (&work);
  fnl_trace_frame_at (FNL_TRACE_FRAME_GAME, work.start, fnl_trace_now ());
}
