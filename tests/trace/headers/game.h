/* The game that the manual's examples are part of. */

#pragma once

#include <stdbool.h>

bool is_running (void);
void update (void);
void report_memory (void *allocator);
void wait_for_jobs (void);
void resume_until_it_yields (void);
void *get_proc_address (const char *name);

#ifdef __cpp_impl_coroutine
#include <coroutine>

struct Async
{
  struct promise_type
  {
    Async get_return_object ();
    std::suspend_never initial_suspend ();
    std::suspend_never final_suspend () noexcept;
    void return_void ();
    void unhandled_exception ();
  };
};

std::suspend_always read_file ();
#endif
