/* Declarations that the layout and the painter of graph strips (counters and plots) share. */

#pragma once

#include "fnl-strip.h"

/* The counters that @strip draws. The scene must have been laid out. */
const FnlCounter *fnl_graph_strip_get_series (const FnlStrip *strip, guint *n_series);

void fnl_graph_strip_paint (FnlPainter *painter, const FnlStrip *strip, int top);

/* Whether @counter is a frame log's column of times, whose graph shows the frame budget too. */
static inline gboolean
fnl_counter_has_frame_times (const FnlCounter *counter)
{
  return counter->unit == FNL_UNIT_MILLISECONDS
         && g_strcmp0 (counter->group, FNL_FRAME_LOG_GROUP) == 0;
}
