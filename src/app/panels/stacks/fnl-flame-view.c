#include "config.h"

#include "fnl-flame-view.h"

#include <glib/gi18n-lib.h>

#include "fnl-basics.h"
#include "fnl-placeholder.h"
#include "fnl-text.h"
#include "timeline/fnl-painting.h"
#include "widgets/fnl-gtk-basics.h"

#define ROWS_PER_WHEEL_STEP 3

struct _FnlFlameView
{
  GtkWidget parent_instance;

  const FnlScene *scene;
  FnlStackTree *tree;
  FnlFlameGraph graph;
  GArray *boxes; /* FnlFlameBox */
  guint8 *matches;
  GtkAdjustment *adjustment;
  gboolean scrolls_to_selection; /* scroll to the selected node as soon as the widget has a size */
};

G_DEFINE_FINAL_TYPE (FnlFlameView, fnl_flame_view, GTK_TYPE_WIDGET)

static int
get_scroll (FnlFlameView *self)
{
  return (int) gtk_adjustment_get_value (self->adjustment);
}

static const FnlFlameBox *
find_box (FnlFlameView *self, guint node)
{
  FNL_ARRAY_FOREACH (const FnlFlameBox, box, self->boxes)
    if (box->node == node && node != FNL_STACK_NONE)
      return box;

  return NULL;
}

static void
lay_out (FnlFlameView *self)
{
  int page = gtk_widget_get_height (GTK_WIDGET (self));
  const FnlFlameBox *selected;
  int height = 0;

  self->graph.width = gtk_widget_get_width (GTK_WIDGET (self));
  self->graph.row_height =
      self->scene != NULL ? self->scene->full_row_height : FNL_FLAME_ROW_HEIGHT;
  g_clear_pointer (&self->boxes, g_array_unref);
  self->boxes = self->tree != NULL ? fnl_flame_graph_lay_out (&self->graph, &height)
                                   : g_array_new (FALSE, FALSE, sizeof (FnlFlameBox));
  gtk_adjustment_configure (self->adjustment, get_scroll (self), 0, MAX (height, page),
                            self->graph.row_height, page, page);

  if (self->scrolls_to_selection && page > 0
      && (selected = find_box (self, self->graph.selected)) != NULL)
    gtk_adjustment_clamp_page (self->adjustment, selected->rect.y,
                               selected->rect.y + selected->rect.height);
  self->scrolls_to_selection &= page == 0;
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static char *
dup_description (FnlFlameView *self, guint index)
{
  const FnlStackTree *tree = self->tree;
  const FnlStackNode *node = &tree->nodes[index];
  const FnlLocation *function =
      index != FNL_STACK_ROOT ? fnl_stack_tree_get_function (tree, index) : NULL;
  g_autofree char *name = fnl_name_dup_label (fnl_stack_tree_get_name (tree, index));
  double width = (double) fnl_stack_tree_get_width (tree, index);
  GString *text = g_string_new (name);
  char number[MAX (FNL_TIME_TEXT_SIZE, FNL_NUMBER_TEXT_SIZE)];

  g_string_append_printf (text, "\n%s: %.1f%%", _ ("Share"),
                          100 * width
                              / (double) MAX (fnl_stack_tree_get_width (tree, FNL_STACK_ROOT), 1));
  g_string_append_printf (text, "\n%s: %s", _ ("Inclusive"),
                          fnl_time_format ((double) node->inclusive, number));
  if (index != FNL_STACK_ROOT)
    {
      g_string_append_printf (text, "\n%s: %s", _ ("Exclusive"),
                              fnl_time_format ((double) node->exclusive, number));
      g_string_append_printf (text, "\n%s: %s",
                              tree->is_sampled ? _ ("Stack samples") : _ ("Count"),
                              fnl_text_format_count (node->count, number));
    }
  if (function != NULL && function->module != NULL)
    g_string_append_printf (text, "\n%s: %s", _ ("Module"), function->module);
  if (tree->baseline != NULL)
    g_string_append_printf (text, "\n%s: %s", _ ("Baseline"),
                            fnl_time_format (tree->baseline[index], number));

  return g_string_free (text, FALSE);
}

void
fnl_flame_view_select (FnlFlameView *self, guint node)
{
  g_autofree char *description = dup_description (self, node);

  self->graph.selected = node;
  self->scrolls_to_selection = TRUE;
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                  description, -1);
  lay_out (self);
}

static void
choose (FnlFlameView *self, guint node)
{
  fnl_flame_view_select (self, node);
  g_signal_emit_by_name (self, "selected", node);
}

static void
zoom_to (FnlFlameView *self, guint node)
{
  self->graph.zoomed = node;
  self->scrolls_to_selection = TRUE;
  lay_out (self);
  g_signal_emit_by_name (self, "zoomed");
}

