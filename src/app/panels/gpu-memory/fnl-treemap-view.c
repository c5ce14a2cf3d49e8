#include "config.h"

#include "fnl-treemap-view.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "fnl-placeholder.h"
#include "fnl-text.h"
#include "fnl-treemap-painter.h"

struct _FnlTreemapView
{
  GtkBox parent_instance;

  FnlTreemap *treemap;
  GArray *cells;
  guint root;
  guint selected;
  guint hovered;

  GtkButton *up_button;
  GtkLabel *heading;
  GtkDrawingArea *map;
  GtkDrawingArea *outlines; /* lies over the map, so that hovering never repaints the map */
};

G_DEFINE_FINAL_TYPE (FnlTreemapView, fnl_treemap_view, GTK_TYPE_BOX)

static const FnlTreemapNode *
get_node (FnlTreemapView *self, guint node)
{
  return fnl_treemap_get (self->treemap, node);
}

static void
lay_out (FnlTreemapView *self)
{
  GtkWidget *map = GTK_WIDGET (self->map);

  if (self->treemap == NULL)
    return;

  g_array_unref (self->cells);
  self->cells = fnl_treemap_lay_out (
      self->treemap, self->root,
      (FnlTreemapRect){ 0, 0, gtk_widget_get_width (map), gtk_widget_get_height (map) },
      FNL_TREEMAP_TITLE_HEIGHT);
  self->hovered = FNL_TREEMAP_NO_NODE;
  gtk_widget_queue_draw (map);
  gtk_widget_queue_draw (GTK_WIDGET (self->outlines));
}

static void
zoom_to (FnlTreemapView *self, guint root)
{
  g_autoptr (GString) path = g_string_new (NULL);
  char size[FNL_NUMBER_TEXT_SIZE];

  for (guint node = root; node != FNL_TREEMAP_NO_NODE; node = get_node (self, node)->parent)
    {
      g_autofree char *label = fnl_name_dup_label (get_node (self, node)->name);

      g_string_prepend (g_string_prepend (path, node != root ? " › " : ""), label);
    }

  g_string_append_printf (path, " · %s", fnl_text_format_bytes (get_node (self, root)->size, size));
  gtk_label_set_text (self->heading, path->str);
  gtk_widget_set_visible (GTK_WIDGET (self->up_button), root != FNL_TREEMAP_ROOT);

  self->root = root;
  lay_out (self);
}

static void
zoom_out (FnlTreemapView *self)
{
  if (self->root != FNL_TREEMAP_ROOT)
    zoom_to (self, get_node (self, self->root)->parent);
}

/* The child of @parent that is @node or contains it, or FNL_TREEMAP_NO_NODE. */
static guint
find_ancestor (FnlTreemapView *self, guint node, guint parent)
{
  while (node != FNL_TREEMAP_NO_NODE && get_node (self, node)->parent != parent)
    node = get_node (self, node)->parent;

  return node;
}

static void
set_selected (FnlTreemapView *self, guint node)
{
  self->selected = node;
  gtk_widget_queue_draw (GTK_WIDGET (self->outlines));
  if (node != FNL_TREEMAP_NO_NODE)
    gtk_accessible_update_property (GTK_ACCESSIBLE (self->outlines),
                                    GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                    get_node (self, node)->name, -1);
}

static void
choose (FnlTreemapView *self, guint node)
{
  set_selected (self, node);
  g_signal_emit_by_name (self, "selected", get_node (self, node)->pool,
                         get_node (self, node)->allocation);
}

void
fnl_treemap_view_select (FnlTreemapView *self, guint pool, guint allocation)
{
  if (self->treemap == NULL)
    return;

  set_selected (self, fnl_treemap_find (self->treemap, pool, allocation));
  if (self->selected != FNL_TREEMAP_NO_NODE
      && find_ancestor (self, self->selected, self->root) == FNL_TREEMAP_NO_NODE)
    zoom_to (self, FNL_TREEMAP_ROOT);
}

const FnlTreemapNode *
fnl_treemap_view_get_selected (FnlTreemapView *self)
{
  return self->selected != FNL_TREEMAP_NO_NODE ? get_node (self, self->selected) : NULL;
}

