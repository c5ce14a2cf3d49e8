/* Which stack samples an analysis looks at, within the range and the tracks of its FnlQuery. */

#pragma once

#include "fnl-query.h"

typedef enum
{
  FNL_SAMPLES_RUNNING = 1 << 0, /* samples of threads that were on the CPU */
  FNL_SAMPLES_BLOCKED = 1 << 1, /* waits off the CPU whose stacks are known */
} FnlSampleStates;

#define FNL_SAMPLES_ALL (FNL_SAMPLES_RUNNING | FNL_SAMPLES_BLOCKED)

typedef struct
{
  FnlSampleStates states;

  /* Unless `n_within` is 0, only samples inside the spans of these timers (canonical ids) count. */
  const FnlTimerId *within;
  guint n_within;
} FnlSampleQuery;