void
fnl_flame_view_set_tree (FnlFlameView *self, FnlStackTree *tree)
{
  g_autoptr (FnlStackTree) old = self->tree;
  gboolean is_alike = old != NULL && tree != NULL && old->is_inverted == tree->is_inverted
                      && old->is_sampled == tree->is_sampled;

  self->graph.tree = self->tree = tree != NULL ? fnl_stack_tree_ref (tree) : NULL;
  self->graph.zoomed =
      is_alike ? fnl_stack_tree_find_same (tree, old, self->graph.zoomed) : FNL_STACK_ROOT;
  self->graph.selected = is_alike && self->graph.selected != FNL_STACK_NONE
                             ? fnl_stack_tree_find_same (tree, old, self->graph.selected)
                             : FNL_STACK_NONE;
  g_clear_pointer (&self->matches, g_free);
  lay_out (self);
}

double
fnl_flame_view_search (FnlFlameView *self, const char *text)
{
  g_autoptr (FnlFilter) filter = fnl_filter_new (text);
  double share = 1;

  g_free (self->matches);
  self->matches = filter != NULL && self->tree != NULL
                      ? fnl_stack_tree_search (self->tree, filter, &share)
                      : NULL;
  gtk_widget_queue_draw (GTK_WIDGET (self));

  return share;
}

void
fnl_flame_view_set_scene (FnlFlameView *self, const FnlScene *scene)
{
  self->scene = scene;
}

GtkAdjustment *
fnl_flame_view_get_adjustment (FnlFlameView *self)
{
  return self->adjustment;
}

FnlStackTree *
fnl_flame_view_get_tree (FnlFlameView *self)
{
  return self->tree;
}

guint
fnl_flame_view_get_selected (FnlFlameView *self)
{
  return self->graph.selected;
}

guint
fnl_flame_view_get_zoomed (FnlFlameView *self)
{
  return self->graph.zoomed;
}

gboolean
fnl_flame_view_get_bounds (FnlFlameView *self, guint node, FnlRect *bounds)
{
  const FnlFlameBox *box = find_box (self, node);

  if (box != NULL)
    *bounds = (FnlRect){ box->rect.x, box->rect.y - get_scroll (self), box->rect.width,
                         box->rect.height };

  return box != NULL;
}

static const FnlFlameBox *
find_box_at (FnlFlameView *self, double x, double y)
{
  FNL_ARRAY_FOREACH (const FnlFlameBox, box, self->boxes)
    if (x >= box->rect.x && x < box->rect.x + box->rect.width
        && y + get_scroll (self) >= box->rect.y
        && y + get_scroll (self) < box->rect.y + box->rect.height)
      return box;

  return NULL;
}

static void
on_pressed (FnlFlameView *self, int n_presses, double x, double y)
{
  const FnlFlameBox *box = find_box_at (self, x, y);
  guint node = box != NULL ? box->node : FNL_STACK_NONE;

  gtk_widget_grab_focus (GTK_WIDGET (self));
  if (node == FNL_STACK_NONE)
    return;

  if (n_presses == 1)
    choose (self, node);

  /* A double click zooms in, and a click on an ancestor zooms out. Nodes are stored level by level,
   * so a visible node with a lower index than the zoomed one is its ancestor. */
  if (n_presses == 2 || node < self->graph.zoomed)
    zoom_to (self, node);
}

/* The node beside the selected one in its row: to the left if @step is -1, to the right if it is 1.
 * FNL_STACK_NONE if there is none. */
static guint
find_neighbour (FnlFlameView *self, int step)
{
  const FnlFlameBox *from = find_box (self, self->graph.selected);
  const FnlFlameBox *boxes = (const FnlFlameBox *) self->boxes->data;

  for (gssize i = from != NULL ? from - boxes + step : -1;
       i >= 0 && i < self->boxes->len && boxes[i].rect.y == from->rect.y; i += step)
    if (boxes[i].node != FNL_STACK_NONE)
      return boxes[i].node;

  return FNL_STACK_NONE;
}

static guint
find_widest_child (FnlFlameView *self, guint parent)
{
  FNL_ARRAY_FOREACH (const FnlFlameBox, box, self->boxes)
    if (box->node != FNL_STACK_NONE && self->tree->nodes[box->node].parent == parent)
      return box->node;

  return FNL_STACK_NONE;
}

static gboolean
on_key_pressed (FnlFlameView *self, guint key, guint code, GdkModifierType modifiers)
{
  guint selected =
      self->graph.selected != FNL_STACK_NONE ? self->graph.selected : self->graph.zoomed;
  guint next = FNL_STACK_NONE;

  if (self->tree == NULL || (modifiers & gtk_accelerator_get_default_mod_mask ()) != 0)
    return GDK_EVENT_PROPAGATE;

  if (key == GDK_KEY_Left || key == GDK_KEY_Right)
    next = find_neighbour (self, key == GDK_KEY_Left ? -1 : 1);
  else if (key == GDK_KEY_Up)
    next = self->tree->nodes[selected].parent;
  else if (key == GDK_KEY_Down)
    next = find_widest_child (self, selected);
  else if (key == GDK_KEY_Return || key == GDK_KEY_KP_Enter)
    zoom_to (self, selected);
  else if (self->graph.zoomed != FNL_STACK_ROOT
           && (key == GDK_KEY_BackSpace || key == GDK_KEY_Escape))
    zoom_to (self,
             key == GDK_KEY_Escape ? FNL_STACK_ROOT : self->tree->nodes[self->graph.zoomed].parent);
  else
    return GDK_EVENT_PROPAGATE;

  if (next != FNL_STACK_NONE)
    choose (self, next);

  return GDK_EVENT_STOP;
}

