#include "config.h"

/* What lies over the tracks: dropped time, the range, the selection, and the arrows. */

#include <glib/gi18n-lib.h>

#include "fnl-painter.h"

/* Covers the time that a flight recorder has dropped. Coarse detail levels may still have boxes
 * there, which this hides. */
static void
paint_dropped_time (const FnlScene *self, FnlCanvas *canvas, int top)
{
  const FnlTheme *theme = self->theme;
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
paint_range (const FnlScene *self, FnlCanvas *canvas)
{
  const FnlTheme *theme = self->theme;
  int left = FNL_HEADER_WIDTH + fnl_viewport_get_column (&self->viewport, self->range.start);
  int right = FNL_HEADER_WIDTH + fnl_viewport_get_column (&self->viewport, self->range.end);
  FnlColor veil = fnl_color_with_alpha (theme->background, 0.45);
  char text[FNL_TIME_TEXT_SIZE];
  int width =
      (int) fnl_canvas_measure_text (
          canvas, FNL_FONT_BOLD, fnl_time_format ((double) fnl_range_length (self->range), text))
      + 13;
  FnlRect label = { (left + right - width) / 2, 3, width, self->ticks_height - 6 };

  if (right < FNL_HEADER_WIDTH || left >= self->width)
    return;

  fnl_canvas_fill (canvas, (FnlRect){ 0, self->ticks_height, left, self->height }, veil);
  fnl_canvas_fill (canvas, (FnlRect){ right, self->ticks_height, self->width, self->height }, veil);
  fnl_canvas_fill (canvas, (FnlRect){ left, 0, right - left, self->ticks_height },
                   fnl_color_with_alpha (theme->accent, 0.2));
  fnl_canvas_fill (canvas, (FnlRect){ left, 0, 1, self->height }, theme->accent);
  fnl_canvas_fill (canvas, (FnlRect){ right, 0, 1, self->height }, theme->accent);

  fnl_canvas_fill (canvas, label, theme->accent);
  label.x += 6;
  fnl_canvas_draw_text (canvas, label, FNL_FONT_BOLD, theme->background, text);
}

static void
paint_selection (const FnlScene *self, cairo_t *cr)
{
  const FnlTheme *theme = self->theme;
  FnlRect bounds;

  if (!fnl_scene_get_item_bounds (self, &self->item, &bounds))
    return;

  if (bounds.height > self->full_row_height)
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
fnl_scene_paint_overlay (const FnlScene *self, cairo_t *cr, int top)
{
  const FnlLayout *layout = &self->layout;
  const FnlStrip *current = self->current_strip;
  FnlCanvas canvas;

  g_return_if_fail (layout->is_valid);

  if (self->session == NULL)
    return;

  fnl_scene_begin_canvas (self, &canvas, cr, top, self->height, TRUE);
  if (current != NULL)
    {
      fnl_canvas_set_clip (&canvas, fnl_scene_get_dock_bounds (self, current->dock));
      fnl_canvas_fill (&canvas,
                       (FnlRect){ 0, fnl_scene_get_strip_top (self, current), FNL_HEADER_WIDTH - 1,
                                  current->height - 1 },
                       fnl_color_with_alpha (self->theme->accent, 0.1));
    }

  fnl_canvas_set_clip (&canvas,
                       (FnlRect){ FNL_HEADER_WIDTH, 0, self->viewport.width, self->height });
  paint_dropped_time (self, &canvas, layout->ruler_height);
  if (!fnl_range_equal (self->range, FNL_RANGE_ALL))
    paint_range (self, &canvas);
  paint_selection (self, cr);

  fnl_canvas_set_clip (&canvas, (FnlRect){ FNL_HEADER_WIDTH, layout->ruler_height,
                                           self->viewport.width, self->height });
  fnl_paint_arrows (self, &canvas);
  fnl_canvas_end (&canvas);
}
