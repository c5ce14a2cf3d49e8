/* The Log panel: the log lines of the selected range. */

#include "config.h"

#include "panels/fnl-panel-list.h"

#include "fnl-log-table.h"

struct _FnlLogPanel
{
  FnlPanel parent_instance;

  FnlTableView *table;
  GtkDropDown *level; /* the lowest severity to show; item i is FNL_LOG_DEBUG - i */
};

G_DEFINE_FINAL_TYPE (FnlLogPanel, fnl_log_panel, FNL_TYPE_PANEL)

static gboolean
is_present (const FnlSession *session)
{
  return fnl_paged_array_length (&session->log) > 0;
}

static gpointer
compute (const FnlPanelQuery *query, GCancellable *cancellable, GError **error)
{
  return fnl_log_table_new (query->session, query->range, FNL_LOG_DEBUG - query->choice);
}

static void
style_cell (const FnlTable *table, guint row, guint column, FnlCellStyle *style, gpointer data)
{
  FnlLogLevel level = fnl_log_table_get (table, row)->level;

  if (column == FNL_LOG_COLUMN_LEVEL && level <= FNL_LOG_WARNING)
    {
      style->icon_name =
          level == FNL_LOG_WARNING ? "dialog-warning-symbolic" : "dialog-error-symbolic";
      style->swatch = level == FNL_LOG_WARNING ? FNL_CELL_WARNING_COLOR : FNL_CELL_ERROR_COLOR;
    }
  else if (column != FNL_LOG_COLUMN_MESSAGE || level == FNL_LOG_DEBUG)
    style->flags = FNL_CELL_DIM;
}

static void
go_to_row (FnlLogPanel *self, guint row)
{
  FnlItem item;

  if (row == FNL_TABLE_NO_ROW)
    return;

  item = fnl_item_of_log_line (fnl_log_table_get (fnl_table_view_get_table (self->table), row));
  fnl_timeline_go_to (fnl_panel_get_timeline (self), &item);
}

static void
timeline_changed (FnlPanel *panel, FnlTimelineChange change)
{
  const FnlItem *item = fnl_selection_get_item (fnl_panel_get_selection (panel));

  if ((change & FNL_CHANGE_SELECTION) && item->kind == FNL_ITEM_LOG_LINE)
    fnl_table_view_select (FNL_LOG_PANEL (panel)->table, item->log_line.text);
}

static void
fnl_log_panel_class_init (FnlLogPanelClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  FnlPanelClass *panel_class = FNL_PANEL_CLASS (klass);

  panel_class->interests = FNL_CHANGE_RANGE;
  panel_class->is_present = is_present;
  panel_class->compute = compute;
  panel_class->timeline_changed = timeline_changed;

  gtk_widget_class_set_template_from_resource (widget_class, FNL_UI_PATH "panels/log-panel.ui");
  gtk_widget_class_bind_template_child (widget_class, FnlLogPanel, table);
  gtk_widget_class_bind_template_child (widget_class, FnlLogPanel, level);
  gtk_widget_class_bind_template_callback (widget_class, go_to_row);
}

static void
fnl_log_panel_init (FnlLogPanel *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  fnl_panel_set_table_view (FNL_PANEL (self), self->table);
  fnl_panel_set_chooser (FNL_PANEL (self), self->level);
  fnl_table_view_set_style_func (self->table, style_cell, NULL);
}
