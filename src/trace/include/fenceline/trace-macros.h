/* The workings of <fenceline/trace.h>'s macros, and what FNL_TRACE_DISABLE turns its calls into.
 *
 * SPDX-License-Identifier: MIT */

#pragma once

#define FNL_TRACE_JOIN_(a, b) a##b

/* A flag of FnlTraceSite: its name is a C++ signature, which the library shortens. */
#define FNL_TRACE_SITE_SIGNATURE_ (1u << 7)

#ifdef __cplusplus
#define FNL_TRACE_FUNCTION_(n) FNL_TRACE_SCOPE_ (__PRETTY_FUNCTION__, FNL_TRACE_SITE_SIGNATURE_, n)
#else
#define FNL_TRACE_FUNCTION_(n) FNL_TRACE_SCOPE_ (__func__, 0, n)
#endif

#ifndef FNL_TRACE_DISABLE

/* The begin and the end of a scope macro record the same number, its tag. The library pairs them by
 * it, even if an fnl_trace_end() in between is missing or one too many. */
#define FNL_TRACE_TAG_BITS_ 14
#define FNL_TRACE_TAG_(n) ((__LINE__ * 61u + (n)) % ((1u << FNL_TRACE_TAG_BITS_) - 1) + 1)

FNL_TRACE_API void fnl_trace_enter_ (FnlTraceSite *site, uint32_t tag);
FNL_TRACE_API void fnl_trace_enter_named_ (const char *name, uint32_t tag);
FNL_TRACE_API void fnl_trace_leave_ (uint32_t tag);

static inline void
fnl_trace_leave_scope_ (const uint32_t *tag)
{
  if (*tag != 0)
    fnl_trace_leave_ (*tag);
}

/* FNL_TRACE_NOW_ as a time means the current time. The macros below pass it, and also the caller's
 * __func__, which helps the library to find an fnl_trace_end() that is one too many. */
#define FNL_TRACE_NOW_ INT64_MIN

FNL_TRACE_API void fnl_trace_begin_in_ (FnlTraceSite *site, int64_t time, const char *function);
FNL_TRACE_API void fnl_trace_begin_named_in_ (const char *name,
                                              uint32_t flags,
                                              int64_t time,
                                              const char *function);
FNL_TRACE_API void fnl_trace_end_in_ (int64_t time, const char *function);

#define fnl_trace_begin(...) fnl_trace_begin_in_ (__VA_ARGS__, FNL_TRACE_NOW_, __func__)
#define fnl_trace_begin_at(...) fnl_trace_begin_in_ (__VA_ARGS__, __func__)
#define fnl_trace_begin_named(...) fnl_trace_begin_named_in_ (__VA_ARGS__, FNL_TRACE_NOW_, __func__)
#define fnl_trace_begin_named_at(...) fnl_trace_begin_named_in_ (__VA_ARGS__, __func__)
#define fnl_trace_end() fnl_trace_end_in_ (FNL_TRACE_NOW_, __func__)
#define fnl_trace_end_at(...) fnl_trace_end_in_ (__VA_ARGS__, __func__)

#define FNL_TRACE_ENTER_(enter, what, n)                                                           \
  (fnl_trace_is_on (FNL_TRACE_KIND_SCOPES)                                                         \
       ? (enter (what, FNL_TRACE_TAG_ (n)), FNL_TRACE_TAG_ (n))                                    \
       : 0)

#ifdef __cplusplus

/* C++ ends a scope in a destructor, because the cleanup attribute may not run when a coroutine is
 * destroyed. */
struct FnlTraceGuard_
{
  uint32_t tag;

  __attribute__ ((always_inline)) ~FnlTraceGuard_ ()
  {
    if (tag != 0)
      fnl_trace_leave_ (tag);
  }
};

#define FNL_TRACE_GUARD_(enter, what, n)                                                           \
  const FnlTraceGuard_ FNL_TRACE_JOIN_ (fnl_trace_scope_, n) = { FNL_TRACE_ENTER_ (enter, what, n) }

#else

#define FNL_TRACE_GUARD_(enter, what, n)                                                           \
  const uint32_t FNL_TRACE_JOIN_ (fnl_trace_scope_, n)                                             \
      __attribute__ ((cleanup (fnl_trace_leave_scope_), unused)) =                                 \
          FNL_TRACE_ENTER_ (enter, what, n)

#endif

