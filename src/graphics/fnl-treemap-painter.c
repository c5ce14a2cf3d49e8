#include "config.h"

#include "fnl-treemap-painter.h"

#include <math.h>

#include "fnl-picture.h"
#include "fnl-placeholder.h"
#include "fnl-text.h"

#define LABEL_PADDING 4
#define MIN_LABEL_WIDTH 44
#define MIN_MARKED_SIZE 14
#define MARK_WIDTH 8
#define MAX_LABEL_SIZE 400
#define SIDE_TITLE_HEIGHT 24
#define SIDE_SPACING 8

typedef struct
{
  const FnlTheme *theme;
  PangoLayout *layout;
  cairo_t *cr;
} Painter;

FnlColor
fnl_treemap_get_color (FnlTreemapKind kind, gboolean dark)
{
  static const FnlColor colors[][2] = {
    [FNL_TREEMAP_BUFFER] = { 0xFF9FC4F0, 0xFF3B6BA5 },
    [FNL_TREEMAP_IMAGE] = { 0xFFF5C38B, 0xFF9C642A },
    [FNL_TREEMAP_OTHER] = { 0xFFCDB4E3, 0xFF6F548F },
    [FNL_TREEMAP_UNUSED] = { 0xFFE4E4E6, 0xFF38383C },
    [FNL_TREEMAP_POOL] = { 0xFFD0D2D8, 0xFF46474F },
  };

  return colors[kind][dark != FALSE];
}

/* Rounds @rect to whole pixels, leaving a gap to the next cell where there is room for one. */
static FnlTreemapRect
snap (FnlTreemapRect rect)
{
  double x = round (rect.x), y = round (rect.y);
  double width = round (rect.x + rect.width) - x, height = round (rect.y + rect.height) - y;

  return (FnlTreemapRect){ x, y, width - (width > 2), height - (height > 2) };
}

static void
fill (const Painter *painter, FnlTreemapRect rect, FnlColor color)
{
  fnl_color_set_source (color, painter->cr);
  cairo_rectangle (painter->cr, rect.x, rect.y, rect.width, rect.height);
  cairo_fill (painter->cr);
}

/* Draws a symbol in a cell's corner, so that its kind does not show by colour alone: a triangle for
 * an image, and three lines for a buffer. */
static void
draw_mark (const Painter *painter, FnlTreemapRect rect, FnlTreemapKind kind)
{
  FnlColor color = fnl_color_with_alpha (painter->theme->text, 0.45);
  double x = rect.x + rect.width - MARK_WIDTH - 3, y = rect.y + rect.height - 3;

  for (int line = 0; kind == FNL_TREEMAP_BUFFER && line < 3; line++)
    fill (painter, (FnlTreemapRect){ x, y - 1 - 3 * line, MARK_WIDTH, 1 }, color);

  if (kind == FNL_TREEMAP_IMAGE)
    {
      fnl_color_set_source (color, painter->cr);
      cairo_move_to (painter->cr, x, y);
      cairo_rel_line_to (painter->cr, MARK_WIDTH / 2.0, -7);
      cairo_rel_line_to (painter->cr, MARK_WIDTH / 2.0, 7);
      cairo_fill (painter->cr);
    }
}

/* Draws a node's name and size: on two lines if @rect is tall enough, and otherwise on one. */
static void
draw_label (const Painter *painter, FnlTreemapRect rect, const FnlTreemapNode *node)
{
  gboolean has_two_lines = rect.height >= 2 * FNL_TREEMAP_TITLE_HEIGHT;
  g_autofree char *start =
      g_utf8_make_valid (node->name, (gssize) strnlen (node->name, MAX_LABEL_SIZE));
  g_autofree char *name = fnl_name_dup_label (start);
  char size[FNL_NUMBER_TEXT_SIZE];
  g_autofree char *text = g_strjoin (has_two_lines ? "\n" : " · ", name,
                                     fnl_text_format_bytes (node->size, size), NULL);

  pango_layout_set_text (painter->layout, text, -1);
  pango_layout_set_width (painter->layout, (rect.width - 2 * LABEL_PADDING) * PANGO_SCALE);
  pango_layout_set_ellipsize (painter->layout, PANGO_ELLIPSIZE_END);

  fnl_color_set_source (painter->theme->text, painter->cr);
  cairo_move_to (painter->cr, rect.x + LABEL_PADDING, rect.y + 1);
  pango_cairo_show_layout (painter->cr, painter->layout);
}

