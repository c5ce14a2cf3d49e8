#include "config.h"

#include "fnl-timer-cells.h"

FnlTimerId
fnl_timeline_get_selected_timer (FnlTimeline *timeline)
{
  const FnlSession *session = fnl_timeline_get_session (timeline);
  const FnlItem *item = fnl_timeline_get_selection (timeline);
  FnlSpan span;

  if (session == NULL || item->kind != FNL_ITEM_SPAN
      || !fnl_session_get_span (session, item->span, &span))
    return FNL_ID_NONE;

  return fnl_session_get_timer (session, span.timer)->canonical;
}

GdkRGBA
fnl_rgba_of_color (FnlColor color)
{
  return (GdkRGBA){ (color >> 16 & 0xFF) / 255.f, (color >> 8 & 0xFF) / 255.f,
                    (color & 0xFF) / 255.f, (color >> 24) / 255.f };
}

void
fnl_cell_style_set_timer (FnlCellStyle *style, FnlTimeline *timeline, FnlTimerId timer)
{
  style->swatch = fnl_rgba_of_color (fnl_theme_get_timer_color (
      fnl_timeline_get_theme (timeline),
      fnl_session_get_timer (fnl_timeline_get_session (timeline), timer)));
  if (timer == fnl_timeline_get_highlighted_timer (timeline))
    style->flags |= FNL_CELL_BOLD;
}
