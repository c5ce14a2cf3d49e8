/* The index of one trace in the cache, for the length of one load. Whatever goes wrong with it, the
 * load carries on in memory. */

#pragma once

#include <gio/gio.h>

#include "fnl-reader.h"

typedef struct _FnlIndex FnlIndex;

/* NULL when the cache is off, or @path is not a regular file. @options may be NULL. */
FnlIndex *fnl_index_new (const char *path, const FnlReadOptions *options);

/* Discards the draft unless it was saved. Chunks that are mapped from it stay valid. */
void fnl_index_free (FnlIndex *self);

/* Restores the session, or returns NULL if there is no valid index. For @damaged, see
 * fnl_load_cached(). */
FnlSession *fnl_index_restore (FnlIndex *self, GCancellable *damaged);

/* Makes @builder store its sealed chunks in the index, once enough input was counted for a big
 * trace. */
void fnl_index_attach (FnlIndex *self, FnlBuilder *builder);
void fnl_index_count_input (FnlIndex *self, gsize size);

/* For a big trace, writes the rest of @session and its summaries to the draft, and makes the draft
 * the index. */
void fnl_index_save (FnlIndex *self, const FnlSession *session, GCancellable *cancellable);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlIndex, fnl_index_free)
