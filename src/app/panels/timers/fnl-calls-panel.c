/* The Callers and Callees panel. Its timer is that of the selected span, or the one given to the
 * action "calls.set-timer". */

#include "config.h"

#include "panels/fnl-panel-list.h"

#include <glib/gi18n-lib.h>

#include "fnl-error.h"
#include "timers/fnl-call-tree.h"

struct _FnlCallsPanel
{
  FnlPanel parent_instance;

  FnlTimerId timer;

  FnlTableView *callers;
  FnlTableView *callees;
};

G_DEFINE_FINAL_TYPE (FnlCallsPanel, fnl_calls_panel, FNL_TYPE_PANEL)

static void
set_timer (FnlCallsPanel *self, FnlTimerId timer)
{
  if (timer == self->timer)
    return;

  self->timer = timer;
  fnl_panel_refresh (self);
}

static void
on_set_timer (GtkWidget *widget, const char *action, GVariant *timer)
{
  set_timer (FNL_CALLS_PANEL (widget), g_variant_get_uint32 (timer));
}

static gpointer
dup_options (FnlPanel *panel)
{
  return g_memdup2 (&FNL_CALLS_PANEL (panel)->timer, sizeof (FnlTimerId));
}

/* Returns a GPtrArray with a table for each FnlCallDirection. */
static gpointer
compute (const FnlPanelQuery *query, GCancellable *cancellable, GError **error)
{
  g_autoptr (GPtrArray) trees = g_ptr_array_new_with_free_func ((GDestroyNotify) fnl_table_unref);
  const FnlTimerId *timer = query->options;

  if (*timer == FNL_ID_NONE)
    {
      g_set_error_literal (error, FNL_ERROR, FNL_ERROR_NO_DATA,
                           _ ("Select a span or a timer to see who calls it and whom it calls"));
      return NULL;
    }

  for (FnlCallDirection direction = FNL_CALLERS; direction <= FNL_CALLEES; direction++)
    {
      FnlTable *tree =
          fnl_call_tree_new (query->session, &(FnlQuery){ query->range, query->tracks }, *timer,
                             direction, cancellable, error);

      if (tree == NULL)
        return NULL;

      g_ptr_array_add (trees, tree);
    }

  return g_steal_pointer (&trees);
}

static void
present (FnlPanel *panel, const FnlPanelQuery *query, gpointer result)
{
  FnlCallsPanel *self = FNL_CALLS_PANEL (panel);
  const GPtrArray *trees = result;

  fnl_table_view_set_table (self->callers, trees->pdata[FNL_CALLERS]);
  fnl_table_view_set_table (self->callees, trees->pdata[FNL_CALLEES]);
}

static void
style_cell (const FnlTable *table, guint row, guint column, FnlCellStyle *style, gpointer data)
{
  if (column == FNL_CALL_COLUMN_NAME)
    fnl_panel_style_timer_cell (data, style, fnl_call_tree_get_key (table, row));
  else if (column == FNL_CALL_COLUMN_SHARE)
    style->bar = fnl_table_get_cell (table, row, column).number;
}

static void
on_row_activated (FnlCallsPanel *self, guint row, FnlTableView *view)
{
  set_timer (self, fnl_call_tree_get_key (fnl_table_view_get_table (view), row));
}

static void
timeline_changed (FnlPanel *panel, FnlTimelineChange change)
{
  FnlCallsPanel *self = FNL_CALLS_PANEL (panel);

  set_timer (self,
             fnl_selection_follow_timer (fnl_panel_get_selection (self), change, self->timer));
}

static void
reset (FnlPanel *panel)
{
  FNL_CALLS_PANEL (panel)->timer = FNL_ID_NONE;
}

static void
fnl_calls_panel_class_init (FnlCallsPanelClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  FnlPanelClass *panel_class = FNL_PANEL_CLASS (klass);

  panel_class->interests = FNL_CHANGE_RANGE | FNL_CHANGE_TRACKS;
  panel_class->is_present = fnl_session_has_timers;
  panel_class->dup_options = dup_options;
  panel_class->compute = compute;
  panel_class->free_result = (GDestroyNotify) g_ptr_array_unref;
  panel_class->present = present;
  panel_class->reset = reset;
  panel_class->timeline_changed = timeline_changed;

  gtk_widget_class_install_action (widget_class, "calls.set-timer", "u", on_set_timer);
  gtk_widget_class_set_template_from_resource (widget_class, FNL_UI_PATH "panels/calls-panel.ui");
  gtk_widget_class_bind_template_child (widget_class, FnlCallsPanel, callers);
  gtk_widget_class_bind_template_child (widget_class, FnlCallsPanel, callees);
  gtk_widget_class_bind_template_callback (widget_class, on_row_activated);
}

static void
fnl_calls_panel_init (FnlCallsPanel *self)
{
  self->timer = FNL_ID_NONE;
  gtk_widget_init_template (GTK_WIDGET (self));
  fnl_table_view_set_style_func (self->callers, style_cell, self);
  fnl_table_view_set_style_func (self->callees, style_cell, self);
}
