/* Sentences that are stored, and translated only when they are shown.
 *
 * A phrase is a string that holds an untranslated format and its arguments apart from each other,
 * so it is the same in every locale and can go into the cache and into saved files. */

#pragma once

#include "fnl-text.h"

/* Makes a phrase. Mark @format with N_(). A "%s" takes plain text, another phrase or
 * fnl_phrase_count(). Do not pass floating-point numbers, which printf writes in the current
 * locale. */
char *fnl_phrase_new (const char *format, ...) G_GNUC_PRINTF (1, 2);
char *fnl_phrase_new_valist (const char *format, va_list arguments) G_GNUC_PRINTF (1, 0);

/* Makes a phrase without arguments. Use it when @text is not a string literal, such as a message
 * from a table. */
char *fnl_phrase_new_literal (const char *text);

/* Encodes @count as a phrase's "%s" argument, which gets thousands separators when it is shown.
 * Returns @text. */
const char *fnl_phrase_count (guint64 count, char text[FNL_NUMBER_TEXT_SIZE]);

/* Expand @phrase in English, or in the user's language and number format. Any valid UTF-8 is safe
 * to pass, and plain text comes back unchanged. */
char *fnl_phrase_dup_english (const char *phrase);
char *fnl_phrase_dup_translated (const char *phrase);

/* Sets @error to the translation of @phrase. */
void fnl_phrase_set_error (GError **error, GQuark domain, int code, const char *phrase);
