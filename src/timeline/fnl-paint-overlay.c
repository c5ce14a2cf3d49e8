#include "config.h"

/* What lies over the tracks: the range, the selection, and arrows with their legend. */

#include <math.h>

#include "fnl-timeline-private.h"

#define MAX_ARROWS_DRAWN 1000
#define MAX_LEGEND_ENTRIES 16
/* An end that is farther off than this is drawn here, which keeps the curve's slope in sight. */
#define OFF_SCREEN 300

static gboolean
place_end (FnlTimeline *self, const FnlLinkEnd *end, double *x, double *y)
{
  const FnlStrip *strip = fnl_timeline_get_track_strip (self, end->track);
  FnlRect bounds;
  FnlRect row;

  if (strip == NULL || strip->height == 0)
    return FALSE;

  bounds = fnl_timeline_get_dock_bounds (self, strip->dock);
  row = fnl_timeline_get_place (self, strip, end->place, end->lane, end->depth);
  *x = CLAMP (fnl_timeline_get_x (self, end->time), FNL_HEADER_WIDTH - OFF_SCREEN,
              self->width + OFF_SCREEN);

  /* An end that is scrolled away stays at the edge of its dock, and does not point into the next.
   */
  *y = CLAMP (row.y + row.height / 2.0, bounds.y, bounds.y + bounds.height);

  return TRUE;
}

gboolean
fnl_timeline_get_curve (FnlTimeline *self, const FnlLink *link, FnlCurve *curve)
{
  FnlRange view = fnl_timeline_get_view (self);
  double *x = curve->x;
  double *y = curve->y;
  double dx;
  double dy;

  if (MAX (link->from.time, link->to.time) < view.start
      || MIN (link->from.time, link->to.time) > view.end
      || !place_end (self, &link->from, &x[0], &y[0]) || !place_end (self, &link->to, &x[3], &y[3]))
    return FALSE;

  /* It leaves its rows at once, so as not to strike out their labels: it arches over one row, and
   * bows a little between two. */
  dx = x[3] - x[0];
  dy = y[3] - y[0];
  if (fabs (dy) < 1)
    {
      x[1] = x[0] + dx / 8;
      x[2] = x[3] - dx / 8;
      y[1] = y[2] = y[0] - CLAMP (fabs (dx) / 4, 14, 26);
    }
  else
    {
      x[1] = x[0] + MAX (dx / 6, MIN (fabs (dy) / 5, 18));
      x[2] = x[3] - dx / 6;
      y[1] = y[0] + dy * 0.6;
      y[2] = y[3] - dy * 0.6;
    }

  return TRUE;
}

static void
draw_arrow (cairo_t *cr, const FnlCurve *curve, FnlColor color, double width, double spread)
{
  const double *x = curve->x;
  const double *y = curve->y;

  fnl_color_set_source (color, cr);
  cairo_set_line_width (cr, width + 2 * spread);
  cairo_move_to (cr, x[0], y[0]);
  cairo_curve_to (cr, x[1], y[1], x[2], y[2], x[3], y[3]);
  cairo_stroke (cr);

  cairo_arc (cr, x[0], y[0], 2.5 + spread, 0, 2 * G_PI);
  cairo_fill (cr);

  cairo_save (cr);
  cairo_translate (cr, x[3], y[3]);
  cairo_rotate (cr, atan2 (y[3] - (y[2] * 0.9 + y[1] * 0.1), x[3] - (x[2] * 0.9 + x[1] * 0.1)));
  cairo_move_to (cr, 1 + 2 * spread, 0);
  cairo_line_to (cr, -7 - spread, -4 - 1.5 * spread);
  cairo_line_to (cr, -7 - spread, 4 + 1.5 * spread);
  cairo_fill (cr);
  cairo_restore (cr);
}

typedef struct
{
  const FnlLink *entries[MAX_LEGEND_ENTRIES];
  guint length;
} Legend;

