#include "config.h"

#include "fnl-document-private.h"

#include <glib/gi18n-lib.h>

#include "fnl-file-names.h"

G_DEFINE_FINAL_TYPE (FnlDocument, fnl_document, G_TYPE_OBJECT)

FnlDocument *
fnl_document_new (void)
{
  return g_object_new (FNL_TYPE_DOCUMENT, NULL);
}

void
fnl_document_close (FnlDocument *self)
{
  g_return_if_fail (FNL_IS_DOCUMENT (self));

  fnl_document_remember_view (self);
  fnl_document_flush_notes (self);
  g_cancellable_cancel (self->closed);
  fnl_worker_cancel (self->frames_worker);
  fnl_document_close_recording (self);
  fnl_document_forget_file (self);
}

gboolean
fnl_document_is_closed (FnlDocument *self)
{
  return g_cancellable_is_cancelled (self->closed);
}

FnlTimeline *
fnl_document_get_timeline (FnlDocument *self)
{
  return self->timeline;
}

FnlSession *
fnl_document_get_session (FnlDocument *self)
{
  return fnl_timeline_get_session (self->timeline);
}

GFile *
fnl_document_get_file (FnlDocument *self)
{
  return self->file;
}

/* The file that gives the document its title. A file that is loading takes over as soon as part of
 * it is on screen. */
static GFile *
get_shown_file (FnlDocument *self)
{
  return self->loader != NULL && fnl_document_get_session (self) != self->previous_session
             ? fnl_loader_get_file (self->loader)
             : self->file;
}

char *
fnl_document_dup_title (FnlDocument *self)
{
  GFile *file = get_shown_file (self);

  return file != NULL ? fnl_file_dup_display_name (file) : g_strdup (self->title);
}

char *
fnl_document_dup_folder (FnlDocument *self)
{
  GFile *file = get_shown_file (self);

  return file != NULL ? fnl_file_dup_display_folder (file) : NULL;
}

void
fnl_document_emit_changed (FnlDocument *self)
{
  g_signal_emit_by_name (self, "changed");
}

void
fnl_document_set_session (FnlDocument *self, FnlSession *session, const char *title)
{
  const FnlSession *shown;

  g_return_if_fail (FNL_IS_DOCUMENT (self) && session != NULL);

  shown = fnl_document_get_session (self);
  if (shown == NULL || shown->lineage != session->lineage)
    fnl_document_post_message (self, FNL_MESSAGE_WITHDRAWN, NULL);

  fnl_document_remember_view (self);
  fnl_document_forget_file (self);
  g_free (self->title);
  self->title = g_strdup (title);
  fnl_timeline_set_session (self->timeline, session);
  if (!fnl_document_shows_own_trace (self))
    fnl_document_take_notes (self, NULL);
  fnl_document_emit_changed (self);
}

void
fnl_document_post_message (FnlDocument *self, FnlMessageKind kind, const char *text)
{
  g_return_if_fail (FNL_IS_DOCUMENT (self) && (text != NULL || kind == FNL_MESSAGE_WITHDRAWN));

  /* Once the window has closed, print errors to stderr, so that a failed save is not silent. */
  if (!fnl_document_is_closed (self))
    g_signal_emit_by_name (self, "message", kind, text);
  else if (kind == FNL_MESSAGE_ERROR)
    g_printerr ("%s: %s\n", g_get_prgname (), text);
}

void
fnl_document_post_losses (FnlDocument *self, const FnlSession *session)
{
  FNL_FOR_ALL (FnlProblem, problem, &session->problems)
    if (problem->severity == FNL_PROBLEM_LOSS)
      {
        g_autofree char *cause = fnl_session_dup_problem_text (session, problem);
        g_autofree char *text = g_strdup_printf (
            _ ("Part of this trace is missing, so figures may be short. %s"), cause);

        fnl_document_post_message (self, FNL_MESSAGE_LOSS, text);
        return;
      }
}

GArray *
fnl_document_get_baseline (FnlDocument *self)
{
  return self->baseline;
}

void
fnl_document_set_baseline (FnlDocument *self, GArray *runs)
{
  g_clear_pointer (&self->baseline, g_array_unref);
  self->baseline = g_array_ref (runs);
  g_signal_emit_by_name (self, "baseline-changed");
}

static void
fnl_document_finalize (GObject *object)
{
  FnlDocument *self = FNL_DOCUMENT (object);

  fnl_document_close (self);
  fnl_worker_free (self->frames_worker);
  g_object_unref (self->timeline);
  g_object_unref (self->closed);
  g_free (self->wanted_marker);
  g_clear_pointer (&self->notes, g_ptr_array_unref);
  fnl_document_set_notes_path (self, NULL);
  g_clear_pointer (&self->baseline, g_array_unref);
  g_free (self->title);

  G_OBJECT_CLASS (fnl_document_parent_class)->finalize (object);
}

static void
fnl_document_class_init (FnlDocumentClass *klass)
{
  GType type = G_TYPE_FROM_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = fnl_document_finalize;

  g_signal_new ("changed", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  g_signal_new ("load-progress", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 2,
                G_TYPE_FILE, G_TYPE_DOUBLE);
  g_signal_new ("message", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 2,
                G_TYPE_UINT, G_TYPE_STRING);
  g_signal_new ("frame-markers-found", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
                G_TYPE_STRV);
  g_signal_new ("notes-changed", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  g_signal_new ("baseline-changed", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  g_signal_new ("save-view", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
                G_TYPE_POINTER);
  g_signal_new ("restore-view", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
                G_TYPE_POINTER);
}

static void
fnl_document_init (FnlDocument *self)
{
  self->timeline = fnl_timeline_new ();
  self->closed = g_cancellable_new ();
  self->lineage = -1;
  self->notes_fd = -1;
  self->first_place = FNL_NO_PLACE;
  fnl_document_init_frames (self);
}
