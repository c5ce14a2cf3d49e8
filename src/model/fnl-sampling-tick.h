/* The detail by which a recording tells that its samples were taken only on the kernel's ticks. */

#pragma once

/* Its value is the time between two ticks, as in "4000000 ns". */
#define FNL_DETAIL_SAMPLING_TICK "Sampling tick"
