/* A user's notes and named views of a trace.
 *
 * They are stored at the end of a .fnl file, and in a side file for any other format. Each change
 * first goes into a journal in the user's state folder, and stays there until it has been stored.
 * So neither a crash nor a read-only folder loses it. All functions block. */

#pragma once

#include "fnl-session.h"

/* Appended to a trace's file name to name the file of notes beside it. */
#define FNL_NOTES_SUFFIX ".fnl-notes"

/* The key of the session's attachment that holds the notes embedded in its trace. */
#define FNL_NOTES_ATTACHMENT "notes"

typedef struct
{
  char *id;
  char *text;
  FnlRange range; /* in the trace's time; of length 0 for a note on one moment */
  char *track;    /* for a note on a span, the names of its track and timer; else NULL */
  char *timer;
  char *view;            /* for a named view, the state of the timeline; or NULL */
  gboolean is_in_stream; /* embedded in a trace that cannot be changed, such as a compressed one */
} FnlNote;

FnlNote *fnl_note_new (FnlRange range);
FnlNote *fnl_note_copy (const FnlNote *self);
void fnl_note_free (FnlNote *self);

/* Returns the notes (FnlNote) of the trace at @path, in order of time. If some cannot be read, this
 * sets @error and still returns the others. @session is the loaded trace, or NULL. */
GPtrArray *fnl_notes_load (const char *path, const FnlSession *session, GError **error);

/* Stores @notes for the trace at @path, replacing any with the same ids. A note without text is
 * removed. Other notes stay, even those that another process has just added. */
gboolean fnl_notes_store (const char *path,
                          const FnlNote *const *notes,
                          guint n_notes,
                          GError **error);

/* Copies the @notes that overlap @range to the trace that was just saved at @path. If that
 * overwrote a trace, the old one's file of notes is renamed with a "~" suffix. */
gboolean fnl_notes_pass_on (const GPtrArray *notes,
                            FnlRange range,
                            const char *path,
                            GError **error);

/* The texts of the @notes that overlap @range. Named views are left out. */
GStrv fnl_notes_dup_texts (const GPtrArray *notes, FnlRange range);

static inline gboolean
fnl_note_touches (const FnlNote *self, FnlRange range)
{
  return self->range.start < range.end
         && (self->range.end > range.start || self->range.start == range.start);
}

/* The path of the file for the trace at @path, in the subfolder @folder of Fenceline's user state
 * directory. Creates that folder. */
char *fnl_dup_state_path (const char *folder, const char *path);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlNote, fnl_note_free)
