/* A file that appears whole or not at all. Until it is committed, what was at its path stays. */

#pragma once

#include <glib.h>

typedef struct _FnlOutput FnlOutput;

/* Standard output ("-"), a pipe or a device is written to directly. A file that an FnlInput
 * protects is refused. */
FnlOutput *fnl_output_new (const char *path, GError **error);

/* Buffered. After a failure this returns FALSE and writes nothing; the commit gives the cause. */
gboolean fnl_output_write (FnlOutput *self, gconstpointer data, gsize size);
gboolean fnl_output_commit (FnlOutput *self, GError **error);

/* Discards the file unless it was committed. */
void fnl_output_free (FnlOutput *self);

/* Writes a whole file: opens it, writes @data and commits. */
gboolean fnl_output_save (const char *path, gconstpointer data, gsize size, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlOutput, fnl_output_free)
