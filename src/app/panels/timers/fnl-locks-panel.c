/* The Locks panel: how long threads waited for each lock, and who held it. */

#include "config.h"

#include "panels/fnl-panel-list.h"

#include "instances/fnl-locks.h"
#include "panels/fnl-findings-link.h"

struct _FnlLocksPanel
{
  FnlPanel parent_instance;

  GtkDropDown *part; /* its items are in the order of FnlLockTable */
  FnlTableView *table;
  FnlFindingsLink *link;
};

G_DEFINE_FINAL_TYPE (FnlLocksPanel, fnl_locks_panel, FNL_TYPE_PANEL)

/* Whether the trace may tell who held its locks. That takes flows, which show a lock being handed
 * over, or an Android trace, which names the holders and is recognised by its context switches. */
static gboolean
is_present (const FnlSession *session)
{
  return session->flows.incoming.end > 0 || session->context_switches.end > 0;
}

static gpointer
compute (const FnlPanelQuery *query, GCancellable *cancellable, GError **error)
{
  return fnl_locks_list_tables (query->session, &(FnlQuery){ query->range, query->tracks },
                                query->wait_pattern, cancellable, error);
}

static void
present (FnlPanel *panel, const FnlPanelQuery *query, gpointer result)
{
  const GPtrArray *tables = result;

  for (guint i = 0; i < tables->len; i++)
    fnl_findings_link_set_table (FNL_LOCKS_PANEL (panel)->link, i, tables->pdata[i], NULL);
}

static void
fnl_locks_panel_class_init (FnlLocksPanelClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  FnlPanelClass *panel_class = FNL_PANEL_CLASS (klass);

  panel_class->interests = FNL_CHANGE_RANGE | FNL_CHANGE_TRACKS;
  panel_class->is_present = is_present;
  panel_class->compute = compute;
  panel_class->free_result = (GDestroyNotify) g_ptr_array_unref;
  panel_class->present = present;

  gtk_widget_class_set_template_from_resource (widget_class, FNL_UI_PATH "panels/locks-panel.ui");
  gtk_widget_class_bind_template_child (widget_class, FnlLocksPanel, part);
  gtk_widget_class_bind_template_child (widget_class, FnlLocksPanel, table);
}

static void
fnl_locks_panel_init (FnlLocksPanel *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->link = fnl_findings_link_new (self, self->table, self->part);
}
