/* Saving a session or a range, and asking before a recording is lost. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "document/fnl-file-names.h"
#include "export/fnl-export-frame.h"
#include "export/fnl-export.h"
#include "fnl-settings.h"
#include "fnl-window-private.h"
#include "live/fnl-dialog.h"
#include "widgets/fnl-file-dialog.h"

/* Of a range of a session. A whole recording saves itself, and its session only tells what a format
 * cannot hold. */
typedef struct
{
  FnlRecording *recording;
  FnlSession *session;
  FnlRange range;
  char *widening;    /* says that the range was widened, or NULL */
  gboolean is_final; /* nothing will be added to the recording */
  gboolean closes_window;
} Export;

static void
export_free (gpointer data)
{
  Export *export = data;

  g_clear_pointer (&export->recording, fnl_recording_unref);
  g_clear_pointer (&export->session, fnl_session_unref);
  g_free (export->widening);
  g_free (export);
}

static gboolean
write_export (gconstpointer data, const char *path, GError **error)
{
  const Export *export = data;
  FnlExportFormat format;

  if (export->recording != NULL)
    return fnl_recording_save (export->recording, path, NULL, error);

  return fnl_export_guess_format (path, &format, error)
         && fnl_export (export->session, export->range, format, path, NULL, error);
}

static void
on_saved (FnlWindow *self, GFile *file, gpointer data)
{
  const Export *export = data;
  g_autofree char *omissions = NULL;
  FnlExportFormat format;

  fnl_settings_add_recent (FNL_RECENT_FILES, file);
  if (self == NULL)
    return;

  if (export->widening != NULL)
    fnl_window_show_toast (self, export->widening);
  if (fnl_export_guess_format (g_file_peek_path (file), &format, NULL))
    omissions = fnl_export_dup_omissions (export->session, export->range, format);

  /* A recording stays open, and counts as unsaved, until a file has all of it. */
  if (omissions != NULL)
    {
      fnl_notice_offer (self->notice, omissions, NULL, (const char *const[]){ NULL });
      return;
    }

  self->is_saved |= export->is_final;
  fnl_window_update_live (self);
  if (export->closes_window)
    gtk_window_destroy (GTK_WINDOW (self));
}

static void
save (FnlWindow *self, GFile *file, Export export)
{
  static const FnlSaveFuncs funcs = { write_export, export_free, on_saved };

  fnl_window_save_file (self, file, &funcs, g_memdup2 (&export, sizeof export));
}

static void
save_all (FnlWindow *self, GFile *file, gboolean closes_window)
{
  FnlSession *session = fnl_timeline_get_session (self->timeline);

  if (self->recording != NULL)
    save (self, file,
          (Export){ fnl_recording_ref (self->recording), fnl_session_ref (session), FNL_RANGE_ALL,
                    .is_final = session->is_complete, .closes_window = closes_window });
  else if (session != NULL)
    save (self, file, (Export){ .session = fnl_session_ref (session), .range = FNL_RANGE_ALL });
}

static void
on_file_for_all (GtkWidget *widget, GFile *file)
{
  save_all (FNL_WINDOW (widget), file, FALSE);
}

static void
on_file_before_closing (GtkWidget *widget, GFile *file)
{
  save_all (FNL_WINDOW (widget), file, TRUE);
}

static void
on_file_for_range (GtkWidget *widget, GFile *file)
{
  FnlWindow *self = FNL_WINDOW (widget);
  FnlSession *session = fnl_timeline_get_session (self->timeline);
  Export export = { .range = fnl_timeline_get_range (self->timeline) };

  if (session == NULL)
    return;

  export.session = fnl_session_ref (session);
  export.widening = fnl_export_widen_one_frame (session, &export.range);
  save (self, file, export);
}

/* A file's name gains @suffix, so that the suggestion is never the file itself. */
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
      self->file == NULL ? fnl_dup_dated_name (shown, now)
                         : g_strdup_printf ("%.*s-%s", (int) strcspn (shown, "."), shown, suffix);
  g_autofree char *name = g_strconcat (stem, ".", extension, NULL);

  fnl_file_dialog_save (GTK_WIDGET (self), title, name, func);
}

static void
choose_file_for_all (FnlWindow *self, FnlFileFunc func)
{
  const char *extension =
      self->recording != NULL ? fnl_recording_get_extension (self->recording) : "fnl";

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

  if (self->recording == NULL || self->is_saved
      || fnl_timeline_get_session (self->timeline) == NULL)
    return GDK_EVENT_PROPAGATE;

  body = g_strdup_printf (_ ("What was recorded of “%s” will be lost unless it is saved."),
                          gtk_window_get_title (GTK_WINDOW (self)));
  fnl_dialog_ask_to_save (self, _ ("Save Recording?"), body, _ ("_Cancel"), _ ("_Save…"),
                          on_close_response);

  return GDK_EVENT_STOP;
}

static void
update_actions (FnlWindow *self)
{
  gboolean has_session = fnl_timeline_get_session (self->timeline) != NULL;

  fnl_window_set_action_enabled (self, "save", has_session);
  fnl_window_set_action_enabled (self, "save-range",
                                 has_session && fnl_timeline_has_range (self->timeline));
}

void
fnl_window_init_export (FnlWindow *self)
{
  static const GActionEntry actions[] = {
    { "save", on_save },
    { "save-range", on_save_range },
  };

  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
  g_signal_connect (self, "close-request", G_CALLBACK (on_close_request), NULL);
  g_signal_connect_swapped (self->timeline, "changed", G_CALLBACK (update_actions), self);
  update_actions (self);
}
