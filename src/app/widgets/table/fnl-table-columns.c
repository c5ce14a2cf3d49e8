/* Which columns a table view shows, and where. */

#include "config.h"

#include "fnl-table-view-private.h"

#define N_MEASURED_ROWS 24
#define MAIN_COLUMN_DIGITS 19
#define TREE_COLUMN_DIGITS 28 /* a tree's main column, with room to indent a few levels */
#define MAX_TEXT_DIGITS 24
#define MAX_SPARE_DIGITS 24
#define ONE_LINE_DIGITS 12
#define MIN_WIDTH 24
#define MARK_WIDTH 20

int
fnl_table_view_find_column (const FnlTable *table, const char *key)
{
  for (guint i = 0; key != NULL && i < fnl_table_get_n_columns (table); i++)
    if (g_str_equal (fnl_table_get_column (table, i)->key, key))
      return i;

  return -1;
}

static FnlShownColumn *
get_shown (const FnlTableView *self, guint index)
{
  return &g_array_index (self->shown, FnlShownColumn, index);
}

static void
measure_font (FnlTableView *self)
{
  PangoFontMetrics *metrics =
      pango_context_get_metrics (gtk_widget_get_pango_context (GTK_WIDGET (self)), NULL, NULL);

  self->digit_width = PANGO_PIXELS_CEIL (pango_font_metrics_get_approximate_digit_width (metrics));
  self->line_height = PANGO_PIXELS_CEIL (pango_font_metrics_get_height (metrics));
  pango_font_metrics_unref (metrics);
}

/* Estimates the width of @column's cells in pixels. For speed, it reads only @n_measured evenly
 * spread rows, and counts characters instead of laying out text. */
static int
estimate_content_width (FnlTableView *self, guint column, guint n_measured)
{
  const FnlTableOrder *order = fnl_table_model_get_order (self->model);
  gboolean is_text = fnl_table_get_column (order->table, column)->type == FNL_COLUMN_TEXT;
  int width = 0;

  n_measured = MIN (n_measured, order->rows->len);
  for (guint i = 0; i < n_measured; i++)
    {
      guint row = fnl_table_order_get_row (order, (guint64) (order->rows->len - 1) * i
                                                      / MAX (1, n_measured - 1));
      g_autofree char *text = fnl_table_dup_cell_text (order->table, row, column);
      FnlCellStyle style = { 0 };
      int length;

      if (self->style_func != NULL)
        self->style_func (order->table, row, column, &style, self->style_data);

      length = g_utf8_strlen (style.text[0] != '\0' ? style.text : text, -1);
      width =
          MAX (width, (is_text ? MIN (length, MAX_TEXT_DIGITS) : length) * self->digit_width
                          + (style.icon_name != NULL || style.swatch.alpha > 0 ? MARK_WIDTH : 0));
    }

  return width + 2 * FNL_CELL_PADDING;
}

/* Returns @width, widened to fit @column's heading. A long heading wraps to two lines instead. */
static int
fit_heading (FnlTableView *self, const FnlColumn *column, int width, int max_width)
{
  g_autoptr (PangoLayout) layout = fnl_table_header_create_layout (self->header, column, -1);
  int text_width, text_height;

  pango_layout_get_pixel_size (layout, &text_width, NULL);
  pango_layout_set_ellipsize (layout, PANGO_ELLIPSIZE_NONE);

  if (text_width <= ONE_LINE_DIGITS * self->digit_width)
    width = MAX (width, text_width + 1 + 2 * FNL_CELL_PADDING);

  for (int room = MAX (width - 2 * FNL_CELL_PADDING, text_width / 2); room < max_width; room += 8)
    {
      pango_layout_set_width (layout, room * PANGO_SCALE);
      if (pango_layout_get_line_count (layout) <= 2)
        break;
    }

  pango_layout_get_pixel_size (layout, &text_width, &text_height);
  text_height = text_height * MIN (2, pango_layout_get_line_count (layout))
                / pango_layout_get_line_count (layout);
  self->header_height = MAX (self->header_height, text_height);

  return MAX (width, MIN (text_width + 1, max_width) + 2 * FNL_CELL_PADDING);
}

static int
measure_column (FnlTableView *self, guint column, gboolean is_main)
{
  const FnlTable *table = fnl_table_view_get_table (self);
  const FnlColumn *info = fnl_table_get_column (table, column);
  int known = GPOINTER_TO_INT (g_hash_table_lookup (self->widths, info->key));
  guint n_measured = fnl_table_get_n_columns (table) > 50 ? 3 : N_MEASURED_ROWS;
  int dragged = GPOINTER_TO_INT (g_hash_table_lookup (self->user_widths, info->key));
  int width;

  if (dragged > 0)
    return dragged;

  width = is_main ? (fnl_table_is_tree (table) ? TREE_COLUMN_DIGITS : MAIN_COLUMN_DIGITS)
                        * self->digit_width
                  : estimate_content_width (self, column, n_measured);
  if (known == 0)
    width = fit_heading (self, info, width, MAX_TEXT_DIGITS * self->digit_width);

  if (width > known)
    g_hash_table_insert (self->widths, g_strdup (info->key), GINT_TO_POINTER (width));

  return MAX (width, known);
}

