#include "config.h"

/* Paints the overlay: dropped time, the range, the selection, the arrows and the user's notes. */

#include <glib/gi18n-lib.h>

#include "fnl-basics.h"
#include "fnl-paint-arrows.h"
#include "fnl-painter.h"

#define MAX_NOTE_WIDTH 260
#define NOTE_COLOR 0xFFF9F06B
#define NOTE_LINE_COLOR 0xFFE5A50A
#define NOTE_TEXT_COLOR 0xFF241F31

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
  FnlRect area = { self->header_width, top, width, self->height - top };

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
  int left = self->header_width + fnl_viewport_get_column (&self->viewport, self->range.start);
  int right = self->header_width + fnl_viewport_get_column (&self->viewport, self->range.end);
  FnlColor veil = fnl_color_with_alpha (theme->background, 0.35);
  char text[FNL_TIME_TEXT_SIZE];
  int width =
      (int) fnl_canvas_measure_text (
          canvas, FNL_FONT_BOLD, fnl_time_format ((double) fnl_range_length (self->range), text))
      + 13;
  FnlRect label = { (left + right - width) / 2, 3, width, self->ticks_height - 6 };

  if (right < self->header_width || left >= self->width)
    return;

  /* Erase any tick label that the range's own label would partly cover: half a number misleads. */
  FNL_ARRAY_FOREACH (const FnlRect, tick, self->cache->label_bounds)
    if (tick->y < self->ticks_height && tick->x < label.x + label.width + 2
        && tick->x + tick->width > label.x - 2)
      fnl_canvas_fill (canvas, (FnlRect){ tick->x, 2, tick->width + 1, self->ticks_height - 4 },
                       theme->header);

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
outline_item (const FnlScene *self, cairo_t *cr, const FnlItem *item, FnlColor color)
{
  FnlRect bounds;

  if (!fnl_scene_get_item_bounds (self, item, &bounds))
    return;

  if (bounds.height > self->full_row_height)
    {
      cairo_rectangle (cr, bounds.x - 1, bounds.y, 2, bounds.height);
      fnl_color_set_source (self->theme->accent, cr);
      cairo_fill (cr);
      return;
    }

  if (item->kind == FNL_ITEM_FENCE)
    bounds = (FnlRect){ bounds.x - FNL_FENCE_MARK_SIZE - 1,
                        bounds.y - 1
                            + (item->fence.operation == FNL_FENCE_WAIT) * (bounds.height / 2 - 1),
                        FNL_FENCE_MARK_SIZE + 5, bounds.height / 2 + 4 };

  cairo_rectangle (cr, bounds.x - (bounds.width < 4 ? 2 : 0), bounds.y,
                   bounds.width < 4 ? bounds.width + 4 : bounds.width - 1, bounds.height - 1);
  cairo_set_line_width (cr, 2);
  fnl_color_set_source (color, cr);
  cairo_stroke (cr);
}

static void
paint_selection (const FnlScene *self, cairo_t *cr)
{
  FNL_ARRAY_FOREACH (const FnlLink, step, self->trail_links->links)
    {
      outline_item (self, cr, &step->from.item, fnl_arrow_kind_get_color (FNL_ARROW_TRAIL));
      outline_item (self, cr, &step->to.item, fnl_arrow_kind_get_color (FNL_ARROW_TRAIL));
    }

  outline_item (self, cr, &self->item, self->theme->text);
}

/* Draws a user's note: at the end of its span if that is visible, or else at the top of the tracks,
 * with a vertical line at its start and end. @free_from is the x where the earlier notes at the top
 * end, so that they do not overlap. Returns its new value. */
static int
paint_note (const FnlScene *self, FnlCanvas *canvas, const FnlNoteMark *note, int free_from)
{
  FnlItem item = fnl_item_of_span (note->span);
  double edges[] = { fnl_scene_get_x (self, note->range.start),
                     fnl_scene_get_x (self, note->range.end) };
  FnlRect plate = { (int) CLAMP (edges[0], self->header_width, self->width),
                    self->layout.ruler_height, 0, self->full_row_height - 2 };
  FnlRect span;
  gboolean is_on_span = fnl_scene_get_item_bounds (self, &item, &span);

  if (edges[1] < self->header_width || edges[0] > self->width)
    return free_from;

  for (gsize i = 0; i < G_N_ELEMENTS (edges) && !is_on_span; i++)
    if (edges[i] >= self->header_width && edges[i] <= self->width)
      fnl_canvas_fill (canvas, (FnlRect){ (int) edges[i], plate.y, 1, self->height },
                       NOTE_LINE_COLOR);

  if (!is_on_span)
    fnl_canvas_fill (canvas,
                     (FnlRect){ plate.x, plate.y, (int) MIN (edges[1], self->width) - plate.x, 3 },
                     NOTE_LINE_COLOR);

  if (!is_on_span && plate.x < free_from)
    return free_from;

  plate.width =
      (int) MIN (fnl_canvas_measure_text (canvas, FNL_FONT_REGULAR, note->text), MAX_NOTE_WIDTH)
      + 9;
  if (is_on_span)
    plate = (FnlRect){ MIN (span.x + span.width - (span.width > 2 * plate.width ? plate.width : 0),
                            self->width - plate.width),
                       span.y, plate.width, plate.height };

  fnl_canvas_fill (canvas, plate, NOTE_COLOR);
  fnl_canvas_draw_text (canvas, (FnlRect){ plate.x + 4, plate.y, plate.width - 5, plate.height },
                        FNL_FONT_REGULAR, NOTE_TEXT_COLOR, note->text);

  return is_on_span ? free_from : plate.x + plate.width;
}

void
fnl_scene_paint_overlay (const FnlScene *self, cairo_t *cr, int top)
{
  const FnlLayout *layout = &self->layout;
  const FnlStrip *current = self->current_strip;
  FnlCanvas canvas;
  int free_from = 0;

  g_return_if_fail (layout->is_valid);

  if (self->session == NULL)
    return;

  fnl_scene_begin_canvas (self, &canvas, cr, top, self->height, TRUE);
  if (current != NULL)
    {
      fnl_canvas_set_clip (&canvas, fnl_scene_get_section_bounds (self, current->section));
      fnl_canvas_fill (&canvas,
                       (FnlRect){ 0, fnl_scene_get_strip_top (self, current),
                                  self->header_width - 1, current->height - 1 },
                       fnl_color_with_alpha (self->theme->accent, 0.1));
    }

  fnl_canvas_set_clip (&canvas,
                       (FnlRect){ self->header_width, 0, self->viewport.width, self->height });
  paint_dropped_time (self, &canvas, layout->ruler_height);
  if (!fnl_range_equal (self->range, FNL_RANGE_ALL))
    paint_range (self, &canvas);
  paint_selection (self, cr);

  fnl_canvas_set_clip (&canvas, (FnlRect){ self->header_width, layout->ruler_height,
                                           self->viewport.width, self->height });
  fnl_paint_arrows (self, &canvas);
  FNL_ARRAY_FOREACH (const FnlNoteMark, note, self->notes)
    free_from = paint_note (self, &canvas, note, free_from);
  fnl_canvas_end (&canvas);
}
