#include "config.h"

#include "fnl-panel.h"

#include <glib/gi18n-lib.h>

#include "fnl-error.h"
#include "fnl-settings.h"
#include "fnl-worker.h"
#include "widgets/fnl-gtk-basics.h"

/* Milliseconds before a panel shows "Calculating…". Most answers come sooner. */
#define PATIENCE 1000

typedef struct
{
  FnlDocument *document;
  FnlTimeline *timeline;
  FnlSelection *selection;
  FnlWorker *worker;
  GSList *table_views;       /* every FnlTableView in the panel's template */
  FnlTableView *result_view; /* the view that shows the result of `compute`, or NULL */
  GtkDropDown *chooser;
  gint64 lineage;
  gboolean is_stale; /* something changed while the panel was hidden */

  gboolean is_paused;
  FnlSession *asked_session; /* the last query's snapshot; a paused panel goes on using it */
  guint interval;
  guint interval_source;

  GtkStack *stack;
  AdwBin *content;
  GtkLabel *explanation;
  GtkWidget *work_notice;
  guint patience_source;
} FnlPanelPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (FnlPanel, fnl_panel, ADW_TYPE_BIN)

enum
{
  PROP_DOCUMENT = 1,
  PROP_CONTENT,
};

typedef struct
{
  const FnlPanelClass *klass;
  FnlPanelQuery query;
  gpointer result;
  GError *error;
} Job;

static gpointer
prepare_job (gpointer owner)
{
  FnlPanelPrivate *priv = fnl_panel_get_instance_private (owner);
  FnlSession *session = fnl_selection_get_session (priv->selection);
  Job *job;

  if (session == NULL || !fnl_panel_is_present (owner, session))
    return NULL;

  if (!priv->is_paused || priv->asked_session == NULL)
    {
      g_clear_pointer (&priv->asked_session, fnl_session_unref);
      priv->asked_session = fnl_session_ref (session);
    }

  job = g_new0 (Job, 1);
  job->klass = FNL_PANEL_GET_CLASS (owner);
  job->query = (FnlPanelQuery){
    .session = fnl_session_ref (priv->asked_session),
    .range = fnl_selection_get_range (priv->selection),
    .tracks = fnl_selection_list_tracks (priv->selection),
    .selection = *fnl_selection_get_item (priv->selection),
    .task = fnl_selection_get_task (priv->selection),
    .budget = fnl_selection_get_budget (priv->selection),
    .wait_pattern = fnl_settings_dup_wait_pattern (),
    .choice = priv->chooser != NULL ? gtk_drop_down_get_selected (priv->chooser) : 0,
    .options = job->klass->dup_options != NULL ? job->klass->dup_options (owner) : NULL,
  };

  if ((job->klass->interests & FNL_CHANGE_RANGE) && !priv->is_paused
      && fnl_selection_is_dropped (priv->selection, job->query.range))
    g_set_error_literal (&job->error, FNL_ERROR, FNL_ERROR_NO_DATA,
                         _ ("The flight recorder has dropped the selected range"));

  /* A paused panel uses an older snapshot, so leave out the tracks that are newer than that. */
  for (guint i = job->query.tracks->len; i-- > 0;)
    if (g_array_index (job->query.tracks, FnlTrackId, i) >= priv->asked_session->n_tracks)
      g_array_remove_index (job->query.tracks, i);

  return job;
}

static void
run_job (gpointer data, GCancellable *cancellable)
{
  Job *job = data;

  if (job->klass->compute != NULL && job->error == NULL)
    job->result = job->klass->compute (&job->query, cancellable, &job->error);
}

static gboolean
on_patience_over (gpointer data)
{
  FnlPanelPrivate *priv = fnl_panel_get_instance_private (data);

  priv->patience_source = 0;
  gtk_widget_set_visible (priv->work_notice, fnl_worker_is_busy (priv->worker));

  return G_SOURCE_REMOVE;
}

static void
stop_waiting (FnlPanel *self)
{
  FnlPanelPrivate *priv = fnl_panel_get_instance_private (self);

  g_clear_handle_id (&priv->patience_source, g_source_remove);
  gtk_widget_set_visible (priv->work_notice, FALSE);
  gtk_widget_remove_css_class (GTK_WIDGET (self), "waiting");
}

