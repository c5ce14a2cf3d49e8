/* Takes UTF-8's byte order mark off text, and turns UTF-16 without a mark into UTF-8. The decoder
 * has dealt with UTF-16 that has one. */

#pragma once

#include "fnl-utf16.h"

G_BEGIN_DECLS

/* All zeros is one that has seen nothing. */
typedef struct
{
  guint8 head[4];
  guint head_size;
  FnlUtf16 *utf16; /* or NULL */
} FnlCsvTranscoder;

void fnl_csv_transcoder_clear (FnlCsvTranscoder *self);

/* Appends to @text. The first bytes stay back until there are four. */
void fnl_csv_transcode (FnlCsvTranscoder *self, const guint8 *data, gsize size, GString *text);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (FnlCsvTranscoder, fnl_csv_transcoder_clear)

G_END_DECLS
