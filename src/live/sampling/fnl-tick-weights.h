/* Decides how much CPU time a sample of the timer sampler stands for.
 *
 * A thread's timer reports its CPU time since the previous sample. For the first sample after a
 * sleep, that is the end of the previous burst of work plus the start of this one, so it is small
 * for a sample soon after waking and large for a late one. Used as the weight, it would move time
 * from the first function of a frame to the second. So such samples get the mean of their CPU times
 * instead. */

#pragma once

#include "fnl-observation.h"

/* The state of one thread. It starts filled with zeros. */
typedef struct
{
  FnlTime last_time;
  guint n_averaged;
  FnlTime mean;      /* the mean CPU time of the latest samples that followed a sleep */
  FnlTime remainder; /* the weight carried over from rounding to whole periods */
} FnlTickWeights;

/* The time between two ticks of the running kernel. */
FnlTime fnl_sampling_get_tick (void);

/* Returns the weight of the thread's sample at @time. @cpu_time is the thread's CPU time since its
 * previous sample, a multiple of @period. @tick is the kernel's tick length. */
FnlTime fnl_tick_weights_next (FnlTickWeights *self,
                               FnlTime tick,
                               FnlTime period,
                               FnlTime time,
                               FnlTime cpu_time);