static gboolean
is_main_column (const FnlTableView *self, const FnlColumn *column)
{
  return self->main_key != NULL ? g_str_equal (column->key, self->main_key)
                                : column->type == FNL_COLUMN_TEXT;
}

static int
find_shown (const FnlTableView *self, int column)
{
  for (guint i = 0; i < self->shown->len; i++)
    if ((int) get_shown (self, i)->column == column)
      return (int) i;

  return -1;
}

/* Hides the columns in the property "spare-columns" while the view is too narrow, except the sort
 * column. */
static void
leave_out_spare_columns (FnlTableView *self, const FnlTable *table)
{
  self->fitted_width = (int) gtk_adjustment_get_page_size (self->horizontal);

  for (char **key = self->spare_keys;
       key != NULL && *key != NULL && table != NULL && self->fitted_width > 0
       && self->total_width > self->fitted_width;
       key++)
    {
      int index = find_shown (self, fnl_table_view_find_column (table, *key));

      if (index < 0 || (guint) index == self->main_index || g_strcmp0 (*key, self->sort_key) == 0)
        continue;

      self->total_width -= get_shown (self, index)->width;
      self->main_index -= self->main_index != G_MAXUINT && self->main_index > (guint) index;
      g_array_remove_index (self->shown, index);
    }
}

void
fnl_table_view_update_columns (FnlTableView *self)
{
  const FnlTable *table = fnl_table_view_get_table (self);

  measure_font (self);
  g_array_set_size (self->shown, 0);
  self->main_index = G_MAXUINT;
  self->total_width = 0;
  if (table == NULL)
    self->header_height = 0;

  for (guint i = 0; table != NULL && i < fnl_table_get_n_columns (table); i++)
    {
      const FnlColumn *column = fnl_table_get_column (table, i);
      FnlShownColumn shown = { .column = i };

      if (!fnl_column_is_for_people (column)
          || g_hash_table_contains (self->hidden_keys, column->key))
        continue;

      if (self->main_index == G_MAXUINT && is_main_column (self, column))
        self->main_index = self->shown->len;

      shown.width = measure_column (self, i, self->main_index == self->shown->len);
      self->total_width += shown.width;
      g_array_append_val (self->shown, shown);
    }

  leave_out_spare_columns (self, table);
  gtk_widget_set_size_request (self->header, -1, self->header_height + 2 * FNL_CELL_PADDING);
  fnl_table_view_redraw (self);
}

/* Shows or hides a column for the user. After that, "spare-columns" are no longer hidden or shown
 * automatically. */
static void
set_column_visible (FnlTableView *self, const char *key, gboolean visible)
{
  const FnlTable *table = fnl_table_view_get_table (self);
  g_auto (GStrv) spare_keys = g_steal_pointer (&self->spare_keys);

  for (char **spare = spare_keys; spare != NULL && *spare != NULL && table != NULL; spare++)
    if (fnl_table_view_find_column (table, *spare) >= 0
        && find_shown (self, fnl_table_view_find_column (table, *spare)) < 0)
      g_hash_table_add (self->hidden_keys, g_strdup (*spare));

  if (visible)
    g_hash_table_remove (self->hidden_keys, key);
  else
    g_hash_table_add (self->hidden_keys, g_strdup (key));

  fnl_table_view_update_columns (self);
  g_object_notify (G_OBJECT (self), "hidden-columns");
}

int
fnl_table_view_get_column_width (const FnlTableView *self, guint index)
{
  int spare = MAX (0, (int) gtk_adjustment_get_page_size (self->horizontal) - self->total_width);
  int main_part =
      self->main_key != NULL ? spare : MIN (spare, MAX_SPARE_DIGITS * self->digit_width);
  int even_part;

  if (self->main_index == G_MAXUINT)
    return get_shown (self, index)->width;

  /* The main column takes spare width only up to a limit, and all columns share the rest.
   * Otherwise, in a wide table, names would be far from their figures. */
  even_part = (spare - main_part) / (int) self->shown->len;

  return get_shown (self, index)->width + even_part
         + (index == self->main_index ? spare - even_part * (int) self->shown->len : 0);
}

void
fnl_table_view_resize_column (FnlTableView *self, guint index, int width)
{
  const FnlColumn *column =
      fnl_table_get_column (fnl_table_view_get_table (self), get_shown (self, index)->column);

  g_hash_table_insert (self->user_widths, g_strdup (column->key),
                       GINT_TO_POINTER (MAX (MIN_WIDTH, width)));
  fnl_table_view_update_columns (self);
}

static gboolean
on_widen_tick (GtkWidget *widget, GdkFrameClock *clock, gpointer data)
{
  FNL_TABLE_VIEW (widget)->widen_tick = 0;
  fnl_table_view_update_columns (FNL_TABLE_VIEW (widget));

  return G_SOURCE_REMOVE;
}

