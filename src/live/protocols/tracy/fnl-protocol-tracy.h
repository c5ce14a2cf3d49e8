#pragma once

#include "protocols/fnl-protocol.h"

extern const FnlProtocol fnl_tracy_protocol;

/* Like fnl_tracy_protocol, for a launched program: its times are converted to CLOCK_MONOTONIC. */
extern const FnlProtocol fnl_launched_tracy_protocol;

/* Each client broadcasts every few seconds, until a viewer attaches. */
extern const FnlBroadcastAccess fnl_tracy_broadcasts;

/* Creates the probe for a launched Tracy client. It does not attach if the program also links the
 * trace library. Returns NULL if @launcher sets TRACY_PORT already, which leaves the program to the
 * user's own profiler. With @is_sampled, Tracy's own sampling is switched off. */
FnlLaunchProbe *fnl_tracy_probe_new (GSubprocessLauncher *launcher, gboolean is_sampled);
