/* Annotates the arrows with a legend, numbers and signs. With arrows of several kinds, a number
 * ties each to its legend entry, since colour alone is not enough. An arrow that leaves the view
 * gets a sign: a small label that says where it leads. */

#include "config.h"

#include "fnl-paint-arrows.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "fnl-basics.h"
#include "fnl-placeholder.h"
#include "scene/fnl-item-facts.h"

#define BADGE_SIZE 16
#define ROW_HEIGHT 17
#define MAX_SIGNS 4
#define MAX_SIGN_WIDTH 300
#define MAX_NOTED_ARROWS 100
#define N_CURVE_STEPS 64

typedef struct
{
  const FnlScene *scene;
  FnlCanvas *canvas;
  FnlRect area;      /* the area of the tracks, without the ruler and the headers */
  GArray *taken;     /* FnlRect: the legend, signs and numbers placed so far */
  GHashTable *signs; /* the texts of the "To …" and "From …" signs so far, to avoid repeats */
  int badge_size;
  int row_height;
} Notes;

static gboolean
meets_any (const GArray *rects, FnlRect bounds)
{
  FNL_ARRAY_FOREACH (const FnlRect, rect, rects)
    {
      FnlRect common = fnl_rect_intersect (*rect, bounds);

      if (common.width > 0 && common.height > 0)
        return TRUE;
    }

  return FALSE;
}

static void
paint_badge (const Notes *self, FnlRect box, FnlArrowKind kind)
{
  const double radius = self->badge_size / 2.0;
  cairo_t *cr = self->canvas->cr;
  char number[12];

  cairo_new_path (cr);
  cairo_arc (cr, box.x + radius, box.y + radius, radius - 0.5, 0, 2 * G_PI);
  fnl_color_set_source (self->scene->theme->background, cr);
  cairo_fill_preserve (cr);
  fnl_color_set_source (fnl_scene_get_arrow_color (self->scene, kind), cr);
  cairo_set_line_width (cr, 1.5);
  cairo_stroke (cr);

  g_snprintf (number, sizeof number, "%u", fnl_arrow_kind_get_number (kind));
  box.x +=
      (int) lround (radius - fnl_canvas_measure_text (self->canvas, FNL_FONT_REGULAR, number) / 2);
  box.width = 2 * self->badge_size;
  fnl_canvas_draw_text (self->canvas, box, FNL_FONT_REGULAR, self->scene->theme->text, number);
}

/* Draws the number of an arrow's kind near the middle of its curve, at a spot that is free of other
 * text. On a short curve the number goes above it, so as not to hide the arrow. */
static void
add_badge (Notes *self, const FnlPlacedArrow *arrow)
{
  static const double places[] = { 0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8 };
  const FnlCurve *curve = &arrow->curve;
  int size = self->badge_size;
  gboolean is_short = hypot (curve->x[3] - curve->x[0], curve->y[3] - curve->y[0]) < 2 * size;

  for (gsize i = 0; i < G_N_ELEMENTS (places); i++)
    {
      FnlRect box = { (int) fnl_curve_evaluate (curve->x, places[i]) - size / 2,
                      (int) fnl_curve_evaluate (curve->y, places[i]) - (is_short ? size : size / 2),
                      size, size };

      if (fnl_rect_intersect (box, self->area).width == size && !meets_any (self->taken, box)
          && !meets_any (self->scene->cache->label_bounds, box))
        {
          g_array_append_val (self->taken, box);
          paint_badge (self, box, arrow->link->kind);
          return;
        }
    }
}

static void
paint_plate (const Notes *self, FnlRect plate, FnlColor rim)
{
  fnl_canvas_fill (self->canvas,
                   (FnlRect){ plate.x - 1, plate.y - 1, plate.width + 2, plate.height + 2 }, rim);
  fnl_canvas_fill (self->canvas, plate, self->scene->theme->background);
  g_array_append_val (self->taken, plate);
}

/* Whether an arrow's @end, at @x and @y, is visible. An end on a track that is scrolled out of view
 * has been clamped to the top or bottom edge, so the edges do not count. */
