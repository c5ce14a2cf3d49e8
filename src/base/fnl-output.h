/* Atomic file output: the data goes to a temporary file, which replaces the target on commit. */

#pragma once

#include <glib.h>

typedef struct _FnlOutput FnlOutput;

/* Opens @path for writing. Standard output ("-"), a pipe or a device is written directly, without a
 * temporary file. Fails if @path is the file of an FnlInput. */
FnlOutput *fnl_output_new (const char *path, GError **error);

/* A buffered write. After a failure it returns FALSE and writes nothing more; fnl_output_commit()
 * reports the error. */
gboolean fnl_output_write (FnlOutput *self, gconstpointer data, gsize size);
gboolean fnl_output_commit (FnlOutput *self, GError **error);

/* Discards the file unless it was committed. */
void fnl_output_free (FnlOutput *self);

/* Writes a whole file: opens it, writes @data and commits. */
gboolean fnl_output_save (const char *path, gconstpointer data, gsize size, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlOutput, fnl_output_free)
