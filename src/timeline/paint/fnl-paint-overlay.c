#include "config.h"

/* What lies over the tracks: dropped time, the range, the selection, and the arrows. */

#include <glib/gi18n-lib.h>

#include "state/fnl-timeline-private.h"

/* This also covers the coarse boxes that still sum up some of what was dropped. */
static void
paint_dropped_time (FnlTimeline *self, FnlCanvas *canvas, int top)
{
  const FnlTheme *theme = fnl_timeline_get_theme (self);
  const char *text = _ ("Dropped by the flight recorder");
  int width = MIN (fnl_viewport_get_column (&self->viewport, self->session->extent.start),
                   self->viewport.width);
  int text_width = (int) fnl_canvas_measure_text (canvas, FNL_FONT_BOLD, text) + 1;
  FnlRect area = { FNL_HEADER_WIDTH, top, width, self->height - top };

  if (width <= 0 || self->session->extent.start == self->session->origin)
    return;

  fnl_canvas_fill (canvas, area, theme->background);
  fnl_canvas_fill (canvas, area, fnl_color_with_alpha (theme->dim_text, 0.12));
  if (text_width < width)
    fnl_canvas_draw_text (
        canvas, (FnlRect){ area.x + (width - text_width) / 2, area.y, text_width, area.height },
        FNL_FONT_BOLD, theme->text, text);
}

static void
paint_range (FnlTimeline *self, FnlCanvas *canvas)
{
  const FnlTheme *theme = fnl_timeline_get_theme (self);
  int left = FNL_HEADER_WIDTH + fnl_viewport_get_column (&self->viewport, self->range.start);
  int right = FNL_HEADER_WIDTH + fnl_viewport_get_column (&self->viewport, self->range.end);
  FnlColor veil = fnl_color_with_alpha (theme->background, 0.45);
  char text[FNL_TIME_TEXT_SIZE];
  int width =
      (int) fnl_canvas_measure_text (
          canvas, FNL_FONT_BOLD, fnl_time_format ((double) fnl_range_length (self->range), text))
      + 13;
  FnlRect label = { (left + right - width) / 2, 3, width,
                    fnl_timeline_grow (self, FNL_TICKS_HEIGHT) - 6 };

  if (right < FNL_HEADER_WIDTH || left >= self->width)
    return;

  fnl_canvas_fill (
      canvas, (FnlRect){ 0, fnl_timeline_grow (self, FNL_TICKS_HEIGHT), left, self->height }, veil);
  fnl_canvas_fill (
      canvas,
      (FnlRect){ right, fnl_timeline_grow (self, FNL_TICKS_HEIGHT), self->width, self->height },
      veil);
  fnl_canvas_fill (canvas,
                   (FnlRect){ left, 0, right - left, fnl_timeline_grow (self, FNL_TICKS_HEIGHT) },
                   fnl_color_with_alpha (theme->accent, 0.2));
  fnl_canvas_fill (canvas, (FnlRect){ left, 0, 1, self->height }, theme->accent);
  fnl_canvas_fill (canvas, (FnlRect){ right, 0, 1, self->height }, theme->accent);

  fnl_canvas_fill (canvas, label, theme->accent);
  label.x += 6;
  fnl_canvas_draw_text (canvas, label, FNL_FONT_BOLD, theme->background, text);
}

static void
paint_selection (FnlTimeline *self, cairo_t *cr)
{
  const FnlTheme *theme = fnl_timeline_get_theme (self);
  FnlRect bounds;

  if (!fnl_timeline_get_item_bounds (self, &self->selection, &bounds))
    return;

  if (bounds.height > fnl_timeline_grow (self, FNL_ROW_HEIGHT))
    {
      cairo_rectangle (cr, bounds.x - 1, bounds.y, 2, bounds.height);
      fnl_color_set_source (theme->accent, cr);
      cairo_fill (cr);
      return;
    }

  cairo_rectangle (cr, bounds.x - (bounds.width < 4 ? 2 : 0), bounds.y,
                   bounds.width < 4 ? bounds.width + 4 : bounds.width - 1, bounds.height - 1);
  cairo_set_line_width (cr, 2);
  fnl_color_set_source (theme->text, cr);
  cairo_stroke (cr);
}

void
fnl_timeline_paint_overlay (FnlTimeline *self, cairo_t *cr, int top)
{
  const FnlLayout *layout = fnl_timeline_lay_out (self);
  const FnlStrip *current = self->current_strip;
  FnlCanvas canvas;

  if (self->session == NULL)
    return;

  fnl_timeline_begin_canvas (self, &canvas, cr, top, self->height, TRUE);
  if (current != NULL)
    {
      fnl_canvas_set_clip (&canvas, fnl_timeline_get_dock_bounds (self, current->dock));
      fnl_canvas_fill (&canvas,
                       (FnlRect){ 0, fnl_timeline_get_strip_top (self, current),
                                  FNL_HEADER_WIDTH - 1, current->height - 1 },
                       fnl_color_with_alpha (fnl_timeline_get_theme (self)->accent, 0.1));
    }

  fnl_canvas_set_clip (&canvas,
                       (FnlRect){ FNL_HEADER_WIDTH, 0, self->viewport.width, self->height });
  paint_dropped_time (self, &canvas, layout->ruler_height);
  if (fnl_timeline_has_range (self))
    paint_range (self, &canvas);
  paint_selection (self, cr);

  fnl_canvas_set_clip (&canvas, (FnlRect){ FNL_HEADER_WIDTH, layout->ruler_height,
                                           self->viewport.width, self->height });
  fnl_timeline_paint_arrows (self, &canvas);
  fnl_canvas_end (&canvas);
}
