/* Restores or writes the cached index of one trace during a load. If anything goes wrong with the
 * index, the load carries on in memory. */

#pragma once

#include <gio/gio.h>

#include "fnl-reader.h"

typedef struct _FnlIndex FnlIndex;

/* Returns NULL when the cache is off, or @path is not a regular file. @options may be NULL. */
FnlIndex *fnl_index_new (const char *path, const FnlReadOptions *options);

/* Removes an index file that was begun but not saved. Span chunks mapped from it stay valid. */
void fnl_index_free (FnlIndex *self);

/* Restores the session, or returns NULL if there is no valid index. For @damaged, see
 * fnl_load_cached(). */
FnlSession *fnl_index_restore (FnlIndex *self, GCancellable *damaged);

/* Makes @builder write its full chunks of spans to the index file, from the moment that
 * fnl_index_count_input() has counted enough bytes for the trace to be cached. */
void fnl_index_attach (FnlIndex *self, FnlBuilder *builder);
void fnl_index_count_input (FnlIndex *self, gsize size);

/* If the trace is big enough to be cached, writes the rest of @session and its summaries to the
 * temporary index file, and renames that into place. */
void fnl_index_save (FnlIndex *self, const FnlSession *session, GCancellable *cancellable);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlIndex, fnl_index_free)
