/* What the panels that list timers share. */

#pragma once

#include "state/fnl-timeline.h"
#include "widgets/table/fnl-table-view.h"

G_BEGIN_DECLS

/* Gives a cell the colour that @timer has on the timeline. */
void fnl_cell_style_set_timer (FnlCellStyle *style, FnlTimeline *timeline, FnlTimerId timer);

G_END_DECLS
