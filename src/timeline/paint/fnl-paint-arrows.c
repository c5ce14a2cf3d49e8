#include "config.h"

/* Arrows and their legend. Where there are several kinds, a number ties each arrow to its entry,
 * since colour alone does not. */

#include <math.h>

#include "state/fnl-timeline-private.h"

#define MAX_ARROWS_DRAWN 1000
#define MAX_KINDS 16
#define MAX_BADGES 100
#define BADGE_SIZE 14
#define LEGEND_ROW_HEIGHT 16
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
  const FnlLink *example;
  gboolean is_in_view;
} Kind;

typedef struct
{
  FnlRect bounds;
  guint kind;
} Badge;

typedef struct
{
  FnlTimeline *timeline;
  FnlCanvas *canvas;
  const FnlTheme *theme;
  Kind kinds[MAX_KINDS]; /* those out of view too, so that panning changes no number */
  guint n_kinds;
  Badge badges[MAX_BADGES];
  guint n_badges;
} Picture;

static FnlColor
get_color (const Picture *self, const FnlLink *link)
{
  return link->color != 0 ? link->color : self->theme->text;
}

static guint
find_kind (Picture *self, const FnlLink *link)
{
  for (guint i = 0; i < self->n_kinds; i++)
    if (g_str_equal (self->kinds[i].example->title, link->title))
      return i;

  G_STATIC_ASSERT (MAX_KINDS >= FNL_N_ARROW_KINDS + 3); /* flows, fences and submits */
  self->kinds[self->n_kinds].example = link;

  return self->n_kinds++;
}

static double
interpolate (const double points[4], double t)
{
  double u = 1 - t;

  return u * u * u * points[0] + 3 * u * t * (u * points[1] + t * points[2])
         + t * t * t * points[3];
}

static gboolean
has_room (const Picture *self, FnlRect bounds)
{
  for (guint i = 0; i < self->n_badges; i++)
    if (ABS (bounds.x - self->badges[i].bounds.x) < fnl_timeline_grow (self->timeline, BADGE_SIZE)
        && ABS (bounds.y - self->badges[i].bounds.y)
               < fnl_timeline_grow (self->timeline, BADGE_SIZE))
      return FALSE;

  return bounds.x >= FNL_HEADER_WIDTH && bounds.x + bounds.width <= self->timeline->width;
}

/* As near the middle of @curve as there is room; above a short one, which it would hide. */
static void
place_badge (Picture *self, const FnlCurve *curve, guint kind)
{
  static const double places[] = { 0.5, 0.35, 0.65, 0.22, 0.78 };
  gboolean is_short = hypot (curve->x[3] - curve->x[0], curve->y[3] - curve->y[0])
                      < 2 * fnl_timeline_grow (self->timeline, BADGE_SIZE);

  for (gsize i = 0; i < G_N_ELEMENTS (places) && self->n_badges < MAX_BADGES; i++)
    {
      FnlRect bounds = { (int) interpolate (curve->x, places[i])
                             - fnl_timeline_grow (self->timeline, BADGE_SIZE) / 2,
                         (int) interpolate (curve->y, places[i])
                             - (is_short ? fnl_timeline_grow (self->timeline, BADGE_SIZE)
                                         : fnl_timeline_grow (self->timeline, BADGE_SIZE) / 2),
                         fnl_timeline_grow (self->timeline, BADGE_SIZE),
                         fnl_timeline_grow (self->timeline, BADGE_SIZE) };

      if (has_room (self, bounds))
        {
          self->badges[self->n_badges++] = (Badge){ bounds, kind };
          return;
        }
    }
}

static void
paint_links (Picture *self, const FnlLinks *links)
{
  FnlTimeline *timeline = self->timeline;

  for (guint i = 0, n_drawn = 0;
       links != NULL && i < links->links->len && n_drawn < MAX_ARROWS_DRAWN; i++)
    {
      const FnlLink *link = &g_array_index (links->links, FnlLink, i);
      double width = links == timeline->links && i == timeline->chosen_link ? 3.5 : 1.75;
      guint kind = find_kind (self, link);
      FnlCurve curve;

      if (!fnl_timeline_get_curve (timeline, link, &curve))
        continue;

      /* A rim keeps an arrow readable over spans of any colour. */
      draw_arrow (self->canvas->cr, &curve,
                  link->color != 0 ? 0x73000000
                                   : fnl_color_with_alpha (self->theme->background, 0.7),
                  width, 0.7);
      draw_arrow (self->canvas->cr, &curve, get_color (self, link), width, 0);
      place_badge (self, &curve, kind);
      self->kinds[kind].is_in_view = TRUE;
      n_drawn++;
    }
}