/* Chooses the columns again in the next frame if the view's width has changed. That cannot happen
 * at once, because the width changes during size allocation, when nothing may be resized. */
void
fnl_table_view_fit_columns (FnlTableView *self)
{
  if (self->spare_keys != NULL && self->widen_tick == 0
      && self->fitted_width != (int) gtk_adjustment_get_page_size (self->horizontal))
    self->widen_tick = gtk_widget_add_tick_callback (GTK_WIDGET (self), on_widen_tick, NULL, NULL);
}

/* Widens a column in the next frame. Widths are estimated from a few rows, so a longer figure may
 * turn up only while drawing, when nothing may be resized. */
void
fnl_table_view_widen_column (FnlTableView *self, const char *key, int width)
{
  if (g_hash_table_contains (self->user_widths, key)
      || width <= GPOINTER_TO_INT (g_hash_table_lookup (self->widths, key)))
    return;

  g_hash_table_insert (self->widths, g_strdup (key), GINT_TO_POINTER (width));
  if (self->widen_tick == 0)
    self->widen_tick = gtk_widget_add_tick_callback (GTK_WIDGET (self), on_widen_tick, NULL, NULL);
}

/* The width of the first column, which is frozen while the others scroll sideways. Returns 0 if it
 * is not frozen, because it would leave the others too little room. */
static int
get_frozen_width (const FnlTableView *self)
{
  int width = self->shown->len > 0 ? fnl_table_view_get_column_width (self, 0) : 0;

  return width < 0.6 * gtk_adjustment_get_page_size (self->horizontal) ? width : 0;
}

void
fnl_table_view_scroll_to_column (FnlTableView *self, guint index)
{
  int x = 0;

  for (guint i = 0; i < index; i++)
    x += fnl_table_view_get_column_width (self, i);

  gtk_adjustment_clamp_page (self->horizontal, x - get_frozen_width (self),
                             x + fnl_table_view_get_column_width (self, index));
}

void
fnl_column_iter_init (FnlColumnIter *iter, const FnlTableView *view)
{
  *iter =
      (FnlColumnIter){ .view = view, .next_x = -(int) gtk_adjustment_get_value (view->horizontal) };
}

gboolean
fnl_column_iter_next (FnlColumnIter *iter)
{
  const FnlTableView *view = iter->view;
  int frozen_width = get_frozen_width (view);

  while (iter->next_index < view->shown->len
         && iter->next_x < gtk_adjustment_get_page_size (view->horizontal))
    {
      iter->index = iter->next_index++;
      iter->column = get_shown (view, iter->index)->column;
      iter->place =
          (FnlColumnPlace){ iter->next_x, fnl_table_view_get_column_width (view, iter->index),
                            frozen_width };
      iter->next_x += iter->place.width;

      if (iter->index == 0 && frozen_width > 0)
        iter->place.x = iter->place.clip_x = 0;

      if (iter->place.x + iter->place.width > iter->place.clip_x)
        return TRUE;
    }

  return FALSE;
}

gboolean
fnl_column_iter_find (FnlColumnIter *iter, const FnlTableView *view, double x)
{
  fnl_column_iter_init (iter, view);
  while (fnl_column_iter_next (iter))
    if (x < iter->place.x + iter->place.width)
      return TRUE;

  return FALSE;
}

static void
on_column_toggled (GtkCheckButton *check, FnlTableView *self)
{
  set_column_visible (self, gtk_widget_get_name (GTK_WIDGET (check)),
                      gtk_check_button_get_active (check));
}

void
fnl_table_view_create_columns_popover (GtkMenuButton *button, gpointer data)
{
  FnlTableView *self = data;
  const FnlTable *table = fnl_table_view_get_table (self);
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);
  GtkWidget *scroller = g_object_new (GTK_TYPE_SCROLLED_WINDOW, "hscrollbar-policy",
                                      GTK_POLICY_NEVER, "propagate-natural-height", TRUE,
                                      "max-content-height", 480, "child", box, NULL);

  for (guint i = 0; table != NULL && i < fnl_table_get_n_columns (table); i++)
    {
      const FnlColumn *column = fnl_table_get_column (table, i);
      GtkWidget *check =
          g_object_new (GTK_TYPE_CHECK_BUTTON, "name", column->key, "label", column->title,
                        "active", find_shown (self, (int) i) >= 0, NULL);

      g_signal_connect (check, "toggled", G_CALLBACK (on_column_toggled), self);
      gtk_widget_set_visible (check, fnl_column_is_for_people (column));
      gtk_box_append (GTK_BOX (box), check);
    }

  gtk_viewport_set_scroll_to_focus (GTK_VIEWPORT (gtk_widget_get_parent (box)), TRUE);
  gtk_menu_button_set_popover (button, g_object_new (GTK_TYPE_POPOVER, "child", scroller, NULL));
}
