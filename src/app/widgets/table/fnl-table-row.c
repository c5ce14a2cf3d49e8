/* One row of a table view, which draws the cells that are in view. */

#include "config.h"

#include "fnl-table-view-private.h"

#include <math.h>

#define ROW_PADDING 2
#define ICON_SIZE 16
#define SWATCH_SIZE 8

struct _FnlTableRow
{
  GtkWidget parent_instance;

  FnlTableView *view;
  GtkListItem *item;
  int measured_width;
};

G_DEFINE_FINAL_TYPE (FnlTableRow, fnl_table_row, GTK_TYPE_WIDGET)

/* Where to draw in a cell. `x` moves right as the expander, the icon and the text are placed. */
typedef struct
{
  GtkWidget *widget;
  GtkSnapshot *snapshot;
  GdkRGBA color;
  int x;
  int right;
  int height;
} Pen;

static guint
get_row (FnlTableRow *self)
{
  const GArray *rows = fnl_table_view_get_rows (self->view);
  guint position =
      self->item != NULL ? gtk_list_item_get_position (self->item) : GTK_INVALID_LIST_POSITION;

  return position < rows->len ? g_array_index (rows, guint, position) : FNL_TABLE_NO_ROW;
}

static int
get_scroll_offset (FnlTableRow *self)
{
  return gtk_adjustment_get_value (self->view->horizontal);
}

static gboolean
holds_tree (FnlTableRow *self, const FnlColumnIter *iter)
{
  return fnl_table_is_tree (fnl_table_view_get_table (self->view))
         && iter->index == (self->view->main_index != G_MAXUINT ? self->view->main_index : 0);
}

/* The x of @row's expander. The indent is capped, so that a deep row keeps room for its text. */
static int
get_indent (FnlTableRow *self, guint row, const FnlColumnPlace *place)
{
  int indent = fnl_table_get_depth (fnl_table_view_get_table (self->view), row) * FNL_TREE_INDENT;

  return place->x + 2 + MIN (indent, MAX (0, place->width - 7 * FNL_TREE_INDENT));
}

static void
draw_icon (Pen *pen, const char *name, const GdkRGBA *color)
{
  GtkIconTheme *theme = gtk_icon_theme_get_for_display (gtk_widget_get_display (pen->widget));
  g_autoptr (GtkIconPaintable) icon = gtk_icon_theme_lookup_icon (
      theme, name, NULL, ICON_SIZE, gtk_widget_get_scale_factor (pen->widget), GTK_TEXT_DIR_LTR, 0);

  gtk_snapshot_save (pen->snapshot);
  gtk_snapshot_translate (pen->snapshot,
                          &GRAPHENE_POINT_INIT (pen->x, (pen->height - ICON_SIZE) >> 1));
  gtk_symbolic_paintable_snapshot_symbolic (GTK_SYMBOLIC_PAINTABLE (icon), pen->snapshot, ICON_SIZE,
                                            ICON_SIZE, color, 1);
  gtk_snapshot_restore (pen->snapshot);
}

static void
fill_rounded (Pen *pen, const GdkRGBA *color, const graphene_rect_t *bounds)
{
  GskRoundedRect outline;

  gsk_rounded_rect_init_from_rect (&outline, bounds, MIN (2, bounds->size.width / 2));
  gtk_snapshot_push_rounded_clip (pen->snapshot, &outline);
  gtk_snapshot_append_color (pen->snapshot, color, bounds);
  gtk_snapshot_pop (pen->snapshot);
}

/* The heat tint and the bar are translucent, to keep text readable in light and dark themes. */
static void
draw_backdrop (Pen *pen, const FnlColumnPlace *place, const FnlCellStyle *style)
{
  if (style->heat > 0)
    {
      float heat = sqrt (MIN (style->heat, 1));
      GdkRGBA color = { 0.96f, 0.72f - 0.55f * heat, 0.12f, 0.08f + 0.42f * heat };

      gtk_snapshot_append_color (
          pen->snapshot, &color,
          &GRAPHENE_RECT_INIT (place->x, 0, place->width - 1, pen->height - 1));
    }

  if (style->bar > 0)
    {
      GdkRGBA color =
          style->bar_color.alpha > 0 ? style->bar_color : (GdkRGBA){ 0.21f, 0.52f, 0.89f, 0.25f };

      fill_rounded (pen, &color,
                    &GRAPHENE_RECT_INIT (place->x + 2, 2,
                                         ceil ((place->width - 4) * MIN (style->bar, 1)),
                                         pen->height - 4));
    }
}

