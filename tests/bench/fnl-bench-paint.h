/* How long a 1920 x 1080 picture of the timeline takes: layout, frame bars, tracks and labels. */

#pragma once

#include "fnl-session.h"

G_BEGIN_DECLS

/* In milliseconds, over seeded views at every zoom from the whole trace to 100 ns. */
typedef struct
{
  double median;
  double p99;
  double worst_zoom; /* the largest of the medians of each zoom */
} FnlBenchPaint;

/* Paints each view of both sessions once, which gives @first, and then in several more rounds.
 * @best is of each view's shortest time, as a machine's speed changes from moment to moment. A
 * round goes through far more data than the processor's caches hold. */
void fnl_bench_paint (FnlSession *const sessions[2], FnlBenchPaint first[2], FnlBenchPaint best[2]);

/* The shortest of many pictures of the whole trace, in milliseconds. */
double fnl_bench_paint_whole (FnlSession *session, int height);

G_END_DECLS
