/* Saving a session, a range or a recovered recording, and asking before one is lost. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "export/fnl-export.h"
#include "fnl-file-dialog.h"
#include "fnl-flight-dialog.h"
#include "fnl-settings.h"
#include "fnl-spool.h"
#include "fnl-text.h"
#include "fnl-window-live.h"
#include "fnl-window-private.h"

#define SPOOLS_KEY "fnl-abandoned-spools"

/* One of the first three is what is saved. */
typedef struct
{
  FnlRecording *recording;
  FnlSpool *spool;
  FnlSession *session;
  FnlRange range;
  GFile *file;
  gboolean is_final; /* nothing will be added to the recording */
  gboolean closes_window;
} Job;

static void offer_next_spool (FnlWindow *self);

static void
job_free (gpointer data)
{
  Job *job = data;

  g_clear_pointer (&job->recording, fnl_recording_unref);
  g_clear_pointer (&job->spool, fnl_spool_free);
  g_clear_pointer (&job->session, fnl_session_unref);
  g_object_unref (job->file);
  g_free (job);
}

static gboolean
write_file (const Job *job, const char *path, GError **error)
{
  FnlExportFormat format;

  if (job->recording != NULL)
    return fnl_recording_save (job->recording, path, NULL, error);
  if (job->spool != NULL)
    return fnl_spool_save (job->spool, path, NULL, error);

  return fnl_export_guess_format (path, &format, error)
         && fnl_export (job->session, job->range, format, path, NULL, error);
}

