#include "config.h"

#include "fnl-timer-cells.h"
#include "widgets/fnl-rgba.h"

void
fnl_cell_style_set_timer (FnlCellStyle *style, FnlTimeline *timeline, FnlTimerId timer)
{
  style->swatch =
      fnl_rgba_of_color (fnl_scene_get_timer_color (fnl_timeline_get_scene (timeline), timer));
  if (timer == fnl_timeline_get_highlighted_timer (timeline))
    style->flags |= FNL_CELL_BOLD;
}
