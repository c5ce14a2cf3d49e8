/* Reads the system's clocks. */

#pragma once

#include <time.h>

#include "fnl-time.h"

static inline FnlTime
fnl_clock_read (clockid_t clock)
{
  struct timespec now;

  clock_gettime (clock, &now);

  return now.tv_sec * FNL_SECOND + now.tv_nsec;
}
