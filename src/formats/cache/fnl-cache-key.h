/* Hashes that tell which index a trace has, and whether that is still good. */

#pragma once

#include "fnl-reader.h"

G_BEGIN_DECLS

/* Hashes how a trace is asked for: its real path, and @options, which may be NULL. */
guint64 fnl_cache_hash_request (const char *path, const FnlReadOptions *options);

/* Hashes @request, the file as it is now, and this build. Returns FALSE unless it is a regular
 * file. */
gboolean fnl_cache_hash_source (const char *path, guint64 request, guint64 *key);

G_END_DECLS
