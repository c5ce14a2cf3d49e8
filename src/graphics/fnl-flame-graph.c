#include "config.h"

#include "fnl-flame-graph.h"

#include <math.h>

#include "fnl-basics.h"
#include "fnl-picture.h"
#include "fnl-placeholder.h"
#include "fnl-waits.h"

#define MIN_LABEL_WIDTH 22
#define LABEL_PADDING 3

/* Sums over a node's children stop after this many, to bound the cost. The widest children come
 * first, so it is the narrowest that are left out. */
#define MAX_SUMMED_CHILDREN 256

/* A box is paler if its change from the baseline is below this share of the picture's width. */
#define TELLING_SHARE 0.03

#define MORE_COLOR 0xFFF2453D
#define LESS_COLOR 0xFF3D8BF2
#define CALLER_STRENGTH 0.25
#define OWN_STRENGTH 0.75

typedef struct
{
  const FnlFlameGraph *graph;
  GArray *boxes;
  int height;
} Picture;

static void
add_children (const FnlFlameGraph *self, GArray *boxes, FnlFlameBox parent, double scale)
{
  const FnlStackTree *tree = self->tree;
  const FnlStackNode *node = &tree->nodes[parent.node];
  FnlTime of_children =
      fnl_stack_tree_get_width (tree, parent.node) - (tree->is_inverted ? 0 : node->exclusive);
  FnlRect rect = { parent.rect.x, parent.rect.y + self->row_height, 0, self->row_height };
  guint child = node->first_child, end = child + node->n_children;
  int limit = parent.rect.x + parent.rect.width;
  double used = 0;

  for (; child < end && (double) fnl_stack_tree_get_width (tree, child) * scale >= 1; child++)
    {
      used += (double) fnl_stack_tree_get_width (tree, child);
      rect.width = MIN (parent.rect.x + (int) lround (used * scale), limit) - rect.x;
      if (rect.width > 0)
        g_array_append_vals (boxes, &(FnlFlameBox){ child, rect }, 1);
      rect.x += rect.width;
    }

  /* Find the width of the box that stands for the children too narrow to draw. In an inverted tree
   * the leftover width also includes stacks that have no further caller, so the narrow children
   * must be summed. */
  if (tree->is_inverted)
    for (of_children = (FnlTime) used; child < end && fnl_stack_tree_get_width (tree, child) > 0
                                       && child < node->first_child + MAX_SUMMED_CHILDREN;
         child++)
      of_children += fnl_stack_tree_get_width (tree, child);

  rect.width = MIN (parent.rect.x + (int) lround ((double) of_children * scale), limit) - rect.x;
  if (rect.width > 0)
    g_array_append_vals (boxes, &(FnlFlameBox){ FNL_STACK_NONE, rect }, 1);
}

GArray *
fnl_flame_graph_lay_out (const FnlFlameGraph *self, int *height)
{
  GArray *boxes = g_array_new (FALSE, FALSE, sizeof (FnlFlameBox));
  double scale =
      self->width / (double) MAX (fnl_stack_tree_get_width (self->tree, self->zoomed), 1);

  for (guint node = self->zoomed; node != FNL_STACK_NONE; node = self->tree->nodes[node].parent)
    g_array_append_vals (boxes, &(FnlFlameBox){ node }, 1);

  fnl_array_reverse (boxes);
  for (guint i = 0; i < boxes->len; i++)
    g_array_index (boxes, FnlFlameBox, i).rect =
        (FnlRect){ 0, (int) i * self->row_height, self->width, self->row_height };

  for (guint i = boxes->len - 1; i < boxes->len; i++)
    if (g_array_index (boxes, FnlFlameBox, i).node != FNL_STACK_NONE)
      add_children (self, boxes, g_array_index (boxes, FnlFlameBox, i), scale);

  *height = g_array_index (boxes, FnlFlameBox, boxes->len - 1).rect.y + self->row_height;

  return boxes;
}

static double
get_change (const FnlStackTree *tree, guint node)
{
  return (double) fnl_stack_tree_get_width (tree, node) - tree->baseline[node];
}

/* The colour of @node's difference from the baseline. It is strongest where the exclusive time
 * changed, and paler in callers that only inherit the change. */
static FnlColor
get_difference_color (const FnlFlameGraph *self, guint node)
{
  const FnlStackTree *tree = self->tree;
  double change = get_change (tree, node), own = change;
  double largest = MAX ((double) fnl_stack_tree_get_width (tree, node), tree->baseline[node]);
  double whole = (double) fnl_stack_tree_get_width (tree, self->zoomed);
  double strength = sqrt (fabs (change) / MAX (largest, 1)
                          * MIN (fabs (change) / MAX (TELLING_SHARE * whole, 1), 1));

  for (guint i = 0;
       !tree->is_inverted && i < MIN (tree->nodes[node].n_children, MAX_SUMMED_CHILDREN); i++)
    own -= get_change (tree, tree->nodes[node].first_child + i);
  if (tree->is_inverted && tree->nodes[node].parent != FNL_STACK_ROOT)
    own = 0;

  strength *= CALLER_STRENGTH
              + (OWN_STRENGTH - CALLER_STRENGTH) * (change != 0 ? CLAMP (own / change, 0, 1) : 0);

  return fnl_color_over (fnl_color_with_alpha (change > 0 ? MORE_COLOR : LESS_COLOR, strength),
                         self->theme->idle);
}

