/* The loops of bench-trace.c that must be C++. */

#include <fenceline/trace.hpp>

extern "C" void bench_make_cpp_scopes (unsigned int count);
extern "C" void bench_switch_fibers (unsigned int count);

void
bench_make_cpp_scopes (unsigned int count)
{
  for (unsigned int i = 0; i < count; i++)
    {
      FNL_TRACE_FUNCTION ();

      __asm__ volatile("" : : : "memory");
    }
}

void
bench_switch_fibers (unsigned int count)
{
  const fenceline::Fiber fiber ("Job");

  for (unsigned int i = 0; i < count; i++)
    const fenceline::FiberRun run (fiber);
}
