/* The functions that a recording's owner calls. fnl-stream.c does the receiving. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "export/fnl-export.h"
#include "fnl-error.h"
#include "fnl-recording-private.h"

#define LOCK(self)                                                                                 \
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&(self)->mutex)

typedef struct
{
  FnlNewsKind kind;
  char text[];
} News;

void
fnl_recording_wake_owner (FnlRecording *self)
{
  g_source_set_ready_time (self->wakeup, 0);
}

void
fnl_recording_post_news (FnlRecording *self, FnlNewsKind kind, const char *text)
{
  LOCK (self);
  News *news;

  if (kind == FNL_NEWS_SPIKE)
    self->status.n_spikes++;
  else if (g_strcmp0 (text, self->last_warning) == 0)
    return;
  else
    {
      g_free (self->last_warning);
      self->last_warning = g_strdup (text);
    }

  news = g_malloc (sizeof *news + strlen (text) + 1);
  news->kind = kind;
  memcpy (news->text, text, strlen (text) + 1);
  g_queue_push_tail (&self->news, news);
  fnl_recording_wake_owner (self);
}

static News *
pop_news (FnlRecording *self)
{
  LOCK (self);

  return g_queue_pop_head (&self->news);
}

/* Runs the owner's callbacks. Any of them may close the recording. */
static gboolean
tell_owner (gpointer data)
{
  FnlRecording *self = fnl_recording_ref (data);
  gboolean has_ended = fnl_recording_get_status (self).state == FNL_RECORDING_ENDED;

  if (self->funcs.changed != NULL)
    self->funcs.changed (self->owner);

  for (News *news; !self->is_closed && (news = pop_news (self)) != NULL; g_free (news))
    {
      void (*const funcs[]) (gpointer, const char *) = {
        [FNL_NEWS_SPIKE] = self->funcs.spike_saved,
        [FNL_NEWS_WARNING] = self->funcs.warning,
        [FNL_NEWS_NOTICE] = self->funcs.notice,
      };

      if (funcs[news->kind] != NULL)
        funcs[news->kind](self->owner, news->text);
    }

  if (has_ended && !self->is_closed && self->funcs.ended != NULL)
    self->funcs.ended (self->owner, self->error, self->outcome);

  fnl_recording_unref (self);
  return !has_ended;
}

static gboolean
dispatch_wakeup (GSource *source, GSourceFunc callback, gpointer data)
{
  g_source_set_ready_time (source, -1);
  return callback (data);
}

FnlRecording *
fnl_recording_new (FnlSource *source,
                   const FnlRecordingOptions *options,
                   const FnlRecordingFuncs *funcs,
                   gpointer owner)
{
  static GSourceFuncs wakeup_funcs = { .dispatch = dispatch_wakeup };
  FnlRecording *self;

  g_return_val_if_fail (source != NULL && options != NULL && funcs != NULL, NULL);

  self = g_atomic_rc_box_new0 (FnlRecording);
  self->source = source;
  self->duration = options->duration;
  self->disk_only = options->disk_only;
  self->funcs = *funcs;
  self->owner = owner;
  self->stopping = g_cancellable_new ();
  g_mutex_init (&self->mutex);
  fnl_recording_set_flight (self, &options->flight);

  /* The priority is below input and just above GTK's redraw, which then shows the new snapshot. */
  self->wakeup = g_source_new (&wakeup_funcs, sizeof (GSource));
  g_source_set_priority (self->wakeup, G_PRIORITY_HIGH_IDLE + 15);
  g_source_set_callback (self->wakeup, tell_owner, self, NULL);
  g_source_attach (self->wakeup, g_main_context_get_thread_default ());

  self->thread = g_thread_new ("fnl-recording", fnl_recording_run, self);
  return self;
}

FnlRecording *
fnl_recording_ref (FnlRecording *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  FnlRecording *self = data;

  g_clear_pointer (&self->session, fnl_session_unref);
  g_clear_pointer (&self->intake, fnl_intake_unref);
  g_clear_error (&self->error);
  g_queue_clear_full (&self->news, g_free);
  g_queue_clear_full (&self->commands, g_free);
  g_source_unref (self->wakeup);
  g_object_unref (self->stopping);
  fnl_source_free (self->source);
  g_mutex_clear (&self->mutex);
  g_free ((char *) self->flight.spike_stem);
  g_free (self->last_warning);
  g_free (self->outcome);
}

