/* Finding widgets, reading tables, and waiting for both. */

#include "config.h"

#include "fnl-ui.h"

#include <gdk/x11/gdkx.h>

#include "fnl-test-table.h"
#include "panels/fnl-panel.h"

typedef gboolean (*WidgetTest) (GtkWidget *widget, gconstpointer data);

/* The first widget on screen that passes @test, from @widget down. Menus come first, since they lie
 * on top. */
static GtkWidget *
search (GtkWidget *widget, WidgetTest test, gconstpointer data)
{
  GtkWidget *found = NULL;

  if (!gtk_widget_get_mapped (widget))
    return NULL;

  if (test (widget, data))
    return widget;

  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    {
      GtkWidget *match = search (child, test, data);

      if (found == NULL
          || (match != NULL && GTK_IS_POPOVER (gtk_widget_get_native (match))
              && !GTK_IS_POPOVER (gtk_widget_get_native (found))))
        found = match;
    }

  return found;
}

/* The newest window first. */
static GtkWidget *
search_windows (WidgetTest test, gconstpointer data)
{
  GListModel *windows = gtk_window_get_toplevels ();
  GtkWidget *found = NULL;

  for (guint i = g_list_model_get_n_items (windows); found == NULL && i-- > 0;)
    {
      g_autoptr (GtkWidget) window = g_list_model_get_item (windows, i);

      found = search (window, test, data);
    }

  return found;
}

static gboolean
has_name (GtkWidget *widget, const char *name)
{
  return g_str_equal (gtk_widget_get_name (widget), name)
         || g_strcmp0 (gtk_buildable_get_buildable_id (GTK_BUILDABLE (widget)), name) == 0
         || (GTK_IS_LABEL (widget) && g_str_equal (gtk_label_get_text (GTK_LABEL (widget)), name));
}

static gboolean
has_path (GtkWidget *widget, gconstpointer data)
{
  char *const *parts = data;
  guint n_left = g_strv_length ((char **) parts);

  if (!has_name (widget, parts[--n_left]))
    return FALSE;

  while (n_left > 0 && (widget = gtk_widget_get_parent (widget)) != NULL)
    n_left -= has_name (widget, parts[n_left - 1]);

  return n_left == 0;
}

gpointer
fnl_ui_lookup (const char *path)
{
  g_auto (GStrv) parts = g_strsplit (path, "/", -1);

  return search_windows (has_path, parts);
}

gpointer
fnl_ui_find (const char *path)
{
  gint64 since = g_get_monotonic_time ();
  GtkWidget *widget;

  while ((widget = fnl_ui_lookup (path)) == NULL || gtk_widget_get_allocated_width (widget) == 0)
    fnl_ui_iterate (since, path);

  return widget;
}

const char *
fnl_ui_get_text (const char *path)
{
  gpointer widget = fnl_ui_find (path);

  return GTK_IS_LABEL (widget) ? gtk_label_get_text (widget) : gtk_editable_get_text (widget);
}

static void
on_painted (GdkFrameClock *clock, gboolean *is_painted)
{
  *is_painted = TRUE;
}

static void
wait_for_paint (GtkWidget *widget)
{
  g_autoptr (GtkWidget) root = g_object_ref (GTK_WIDGET (gtk_widget_get_root (widget)));
  g_autoptr (GdkFrameClock) clock = g_object_ref (gtk_widget_get_frame_clock (root));
  gboolean is_painted = FALSE;
  gulong handler = g_signal_connect (clock, "after-paint", G_CALLBACK (on_painted), &is_painted);

  gdk_frame_clock_request_phase (clock, GDK_FRAME_CLOCK_PHASE_AFTER_PAINT);
  fnl_ui_wait_until (is_painted || !gtk_widget_get_mapped (root));
  if (g_signal_handler_is_connected (clock, handler))
    g_signal_handler_disconnect (clock, handler);
}

static gboolean
is_busy (GtkWidget *widget, gconstpointer data)
{
  return (FNL_IS_WINDOW (widget)
          && fnl_document_is_loading (fnl_window_get_document (FNL_WINDOW (widget))))
         || (FNL_IS_PANEL (widget) && fnl_panel_is_busy (FNL_PANEL (widget)))
         || (FNL_IS_TABLE_VIEW (widget) && fnl_table_view_is_busy (FNL_TABLE_VIEW (widget)));
}

static gboolean
is_anything (GtkWidget *widget, gconstpointer data)
{
  return TRUE;
}

void
fnl_ui_wait_for_paint (void)
{
  GtkWidget *window = search_windows (is_anything, NULL);

  if (window != NULL)
    wait_for_paint (window);
}

void
fnl_ui_settle (void)
{
  do
    {
      fnl_ui_wait_until (search_windows (is_busy, NULL) == NULL);
      fnl_ui_wait_for_paint ();
    }
  while (search_windows (is_busy, NULL) != NULL);
}

FnlUiPoint
fnl_ui_point_in (gpointer widget, double x, double y)
{
  GtkNative *native = gtk_widget_get_native (widget);
  Display *display = gdk_x11_display_get_xdisplay (gtk_widget_get_display (widget));
  double offset_x, offset_y;
  FnlUiPoint point;
  Window child;

  g_assert_true (gtk_widget_translate_coordinates (widget, GTK_WIDGET (native), x, y, &x, &y));
  gtk_native_get_surface_transform (native, &offset_x, &offset_y);
  XTranslateCoordinates (display, gdk_x11_surface_get_xid (gtk_native_get_surface (native)),
                         DefaultRootWindow (display), x + offset_x, y + offset_y, &point.x,
                         &point.y, &child);

  return point;
}

