/* Asks where to save a trace or a range of it, and asks before an unsaved recording is closed. */

#include "config.h"

#include "fnl-window-private.h"

#include <glib/gi18n-lib.h>

#include "fnl-file-names.h"
#include "live/fnl-dialog.h"
#include "widgets/fnl-file-dialog.h"

static void
save (FnlWindow *self, GFile *file, FnlRange range, GAsyncReadyCallback callback)
{
  /* A load that failed while the file dialog was open may have taken the session away. */
  if (fnl_document_get_session (self->document) != NULL)
    fnl_document_save_async (self->document, file, range, callback, self);
}

static void
on_file_for_all (GtkWidget *widget, GFile *file)
{
  save (FNL_WINDOW (widget), file, FNL_RANGE_ALL, NULL);
}

static void
on_file_for_range (GtkWidget *widget, GFile *file)
{
  FnlWindow *self = FNL_WINDOW (widget);

  save (self, file,
        fnl_selection_get_range (
            fnl_timeline_get_selection (fnl_document_get_timeline (self->document))),
        NULL);
}

/* Closes the window only if the save succeeded and its format could hold the whole recording. */
static void
on_saved_before_closing (GObject *source, GAsyncResult *result, gpointer window)
{
  FnlDocument *document = FNL_DOCUMENT (source);
  gboolean is_whole;

  if (fnl_document_save_finish (document, result, &is_whole, NULL) && is_whole
      && !fnl_document_is_closed (document))
    gtk_window_destroy (window);
}

static void
on_file_before_closing (GtkWidget *widget, GFile *file)
{
  save (FNL_WINDOW (widget), file, FNL_RANGE_ALL, on_saved_before_closing);
}

/* Asks where to save. For an open file, the suggested name has @suffix appended, so that it is
 * never that file itself. */
static void
choose_file (FnlWindow *self,
             const char *title,
             const char *suffix,
             const char *extension,
             FnlFileFunc func)
{
  const char *shown = gtk_window_get_title (GTK_WINDOW (self));
  g_autoptr (GDateTime) now = g_date_time_new_now_local ();
  g_autofree char *stem =
      fnl_document_get_file (self->document) == NULL
          ? fnl_dup_dated_name (shown, now)
          : g_strdup_printf ("%.*s-%s", (int) strcspn (shown, "."), shown, suffix);
  g_autofree char *name = g_strconcat (stem, ".", extension, NULL);

  fnl_file_dialog_save (GTK_WIDGET (self), title, name, func);
}

static void
choose_file_for_all (FnlWindow *self, FnlFileFunc func)
{
  FnlRecording *recording = fnl_document_get_recording (self->document);
  const char *extension = recording != NULL ? fnl_recording_get_extension (recording) : "fnl";

  choose_file (self,
               g_str_equal (extension, "fnl") ? _ ("Save as .fnl or .json")
                                              : _ ("Save as .utrace, .fnl or .json"),
               C_ ("end of a file name", "copy"), extension, func);
}

static void
on_save (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  choose_file_for_all (data, on_file_for_all);
}

static void
on_save_range (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  choose_file (data, _ ("Save Range as .fnl or .json"), C_ ("end of a file name", "range"), "fnl",
               on_file_for_range);
}

static void
on_close_response (FnlWindow *self, const char *response)
{
  if (g_str_equal (response, "save"))
    choose_file_for_all (self, on_file_before_closing);
  else if (g_str_equal (response, "discard"))
    gtk_window_destroy (GTK_WINDOW (self));
}

static gboolean
on_close_request (FnlWindow *self)
{
  g_autofree char *body = NULL;

  if (!fnl_document_has_unsaved_recording (self->document))
    return GDK_EVENT_PROPAGATE;

  body = g_strdup_printf (_ ("What was recorded of “%s” will be lost unless it is saved."),
                          gtk_window_get_title (GTK_WINDOW (self)));
  fnl_dialog_ask_to_save (GTK_WINDOW (self), _ ("Save Recording?"), body, _ ("_Cancel"),
                          _ ("_Save…"), G_CALLBACK (on_close_response));

  return GDK_EVENT_STOP;
}

void
fnl_window_init_saving (FnlWindow *self)
{
  static const GActionEntry actions[] = {
    { "save", on_save },
    { "save-range", on_save_range },
  };

  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
  g_signal_connect (self, "close-request", G_CALLBACK (on_close_request), NULL);
}
