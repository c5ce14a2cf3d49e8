/* The widget that shows the frame bars, where a click selects a frame. */

#pragma once

#include <gtk/gtk.h>

#include "state/fnl-timeline.h"

#define FNL_TYPE_FRAME_BARS_AREA (fnl_frame_bars_area_get_type ())
G_DECLARE_FINAL_TYPE (FnlFrameBarsArea, fnl_frame_bars_area, FNL, FRAME_BARS_AREA, GtkWidget)

/* Call this once, before the widget is shown. */
void fnl_frame_bars_area_set_timeline (FnlFrameBarsArea *self, FnlTimeline *timeline);
