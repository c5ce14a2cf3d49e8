/* The table of the formats that Fenceline reads. */

#pragma once

#include "fnl-reader.h"

/* All formats, followed by NULL. */
const FnlFormat *const *fnl_formats_get_all (void);

/* Finds the format of an input that starts with @data. @is_all says that no more will come. The
 * answer does not depend on where the input was cut into chunks. */
FnlSniffResult fnl_formats_sniff (const guint8 *data,
                                  gsize size,
                                  gboolean is_all,
                                  const FnlFormat **format);

/* The translated titles of all formats, with @separator between them. */
char *fnl_formats_dup_titles (const char *separator);

/* The file name suffixes of all formats and of compressed files. The list may have duplicates. */
GStrv fnl_formats_dup_suffixes (void);
