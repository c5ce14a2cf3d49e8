/* A spool keeps a recording's data on disk, so that a crash of the viewer loses nothing.
 *
 * It is a locked folder of numbered segment files, which together form one stream. A flight
 * recorder removes the oldest segments. If the stream is not .fnl, a side file holds the
 * instruments' blocks. A folder whose lock nobody holds is abandoned, and can be recovered. */

#pragma once

#include <gio/gio.h>

#include "fnl-session.h"

typedef struct _FnlSpool FnlSpool;

/* Creates a spool. @extension is the stream's file extension, and must be static. It is NULL for a
 * spool that will hold only checkpoints. */
FnlSpool *fnl_spool_new (const char *title, const char *extension, GError **error);

/* Returns the FnlSpools that earlier runs left behind, oldest first. They stay locked until they
 * are freed. */
GPtrArray *fnl_spool_list_abandoned (void);

/* Freeing unlocks the folder and leaves it on disk. Discarding removes it. */
void fnl_spool_free (FnlSpool *self);
void fnl_spool_discard (FnlSpool *self);

/* Notes that the whole spool is saved to a file, so that it is not offered for recovery. */
void fnl_spool_mark_saved (FnlSpool *self);

/* Returns the path to give to fnl_notes_store() for the user's notes on the spooled recording. */
char *fnl_spool_dup_notes_path (const FnlSpool *self);

const char *fnl_spool_get_title (const FnlSpool *self);
GDateTime *fnl_spool_get_date (const FnlSpool *self);
guint64 fnl_spool_get_size (FnlSpool *self);

/* The functions from here on are safe from any thread, as long as only one changes the spool. */

/* Starts a new segment with @prologue: the bytes that a reader needs to understand it without the
 * earlier segments. */
gboolean fnl_spool_start_segment (FnlSpool *self, const GByteArray *prologue, GError **error);
gboolean fnl_spool_append (FnlSpool *self, const guint8 *data, gsize size, GError **error);
gboolean fnl_spool_append_side (FnlSpool *self, const GByteArray *bytes, GError **error);

/* Sets the time at which the current segment ends, for fnl_spool_trim(). */
void fnl_spool_set_time (FnlSpool *self, gint64 time);

/* Removes old segments that end before @time, and more until at most @max_size bytes are left. */
void fnl_spool_trim (FnlSpool *self, gint64 time, guint64 max_size);

/* Replaces the segments and the side file with a checkpoint: @session as .fnl. */
gboolean fnl_spool_replace (FnlSpool *self, const FnlSession *session, GError **error);

/* Writes the stream, without the side file, to @path. @trailer is appended, and may be NULL. */
gboolean fnl_spool_copy (FnlSpool *self,
                         const char *path,
                         const GByteArray *trailer,
                         GCancellable *cancellable,
                         GError **error);

/* Saves the stream together with the instruments' data, in the format that
 * fnl_spool_get_extension() names. */
gboolean fnl_spool_save (FnlSpool *self,
                         const char *path,
                         GCancellable *cancellable,
                         GError **error);
const char *fnl_spool_get_extension (FnlSpool *self);

/* Loads the stream and the instruments' data into a session. */
FnlSession *fnl_spool_load (FnlSpool *self, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlSpool, fnl_spool_free)
