/* A key of a session's `details`, present if samples could be taken only on the kernel's ticks. */

#pragma once

/* The value under this key is the time between two kernel ticks, as in "4000000 ns". */
#define FNL_DETAIL_SAMPLING_TICK "Sampling tick"
