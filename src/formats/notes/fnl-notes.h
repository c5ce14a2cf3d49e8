/* What a user writes down about a trace: notes and named views.
 *
 * They are kept at the end of a .fnl file, and beside any other file. Each change first goes into a
 * journal in the user's state folder, and stays there until it is in its place. So neither a crash
 * nor a folder that cannot be written loses it. All functions block. */

#pragma once

#include "fnl-session.h"

/* Appended to a trace's file name to name the file of notes beside it. */
#define FNL_NOTES_SUFFIX ".fnl-notes"

/* The key under which a session has the notes that came in its stream. */
#define FNL_NOTES_ATTACHMENT "notes"

typedef struct
{
  char *id;
  char *text;
  FnlRange range; /* on the trace's clock; empty for a moment */
  char *track;    /* the names of a span's track and timer, or NULL */
  char *timer;
  char *view;            /* for a named view, the state of the timeline; or NULL */
  gboolean is_in_stream; /* embedded in a trace that cannot be changed, such as a compressed one */
} FnlNote;

FnlNote *fnl_note_new (FnlRange range);
FnlNote *fnl_note_copy (const FnlNote *self);
void fnl_note_free (FnlNote *self);

/* The notes (FnlNote) of the trace at @path, in order of time. If some cannot be read, this sets
 * @error and still returns the others. @session is that trace, or NULL. */
GPtrArray *fnl_notes_load (const char *path, const FnlSession *session, GError **error);

/* Adds @notes to those of the trace at @path, or replaces those that have their ids. A note without
 * text is removed. Other notes stay, even those that another process has just added. */
gboolean fnl_notes_store (const char *path,
                          const FnlNote *const *notes,
                          guint n_notes,
                          GError **error);

/* Gives the trace at @path, which has just been saved, those of @notes that touch @range. The notes
 * beside a file that it has replaced are moved to a name that ends in "~". */
gboolean fnl_notes_pass_on (const GPtrArray *notes,
                            FnlRange range,
                            const char *path,
                            GError **error);

/* The texts of those of @notes that touch @range, without the names of views. */
GStrv fnl_notes_dup_texts (const GPtrArray *notes, FnlRange range);

static inline gboolean
fnl_note_touches (const FnlNote *self, FnlRange range)
{
  return self->range.start < range.end
         && (self->range.end > range.start || self->range.start == range.start);
}

/* The file in @folder of the user's state that belongs to the trace at @path. Makes the folder. */
char *fnl_dup_state_path (const char *folder, const char *path);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlNote, fnl_note_free)
