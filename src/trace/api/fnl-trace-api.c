/* The public calls about the process, threads, locks, frames, counters, messages, flows and
 * tasks. */

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>

#include "fnl-trace-core.h"

uint32_t fnl_trace_active_kinds_;

static bool fallback;

bool
fnl_trace_is_fallback (void)
{
  return __atomic_load_n (&fallback, __ATOMIC_RELAXED);
}

int
fnl_trace_init (const FnlTraceOptions *options)
{
  static const FnlTraceOptions defaults;

  if (options != NULL && options->flags & FNL_TRACE_INIT_FALLBACK)
    __atomic_store_n (&fallback, true, __ATOMIC_RELAXED);
  return fnl_trace_core ()->init (options ? options : &defaults);
}

void
fnl_trace_shutdown (void)
{
  /* A layer may call this for each Vulkan instance that is destroyed. So in a layer it only
   * flushes, and one recording spans all instances. */
  if (fnl_trace_is_fallback ())
    fnl_trace_flush ();
  else
    fnl_trace_core ()->shutdown ();
}

void
fnl_trace_flush (void)
{
  fnl_trace_core ()->flush ();
}

uint16_t
fnl_trace_listen_port (void)
{
  return fnl_trace_core ()->listen_port ();
}

int64_t
fnl_trace_now (void)
{
  struct timespec now;

  clock_gettime (CLOCK_MONOTONIC, &now);
  return (int64_t) now.tv_sec * 1000000000 + now.tv_nsec;
}

uint64_t
fnl_trace_new_id (void)
{
  return fnl_trace_core ()->new_id ();
}

void
fnl_trace_metadata (const char *key, const char *value)
{
  FNL_TRACE_DEFINE (FNL_TRACE_KEY_STRING, FNL_WIRE_METADATA, FNL_WIRE_STRINGS (key, value));
}

void
fnl_trace_problem (const char *code, const char *message)
{
  FNL_TRACE_DEFINE (FNL_TRACE_KEY_STRING, FNL_WIRE_PROBLEM,
                    FNL_WIRE_FIELDS_UP_TO (problem, count, .count = 1),
                    FNL_WIRE_STRINGS (code, message));
}

void
fnl_trace_add_command_handler (FnlTraceCommandFunc func, void *data)
{
  fnl_trace_core ()->add_handler (func, data);
}

void
fnl_trace_remove_command_handler (FnlTraceCommandFunc func, void *data)
{
  fnl_trace_core ()->remove_handler (func, data);
}

uint32_t
fnl_trace_thread_id (void)
{
  return fnl_trace_core ()->thread_id ();
}

void
fnl_trace_thread_name (const char *name)
{
  uint32_t thread = fnl_trace_thread_id ();

  FNL_TRACE_DEFINE (FNL_TRACE_KEY_NUMBER, FNL_WIRE_THREAD, FNL_WIRE_NUMBERS (thread),
                    FNL_WIRE_STRINGS (name));
}

void
fnl_trace_lock_wait_begin (FnlTraceLock *lock)
{
  fnl_trace_record_wait_begin (lock->name);
  __atomic_add_fetch (&lock->waiters_, 1, __ATOMIC_RELAXED);
}

void
fnl_trace_lock_wait_end (FnlTraceLock *lock)
{
  int64_t released = __atomic_load_n (&lock->released_, __ATOMIC_ACQUIRE);
  uint32_t releaser = __atomic_load_n (&lock->releaser_, __ATOMIC_RELAXED);

  /* One unlock may wake several readers, and each needs the time of that unlock. So only the last
   * waiter clears `released_`. */
  if (__atomic_sub_fetch (&lock->waiters_, 1, __ATOMIC_RELAXED) == 0)
    __atomic_store_n (&lock->released_, 0, __ATOMIC_RELAXED);
  if (released != 0)
    FNL_TRACE_EMIT (FNL_TRACE_KIND_SCOPES, FNL_WIRE_LOCK_HANDOVER,
                    FNL_WIRE_FIELDS (lock_handover, .releaser = releaser,
                                     .release_time = fnl_wire_from_signed (released)),
                    FNL_WIRE_STRINGS (lock->name));
  fnl_trace_record_wait_end ();
}

