/* A small sampled game of 100 ms, for the tests of what shows samples. Times in milliseconds:
 *
 *   Main    0-10 update;think   10-20 draw;glDraw   20-60 blocked in save on Loader's mutex
 *           60-70 update;think, in the span "Tick" like 0-20   70-100 blocked in nanosleep
 *   Loader  0-60 load;parse, and then blocked in poll until the end
 *   Driver  0-100 in a driver's code
 *   Idle    blocked throughout, and with no turn on a core */

#pragma once

#include "fnl-sampled-trace.h"

G_BEGIN_DECLS

enum
{
  FNL_SAMPLED_MAIN,
  FNL_SAMPLED_LOADER,
  FNL_SAMPLED_DRIVER,
  FNL_SAMPLED_IDLE,
};

FnlSession *fnl_sampled_scene_new (gboolean with_spans);

G_END_DECLS
