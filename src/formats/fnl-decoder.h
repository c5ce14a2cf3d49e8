/* Turns the bytes of any trace into a session: undoes gzip and zstd, recognises the format by its
 * content, and runs its reader. One thread uses it at a time. */

#pragma once

#include "fnl-reader.h"

G_BEGIN_DECLS

typedef struct _FnlDecoder FnlDecoder;

/* @options are copied, and may be NULL. */
FnlDecoder *fnl_decoder_new (const FnlReadOptions *options);
void fnl_decoder_free (FnlDecoder *self);

/* After a failure only freeing may follow. */
gboolean fnl_decoder_feed (FnlDecoder *self, const guint8 *data, gsize size, GError **error);
FnlSession *fnl_decoder_finish (FnlDecoder *self, GError **error);

/* What has come so far. */
FnlSession *fnl_decoder_snapshot (FnlDecoder *self);

/* Frees the ids and names that the data no longer uses, if the format allows that. */
void fnl_decoder_forget_unused (FnlDecoder *self);

FnlBuilder *fnl_decoder_get_builder (FnlDecoder *self);

/* NULL until the format is known. */
gconstpointer fnl_decoder_get_reader (const FnlDecoder *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlDecoder, fnl_decoder_free)

G_END_DECLS