static gboolean
on_scroll (FnlFlameView *self, double dx, double dy, GtkEventControllerScroll *controller)
{
  gboolean is_wheel = gtk_event_controller_scroll_get_unit (controller) == GDK_SCROLL_UNIT_WHEEL;

  gtk_adjustment_set_value (
      self->adjustment, gtk_adjustment_get_value (self->adjustment)
                            + dy * (is_wheel ? ROWS_PER_WHEEL_STEP * self->graph.row_height : 1));

  return GDK_EVENT_STOP;
}

static gboolean
fnl_flame_view_query_tooltip (GtkWidget *widget,
                              int x,
                              int y,
                              gboolean from_keyboard,
                              GtkTooltip *tooltip)
{
  FnlFlameView *self = FNL_FLAME_VIEW (widget);
  const FnlFlameBox *box = from_keyboard ? NULL : find_box_at (self, x, y);
  g_autofree char *text =
      box != NULL && box->node != FNL_STACK_NONE ? dup_description (self, box->node) : NULL;

  gtk_tooltip_set_text (tooltip,
                        text ?: _ ("Calls that are too narrow to show. Zoom in to see them."));

  return box != NULL;
}

static void
paint (gconstpointer data, cairo_t *cr, int top)
{
  FnlFlameView *self = (FnlFlameView *) data;
  int height = gtk_widget_get_height (GTK_WIDGET (self));
  int scale = fnl_canvas_get_scale (cr);
  FnlCanvas canvas;

  fnl_canvas_begin (&canvas, cr, (FnlRect){ 0, top, self->graph.width, height },
                    fnl_scene_get_fonts (self->scene, scale), scale, FALSE);
  fnl_flame_graph_paint (&self->graph, self->boxes, &canvas, get_scroll (self), height);
  fnl_canvas_end (&canvas);
}

static void
fnl_flame_view_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  FnlFlameView *self = FNL_FLAME_VIEW (widget);
  FnlPainting painting = { 0 };

  if (self->tree == NULL || self->scene->session == NULL)
    return;

  self->graph.theme = self->scene->theme;
  self->graph.waits = fnl_scene_get_wait_names (self->scene);
  self->graph.matches = self->matches;
  fnl_snapshot_append_painting (snapshot, widget, &painting, paint, self);
  fnl_painting_clear (&painting);
}

static void
fnl_flame_view_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  lay_out (FNL_FLAME_VIEW (widget));
}

static void
fnl_flame_view_finalize (GObject *object)
{
  FnlFlameView *self = FNL_FLAME_VIEW (object);

  g_clear_pointer (&self->tree, fnl_stack_tree_unref);
  g_array_unref (self->boxes);
  g_object_unref (self->adjustment);
  g_free (self->matches);

  G_OBJECT_CLASS (fnl_flame_view_parent_class)->finalize (object);
}

static void
fnl_flame_view_class_init (FnlFlameViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = fnl_flame_view_finalize;
  widget_class->snapshot = fnl_flame_view_snapshot;
  widget_class->size_allocate = fnl_flame_view_size_allocate;
  widget_class->query_tooltip = fnl_flame_view_query_tooltip;

  g_signal_new ("selected", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 1, G_TYPE_UINT);
  g_signal_new ("zoomed", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 0);

  gtk_widget_class_set_css_name (widget_class, "flamegraph");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_IMG);
}

static void
fnl_flame_view_init (FnlFlameView *self)
{
  self->graph.selected = FNL_STACK_NONE;
  self->boxes = g_array_new (FALSE, FALSE, sizeof (FnlFlameBox));
  self->adjustment = g_object_ref_sink (gtk_adjustment_new (0, 0, 0, 0, 0, 0));
  g_signal_connect_object (self->adjustment, "value-changed", G_CALLBACK (gtk_widget_queue_draw),
                           self, G_CONNECT_SWAPPED);

  gtk_widget_set_focusable (GTK_WIDGET (self), TRUE);
  gtk_widget_set_has_tooltip (GTK_WIDGET (self), TRUE);
  fnl_widget_add_handler (self, gtk_gesture_click_new (), "pressed", G_CALLBACK (on_pressed));
  fnl_widget_add_handler (self, gtk_event_controller_key_new (), "key-pressed",
                          G_CALLBACK (on_key_pressed));
  fnl_widget_add_handler (self,
                          gtk_event_controller_scroll_new (GTK_EVENT_CONTROLLER_SCROLL_VERTICAL),
                          "scroll", G_CALLBACK (on_scroll));
}
