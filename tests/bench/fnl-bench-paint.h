/* How long a 1920 x 1080 picture of the timeline takes: layout, frame bars, tracks and labels. */

#pragma once

#include "fnl-bench.h"
#include "fnl-session.h"

G_BEGIN_DECLS

/* In milliseconds, over seeded views at every zoom from the whole trace to 100 ns. */
typedef struct
{
  FnlBenchSpread all;
  double p99;
  double worst_zoom; /* the largest of the medians of each zoom */
} FnlBenchPaint;

/* Paints each view of both sessions in several rounds, in which the sessions take turns. @first is
 * of the first round, and @all of every picture. A round goes through far more data than the
 * processor's caches hold. */
void fnl_bench_paint (FnlSession *const sessions[2], FnlBenchPaint first[2], FnlBenchPaint all[2]);

/* Many pictures of the whole of each session, which take turns, in milliseconds. */
void fnl_bench_paint_whole (FnlSession *const sessions[2], int height, FnlBenchSpread times[2]);

G_END_DECLS
