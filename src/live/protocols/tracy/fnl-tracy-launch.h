/* Attaches to a launched program that turns out to be a Tracy client.
 *
 * The program is given a port of its own in TRACY_PORT, so a handshake never reaches another game,
 * or another port of this one. */

#pragma once

#include "sources/fnl-source.h"

typedef struct _FnlTracyLaunch FnlTracyLaunch;

/* Like fnl_tracy_protocol, but its times are CLOCK_MONOTONIC's. */
extern const FnlProtocol fnl_launched_tracy_protocol;

/* Sets the environment of @launcher. Returns NULL if that has a TRACY_PORT already, which leaves
 * the program to the user's own profiler. With @is_sampled, Tracy's own sampling is switched off.
 */
FnlTracyLaunch *fnl_tracy_launch_new (GSubprocessLauncher *launcher, gboolean is_sampled);
void fnl_tracy_launch_free (FnlTracyLaunch *self);

/* Looks for the client now and then, and returns whether it has been attached to. @caller is the
 * process that has connected through the layer or the trace library, or 0. A program with a trace
 * library of its own is not attached to. */
gboolean fnl_tracy_launch_poll (FnlTracyLaunch *self, GPid caller, GCancellable *cancellable);

/* After a successful poll, makes @source speak Tracy's protocol, and returns the connection. The
 * layer's stream, from @accepted or later from @listener, is added to it. @accepted may be NULL. */
GSocket *fnl_tracy_launch_take (FnlTracyLaunch *self,
                                FnlSource *source,
                                GSocket *listener,
                                GSocket *accepted);

/* Why a client that was found could not be attached to, or NULL. */
const char *fnl_tracy_launch_get_refusal (const FnlTracyLaunch *self);
