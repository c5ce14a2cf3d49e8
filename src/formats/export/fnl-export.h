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

/* Returns translated sentences on which data in @range is lost in @format, or NULL if none is. */
char *fnl_export_dup_omissions (const FnlSession *session, FnlRange range, FnlExportFormat format);

/* Saves @range of @session to @path, or to standard output for "-". It blocks, and may run on any
 * thread. The file is written atomically. Spans are cut to @range, which may be FNL_RANGE_ALL, and
 * frames are kept if they lie wholly in it. Times are not shifted. Fails if @format can hold
 * nothing of the session. */
gboolean fnl_export (const FnlSession *session,
                     FnlRange range,
                     FnlExportFormat format,
                     const char *path,
                     GCancellable *cancellable,
                     GError **error);