static gboolean
is_in_recording_window (GtkWidget *widget)
{
  GtkRoot *root = gtk_widget_get_root (widget);
  FnlRecording *recording =
      FNL_IS_WINDOW (root)
          ? fnl_document_get_recording (fnl_window_get_document (FNL_WINDOW (root)))
          : NULL;

  return recording != NULL && fnl_recording_get_status (recording).state != FNL_RECORDING_ENDED;
}

/* A live game keeps panels and tables busy for good. There, only a panel that has yet to answer the
 * user's last action counts; it has the style class "waiting". */
static gboolean
is_about_to_change (GtkWidget *widget, gconstpointer data)
{
  return is_busy (widget, NULL)
         && (!is_in_recording_window (widget) || gtk_widget_has_css_class (widget, "waiting"));
}

FnlUiPoint
fnl_ui_center_of (const char *path)
{
  /* An answer that is still on its way may move the widget. */
  fnl_ui_wait_until (search_windows (is_about_to_change, NULL) == NULL);

  return fnl_ui_center_while_busy (path);
}

FnlUiPoint
fnl_ui_center_while_busy (const char *path)
{
  FnlUiPoint point = { -1, -1 };
  FnlUiPoint before;

  do
    {
      GtkWidget *widget;

      wait_for_paint (fnl_ui_find (path));
      widget = fnl_ui_find (path);
      before = point;
      point = fnl_ui_point_in (widget, gtk_widget_get_width (widget) / 2.0,
                               gtk_widget_get_height (widget) / 2.0);
    }
  while (point.x != before.x || point.y != before.y);

  return point;
}

void
fnl_ui_show_panel (const char *id)
{
  g_autofree char *tab_name = g_strconcat (id, "-tab", NULL);

  fnl_ui_click (tab_name);
  fnl_ui_wait_until (fnl_ui_lookup (id) != NULL);
}

char *
fnl_ui_dup_table (const char *path, const char *keys)
{
  FnlTableView *view = FNL_TABLE_VIEW (fnl_ui_find (path));

  return fnl_test_dump_table (fnl_table_view_get_table (view), fnl_table_view_get_rows (view),
                              keys);
}

static gboolean
has_columns (FnlTableView *view, const char *keys)
{
  const FnlTable *table = fnl_table_view_get_table (view);
  g_auto (GStrv) wanted = g_strsplit (keys, ",", -1);
  guint n_found = 0;

  for (guint i = 0; table != NULL && i < fnl_table_get_n_columns (table); i++)
    n_found += g_strv_contains ((const char *const *) wanted, fnl_table_get_column (table, i)->key);

  return n_found == g_strv_length (wanted);
}

void
fnl_ui_assert_table (const char *path, const char *keys, const char *expected)
{
  /* A table that is still on its way may have other columns than the one on show. */
  fnl_ui_wait_until (has_columns (FNL_TABLE_VIEW (fnl_ui_find (path)), keys));

  for (gint64 since = g_get_monotonic_time ();;)
    {
      g_autofree char *text = fnl_ui_dup_table (path, keys);
      g_autofree char *awaited =
          g_strdup_printf ("%s to read\n%srather than\n%s", path, expected, text);

      if (g_str_equal (text, expected))
        return;

      fnl_ui_iterate (since, awaited);
    }
}

static guint
find_row (FnlTableView *view, const char *text)
{
  const FnlTable *table = fnl_table_view_get_table (view);
  const GArray *rows = fnl_table_view_get_rows (view);

  for (guint i = 0; i < rows->len; i++)
    for (guint column = 0; column < fnl_table_get_n_columns (table); column++)
      {
        g_autofree char *cell =
            fnl_table_dup_cell_text (table, g_array_index (rows, guint, i), column);

        if (g_str_equal (cell, text))
          return g_array_index (rows, guint, i);
      }

  return FNL_TABLE_NO_ROW;
}

FnlUiPoint
fnl_ui_cell (const char *path, const char *row_text, const char *key)
{
  FnlTableView *view = FNL_TABLE_VIEW (fnl_ui_find (path));
  g_autofree char *awaited = g_strdup_printf ("%s to show “%s” of “%s”", path, key,
                                              row_text != NULL ? row_text : "the heading");

  for (gint64 since = g_get_monotonic_time ();; fnl_ui_iterate (since, awaited))
    {
      const FnlTable *table;
      graphene_rect_t bounds;
      guint row;

      wait_for_paint (GTK_WIDGET (view));
      table = fnl_table_view_get_table (view);
      row = row_text != NULL ? find_row (view, row_text) : FNL_TABLE_NO_ROW;

      if (table != NULL && (row_text == NULL || row != FNL_TABLE_NO_ROW)
          && fnl_table_view_get_cell_bounds (view, row, fnl_test_find_column (table, key), &bounds))
        return fnl_ui_point_in (view, bounds.origin.x + bounds.size.width / 2,
                                bounds.origin.y + bounds.size.height / 2);
    }
}

char *
fnl_ui_dup_selected (const char *path, const char *key)
{
  FnlTableView *view = FNL_TABLE_VIEW (fnl_ui_find (path));
  const FnlTable *table = fnl_table_view_get_table (view);
  guint row = fnl_table_view_get_selected_row (view);

  return row != FNL_TABLE_NO_ROW
             ? fnl_table_dup_cell_text (table, row, fnl_test_find_column (table, key))
             : NULL;
}
