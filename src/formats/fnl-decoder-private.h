/* For the loader, which decompresses on a thread of its own. */

#pragma once

#include "fnl-decoder.h"

G_BEGIN_DECLS

/* Like fnl_decoder_feed(), for bytes that are not, or no longer, compressed. */
gboolean fnl_decoder_feed_plain (FnlDecoder *self, const guint8 *data, gsize size, GError **error);

/* Like fnl_decoder_finish(). @damage, or NULL, says why decompression ended early. */
FnlSession *fnl_decoder_finish_plain (FnlDecoder *self, const char *damage, GError **error);

G_END_DECLS
