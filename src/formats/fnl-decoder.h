/* Turns the uncompressed bytes of any trace into a session: recognises the format by its content,
 * decodes its text, and runs its reader. One thread uses a decoder at a time. */

#pragma once

#include "fnl-reader.h"

typedef struct _FnlDecoder FnlDecoder;

/* @options are copied, and may be NULL. */
FnlDecoder *fnl_decoder_new (const FnlReadOptions *options);
void fnl_decoder_free (FnlDecoder *self);

/* @data may be cut anywhere. After feeding or finishing has failed, the decoder may only be
 * freed. */
gboolean fnl_decoder_feed (FnlDecoder *self, const guint8 *data, gsize size, GError **error);
FnlSession *fnl_decoder_finish (FnlDecoder *self, GError **error);

/* Finishes an input that came out of an FnlInflater. @damage is the result of
 * fnl_inflater_dup_damage(). It is added to the session as a problem, or becomes @error if the
 * reader fails. */
FnlSession *fnl_decoder_finish_inflated (FnlDecoder *self, const char *damage, GError **error);

/* A session of what has been fed so far. */
FnlSession *fnl_decoder_snapshot (FnlDecoder *self);

FnlBuilder *fnl_decoder_get_builder (FnlDecoder *self);

/* Whether the format is known, and is read faster in large chunks. */
gboolean fnl_decoder_wants_large_chunks (const FnlDecoder *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlDecoder, fnl_decoder_free)
