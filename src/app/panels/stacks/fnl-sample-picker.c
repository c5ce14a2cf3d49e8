#include "config.h"

#include "fnl-sample-picker.h"

#include <glib/gi18n-lib.h>

#include "fnl-placeholder.h"

#define MAX_NAME_LENGTH 20
#define N_SPANS_CHECKED 256

/* The items of the drop-down list `scopes`. */
enum
{
  SCOPE_THIS,
  SCOPE_EVERY,
  SCOPE_NONE,
  N_SCOPES,
};

struct _FnlSamplePicker
{
  GtkBox parent_instance;

  FnlSelection *selection;
  gboolean offers_spans;
  gboolean was_chosen; /* the user has chosen between spans and samples */
  gboolean is_updating;
  FnlSamplePick last; /* the pick when "changed" was last emitted */
  FnlTimerId named;   /* the timer whose name is in the items of the drop-down `scopes` */

  GtkDropDown *sources;
  GtkStringList *source_names;
  GtkDropDown *scopes;
  GtkStringList *scope_names;
};

G_DEFINE_FINAL_TYPE (FnlSamplePicker, fnl_sample_picker, GTK_TYPE_BOX)

/* Whether the game itself reports spans on @track. The Vulkan layer's spans are all named "vk…", so
 * this looks for another name among the latest outermost spans. */
static gboolean
has_own_spans (const FnlSession *session, const FnlTrack *track)
{
  const FnlRow *row = track->kind == FNL_TRACK_THREAD ? fnl_track_get_row (track, 0, 0) : NULL;
  FnlSpan span;

  for (guint back = 1;
       row != NULL && back <= N_SPANS_CHECKED && fnl_row_get (row, row->end - back, &span); back++)
    if (!g_str_has_prefix (fnl_session_get_timer (session, span.timer)->name, "vk"))
      return TRUE;

  return FALSE;
}

gboolean
fnl_session_relies_on_samples (const FnlSession *session)
{
  if (!fnl_samples_has_any (&session->samples))
    return FALSE;

  for (FnlTrackId id = 0; id < session->n_tracks; id++)
    if (has_own_spans (session, session->tracks[id]))
      return FALSE;

  return TRUE;
}

/* The selected span if it is on a sampled thread, or FNL_SPAN_REF_NONE. */
static FnlSpanRef
find_scope (FnlSamplePicker *self)
{
  const FnlSession *session = fnl_selection_get_session (self->selection);
  FnlSpanRef span = session != NULL
                        ? fnl_item_find_span (fnl_selection_get_item (self->selection), session)
                        : FNL_SPAN_REF_NONE;

  if (span.track == FNL_ID_NONE
      || fnl_thread_samples_is_empty (fnl_samples_get_thread (&session->samples, span.track)))
    return FNL_SPAN_REF_NONE;

  return span;
}

FnlSamplePick
fnl_sample_picker_get_pick (FnlSamplePicker *self)
{
  static const FnlSampleStates states[] = { 0, FNL_SAMPLES_RUNNING, FNL_SAMPLES_BLOCKED,
                                            FNL_SAMPLES_ALL };
  guint source = gtk_drop_down_get_selected (self->sources) + !self->offers_spans;
  FnlSamplePick pick = { states[source % G_N_ELEMENTS (states)], FNL_SPAN_REF_NONE, FNL_ID_NONE };
  FnlSpanRef scope = pick.states != 0 ? find_scope (self) : FNL_SPAN_REF_NONE;

  if (gtk_drop_down_get_selected (self->scopes) == SCOPE_THIS)
    pick.span = scope;
  else if (gtk_drop_down_get_selected (self->scopes) == SCOPE_EVERY && scope.track != FNL_ID_NONE)
    pick.timer = fnl_selection_get_timer (self->selection);

  return pick;
}

FnlSampleQuery
fnl_sample_pick_apply (const FnlSamplePick *pick,
                       const FnlSession *session,
                       FnlRange *range,
                       GArray *tracks)
{
  FnlSpan span;

  if (pick->span.track != FNL_ID_NONE)
    g_array_set_size (tracks, 0);
  if (fnl_session_get_span (session, pick->span, &span))
    {
      *range = (FnlRange){ span.start, span.end };
      g_array_append_val (tracks, pick->span.track);
    }

  /* A paused panel's older snapshot may lack the timer. Then clear the tracks, to match nothing. */
  if (pick->timer != FNL_ID_NONE && pick->timer >= session->timers.end)
    g_array_set_size (tracks, 0);

  return (FnlSampleQuery){ pick->states, &pick->timer, pick->timer < session->timers.end };
}

