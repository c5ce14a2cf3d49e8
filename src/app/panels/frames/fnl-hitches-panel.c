/* The Hitches panel: the hitches of the whole trace, above the explanation of one frame. */

#include "config.h"

#include "panels/fnl-panel-list.h"

#include "explain/fnl-explain.h"
#include "fnl-findings.h"
#include "frames/fnl-frame-summary.h"
#include "frames/fnl-hitches.h"

/* Finding the causes of all hitches is slow, so each run of `compute` spends only this long on it.
 * The list shows the causes found so far, and the next run continues. */
#define TIME_FOR_CAUSES (150 * G_TIME_SPAN_MILLISECOND)
#define MAX_CAUSES 200

/* In a live session, a hitch's cause is looked for only once the frame is this old, so that its GPU
 * work and later frames have arrived. */
#define SETTLING_TIME FNL_SECOND

/* A cache of the hitches' causes, which each run of `compute` inherits and extends. */
typedef struct
{
  GHashTable *by_frame; /* frame index -> the text of its cause */
  char *wait_pattern;   /* the wait pattern that the causes were found with */
  /* The session that the causes were found in, if complete; else NULL. Never dereferenced. */
  const FnlSession *complete;
} Causes;

typedef struct
{
  Causes causes;
  GHashTable *known; /* the previous run's `by_frame` if it is still valid, or NULL */
  const FnlPanelQuery *query;
  GCancellable *cancellable;
  gint64 deadline; /* when to stop looking for new causes; 0 until the first is sought */
  guint n_asked;
  gboolean is_awaited; /* the user waits to step to another hitch, so seek no new causes */
  gboolean has_more;
} Job;

struct _FnlHitchesPanel
{
  FnlPanel parent_instance;

  FnlTableView *list;
  FnlTable *hitches;          /* the newest table, which the view shows once sorted; or NULL */
  FnlTime budget;             /* the frame budget that the list was made with */
  int awaited_steps;          /* how many hitches to step by, once the list is up to date */
  gboolean lacks_only_causes; /* the running query only adds causes, so `hitches` is up to date */
  Causes causes;
};

G_DEFINE_FINAL_TYPE (FnlHitchesPanel, fnl_hitches_panel, FNL_TYPE_PANEL)

/* The row of the selected frame, or FNL_TABLE_NO_ROW. Frames are matched by index and not by range,
 * because an unfinished frame may have grown since it was listed. */
static guint
find_selected_row (FnlHitchesPanel *self)
{
  FnlSelection *selection = fnl_panel_get_selection (self);
  const FnlSession *session = fnl_selection_get_session (selection);
  const FnlTable *hitches = self->hitches;
  FnlRange range = fnl_selection_get_range (selection);
  guint64 frame;

  if (hitches == NULL || !fnl_session_find_frame (session, FNL_FRAME_GAME, range.start, &frame)
      || !fnl_range_equal (fnl_frames_get_range (session, FNL_FRAME_GAME, frame), range))
    return FNL_TABLE_NO_ROW;

  for (guint row = 0; row < fnl_table_get_n_rows (hitches); row++)
    if (fnl_findings_get_evidence (hitches, row).frame == frame)
      return row;

  return FNL_TABLE_NO_ROW;
}

static void
on_row_selected (FnlHitchesPanel *self, guint row)
{
  if (row != FNL_TABLE_NO_ROW)
    fnl_timeline_select_frame (
        fnl_panel_get_timeline (self), FNL_FRAME_GAME,
        fnl_findings_get_evidence (fnl_table_view_get_table (self->list), row).frame);
}

static void
take_steps (FnlHitchesPanel *self)
{
  int step = self->awaited_steps < 0 ? -1 : 1;

  for (; self->awaited_steps != 0; self->awaited_steps -= step)
    {
      guint selected = find_selected_row (self);
      guint row = selected != FNL_TABLE_NO_ROW ? selected + step : 0;

      if (row < fnl_table_get_n_rows (self->hitches))
        fnl_timeline_select_frame (fnl_panel_get_timeline (self), FNL_FRAME_GAME,
                                   fnl_findings_get_evidence (self->hitches, row).frame);
      else
        gtk_widget_error_bell (GTK_WIDGET (self));
    }
}

/* "hitches.step": 1 selects the next milder hitch and -1 the next worse one, as soon as the list is
 * up to date. */
static void
on_step (GtkWidget *widget, const char *action, GVariant *step)
{
  FnlHitchesPanel *self = FNL_HITCHES_PANEL (widget);
  const FnlSession *session = fnl_panel_get_session (self);

  if (session == NULL || !fnl_session_has_game_frames (session))
    {
      gtk_widget_error_bell (GTK_WIDGET (self));
      return;
    }

  self->awaited_steps += g_variant_get_int32 (step);
  if (self->hitches != NULL && (self->lacks_only_causes || !fnl_panel_is_busy (FNL_PANEL (self))))
    take_steps (self);
}

static void
causes_clear (Causes *causes)
{
  g_clear_pointer (&causes->by_frame, g_hash_table_unref);
  g_clear_pointer (&causes->wait_pattern, g_free);
}

