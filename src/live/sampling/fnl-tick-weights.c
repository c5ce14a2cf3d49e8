#include "config.h"

#include "fnl-tick-weights.h"

#include <time.h>

/* The mean follows about this many of the latest samples. */
#define MAX_AVERAGED 32

/* The coarse clock advances once for each tick. */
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

  /* An end and a start are each shorter than a tick. More time is from a long system call, or from
   * many stretches that no tick met. */
  if (!has_paused || cpu_time > 2 * tick + period)
    return cpu_time;

  self->n_averaged = MIN (self->n_averaged + 1, MAX_AVERAGED);
  self->mean += (cpu_time - self->mean) / (FnlTime) self->n_averaged;

  /* Weights that repeat take less room in a file. */
  share = self->mean + self->remainder;
  self->remainder = share % period;
  return share - self->remainder;
}
