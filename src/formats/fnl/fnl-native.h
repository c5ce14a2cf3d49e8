/* The reader of Fenceline's own format, .fnl, from a file or straight from a game. */

#pragma once

#include "fnl-reader.h"
#include "fnl-wire.h"

extern const FnlFormat fnl_native_format;

/* Whether later records of @reader's stream may still refer to the definition with this @type and
 * @id (the record's first number). */
gboolean fnl_native_needs_definition (gconstpointer reader, FnlWireRecordType type, guint64 id);

/* Makes @reader read the Vulkan layer's stream into a session whose spans and frames come from
 * another stream, such as Tracy's. It then shares that stream's threads, drops its own scopes, and
 * adds its frames as rendering frames. */
void fnl_native_make_guest (gpointer reader);
