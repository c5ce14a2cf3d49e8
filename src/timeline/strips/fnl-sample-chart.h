/* The chart of a thread's stack samples, under its spans: a row with the innermost function, and
 * below that a row for each depth of the stacks. */

#pragma once

#include "fnl-strip.h"

/* The most rows of stacks that a thread shows unless the user asks for more. */
#define FNL_CHART_ROWS 14
/* The gap in pixels between the row of the innermost function and the stacks. */
#define FNL_CHART_GAP 4

/* Sets `chart.is_main` for the main thread and for threads with spans. Their stacks are shown even
 * while they are idle. */
void fnl_sample_chart_mark_main_threads (const GPtrArray *strips, const FnlSession *session);

/* Chooses which stack depths @strip shows, and sets the @heights of FNL_PART_INNERMOST and
 * FNL_PART_CALLS. Returns whether the chart has enough in view for the strip not to count as
 * empty. */
gboolean fnl_sample_chart_lay_out (FnlStrip *strip,
                                   const FnlScene *scene,
                                   int heights[FNL_N_PARTS]);

/* Sets the item of @hit for a place in the chart. @offset is from the top of the strip. */
void fnl_sample_chart_hit_test (const FnlScene *scene, double x, double offset, FnlHit *hit);

/* These paint the chart, and its captions in the strip's header. @top is the y of the strip, and no
 * caption goes above the y @free_from. */
void fnl_sample_chart_paint (FnlPainter *painter, const FnlStrip *strip, int top);
void fnl_sample_chart_paint_captions (FnlPainter *painter,
                                      const FnlStrip *strip,
                                      int top,
                                      int free_from);

static inline gboolean
fnl_strip_shows_samples (const FnlStrip *strip)
{
  return strip->part_tops[FNL_N_PARTS] > strip->part_tops[FNL_PART_INNERMOST];
}
