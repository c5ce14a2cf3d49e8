#include "config.h"

#include "fnl-findings-link.h"

#define MAX_TABLES 4

struct _FnlFindingsLink
{
  FnlPanel *panel;
  FnlTableView *view;
  GtkDropDown *chooser;
  FnlTable *tables[MAX_TABLES];
  FnlEvidenceFunc funcs[MAX_TABLES];
};

static guint
get_choice (const FnlFindingsLink *self)
{
  return self->chooser != NULL ? MIN (gtk_drop_down_get_selected (self->chooser), MAX_TABLES - 1)
                               : 0;
}

static FnlItem
get_evidence (const FnlFindingsLink *self, guint row)
{
  const FnlTable *table = fnl_table_view_get_table (self->view);
  FnlEvidenceFunc func = self->funcs[get_choice (self)];

  if (row == FNL_TABLE_NO_ROW || table == NULL)
    return FNL_NO_ITEM;

  return func != NULL ? func (table, row) : fnl_findings_get_evidence (table, row);
}

/* Moves the view but keeps the selected range, because the panel's table depends on that range. */
static void
on_row_selected (FnlFindingsLink *self, guint row)
{
  FnlTimeline *timeline = fnl_panel_get_timeline (self->panel);
  FnlItem evidence = get_evidence (self, row);
  FnlRange own_range;

  if (!fnl_item_get_range (&evidence, fnl_timeline_get_session (timeline), &own_range))
    own_range = FNL_RANGE_ALL;

  if (evidence.range.start < evidence.range.end && evidence.kind != FNL_ITEM_TASK
      && !fnl_range_equal (evidence.range, own_range))
    fnl_timeline_fit (timeline, evidence.range);

  fnl_timeline_go_to (timeline, &evidence);
}

static void
on_row_activated (FnlFindingsLink *self, guint row)
{
  FnlTimeline *timeline = fnl_panel_get_timeline (self->panel);
  FnlItem evidence = get_evidence (self, row);

  if (evidence.kind == FNL_ITEM_FRAME)
    fnl_timeline_select_frame (timeline, FNL_FRAME_GAME, evidence.frame);
  else if (evidence.range.start < evidence.range.end)
    fnl_timeline_fit (timeline, evidence.range);
}

static void
on_choice_changed (FnlFindingsLink *self)
{
  fnl_table_view_set_table (self->view, NULL);
  fnl_table_view_set_sort (self->view, NULL, FALSE);
  fnl_table_view_set_table (self->view, self->tables[get_choice (self)]);
}

static void
drop_tables (FnlFindingsLink *self)
{
  for (guint i = 0; i < MAX_TABLES; i++)
    g_clear_pointer (&self->tables[i], fnl_table_unref);
}

static void
link_free (gpointer self)
{
  drop_tables (self);
  g_free (self);
}

FnlFindingsLink *
fnl_findings_link_new (gpointer panel, FnlTableView *view, GtkDropDown *chooser)
{
  FnlFindingsLink *self = g_new (FnlFindingsLink, 1);

  *self = (FnlFindingsLink){ panel, view, chooser };
  g_object_set_data_full (panel, "findings-link", self, link_free);
  g_signal_connect_swapped (panel, "reset", G_CALLBACK (drop_tables), self);
  g_signal_connect_swapped (view, "row-selected", G_CALLBACK (on_row_selected), self);
  g_signal_connect_swapped (view, "row-activated", G_CALLBACK (on_row_activated), self);

  if (chooser != NULL)
    g_signal_connect_swapped (chooser, "notify::selected", G_CALLBACK (on_choice_changed), self);

  return self;
}

void
fnl_findings_link_set_table (FnlFindingsLink *self,
                             guint index,
                             FnlTable *table,
                             FnlEvidenceFunc func)
{
  g_return_if_fail (index < MAX_TABLES && table != NULL);

  g_clear_pointer (&self->tables[index], fnl_table_unref);
  self->tables[index] = fnl_table_ref (table);
  self->funcs[index] = func;

  if (index != get_choice (self))
    return;

  /* Row numbers differ in the new table, so the selection is dropped. */
  fnl_table_view_unselect_all (self->view);
  fnl_table_view_set_table (self->view, table);
}

gboolean
fnl_findings_link_set_last_table (FnlFindingsLink *self,
                                  guint index,
                                  const char *title,
                                  FnlTable *table)
{
  GListModel *items = gtk_drop_down_get_model (self->chooser);
  gboolean was_listed = index < g_list_model_get_n_items (items);

  if (table == NULL && was_listed)
    gtk_string_list_remove (GTK_STRING_LIST (items), index);
  if (table == NULL)
    return FALSE;

  if (!was_listed)
    gtk_string_list_append (GTK_STRING_LIST (items), title);
  fnl_findings_link_set_table (self, index, table, NULL);

  return !was_listed;
}