void
fnl_treemap_view_set_treemap (FnlTreemapView *self, FnlTreemap *treemap)
{
  g_autoptr (FnlTreemap) old = self->treemap;
  const char *pool_name =
      self->root != FNL_TREEMAP_ROOT
          ? get_node (self, find_ancestor (self, self->root, FNL_TREEMAP_ROOT))->name
          : NULL;
  guint n_pools = fnl_treemap_get (treemap, FNL_TREEMAP_ROOT)->n_children;
  guint root = FNL_TREEMAP_ROOT;

  self->treemap = fnl_treemap_ref (treemap);
  self->selected = FNL_TREEMAP_NO_NODE;

  for (guint node = n_pools; node > 0; node--)
    if (g_strcmp0 (get_node (self, node)->name, pool_name) == 0)
      root = node;

  gtk_widget_set_visible (GTK_WIDGET (self), n_pools > 0);
  zoom_to (self, root);
}

static void
draw_map (GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
  FnlTreemapView *self = data;
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (GTK_WIDGET (area), NULL);

  fnl_treemap_paint (self->treemap, self->cells,
                     adw_style_manager_get_dark (adw_style_manager_get_default ()), layout, cr);
}

static void
draw_outline (FnlTreemapView *self, cairo_t *cr, guint node, double line_width)
{
  const FnlTreemapCell *cell = NULL;

  /* If @node is too small to have a cell, outline its nearest ancestor that has one. */
  for (; node != FNL_TREEMAP_NO_NODE && cell == NULL; node = get_node (self, node)->parent)
    cell = fnl_treemap_cells_find_node (self->cells, node);

  if (cell == NULL)
    return;

  cairo_rectangle (cr, round (cell->rect.x) + line_width / 2, round (cell->rect.y) + line_width / 2,
                   MAX (1, round (cell->rect.width) - line_width - 1),
                   MAX (1, round (cell->rect.height) - line_width - 1));
  cairo_set_line_width (cr, line_width);
  cairo_stroke (cr);
}

static void
draw_outlines (GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
  FnlTreemapView *self = data;
  GdkRGBA color;

  gtk_style_context_get_color (gtk_widget_get_style_context (GTK_WIDGET (area)), &color);
  gdk_cairo_set_source_rgba (cr, &color);
  draw_outline (self, cr, self->hovered, 1);
  draw_outline (self, cr, self->selected, 2);
}

static void
on_motion (FnlTreemapView *self, double x, double y)
{
  const FnlTreemapCell *cell = fnl_treemap_cells_find_at (self->cells, x, y);
  guint hovered = cell != NULL ? cell->node : FNL_TREEMAP_NO_NODE;

  if (hovered != self->hovered)
    gtk_widget_queue_draw (GTK_WIDGET (self->outlines));
  self->hovered = hovered;
}

static void
on_leave (FnlTreemapView *self)
{
  on_motion (self, -1, -1);
}

static gboolean
on_query_tooltip (FnlTreemapView *self, int x, int y, gboolean from_keyboard, GtkTooltip *tooltip)
{
  const FnlTreemapCell *cell = fnl_treemap_cells_find_at (self->cells, x, y);
  g_autofree char *title = NULL;
  g_autofree char *markup = NULL;
  char text[FNL_NUMBER_TEXT_SIZE];
  const FnlTreemapNode *node;
  double size = 0;

  if (cell == NULL)
    return FALSE;

  node = get_node (self, cell->node);
  for (guint i = 0; i < cell->n_nodes; i++)
    size += node[i].size;

  title = cell->n_nodes == 1 ? fnl_name_dup_label (node->name)
                             : g_strdup_printf (g_dngettext (GETTEXT_PACKAGE, "%s small item",
                                                             "%s small items", cell->n_nodes),
                                                fnl_text_format_count (cell->n_nodes, text));
  markup = g_markup_printf_escaped ("<b>%s</b>\n%s · %s", title, fnl_text_format_bytes (size, text),
                                    get_node (self, node->parent)->name);
  gtk_tooltip_set_markup (tooltip, markup);

  return TRUE;
}

