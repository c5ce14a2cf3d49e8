/* Finds on this computer the source files that a trace names. A path from a trace is not trusted:
 * it is only ever read, and only if it is an ordinary file of a sane size. */

#pragma once

#include <glib.h>

/* Maps the paths in a trace that start with `prefix` to `folder` on this computer. */
typedef struct
{
  const char *prefix;
  const char *folder;
} FnlSourceMapping;

/* The absolute path of the file that a trace calls @name, or NULL. The last of @mappings is tried
 * first, and @name itself last. */
char *fnl_source_file_find (const char *name, const FnlSourceMapping *mappings, guint n_mappings);

/* Finds the shortest prefix of @name that, replaced by @folder, gives an existing file; or NULL. */
char *fnl_source_file_dup_prefix (const char *name, const char *folder);

/* The lines of @path that are at most @reach from @line, as valid UTF-8. Sets @first to the number
 * of the first, counted from 1. Fails if the file has no such line. */
GStrv fnl_source_file_read_around (const char *path,
                                   guint line,
                                   guint reach,
                                   guint *first,
                                   GError **error);
