/* The reader of Fenceline's own format, .fnl, from a file or straight from a game. */

#pragma once

#include "fnl-reader.h"
#include "fnl-wire.h"

extern const FnlFormat fnl_native_format;

/* Whether a definition that @reader has read can still matter to what follows in the stream. @id is
 * its first number. */
gboolean fnl_native_needs_definition (gconstpointer reader, FnlWireRecordType type, guint64 id);
