/* Records a running game into a document. */

#include "config.h"

#include "fnl-document-private.h"

#include <glib/gi18n-lib.h>

#include "fnl-settings.h"

static void
on_changed (gpointer owner)
{
  FnlDocument *self = owner;
  g_autoptr (FnlSession) session = fnl_recording_ref_session (self->recording);
  const FnlSession *shown = fnl_document_get_session (self);

  if (session != NULL && session != shown)
    {
      gboolean is_new = shown == NULL || shown->lineage != session->lineage;

      fnl_document_set_session (self, session,
                                fnl_source_get_title (fnl_recording_get_source (self->recording)));
      if (is_new && !session->is_complete)
        fnl_timeline_set_following (self->timeline, TRUE);
    }
  else
    fnl_document_emit_changed (self);
}

static void
remember_spike (const char *path)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);

  fnl_settings_add_recent (FNL_RECENT_FILES, file);
}

static void
on_spike_saved (gpointer owner, const char *path)
{
  FnlDocument *self = owner;
  g_autofree char *name = g_filename_display_basename (path);
  g_autofree char *text = g_strdup_printf (_ ("Saved a spike as %s"), name);

  remember_spike (path);
  if (fnl_recording_get_status (self->recording).n_spikes == 1)
    fnl_document_post_message (self, FNL_MESSAGE_BRIEF, text);
}

static void
on_warning (gpointer owner, const char *message)
{
  fnl_document_post_message (owner, FNL_MESSAGE_ERROR, message);
}

static void
on_notice (gpointer owner, const char *message)
{
  fnl_document_post_message (owner, FNL_MESSAGE_NOTE, message);
}

static void
on_closed (GObject *object, GAsyncResult *result, gpointer data)
{
  g_autoptr (GApplication) application = data;
  g_auto (GStrv) spikes = fnl_recording_close_finish (result);

  for (guint i = 0; spikes[i] != NULL; i++)
    remember_spike (spikes[i]);

  g_application_release (application);
}

/* Holds the application, even without a window, until the recording has saved its last spike. */
void
fnl_document_close_recording (FnlDocument *self)
{
  GApplication *application = g_application_get_default ();

  if (self->recording == NULL)
    return;

  g_application_hold (application);
  fnl_recording_close_async (g_steal_pointer (&self->recording), on_closed,
                             g_object_ref (application));
}

static void
on_ended (gpointer owner, const GError *error, const char *outcome)
{
  FnlDocument *self = owner;
  const FnlSession *session = fnl_document_get_session (self);

  if (session == NULL)
    fnl_document_close_recording (self);
  else
    {
      fnl_timeline_set_following (self->timeline, FALSE);
      fnl_document_post_losses (self, session);
    }

  if (error != NULL)
    fnl_document_post_message (self, FNL_MESSAGE_ERROR, error->message);
  if (outcome != NULL && session != NULL)
    fnl_document_post_message (self, FNL_MESSAGE_BRIEF, outcome);

  fnl_document_emit_changed (self);
}

void
fnl_document_record (FnlDocument *self, FnlSource *source)
{
  static const FnlRecordingFuncs funcs = { on_changed, on_spike_saved, on_warning, on_ended,
                                           on_notice };

  g_return_if_fail (FNL_IS_DOCUMENT (self) && source != NULL);
  g_return_if_fail (self->recording == NULL && self->loader == NULL);

  fnl_document_post_message (self, FNL_MESSAGE_WITHDRAWN, NULL);
  self->recording = fnl_recording_new (source, &(FnlRecordingOptions){ 0 }, &funcs, self);
  fnl_document_emit_changed (self);
}

FnlRecording *
fnl_document_get_recording (FnlDocument *self)
{
  return self->recording;
}

gboolean
fnl_document_has_unsaved_recording (FnlDocument *self)
{
  return self->recording != NULL && !self->is_saved && fnl_document_get_session (self) != NULL;
}