static void
draw_mark (Pen *pen, const FnlCellStyle *style)
{
  if (style->icon_name != NULL)
    {
      draw_icon (pen, style->icon_name, style->swatch.alpha > 0 ? &style->swatch : &pen->color);
      pen->x += ICON_SIZE + 4;
    }
  else if (style->swatch.alpha > 0)
    {
      fill_rounded (
          pen, &style->swatch,
          &GRAPHENE_RECT_INIT (pen->x, (pen->height - SWATCH_SIZE) >> 1, SWATCH_SIZE, SWATCH_SIZE));
      pen->x += SWATCH_SIZE + FNL_CELL_PADDING;
    }
}

/* Draws a cell's @text. Returns the number of pixels by which a figure did not fit, or 0. */
static int
draw_text (Pen *pen, const char *text, gboolean is_figure, FnlCellFlags flags)
{
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (pen->widget, text);
  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();
  GdkRGBA color = pen->color;
  int width, height;

  pango_attr_list_insert (attributes, pango_attr_font_features_new ("tnum"));
  if (flags & FNL_CELL_BOLD)
    pango_attr_list_insert (attributes, pango_attr_weight_new (PANGO_WEIGHT_BOLD));
  if (flags & FNL_CELL_DIM)
    color.alpha *= 0.6f;

  pango_layout_set_attributes (layout, attributes);
  pango_layout_set_width (layout, MAX (1, pen->right - pen->x) * PANGO_SCALE);

  /* Text without spaces is ellipsized in the middle, since names such as "Class::Method" often
   * differ only at their ends. */
  pango_layout_set_ellipsize (layout, is_figure || strchr (text, ' ') != NULL
                                          ? PANGO_ELLIPSIZE_END
                                          : PANGO_ELLIPSIZE_MIDDLE);
  pango_layout_set_alignment (layout, is_figure ? PANGO_ALIGN_RIGHT : PANGO_ALIGN_LEFT);
  pango_layout_get_pixel_size (layout, NULL, &height);

  gtk_snapshot_translate (pen->snapshot,
                          &GRAPHENE_POINT_INIT (pen->x, (pen->height - height) >> 1));
  gtk_snapshot_append_layout (pen->snapshot, layout, &color);
  if (!is_figure || !pango_layout_is_ellipsized (layout))
    return 0;

  pango_layout_set_width (layout, -1);
  pango_layout_get_pixel_size (layout, &width, NULL);

  return width - (pen->right - pen->x);
}

/* A cell's text, truncated if very long, because laying out a megabyte would stall the window. */
static char *
dup_short_text (const FnlTable *table, guint row, guint column)
{
  const gsize max_size = 1000;
  char *text = fnl_table_dup_cell_text (table, row, column);

  if (strlen (text) > max_size)
    *g_utf8_find_prev_char (text, text + max_size) = '\0';

  return text;
}

static void
draw_cell (FnlTableRow *self, Pen pen, guint row, const FnlColumnIter *iter, GString *spoken)
{
  const FnlTableOrder *order = fnl_table_model_get_order (self->view->model);
  const FnlColumn *column = fnl_table_get_column (order->table, iter->column);
  const FnlColumnPlace *place = &iter->place;
  g_autofree char *text = NULL;
  FnlCellStyle style = { 0 };
  int lack;

  if (self->view->style_func != NULL)
    self->view->style_func (order->table, row, iter->column, &style, self->view->style_data);

  text = style.text[0] != '\0' ? g_strdup (style.text)
                               : dup_short_text (order->table, row, iter->column);
  g_string_append_printf (spoken, "%s: %s. ", column->title, text);

  pen.x = place->x + FNL_CELL_PADDING;
  pen.right = place->x + place->width - FNL_CELL_PADDING;
  gtk_snapshot_push_clip (
      pen.snapshot,
      &GRAPHENE_RECT_INIT (place->clip_x, 0, place->x + place->width - place->clip_x, pen.height));
  draw_backdrop (&pen, place, &style);

  if (holds_tree (self, iter))
    {
      pen.x = get_indent (self, row, place);
      if (order->branches[row] != FNL_BRANCH_LEAF)
        draw_icon (&pen,
                   order->branches[row] == FNL_BRANCH_EXPANDED ? "pan-down-symbolic"
                                                               : "pan-end-symbolic",
                   &pen.color);
      pen.x += ICON_SIZE + 2;
    }

  draw_mark (&pen, &style);
  lack = draw_text (&pen, text, column->type != FNL_COLUMN_TEXT, style.flags);
  if (lack > 0)
    fnl_table_view_widen_column (self->view, column->key, place->width + lack);
  gtk_snapshot_pop (pen.snapshot);
}

