#include "config.h"

/* Arrows and their legend. Where there are several kinds, a number ties each arrow to its entry,
 * since colour alone does not. */

#include <math.h>

#include "fnl-painter.h"

#define MAX_ARROWS_DRAWN 1000
#define MAX_KINDS 16
#define MAX_BADGES 100
#define BADGE_SIZE 14
#define LEGEND_ROW_HEIGHT 16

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
  const FnlScene *scene;
  FnlCanvas *canvas;
  const FnlTheme *theme;
  int badge_size;
  int legend_row_height;
  Kind kinds[MAX_KINDS]; /* includes kinds out of view, so that panning renumbers none */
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

  G_STATIC_ASSERT (MAX_KINDS >= FNL_N_ARROW_KINDS + 3); /* 3 for flows, fences and submits */
  self->kinds[self->n_kinds].example = link;

  return self->n_kinds++;
}

static gboolean
has_room (const Picture *self, FnlRect bounds)
{
  for (guint i = 0; i < self->n_badges; i++)
    if (ABS (bounds.x - self->badges[i].bounds.x) < self->badge_size
        && ABS (bounds.y - self->badges[i].bounds.y) < self->badge_size)
      return FALSE;

  return bounds.x >= FNL_HEADER_WIDTH && bounds.x + bounds.width <= self->scene->width;
}

/* Places an arrow's number as near the middle of @curve as there is room. It goes above a short
 * curve, which it would otherwise hide. */
static void
place_badge (Picture *self, const FnlCurve *curve, guint kind)
{
  static const double places[] = { 0.5, 0.35, 0.65, 0.22, 0.78 };
  gboolean is_short =
      hypot (curve->x[3] - curve->x[0], curve->y[3] - curve->y[0]) < 2 * self->badge_size;

  for (gsize i = 0; i < G_N_ELEMENTS (places) && self->n_badges < MAX_BADGES; i++)
    {
      FnlRect bounds = { (int) fnl_curve_evaluate (curve->x, places[i]) - self->badge_size / 2,
                         (int) fnl_curve_evaluate (curve->y, places[i])
                             - (is_short ? self->badge_size : self->badge_size / 2),
                         self->badge_size, self->badge_size };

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
  const FnlScene *scene = self->scene;

  for (guint i = 0, n_drawn = 0;
       links != NULL && i < links->links->len && n_drawn < MAX_ARROWS_DRAWN; i++)
    {
      const FnlLink *link = &g_array_index (links->links, FnlLink, i);
      double width = links == scene->links && i == scene->chosen_link ? 3.5 : 1.75;
      guint kind = find_kind (self, link);
      FnlCurve curve;

      if (!fnl_scene_get_curve (scene, link, &curve))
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
  const double radius = self->badge_size / 2.0;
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
  box.width = 2 * self->badge_size;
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
        plate.height += self->legend_row_height;
      }
  plate.x = self->scene->width - plate.width - 14;
  plate.y = self->scene->layout.docks[FNL_DOCK_BOTTOM].top - plate.height - 12;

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
        paint_badge (self,
                     &(Badge){ { plate.x + 12, top + 1, self->badge_size, self->badge_size }, i });
      fnl_canvas_draw_text (
          self->canvas, (FnlRect){ plate.x + 37, top, plate.width - 37, self->legend_row_height },
          FNL_FONT_REGULAR, self->theme->text, link->title);
      top += self->legend_row_height;
    }
}

void
fnl_paint_arrows (const FnlScene *self, FnlCanvas *canvas)
{
  Picture picture = { self, canvas, self->theme, fnl_scene_grow (self, BADGE_SIZE),
                      fnl_scene_grow (self, LEGEND_ROW_HEIGHT) };

  paint_links (&picture, self->path_links);
  paint_links (&picture, self->links);
  for (guint i = 0; picture.n_kinds > 1 && i < picture.n_badges; i++)
    paint_badge (&picture, &picture.badges[i]);
  paint_legend (&picture);
}
