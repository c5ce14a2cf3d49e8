/* Writes files for a document off the main thread: the trace itself, and what panels export. */

#include "config.h"

#include "fnl-document-private.h"

#include <glib/gi18n-lib.h>

#include "export/fnl-export-frame.h"
#include "export/fnl-export.h"
#include "fnl-file-names.h"
#include "fnl-settings.h"

typedef struct
{
  GFile *file;
  FnlWriteFunc write;
  gpointer data;
} Write;

typedef struct
{
  GFile *file;
  FnlRecording *recording; /* the recording to save whole, or NULL to export `session` */
  FnlSession *session;
  FnlRange range;
  GPtrArray *notes; /* FnlNote */
  char *widening;   /* a message that the range was widened, or NULL */
  char *omissions;  /* a message about data that the format cannot hold, or NULL */
} Save;

static void
write_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  const Write *write = data;
  const char *path = g_file_peek_path (write->file);
  GError *error = NULL;

  if (fnl_inputs_check_output (path, &error) && write->write (write->data, path, &error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

static void
on_written (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  FnlDocument *self = g_task_get_source_object (task);
  g_autoptr (GFile) file = ((Write *) g_task_get_task_data (G_TASK (result)))->file;
  g_autofree char *name = fnl_file_dup_display_name (file);
  g_autofree char *text = g_strdup_printf (_ ("Saved %s"), name);
  GError *error = NULL;

  if (g_task_propagate_boolean (G_TASK (result), &error))
    {
      fnl_document_post_message (self, FNL_MESSAGE_BRIEF, text);
      g_task_return_boolean (task, TRUE);
    }
  else
    {
      fnl_document_post_message (self, FNL_MESSAGE_ERROR, error->message);
      g_task_return_error (task, error);
    }

  g_application_release (g_application_get_default ());
}

void
fnl_document_write_async (FnlDocument *self,
                          GFile *file,
                          FnlWriteFunc write,
                          gpointer data,
                          GDestroyNotify free_data,
                          GAsyncReadyCallback callback,
                          gpointer user_data)
{
  g_autoptr (GTask) threaded = NULL;
  GTask *task;

  g_return_if_fail (FNL_IS_DOCUMENT (self) && G_IS_FILE (file) && write != NULL);

  /* A threaded GTask may be finalised on its worker thread. So an outer task holds @self and @data,
   * which must be released on the main thread. */
  task = g_task_new (self, NULL, callback, user_data);
  g_task_set_task_data (task, data, free_data);
  threaded = g_task_new (NULL, NULL, on_written, task);
  g_task_set_task_data (
      threaded, g_memdup2 (&(Write){ g_object_ref (file), write, data }, sizeof (Write)), g_free);

  g_application_hold (g_application_get_default ());
  g_task_run_in_thread (threaded, write_in_thread);
}

gboolean
fnl_document_write_finish (FnlDocument *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (g_task_is_valid (result, self), FALSE);

  return g_task_propagate_boolean (G_TASK (result), error);
}

static void
save_free (gpointer data)
{
  Save *save = data;

  g_object_unref (save->file);
  g_clear_pointer (&save->recording, fnl_recording_unref);
  fnl_session_unref (save->session);
  g_ptr_array_unref (save->notes);
  g_free (save->widening);
  g_free (save->omissions);
  g_free (save);
}

static gboolean
write_trace (gpointer data, const char *path, GError **error)
{
  Save *save = data;
  FnlExportFormat format;

  if (fnl_export_guess_format (path, &format, NULL))
    save->omissions = fnl_export_dup_omissions (save->session, save->range, format);

  return (save->recording != NULL
              ? fnl_recording_save (save->recording, path, NULL, error)
              : fnl_export_guess_format (path, &format, error)
                    && fnl_export (save->session, save->range, format, path, NULL, error))
         && fnl_notes_pass_on (save->notes, save->range, path, error);
}

static void
on_trace_written (GObject *source, GAsyncResult *result, gpointer user_data)
{
  FnlDocument *self = FNL_DOCUMENT (source);
  g_autoptr (GTask) task = user_data;
  const Save *save = g_task_get_task_data (task);
  GError *error = NULL;

  if (!fnl_document_write_finish (self, result, &error))
    {
      g_task_return_error (task, error);
      return;
    }

  fnl_settings_add_recent (FNL_RECENT_FILES, save->file);
  if (save->widening != NULL)
    fnl_document_post_message (self, FNL_MESSAGE_BRIEF, save->widening);

  if (save->omissions != NULL)
    fnl_document_post_message (self, FNL_MESSAGE_NOTE, save->omissions);
  else if (save->recording != NULL && save->session->is_complete)
    {
      self->is_saved = TRUE;
      fnl_recording_mark_saved (save->recording);
      fnl_document_move_notes (self, g_file_peek_path (save->file));
    }

  fnl_document_emit_changed (self);
  g_task_return_boolean (task, TRUE);
}

void
fnl_document_save_async (FnlDocument *self,
                         GFile *file,
                         FnlRange range,
                         GAsyncReadyCallback callback,
                         gpointer user_data)
{
  GTask *task;
  Save *save;

  g_return_if_fail (FNL_IS_DOCUMENT (self) && G_IS_FILE (file));
  g_return_if_fail (fnl_document_get_session (self) != NULL);

  save = g_new (Save, 1);
  *save = (Save){ .file = g_object_ref (file),
                  .session = fnl_session_ref (fnl_document_get_session (self)),
                  .range = range,
                  .notes = g_ptr_array_new_with_free_func ((GDestroyNotify) fnl_note_free) };
  for (guint i = 0; fnl_document_shows_own_trace (self) && i < self->notes->len; i++)
    g_ptr_array_add (save->notes, fnl_note_copy (self->notes->pdata[i]));
  if (!fnl_range_equal (range, FNL_RANGE_ALL))
    save->widening = fnl_export_widen_one_frame (save->session, &save->range);
  else if (self->recording != NULL)
    save->recording = fnl_recording_ref (self->recording);

  task = g_task_new (self, NULL, callback, user_data);
  g_task_set_task_data (task, save, save_free);
  fnl_document_write_async (self, file, write_trace, save, NULL, on_trace_written, task);
}

gboolean
fnl_document_save_finish (FnlDocument *self,
                          GAsyncResult *result,
                          gboolean *is_whole,
                          GError **error)
{
  g_return_val_if_fail (g_task_is_valid (result, self) && is_whole != NULL, FALSE);

  *is_whole = ((const Save *) g_task_get_task_data (G_TASK (result)))->omissions == NULL;

  return g_task_propagate_boolean (G_TASK (result), error);
}
