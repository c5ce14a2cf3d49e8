/* The panel that says why the GPU queues were idle in the selected range. It is part of the
 * Bottleneck panel. */

#include "config.h"

#include "panels/fnl-panel-list.h"

#include "gpu/fnl-queue-idle.h"
#include "panels/fnl-findings-link.h"

/* The tables, in the order of the drop-down list `part`. */
enum
{
  PART_CAUSES,
  PART_QUEUES,
  PART_GAPS,
};

struct _FnlIdlePanel
{
  FnlPanel parent_instance;

  GtkDropDown *part;
  FnlTableView *table;
  FnlFindingsLink *link;
};

G_DEFINE_FINAL_TYPE (FnlIdlePanel, fnl_idle_panel, FNL_TYPE_PANEL)

static gboolean
is_present (const FnlSession *session)
{
  for (FnlTrackId id = 0; id < session->n_tracks; id++)
    if (session->tracks[id]->kind == FNL_TRACK_GPU_QUEUE)
      return TRUE;

  return FALSE;
}

static gpointer
compute (const FnlPanelQuery *query, GCancellable *cancellable, GError **error)
{
  g_autoptr (GArray) idles = fnl_idle_list (query->session, query->range, cancellable, error);
  GPtrArray *tables;

  if (idles == NULL)
    return NULL;

  tables = g_ptr_array_new_with_free_func ((GDestroyNotify) fnl_table_unref);
  g_ptr_array_insert (tables, PART_CAUSES,
                      fnl_idle_cause_table_new (query->session, query->range, idles));
  g_ptr_array_insert (tables, PART_QUEUES,
                      fnl_queue_table_new (query->session, query->range, idles));
  g_ptr_array_insert (tables, PART_GAPS, fnl_idle_table_new (query->session, idles));

  return tables;
}

static void
present (FnlPanel *panel, const FnlPanelQuery *query, gpointer result)
{
  const GPtrArray *tables = result;

  for (guint i = 0; i < tables->len; i++)
    fnl_findings_link_set_table (FNL_IDLE_PANEL (panel)->link, i, tables->pdata[i],
                                 i == PART_GAPS ? fnl_idle_table_get_evidence : NULL);
}

static void
fnl_idle_panel_class_init (FnlIdlePanelClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  FnlPanelClass *panel_class = FNL_PANEL_CLASS (klass);

  panel_class->interests = FNL_CHANGE_RANGE;
  panel_class->is_present = is_present;
  panel_class->compute = compute;
  panel_class->free_result = (GDestroyNotify) g_ptr_array_unref;
  panel_class->present = present;

  gtk_widget_class_set_template_from_resource (widget_class, FNL_UI_PATH "panels/idle-panel.ui");
  gtk_widget_class_bind_template_child (widget_class, FnlIdlePanel, part);
  gtk_widget_class_bind_template_child (widget_class, FnlIdlePanel, table);
}

static void
fnl_idle_panel_init (FnlIdlePanel *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->link = fnl_findings_link_new (self, self->table, self->part);
}
