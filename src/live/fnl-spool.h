/* What a recording has received, kept on disk so that a crash of the viewer loses nothing.
 *
 * A spool is a locked folder of numbered segments, which joined are one stream. A flight recorder
 * removes the oldest segments. Beside a stream that is not .fnl, a side file holds the blocks of
 * instruments. A folder whose lock nobody holds was left behind, and can be recovered. */

#pragma once

#include <gio/gio.h>

#include "fnl-session.h"

typedef struct _FnlSpool FnlSpool;

/* Creates a spool. @extension is that of the stream, and must be static; NULL means that no stream
 * is appended. */
FnlSpool *fnl_spool_new (const char *title, const char *extension, GError **error);

/* The spools that were left behind, oldest first. They are locked until they are freed. */
GPtrArray *fnl_spool_list_abandoned (void);

/* Freeing unlocks the folder and leaves it on disk. Discarding removes it. */
void fnl_spool_free (FnlSpool *self);
void fnl_spool_discard (FnlSpool *self);

/* Notes that a file holds all of the spool, so that it is not worth recovering. */
void fnl_spool_mark_saved (FnlSpool *self);

/* The path to give to fnl_notes_store() for the notes on what the spool holds. */
char *fnl_spool_dup_notes_path (const FnlSpool *self);

const char *fnl_spool_get_title (const FnlSpool *self);
GDateTime *fnl_spool_get_date (const FnlSpool *self);
guint64 fnl_spool_get_size (FnlSpool *self);

/* The functions from here on are safe from any thread, as long as only one changes the spool. */

/* @prologue is what a reader needs to understand the new segment without the earlier ones. */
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

/* Saves all that the spool holds, as a file of the kind that fnl_spool_get_extension() gives. */
gboolean fnl_spool_save (FnlSpool *self,
                         const char *path,
                         GCancellable *cancellable,
                         GError **error);
const char *fnl_spool_get_extension (FnlSpool *self);

/* Reads all that the spool holds. */
FnlSession *fnl_spool_load (FnlSpool *self, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlSpool, fnl_spool_free)