static gboolean
is_in_view (const Notes *self, const FnlLinkEnd *end, double x, double y)
{
  FnlRect section = fnl_scene_get_section_bounds (
      self->scene, fnl_scene_get_track_strip (self->scene, end->track)->section);

  return x >= self->area.x && x <= self->area.x + self->area.width && y > section.y
         && y < section.y + section.height;
}

static char *
dup_sign_text (const FnlScene *scene, const FnlLinkEnd *end, gboolean is_head)
{
  g_autofree char *title = fnl_item_dup_title (&end->item, scene->session);
  g_autofree char *track = fnl_name_dup_label (scene->session->tracks[end->track]->info.name);
  g_autofree char *place = *title != '\0' ? g_strdup_printf (_ ("%s on %s"), title, track) : NULL;

  /* Translators: where an arrow leads, such as "To Shadows on Graphics". */
  return g_strdup_printf (is_head ? _ ("To %s") : _ ("From %s"), place ?: track);
}

/* Moves the box @plate up or down a little, if that stops it from covering other text. */
static FnlRect
find_room (const Notes *self, FnlRect plate)
{
  static const int steps[] = { 0, -1, 1, -2, 2, -3, 3, -4, 4 };

  for (gsize i = 0; i < G_N_ELEMENTS (steps); i++)
    {
      FnlRect moved = { plate.x, plate.y + steps[i] * plate.height / 2, plate.width, plate.height };

      if (fnl_rect_intersect (moved, self->area).height == plate.height
          && !meets_any (self->taken, moved)
          && !meets_any (self->scene->cache->label_bounds, moved))
        return moved;
    }

  return plate;
}

/* If the head or the tail of @arrow is out of view, draws a label with that end's name where the
 * arrow leaves the view. */
static void
add_sign (Notes *self, const FnlPlacedArrow *arrow, gboolean is_head)
{
  const FnlLinkEnd *end = is_head ? &arrow->link->to : &arrow->link->from;
  const FnlCurve *curve = &arrow->curve;
  const FnlRect area = self->area;
  g_autofree char *text = NULL;
  double x = curve->x[is_head ? 3 : 0];
  double y = curve->y[is_head ? 3 : 0];
  FnlRect plate = { .height = self->row_height };

  if (g_hash_table_size (self->signs) >= MAX_SIGNS || is_in_view (self, end, x, y))
    return;

  for (int step = 1; step <= N_CURVE_STEPS && (x < area.x || x > area.x + area.width); step++)
    {
      double t = (double) (is_head ? N_CURVE_STEPS - step : step) / N_CURVE_STEPS;

      x = fnl_curve_evaluate (curve->x, t);
      y = fnl_curve_evaluate (curve->y, t);
    }

  text = dup_sign_text (self->scene, end, is_head);
  plate.width =
      (int) MIN (fnl_canvas_measure_text (self->canvas, FNL_FONT_REGULAR, text), MAX_SIGN_WIDTH)
      + 9;
  plate.x =
      MAX (MIN ((int) x - plate.width / 2, area.x + area.width - plate.width - 14), area.x + 2);
  plate.y =
      MAX (MIN ((int) y - plate.height / 2, area.y + area.height - plate.height - 2), area.y + 2);
  plate = find_room (self, plate);
  if (meets_any (self->taken, plate) || !g_hash_table_add (self->signs, g_strdup (text)))
    return;

  paint_plate (self, plate, fnl_scene_get_arrow_color (self->scene, arrow->link->kind));
  fnl_canvas_draw_text (self->canvas,
                        (FnlRect){ plate.x + 4, plate.y, plate.width - 5, plate.height },
                        FNL_FONT_REGULAR, self->scene->theme->text, text);
}

/* Returns the legend's x: in the lower left or right corner, whichever has fewer arrow ends. */
static int
choose_legend_x (const Notes *self, const GArray *arrows, FnlRect plate)
{
  int right = self->area.x + self->area.width - plate.width - 14;
  int balance = 0;

  FNL_ARRAY_FOREACH (const FnlPlacedArrow, arrow, arrows)
    for (guint i = 0; i <= 3; i += 3)
      if (arrow->curve.y[i] >= plate.y)
        balance += (arrow->curve.x[i] >= right) - (arrow->curve.x[i] <= self->area.x + plate.width);

  return balance > 0 ? self->area.x + 8 : right;
}

