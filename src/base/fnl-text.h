/* Text for people. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

#define FNL_NUMBER_TEXT_SIZE 48

/* Valid UTF-8 without a NUL, whatever @text holds. */
char *fnl_text_dup_valid (const char *text, gsize length);

/* The length of the UTF-8 byte order mark that @text starts with, or 0. */
gsize fnl_text_get_mark_length (const char *text, gsize length);

/* @text on one line, with each control character as a visible symbol: for terminals and labels. */
char *fnl_text_dup_printable (const char *text);

/* These return @text. */
const char *fnl_text_format_count (guint64 count, char text[FNL_NUMBER_TEXT_SIZE]); /* 345,368 */
const char *fnl_text_format_bytes (double bytes, char text[FNL_NUMBER_TEXT_SIZE]);  /* 1.50 GiB */
const char *fnl_text_format_number (double value, char text[FNL_NUMBER_TEXT_SIZE]); /* 0.1235 */

G_END_DECLS
