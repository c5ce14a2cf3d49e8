#pragma once

#include "protocols/fnl-protocol.h"

extern const FnlProtocol fnl_tracy_protocol;

/* Like fnl_tracy_protocol, but its times are CLOCK_MONOTONIC's. */
extern const FnlProtocol fnl_launched_tracy_protocol;

/* Each client broadcasts every few seconds, until a viewer attaches. */
extern const FnlBroadcastAccess fnl_tracy_broadcasts;

/* Returns NULL if @launcher has a TRACY_PORT already, which leaves the program to the user's own
 * profiler. With @is_sampled, Tracy's own sampling is switched off. A program with a trace library
 * of its own is not attached to. */
FnlLaunchProbe *fnl_tracy_probe_new (GSubprocessLauncher *launcher, gboolean is_sampled);
