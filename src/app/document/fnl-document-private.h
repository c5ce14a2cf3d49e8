/* The fields and private functions of FnlDocument. */

#pragma once

#include "fnl-document.h"
#include "fnl-input.h"
#include "fnl-worker.h"

struct _FnlDocument
{
  GObject parent_instance;

  FnlTimeline *timeline;
  GCancellable *closed;
  char *title; /* the title of a session that comes from no file, or NULL */

  GFile *file;
  FnlInput *input; /* protects `file` from being overwritten by a save */
  FnlReadOptions options;
  guint damage_source; /* the GSource that fires if the trace's cached index proves damaged */

  /* The load in progress, and what to go back to should it fail. */
  FnlLoader *loader;
  GTask *load_task;
  FnlSession *previous_session;
  FnlRange previous_view;
  FnlRange previous_range;

  FnlWorker *frames_worker;
  char *wanted_marker; /* the frame marker for `frames_worker` to apply next, or NULL */

  FnlRecording *recording;
  gboolean is_saved; /* the recording has ended, and a file holds all of it */

  gint64 lineage;   /* the FnlSession.lineage of the document's own trace; -1 for none */
  GPtrArray *notes; /* FnlNote */
  /* The trace file that the notes are stored with; NULL for an unsaved recording. */
  char *notes_path;
  int notes_fd; /* an O_PATH fd of `notes_path`, to follow a rename; or -1 */
  /* The trace's extent when its notes were loaded, to detect an overwritten file. */
  FnlRange notes_extent;
  GThreadPool *notes_writer; /* one thread, so that changes are stored in order; or NULL */
  gboolean has_notes_error;  /* a failure to store notes was shown, and is not repeated */

  FnlPlace first_place;
  GArray *baseline;
};

void fnl_document_emit_changed (FnlDocument *self);
void fnl_document_forget_file (FnlDocument *self);
void fnl_document_init_frames (FnlDocument *self);
void fnl_document_close_recording (FnlDocument *self);

/* Whether the timeline shows the document's own trace, and not a partly loaded new one. */
gboolean fnl_document_shows_own_trace (FnlDocument *self);

/* Adopts the session on the timeline as the document's trace, and loads the notes that are stored
 * for @path. With a NULL @path, it starts without notes. */
void fnl_document_take_notes (FnlDocument *self, const char *path);

/* Stores all notes with the trace file at @path, now and from now on. */
void fnl_document_move_notes (FnlDocument *self, const char *path);
void fnl_document_set_notes_path (FnlDocument *self, const char *path);
void fnl_document_show_notes (FnlDocument *self);
void fnl_document_flush_notes (FnlDocument *self);

/* These save and restore the timeline's view of the document's file, so that the file reopens as it
 * was left. The view is kept in the user's state folder. */
void fnl_document_remember_view (FnlDocument *self);
void fnl_document_recall_view (FnlDocument *self);
void fnl_document_show_view (FnlDocument *self, const char *text);
void fnl_document_go_to_first_place (FnlDocument *self);