static gpointer
dup_options (FnlPanel *panel)
{
  const Causes *known = &FNL_HITCHES_PANEL (panel)->causes;
  Job *job = g_new0 (Job, 1);

  job->causes = (Causes){ known->by_frame != NULL ? g_hash_table_ref (known->by_frame) : NULL,
                          g_strdup (known->wait_pattern), known->complete };
  job->is_awaited = FNL_HITCHES_PANEL (panel)->awaited_steps != 0;

  return job;
}

static void
free_options (gpointer data)
{
  g_autofree Job *job = data;

  causes_clear (&job->causes);
}

static const char *
find_cause (guint64 index, gpointer data)
{
  Job *job = data;
  FnlSession *session = job->query->session;
  gpointer key = GSIZE_TO_POINTER (index);
  char *cause = job->known != NULL ? g_strdup (g_hash_table_lookup (job->known, key)) : NULL;
  g_autoptr (FnlExplanation) explanation = NULL;

  if (cause == NULL && job->n_asked < MAX_CAUSES
      && (session->is_complete
          || fnl_frames_get_range (session, FNL_FRAME_GAME, index).end
                 < session->extent.end - SETTLING_TIME))
    {
      job->deadline = job->deadline ?: g_get_monotonic_time () + TIME_FOR_CAUSES;
      if (job->is_awaited || g_get_monotonic_time () > job->deadline)
        job->has_more = TRUE;
      else if ((explanation =
                    fnl_explanation_new (session, index, FNL_RANGE_ALL, job->query->wait_pattern,
                                         job->cancellable, NULL))
               != NULL)
        cause = fnl_verdict_dup_brief (&explanation->verdict);
    }

  job->n_asked++;
  if (cause != NULL)
    g_hash_table_insert (job->causes.by_frame, key, cause);

  return cause;
}

static gpointer
compute (const FnlPanelQuery *query, GCancellable *cancellable, GError **error)
{
  Job *job = query->options;
  const FnlSession *complete = query->session->is_complete ? query->session : NULL;
  g_autoptr (GHashTable) known = job->causes.by_frame;
  gboolean still_holds = job->causes.complete == complete
                         && g_strcmp0 (job->causes.wait_pattern, query->wait_pattern) == 0;

  g_free (job->causes.wait_pattern);
  *job = (Job){ { g_hash_table_new_full (NULL, NULL, NULL, g_free), g_strdup (query->wait_pattern),
                  complete },
                still_holds ? known : NULL,
                query,
                cancellable,
                .is_awaited = job->is_awaited };

  return fnl_hitch_table_new_with_causes (query->session, FNL_RANGE_ALL, query->budget, find_cause,
                                          job);
}

static void
follow_range (FnlHitchesPanel *self)
{
  guint row = find_selected_row (self);

  if (row != FNL_TABLE_NO_ROW)
    fnl_table_view_select (self->list, row);
  else
    fnl_table_view_unselect_all (self->list);
}

static void
present (FnlPanel *panel, const FnlPanelQuery *query, gpointer result)
{
  FnlHitchesPanel *self = FNL_HITCHES_PANEL (panel);
  Job *job = query->options;

  causes_clear (&self->causes);
  self->causes = job->causes;
  job->causes = (Causes){ 0 };

  g_clear_pointer (&self->hitches, fnl_table_unref);
  self->hitches = fnl_table_ref (result);
  take_steps (self);
  follow_range (self);

  self->lacks_only_causes = job->has_more && query->session->is_complete;
  if (job->has_more)
    fnl_panel_fill_in (self);
}

static void
reset (FnlPanel *panel)
{
  FnlHitchesPanel *self = FNL_HITCHES_PANEL (panel);

  g_clear_pointer (&self->hitches, fnl_table_unref);
  self->awaited_steps = 0;
  self->lacks_only_causes = FALSE;
  causes_clear (&self->causes);
}

static void
timeline_changed (FnlPanel *panel, FnlTimelineChange change)
{
  FnlHitchesPanel *self = FNL_HITCHES_PANEL (panel);
  FnlTime budget = fnl_selection_get_budget (fnl_panel_get_selection (self));

  if (budget != self->budget || (change & FNL_CHANGE_SESSION) != 0)
    self->lacks_only_causes = FALSE;

  if (budget != self->budget)
    fnl_panel_refresh (self);
  else if ((change & FNL_CHANGE_RANGE) != 0)
    follow_range (self);

  self->budget = budget;
}

static void
fnl_hitches_panel_class_init (FnlHitchesPanelClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  FnlPanelClass *panel_class = FNL_PANEL_CLASS (klass);

  panel_class->is_present = fnl_session_has_game_frames;
  panel_class->dup_options = dup_options;
  panel_class->free_options = free_options;
  panel_class->compute = compute;
  panel_class->present = present;
  panel_class->reset = reset;
  panel_class->timeline_changed = timeline_changed;

  gtk_widget_class_install_action (widget_class, "hitches.step", "i", on_step);
  g_type_ensure (fnl_explain_panel_get_type ());
  gtk_widget_class_set_template_from_resource (widget_class, FNL_UI_PATH "panels/hitches-panel.ui");
  gtk_widget_class_bind_template_child (widget_class, FnlHitchesPanel, list);
  gtk_widget_class_bind_template_callback (widget_class, on_row_selected);
}

static void
fnl_hitches_panel_init (FnlHitchesPanel *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  fnl_panel_set_table_view (FNL_PANEL (self), self->list);
}