static void
run_job (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  const Job *job = data;
  GError *error = NULL;

  if (write_file (job, g_file_peek_path (job->file), &error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

static void
report_saved (FnlWindow *self, const Job *job)
{
  g_autofree char *name = fnl_file_dup_display_name (job->file);
  g_autofree char *text = g_strdup_printf (_ ("Saved %s"), name);

  self->is_saved |= job->is_final;
  fnl_window_update_live (self);

  if (job->closes_window)
    gtk_window_destroy (GTK_WINDOW (self));
  else if (job->spool == NULL)
    fnl_window_show_toast (self, text);
  else
    {
      fnl_window_open (self, job->file);
      offer_next_spool (self);
    }
}

static void
on_job_done (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autofree GWeakRef *weak_window = data;
  g_autoptr (FnlWindow) self = g_weak_ref_get (weak_window);
  const Job *job = g_task_get_task_data (G_TASK (result));
  g_autoptr (GError) error = NULL;

  g_weak_ref_clear (weak_window);
  if (g_task_propagate_boolean (G_TASK (result), &error))
    fnl_settings_add_recent (FNL_RECENT_FILES, job->file);
  if (error == NULL && job->spool != NULL)
    fnl_spool_discard (job->spool);

  if (self != NULL && error != NULL)
    fnl_window_show_error (self, error->message);
  else if (self != NULL)
    report_saved (self, job);
  else if (error != NULL)
    g_printerr ("%s: %s\n", g_get_prgname (), error->message);

  g_application_release (G_APPLICATION (source));
}

/* The application stays until the file is written, even if its last window goes. */
static void
start_job (FnlWindow *self, GFile *file, Job job)
{
  GtkApplication *application = gtk_window_get_application (GTK_WINDOW (self));
  GWeakRef *weak_window = g_new (GWeakRef, 1);
  g_autoptr (GTask) task = g_task_new (application, NULL, on_job_done, weak_window);

  g_weak_ref_init (weak_window, self);
  job.file = g_object_ref (file);
  g_application_hold (G_APPLICATION (application));
  g_task_set_task_data (task, g_memdup2 (&job, sizeof job), job_free);
  g_task_run_in_thread (task, run_job);
}

static void
save_all (FnlWindow *self, GFile *file, gboolean closes_window)
{
  FnlSession *session = fnl_timeline_get_session (self->timeline);

  if (self->recording != NULL)
    start_job (self, file,
               (Job){ fnl_recording_ref (self->recording), .is_final = session->is_complete,
                      .closes_window = closes_window });
  else if (session != NULL)
    start_job (self, file, (Job){ .session = fnl_session_ref (session), .range = FNL_RANGE_ALL });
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

  if (session != NULL)
    start_job (self, file,
               (Job){ .session = fnl_session_ref (session),
                      .range = fnl_timeline_get_range (self->timeline) });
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

/* The answer may close the window, and GTK 4.8 would then touch it when the dialog goes. */
static void
leave_parent (GtkWindow *dialog)
{
  gtk_window_set_transient_for (dialog, NULL);
}

/* The responses are "cancel", "discard" and "save". */
static void
ask (FnlWindow *self,
     const char *heading,
     const char *body,
     const char *cancel_label,
     const char *save_label,
     void (*on_response) (FnlWindow *self, const char *response))
{
  AdwMessageDialog *dialog =
      ADW_MESSAGE_DIALOG (adw_message_dialog_new (GTK_WINDOW (self), heading, body));

  adw_message_dialog_add_responses (dialog, "cancel", cancel_label, "discard", _ ("_Discard"),
                                    "save", save_label, NULL);
  adw_message_dialog_set_response_appearance (dialog, "discard", ADW_RESPONSE_DESTRUCTIVE);
  adw_message_dialog_set_response_appearance (dialog, "save", ADW_RESPONSE_SUGGESTED);
  adw_message_dialog_set_default_response (dialog, "save");
  adw_message_dialog_set_close_response (dialog, "cancel");
  g_signal_connect (dialog, "response", G_CALLBACK (leave_parent), NULL);
  g_signal_connect_object (dialog, "response", G_CALLBACK (on_response), self, G_CONNECT_SWAPPED);
  gtk_window_present (GTK_WINDOW (dialog));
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
  ask (self, _ ("Save Recording?"), body, _ ("_Cancel"), _ ("_Save…"), on_close_response);

  return GDK_EVENT_STOP;
}

static GPtrArray *
get_spools (gpointer self)
{
  return g_object_get_data (self, SPOOLS_KEY);
}

static void
on_file_for_spool (GtkWidget *widget, GFile *file)
{
  start_job (FNL_WINDOW (widget), file,
             (Job){ .spool = g_ptr_array_steal_index (get_spools (widget), 0) });
}

static void
on_recovery_response (FnlWindow *self, const char *response)
{
  FnlSpool *spool = get_spools (self)->pdata[0];
  g_autofree char *stem =
      fnl_dup_dated_name (fnl_spool_get_title (spool), fnl_spool_get_date (spool));
  g_autofree char *name = g_strconcat (stem, ".", fnl_spool_get_extension (spool), NULL);

  if (g_str_equal (response, "save"))
    fnl_file_dialog_save (GTK_WIDGET (self), _ ("Save Recovered Recording"), name,
                          on_file_for_spool);
  else if (g_str_equal (response, "discard"))
    {
      fnl_spool_discard (spool);
      g_ptr_array_remove_index (get_spools (self), 0);
      offer_next_spool (self);
    }
  else
    g_object_set_data (G_OBJECT (self), SPOOLS_KEY, NULL);
}

static void
offer_next_spool (FnlWindow *self)
{
  g_autofree char *date = NULL;
  g_autofree char *body = NULL;
  char size[FNL_NUMBER_TEXT_SIZE];
  FnlSpool *spool;

  if (get_spools (self)->len == 0)
    return;

  spool = get_spools (self)->pdata[0];
  date = g_date_time_format (fnl_spool_get_date (spool), "%x %X");
  body = g_strdup_printf (_ ("Fenceline ended before its recording of “%s” (%s, %s) was saved."),
                          fnl_spool_get_title (spool), date,
                          fnl_text_format_bytes ((double) fnl_spool_get_size (spool), size));
  ask (self, _ ("Recover Recording?"), body, _ ("_Not Now"), _ ("_Save and Open…"),
       on_recovery_response);
}

void
fnl_window_offer_recovery (FnlWindow *self)
{
  g_object_set_data_full (G_OBJECT (self), SPOOLS_KEY, fnl_spool_list_abandoned (),
                          (GDestroyNotify) g_ptr_array_unref);
  offer_next_spool (self);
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
fnl_window_init_save (FnlWindow *self)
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
