/* Formats numbers, and makes text from a trace safe to show. */

#pragma once

#include <glib.h>

#define FNL_NUMBER_TEXT_SIZE 48

/* The length of the UTF-8 byte order mark that @text starts with, or 0. */
gsize fnl_text_get_mark_length (const char *text, gsize length);

/* Whether @text has bytes that are not UTF-8. A NUL does not count: it is no sign of another
 * encoding. */
gboolean fnl_text_has_bad_bytes (const char *text, gsize length);

/* @text on one line, with each control character as a visible symbol: for terminals and labels. */
char *fnl_text_dup_printable (const char *text);

/* Appends @text so that Markdown shows it as it is, on one line. */
void fnl_text_append_markdown (GString *markdown, const char *text);

/* Whether a spreadsheet would run a cell that starts like @text as a formula. An apostrophe in
 * front of the text prevents that. */
gboolean fnl_text_looks_like_formula (const char *text);

/* These give texts such as "345,368", "-1.5 GiB" and "0.1235", in the user's locale. Each writes
 * into @text and returns it. */
const char *fnl_text_format_count (guint64 count, char text[FNL_NUMBER_TEXT_SIZE]);
const char *fnl_text_format_bytes (double bytes, char text[FNL_NUMBER_TEXT_SIZE]);
const char *fnl_text_format_number (double value, char text[FNL_NUMBER_TEXT_SIZE]);

/* Formats @value for files: in the C locale, with 15 digits if those read back as the same double,
 * and with 17 otherwise. Returns @text. */
const char *fnl_text_format_exact (double value, char text[G_ASCII_DTOSTR_BUF_SIZE]);
