/* Turns UTF-16, which Windows' shell and editors write, into UTF-8 as a stream. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef struct _FnlUtf16 FnlUtf16;

/* NULL unless @mark, the first two bytes of an input, is a byte order mark. */
FnlUtf16 *fnl_utf16_new_for_mark (const guint8 mark[2]);
void fnl_utf16_free (FnlUtf16 *self);

/* The result is valid until the next call. Half a character waits for its other half. */
const GString *fnl_utf16_convert (FnlUtf16 *self, const guint8 *data, gsize size);

G_END_DECLS
