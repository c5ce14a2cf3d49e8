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
};

void fnl_document_emit_changed (FnlDocument *self);
void fnl_document_forget_file (FnlDocument *self);
void fnl_document_init_frames (FnlDocument *self);
void fnl_document_close_recording (FnlDocument *self);
