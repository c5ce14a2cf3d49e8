/* How long a 1920 x 1080 picture of the timeline takes: layout, frame bars, tracks and labels. */

#pragma once

#include "fnl-session.h"

G_BEGIN_DECLS

/* In milliseconds, over seeded views at every zoom from the whole trace to 100 ns, each painted
 * once. */
typedef struct
{
  double first; /* of the whole trace, with cold fonts */
  double median;
  double p99;
  double worst_zoom; /* the largest of the medians of each zoom */
} FnlBenchPaint;

FnlBenchPaint fnl_bench_paint (FnlSession *session);

/* The shortest of many pictures of the whole trace, in milliseconds. */
double fnl_bench_paint_whole (FnlSession *session, int height);

G_END_DECLS
