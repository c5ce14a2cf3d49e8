/* The "table" actions of a table view, its keys, and its context menu. */

#include "config.h"

#include "fnl-table-view-private.h"

#include <glib/gi18n-lib.h>

#include "fnl-output.h"
#include "fnl-text.h"
#include "widgets/fnl-file-dialog.h"

#define SCROLL_STEP 80

/* The rows to copy or export on another thread, because a million would stall the main thread. */
typedef struct
{
  FnlTable *table;
  GArray *rows;
  GArray *columns; /* FnlShownColumn */
  FnlTableFillFunc fill_func;
} Export;

static Export *
export_new (FnlTableView *self, GArray *rows)
{
  Export export = { fnl_table_ref (fnl_table_view_get_table (self)), g_array_ref (rows),
                    g_array_copy (self->shown), self->fill_func };

  return g_memdup2 (&export, sizeof export);
}

static void
export_free (gpointer data)
{
  Export *export = data;

  fnl_table_unref (export->table);
  g_array_unref (export->rows);
  g_array_unref (export->columns);
  g_free (export);
}

/* Appends @row as tab-separated text, or the headings if it is FNL_TABLE_NO_ROW. */
static void
append_line (const Export *export, guint row, GString *text)
{
  for (guint i = 0; i < export->columns->len; i++)
    {
      guint index = g_array_index (export->columns, FnlShownColumn, i).column;
      const FnlColumn *column = fnl_table_get_column (export->table, index);
      g_autofree char *cell = row == FNL_TABLE_NO_ROW
                                  ? g_strdup (column->title)
                                  : fnl_table_dup_cell_text (export->table, row, index);

      if (i > 0)
        g_string_append_c (text, '\t');

      /* Prefix an apostrophe, so that a spreadsheet does not take a pasted name for a formula. */
      if ((row == FNL_TABLE_NO_ROW || column->type == FNL_COLUMN_TEXT)
          && fnl_text_looks_like_formula (cell))
        g_string_append_c (text, '\'');

      g_string_append (text, cell);
    }

  g_string_append_c (text, '\n');
}

static void
run_copy (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  const Export *export = data;
  GString *text = g_string_new (NULL);

  append_line (export, FNL_TABLE_NO_ROW, text);
  for (guint i = 0; i < export->rows->len; i++)
    append_line (export, g_array_index (export->rows, guint, i), text);

  g_task_return_pointer (task, g_string_free (text, FALSE), g_free);
}

static void
on_copied (GObject *source, GAsyncResult *result, gpointer clipboard)
{
  g_autofree char *text = g_task_propagate_pointer (G_TASK (result), NULL);

  gdk_clipboard_set_text (clipboard, text);
}

static void
on_copy (GtkWidget *widget, const char *action, GVariant *parameter)
{
  FnlTableView *self = FNL_TABLE_VIEW (widget);
  g_autoptr (GArray) selected = fnl_table_view_list_selected_rows (self);
  g_autoptr (GTask) task = g_task_new (NULL, NULL, on_copied, gtk_widget_get_clipboard (widget));

  g_task_set_task_data (task,
                        export_new (self, selected->len > 0
                                              ? selected
                                              : fnl_table_model_get_order (self->model)->rows),
                        export_free);
  g_task_run_in_thread (task, run_copy);
}

void
fnl_table_view_set_fill_func (FnlTableView *self, FnlTableFillFunc func)
{
  self->fill_func = func;
}

static gboolean
write_csv (gpointer data, const char *path, GError **error)
{
  const Export *export = data;
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (FnlTable) table = export->fill_func != NULL ? export->fill_func (export->table, error)
                                                         : fnl_table_ref (export->table);

  if (table == NULL)
    return FALSE;

  fnl_table_append_csv (table, export->rows, text);

  return fnl_output_save (path, text->str, text->len, error);
}

static void
on_export_file_chosen (GtkWidget *widget, GFile *file)
{
  FnlTableView *self = FNL_TABLE_VIEW (widget);
  const FnlTableOrder *order = fnl_table_model_get_order (self->model);

  if (order != NULL)
    fnl_document_write_async (self->document, file, write_csv, export_new (self, order->listed),
                              export_free, NULL, NULL);
}

/* The suggested file is named after the panel that holds the table. */
static void
on_export (GtkWidget *widget, const char *action, GVariant *parameter)
{
  GtkWidget *panel = widget;
  g_autofree char *name = NULL;

  while (panel != NULL
         && gtk_accessible_get_accessible_role (GTK_ACCESSIBLE (panel))
                != GTK_ACCESSIBLE_ROLE_TAB_PANEL)
    panel = gtk_widget_get_parent (panel);

  name = g_strconcat (panel != NULL ? gtk_widget_get_name (panel) : "table", ".csv", NULL);
  fnl_file_dialog_save (widget, _ ("Export as CSV"), name, on_export_file_chosen);
}

static void
on_expand_all (GtkWidget *widget, const char *action, GVariant *parameter)
{
  fnl_table_view_set_expanded_depth (FNL_TABLE_VIEW (widget), G_MAXUINT);
}

