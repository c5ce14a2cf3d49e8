/* Connects to a Tracy client, and finds out which protocol it speaks.
 *
 * Most clients accept one viewer in their life, and an accepted handshake uses that chance up. So
 * connect only to record. Offering a wrong protocol costs nothing. */

#pragma once

#include <gio/gio.h>

#define FNL_TRACY_PORT 8086

/* Returns the connection, on which the client's welcome message comes next. @protocol holds the
 * version to offer first, or 0, and is set to the accepted one. Fails with FNL_ERROR_UNKNOWN_FORMAT
 * if the peer is not a Tracy client. */
GSocketConnection *fnl_tracy_shake_hands (const char *host,
                                          guint16 port,
                                          guint32 *protocol,
                                          GCancellable *cancellable,
                                          GError **error);

/* Whether a Tracy client listens at @address, "HOST" or "HOST:PORT". The check does not use up the
 * one connection that most clients accept. */
gboolean fnl_tracy_listens_at (const char *address);

/* Sets an error that lists the known versions. @protocol is the game's, or 0 if unknown. */
void fnl_tracy_set_version_error (guint32 protocol, GError **error);
