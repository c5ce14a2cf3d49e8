/* Uses <fenceline/trace.hpp> in the way that its argument names. */

#include <fenceline/trace.hpp>

#include <atomic>
#include <coroutine>
#include <cstring>
#include <shared_mutex>
#include <string_view>
#include <thread>

using namespace std::chrono_literals;

namespace
{

struct Physics
{
  static void
  Update ()
  {
    FNL_TRACE_FUNCTION ();
  }
};

template <typename Sample> struct Audio
{
  void
  Update (Sample) const
  {
    FNL_TRACE_FUNCTION ();
    [] { FNL_TRACE_FUNCTION (); }();
  }
};

void
show_names ()
{
  enum class Mode : uint8_t
  {
    fast = 3
  };

  Physics::Update ();
  Audio<float> ().Update (0);

  FNL_TRACE_SCOPE ("Typed");
  FNL_TRACE_ARG ("int", -4);
  FNL_TRACE_ARG ("bool", true);
  FNL_TRACE_ARG ("enum", Mode::fast);
  FNL_TRACE_ARG ("float", 0.5F);
  FNL_TRACE_ARG ("hash", UINT64_MAX);
  FNL_TRACE_ARG ("literal", "a");
  FNL_TRACE_ARG ("string", std::string ("b"));
  FNL_TRACE_ARG ("view", std::string_view ("cd", 1));
}

/* Counts the threads that have begun to wait for it, so that the test needs no luck. */
struct WatchedMutex : std::shared_timed_mutex
{
  static inline std::atomic<int> n_waiting;

  void
  lock ()
  {
    n_waiting++;
    std::shared_timed_mutex::lock ();
  }

  void
  lock_shared ()
  {
    n_waiting++;
    std::shared_timed_mutex::lock_shared ();
  }
};

void
show_shared_lock ()
{
  fenceline::Lockable<WatchedMutex> mutex ("World");
  std::thread threads[3];
  auto read = [&] (const char *name) {
    fnl_trace_thread_name (name);
    const std::shared_lock lock (mutex);
  };

  {
    FNL_TRACE_SCOPE ("Write");
    std::unique_lock lock (mutex);

    threads[0] = std::thread (read, "Reader 1");
    threads[1] = std::thread (read, "Reader 2");
    while (WatchedMutex::n_waiting < 2)
      std::this_thread::yield ();
  }
  threads[0].join ();
  threads[1].join ();

  FNL_TRACE_SCOPE ("Read");
  mutex.lock_shared ();
  threads[2] = std::thread ([&] {
    fnl_trace_thread_name ("Writer");
    if (!mutex.try_lock_for (1ms))
      const std::lock_guard lock (mutex);
  });
  while (WatchedMutex::n_waiting < 3)
    std::this_thread::yield ();
  mutex.unlock_shared ();
  threads[2].join ();
}

struct Job
{
  struct promise_type
  {
    Job
    get_return_object ()
    {
      return { std::coroutine_handle<promise_type>::from_promise (*this) };
    }
    std::suspend_never
    initial_suspend ()
    {
      return {};
    }
    std::suspend_never
    final_suspend () noexcept
    {
      return {};
    }
    void
    return_void ()
    {
    }
    void
    unhandled_exception ()
    {
      std::terminate ();
    }
  };

  std::coroutine_handle<> handle;
};

/* The other thread may resume the coroutine before the first is out of await_suspend(). */
struct MoveTo
{
  std::thread *thread;

  bool
  await_ready ()
  {
    return false;
  }
  int
  await_resume ()
  {
    return 7;
  }

  void
  await_suspend (std::coroutine_handle<> handle)
  {
    std::thread *target = thread;

    *target = std::thread ([handle] {
      fnl_trace_thread_name ("Loader");
      std::this_thread::sleep_for (20ms);
      handle.resume ();
    });
  }
};

struct Pause
{
  std::suspend_always operator co_await() const { return {}; }
};

Job
load (std::thread *thread)
{
  fenceline::Coroutine traced ("Coroutine");
  FNL_TRACE_FUNCTION ();
  const int answer = co_await traced (MoveTo{ thread });

  FNL_TRACE_ARG ("answer", answer);
  co_await traced (std::suspend_never ());
  FNL_TRACE_SCOPE ("Parse");
}

Job
pause ()
{
  fenceline::Coroutine traced ("Coroutine");
  FNL_TRACE_SCOPE ("Cancelled");

  co_await traced (Pause ());
}

void
show_coroutines ()
{
  std::thread thread;
  FNL_TRACE_SCOPE ("Start");

  load (&thread);
  thread.join ();
  pause ().handle.destroy ();
}

void
show_fiber_mishaps ()
{
  FnlTraceFiber *fiber = fnl_trace_fiber_new ("Killed");

  fnl_trace_fiber_switch (fiber);
  fnl_trace_begin_named ("Left open", 0);
  std::thread ([fiber] { fnl_trace_fiber_switch (fiber); }).join ();
  fnl_trace_fiber_switch (nullptr);
  fnl_trace_fiber_free (fiber);

  const fenceline::Fiber outer ("Outer"), inner ("Inner");
  std::thread ([&] { fnl_trace_fiber_switch (outer.get ()); }).join ();
  const fenceline::FiberRun run (outer);
  FNL_TRACE_SCOPE ("Call");
  const fenceline::FiberRun nested (inner);
  FNL_TRACE_SCOPE ("Called");
}

void
take_turn (int turn)
{
  if (turn % 2 == 0)
    fnl_trace_begin_named ("Step", 0);
  else
    fnl_trace_end ();
}

/* Threads take turns with fibers whose scopes span the turns. */
void
show_many_fibers ()
{
  constexpr int n_fibers = 64, n_turns = 200;
  struct
  {
    std::mutex mutex;
    fenceline::Fiber fiber{ "Job" };
    int turn = 0;
  } jobs[n_fibers];
  std::thread threads[4];

  for (std::thread &thread : threads)
    thread = std::thread ([&] {
      for (int i = 0; i < n_fibers * n_turns / 4; i++)
        {
          auto &job = jobs[i % n_fibers];
          const std::lock_guard lock (job.mutex);
          const fenceline::FiberRun run (job.fiber);

          take_turn (job.turn++);
        }
    });
  for (std::thread &thread : threads)
    thread.join ();
}

} // namespace

int
main (int argc, char **argv)
{
  static const struct
  {
    const char *name;
    void (*show) ();
  } scenes[] = {
    { "names", show_names },
    { "shared-lock", show_shared_lock },
    { "coroutines", show_coroutines },
    { "fiber-mishaps", show_fiber_mishaps },
    { "many-fibers", show_many_fibers },
  };

  fenceline::init ("Scenes");
  fnl_trace_thread_name ("Main");
  for (const auto &scene : scenes)
    if (argc == 2 && std::strcmp (argv[1], scene.name) == 0)
      {
        scene.show ();
        return 0;
      }
  return 2;
}
