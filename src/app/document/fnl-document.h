/* An open trace: where it came from (a file or a running game), how it was read, whether it is
 * saved, and the FnlTimeline that holds its session and the user's view of it. A document has no
 * widgets; the window shows one, and hands it to the panels.
 *
 * Signals:
 *   "changed"                           the title, the file, or the state of loading or recording
 *   "load-progress" (GFile, double)     the fraction that is read, or -1 if the size is unknown
 *   "message" (FnlMessageKind, text)    plain text for the user
 *   "frame-markers-found" (GStrv)       timers that could serve as frames, in a trace without any
 *   "notes-changed"
 *   "baseline-changed"
 *   "save-view" (GVariantDict)          for a panel to add its plots to a view
 *   "restore-view" (GVariantDict)       and to bring them back
 */

#pragma once

#include "fnl-loader.h"
#include "fnl-query.h"
#include "fnl-recording.h"
#include "notes/fnl-notes.h"
#include "state/fnl-timeline.h"

typedef enum
{
  FNL_MESSAGE_BRIEF, /* goes away by itself; the other kinds stay until they are dismissed */
  FNL_MESSAGE_NOTE,
  FNL_MESSAGE_LOSS, /* part of a trace is missing */
  FNL_MESSAGE_ERROR,
  /* Has no text; removes the earlier messages, which were about another trace. */
  FNL_MESSAGE_WITHDRAWN,
} FnlMessageKind;

#define FNL_TYPE_DOCUMENT (fnl_document_get_type ())
G_DECLARE_FINAL_TYPE (FnlDocument, fnl_document, FNL, DOCUMENT, GObject)

FnlDocument *fnl_document_new (void);

/* Cancels loading and stops recording. Saves that have begun go on, and keep the process alive. */
void fnl_document_close (FnlDocument *self);
gboolean fnl_document_is_closed (FnlDocument *self);

FnlTimeline *fnl_document_get_timeline (FnlDocument *self);

/* The document's session, file and so on. Each getter returns NULL when there is none. */
FnlSession *fnl_document_get_session (FnlDocument *self);
GFile *fnl_document_get_file (FnlDocument *self);
FnlRecording *fnl_document_get_recording (FnlDocument *self);
char *fnl_document_dup_title (FnlDocument *self);
char *fnl_document_dup_folder (FnlDocument *self);

/* Shows a session that comes from no file, such as a snapshot of a live game. Cancels any load. */
void fnl_document_set_session (FnlDocument *self, FnlSession *session, const char *title);

void fnl_document_post_message (FnlDocument *self, FnlMessageKind kind, const char *text);

/* Posts a message about the first problem of @session that is a loss, if it has one. */
void fnl_document_post_losses (FnlDocument *self, const FnlSession *session);

/* Loading */

/* Shows the trace as it is read, and brings the previous one back should the load fail. Copies
 * @options, which may be NULL. Another load, or closing, ends this one with G_IO_ERROR_CANCELLED.
 * @loader lives as long as @result, and has the file and options for another attempt. */
void fnl_document_load_async (FnlDocument *self,
                              GFile *file,
                              const FnlReadOptions *options,
                              GAsyncReadyCallback callback,
                              gpointer user_data);
gboolean fnl_document_load_finish (FnlDocument *self,
                                   GAsyncResult *result,
                                   const FnlLoader **loader,
                                   GError **error);

/* Loads the document's file again, if it has one, and posts a failure as a message. */
void fnl_document_reload (FnlDocument *self, const FnlReadOptions *options);

void fnl_document_cancel_load (FnlDocument *self);
gboolean fnl_document_is_loading (FnlDocument *self);
const FnlReadOptions *fnl_document_get_read_options (FnlDocument *self);

/* Makes the spans of the timer named @marker the game frames, now and after a reload. */
void fnl_document_use_as_frames (FnlDocument *self, const char *marker);

/* The place to show when the next load is done: the game frame with the number `frame`, or else the
 * range `from` to `to`, measured from the start of the trace. */
typedef struct
{
  gboolean has_frame;
  gint64 frame;
  FnlTime from; /* `from` and `to` may each be FNL_TIME_NONE, for the trace's start or end */
  FnlTime to;
} FnlPlace;

#define FNL_NO_PLACE ((FnlPlace){ .from = FNL_TIME_NONE, .to = FNL_TIME_NONE })

void fnl_document_set_first_place (FnlDocument *self, FnlPlace place);

/* Notes and views. Each change is stored at once, in the background. */

/* The notes (FnlNote) in order of time. NULL without a trace, or while a new one is half loaded. */
const GPtrArray *fnl_document_get_notes (FnlDocument *self);
const FnlNote *fnl_document_find_note (FnlDocument *self, const char *id);

/* Adds a copy of @note or, if its id exists, updates that note's text. A new note is not saved to
 * disk until it has text. */
void fnl_document_put_note (FnlDocument *self, const FnlNote *note);
void fnl_document_remove_note (FnlDocument *self, const char *id);

/* Takes the timeline to the span, the time or the view of @note. */
void fnl_document_go_to_note (FnlDocument *self, const FnlNote *note);

/* Serialises the timeline's current view as text, for the `view` field of an FnlNote. */
char *fnl_document_dup_view (FnlDocument *self);

/* The runs (FnlRun) that the Compare panel compares the trace with, or NULL. They are kept when
 * another trace is opened. */
GArray *fnl_document_get_baseline (FnlDocument *self);
void fnl_document_set_baseline (FnlDocument *self, GArray *runs);

/* Recording */

/* Starts recording from @source, and takes ownership of it. The document must have no session, load
 * or recording yet. */
void fnl_document_record (FnlDocument *self, FnlSource *source);

/* Whether closing would lose data that a game has sent. */
gboolean fnl_document_has_unsaved_recording (FnlDocument *self);

/* Saving. Success and failure are posted as messages, so @callback may be NULL. */

/* Saves @range of the trace in the format that the name of @file asks for. @is_whole tells whether
 * that format could hold all the data. */
void fnl_document_save_async (FnlDocument *self,
                              GFile *file,
                              FnlRange range,
                              GAsyncReadyCallback callback,
                              gpointer user_data);
gboolean fnl_document_save_finish (FnlDocument *self,
                                   GAsyncResult *result,
                                   gboolean *is_whole,
                                   GError **error);

typedef gboolean (*FnlWriteFunc) (gpointer data, const char *path, GError **error);

/* Writes any other file, such as a table's CSV, by calling @write on another thread. Refuses to
 * replace a file that is open. @data is freed after @callback has returned. */
void fnl_document_write_async (FnlDocument *self,
                               GFile *file,
                               FnlWriteFunc write,
                               gpointer data,
                               GDestroyNotify free_data,
                               GAsyncReadyCallback callback,
                               gpointer user_data);
gboolean fnl_document_write_finish (FnlDocument *self, GAsyncResult *result, GError **error);
