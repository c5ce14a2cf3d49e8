/* Takes the byte order mark off text, and turns UTF-16 into UTF-8. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* All zeros is one that has seen nothing. */
typedef struct
{
  enum
  {
    FNL_CSV_UNDECIDED,
    FNL_CSV_BYTES,
    FNL_CSV_UTF16_LE,
    FNL_CSV_UTF16_BE
  } encoding;
  guint8 held[4];
  guint n_held;
  gunichar high_surrogate; /* or 0 */
} FnlCsvTranscoder;

/* Appends to @text. The first bytes stay back until there are four. */
void fnl_csv_transcode (FnlCsvTranscoder *self, const guint8 *data, gsize size, GString *text);

G_END_DECLS
