/* The reader of Fenceline's own format, .fnl, from a file or straight from a game. */

#pragma once

#include "fnl-reader.h"
#include "fnl-wire.h"

extern const FnlFormat fnl_native_format;

/* Whether a definition that @reader has read can still matter to what follows in the stream. @id is
 * its first number. */
gboolean fnl_native_needs_definition (gconstpointer reader, FnlWireRecordType type, guint64 id);

/* For the layer's stream beside another that has the game's own spans and frames. Its threads are
 * those of the other stream, its scopes are left out, and its frames become the rendering frames.
 */
void fnl_native_make_guest (gpointer reader);