static void
fnl_table_row_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  FnlTableRow *self = FNL_TABLE_ROW (widget);
  Pen pen = { .widget = widget, .snapshot = snapshot, .height = gtk_widget_get_height (widget) };
  g_autoptr (GString) spoken = g_string_new (NULL);
  guint row = get_row (self);
  FnlColumnIter iter;

  if (row == FNL_TABLE_NO_ROW)
    return;

  gtk_style_context_get_color (gtk_widget_get_style_context (widget), &pen.color);
  gtk_snapshot_translate (snapshot, &GRAPHENE_POINT_INIT (get_scroll_offset (self), 0));

  fnl_column_iter_init (&iter, self->view);
  while (fnl_column_iter_next (&iter))
    draw_cell (self, pen, row, &iter, spoken);

  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LABEL, spoken->str,
                                  -1);
}

static void
fnl_table_row_measure (GtkWidget *widget,
                       GtkOrientation orientation,
                       int for_size,
                       int *minimum,
                       int *natural,
                       int *minimum_baseline,
                       int *natural_baseline)
{
  FnlTableRow *self = FNL_TABLE_ROW (widget);

  if (orientation == GTK_ORIENTATION_HORIZONTAL)
    *minimum = self->measured_width = self->view->total_width;
  else
    *minimum = MAX (ICON_SIZE, self->view->line_height) + 2 * ROW_PADDING;

  *natural = *minimum;
}

static gboolean
fnl_table_row_query_tooltip (GtkWidget *widget,
                             int x,
                             int y,
                             gboolean from_keyboard,
                             GtkTooltip *tooltip)
{
  FnlTableRow *self = FNL_TABLE_ROW (widget);
  g_autoptr (PangoLayout) layout = NULL;
  g_autofree char *text = NULL;
  guint row = get_row (self);
  FnlColumnIter iter;
  int width;

  if (row == FNL_TABLE_NO_ROW
      || !fnl_column_iter_find (&iter, self->view, x - get_scroll_offset (self)))
    return FALSE;

  text = dup_short_text (fnl_table_view_get_table (self->view), row, iter.column);
  layout = gtk_widget_create_pango_layout (widget, text);
  pango_layout_get_pixel_size (layout, &width, NULL);
  if (iter.index == self->view->main_index)
    width += 2 * ICON_SIZE
             + (holds_tree (self, &iter) ? get_indent (self, row, &iter.place) - iter.place.x : 0);

  gtk_tooltip_set_text (tooltip, text);

  return width > iter.place.width - 2 * FNL_CELL_PADDING;
}

static gboolean
is_on_expander (FnlTableRow *self, guint row, double x)
{
  FnlColumnIter iter;

  return fnl_column_iter_find (&iter, self->view, x) && holds_tree (self, &iter)
         && x < get_indent (self, row, &iter.place) + ICON_SIZE
         && fnl_table_model_get_order (self->view->model)->branches[row] != FNL_BRANCH_LEAF;
}

static gboolean
is_on_icon (FnlTableRow *self, guint row, double x)
{
  FnlCellStyle style = { 0 };
  FnlColumnIter iter;

  if (!fnl_column_iter_find (&iter, self->view, x))
    return FALSE;

  self->view->style_func (fnl_table_view_get_table (self->view), row, iter.column, &style,
                          self->view->style_data);
  x -= holds_tree (self, &iter) ? get_indent (self, row, &iter.place) + ICON_SIZE : iter.place.x;

  return style.icon_name != NULL && x >= 0 && x < ICON_SIZE + FNL_CELL_PADDING;
}