#define FNL_TRACE_SCOPE_(name, flags, n)                                                           \
  static FnlTraceSite FNL_TRACE_JOIN_ (fnl_trace_site_, n) = { name,     __FILE__, __func__,       \
                                                               __LINE__, flags,    0 };            \
  FNL_TRACE_GUARD_ (fnl_trace_enter_, &FNL_TRACE_JOIN_ (fnl_trace_site_, n), n)

#define FNL_TRACE_SCOPE_NAMED_(name, n) FNL_TRACE_GUARD_ (fnl_trace_enter_named_, name, n)

#else

/* With tracing disabled, the arguments of a call are still type-checked and count as used, but are
 * not evaluated. */
#define FNL_TRACE_SKIP_(call) ((void) (0 ? ((void) (call), 0) : 0))

#ifdef __cplusplus

/* Returns @value, so that a disabled call whose result is ignored gives no warning. C uses a
 * statement expression for that, but C++ forbids those in calls outside any function. */
extern "C++" template <typename FnlTraceValue_>
__attribute__ ((always_inline)) inline FnlTraceValue_
fnl_trace_pass_on_ (FnlTraceValue_ value)
{
  return value;
}

#define FNL_TRACE_ZERO_(call) fnl_trace_pass_on_ (false ? (call) : decltype (call) ())

#else

#define FNL_TRACE_ZERO_(call)                                                                      \
  __extension__({                                                                                  \
    FNL_TRACE_SKIP_ (call);                                                                        \
    (__typeof__ (call)) 0;                                                                         \
  })

#endif

#define FNL_TRACE_SCOPE_(name, flags, n) FNL_TRACE_SKIP_ (name)
#define FNL_TRACE_SCOPE_NAMED_(name, n) FNL_TRACE_SKIP_ (name)

#define fnl_trace_mutex_lock(mutex, lock) (FNL_TRACE_SKIP_ (lock), pthread_mutex_lock (mutex))
#define fnl_trace_mutex_unlock(mutex, lock) (FNL_TRACE_SKIP_ (lock), pthread_mutex_unlock (mutex))

