/* Writes protocol buffers. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

void fnl_test_put_uint (GByteArray *out, guint number, guint64 value);
void fnl_test_put_bytes (GByteArray *out, guint number, gconstpointer data, gsize size);

/* Appends the fields of a notation in which each starts with its number, and is followed by
 *
 *   :-7  a varint     [1 2]  packed varints     'text'  bytes
 *   #7   a fixed64    =0.5   a double           {...}   a message
 */
void fnl_test_put_fields (GByteArray *out, const char *notation);

G_END_DECLS
