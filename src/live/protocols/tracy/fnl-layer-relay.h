/* An instrument that passes on the Vulkan layer's stream, for a launched program whose main stream
 * is Tracy's. */

#pragma once

#include "fnl-instrument.h"

/* Takes the first connection of the process @pid: @accepted, which may be NULL, or else one that
 * comes to @listener. It adds a reference to both. */
FnlInstrument *fnl_layer_relay_new (GPid pid, GSocket *listener, GSocket *accepted);
