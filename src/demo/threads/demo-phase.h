/* Macros for a phase of a thread's frame: a scope that is also an exclusive timer of the frame
 * stats, so that a thread's phases add up to its frame. Each call site has an unguarded static
 * variable, so only one thread may reach it. */

#pragma once

#include <fenceline/trace.h>

static inline FnlTraceStat
demo_phase_begin (FnlTraceStat *stat, const char *name)
{
  if (*stat == 0)
    *stat = fnl_trace_stat_new (fnl_trace_stat_category_new ("Exclusive"), name);
  fnl_trace_stat_begin_exclusive (*stat);

  return *stat;
}

static inline void
demo_phase_end (const FnlTraceStat *stat)
{
  fnl_trace_stat_end_exclusive (*stat);
}

/* Times the rest of the enclosing block as an exclusive frame stat, without making a span. */
#define DEMO_EXCLUSIVE_TIMER(name)                                                                 \
  static FnlTraceStat phase_stat;                                                                  \
  __attribute__ ((cleanup (demo_phase_end), unused)) const FnlTraceStat phase =                    \
      demo_phase_begin (&phase_stat, name)

#define DEMO_PHASE(name)                                                                           \
  DEMO_EXCLUSIVE_TIMER (name);                                                                     \
  FNL_TRACE_SCOPE (name)
#define DEMO_WAIT_PHASE(name)                                                                      \
  DEMO_EXCLUSIVE_TIMER (name);                                                                     \
  FNL_TRACE_WAIT_SCOPE (name)
