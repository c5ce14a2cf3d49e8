/* Finds out whether the peer of a TCP connection runs on this computer, and on which clock. */

#pragma once

#include <gio/gio.h>

#include "fnl-time.h"

/* The process of this user that has the other end of @socket, or 0. */
GPid fnl_local_peer_find_process (GSocket *socket);

/* @reading is a recent time of the peer's clock. If that fits one of this computer's clocks,
 * @offset is what to add to CLOCK_MONOTONIC to get the peer's. */
gboolean fnl_local_peer_match_clock (FnlTime reading, FnlTime *offset);