static void
paint_badge (const Picture *self, const Badge *badge)
{
  const double radius = fnl_timeline_grow (self->timeline, BADGE_SIZE) / 2.0;
  cairo_t *cr = self->canvas->cr;
  FnlRect box = badge->bounds;
  char number[12];

  cairo_new_path (cr);
  cairo_arc (cr, box.x + radius, box.y + radius, radius - 0.5, 0, 2 * G_PI);
  fnl_color_set_source (self->theme->background, cr);
  cairo_fill_preserve (cr);
  fnl_color_set_source (get_color (self, self->kinds[badge->kind].example), cr);
  cairo_set_line_width (cr, 1.5);
  cairo_stroke (cr);

  g_snprintf (number, sizeof number, "%u", badge->kind + 1);
  box.x +=
      (int) lround (radius - fnl_canvas_measure_text (self->canvas, FNL_FONT_REGULAR, number) / 2);
  box.width = 2 * fnl_timeline_grow (self->timeline, BADGE_SIZE);
  fnl_canvas_draw_text (self->canvas, box, FNL_FONT_REGULAR, self->theme->text, number);
}

static FnlRect
place_legend (const Picture *self)
{
  FnlRect plate = { .height = 8 };

  for (guint i = 0; i < self->n_kinds; i++)
    if (self->kinds[i].is_in_view)
      {
        int width = (int) fnl_canvas_measure_text (self->canvas, FNL_FONT_REGULAR,
                                                   self->kinds[i].example->title);

        plate.width = MAX (plate.width, width + 46);
        plate.height += fnl_timeline_grow (self->timeline, LEGEND_ROW_HEIGHT);
      }
  plate.x = self->timeline->width - plate.width - 14;
  plate.y = self->timeline->layout.docks[FNL_DOCK_BOTTOM].top - plate.height - 12;

  return plate;
}

static void
paint_legend (const Picture *self)
{
  FnlRect plate = place_legend (self);
  int top = plate.y + 4;

  if (plate.width == 0)
    return;

  fnl_canvas_fill (self->canvas,
                   (FnlRect){ plate.x - 1, plate.y - 1, plate.width + 2, plate.height + 2 },
                   fnl_color_with_alpha (self->theme->border, 0.9));
  fnl_canvas_fill (self->canvas, plate, fnl_color_with_alpha (self->theme->background, 0.85));
  for (guint i = 0; i < self->n_kinds; i++)
    {
      const FnlLink *link = self->kinds[i].example;

      if (!self->kinds[i].is_in_view)
        continue;

      fnl_canvas_fill (self->canvas, (FnlRect){ plate.x + 6, top + 7, 26, 2 },
                       get_color (self, link));
      if (self->n_kinds > 1)
        paint_badge (
            self, &(Badge){ { plate.x + 12, top + 1, fnl_timeline_grow (self->timeline, BADGE_SIZE),
                              fnl_timeline_grow (self->timeline, BADGE_SIZE) },
                            i });
      fnl_canvas_draw_text (self->canvas,
                            (FnlRect){ plate.x + 37, top, plate.width - 37,
                                       fnl_timeline_grow (self->timeline, LEGEND_ROW_HEIGHT) },
                            FNL_FONT_REGULAR, self->theme->text, link->title);
      top += fnl_timeline_grow (self->timeline, LEGEND_ROW_HEIGHT);
    }
}

void
fnl_timeline_paint_arrows (FnlTimeline *self, FnlCanvas *canvas)
{
  Picture picture = { self, canvas, fnl_timeline_get_theme (self) };

  paint_links (&picture, self->path_links);
  paint_links (&picture, self->links);
  for (guint i = 0; picture.n_kinds > 1 && i < picture.n_badges; i++)
    paint_badge (&picture, &picture.badges[i]);
  paint_legend (&picture);
}