void
fnl_recording_unref (FnlRecording *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

void
fnl_recording_stop (FnlRecording *self)
{
  g_cancellable_cancel (self->stopping);
}

static void
leave_owner (FnlRecording *self)
{
  self->is_closed = TRUE;
  g_source_destroy (self->wakeup);
  fnl_recording_stop (self);
}

void
fnl_recording_close (FnlRecording *self)
{
  g_return_if_fail (!self->is_closed);

  leave_owner (self);
  g_thread_join (self->thread);
  fnl_recording_unref (self);
}

/* Joins the recording's thread. The owner's reference is dropped here too, off the main thread,
 * since freeing a long recording and its spool takes time. */
static void
close_in_thread (GTask *task, gpointer object, gpointer data, GCancellable *cancellable)
{
  g_autoptr (GStrvBuilder) spikes = g_strv_builder_new ();
  FnlRecording *self = data;

  g_thread_join (self->thread);
  for (News *news; (news = pop_news (self)) != NULL; g_free (news))
    if (news->kind == FNL_NEWS_SPIKE)
      g_strv_builder_add (spikes, news->text);
    else
      g_message ("%s", news->text);

  fnl_recording_unref (self);
  g_task_return_pointer (task, g_strv_builder_end (spikes), (GDestroyNotify) g_strfreev);
}

void
fnl_recording_close_async (FnlRecording *self, GAsyncReadyCallback callback, gpointer data)
{
  g_autoptr (GTask) task = g_task_new (NULL, NULL, callback, data);

  leave_owner (self);
  g_task_set_task_data (task, self, NULL);
  g_task_run_in_thread (task, close_in_thread);
}

GStrv
fnl_recording_close_finish (GAsyncResult *result)
{
  return g_task_propagate_pointer (G_TASK (result), NULL);
}

const FnlSource *
fnl_recording_get_source (const FnlRecording *self)
{
  return self->source;
}

FnlRecordingStatus
fnl_recording_get_status (FnlRecording *self)
{
  LOCK (self);

  return self->status;
}

FnlSession *
fnl_recording_ref_session (FnlRecording *self)
{
  LOCK (self);

  return self->session != NULL ? fnl_session_ref (self->session) : NULL;
}

static FnlIntake *
ref_intake (FnlRecording *self)
{
  LOCK (self);

  return self->intake != NULL ? fnl_intake_ref (self->intake) : NULL;
}

void
fnl_recording_set_flight (FnlRecording *self, const FnlFlightSettings *settings)
{
  LOCK (self);

  g_free ((char *) self->flight.spike_stem);
  self->flight = *settings;
  self->flight.spike_stem = g_strdup (settings->spike_stem);
  self->flight_changed = TRUE;
}

void
fnl_recording_send_command (FnlRecording *self, const FnlTraceCommand *command)
{
  LOCK (self);
  const char *text = command->text != NULL ? command->text : "";
  FnlTraceCommand *copy;

  if (self->source->protocol->send_command == NULL || self->status.state == FNL_RECORDING_ENDED)
    return;

  copy = g_malloc (sizeof *copy + strlen (text) + 1);
  *copy = *command;
  copy->text = memcpy (copy + 1, text, strlen (text) + 1);
  g_queue_push_tail (&self->commands, copy);
}

const char *
fnl_recording_get_extension (FnlRecording *self)
{
  g_autoptr (FnlIntake) intake = ref_intake (self);

  return intake != NULL ? fnl_intake_get_extension (intake) : "fnl";
}

static gboolean
fail (GError **error, FnlError code, const char *message)
{
  g_set_error_literal (error, FNL_ERROR, code, message);
  return FALSE;
}

gboolean
fnl_recording_save (FnlRecording *self, const char *path, GCancellable *cancellable, GError **error)
{
  g_autoptr (FnlIntake) intake = ref_intake (self);
  g_autoptr (FnlSession) session = fnl_recording_ref_session (self);
  const char *not_whole_error = fnl_protocols_get_not_whole_error (path);
  gboolean is_piped = g_str_equal (path, "-");
  FnlExportFormat format = FNL_EXPORT_FNL;

  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  if (session == NULL)
    return fail (error, FNL_ERROR_NO_DATA, _ ("Nothing has been received"));

  if (fnl_protocol_matches_path (self->source->protocol, path) && fnl_intake_has_all_bytes (intake))
    return fnl_intake_save_bytes (intake, path, cancellable, error);

  if (not_whole_error != NULL)
    return fail (error, FNL_ERROR_NO_DATA, not_whole_error);

  if (self->disk_only && session->extent.start > session->origin)
    return fail (error, FNL_ERROR_NO_DATA, _ ("The recording could not be kept whole on disk"));

  return (is_piped || fnl_export_guess_format (path, &format, error))
         && fnl_export (session, FNL_RANGE_ALL, format, path, cancellable, error);
}

gboolean
fnl_recording_keep_spool (FnlRecording *self)
{
  return self->intake != NULL && fnl_intake_keep_spool (self->intake);
}

char *
fnl_recording_dup_notes_path (FnlRecording *self)
{
  g_autoptr (FnlIntake) intake = ref_intake (self);

  return intake != NULL ? fnl_intake_dup_notes_path (intake) : NULL;
}

void
fnl_recording_mark_saved (FnlRecording *self)
{
  if (self->intake != NULL)
    fnl_intake_mark_saved (self->intake);
}
