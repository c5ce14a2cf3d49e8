#include "config.h"

#include "fnl-tick-weights.h"

#include <time.h>

/* The running mean of the weights covers about this many of the latest samples. */
#define MAX_AVERAGED 32

/* The resolution of CLOCK_MONOTONIC_COARSE is the kernel's tick length. */
FnlTime
fnl_sampling_get_tick (void)
{
  struct timespec resolution = { 0 };

  clock_getres (CLOCK_MONOTONIC_COARSE, &resolution);
  return resolution.tv_nsec;
}

FnlTime
fnl_tick_weights_next (FnlTickWeights *self,
                       FnlTime tick,
                       FnlTime period,
                       FnlTime time,
                       FnlTime cpu_time)
{
  gboolean has_paused = time - self->last_time > cpu_time + period / 2;
  FnlTime share;

  self->last_time = time;

  /* Only a sample after a sleep is averaged. Its CPU time is the work just before and just after
   * the sleep, each under a tick. Anything longer is from a long system call, or from many bursts
   * of work that no tick hit, and keeps its own weight. */
  if (!has_paused || cpu_time > 2 * tick + period)
    return cpu_time;

  self->n_averaged = MIN (self->n_averaged + 1, MAX_AVERAGED);
  self->mean += (cpu_time - self->mean) / (FnlTime) self->n_averaged;

  /* Round to whole periods and carry the remainder, since weights that repeat take less room in a
   * file. */
  share = self->mean + self->remainder;
  self->remainder = share % period;
  return share - self->remainder;
}
