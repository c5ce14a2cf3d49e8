/* Turns the bytes of a text file into valid UTF-8, in chunks cut anywhere. Every text format is
 * read through it, so no reader deals with encodings, byte order marks or bad bytes. */

#pragma once

#include "fnl-slice.h"

typedef struct _FnlTextInput FnlTextInput;

/* @encoding is a name that iconv knows, or NULL for UTF-8. It is never guessed. */
FnlTextInput *fnl_text_input_new (const char *encoding, GError **error);
void fnl_text_input_free (FnlTextInput *self);

/* Decodes @data into @text, which is valid until the next call, and only while @data is. An
 * incomplete character is held back for the next call. In UTF-8 an invalid byte becomes U+FFFD; in
 * an encoding that the user named it is an error, since that name is then likely wrong. */
gboolean fnl_text_input_decode (FnlTextInput *self,
                                const guint8 *data,
                                gsize size,
                                FnlSlice *text,
                                GError **error);

/* How many bad bytes were replaced so far, and where in the input the first was. */
guint64 fnl_text_input_get_n_replaced (const FnlTextInput *self, guint64 *first_offset);

/* Whether the input so far stops inside a character. */
gboolean fnl_text_input_is_cut (const FnlTextInput *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlTextInput, fnl_text_input_free)