static void
finish_job (gpointer owner, gpointer data)
{
  FnlPanelPrivate *priv = fnl_panel_get_instance_private (owner);
  Job *job = data;

  stop_waiting (owner);

  if (job->error != NULL)
    {
      gtk_label_set_text (priv->explanation, job->error->message);
      gtk_stack_set_visible_child (priv->stack, GTK_WIDGET (priv->explanation));
      return;
    }

  if (priv->result_view != NULL)
    fnl_table_view_set_table (priv->result_view, job->result);
  if (job->klass->present != NULL)
    job->klass->present (owner, &job->query, job->result);

  gtk_stack_set_visible_child (priv->stack, GTK_WIDGET (priv->content));
}

static void
free_job (gpointer data)
{
  Job *job = data;

  g_clear_pointer (&job->result, job->klass->free_result);
  g_clear_pointer (&job->query.options, job->klass->free_options);
  g_clear_error (&job->error);
  g_array_unref (job->query.tracks);
  g_free (job->query.wait_pattern);
  fnl_session_unref (job->query.session);
  g_free (job);
}

FnlDocument *
fnl_panel_get_document (gpointer self)
{
  FnlPanelPrivate *priv = fnl_panel_get_instance_private (self);

  return priv->document;
}

FnlSelection *
fnl_panel_get_selection (gpointer self)
{
  FnlPanelPrivate *priv = fnl_panel_get_instance_private (self);

  return priv->selection;
}

FnlSession *
fnl_panel_get_session (gpointer self)
{
  return fnl_selection_get_session (fnl_panel_get_selection (self));
}

FnlTimeline *
fnl_panel_get_timeline (gpointer self)
{
  FnlPanelPrivate *priv = fnl_panel_get_instance_private (self);

  return priv->timeline;
}

void
fnl_panel_set_table_view (FnlPanel *self, FnlTableView *view)
{
  FnlPanelPrivate *priv = fnl_panel_get_instance_private (self);

  priv->result_view = view;
}

void
fnl_panel_set_chooser (FnlPanel *self, GtkDropDown *chooser)
{
  FnlPanelPrivate *priv = fnl_panel_get_instance_private (self);

  priv->chooser = chooser;
  g_signal_connect_swapped (chooser, "notify::selected", G_CALLBACK (fnl_panel_refresh), self);
}

void
fnl_panel_style_timer_cell (gpointer self, FnlCellStyle *style, FnlTimerId timer)
{
  FnlTimeline *timeline = fnl_panel_get_timeline (self);

  style->swatch =
      fnl_rgba_of_color (fnl_scene_get_timer_color (fnl_timeline_get_scene (timeline), timer));
  if (timer == fnl_timeline_get_highlighted_timer (timeline))
    style->flags |= FNL_CELL_BOLD;
}

void
fnl_panel_fill_in (gpointer self)
{
  FnlPanelPrivate *priv = fnl_panel_get_instance_private (self);

  priv->is_stale = !gtk_widget_get_mapped (self);
  if (!priv->is_stale)
    fnl_worker_restart (priv->worker);
}

void
fnl_panel_refresh (gpointer self)
{
  FnlPanelPrivate *priv = fnl_panel_get_instance_private (self);

  fnl_panel_fill_in (self);
  if (priv->is_stale)
    return;

  gtk_widget_add_css_class (self, "waiting");
  if (priv->patience_source == 0)
    priv->patience_source = g_timeout_add (PATIENCE, on_patience_over, self);
}

static gboolean
on_interval_over (gpointer data)
{
  FnlPanelPrivate *priv = fnl_panel_get_instance_private (data);

  priv->interval_source = 0;
  fnl_worker_queue (priv->worker);

  return G_SOURCE_REMOVE;
}

static void
follow_snapshot (FnlPanel *self)
{
  FnlPanelPrivate *priv = fnl_panel_get_instance_private (self);

  if (!gtk_widget_get_mapped (GTK_WIDGET (self)))
    priv->is_stale = TRUE;
  else if (!priv->is_paused && priv->interval_source == 0)
    priv->interval_source = g_timeout_add (priv->interval, on_interval_over, self);
}

