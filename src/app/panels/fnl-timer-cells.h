/* What the panels that list timers share. */

#pragma once

#include "fnl-table-view.h"
#include "fnl-timeline.h"

G_BEGIN_DECLS

/* The canonical timer of the selected span, or FNL_ID_NONE. */
FnlTimerId fnl_timeline_get_selected_timer (FnlTimeline *timeline);

GdkRGBA fnl_rgba_of_color (FnlColor color);

/* Gives a cell the colour that @timer has on the timeline. */
void fnl_cell_style_set_timer (FnlCellStyle *style, FnlTimeline *timeline, FnlTimerId timer);

G_END_DECLS
