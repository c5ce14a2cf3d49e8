/* What sampled-program.c shares with its plug-ins and its tests. */

#pragma once

#include <time.h>

/* The program fills its stack with this. */
#define SECRET "hunter2-is-my-password"

/* Keeps a function, and its name, in the stack. */
#ifdef __clang__
#define KEPT __attribute__ ((noinline, disable_tail_calls))
#else
#define KEPT __attribute__ ((noipa, optimize ("no-optimize-sibling-calls")))
#endif

static __thread volatile unsigned sink __attribute__ ((unused, tls_model ("initial-exec")));

static inline long long
read_clock (clockid_t clock)
{
  struct timespec now;

  clock_gettime (clock, &now);
  return now.tv_sec * 1000000000LL + now.tv_nsec;
}

/* Uses this much CPU time in the calling function itself, however busy the machine is. */
#define COMPUTE_FOR(milliseconds)                                                                  \
  for (long long end = read_clock (CLOCK_THREAD_CPUTIME_ID) + (milliseconds) *1000000LL;           \
       read_clock (CLOCK_THREAD_CPUTIME_ID) < end;)                                                \
    for (unsigned step = 0; step < 100000; step++)                                                 \
  sink = sink * 31 + step
