/* The block of notes at the end of a .fnl file. */

#pragma once

#include <glib.h>

/* The text of the block, or NULL if @path is no .fnl file that ends in one. @has_end
 * tells whether it is a .fnl file that could have one, and may be NULL. */
char *fnl_notes_block_read (const char *path, gboolean *has_end);

/* Replaces the block with @text, or with NULL removes it. No byte of the trace itself is written.
 * Returns FALSE if that cannot be done: the file is not a .fnl that ended in good order, a game
 * still writes to it, it is read-only, or the text is too long. */
gboolean fnl_notes_block_write (const char *path, const char *text);
