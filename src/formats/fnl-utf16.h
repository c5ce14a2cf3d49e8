/* Turns UTF-16, which Windows' shell and editors write, into UTF-8 as a stream. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

#define FNL_REPLACEMENT_CHARACTER 0xfffd

static inline gboolean
fnl_is_high_surrogate (guint64 unit)
{
  return unit >> 10 == 0xd800 >> 10;
}

static inline gboolean
fnl_is_low_surrogate (guint64 unit)
{
  return unit >> 10 == 0xdc00 >> 10;
}

static inline gunichar
fnl_join_surrogates (gunichar high, gunichar low)
{
  return 0x10000 + ((high & 0x3ff) << 10) + (low & 0x3ff);
}

typedef struct _FnlUtf16 FnlUtf16;

FnlUtf16 *fnl_utf16_new (gboolean is_big_endian);

/* NULL unless @mark, the first two bytes of an input, is a byte order mark. */
FnlUtf16 *fnl_utf16_new_for_mark (const guint8 mark[2]);
void fnl_utf16_free (FnlUtf16 *self);

/* The result is valid until the next call. Half a character waits for its other half. */
const GString *fnl_utf16_convert (FnlUtf16 *self, const guint8 *data, gsize size);

G_END_DECLS