/* Draws the legend. @kinds has a bit for each FnlArrowKind in view, and @numbered a bit for each
 * kind whose arrows carry a number. */
static void
add_legend (Notes *self, const GArray *arrows, guint32 kinds, guint32 numbered)
{
  cairo_t *cr = self->canvas->cr;
  FnlRect plate = { .height = 6 };
  int top;

  for (int kind = -1; (kind = g_bit_nth_lsf (kinds, kind)) >= 0; plate.height += self->row_height)
    plate.width = MAX (plate.width, (int) fnl_canvas_measure_text (self->canvas, FNL_FONT_REGULAR,
                                                                   fnl_arrow_kind_get_title (kind))
                                        + 54);

  plate.y = self->area.y + self->area.height - plate.height - 24;
  plate.x = choose_legend_x (self, arrows, plate);
  paint_plate (self, plate, self->scene->theme->border);

  top = plate.y + 3;
  for (int kind = -1; (kind = g_bit_nth_lsf (kinds, kind)) >= 0; top += self->row_height)
    {
      cairo_save (cr);
      fnl_color_set_source (fnl_scene_get_arrow_color (self->scene, kind), cr);
      fnl_arrow_kind_set_pen (kind, 0.25, cr);
      cairo_move_to (cr, plate.x + 4, top + self->row_height / 2.0);
      cairo_rel_line_to (cr, 38, 0);
      cairo_stroke (cr);
      cairo_restore (cr);

      if (numbered & 1U << kind)
        paint_badge (self, (FnlRect){ plate.x + 15, top, self->badge_size, self->badge_size },
                     kind);
      fnl_canvas_draw_text (
          self->canvas, (FnlRect){ plate.x + 47, top, plate.width - 47, self->row_height },
          FNL_FONT_REGULAR, self->scene->theme->text, fnl_arrow_kind_get_title (kind));
    }
}

void
fnl_paint_arrow_notes (const FnlScene *self, FnlCanvas *canvas, const GArray *arrows)
{
  g_autoptr (GArray) taken = g_array_new (FALSE, FALSE, sizeof (FnlRect));
  g_autoptr (GHashTable) signs = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  int top = self->layout.ruler_height;
  Notes notes = { self,
                  canvas,
                  { self->header_width, top, self->viewport.width,
                    self->layout.sections[FNL_SECTION_BOTTOM].top - top },
                  taken,
                  signs,
                  fnl_scene_grow (self, BADGE_SIZE),
                  fnl_scene_grow (self, ROW_HEIGHT) };
  guint last = arrows->len - MIN (arrows->len, MAX_NOTED_ARROWS);
  guint32 kinds = 0;
  guint32 numbered;

  G_STATIC_ASSERT (FNL_N_ARROW_KINDS <= 32);
  FNL_ARRAY_FOREACH (const FnlPlacedArrow, arrow, arrows)
    kinds |= 1U << arrow->link->kind;

  /* Arrows carry their kind's number only if there are several kinds. The trail's arrows need none,
   * since the items that they join are outlined. */
  numbered = kinds & ~(1U << FNL_ARROW_TRAIL);
  numbered = (numbered & (numbered - 1)) != 0 ? numbered : 0;

  add_legend (&notes, arrows, kinds, numbered);
  for (guint i = arrows->len; i-- > last;)
    {
      const FnlPlacedArrow *arrow = &g_array_index (arrows, FnlPlacedArrow, i);

      /* A frame's critical path needs no "To …" and "From …" signs: its strip names the steps. */
      if (arrow->link->kind == FNL_ARROW_FRAME_PATH)
        continue;

      add_sign (&notes, arrow, FALSE);
      add_sign (&notes, arrow, TRUE);
    }
  for (guint i = arrows->len; i-- > last;)
    if (numbered & 1U << g_array_index (arrows, FnlPlacedArrow, i).link->kind)
      add_badge (&notes, &g_array_index (arrows, FnlPlacedArrow, i));
}
