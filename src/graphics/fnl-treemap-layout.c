/* The squarified treemap layout of Bruls, Huizing and van Wijk: siblings go into strips along the
 * shorter side, and a strip takes more of them for as long as that makes its cells squarer. */

#include "config.h"

#include "fnl-treemap-layout.h"

/* Siblings whose area would be below this many square pixels are merged into one cell. */
#define MIN_CELL_AREA 30

typedef struct
{
  const FnlTreemap *treemap;
  double title_height;
  GArray *cells;
} Layout;

static void lay_out_children (const Layout *layout, guint parent, FnlTreemapRect rect);

static double
get_size (const Layout *layout, guint node)
{
  return fnl_treemap_get (layout->treemap, node)->size;
}

static void
add_cell (const Layout *layout, guint node, FnlTreemapRect rect)
{
  gboolean has_title = fnl_treemap_get (layout->treemap, node)->kind == FNL_TREEMAP_POOL
                       && MIN (rect.width, rect.height) >= 3 * layout->title_height;
  FnlTreemapCell cell = { rect, node, 1, has_title ? layout->title_height : 0 };

  g_array_append_val (layout->cells, cell);
  rect.y += cell.title_height;
  rect.height -= cell.title_height;
  lay_out_children (layout, node, rect);
}

/* The worst aspect ratio of the cells in a strip of length @side, from the strip's @total area and
 * the areas of its @largest and @smallest cells. */
static double
get_worst_aspect (double side, double total, double largest, double smallest)
{
  double thickness_squared = total * total / (side * side);

  return MAX (largest / thickness_squared, thickness_squared / smallest);
}

/* Lays out one strip of the nodes from @first on, and shrinks @rect by it. Returns the first node
 * that is not in the strip. */
static guint
add_strip (const Layout *layout, guint first, guint end, double area_per_byte, FnlTreemapRect *rect)
{
  gboolean is_column = rect->width >= rect->height;
  double side = is_column ? rect->height : rect->width;
  double largest = get_size (layout, first) * area_per_byte;
  double total = largest, worst = get_worst_aspect (side, total, largest, largest);
  double thickness, offset = 0;
  guint next;

  for (next = first + 1; next < end; next++)
    {
      double area = get_size (layout, next) * area_per_byte;
      double aspect = get_worst_aspect (side, total + area, largest, area);

      if (aspect > worst)
        break;

      total += area;
      worst = aspect;
    }

  thickness = total / side;
  for (guint node = first; node < next; node++)
    {
      double length = get_size (layout, node) * area_per_byte / thickness;

      add_cell (layout, node,
                is_column ? (FnlTreemapRect){ rect->x, rect->y + offset, thickness, length }
                          : (FnlTreemapRect){ rect->x + offset, rect->y, length, thickness });
      offset += length;
    }

  if (is_column)
    *rect =
        (FnlTreemapRect){ rect->x + thickness, rect->y, MAX (0, rect->width - thickness), side };
  else
    *rect =
        (FnlTreemapRect){ rect->x, rect->y + thickness, side, MAX (0, rect->height - thickness) };

  return next;
}

static void
lay_out_children (const Layout *layout, guint parent, FnlTreemapRect rect)
{
  const FnlTreemapNode *node = fnl_treemap_get (layout->treemap, parent);
  double area_per_byte = rect.width * rect.height / node->size;
  guint end = node->first_child + node->n_children;
  guint next = node->first_child;

  while (next < end && get_size (layout, next) * area_per_byte >= MIN_CELL_AREA)
    next = add_strip (layout, next, end, area_per_byte, &rect);

  if (next < end)
    {
      FnlTreemapCell rest = { rect, next, end - next };

      g_array_append_val (layout->cells, rest);
    }
}

GArray *
fnl_treemap_lay_out (const FnlTreemap *self, guint root, FnlTreemapRect rect, double title_height)
{
  Layout layout = { self, title_height };

  g_return_val_if_fail (self != NULL && root < self->nodes->len, NULL);

  layout.cells = g_array_new (FALSE, FALSE, sizeof (FnlTreemapCell));
  lay_out_children (&layout, root, rect);

  return layout.cells;
}

const FnlTreemapCell *
fnl_treemap_cells_find_at (const GArray *cells, double x, double y)
{
  for (guint i = cells->len; i-- > 0;)
    {
      const FnlTreemapCell *cell = &g_array_index (cells, FnlTreemapCell, i);
      const FnlTreemapRect *rect = &cell->rect;

      if (x >= rect->x && x < rect->x + rect->width && y >= rect->y && y < rect->y + rect->height)
        return cell;
    }

  return NULL;
}

const FnlTreemapCell *
fnl_treemap_cells_find_node (const GArray *cells, guint node)
{
  FNL_ARRAY_FOREACH (const FnlTreemapCell, cell, cells)
    if (node >= cell->node && node - cell->node < cell->n_nodes)
      return cell;

  return NULL;
}
