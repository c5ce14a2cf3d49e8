/* An instrument that passes on the Vulkan layer's stream, for a launched program whose main stream
 * is Tracy's. */

#pragma once

#include "fnl-instrument.h"

/* Creates a relay for the first connection from the process @pid: either @accepted, which may be
 * NULL, or one that comes to @listener later. The relay takes its own references to the sockets. */
FnlInstrument *fnl_layer_relay_new (GPid pid, GSocket *listener, GSocket *accepted);
