/* Saves a session, or a range of it, as a file of its own. */

#pragma once

#include <gio/gio.h>

#include "fnl-session.h"

typedef enum
{
  FNL_EXPORT_FNL,
  FNL_EXPORT_CHROME_JSON,
} FnlExportFormat;

/* Chooses the format by the ending of @path, which must be ".fnl" or ".json". */
gboolean fnl_export_guess_format (const char *path, FnlExportFormat *format, GError **error);

/* Translated sentences that say what @format cannot hold of @range, or NULL if it holds all. */
char *fnl_export_dup_omissions (const FnlSession *session, FnlRange range, FnlExportFormat format);

/* Blocks, and may run on any thread. The file appears whole or not at all; "-" is standard output.
 * Spans are cut to @range, which may be FNL_RANGE_ALL, and frames are kept if they lie wholly in
 * it. Times stay as they are. Fails if @format can hold nothing of the session. */
gboolean fnl_export (const FnlSession *session,
                     FnlRange range,
                     FnlExportFormat format,
                     const char *path,
                     GCancellable *cancellable,
                     GError **error);