static void
on_collapse_all (GtkWidget *widget, const char *action, GVariant *parameter)
{
  fnl_table_view_set_expanded_depth (FNL_TABLE_VIEW (widget), 0);
}

void
fnl_table_view_show_menu (FnlTableView *self, GtkWidget *origin, double x, double y)
{
  if (self->context_popover == NULL)
    {
      self->context_popover =
          GTK_POPOVER (gtk_popover_menu_new_from_model (G_MENU_MODEL (self->context_menu)));
      gtk_popover_set_has_arrow (self->context_popover, FALSE);
      gtk_widget_set_halign (GTK_WIDGET (self->context_popover), GTK_ALIGN_START);
      gtk_widget_set_parent (GTK_WIDGET (self->context_popover), GTK_WIDGET (self));
    }

  gtk_widget_translate_coordinates (origin, GTK_WIDGET (self), x, y, &x, &y);
  gtk_popover_set_pointing_to (self->context_popover, &(GdkRectangle){ x, y, 1, 1 });
  gtk_popover_popup (self->context_popover);
}

static void
show_menu_at_selection (FnlTableView *self)
{
  guint row = fnl_table_view_get_selected_row (self);
  graphene_rect_t bounds;

  if (self->shown->len == 0
      || !fnl_table_view_get_cell_bounds (
          self, row, g_array_index (self->shown, FnlShownColumn, 0).column, &bounds))
    fnl_table_view_show_menu (self, self->header, 0, 0);
  else
    fnl_table_view_show_menu (self, GTK_WIDGET (self), bounds.origin.x + 2 * FNL_TREE_INDENT,
                              bounds.origin.y + bounds.size.height);
}

/* Handles Left and Right: collapses or expands the selected branch, or else scrolls sideways. */
static void
step_sideways (FnlTableView *self, int step)
{
  const FnlTableOrder *order = fnl_table_model_get_order (self->model);
  guint row = fnl_table_view_get_selected_row (self);

  if (row != FNL_TABLE_NO_ROW && order->branches != NULL
      && order->branches[row] == (step > 0 ? FNL_BRANCH_COLLAPSED : FNL_BRANCH_EXPANDED))
    fnl_table_view_toggle_branch (self, row);
  else
    gtk_adjustment_set_value (self->horizontal,
                              gtk_adjustment_get_value (self->horizontal) + step * SCROLL_STEP);
}

static gboolean
on_list_key_pressed (FnlTableView *self, guint key, guint code, GdkModifierType modifiers)
{
  modifiers &= gtk_accelerator_get_default_mod_mask ();

  if (key == GDK_KEY_Menu || (key == GDK_KEY_F10 && modifiers == GDK_SHIFT_MASK))
    show_menu_at_selection (self);
  else if (modifiers == 0 && (key == GDK_KEY_Left || key == GDK_KEY_Right))
    step_sideways (self, key == GDK_KEY_Left ? -1 : 1);
  else if (key == GDK_KEY_slash && gtk_widget_get_visible (self->toolbar))
    gtk_widget_grab_focus (GTK_WIDGET (self->filter));
  else
    {
      /* Escape also propagates to the timeline, which clears the item that the row selected. */
      if (key == GDK_KEY_Escape)
        gtk_selection_model_unselect_all (GTK_SELECTION_MODEL (self->model));
      return GDK_EVENT_PROPAGATE;
    }

  return GDK_EVENT_STOP;
}

static void
on_filter_stopped (GtkEditable *filter)
{
  gtk_editable_set_text (filter, "");
}

void
fnl_table_view_update_actions (FnlTableView *self)
{
  GtkWidget *widget = GTK_WIDGET (self);
  const FnlTable *table = fnl_table_view_get_table (self);
  gboolean is_tree = table != NULL && fnl_table_is_tree (table);

  gtk_widget_action_set_enabled (widget, "table.copy", table != NULL);
  gtk_widget_action_set_enabled (widget, "table.export", table != NULL && self->document != NULL);
  gtk_widget_action_set_enabled (widget, "table.expand-all", is_tree);
  gtk_widget_action_set_enabled (widget, "table.collapse-all", is_tree);
  gtk_widget_set_sensitive (GTK_WIDGET (self->columns_button), table != NULL);
}

void
fnl_table_view_class_install_actions (GtkWidgetClass *widget_class)
{
  gtk_widget_class_install_action (widget_class, "table.copy", NULL, on_copy);
  gtk_widget_class_install_action (widget_class, "table.export", NULL, on_export);
  gtk_widget_class_install_action (widget_class, "table.expand-all", NULL, on_expand_all);
  gtk_widget_class_install_action (widget_class, "table.collapse-all", NULL, on_collapse_all);

  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_c, GDK_CONTROL_MASK, "table.copy",
                                       NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_e, GDK_CONTROL_MASK, "table.export",
                                       NULL);

  gtk_widget_class_bind_template_callback (widget_class, on_list_key_pressed);
  gtk_widget_class_bind_template_callback (widget_class, on_filter_stopped);
}
