/* Finds out whether the peer of a TCP connection runs on this computer, and on which clock. */

#pragma once

#include <gio/gio.h>

#include "fnl-time.h"

/* The process of this user that has the other end of @socket, or 0. */
GPid fnl_local_peer_find_process (GSocket *socket);

/* Returns whether @reading, a recent timestamp from the peer, fits one of this computer's clocks.
 * If so, @offset is what to add to CLOCK_MONOTONIC to get the peer's clock. */
gboolean fnl_local_peer_match_clock (FnlTime reading, FnlTime *offset);
