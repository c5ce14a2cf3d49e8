/* Loads a file into a document, and loads it again when its cached index proves damaged. */

#include "config.h"

#include "fnl-document-private.h"

#include <glib/gi18n-lib.h>

#include "fnl-settings.h"

/* Abandons the load in progress, if there is one. Its task returns G_IO_ERROR_CANCELLED. */
static void
abandon_load (FnlDocument *self)
{
  g_autoptr (GTask) task = g_steal_pointer (&self->load_task);

  g_clear_pointer (&self->loader, fnl_loader_free);
  g_clear_pointer (&self->previous_session, fnl_session_unref);
  if (task != NULL)
    g_task_return_new_error (task, G_IO_ERROR, G_IO_ERROR_CANCELLED, "The load was cancelled");
}

void
fnl_document_forget_file (FnlDocument *self)
{
  abandon_load (self);
  g_clear_object (&self->file);
  g_clear_pointer (&self->input, fnl_input_free);
  g_clear_handle_id (&self->damage_source, g_source_remove);
  fnl_read_options_clear (&self->options);
}

static void
restore_previous_session (FnlDocument *self)
{
  if (fnl_document_get_session (self) == self->previous_session)
    return;

  fnl_timeline_set_session (self->timeline, self->previous_session);
  if (self->previous_session != NULL)
    {
      fnl_document_recall_view (self);
      fnl_document_show_notes (self);
      fnl_timeline_set_view (self->timeline, self->previous_view);
      fnl_selection_set_range (fnl_timeline_get_selection (self->timeline), self->previous_range);
    }
}

void
fnl_document_cancel_load (FnlDocument *self)
{
  if (self->loader == NULL)
    return;

  restore_previous_session (self);
  abandon_load (self);
  fnl_document_emit_changed (self);
}

static gboolean
on_damage (GCancellable *damaged, gpointer data)
{
  FnlDocument *self = data;

  self->damage_source = 0;
  if (self->loader == NULL)
    fnl_document_reload (self, &self->options);

  fnl_document_post_message (
      self, FNL_MESSAGE_ERROR,
      _ ("The cached index of this trace is damaged. Figures are wrong until the trace has been read again."));

  return G_SOURCE_REMOVE;
}

static void
adopt_file (FnlDocument *self, const FnlLoader *loader, FnlSession *session)
{
  g_autoptr (GSource) damage = g_cancellable_source_new (fnl_loader_get_damaged (loader));

  fnl_document_remember_view (self);
  fnl_document_forget_file (self);
  self->file = g_object_ref (fnl_loader_get_file (loader));
  self->input = fnl_input_new (g_file_peek_path (self->file));
  fnl_read_options_init_copy (&self->options, fnl_loader_get_options (loader));
  g_source_set_callback (damage, G_SOURCE_FUNC (on_damage), self, NULL);
  self->damage_source = g_source_attach (damage, NULL);

  fnl_settings_add_recent (FNL_RECENT_FILES, self->file);
  fnl_timeline_set_session (self->timeline, session);
  fnl_document_post_message (self, FNL_MESSAGE_WITHDRAWN, NULL);
  fnl_document_post_losses (self, session);
  fnl_document_take_notes (self, g_file_peek_path (self->file));
  fnl_document_recall_view (self);
  fnl_document_go_to_first_place (self);
}

static void
on_progress (gpointer owner, double fraction, FnlSession *partial)
{
  FnlDocument *self = owner;

  g_signal_emit_by_name (self, "load-progress", fnl_loader_get_file (self->loader), fraction);
  if (partial == NULL || fnl_range_length (partial->extent) == 0)
    return;

  if (fnl_document_get_session (self) == self->previous_session)
    {
      fnl_document_remember_view (self);
      self->previous_view = fnl_timeline_get_view (self->timeline);
      self->previous_range = fnl_selection_get_range (fnl_timeline_get_selection (self->timeline));
    }

  fnl_timeline_set_session (self->timeline, partial);
  fnl_document_emit_changed (self);
}

static void
on_done (gpointer owner, FnlSession *session, const GError *error)
{
  FnlDocument *self = owner;
  g_autoptr (GTask) task = g_steal_pointer (&self->load_task);
  FnlLoader *loader = g_steal_pointer (&self->loader);

  g_task_set_task_data (task, loader, (GDestroyNotify) fnl_loader_free);
  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND)
      || g_error_matches (error, G_FILE_ERROR, G_FILE_ERROR_NOENT))
    fnl_settings_remove_recent (FNL_RECENT_FILES, fnl_loader_get_file (loader));

  if (session != NULL)
    adopt_file (self, loader, session);
  else
    restore_previous_session (self);

  g_clear_pointer (&self->previous_session, fnl_session_unref);
  fnl_document_emit_changed (self);
  if (session != NULL)
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, g_error_copy (error));
}

void
fnl_document_load_async (FnlDocument *self,
                         GFile *file,
                         const FnlReadOptions *options,
                         GAsyncReadyCallback callback,
                         gpointer user_data)
{
  static const FnlLoaderFuncs funcs = { on_progress, on_done, .watches_damage = TRUE };
  FnlSession *session;

  g_return_if_fail (FNL_IS_DOCUMENT (self) && G_IS_FILE (file) && self->recording == NULL);

  fnl_document_cancel_load (self);
  session = fnl_document_get_session (self);
  self->previous_session = session != NULL ? fnl_session_ref (session) : NULL;
  self->load_task = g_task_new (self, self->closed, callback, user_data);
  self->loader = fnl_loader_new (file, options, &funcs, self);
  fnl_document_emit_changed (self);
}

gboolean
fnl_document_load_finish (FnlDocument *self,
                          GAsyncResult *result,
                          const FnlLoader **loader,
                          GError **error)
{
  g_return_val_if_fail (g_task_is_valid (result, self), FALSE);

  if (loader != NULL)
    *loader = g_task_get_task_data (G_TASK (result));

  return g_task_propagate_boolean (G_TASK (result), error);
}

static void
on_reloaded (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;

  if (!fnl_document_load_finish (FNL_DOCUMENT (source), result, NULL, &error)
      && !g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    fnl_document_post_message (FNL_DOCUMENT (source), FNL_MESSAGE_ERROR, error->message);
}

void
fnl_document_reload (FnlDocument *self, const FnlReadOptions *options)
{
  if (self->file != NULL)
    fnl_document_load_async (self, self->file, options, on_reloaded, NULL);
}

gboolean
fnl_document_is_loading (FnlDocument *self)
{
  return self->loader != NULL;
}

const FnlReadOptions *
fnl_document_get_read_options (FnlDocument *self)
{
  return &self->options;
}
