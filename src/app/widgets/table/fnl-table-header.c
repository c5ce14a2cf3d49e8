/* The headings of a table view. A click sorts and a drag at an edge resizes; from the keyboard,
 * Left and Right choose a column, Enter sorts, and Shift with those arrows resizes. */

#include "config.h"

#include "fnl-table-view-private.h"
#include "widgets/fnl-gtk-basics.h"

#define GRIP_WIDTH 4
#define RESIZE_STEP 16
#define NO_COLUMN G_MAXUINT

struct _FnlTableHeader
{
  GtkWidget parent_instance;

  guint cursor_index;
  guint dragged_index;
  int dragged_width;
};

G_DEFINE_FINAL_TYPE (FnlTableHeader, fnl_table_header, GTK_TYPE_WIDGET)

static FnlTableView *
get_view (gpointer header)
{
  return FNL_TABLE_VIEW (gtk_widget_get_parent (header));
}

static const FnlColumn *
get_column (FnlTableView *view, guint index)
{
  return fnl_table_get_column (fnl_table_view_get_table (view),
                               g_array_index (view->shown, FnlShownColumn, index).column);
}

PangoLayout *
fnl_table_header_create_layout (GtkWidget *header, const FnlColumn *column, int width)
{
  PangoLayout *layout = gtk_widget_create_pango_layout (header, column->title);

  pango_layout_set_width (layout,
                          width < 0 ? -1 : MAX (1, width - 2 * FNL_CELL_PADDING) * PANGO_SCALE);
  pango_layout_set_height (layout, -2);
  pango_layout_set_ellipsize (layout, PANGO_ELLIPSIZE_END);
  pango_layout_set_alignment (layout, column->type == FNL_COLUMN_TEXT ? PANGO_ALIGN_LEFT
                                                                      : PANGO_ALIGN_RIGHT);

  return layout;
}

static void
draw_sort_arrow (GtkSnapshot *snapshot, const GdkRGBA *color, float x, float y, gboolean descending)
{
  for (int i = 0; i < 4; i++)
    gtk_snapshot_append_color (
        snapshot, color,
        &GRAPHENE_RECT_INIT (x - 4 + i, descending ? y + i : y + 3 - i, 8 - 2 * i, 1));
}

static void
draw_heading (FnlTableHeader *self, GtkSnapshot *snapshot, const FnlColumnIter *iter)
{
  GtkWidget *widget = GTK_WIDGET (self);
  FnlTableView *view = get_view (self);
  const FnlColumn *column = get_column (view, iter->index);
  g_autoptr (PangoLayout) layout =
      fnl_table_header_create_layout (widget, column, iter->place.width);
  gboolean is_sorted = g_strcmp0 (view->sort_key, column->key) == 0;
  int height = gtk_widget_get_height (widget);
  int x = iter->place.x;
  PangoRectangle text;
  GdkRGBA color, faint;

  if (iter->index == view->main_index && view->main_title != NULL)
    pango_layout_set_text (layout, view->main_title, -1);

  gtk_style_context_get_color (gtk_widget_get_style_context (widget), &color);
  faint = (GdkRGBA){ color.red, color.green, color.blue, 0.12f };
  color.alpha *= is_sorted ? 1 : 0.65f;
  pango_layout_get_pixel_extents (layout, NULL, &text);

  gtk_snapshot_push_clip (snapshot,
                          &GRAPHENE_RECT_INIT (iter->place.clip_x, 0,
                                               x + iter->place.width - iter->place.clip_x, height));

  if (iter->index == self->cursor_index && gtk_widget_has_visible_focus (widget))
    gtk_snapshot_append_color (snapshot, &faint,
                               &GRAPHENE_RECT_INIT (x, 0, iter->place.width, height));

  gtk_snapshot_append_color (snapshot, &faint,
                             &GRAPHENE_RECT_INIT (x + iter->place.width - 1, FNL_CELL_PADDING, 1,
                                                  height - 2 * FNL_CELL_PADDING));
  if (is_sorted)
    draw_sort_arrow (snapshot, &color, x + FNL_CELL_PADDING + text.x + (text.width >> 1),
                     height - 5, view->descending);

  gtk_snapshot_translate (snapshot, &GRAPHENE_POINT_INIT (x + FNL_CELL_PADDING,
                                                          height - FNL_CELL_PADDING - text.height));
  gtk_snapshot_append_layout (snapshot, layout, &color);
  gtk_snapshot_pop (snapshot);
}

static void
fnl_table_header_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  FnlColumnIter iter;

  fnl_column_iter_init (&iter, get_view (widget));
  while (fnl_column_iter_next (&iter))
    draw_heading (FNL_TABLE_HEADER (widget), snapshot, &iter);
}

/* Steps to the next sort order of a column: its natural direction, the opposite, then unsorted. */
static void
cycle_sort (FnlTableView *view, guint index)
{
  const FnlColumn *column = get_column (view, index);
  gboolean descends_first = column->type != FNL_COLUMN_TEXT && column->type != FNL_COLUMN_MOMENT
                            && column->type != FNL_COLUMN_ID && column->type != FNL_COLUMN_FRAME;

  if (g_strcmp0 (view->sort_key, column->key) != 0)
    fnl_table_view_set_sort (view, column->key, descends_first);
  else
    fnl_table_view_set_sort (view, view->descending == descends_first ? column->key : NULL,
                             !descends_first);
}