void
fnl_trace_lock_release (FnlTraceLock *lock)
{
  if (!fnl_trace_is_on (FNL_TRACE_KIND_SCOPES)
      || __atomic_load_n (&lock->waiters_, __ATOMIC_RELAXED) == 0)
    return;

  __atomic_store_n (&lock->releaser_, fnl_trace_thread_id (), __ATOMIC_RELAXED);
  __atomic_store_n (&lock->released_, fnl_trace_now (), __ATOMIC_RELEASE);
}

int
fnl_trace_mutex_lock (pthread_mutex_t *mutex, FnlTraceLock *lock)
{
  int result = pthread_mutex_trylock (mutex);

  if (result != EBUSY)
    return result;

  fnl_trace_lock_wait_begin (lock);
#ifdef __GLIBC__
  /* Record the mutex's holder before blocking. It is normally learnt from the unlock, but in a
   * deadlock that never comes. */
  fnl_trace_arg_int ("lock_holder", __atomic_load_n (&mutex->__data.__owner, __ATOMIC_RELAXED));
#endif
  result = pthread_mutex_lock (mutex);
  fnl_trace_lock_wait_end (lock);
  return result;
}

int
fnl_trace_mutex_unlock (pthread_mutex_t *mutex, FnlTraceLock *lock)
{
  fnl_trace_lock_release (lock);
  return pthread_mutex_unlock (mutex);
}

static uint64_t
apply_frame (FnlTraceFrameOp op, FnlTraceFrameType type, int64_t start, int64_t end)
{
  return fnl_trace_core ()->frame (op, type, start, end, fnl_trace_is_fallback ());
}

uint64_t
fnl_trace_frame_begin (FnlTraceFrameType type)
{
  return apply_frame (FNL_TRACE_FRAME_OP_BEGIN, type, 0, 0);
}

void
fnl_trace_frame_end (FnlTraceFrameType type)
{
  apply_frame (FNL_TRACE_FRAME_OP_END, type, 0, 0);
}

uint64_t
fnl_trace_frame_at (FnlTraceFrameType type, int64_t start, int64_t end)
{
  return apply_frame (FNL_TRACE_FRAME_OP_WHOLE, type, start, end);
}

void
fnl_trace_frame_announce (FnlTraceFrameType type, int64_t start)
{
  apply_frame (FNL_TRACE_FRAME_OP_ANNOUNCE, type, start, 0);
}

uint64_t
fnl_trace_frame_current (FnlTraceFrameType type)
{
  return apply_frame (FNL_TRACE_FRAME_OP_CURRENT, type, 0, 0);
}

bool
fnl_trace_frame_is_reported (FnlTraceFrameType type)
{
  return apply_frame (FNL_TRACE_FRAME_OP_IS_CLAIMED, type, 0, 0) != 0;
}

FnlTraceCounter
fnl_trace_counter_new (const char *name, FnlTraceUnit unit)
{
  return FNL_TRACE_DEFINE (FNL_TRACE_KEY_CONTENT, FNL_WIRE_COUNTER,
                           FNL_WIRE_FIELDS (counter, .id = 0, .unit = unit),
                           FNL_WIRE_STRINGS (name));
}

void
fnl_trace_counter_set_at (FnlTraceCounter counter, double value, int64_t time)
{
  FNL_TRACE_EMIT_AT (
      FNL_TRACE_KIND_COUNTERS, time, FNL_WIRE_COUNTER_VALUE,
      FNL_WIRE_FIELDS (counter_value, .counter = counter, .value = fnl_wire_from_double (value)));
}

void
fnl_trace_counter_set (FnlTraceCounter counter, double value)
{
  fnl_trace_counter_set_at (counter, value, FNL_TRACE_NOW);
}

void
fnl_trace_bookmark (const char *text)
{
  FNL_TRACE_EMIT (FNL_TRACE_KIND_MESSAGES, FNL_WIRE_BOOKMARK, FNL_WIRE_STRINGS (text));
}

