/* What the files that make up FnlDocument share. */

#pragma once

#include "fnl-document.h"
#include "fnl-input.h"
#include "fnl-worker.h"

struct _FnlDocument
{
  GObject parent_instance;

  FnlTimeline *timeline;
  GCancellable *closed;
  char *title; /* of a session that comes from no file */

  GFile *file;
  FnlInput *input; /* keeps saves from replacing the file */
  FnlReadOptions options;
  guint damage_source; /* watches the cached index that the session came from */

  /* The load in progress, and what to go back to should it fail. */
  FnlLoader *loader;
  GTask *load_task;
  FnlSession *previous_session;
  FnlRange previous_view;
  FnlRange previous_range;

  FnlWorker *frames_worker;
  char *wanted_marker; /* for the next job of `frames_worker` */

  FnlRecording *recording;
  gboolean is_saved; /* the recording has ended, and a file holds all of it */

  gint64 lineage;            /* of the session that the file or the recording gave; -1 for none */
  GPtrArray *notes;          /* FnlNote */
  char *notes_path;          /* the trace that stores the notes; NULL for an unsaved recording */
  int notes_fd;              /* that trace, to find it again when it is renamed; or -1 */
  FnlRange notes_extent;     /* the extent of the trace that the notes were made on */
  GThreadPool *notes_writer; /* one thread, so that changes are stored in order; or NULL */
  gboolean has_notes_error;  /* a failure to store notes was shown, and is not repeated */

  FnlPlace first_place;
  GArray *baseline;
};

void fnl_document_emit_changed (FnlDocument *self);
void fnl_document_forget_file (FnlDocument *self);
void fnl_document_init_frames (FnlDocument *self);
void fnl_document_close_recording (FnlDocument *self);

/* Whether the timeline shows the document's own trace, and not part of one that is loading. */
gboolean fnl_document_shows_own_trace (FnlDocument *self);

/* Makes the shown session the document's own, with the notes that are stored for @path, if any. */
void fnl_document_take_notes (FnlDocument *self, const char *path);

/* From now on, the notes are stored with the trace at @path. */
void fnl_document_move_notes (FnlDocument *self, const char *path);
void fnl_document_set_notes_path (FnlDocument *self, const char *path);
void fnl_document_show_notes (FnlDocument *self);
void fnl_document_flush_notes (FnlDocument *self);

/* The view of the document's file is kept in the user's state folder from one opening to the next.
 */
void fnl_document_remember_view (FnlDocument *self);
void fnl_document_recall_view (FnlDocument *self);
void fnl_document_show_view (FnlDocument *self, const char *text);
void fnl_document_go_to_first_place (FnlDocument *self);
