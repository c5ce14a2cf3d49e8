#include "config.h"

#include "fnl-live-bar.h"

#include <glib/gi18n-lib.h>

#include "fnl-flight-dialog.h"
#include "fnl-text.h"
#include "widgets/fnl-gtk-basics.h"

struct _FnlLiveBar
{
  AdwBin parent_instance;

  GtkLabel *state;
  GtkLabel *figures;
  GtkLabel *drops;
  GtkWidget *follow_button;
  GtkWidget *stop_button;
  GtkWidget *save_button;
};

G_DEFINE_FINAL_TYPE (FnlLiveBar, fnl_live_bar, ADW_TYPE_BIN)

static const char *
get_state_text (FnlDocument *document, FnlRecordingState state)
{
  FnlTimeline *timeline = fnl_document_get_timeline (document);

  if (state == FNL_RECORDING_WAITING)
    return fnl_source_get_activity (
        fnl_recording_get_source (fnl_document_get_recording (document)));
  if (state == FNL_RECORDING_ENDED)
    return fnl_document_has_unsaved_recording (document) ? _ ("Ended, not saved")
                                                         : _ ("Ended, saved");
  if (fnl_timeline_get_following (timeline))
    return _ ("Live");

  return fnl_selection_is_dropped (fnl_timeline_get_selection (timeline),
                                   fnl_timeline_get_view (timeline))
             ? _ ("Recording, view paused on dropped time")
             : _ ("Recording, view paused");
}

static char *
dup_figures (const FnlRecordingStatus *status)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  char spans[FNL_NUMBER_TEXT_SIZE], rate[FNL_NUMBER_TEXT_SIZE], memory[FNL_NUMBER_TEXT_SIZE],
      data[FNL_NUMBER_TEXT_SIZE];
  g_autofree char *rates = g_strdup_printf (
      _ ("%s spans/s · %s/s"), fnl_text_format_count ((guint64) status->spans_per_second, spans),
      fnl_text_format_bytes (status->bytes_per_second, rate));
  g_autofree char *size = g_strdup_printf (
      /* Translators: all the memory that Fenceline uses, and the part that the recording's data
         takes. */
      _ ("%s in memory, %s of it data"),
      fnl_text_format_bytes ((double) MAX (status->resident_size, status->memory_size), memory),
      fnl_text_format_bytes ((double) status->memory_size, data));
  g_autofree char *spikes = g_strdup_printf (
      g_dngettext (GETTEXT_PACKAGE, "%u spike saved", "%u spikes saved", status->n_spikes),
      status->n_spikes);
  g_autofree char *limit = fnl_flight_settings_dup_limit_text ();
  g_auto (GStrv) parts = NULL;

  if (status->state == FNL_RECORDING_RECEIVING)
    g_strv_builder_add (builder, rates);
  if (status->state != FNL_RECORDING_WAITING)
    g_strv_builder_add (builder, size);
  if (status->state != FNL_RECORDING_ENDED && limit != NULL)
    g_strv_builder_add (builder, limit);
  if (status->n_spikes > 0)
    g_strv_builder_add (builder, spikes);

  parts = g_strv_builder_end (builder);
  return g_strjoinv (" · ", parts);
}

/* Skips unchanged text, since GTK lays the window out again whenever a label is set. */
static void
set_text (GtkLabel *label, const char *text)
{
  if (!g_str_equal (gtk_label_get_text (label), text))
    gtk_label_set_text (label, text);
}

void
fnl_live_bar_update (FnlLiveBar *self, FnlDocument *document)
{
  FnlRecording *recording = fnl_document_get_recording (document);
  g_autofree char *figures = NULL;
  g_autofree char *drops = NULL;
  FnlRecordingStatus status;
  guint n_drops;

  gtk_widget_set_visible (GTK_WIDGET (self), recording != NULL);
  if (recording == NULL)
    return;

  status = fnl_recording_get_status (recording);
  n_drops = MIN (status.n_drops, G_MAXUINT);
  figures = dup_figures (&status);
  drops = g_strdup_printf (g_dngettext (GETTEXT_PACKAGE, "%u drop", "%u drops", n_drops), n_drops);

  set_text (self->state, get_state_text (document, status.state));
  set_text (self->figures, figures);
  set_text (self->drops, n_drops > 0 ? drops : _ ("No drops"));
  fnl_widget_set_css_class (self->drops, "warning", n_drops > 0);
  fnl_widget_set_css_class (self->drops, "dim-label", n_drops == 0);
  fnl_widget_set_css_class (self, "receiving", status.state == FNL_RECORDING_RECEIVING);

  gtk_widget_set_visible (GTK_WIDGET (self->drops), status.state != FNL_RECORDING_WAITING);
  gtk_widget_set_visible (self->follow_button, status.state == FNL_RECORDING_RECEIVING);
  gtk_widget_set_visible (self->stop_button, status.state != FNL_RECORDING_ENDED);
  gtk_widget_set_visible (self->save_button, status.state != FNL_RECORDING_WAITING);
}

static void
fnl_live_bar_class_init (FnlLiveBarClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_css_name (widget_class, "livebar");
  gtk_widget_class_set_template_from_resource (widget_class, FNL_UI_PATH "live/live-bar.ui");
  gtk_widget_class_bind_template_child (widget_class, FnlLiveBar, state);
  gtk_widget_class_bind_template_child (widget_class, FnlLiveBar, figures);
  gtk_widget_class_bind_template_child (widget_class, FnlLiveBar, drops);
  gtk_widget_class_bind_template_child (widget_class, FnlLiveBar, follow_button);
  gtk_widget_class_bind_template_child (widget_class, FnlLiveBar, stop_button);
  gtk_widget_class_bind_template_child (widget_class, FnlLiveBar, save_button);
}

static void
fnl_live_bar_init (FnlLiveBar *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
