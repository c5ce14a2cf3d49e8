#include "config.h"

#include "fnl-pass-table-panel.h"

#include <glib/gi18n-lib.h>

#include "fnl-text.h"

typedef struct
{
  FnlPasses *live_passes; /* the previous result for a live game, to smooth the times against */
  FnlTableView *table;
  GtkToggleButton *pause_button;
} FnlPassTablePanelPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (FnlPassTablePanel, fnl_pass_table_panel, FNL_TYPE_PANEL)

/* The inputs of one run of `compute`, and the results that it fills in. */
typedef struct
{
  const FnlPassTablePanelClass *klass;
  FnlPassTableFlags flags;
  FnlPasses *previous;
  FnlPasses *passes;
  FnlTable *table;
} Job;

static const FnlListedPass *
get_first_listed (const FnlSession *session)
{
  const FnlPagedArray *listed = &session->listed_passes;

  return listed->first < listed->end ? fnl_paged_array_get (listed, listed->first) : NULL;
}

gboolean
fnl_session_lists_pass_times (const FnlSession *session)
{
  return get_first_listed (session) != NULL
         && get_first_listed (session)->duration != FNL_TIME_NONE;
}

gboolean
fnl_session_lists_statistics (const FnlSession *session)
{
  return get_first_listed (session) != NULL && get_first_listed (session)->has_statistics;
}

static gboolean
shows_newest_frame (const FnlPanelQuery *query)
{
  return !query->session->is_complete && fnl_range_equal (query->range, FNL_RANGE_ALL)
         && get_first_listed (query->session) == NULL;
}

static gpointer
dup_options (FnlPanel *panel)
{
  FnlPassTablePanelPrivate *priv =
      fnl_pass_table_panel_get_instance_private (FNL_PASS_TABLE_PANEL (panel));
  Job *job = g_new0 (Job, 1);

  job->klass = FNL_PASS_TABLE_PANEL_GET_CLASS (panel);
  job->flags = fnl_setting_flags_get (job->klass->switches);
  job->previous = priv->live_passes != NULL ? fnl_passes_ref (priv->live_passes) : NULL;

  return job;
}

static void
free_options (gpointer data)
{
  Job *job = data;

  g_clear_pointer (&job->previous, fnl_passes_unref);
  g_clear_pointer (&job->passes, fnl_passes_unref);
  g_clear_pointer (&job->table, fnl_table_unref);
  g_free (job);
}

static gpointer
compute (const FnlPanelQuery *query, GCancellable *cancellable, GError **error)
{
  Job *job = query->options;

  job->passes = shows_newest_frame (query)
                    ? fnl_passes_new_latest (query->session, job->previous)
                    : fnl_passes_new (query->session, query->range, cancellable, error);
  if (job->passes != NULL)
    job->table = job->klass->new_table (job->passes, query->budget, job->flags);

  return NULL;
}

static char *
dup_frames_text (const FnlPasses *passes, gboolean is_live)
{
  char count[FNL_NUMBER_TEXT_SIZE];

  if (is_live)
    return g_strdup (_ ("newest frame"));

  if (passes->n_frames > 1)
    return g_strdup_printf (
        g_dngettext (GETTEXT_PACKAGE, "mean of %s frame", "mean of %s frames", passes->n_frames),
        fnl_text_format_count (passes->n_frames, count));

  if (passes->frame_number != FNL_FRAME_NONE)
    return g_strdup_printf (_ ("frame %lld"), (long long) passes->frame_number);

  return g_strdup (passes->is_listed || passes->passes->len == 0 ? _ ("one frame")
                                                                 : _ ("this trace has no frames"));
}

static void
present (FnlPanel *panel, const FnlPanelQuery *query, gpointer data)
{
  FnlPassTablePanelPrivate *priv =
      fnl_pass_table_panel_get_instance_private (FNL_PASS_TABLE_PANEL (panel));
  const Job *job = query->options;
  g_autofree char *frames = dup_frames_text (job->passes, shows_newest_frame (query));

  g_clear_pointer (&priv->live_passes, fnl_passes_unref);
  if (shows_newest_frame (query))
    priv->live_passes = fnl_passes_ref (job->passes);

  fnl_table_view_set_table (priv->table, job->table);
  FNL_PASS_TABLE_PANEL_GET_CLASS (panel)->show_passes (FNL_PASS_TABLE_PANEL (panel), job->passes,
                                                       job->table, frames);
}

static void
reset (FnlPanel *panel)
{
  FnlPassTablePanelPrivate *priv =
      fnl_pass_table_panel_get_instance_private (FNL_PASS_TABLE_PANEL (panel));

  g_clear_pointer (&priv->live_passes, fnl_passes_unref);
  gtk_toggle_button_set_active (priv->pause_button, FALSE);
}

static void
timeline_changed (FnlPanel *panel, FnlTimelineChange change)
{
  FnlPassTablePanelPrivate *priv =
      fnl_pass_table_panel_get_instance_private (FNL_PASS_TABLE_PANEL (panel));
  const FnlSession *session = fnl_panel_get_session (panel);
  gboolean is_live = session != NULL && !session->is_complete;

  gtk_widget_set_visible (GTK_WIDGET (priv->pause_button), is_live);
  if (!is_live)
    gtk_toggle_button_set_active (priv->pause_button, FALSE);
}

static void
go_to_row (FnlPassTablePanel *self, guint row, FnlTableView *view)
{
  const FnlPass *pass =
      row != FNL_TABLE_NO_ROW ? fnl_pass_table_get (fnl_table_view_get_table (view), row) : NULL;

  if (pass != NULL && pass->longest.track != FNL_ID_NONE)
    fnl_timeline_go_to_span (fnl_panel_get_timeline (self), pass->longest);
}

static void
on_pause_toggled (FnlPanel *panel, GtkToggleButton *button)
{
  fnl_panel_set_paused (panel, gtk_toggle_button_get_active (button));
}

void
fnl_pass_table_panel_set_widgets (FnlPassTablePanel *self,
                                  FnlTableView *table,
                                  GtkToggleButton *pause_button)
{
  FnlPassTablePanelPrivate *priv = fnl_pass_table_panel_get_instance_private (self);

  priv->table = table;
  priv->pause_button = pause_button;
  g_signal_connect_swapped (table, "row-selected", G_CALLBACK (go_to_row), self);
  g_signal_connect_swapped (table, "row-activated", G_CALLBACK (go_to_row), self);
  g_signal_connect_swapped (pause_button, "toggled", G_CALLBACK (on_pause_toggled), self);
  fnl_setting_flags_watch (FNL_PASS_TABLE_PANEL_GET_CLASS (self)->switches,
                           G_CALLBACK (fnl_panel_refresh), self);
}

static void
fnl_pass_table_panel_class_init (FnlPassTablePanelClass *klass)
{
  FnlPanelClass *panel_class = FNL_PANEL_CLASS (klass);

  panel_class->interests = FNL_CHANGE_RANGE | FNL_CHANGE_OPTIONS;
  panel_class->dup_options = dup_options;
  panel_class->free_options = free_options;
  panel_class->compute = compute;
  panel_class->present = present;
  panel_class->reset = reset;
  panel_class->timeline_changed = timeline_changed;
}

static void
fnl_pass_table_panel_init (FnlPassTablePanel *self)
{
}
