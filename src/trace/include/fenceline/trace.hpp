/* libfenceline-trace for C++11 and later: typed arguments, locks, tasks, fibers and coroutines.
 *
 * Scopes are the macros of <fenceline/trace.h>, which this includes. With FNL_TRACE_DISABLE
 * defined, the classes record nothing, hold no data of the library's, and need no library.
 *
 * SPDX-License-Identifier: MIT */

#pragma once

#include "trace.h"

#include <mutex>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#if __cplusplus >= 201703L
#include <shared_mutex>
#endif

/* FNL_TRACE_ARG (key, value) gives the innermost scope an argument: a number, a bool, an enum, or a
 * string of any class with data() and size(). The value is evaluated only while somebody listens.
 */
#ifndef FNL_TRACE_DISABLE
#define FNL_TRACE_ARG(key, ...)                                                                    \
  (fnl_trace_is_on (FNL_TRACE_KIND_SCOPES) ? ::fenceline::detail::arg (key, __VA_ARGS__) : void ())
#define FNL_TRACE_NAMESPACE_ enabled
#else
#define FNL_TRACE_ARG(key, ...) (false ? ::fenceline::detail::arg (key, __VA_ARGS__) : void ())
#define FNL_TRACE_NAMESPACE_ disabled
#endif

namespace fenceline
{
/* The namespace depends on FNL_TRACE_DISABLE, so that a program may mix files built with and
 * without it, and not break the one-definition rule. */
inline namespace FNL_TRACE_NAMESPACE_
{

namespace detail
{

inline void
arg (const char *key, const char *value)
{
  fnl_trace_arg_string (key, value);
}

template <typename Text>
auto
arg (const char *key, const Text &value)
    -> decltype (void (std::string (value.data (), value.size ())))
{
  fnl_trace_arg_string (key, std::string (value.data (), value.size ()).c_str ());
}

template <typename Real>
typename std::enable_if<std::is_floating_point<Real>::value>::type
arg (const char *key, Real value)
{
  fnl_trace_arg_double (key, static_cast<double> (value));
}

/* A number that int64_t cannot hold, such as a hash, is recorded as its digits. */
template <typename Integer>
typename std::enable_if<std::is_integral<Integer>::value>::type
arg (const char *key, Integer value)
{
  if (std::is_unsigned<Integer>::value && static_cast<int64_t> (value) < 0)
    arg (key, std::to_string (static_cast<uint64_t> (value)));
  else
    fnl_trace_arg_int (key, static_cast<int64_t> (value));
}

template <typename Enum>
typename std::enable_if<std::is_enum<Enum>::value>::type
arg (const char *key, Enum value)
{
  arg (key, static_cast<typename std::underlying_type<Enum>::type> (value));
}

struct Pinned
{
  Pinned () = default;
  Pinned (const Pinned &) = delete;
  Pinned &operator= (const Pinned &) = delete;
};

/* A guard that records the wait for a lock, and ends that wait even if locking throws. */
class LockWait : Pinned
{
public:
  explicit LockWait (FnlTraceLock *lock) : lock_ (lock) { fnl_trace_lock_wait_begin (lock_); }
  ~LockWait () { fnl_trace_lock_wait_end (lock_); }

private:
  FnlTraceLock *lock_;
};

/* Gets the awaiter of a co_await operand, as the compiler would. The dummy last parameter ranks the
 * overloads: a member operator co_await, then a free one, then the operand itself. */
#ifdef __cpp_impl_coroutine
template <typename Awaitable>
auto
get_awaiter (Awaitable &&awaitable, int)
    -> decltype (std::forward<Awaitable> (awaitable).operator co_await())
{
  return std::forward<Awaitable> (awaitable).operator co_await();
}

template <typename Awaitable>
auto
get_awaiter (Awaitable &&awaitable, long)
    -> decltype (operator co_await(std::forward<Awaitable> (awaitable)))
{
  return operator co_await(std::forward<Awaitable> (awaitable));
}

template <typename Awaitable>
Awaitable &
get_awaiter (Awaitable &&awaitable, ...)
{
  return static_cast<Awaitable &> (awaitable);
}
#endif

} // namespace detail

/* fnl_trace_init() with only the @name that the viewer shows. */
inline int
init (const char *name)
{
  FnlTraceOptions options = FnlTraceOptions ();

  options.name = name;
  return fnl_trace_init (&options);
}

/* ---- Locks ---- */

/* Wraps a mutex of the class @Inner, so that contended locks show as waits, each with an arrow from
 * the thread that released the mutex. It offers the same methods as @Inner. The name is not
 * copied. */
#ifndef FNL_TRACE_DISABLE
template <typename Inner> class Lockable
{
public:
  constexpr Lockable () : Lockable ("Lock") {}
  constexpr explicit Lockable (const char *name)
      : inner_ (), writers_{ name, 0, 0, 0 }, readers_{ name, 0, 0, 0 }
  {
  }

  void
  lock ()
  {
    acquire (inner_);
  }
  bool
  try_lock ()
  {
    return inner_.try_lock ();
  }

  template <typename Duration>
  bool
  try_lock_for (const Duration &duration)
  {
    return try_lock () || (detail::LockWait (&writers_), inner_.try_lock_for (duration));
  }

  template <typename Time>
  bool
  try_lock_until (const Time &time)
  {
    return try_lock () || (detail::LockWait (&writers_), inner_.try_lock_until (time));
  }

  void
  unlock ()
  {
    release (&writers_);
    release (&readers_);
    inner_.unlock ();
  }

  void
  lock_shared ()
  {
    if (try_lock_shared ())
      return;

    detail::LockWait wait (&readers_);
    inner_.lock_shared ();
  }

  bool
  try_lock_shared ()
  {
    return inner_.try_lock_shared ();
  }

  template <typename Duration>
  bool
  try_lock_shared_for (const Duration &duration)
  {
    return try_lock_shared ()
           || (detail::LockWait (&readers_), inner_.try_lock_shared_for (duration));
  }

  template <typename Time>
  bool
  try_lock_shared_until (const Time &time)
  {
    return try_lock_shared ()
           || (detail::LockWait (&readers_), inner_.try_lock_shared_until (time));
  }

  void
  unlock_shared ()
  {
    release (&writers_);
    inner_.unlock_shared ();
  }

  template <typename Same = Inner>
  auto
  native_handle () -> decltype (std::declval<Same &> ().native_handle ())
  {
    return inner_.native_handle ();
  }

private:
  /* Lock a std::mutex through fnl_trace_mutex_lock(), which also records the holder, to help
   * explain deadlocks. */
  void
  acquire (std::mutex &mutex)
  {
    if (fnl_trace_mutex_lock (mutex.native_handle (), &writers_) != 0)
      mutex.lock ();
  }

  template <typename Other>
  void
  acquire (Other &mutex)
  {
    if (mutex.try_lock ())
      return;

    detail::LockWait wait (&writers_);
    mutex.lock ();
  }

  static void
  release (FnlTraceLock *waiters)
  {
    if (fnl_trace_is_on (FNL_TRACE_KIND_SCOPES))
      fnl_trace_lock_release (waiters);
  }

  Inner inner_;

  /* Waiting writers and readers are kept apart, as a reader's unlock can only wake a writer. */
  FnlTraceLock writers_, readers_;
};
#else
template <typename Inner> class Lockable : public Inner
{
public:
  Lockable () = default;
  constexpr explicit Lockable (const char *) : Inner () {}
};
#endif

using Mutex = Lockable<std::mutex>;
#if __cplusplus >= 201703L
using SharedMutex = Lockable<std::shared_mutex>;
#endif

/* ---- Tasks ---- */

/* A handle for a task; keep one in each job. Constructing it reports the task as created and
 * launched. The name is not copied. */
class Task
{
public:
#ifndef FNL_TRACE_DISABLE
  Task () noexcept : id_ (0), name_ (nullptr) {}

  explicit Task (const char *name) noexcept : id_ (fnl_trace_new_id ()), name_ (name)
  {
    fnl_trace_task (id_, FNL_TRACE_TASK_CREATED, name);
    fnl_trace_task (id_, FNL_TRACE_TASK_LAUNCHED, nullptr);
  }

  Task (Task &&other) noexcept : id_ (other.id_), name_ (other.name_) { other.id_ = 0; }

  Task &
  operator= (Task &&other) noexcept
  {
    Task taken (std::move (other));

    std::swap (id_, taken.id_);
    std::swap (name_, taken.name_);
    return *this;
  }

  ~Task ()
  {
    if (id_ != 0)
      fnl_trace_task (id_, FNL_TRACE_TASK_DESTROYED, nullptr);
  }

  /* The task's id, for the C calls of <fenceline/trace.h>. It is 0 for a handle without a task. */
  uint64_t
  id () const noexcept
  {
    return id_;
  }
  const char *
  name () const noexcept
  {
    return name_;
  }
#else
  Task () noexcept {}
  explicit Task (const char *) noexcept {}
  Task (Task &&) noexcept {}
  Task &
  operator= (Task &&) noexcept
  {
    return *this;
  }
  uint64_t
  id () const noexcept
  {
    return 0;
  }
  const char *
  name () const noexcept
  {
    return nullptr;
  }
#endif

  /* This task cannot start before @prerequisite has completed. */
  void
  depends_on (const Task &prerequisite) const noexcept
  {
    if (id () != 0 && prerequisite.id () != 0)
      fnl_trace_task_depends (id (), prerequisite.id ());
  }

  /* Reports that the task has become ready to run. Calling this is optional. */
  void
  schedule () const noexcept
  {
    if (id () != 0)
      fnl_trace_task (id (), FNL_TRACE_TASK_SCHEDULED, nullptr);
  }

#ifndef FNL_TRACE_DISABLE
private:
  uint64_t id_;
  const char *name_;
#endif
};

/* A guard that reports a task as running, in a scope with the task's name. Its destructor reports
 * the task as complete, so destroy it before waking the task's waiters. */
class TaskRun : detail::Pinned
{
public:
#ifndef FNL_TRACE_DISABLE
  explicit TaskRun (const Task &task) noexcept : id_ (task.id ()), tag_ (0)
  {
    if (id_ == 0)
      return;

    fnl_trace_task (id_, FNL_TRACE_TASK_STARTED, nullptr);
    tag_ = FNL_TRACE_ENTER_ (fnl_trace_enter_named_, task.name (), 0);
  }

  ~TaskRun ()
  {
    if (id_ == 0)
      return;

    if (tag_ != 0)
      fnl_trace_leave_ (tag_);
    fnl_trace_task (id_, FNL_TRACE_TASK_FINISHED, nullptr);
    fnl_trace_task (id_, FNL_TRACE_TASK_COMPLETED, nullptr);
  }

private:
  uint64_t id_;
  uint32_t tag_;
#else
  explicit TaskRun (const Task &) noexcept {}
#endif
};

/* A guard that records a wait for tasks, until it is destroyed. */
class TaskWait : detail::Pinned
{
public:
  TaskWait (const char *name, const Task &task) noexcept
  {
    const uint64_t id = task.id ();

    fnl_trace_task_wait_begin (name, &id, id != 0 ? 1 : 0);
  }

  /* Records a wait for all @jobs in a container. @get_task returns a job's Task. */
  template <typename Jobs, typename GetTask>
  TaskWait (const char *name, const Jobs &jobs, GetTask get_task)
  {
    std::vector<uint64_t> ids;

    if (fnl_trace_is_on (FNL_TRACE_KIND_TASKS))
      for (const auto &job : jobs)
        if (const uint64_t id = get_task (job).id ())
          ids.push_back (id);
    fnl_trace_task_wait_begin (name, ids.data (), ids.size ());
  }

  ~TaskWait () { fnl_trace_task_wait_end (); }
};

/* ---- Fibers and coroutines ---- */

/* Owns an FnlTraceFiber. Keep one beside each fiber's stack. */
class Fiber : detail::Pinned
{
public:
#ifndef FNL_TRACE_DISABLE
  explicit Fiber (const char *name) noexcept : fiber_ (fnl_trace_fiber_new (name)) {}
  ~Fiber () { fnl_trace_fiber_free (fiber_); }

  /* Returns the C handle, for fnl_trace_fiber_switch(). */
  FnlTraceFiber *
  get () const noexcept
  {
    return fiber_;
  }

private:
  FnlTraceFiber *fiber_;
#else
  explicit Fiber (const char *) noexcept {}
  FnlTraceFiber *
  get () const noexcept
  {
    return nullptr;
  }
#endif
};

/* A guard for a scheduler, to put around the call that runs a fiber until it yields. */
class FiberRun : detail::Pinned
{
public:
#ifndef FNL_TRACE_DISABLE
  explicit FiberRun (const Fiber &fiber) noexcept : outer_ (fnl_trace_fiber_switch (fiber.get ()))
  {
  }
  ~FiberRun () { fnl_trace_fiber_switch (outer_); }

private:
  FnlTraceFiber *outer_;
#else
  explicit FiberRun (const Fiber &) noexcept {}
#endif
};

#ifdef __cpp_impl_coroutine
/* Make one at the start of a coroutine's body, and pass it all that the body awaits:
 *
 *   fenceline::Coroutine traced ("Load level");
 *   co_await traced (read_file ());
 */
class Coroutine : detail::Pinned
{
public:
#ifndef FNL_TRACE_DISABLE
  template <typename Inner> struct Awaiter
  {
    Coroutine &coroutine;
    Inner inner;

    /* If the coroutine is destroyed while suspended, its open scopes end right after this
     * destructor. So switch to the coroutine's fiber, on which they began. */
    ~Awaiter () { coroutine.resume (); }

    bool
    await_ready ()
    {
      return inner.await_ready ();
    }

    /* Switches away from the fiber first, since the inner await_suspend() may let another thread
     * resume the coroutine. */
    template <typename Handle>
    auto
    await_suspend (Handle handle)
    {
      coroutine.park ();
      return inner.await_suspend (handle);
    }

    decltype (auto)
    await_resume ()
    {
      coroutine.resume ();
      return inner.await_resume ();
    }
  };

  explicit Coroutine (const char *name) noexcept : fiber_ (name) { resume (); }
  ~Coroutine () { park (); }

  template <typename Awaitable>
  auto
  operator() (Awaitable &&awaitable)
  {
    using Inner = decltype (detail::get_awaiter (std::forward<Awaitable> (awaitable), 0));

    return Awaiter<Inner>{ *this, detail::get_awaiter (std::forward<Awaitable> (awaitable), 0) };
  }

private:
  void
  resume () noexcept
  {
    if (!std::exchange (is_running_, true))
      outer_ = fnl_trace_fiber_switch (fiber_.get ());
  }

  void
  park () noexcept
  {
    if (std::exchange (is_running_, false))
      fnl_trace_fiber_switch (outer_);
  }

  Fiber fiber_;
  FnlTraceFiber *outer_ = nullptr;
  bool is_running_ = false;
#else
  explicit Coroutine (const char *) noexcept {}

  template <typename Awaitable>
  Awaitable &&
  operator() (Awaitable &&awaitable) const noexcept
  {
    return std::forward<Awaitable> (awaitable);
  }
#endif
};
#endif

} // namespace FNL_TRACE_NAMESPACE_
} // namespace fenceline
