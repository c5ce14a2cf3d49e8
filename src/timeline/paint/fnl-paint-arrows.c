#include "config.h"

#include "fnl-paint-arrows.h"

#include <math.h>

#include "fnl-basics.h"

#define MAX_ARROWS_DRAWN 1000

/* Extra width on each side of an arrow, in pixels. RIM is for an outline, which keeps the arrow
 * readable over spans of any colour, and CHOSEN_SPREAD thickens the arrow that the user chose. */
#define RIM 0.7
#define CHOSEN_SPREAD 1.0

void
fnl_arrow_kind_set_pen (FnlArrowKind kind, double spread, cairo_t *cr)
{
  static const double widths[FNL_N_WEIGHTS] = { 1, 1.5, 2.5 };
  static const double dashes[] = { 4, 3 };
  FnlArrowWeight weight = fnl_arrow_kind_get_weight (kind);

  cairo_set_line_width (cr, widths[weight] + 2 * spread);
  cairo_set_dash (cr, dashes, weight == FNL_WEIGHT_FAINT ? G_N_ELEMENTS (dashes) : 0, 0);
}

static void
draw_line (cairo_t *cr, const FnlPlacedArrow *arrow, double spread)
{
  const double *x = arrow->curve.x;
  const double *y = arrow->curve.y;

  fnl_arrow_kind_set_pen (arrow->link->kind, spread, cr);
  cairo_move_to (cr, x[0], y[0]);
  cairo_curve_to (cr, x[1], y[1], x[2], y[2], x[3], y[3]);
  cairo_stroke (cr);
}

static void
draw_ends (cairo_t *cr, const FnlPlacedArrow *arrow, double spread)
{
  static const double sizes[FNL_N_WEIGHTS] = { 0.7, 0.9, 1.2 };
  double size = sizes[fnl_arrow_kind_get_weight (arrow->link->kind)];
  const double *x = arrow->curve.x;
  const double *y = arrow->curve.y;

  cairo_arc (cr, x[0], y[0], 2.5 * size + spread, 0, 2 * G_PI);
  cairo_fill (cr);

  cairo_save (cr);
  cairo_translate (cr, x[3], y[3]);
  cairo_rotate (cr, atan2 (y[3] - y[2], x[3] - x[2]));
  cairo_move_to (cr, 1 + 2 * spread, 0);
  cairo_line_to (cr, -7 * size - spread, -4 * size - 1.5 * spread);
  cairo_line_to (cr, -7 * size - spread, 4 * size + 1.5 * spread);
  cairo_fill (cr);
  cairo_restore (cr);
}

static void
draw_all (const FnlScene *self,
          cairo_t *cr,
          const GArray *arrows,
          void (*draw) (cairo_t *cr, const FnlPlacedArrow *arrow, double spread))
{
  FNL_ARRAY_FOREACH (const FnlPlacedArrow, arrow, arrows)
    {
      double spread = arrow->is_chosen ? CHOSEN_SPREAD : 0;

      fnl_color_set_source (fnl_arrow_kind_get_color (arrow->link->kind) != 0
                                ? 0x59000000
                                : fnl_color_with_alpha (self->theme->background, 0.7),
                            cr);
      draw (cr, arrow, spread + RIM);
      fnl_color_set_source (fnl_scene_get_arrow_color (self, arrow->link->kind), cr);
      draw (cr, arrow, spread);
    }
}

/* Removes the text labels from the clip region, so that arrows seem to pass under them. */
static void
clip_out_labels (const FnlScene *self, cairo_t *cr, const GArray *arrows)
{
  double left = INFINITY, right = -INFINITY, top = INFINITY, bottom = -INFINITY;

  FNL_ARRAY_FOREACH (const FnlPlacedArrow, arrow, arrows)
    for (guint i = 0; i < G_N_ELEMENTS (arrow->curve.x); i++)
      {
        left = fmin (left, arrow->curve.x[i]);
        right = fmax (right, arrow->curve.x[i]);
        top = fmin (top, arrow->curve.y[i]);
        bottom = fmax (bottom, arrow->curve.y[i]);
      }

  cairo_rectangle (cr, 0, 0, self->width, self->height);
  FNL_ARRAY_FOREACH (const FnlRect, label, self->cache->label_bounds)
    if (label->x <= right && label->x + label->width >= left && label->y <= bottom
        && label->y + label->height >= top)
      cairo_rectangle (cr, label->x, label->y, label->width, label->height);

  cairo_set_fill_rule (cr, CAIRO_FILL_RULE_EVEN_ODD);
  cairo_clip (cr);
}

static gboolean
is_on_trail (const FnlScene *self, const FnlLink *link)
{
  FNL_ARRAY_FOREACH (const FnlLink, step, self->trail_links->links)
    if (fnl_item_equal (&step->from.item, &link->from.item)
        && fnl_item_equal (&step->to.item, &link->to.item))
      return TRUE;

  return FALSE;
}

static void
place_links (const FnlScene *self, const FnlLinks *links, GArray *arrows)
{
  for (guint i = 0; links != NULL && i < links->links->len && arrows->len < MAX_ARROWS_DRAWN; i++)
    {
      FnlPlacedArrow arrow = { &g_array_index (links->links, FnlLink, i),
                               .is_chosen = links == self->links && i == self->chosen_link };

      if ((links == self->trail_links || arrow.is_chosen || !is_on_trail (self, arrow.link))
          && fnl_scene_get_curve (self, arrow.link, &arrow.curve))
        g_array_append_val (arrows, arrow);
    }
}

static int
compare_weights (gconstpointer a, gconstpointer b)
{
  return FNL_COMPARE (fnl_arrow_kind_get_weight (((const FnlPlacedArrow *) a)->link->kind),
                      fnl_arrow_kind_get_weight (((const FnlPlacedArrow *) b)->link->kind));
}

void
fnl_paint_arrows (const FnlScene *self, FnlCanvas *canvas)
{
  g_autoptr (GArray) arrows = g_array_new (FALSE, FALSE, sizeof (FnlPlacedArrow));

  place_links (self, self->trail_links, arrows);
  place_links (self, self->links, arrows);
  place_links (self, fnl_scene_get_path_links (self), arrows);
  if (arrows->len == 0)
    return;

  g_array_sort (arrows, compare_weights);

  cairo_save (canvas->cr);
  clip_out_labels (self, canvas->cr, arrows);
  draw_all (self, canvas->cr, arrows, draw_line);
  cairo_restore (canvas->cr);

  draw_all (self, canvas->cr, arrows, draw_ends);
  fnl_paint_arrow_notes (self, canvas, arrows);
}
