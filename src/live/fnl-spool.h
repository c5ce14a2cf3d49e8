/* What a recording has received, kept on disk so that a crash of the viewer loses nothing.
 *
 * A spool is a locked folder of numbered segments. Joined, they are one stream, and a flight
 * recorder removes the oldest. One whose lock nobody holds was left behind, and can be recovered.
 */

#pragma once

#include <gio/gio.h>

#include "fnl-output.h"
#include "fnl-session.h"

G_BEGIN_DECLS

typedef struct _FnlSpool FnlSpool;

/* @extension, "fnl" or "utrace", is that of the stream. */
FnlSpool *fnl_spool_new (const char *title, const char *extension, GError **error);

/* The spools that were left behind, oldest first. They are locked until they are freed. */
GPtrArray *fnl_spool_list_abandoned (void);

/* Leaves it on disk, unless it was discarded. */
void fnl_spool_free (FnlSpool *self);
void fnl_spool_discard (FnlSpool *self);

const char *fnl_spool_get_title (const FnlSpool *self);
const char *fnl_spool_get_extension (FnlSpool *self);
GDateTime *fnl_spool_get_date (const FnlSpool *self);
guint64 fnl_spool_get_size (FnlSpool *self);

/* The rest is safe from any thread, as long as only one changes the spool. */

/* A segment starts with @prologue, which is what it takes to be read without those before. */
gboolean fnl_spool_start_segment (FnlSpool *self, const GByteArray *prologue, GError **error);
gboolean fnl_spool_append (FnlSpool *self, const guint8 *data, gsize size, GError **error);

/* Says how far the current segment reaches. */
void fnl_spool_set_time (FnlSpool *self, gint64 time);

/* Removes old segments that end before @time, and more until at most @max_size bytes are left. */
void fnl_spool_trim (FnlSpool *self, gint64 time, guint64 max_size);

/* Replaces all that it holds with @session, as .fnl. */
gboolean fnl_spool_replace (FnlSpool *self, const FnlSession *session, GError **error);

/* Writes the stream as it stands. */
gboolean fnl_spool_copy (FnlSpool *self,
                         FnlOutput *output,
                         GCancellable *cancellable,
                         GError **error);
gboolean fnl_spool_save (FnlSpool *self,
                         const char *path,
                         GCancellable *cancellable,
                         GError **error);

/* Reads the stream as it stands. */
FnlSession *fnl_spool_load (FnlSpool *self, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlSpool, fnl_spool_free)

G_END_DECLS
