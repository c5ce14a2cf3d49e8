/* For a trace without frames: lists the timers that could be markers, and applies one. */

#include "config.h"

#include "fnl-document-private.h"

/* A background job. Given a `marker`, it makes `marked`, a session with that timer's spans as
 * frames. Otherwise it lists `candidates` for a marker. */
typedef struct
{
  FnlSession *session;
  char *marker;

  FnlSession *marked;
  GError *error;
  GStrv candidates;
} Job;

static gpointer
prepare_job (gpointer owner)
{
  FnlDocument *self = owner;
  Job *job = g_new0 (Job, 1);

  job->session = fnl_session_ref (fnl_document_get_session (self));
  job->marker = g_steal_pointer (&self->wanted_marker);

  return job;
}

static void
run_job (gpointer data, GCancellable *cancellable)
{
  Job *job = data;

  if (job->marker != NULL)
    job->marked = fnl_session_new_with_frame_marker (job->session, job->marker, &job->error);
  else
    job->candidates = fnl_session_list_frame_markers (job->session);
}

/* The frame marker is stored in the read options, so that reloads and the Compare panel's baseline
 * use it too. */
static void
use_marked_session (FnlDocument *self, Job *job)
{
  g_free ((char *) self->options.frame_marker);
  self->options.frame_marker = g_steal_pointer (&job->marker);
  fnl_timeline_set_session (self->timeline, job->marked);

  /* Restart a reload that is in progress, because it began without the marker. */
  if (self->loader != NULL && self->file != NULL
      && g_file_equal (fnl_loader_get_file (self->loader), self->file))
    fnl_document_reload (self, &self->options);
}

static void
finish_job (gpointer owner, gpointer data)
{
  Job *job = data;

  if (job->marked != NULL)
    use_marked_session (owner, job);
  else if (job->error != NULL)
    fnl_document_post_message (owner, FNL_MESSAGE_BRIEF, job->error->message);
  else if (job->candidates[0] != NULL)
    g_signal_emit_by_name (owner, "frame-markers-found", job->candidates);
}

static void
free_job (gpointer data)
{
  Job *job = data;

  fnl_session_unref (job->session);
  g_free (job->marker);
  g_clear_pointer (&job->marked, fnl_session_unref);
  g_clear_error (&job->error);
  g_strfreev (job->candidates);
  g_free (job);
}

void
fnl_document_use_as_frames (FnlDocument *self, const char *marker)
{
  g_return_if_fail (FNL_IS_DOCUMENT (self) && marker != NULL);
  g_return_if_fail (fnl_document_get_session (self) != NULL);

  g_free (self->wanted_marker);
  self->wanted_marker = g_strdup (marker);
  fnl_worker_restart (self->frames_worker);
}

static void
on_selection_changed (FnlDocument *self, FnlTimelineChange change)
{
  const FnlSession *session = fnl_document_get_session (self);

  if ((change & FNL_CHANGE_SESSION) == 0)
    return;

  fnl_worker_cancel (self->frames_worker);
  g_clear_pointer (&self->wanted_marker, g_free);

  if (session != NULL && session->is_complete && !fnl_session_has_game_frames (session))
    fnl_worker_queue (self->frames_worker);
}

void
fnl_document_init_frames (FnlDocument *self)
{
  static const FnlWorkerFuncs funcs = { prepare_job, run_job, finish_job, free_job };

  self->frames_worker = fnl_worker_new (&funcs, self);
  g_signal_connect_object (fnl_timeline_get_selection (self->timeline), "changed",
                           G_CALLBACK (on_selection_changed), self, G_CONNECT_SWAPPED);
}
