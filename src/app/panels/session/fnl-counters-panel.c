/* The Counters panel: the counters over the selected range, and which of them are plotted. */

#include "config.h"

#include "panels/fnl-panel-list.h"

#include "fnl-counter-table.h"

struct _FnlCountersPanel
{
  FnlPanel parent_instance;

  FnlTableView *table;
};

G_DEFINE_FINAL_TYPE (FnlCountersPanel, fnl_counters_panel, FNL_TYPE_PANEL)

static gboolean
is_present (const FnlSession *session)
{
  return session->n_counters > 0;
}

static gpointer
compute (const FnlPanelQuery *query, GCancellable *cancellable, GError **error)
{
  return fnl_counter_table_new (query->session, query->range, cancellable, error);
}

static void
style_cell (const FnlTable *table, guint row, guint column, FnlCellStyle *style, gpointer data)
{
  FnlCell cell = fnl_table_get_cell (table, row, column);

  if (column == FNL_COUNTER_COLUMN_NAME)
    style->icon_name = fnl_timeline_get_counter_visible (fnl_panel_get_timeline (data),
                                                         fnl_counter_table_get_counter (table, row))
                           ? "checkbox-checked-symbolic"
                           : "checkbox-symbolic";
  else if (fnl_table_get_column (table, column)->type == FNL_COLUMN_NUMBER && !cell.is_empty)
    fnl_unit_format (fnl_counter_table_get_unit (table, row), cell.number, style->text);
}

static FnlCounterId
get_counter (FnlCountersPanel *self, guint row)
{
  return fnl_counter_table_get_counter (fnl_table_view_get_table (self->table), row);
}

static void
on_row_activated (FnlCountersPanel *self, guint row)
{
  FnlTimeline *timeline = fnl_panel_get_timeline (self);
  FnlCounterId counter = get_counter (self, row);

  fnl_timeline_set_counter_visible (timeline, counter,
                                    !fnl_timeline_get_counter_visible (timeline, counter));
}

static void
on_set_visible (GtkWidget *widget, const char *action, GVariant *parameter)
{
  g_autoptr (GArray) rows = fnl_table_view_list_selected_rows (FNL_COUNTERS_PANEL (widget)->table);

  for (guint i = 0; i < rows->len; i++)
    fnl_timeline_set_counter_visible (
        fnl_panel_get_timeline (widget),
        get_counter (FNL_COUNTERS_PANEL (widget), g_array_index (rows, guint, i)),
        g_str_equal (action, "counters.show"));
}

static void
fnl_counters_panel_class_init (FnlCountersPanelClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  FnlPanelClass *panel_class = FNL_PANEL_CLASS (klass);

  panel_class->interests = FNL_CHANGE_RANGE;
  panel_class->is_present = is_present;
  panel_class->compute = compute;
  panel_class->restyles = FNL_CHANGE_TRACKS;

  gtk_widget_class_install_action (widget_class, "counters.show", NULL, on_set_visible);
  gtk_widget_class_install_action (widget_class, "counters.hide", NULL, on_set_visible);

  gtk_widget_class_set_template_from_resource (widget_class,
                                               FNL_UI_PATH "panels/counters-panel.ui");
  gtk_widget_class_bind_template_child (widget_class, FnlCountersPanel, table);
  gtk_widget_class_bind_template_callback (widget_class, on_row_activated);
}

static void
fnl_counters_panel_init (FnlCountersPanel *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  fnl_panel_set_table_view (FNL_PANEL (self), self->table);
  fnl_table_view_set_style_func (self->table, style_cell, self);
}