/* The column whose right edge is at @x. */
static guint
find_grip (FnlTableView *view, double x)
{
  FnlColumnIter iter;

  if (fnl_column_iter_find (&iter, view, x - GRIP_WIDTH)
      && x + GRIP_WIDTH >= iter.place.x + iter.place.width)
    return iter.index;

  return NO_COLUMN;
}

static void
on_motion (GtkWidget *widget, double x, double y)
{
  gtk_widget_set_cursor_from_name (
      widget, find_grip (get_view (widget), x) != NO_COLUMN ? "col-resize" : NULL);
}

static void
on_drag_begin (FnlTableHeader *self, double x, double y)
{
  self->dragged_index = find_grip (get_view (self), x);
  if (self->dragged_index != NO_COLUMN)
    self->dragged_width = fnl_table_view_get_column_width (get_view (self), self->dragged_index);
}

static void
on_drag_update (FnlTableHeader *self, double offset_x, double offset_y)
{
  if (self->dragged_index < get_view (self)->shown->len)
    fnl_table_view_resize_column (get_view (self), self->dragged_index,
                                  self->dragged_width + offset_x);
}

static void
on_drag_end (FnlTableHeader *self, double offset_x, double offset_y, GtkGestureDrag *drag)
{
  FnlColumnIter iter;
  double x;

  gtk_gesture_drag_get_start_point (drag, &x, NULL);
  if (self->dragged_index == NO_COLUMN
      && !gtk_drag_check_threshold (GTK_WIDGET (self), 0, 0, offset_x, offset_y)
      && fnl_column_iter_find (&iter, get_view (self), x))
    cycle_sort (get_view (self), iter.index);
}

static gboolean
on_key_pressed (FnlTableHeader *self, guint key, guint code, GdkModifierType modifiers)
{
  FnlTableView *view = get_view (self);
  int step = key == GDK_KEY_Left ? -1 : key == GDK_KEY_Right;
  int last = (int) view->shown->len - 1;

  if (last < 0)
    return GDK_EVENT_PROPAGATE;

  self->cursor_index = MIN ((int) self->cursor_index, last);

  if (key == GDK_KEY_Return || key == GDK_KEY_KP_Enter || key == GDK_KEY_space)
    cycle_sort (view, self->cursor_index);
  else if (step == 0)
    return GDK_EVENT_PROPAGATE;
  else if (modifiers & GDK_SHIFT_MASK)
    fnl_table_view_resize_column (view, self->cursor_index,
                                  fnl_table_view_get_column_width (view, self->cursor_index)
                                      + step * RESIZE_STEP);
  else
    self->cursor_index = CLAMP ((int) self->cursor_index + step, 0, last);

  fnl_table_view_scroll_to_column (view, self->cursor_index);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  get_column (view, self->cursor_index)->title, -1);
  gtk_widget_queue_draw (GTK_WIDGET (self));

  return GDK_EVENT_STOP;
}

static gboolean
fnl_table_header_query_tooltip (GtkWidget *widget,
                                int x,
                                int y,
                                gboolean from_keyboard,
                                GtkTooltip *tooltip)
{
  g_autoptr (PangoLayout) layout = NULL;
  FnlColumnIter iter;

  if (!fnl_column_iter_find (&iter, get_view (widget), x))
    return FALSE;

  layout = fnl_table_header_create_layout (widget, get_column (get_view (widget), iter.index),
                                           iter.place.width);
  gtk_tooltip_set_text (tooltip, pango_layout_get_text (layout));

  return pango_layout_is_ellipsized (layout);
}

static void
fnl_table_header_class_init (FnlTableHeaderClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  widget_class->snapshot = fnl_table_header_snapshot;
  widget_class->query_tooltip = fnl_table_header_query_tooltip;

  gtk_widget_class_set_css_name (widget_class, "tableheader");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_COLUMN_HEADER);
}

static void
fnl_table_header_init (FnlTableHeader *self)
{
  GtkWidget *widget = GTK_WIDGET (self);
  GtkEventController *drag = GTK_EVENT_CONTROLLER (gtk_gesture_drag_new ());

  fnl_widget_add_handler (self, gtk_event_controller_motion_new (), "motion",
                          G_CALLBACK (on_motion));
  fnl_widget_add_handler (self, gtk_event_controller_key_new (), "key-pressed",
                          G_CALLBACK (on_key_pressed));
  g_signal_connect_swapped (drag, "drag-begin", G_CALLBACK (on_drag_begin), self);
  g_signal_connect_swapped (drag, "drag-update", G_CALLBACK (on_drag_update), self);
  g_signal_connect_swapped (drag, "drag-end", G_CALLBACK (on_drag_end), self);
  g_signal_connect (self, "state-flags-changed", G_CALLBACK (gtk_widget_queue_draw), NULL);

  gtk_widget_add_controller (widget, drag);
  gtk_widget_set_focusable (widget, TRUE);
  gtk_widget_set_has_tooltip (widget, TRUE);
  gtk_widget_set_overflow (widget, GTK_OVERFLOW_HIDDEN);
}