void
fnl_panel_set_paused (FnlPanel *self, gboolean paused)
{
  FnlPanelPrivate *priv = fnl_panel_get_instance_private (self);

  priv->is_paused = paused;
  g_clear_handle_id (&priv->interval_source, g_source_remove);
  follow_snapshot (self);
}

void
fnl_panel_set_interval (FnlPanel *self, guint milliseconds)
{
  FnlPanelPrivate *priv = fnl_panel_get_instance_private (self);

  priv->interval = milliseconds;
}

gboolean
fnl_panel_is_busy (FnlPanel *self)
{
  FnlPanelPrivate *priv = fnl_panel_get_instance_private (self);

  return priv->interval_source != 0 || fnl_worker_is_busy (priv->worker);
}

gboolean
fnl_panel_is_present (FnlPanel *self, const FnlSession *session)
{
  const FnlPanelClass *klass = FNL_PANEL_GET_CLASS (self);

  return klass->is_present == NULL || klass->is_present (session);
}

static void
on_timeline_changed (FnlPanel *self, FnlTimelineChange change)
{
  FnlPanelPrivate *priv = fnl_panel_get_instance_private (self);
  const FnlPanelClass *klass = FNL_PANEL_GET_CLASS (self);
  const FnlSession *session = fnl_selection_get_session (priv->selection);
  gint64 lineage = session != NULL ? (gint64) session->lineage : -1;

  if (lineage != priv->lineage)
    {
      priv->lineage = lineage;
      g_clear_pointer (&priv->asked_session, fnl_session_unref);
      for (const GSList *link = priv->table_views; link != NULL; link = link->next)
        fnl_table_view_set_table (link->data, NULL);
      g_signal_emit_by_name (self, "reset");
      fnl_panel_refresh (self);
    }
  else if (change & FNL_CHANGE_SESSION)
    follow_snapshot (self);
  else if (change & klass->interests)
    fnl_panel_refresh (self);

  for (const GSList *link = priv->table_views; link != NULL && (change & klass->restyles);
       link = link->next)
    fnl_table_view_redraw (link->data);

  g_signal_emit_by_name (self, "timeline-changed", change);
}

static void
fnl_panel_map (GtkWidget *widget)
{
  FnlPanelPrivate *priv = fnl_panel_get_instance_private (FNL_PANEL (widget));

  GTK_WIDGET_CLASS (fnl_panel_parent_class)->map (widget);

  if (priv->is_stale)
    fnl_panel_refresh (widget);
}

static void
fnl_panel_unmap (GtkWidget *widget)
{
  FnlPanelPrivate *priv = fnl_panel_get_instance_private (FNL_PANEL (widget));

  priv->is_stale |= fnl_panel_is_busy (FNL_PANEL (widget));
  g_clear_handle_id (&priv->interval_source, g_source_remove);
  fnl_worker_cancel (priv->worker);
  stop_waiting (FNL_PANEL (widget));

  GTK_WIDGET_CLASS (fnl_panel_parent_class)->unmap (widget);
}

static gboolean
focus_first_table (GtkWidget *widget)
{
  if (!gtk_widget_get_visible (widget) || !gtk_widget_get_child_visible (widget))
    return FALSE;
  if (FNL_IS_TABLE_VIEW (widget))
    return gtk_widget_grab_focus (widget);

  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    if (focus_first_table (child))
      return TRUE;

  return FALSE;
}

static gboolean
fnl_panel_grab_focus (GtkWidget *widget)
{
  return focus_first_table (widget) || fnl_widget_pass_focus_on (widget, GTK_DIR_TAB_FORWARD);
}

/* Hands the document to the table views and the nested panels among the descendants of @parent. */
static void
share_document (FnlPanelPrivate *priv, GtkWidget *parent)
{
  for (GtkWidget *child = gtk_widget_get_first_child (parent); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    if (FNL_IS_PANEL (child))
      g_object_set (child, "document", priv->document, NULL);
    else if (FNL_IS_TABLE_VIEW (child))
      {
        fnl_table_view_set_document (FNL_TABLE_VIEW (child), priv->document);
        priv->table_views = g_slist_prepend (priv->table_views, child);
      }
    else
      share_document (priv, child);
}

static void
fnl_panel_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  FnlPanelPrivate *priv = fnl_panel_get_instance_private (FNL_PANEL (object));

  if (id == PROP_CONTENT)
    adw_bin_set_child (priv->content, g_value_get_object (value));
  else if (priv->document == NULL && g_set_object (&priv->document, g_value_get_object (value)))
    {
      priv->timeline = fnl_document_get_timeline (priv->document);
      priv->selection = fnl_timeline_get_selection (priv->timeline);
      g_signal_connect_object (priv->timeline, "changed", G_CALLBACK (on_timeline_changed), object,
                               G_CONNECT_SWAPPED);
      share_document (priv, GTK_WIDGET (priv->content));
      g_signal_emit_by_name (object, "attached");
    }
}