FnlColor
fnl_flame_graph_get_color (const FnlFlameGraph *self, guint node)
{
  const FnlTimer *timer =
      node != FNL_STACK_ROOT ? fnl_stack_tree_get_timer (self->tree, node) : NULL;

  if (node == FNL_STACK_ROOT || (timer != NULL && fnl_timer_is_wait (timer, self->waits)))
    return self->theme->idle;
  if (self->tree->baseline != NULL)
    return get_difference_color (self, node);

  return timer != NULL ? fnl_theme_get_timer_color (self->theme, timer)
                       : fnl_theme_get_function_color (
                           self->theme, fnl_stack_tree_get_function (self->tree, node));
}

static void
paint_label (const FnlFlameGraph *self, FnlCanvas *canvas, guint node, FnlRect rect, FnlColor color)
{
  g_autofree char *name = fnl_name_dup_label (fnl_stack_tree_get_name (self->tree, node));
  double width = (double) fnl_stack_tree_get_width (self->tree, node);
  FnlRect box = { rect.x + LABEL_PADDING, rect.y, rect.width - 2 * LABEL_PADDING, rect.height };
  int used = fnl_canvas_draw_text (canvas, box, FNL_FONT_REGULAR, color, name) + 2 * LABEL_PADDING;
  char length[FNL_TIME_TEXT_SIZE], change[FNL_TIME_TEXT_SIZE];
  g_autofree char *figures = NULL;

  box = (FnlRect){ box.x + used, box.y, box.width - used, box.height };
  if (box.width < MIN_LABEL_WIDTH)
    return;

  fnl_time_format (width, length);
  figures =
      self->tree->baseline == NULL
          ? g_strdup (length)
          : g_strdup_printf ("%s (%s%s)", length, width >= self->tree->baseline[node] ? "+" : "−",
                             fnl_time_format (fabs (width - self->tree->baseline[node]), change));

  if (fnl_canvas_measure_text (canvas, FNL_FONT_REGULAR, figures) <= box.width)
    fnl_canvas_draw_text (canvas, box, FNL_FONT_REGULAR,
                          fnl_color_with_alpha (color, (color >> 24) / 255.0 * 0.7), figures);
}

static void
paint_outline (FnlCanvas *canvas, FnlRect rect, FnlColor color)
{
  fnl_canvas_fill (canvas, (FnlRect){ rect.x, rect.y, rect.width, 2 }, color);
  fnl_canvas_fill (canvas, (FnlRect){ rect.x, rect.y + rect.height - 2, rect.width, 2 }, color);
  fnl_canvas_fill (canvas, (FnlRect){ rect.x, rect.y, MIN (rect.width, 2), rect.height }, color);
  fnl_canvas_fill (
      canvas,
      (FnlRect){ rect.x + MAX (rect.width - 2, 0), rect.y, MIN (rect.width, 2), rect.height },
      color);
}

static void
paint_box (const FnlFlameGraph *self, FnlCanvas *canvas, guint node, FnlRect rect)
{
  const FnlTheme *theme = self->theme;
  gboolean is_faded = self->matches != NULL
                      && (node == FNL_STACK_NONE || node == FNL_STACK_ROOT
                          || !self->matches[self->tree->nodes[node].key]);
  FnlColor color = node != FNL_STACK_NONE ? fnl_flame_graph_get_color (self, node)
                                          : fnl_color_with_alpha (theme->text, 0.12);

  rect = (FnlRect){ rect.x, rect.y, rect.width - (rect.width >= 4), rect.height - 1 };
  if (node == FNL_STACK_NONE)
    rect.height /= 3;

  fnl_canvas_fill (canvas, rect, is_faded ? fnl_color_with_alpha (color, 0.12) : color);
  if (node != FNL_STACK_NONE && rect.width >= MIN_LABEL_WIDTH)
    paint_label (self, canvas, node, rect,
                 is_faded ? fnl_color_with_alpha (theme->span_text, 0.5) : theme->span_text);
  if (node != FNL_STACK_NONE && node == self->selected)
    paint_outline (canvas, rect, theme->text);
}

void
fnl_flame_graph_paint (const FnlFlameGraph *self,
                       const GArray *boxes,
                       FnlCanvas *canvas,
                       int scroll,
                       int height)
{
  fnl_canvas_fill (canvas, (FnlRect){ 0, 0, self->width, height }, self->theme->background);

  FNL_ARRAY_FOREACH (const FnlFlameBox, box, boxes)
    if (box->rect.y + box->rect.height > scroll && box->rect.y < scroll + height)
      paint_box (self, canvas, box->node,
                 (FnlRect){ box->rect.x, box->rect.y - scroll, box->rect.width, box->rect.height });
}

static void
paint_picture (cairo_t *cr, gpointer data)
{
  const Picture *picture = data;
  FnlFont *fonts[FNL_N_FONTS] = { fnl_font_new (FNL_DEFAULT_FONT_FAMILY, PANGO_WEIGHT_NORMAL, 1,
                                                1) };
  FnlCanvas canvas;

  fnl_canvas_begin (&canvas, cr, (FnlRect){ 0, 0, picture->graph->width, picture->height }, fonts,
                    1, FALSE);
  fnl_flame_graph_paint (picture->graph, picture->boxes, &canvas, 0, picture->height);
  fnl_canvas_end (&canvas);
  fnl_font_free (fonts[FNL_FONT_REGULAR]);
}

gboolean
fnl_flame_graph_save_picture (const FnlFlameGraph *self, const char *path, GError **error)
{
  Picture picture = { self };
  g_autoptr (GArray) boxes = picture.boxes = fnl_flame_graph_lay_out (self, &picture.height);

  picture.height = MIN (picture.height, FNL_MAX_PICTURE_SIZE);

  return fnl_picture_write (path, self->width, picture.height, paint_picture, &picture, error);
}
