/* How much CPU time a sample of the timer sampler stands for.
 *
 * A thread's timer tells its CPU time since the sample before. For the first sample after a sleep,
 * that is the end of the previous stretch of work plus the start of this one, so it is small for a
 * sample that comes early after waking and large for a late one. Used as the weight, it would move
 * time from the first function of a frame to the second. Such samples share their times evenly. */

#pragma once

#include "fnl-observation.h"

/* The state of one thread. It starts filled with zeros. */
typedef struct
{
  FnlTime last_time;
  guint n_averaged;
  FnlTime mean;      /* of the CPU times of the latest samples that followed a pause */
  FnlTime remainder; /* what rounding to whole periods has left over */
} FnlTickWeights;

/* The time between two ticks of the running kernel. */
FnlTime fnl_sampling_get_tick (void);

/* The weight of the thread's next sample, taken at @time. @cpu_time is the thread's since the
 * sample before, in whole @period. */
FnlTime fnl_tick_weights_next (FnlTickWeights *self,
                               FnlTime tick,
                               FnlTime period,
                               FnlTime time,
                               FnlTime cpu_time);