/* clang-format off */
#define fnl_trace_is_on(...) FNL_TRACE_ZERO_ (fnl_trace_is_on (__VA_ARGS__))
#define fnl_trace_init(...) FNL_TRACE_ZERO_ (fnl_trace_init (__VA_ARGS__))
#define fnl_trace_shutdown(...) FNL_TRACE_SKIP_ (fnl_trace_shutdown (__VA_ARGS__))
#define fnl_trace_flush(...) FNL_TRACE_SKIP_ (fnl_trace_flush (__VA_ARGS__))
#define fnl_trace_listen_port(...) FNL_TRACE_ZERO_ (fnl_trace_listen_port (__VA_ARGS__))
#define fnl_trace_now(...) FNL_TRACE_ZERO_ (fnl_trace_now (__VA_ARGS__))
#define fnl_trace_new_id(...) FNL_TRACE_ZERO_ (fnl_trace_new_id (__VA_ARGS__))
#define fnl_trace_metadata(...) FNL_TRACE_SKIP_ (fnl_trace_metadata (__VA_ARGS__))
#define fnl_trace_problem(...) FNL_TRACE_SKIP_ (fnl_trace_problem (__VA_ARGS__))
#define fnl_trace_add_command_handler(...) FNL_TRACE_SKIP_ (fnl_trace_add_command_handler (__VA_ARGS__))
#define fnl_trace_remove_command_handler(...) FNL_TRACE_SKIP_ (fnl_trace_remove_command_handler (__VA_ARGS__))
#define fnl_trace_thread_name(...) FNL_TRACE_SKIP_ (fnl_trace_thread_name (__VA_ARGS__))
#define fnl_trace_thread_id(...) FNL_TRACE_ZERO_ (fnl_trace_thread_id (__VA_ARGS__))
#define fnl_trace_begin(...) FNL_TRACE_SKIP_ (fnl_trace_begin (__VA_ARGS__))
#define fnl_trace_begin_named(...) FNL_TRACE_SKIP_ (fnl_trace_begin_named (__VA_ARGS__))
#define fnl_trace_end(...) FNL_TRACE_SKIP_ (fnl_trace_end (__VA_ARGS__))
#define fnl_trace_begin_at(...) FNL_TRACE_SKIP_ (fnl_trace_begin_at (__VA_ARGS__))
#define fnl_trace_begin_named_at(...) FNL_TRACE_SKIP_ (fnl_trace_begin_named_at (__VA_ARGS__))
#define fnl_trace_end_at(...) FNL_TRACE_SKIP_ (fnl_trace_end_at (__VA_ARGS__))
#define fnl_trace_arg_int(...) FNL_TRACE_SKIP_ (fnl_trace_arg_int (__VA_ARGS__))
#define fnl_trace_arg_double(...) FNL_TRACE_SKIP_ (fnl_trace_arg_double (__VA_ARGS__))
#define fnl_trace_arg_string(...) FNL_TRACE_SKIP_ (fnl_trace_arg_string (__VA_ARGS__))
#define fnl_trace_fiber_new(...) FNL_TRACE_ZERO_ (fnl_trace_fiber_new (__VA_ARGS__))
#define fnl_trace_fiber_free(...) FNL_TRACE_SKIP_ (fnl_trace_fiber_free (__VA_ARGS__))
#define fnl_trace_fiber_switch(...) FNL_TRACE_ZERO_ (fnl_trace_fiber_switch (__VA_ARGS__))
#define fnl_trace_lock_wait_begin(...) FNL_TRACE_SKIP_ (fnl_trace_lock_wait_begin (__VA_ARGS__))
#define fnl_trace_lock_wait_end(...) FNL_TRACE_SKIP_ (fnl_trace_lock_wait_end (__VA_ARGS__))
#define fnl_trace_lock_release(...) FNL_TRACE_SKIP_ (fnl_trace_lock_release (__VA_ARGS__))
#define fnl_trace_frame_begin(...) FNL_TRACE_ZERO_ (fnl_trace_frame_begin (__VA_ARGS__))
#define fnl_trace_frame_end(...) FNL_TRACE_SKIP_ (fnl_trace_frame_end (__VA_ARGS__))
#define fnl_trace_frame_at(...) FNL_TRACE_ZERO_ (fnl_trace_frame_at (__VA_ARGS__))
#define fnl_trace_frame_announce(...) FNL_TRACE_SKIP_ (fnl_trace_frame_announce (__VA_ARGS__))
#define fnl_trace_frame_current(...) FNL_TRACE_ZERO_ (fnl_trace_frame_current (__VA_ARGS__))
#define fnl_trace_frame_is_reported(...) FNL_TRACE_ZERO_ (fnl_trace_frame_is_reported (__VA_ARGS__))
#define fnl_trace_counter_new(...) FNL_TRACE_ZERO_ (fnl_trace_counter_new (__VA_ARGS__))
#define fnl_trace_counter_set(...) FNL_TRACE_SKIP_ (fnl_trace_counter_set (__VA_ARGS__))
#define fnl_trace_counter_set_at(...) FNL_TRACE_SKIP_ (fnl_trace_counter_set_at (__VA_ARGS__))
#define fnl_trace_bookmark(...) FNL_TRACE_SKIP_ (fnl_trace_bookmark (__VA_ARGS__))
#define fnl_trace_log(...) FNL_TRACE_SKIP_ (fnl_trace_log (__VA_ARGS__))
#define fnl_trace_async_begin(...) FNL_TRACE_SKIP_ (fnl_trace_async_begin (__VA_ARGS__))
#define fnl_trace_async_end(...) FNL_TRACE_SKIP_ (fnl_trace_async_end (__VA_ARGS__))
#define fnl_trace_flow_begin(...) FNL_TRACE_SKIP_ (fnl_trace_flow_begin (__VA_ARGS__))
#define fnl_trace_flow_step(...) FNL_TRACE_SKIP_ (fnl_trace_flow_step (__VA_ARGS__))
#define fnl_trace_flow_end(...) FNL_TRACE_SKIP_ (fnl_trace_flow_end (__VA_ARGS__))
#define fnl_trace_task(...) FNL_TRACE_SKIP_ (fnl_trace_task (__VA_ARGS__))
#define fnl_trace_task_depends(...) FNL_TRACE_SKIP_ (fnl_trace_task_depends (__VA_ARGS__))
#define fnl_trace_task_nest(...) FNL_TRACE_SKIP_ (fnl_trace_task_nest (__VA_ARGS__))
#define fnl_trace_task_wait_begin(...) FNL_TRACE_SKIP_ (fnl_trace_task_wait_begin (__VA_ARGS__))
#define fnl_trace_task_wait_end(...) FNL_TRACE_SKIP_ (fnl_trace_task_wait_end (__VA_ARGS__))
#define fnl_trace_gpu_queue_new(...) FNL_TRACE_ZERO_ (fnl_trace_gpu_queue_new (__VA_ARGS__))
#define fnl_trace_gpu_queue_rename(...) FNL_TRACE_SKIP_ (fnl_trace_gpu_queue_rename (__VA_ARGS__))
#define fnl_trace_gpu_queue_is_superseded(...) FNL_TRACE_ZERO_ (fnl_trace_gpu_queue_is_superseded (__VA_ARGS__))
#define fnl_trace_gpu_queue_settle(...) FNL_TRACE_SKIP_ (fnl_trace_gpu_queue_settle (__VA_ARGS__))
#define fnl_trace_gpu_work(...) FNL_TRACE_SKIP_ (fnl_trace_gpu_work (__VA_ARGS__))
#define fnl_trace_gpu_wait(...) FNL_TRACE_SKIP_ (fnl_trace_gpu_wait (__VA_ARGS__))
#define fnl_trace_gpu_pass(...) FNL_TRACE_SKIP_ (fnl_trace_gpu_pass (__VA_ARGS__))
#define fnl_trace_gpu_fence_signal(...) FNL_TRACE_SKIP_ (fnl_trace_gpu_fence_signal (__VA_ARGS__))
#define fnl_trace_gpu_fence_wait(...) FNL_TRACE_SKIP_ (fnl_trace_gpu_fence_wait (__VA_ARGS__))
#define fnl_trace_gpu_fence_name(...) FNL_TRACE_SKIP_ (fnl_trace_gpu_fence_name (__VA_ARGS__))
#define fnl_trace_gpu_memory_begin(...) FNL_TRACE_SKIP_ (fnl_trace_gpu_memory_begin (__VA_ARGS__))
#define fnl_trace_gpu_memory_heap(...) FNL_TRACE_SKIP_ (fnl_trace_gpu_memory_heap (__VA_ARGS__))
#define fnl_trace_gpu_memory_pool(...) FNL_TRACE_SKIP_ (fnl_trace_gpu_memory_pool (__VA_ARGS__))
#define fnl_trace_gpu_memory_allocation(...) FNL_TRACE_SKIP_ (fnl_trace_gpu_memory_allocation (__VA_ARGS__))
#define fnl_trace_gpu_memory_end(...) FNL_TRACE_SKIP_ (fnl_trace_gpu_memory_end (__VA_ARGS__))
#define fnl_trace_gpu_memory_is_superseded(...) FNL_TRACE_ZERO_ (fnl_trace_gpu_memory_is_superseded (__VA_ARGS__))
#define fnl_trace_stat_category_new(...) FNL_TRACE_ZERO_ (fnl_trace_stat_category_new (__VA_ARGS__))
#define fnl_trace_stat_new(...) FNL_TRACE_ZERO_ (fnl_trace_stat_new (__VA_ARGS__))
#define fnl_trace_stat_begin(...) FNL_TRACE_SKIP_ (fnl_trace_stat_begin (__VA_ARGS__))
#define fnl_trace_stat_end(...) FNL_TRACE_SKIP_ (fnl_trace_stat_end (__VA_ARGS__))
#define fnl_trace_stat_begin_exclusive(...) FNL_TRACE_SKIP_ (fnl_trace_stat_begin_exclusive (__VA_ARGS__))
#define fnl_trace_stat_end_exclusive(...) FNL_TRACE_SKIP_ (fnl_trace_stat_end_exclusive (__VA_ARGS__))
#define fnl_trace_stat_int(...) FNL_TRACE_SKIP_ (fnl_trace_stat_int (__VA_ARGS__))
#define fnl_trace_stat_double(...) FNL_TRACE_SKIP_ (fnl_trace_stat_double (__VA_ARGS__))
#define fnl_trace_stat_event(...) FNL_TRACE_SKIP_ (fnl_trace_stat_event (__VA_ARGS__))
#define fnl_trace_stat_metadata(...) FNL_TRACE_SKIP_ (fnl_trace_stat_metadata (__VA_ARGS__))
#define fnl_trace_stat_capture_begin(...) FNL_TRACE_SKIP_ (fnl_trace_stat_capture_begin (__VA_ARGS__))
#define fnl_trace_stat_capture_end(...) FNL_TRACE_SKIP_ (fnl_trace_stat_capture_end (__VA_ARGS__))
/* clang-format on */

#endif
