/* The Tasks panel: the tasks of the selected range. */

#include "config.h"

#include "panels/fnl-panel-list.h"

#include "tasks/fnl-task-table.h"

struct _FnlTasksPanel
{
  FnlPanel parent_instance;

  FnlTableView *table;
  GtkDropDown *times; /* its items are in the order of FnlTaskTimes */
};

G_DEFINE_FINAL_TYPE (FnlTasksPanel, fnl_tasks_panel, FNL_TYPE_PANEL)

static gboolean
is_present (const FnlSession *session)
{
  return session->tasks.count > 0;
}

static gpointer
compute (const FnlPanelQuery *query, GCancellable *cancellable, GError **error)
{
  return fnl_task_table_new (query->session, query->range, query->choice, cancellable, error);
}

static FnlItem
get_item (FnlTasksPanel *self, guint row)
{
  return (FnlItem){ .kind = FNL_ITEM_TASK,
                    .track = FNL_ID_NONE,
                    .task = fnl_table_get_identity (fnl_table_view_get_table (self->table), row) };
}

static void
on_row_selected (FnlTasksPanel *self, guint row)
{
  if (row != FNL_TABLE_NO_ROW)
    {
      FnlItem item = get_item (self, row);

      fnl_selection_set_item (fnl_panel_get_selection (self), &item);
    }
}

static void
on_row_activated (FnlTasksPanel *self, guint row)
{
  FnlItem item = get_item (self, row);

  fnl_timeline_go_to (fnl_panel_get_timeline (self), &item);
}

static void
timeline_changed (FnlPanel *panel, FnlTimelineChange change)
{
  FnlTasksPanel *self = FNL_TASKS_PANEL (panel);
  FnlTaskIndex task;

  if ((change & FNL_CHANGE_SELECTION) == 0)
    return;

  task = fnl_selection_get_task (fnl_panel_get_selection (panel));
  if (task != FNL_TASK_NONE)
    fnl_table_view_select (self->table, task);
  else
    fnl_table_view_unselect_all (self->table);
}

static void
fnl_tasks_panel_class_init (FnlTasksPanelClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  FnlPanelClass *panel_class = FNL_PANEL_CLASS (klass);

  panel_class->interests = FNL_CHANGE_RANGE;
  panel_class->is_present = is_present;
  panel_class->compute = compute;
  panel_class->timeline_changed = timeline_changed;

  gtk_widget_class_set_template_from_resource (widget_class, FNL_UI_PATH "panels/tasks-panel.ui");
  gtk_widget_class_bind_template_child (widget_class, FnlTasksPanel, table);
  gtk_widget_class_bind_template_child (widget_class, FnlTasksPanel, times);
  gtk_widget_class_bind_template_callback (widget_class, on_row_selected);
  gtk_widget_class_bind_template_callback (widget_class, on_row_activated);
}

static void
fnl_tasks_panel_init (FnlTasksPanel *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  fnl_panel_set_table_view (FNL_PANEL (self), self->table);
  fnl_panel_set_chooser (FNL_PANEL (self), self->times);
}