static void
on_pressed (FnlTableRow *self, int n_presses, double x, double y, GtkGesture *gesture)
{
  GdkEvent *event = gtk_event_controller_get_current_event (GTK_EVENT_CONTROLLER (gesture));
  guint row = get_row (self);

  if (row == FNL_TABLE_NO_ROW)
    return;

  if (gdk_event_triggers_context_menu (event))
    {
      if (!gtk_list_item_get_selected (self->item))
        gtk_widget_activate_action (GTK_WIDGET (self), "listitem.select", "(bb)", FALSE, FALSE);

      gtk_gesture_set_state (gesture, GTK_EVENT_SEQUENCE_CLAIMED);
      fnl_table_view_show_menu (self->view, GTK_WIDGET (self), x, y);
    }
  else if (is_on_expander (self, row, x - get_scroll_offset (self)))
    {
      gtk_gesture_set_state (gesture, GTK_EVENT_SEQUENCE_CLAIMED);
      fnl_table_view_toggle_branch (self->view, row);
    }
  else if (self->view->icons_activate && is_on_icon (self, row, x - get_scroll_offset (self)))
    {
      gtk_gesture_set_state (gesture, GTK_EVENT_SEQUENCE_CLAIMED);
      g_signal_emit_by_name (self->view, "row-activated", row);
    }
}

static void
fnl_table_row_class_init (FnlTableRowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  widget_class->measure = fnl_table_row_measure;
  widget_class->snapshot = fnl_table_row_snapshot;
  widget_class->query_tooltip = fnl_table_row_query_tooltip;

  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_LABEL);
}

static void
fnl_table_row_init (FnlTableRow *self)
{
  GtkGesture *click = gtk_gesture_click_new ();

  gtk_gesture_single_set_button (GTK_GESTURE_SINGLE (click), 0);
  g_signal_connect_swapped (click, "pressed", G_CALLBACK (on_pressed), self);
  gtk_widget_add_controller (GTK_WIDGET (self), GTK_EVENT_CONTROLLER (click));
  gtk_widget_set_has_tooltip (GTK_WIDGET (self), TRUE);
}

void
fnl_table_view_set_up_item (FnlTableView *view, GtkListItem *item)
{
  FnlTableRow *row = g_object_new (FNL_TYPE_TABLE_ROW, NULL);

  row->view = view;
  row->item = item;
  gtk_list_item_set_child (item, GTK_WIDGET (row));
  g_signal_connect_object (item, "notify::position", G_CALLBACK (gtk_widget_queue_draw), row,
                           G_CONNECT_SWAPPED);
}

/* The row widget after @previous, or the first if that is NULL. GtkListView wraps each row in a
 * widget of its own, so this steps through the wrappers. */
static FnlTableRow *
get_next_row_widget (FnlTableView *view, FnlTableRow *previous)
{
  GtkWidget *wrapper =
      previous != NULL ? gtk_widget_get_next_sibling (gtk_widget_get_parent (GTK_WIDGET (previous)))
                       : gtk_widget_get_first_child (GTK_WIDGET (view->list));

  while (wrapper != NULL && gtk_widget_get_first_child (wrapper) == NULL)
    wrapper = gtk_widget_get_next_sibling (wrapper);

  return wrapper != NULL ? FNL_TABLE_ROW (gtk_widget_get_first_child (wrapper)) : NULL;
}

GtkWidget *
fnl_table_view_find_row_widget (FnlTableView *self, guint row)
{
  FnlTableRow *widget = get_next_row_widget (self, NULL);

  while (widget != NULL && get_row (widget) != row)
    widget = get_next_row_widget (self, widget);

  return GTK_WIDGET (widget);
}

void
fnl_table_view_redraw (FnlTableView *self)
{
  gtk_widget_queue_draw (self->header);

  for (FnlTableRow *row = get_next_row_widget (self, NULL); row != NULL;
       row = get_next_row_widget (self, row))
    {
      if (row->measured_width != self->total_width)
        gtk_widget_queue_resize (GTK_WIDGET (row));
      else
        gtk_widget_queue_draw (GTK_WIDGET (row));
    }
}