static FnlColor
get_link_color (FnlTimeline *self, const FnlLink *link)
{
  return link->color != 0 ? link->color : fnl_timeline_get_theme (self)->text;
}

static void
paint_links (FnlTimeline *self, cairo_t *cr, const FnlLinks *links, Legend *legend)
{
  const FnlTheme *theme = fnl_timeline_get_theme (self);

  for (guint i = 0, n_drawn = 0;
       links != NULL && i < links->links->len && n_drawn < MAX_ARROWS_DRAWN; i++)
    {
      const FnlLink *link = &g_array_index (links->links, FnlLink, i);
      double width = links == self->links && i == self->chosen_link ? 3.5 : 1.75;
      guint entry = 0;
      FnlCurve curve;

      if (!fnl_timeline_get_curve (self, link, &curve))
        continue;

      /* A rim keeps an arrow readable over spans of any colour. */
      draw_arrow (cr, &curve,
                  link->color != 0 ? 0x73000000 : fnl_color_with_alpha (theme->background, 0.7),
                  width, 0.7);
      draw_arrow (cr, &curve, get_link_color (self, link), width, 0);
      n_drawn++;

      while (entry < legend->length && !g_str_equal (legend->entries[entry]->title, link->title))
        entry++;
      if (entry == legend->length && entry < MAX_LEGEND_ENTRIES)
        legend->entries[legend->length++] = link;
    }
}

static void
paint_legend (FnlTimeline *self, FnlCanvas *canvas, const Legend *legend)
{
  const FnlTheme *theme = fnl_timeline_get_theme (self);
  FnlRect plate = { .height = (int) legend->length * 15 + 8 };

  for (guint i = 0; i < legend->length; i++)
    plate.width = MAX (
        plate.width,
        (int) fnl_canvas_measure_text (canvas, FNL_FONT_REGULAR, legend->entries[i]->title) + 38);
  plate.x = self->width - plate.width - 14;
  plate.y = self->layout.docks[FNL_DOCK_BOTTOM].top - plate.height - 12;

  fnl_canvas_fill (canvas, (FnlRect){ plate.x - 1, plate.y - 1, plate.width + 2, plate.height + 2 },
                   fnl_color_with_alpha (theme->border, 0.9));
  fnl_canvas_fill (canvas, plate, fnl_color_with_alpha (theme->background, 0.85));
  for (guint i = 0; i < legend->length; i++)
    {
      int top = plate.y + 4 + (int) i * 15;

      fnl_canvas_fill (canvas, (FnlRect){ plate.x + 7, top + 6, 16, 3 },
                       get_link_color (self, legend->entries[i]));
      fnl_canvas_draw_text (canvas, (FnlRect){ plate.x + 29, top, plate.width - 29, 15 },
                            FNL_FONT_REGULAR, theme->text, legend->entries[i]->title);
    }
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
  FnlRect label = { (left + right - width) / 2, 3, width, FNL_TICKS_HEIGHT - 6 };

  if (right < FNL_HEADER_WIDTH || left >= self->width)
    return;

  fnl_canvas_fill (canvas, (FnlRect){ 0, FNL_TICKS_HEIGHT, left, self->height }, veil);
  fnl_canvas_fill (canvas, (FnlRect){ right, FNL_TICKS_HEIGHT, self->width, self->height }, veil);
  fnl_canvas_fill (canvas, (FnlRect){ left, 0, right - left, FNL_TICKS_HEIGHT },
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

  if (bounds.height > FNL_ROW_HEIGHT)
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
  Legend legend = { 0 };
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
  if (fnl_timeline_has_range (self))
    paint_range (self, &canvas);
  paint_selection (self, cr);

  fnl_canvas_set_clip (&canvas, (FnlRect){ FNL_HEADER_WIDTH, layout->ruler_height,
                                           self->viewport.width, self->height });
  paint_links (self, cr, self->path_links, &legend);
  paint_links (self, cr, self->links, &legend);
  if (legend.length > 0)
    paint_legend (self, &canvas, &legend);
  fnl_canvas_end (&canvas);
}
