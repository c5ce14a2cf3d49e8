/* The block of notes at the end of a .fnl file. */

#pragma once

#include <glib.h>

/* Returns the text of the notes at the end of the .fnl file @path, or NULL if it has none.
 * @has_end, if not NULL, is set to whether it is a complete .fnl file, which could hold notes. */
char *fnl_notes_block_read (const char *path, gboolean *has_end);

/* Replaces the notes at the end of @path with @text, or removes them if it is NULL. The trace's own
 * bytes are not touched. Returns FALSE if the file is not a complete .fnl, a game still writes to
 * it, it is read-only, or the text is too long. */
gboolean fnl_notes_block_write (const char *path, const char *text);
