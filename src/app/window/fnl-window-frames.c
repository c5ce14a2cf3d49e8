/* Frames for a trace that marks none, or the wrong ones: offering markers, and using one. */

#include "config.h"

#include "fnl-window-private.h"

#include <glib/gi18n-lib.h>

#include "panels/frames/fnl-findings-link.h"

/* Uses `marker`, or without one looks for candidates. */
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
  FnlWindow *self = owner;
  Job *job = g_new0 (Job, 1);

  job->session = fnl_session_ref (fnl_timeline_get_session (self->timeline));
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

static void
offer_markers (FnlWindow *self, const char *const *candidates)
{
  if (candidates[0] != NULL)
    fnl_notice_offer (self->frames_notice,
                      _ ("This trace marks no frames. Use one of these spans as frames:"),
                      "win.use-as-frames", candidates);
}

/* Reload and Compare's baseline read with the window's options. */
static void
use_marked_session (FnlWindow *self, Job *job)
{
  g_free ((char *) self->options.frame_marker);
  self->options.frame_marker = g_steal_pointer (&job->marker);
  fnl_timeline_set_session (self->timeline, job->marked);

  if (self->loader != NULL && self->file != NULL
      && g_file_equal (fnl_loader_get_file (self->loader), self->file))
    fnl_window_reload (self, &self->options);
}

static void
finish_job (gpointer owner, gpointer data)
{
  Job *job = data;

  if (job->candidates != NULL)
    offer_markers (owner, (const char *const *) job->candidates);
  else if (job->marked != NULL)
    use_marked_session (owner, job);
  else
    fnl_window_show_toast (owner, job->error->message);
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

static void
on_use_as_frames (GSimpleAction *action, GVariant *name, gpointer data)
{
  FnlWindow *self = data;

  g_free (self->wanted_marker);
  self->wanted_marker = g_variant_dup_string (name, NULL);
  fnl_worker_restart (self->frames_worker);
}

static void
on_timeline_changed (FnlWindow *self, FnlTimelineChange change)
{
  const FnlSession *session = fnl_timeline_get_session (self->timeline);
  gboolean is_complete = session != NULL && session->is_complete;

  if ((change & FNL_CHANGE_SESSION) == 0)
    return;

  fnl_worker_cancel (self->frames_worker);
  g_clear_pointer (&self->wanted_marker, g_free);
  fnl_notice_hide (self->frames_notice);
  fnl_window_set_action_enabled (self, "use-as-frames", is_complete);

  if (is_complete && !fnl_session_has_game_frames (session))
    fnl_worker_queue (self->frames_worker);
}

void
fnl_window_init_frames (FnlWindow *self)
{
  static const FnlWorkerFuncs funcs = { prepare_job, run_job, finish_job, free_job };
  static const GActionEntry action = { "use-as-frames", on_use_as_frames, "s" };

  self->frames_worker = fnl_worker_new (&funcs, self);
  g_action_map_add_action_entries (G_ACTION_MAP (self), &action, 1, self);
  g_signal_connect_swapped (self->timeline, "changed", G_CALLBACK (on_timeline_changed), self);
  on_timeline_changed (self, FNL_CHANGE_SESSION);
}

void
fnl_window_dispose_frames (FnlWindow *self)
{
  g_clear_pointer (&self->frames_worker, fnl_worker_free);
  g_clear_pointer (&self->wanted_marker, g_free);
}