void
fnl_trace_log (FnlTraceLogLevel level, const char *category, const char *format, ...)
{
  /* The extra byte lets the later truncation see whether it would split a UTF-8 character. */
  char text[FNL_TRACE_MAX_STRING + 2];
  va_list arguments;

  if (!fnl_trace_is_on (FNL_TRACE_KIND_MESSAGES))
    return;

  va_start (arguments, format);
  if (format == NULL || vsnprintf (text, sizeof text, format, arguments) < 0)
    text[0] = 0;
  va_end (arguments);

  FNL_TRACE_EMIT (FNL_TRACE_KIND_MESSAGES, FNL_WIRE_LOG,
                  FNL_WIRE_FIELDS_UP_TO (log, level, .level = level),
                  FNL_WIRE_STRINGS (category, text));
}

void
fnl_trace_async_begin (uint64_t id, const char *track, const char *name)
{
  FNL_TRACE_EMIT (FNL_TRACE_KIND_FLOWS, FNL_WIRE_ASYNC_BEGIN, FNL_WIRE_NUMBERS (id),
                  FNL_WIRE_STRINGS (track, name));
}

void
fnl_trace_async_end (uint64_t id)
{
  FNL_TRACE_EMIT (FNL_TRACE_KIND_FLOWS, FNL_WIRE_ASYNC_END, FNL_WIRE_NUMBERS (id));
}

void
fnl_trace_flow_begin (uint64_t id, const char *name)
{
  FNL_TRACE_EMIT (FNL_TRACE_KIND_FLOWS, FNL_WIRE_FLOW,
                  FNL_WIRE_FIELDS (flow, .id = id, .phase = FNL_WIRE_FLOW_BEGIN),
                  FNL_WIRE_STRINGS (name));
}

void
fnl_trace_flow_step (uint64_t id)
{
  FNL_TRACE_EMIT (FNL_TRACE_KIND_FLOWS, FNL_WIRE_FLOW,
                  FNL_WIRE_FIELDS (flow, .id = id, .phase = FNL_WIRE_FLOW_STEP));
}

void
fnl_trace_flow_end (uint64_t id)
{
  FNL_TRACE_EMIT (FNL_TRACE_KIND_FLOWS, FNL_WIRE_FLOW,
                  FNL_WIRE_FIELDS (flow, .id = id, .phase = FNL_WIRE_FLOW_END));
}

void
fnl_trace_task (uint64_t task, FnlTraceTaskMoment moment, const char *name)
{
  FNL_TRACE_EMIT (FNL_TRACE_KIND_TASKS, FNL_WIRE_TASK,
                  FNL_WIRE_FIELDS (task, .id = task, .moment = moment), FNL_WIRE_STRINGS (name));
}

void
fnl_trace_task_depends (uint64_t task, uint64_t prerequisite)
{
  FNL_TRACE_EMIT (FNL_TRACE_KIND_TASKS, FNL_WIRE_TASK_DEPENDS,
                  FNL_WIRE_FIELDS_UP_TO (task_depends, prerequisite, .task = task,
                                         .prerequisite = prerequisite));
}

void
fnl_trace_task_nest (uint64_t parent, uint64_t nested)
{
  FNL_TRACE_EMIT (FNL_TRACE_KIND_TASKS, FNL_WIRE_TASK_NEST,
                  FNL_WIRE_FIELDS (task_nest, .parent = parent, .nested = nested));
}

void
fnl_trace_task_wait_begin (const char *name, const uint64_t *tasks, size_t n_tasks)
{
  fnl_trace_record_wait_begin (name);
  for (size_t i = 0; i < n_tasks; i++)
    FNL_TRACE_EMIT (FNL_TRACE_KIND_TASKS, FNL_WIRE_TASK_WAIT_FOR, FNL_WIRE_NUMBERS (tasks[i]));
  FNL_TRACE_EMIT (FNL_TRACE_KIND_TASKS, FNL_WIRE_TASK_WAIT_BEGIN);
}

void
fnl_trace_task_wait_end (void)
{
  FNL_TRACE_EMIT (FNL_TRACE_KIND_TASKS, FNL_WIRE_TASK_WAIT_END);
  fnl_trace_record_wait_end ();
}
