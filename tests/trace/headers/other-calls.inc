/* What the manual's examples leave out. A template warns only once it is used. */

#include <fenceline/trace-opengl.h>
#include <fenceline/trace-vulkan.h>

VkResult
use_gpu_calls (FnlTraceVk *vulkan, FnlTraceGl *gl, VkQueue queue, VkCommandBuffer commands, VkSemaphore timeline)
{
  fnl_trace_gl_begin (gl, "Pass");
  fnl_trace_gl_end (gl);
  fnl_trace_gl_collect (gl);
  fnl_trace_fiber_free (fnl_trace_fiber_new ("Job"));
  fnl_trace_vk_begin (vulkan, queue, commands, "Pass", FNL_TRACE_VK_STATISTICS);
  fnl_trace_vk_end (vulkan, commands);
  fnl_trace_vk_name_semaphore (vulkan, timeline, "Drawn");
  fnl_trace_vk_host_signal (vulkan, timeline, 1);
  fnl_trace_vk_host_wait (vulkan, timeline, 1);
  fnl_trace_vk_collect (vulkan);
  fnl_trace_vk_free (vulkan);
  return fnl_trace_vk_queue_submit2 (vulkan, queue, 0, NULL, VK_NULL_HANDLE);
}

#ifdef __cplusplus
#include <fenceline/trace.hpp>

/* C++ also has calls outside functions. */
FnlTraceCounter bodies = fnl_trace_counter_new ("Bodies", FNL_TRACE_UNIT_NONE);

struct Request
{
  uint64_t id = fnl_trace_new_id ();
};

void
use_classes (std::vector<fenceline::Task> &tasks, FnlTraceUnit unit)
{
  fenceline::Lockable<std::recursive_timed_mutex> timed;
  const fenceline::Fiber fiber ("Job");
  const fenceline::TaskWait waiting (
      "Wait", tasks, [] (const fenceline::Task &task) -> const fenceline::Task & { return task; });

  FNL_TRACE_ARG ("size", tasks.size ());
  FNL_TRACE_ARG ("empty", tasks.empty ());
  FNL_TRACE_ARG ("unit", unit);
  FNL_TRACE_ARG ("text", "text");
  FNL_TRACE_SCOPE_NAMED (tasks[0].name ());

  pthread_mutex_consistent (timed.native_handle ());
  tasks.emplace_back ("Task");
  tasks[0] = fenceline::Task ("Other");
  tasks[0].depends_on (tasks[1]);
  tasks[0].schedule ();
  if (timed.try_lock_for (std::chrono::seconds (1)) || timed.try_lock_until (std::chrono::steady_clock::now ()))
    timed.unlock ();

#if __cplusplus >= 201703L
  fenceline::SharedMutex shared ("Shared");
  const std::shared_lock reading (shared);
#endif
}
#endif