static void
fnl_panel_dispose (GObject *object)
{
  const FnlPanelClass *klass = FNL_PANEL_GET_CLASS (object);

  /* `reset` may use the panel's widgets, which are gone if dispose has run before. */
  if (klass->reset != NULL && adw_bin_get_child (ADW_BIN (object)) != NULL)
    klass->reset (FNL_PANEL (object));

  G_OBJECT_CLASS (fnl_panel_parent_class)->dispose (object);
}

static void
fnl_panel_finalize (GObject *object)
{
  FnlPanelPrivate *priv = fnl_panel_get_instance_private (FNL_PANEL (object));

  fnl_worker_free (priv->worker);
  g_clear_pointer (&priv->asked_session, fnl_session_unref);
  g_slist_free (priv->table_views);
  g_clear_object (&priv->document);

  G_OBJECT_CLASS (fnl_panel_parent_class)->finalize (object);
}

static void
fnl_panel_class_init (FnlPanelClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->set_property = fnl_panel_set_property;
  object_class->dispose = fnl_panel_dispose;
  object_class->finalize = fnl_panel_finalize;
  widget_class->map = fnl_panel_map;
  widget_class->unmap = fnl_panel_unmap;
  widget_class->focus = fnl_widget_pass_focus_on;
  widget_class->grab_focus = fnl_panel_grab_focus;
  klass->free_options = g_free;
  klass->free_result = (GDestroyNotify) fnl_table_unref;

  g_object_class_install_property (object_class, PROP_DOCUMENT,
                                   g_param_spec_object ("document", NULL, NULL, FNL_TYPE_DOCUMENT,
                                                        G_PARAM_WRITABLE | G_PARAM_CONSTRUCT));
  g_object_class_install_property (
      object_class, PROP_CONTENT,
      g_param_spec_object ("content", NULL, NULL, GTK_TYPE_WIDGET, G_PARAM_WRITABLE));

  g_signal_new ("attached", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST,
                G_STRUCT_OFFSET (FnlPanelClass, attached), NULL, NULL, NULL, G_TYPE_NONE, 0);
  g_signal_new ("reset", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST,
                G_STRUCT_OFFSET (FnlPanelClass, reset), NULL, NULL, NULL, G_TYPE_NONE, 0);
  g_signal_new ("timeline-changed", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST,
                G_STRUCT_OFFSET (FnlPanelClass, timeline_changed), NULL, NULL, NULL, G_TYPE_NONE, 1,
                G_TYPE_UINT);

  g_type_ensure (FNL_TYPE_TABLE_VIEW);

  gtk_widget_class_set_css_name (widget_class, "panel");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_TAB_PANEL);
  gtk_widget_class_set_template_from_resource (widget_class, FNL_UI_PATH "panels/panel.ui");
  gtk_widget_class_bind_template_child_private (widget_class, FnlPanel, stack);
  gtk_widget_class_bind_template_child_private (widget_class, FnlPanel, content);
  gtk_widget_class_bind_template_child_private (widget_class, FnlPanel, explanation);
  gtk_widget_class_bind_template_child_private (widget_class, FnlPanel, work_notice);
}

static void
fnl_panel_init (FnlPanel *self)
{
  static const FnlWorkerFuncs funcs = { prepare_job, run_job, finish_job, free_job };
  FnlPanelPrivate *priv = fnl_panel_get_instance_private (self);

  priv->worker = fnl_worker_new (&funcs, self);
  priv->lineage = -1;
  gtk_widget_init_template (GTK_WIDGET (self));
  g_signal_connect_object (fnl_settings_get (), "changed::" FNL_WAIT_PATTERN,
                           G_CALLBACK (fnl_panel_refresh), self, G_CONNECT_SWAPPED);
}