void
fnl_treemap_paint (const FnlTreemap *treemap,
                   const GArray *cells,
                   gboolean dark,
                   PangoLayout *layout,
                   cairo_t *cr)
{
  const Painter painter = { fnl_theme_get (dark), layout, cr };

  for (guint i = 0; i < cells->len; i++)
    {
      const FnlTreemapCell *cell = &g_array_index (cells, FnlTreemapCell, i);
      const FnlTreemapNode *node = fnl_treemap_get (treemap, cell->node);
      gboolean is_filled_by_children =
          i + 1 < cells->len && fnl_treemap_get (treemap, cell[1].node)->parent == cell->node;
      FnlTreemapRect rect = cell->rect;

      if (is_filled_by_children)
        rect.height = cell->title_height;

      rect = snap (rect);
      if (rect.width > 0 && rect.height > 0)
        fill (&painter, rect, fnl_treemap_get_color (node->kind, dark));

      if (!is_filled_by_children && MIN (rect.width, rect.height) >= MIN_MARKED_SIZE)
        {
          draw_mark (&painter, rect, node->kind);

          /* In a cell of only one line, the label must leave room for the corner mark. */
          if (rect.height < 2 * FNL_TREEMAP_TITLE_HEIGHT)
            rect.width -= MARK_WIDTH;
        }

      if (cell->n_nodes == 1 && rect.width >= MIN_LABEL_WIDTH
          && rect.height >= FNL_TREEMAP_TITLE_HEIGHT - 1)
        draw_label (&painter, rect, node);
    }
}

typedef struct
{
  FnlTreemap *sides[2];
  double width;
  double height;
  gboolean dark;
} Picture;

static void
paint_side (const Picture *picture,
            const Painter *painter,
            const FnlTreemap *treemap,
            double x,
            double width)
{
  FnlTreemapRect rect = { x, SIDE_TITLE_HEIGHT, width,
                          picture->height - SIDE_TITLE_HEIGHT - SIDE_SPACING };
  g_autoptr (GArray) cells =
      fnl_treemap_lay_out (treemap, FNL_TREEMAP_ROOT, rect, FNL_TREEMAP_TITLE_HEIGHT);

  draw_label (painter, (FnlTreemapRect){ x, LABEL_PADDING, width, FNL_TREEMAP_TITLE_HEIGHT },
              fnl_treemap_get (treemap, FNL_TREEMAP_ROOT));
  fnl_treemap_paint (treemap, cells, picture->dark, painter->layout, painter->cr);
}

/* Draws the treemaps of device and host memory side by side. They share the width by their sizes,
 * but each gets at least a quarter unless it is empty. */
static void
paint_picture (cairo_t *cr, gpointer data)
{
  const Picture *picture = data;
  g_autoptr (PangoFontDescription) font =
      pango_font_description_from_string ("Cantarell, Sans 12px");
  g_autoptr (PangoLayout) layout = pango_cairo_create_layout (cr);
  const Painter painter = { fnl_theme_get (picture->dark), layout, cr };
  double device = fnl_treemap_get (picture->sides[FNL_GPU_MEMORY_DEVICE], FNL_TREEMAP_ROOT)->size;
  double host = fnl_treemap_get (picture->sides[FNL_GPU_MEMORY_HOST], FNL_TREEMAP_ROOT)->size;
  double share = host == 0 ? 1 : device == 0 ? 0 : CLAMP (device / (device + host), 0.25, 0.75);
  double split = round ((picture->width - SIDE_SPACING) * share);

  pango_layout_set_font_description (layout, font);
  fill (&painter, (FnlTreemapRect){ 0, 0, picture->width, picture->height },
        painter.theme->background);

  if (share > 0)
    paint_side (picture, &painter, picture->sides[FNL_GPU_MEMORY_DEVICE], SIDE_SPACING,
                split - SIDE_SPACING);
  if (share < 1)
    paint_side (picture, &painter, picture->sides[FNL_GPU_MEMORY_HOST], split + SIDE_SPACING,
                picture->width - split - 2 * SIDE_SPACING);
}

gboolean
fnl_treemap_save_picture (FnlGpuMemorySnapshot *snapshot,
                          FnlGpuMemoryViewFlags flags,
                          int width,
                          int height,
                          gboolean dark,
                          const char *path,
                          GError **error)
{
  g_autoptr (FnlTreemap) host = fnl_treemap_new (snapshot, FNL_GPU_MEMORY_HOST, flags);
  g_autoptr (FnlTreemap) device = fnl_treemap_new (snapshot, FNL_GPU_MEMORY_DEVICE, flags);
  Picture picture = {
    { [FNL_GPU_MEMORY_HOST] = host, [FNL_GPU_MEMORY_DEVICE] = device }, width, height, dark
  };

  return fnl_picture_write (path, width, height, paint_picture, &picture, error);
}