static void
name_scopes (FnlSamplePicker *self, const char *timer_name)
{
  g_autofree char *label = fnl_name_dup_label (timer_name);
  g_autofree char *name = fnl_label_dup_shortened (label, MAX_NAME_LENGTH);
  /* Translators: %s is the name of the selected span. */
  g_autofree char *this = g_strdup_printf (_ ("Inside This “%s”"), name);
  g_autofree char *every = g_strdup_printf (_ ("Inside Every “%s”"), name);
  guint selected = gtk_drop_down_get_selected (self->scopes);

  gtk_string_list_splice (self->scope_names, 0,
                          g_list_model_get_n_items (G_LIST_MODEL (self->scope_names)),
                          (const char *[]){ this, every, _ ("In the Whole Range"), NULL });
  gtk_drop_down_set_selected (self->scopes, selected < N_SCOPES ? selected : SCOPE_THIS);
}

static void
update (FnlSamplePicker *self)
{
  const FnlSession *session =
      self->selection != NULL ? fnl_selection_get_session (self->selection) : NULL;
  FnlTimerId timer;
  FnlSamplePick pick;

  if (self->is_updating || session == NULL)
    return;

  self->is_updating = TRUE;
  if (self->offers_spans && !self->was_chosen)
    gtk_drop_down_set_selected (self->sources, fnl_session_relies_on_samples (session));
  timer = find_scope (self).track != FNL_ID_NONE ? fnl_selection_get_timer (self->selection)
                                                 : FNL_ID_NONE;
  if (timer != FNL_ID_NONE && timer != self->named)
    name_scopes (self, fnl_session_get_timer (session, timer)->name);
  self->named = timer;
  self->is_updating = FALSE;

  pick = fnl_sample_picker_get_pick (self);
  gtk_widget_set_visible (GTK_WIDGET (self), fnl_samples_has_any (&session->samples));
  gtk_widget_set_visible (GTK_WIDGET (self->scopes), timer != FNL_ID_NONE && pick.states != 0);

  if (pick.states != self->last.states || pick.timer != self->last.timer
      || !fnl_span_ref_equal (pick.span, self->last.span))
    {
      self->last = pick;
      g_signal_emit_by_name (self, "changed");
    }
}

static void
on_source_chosen (FnlSamplePicker *self)
{
  self->was_chosen |= !self->is_updating && self->selection != NULL;
  update (self);
}

static void
on_timeline_changed (FnlSamplePicker *self, FnlTimelineChange change)
{
  if (change & (FNL_CHANGE_SESSION | FNL_CHANGE_SELECTION))
    update (self);
}

static void
on_reset (FnlSamplePicker *self)
{
  self->was_chosen = FALSE;
  self->named = FNL_ID_NONE;
  update (self);
}

void
fnl_sample_picker_attach (FnlSamplePicker *self, FnlPanel *panel)
{
  if (self->offers_spans)
    gtk_string_list_splice (self->source_names, 0, 0, (const char *[]){ _ ("Spans"), NULL });
  gtk_drop_down_set_selected (self->sources, 0);

  self->selection = fnl_panel_get_selection (panel);
  g_signal_connect_object (panel, "reset", G_CALLBACK (on_reset), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (panel, "timeline-changed", G_CALLBACK (on_timeline_changed), self,
                           G_CONNECT_SWAPPED);
  update (self);
}

static void
fnl_sample_picker_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  FNL_SAMPLE_PICKER (object)->offers_spans = g_value_get_boolean (value);
}

static void
fnl_sample_picker_dispose (GObject *object)
{
  FNL_SAMPLE_PICKER (object)->selection = NULL;

  G_OBJECT_CLASS (fnl_sample_picker_parent_class)->dispose (object);
}

static void
fnl_sample_picker_class_init (FnlSamplePickerClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->set_property = fnl_sample_picker_set_property;
  object_class->dispose = fnl_sample_picker_dispose;
  g_object_class_install_property (
      object_class, 1, g_param_spec_boolean ("offers-spans", NULL, NULL, FALSE, G_PARAM_WRITABLE));
  g_signal_new ("changed", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 0);

  gtk_widget_class_set_template_from_resource (widget_class, FNL_UI_PATH "panels/sample-picker.ui");
  gtk_widget_class_bind_template_child (widget_class, FnlSamplePicker, sources);
  gtk_widget_class_bind_template_child (widget_class, FnlSamplePicker, source_names);
  gtk_widget_class_bind_template_child (widget_class, FnlSamplePicker, scopes);
  gtk_widget_class_bind_template_child (widget_class, FnlSamplePicker, scope_names);
  gtk_widget_class_bind_template_callback (widget_class, on_source_chosen);
  gtk_widget_class_bind_template_callback (widget_class, update);
}

static void
fnl_sample_picker_init (FnlSamplePicker *self)
{
  self->named = FNL_ID_NONE;
  self->last = (FnlSamplePick){ 0, FNL_SPAN_REF_NONE, FNL_ID_NONE };
  gtk_widget_init_template (GTK_WIDGET (self));
}