static void
on_pressed (FnlTreemapView *self, int n_presses, double x, double y, GtkGestureSingle *gesture)
{
  const FnlTreemapCell *found = fnl_treemap_cells_find_at (self->cells, x, y);
  FnlTreemapCell cell;

  gtk_widget_grab_focus (GTK_WIDGET (self->outlines));
  if (gtk_gesture_single_get_current_button (gesture) == GDK_BUTTON_SECONDARY)
    zoom_out (self);
  else if (found != NULL)
    {
      cell = *found;
      choose (self, cell.node);
      if (self->root == FNL_TREEMAP_ROOT)
        zoom_to (self, find_ancestor (self, cell.node, FNL_TREEMAP_ROOT));
      else if (cell.n_nodes > 1)
        zoom_to (self, get_node (self, cell.node)->parent);
    }
}

static gboolean
on_key_pressed (FnlTreemapView *self, guint key)
{
  const FnlTreemapNode *root = get_node (self, self->root);
  guint node = find_ancestor (self, self->selected, self->root);
  int step =
      key == GDK_KEY_Right || key == GDK_KEY_Down ? 1 : -(key == GDK_KEY_Left || key == GDK_KEY_Up);

  if (step != 0)
    choose (self, node == FNL_TREEMAP_NO_NODE ? root->first_child
                                              : CLAMP (node + step, root->first_child,
                                                       root->first_child + root->n_children - 1));
  else if (key == GDK_KEY_BackSpace || key == GDK_KEY_Escape)
    zoom_out (self);
  else if (key == GDK_KEY_Return && node != FNL_TREEMAP_NO_NODE
           && get_node (self, node)->n_children > 0)
    {
      zoom_to (self, node);
      choose (self, get_node (self, node)->first_child);
    }
  else
    return GDK_EVENT_PROPAGATE;

  return GDK_EVENT_STOP;
}

static void
fnl_treemap_view_finalize (GObject *object)
{
  FnlTreemapView *self = FNL_TREEMAP_VIEW (object);

  g_clear_pointer (&self->treemap, fnl_treemap_unref);
  g_array_unref (self->cells);

  G_OBJECT_CLASS (fnl_treemap_view_parent_class)->finalize (object);
}

static void
fnl_treemap_view_class_init (FnlTreemapViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = fnl_treemap_view_finalize;

  g_signal_new ("selected", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 2, G_TYPE_UINT, G_TYPE_UINT);

  gtk_widget_class_set_css_name (widget_class, "treemap");
  gtk_widget_class_set_template_from_resource (widget_class, FNL_UI_PATH "panels/treemap-view.ui");
  gtk_widget_class_bind_template_child (widget_class, FnlTreemapView, up_button);
  gtk_widget_class_bind_template_child (widget_class, FnlTreemapView, heading);
  gtk_widget_class_bind_template_child (widget_class, FnlTreemapView, map);
  gtk_widget_class_bind_template_child (widget_class, FnlTreemapView, outlines);
  gtk_widget_class_bind_template_callback (widget_class, lay_out);
  gtk_widget_class_bind_template_callback (widget_class, zoom_out);
  gtk_widget_class_bind_template_callback (widget_class, on_motion);
  gtk_widget_class_bind_template_callback (widget_class, on_leave);
  gtk_widget_class_bind_template_callback (widget_class, on_pressed);
  gtk_widget_class_bind_template_callback (widget_class, on_key_pressed);
  gtk_widget_class_bind_template_callback (widget_class, on_query_tooltip);
}

static void
fnl_treemap_view_init (FnlTreemapView *self)
{
  self->cells = g_array_new (FALSE, FALSE, sizeof (FnlTreemapCell));
  self->selected = self->hovered = FNL_TREEMAP_NO_NODE;

  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_drawing_area_set_draw_func (self->map, draw_map, self, NULL);
  gtk_drawing_area_set_draw_func (self->outlines, draw_outlines, self, NULL);
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark",
                           G_CALLBACK (gtk_widget_queue_draw), self->map, G_CONNECT_SWAPPED);
}
