/* Opening the sockets that the stream goes to. Each function returns a descriptor that
 * never blocks, or -1 with errno set after saying why on standard error. */

#pragma once

#include "api/fnl-trace-core.h"

/* Connects to the viewer that launched this process. Prints no warning if that viewer has gone. */
int fnl_trace_connect_local (const char *name);

int fnl_trace_listen_local (const char *game_name);

/* Listens on @text, which is "PORT" for loopback or "ADDRESS:PORT", and sets @port to the port in
 * use. */
int fnl_trace_listen_tcp (const char *text, bool has_token, uint16_t *port);

/* Accepts a viewer, and prints nothing on failure. A local peer must be the same user. */
int fnl_trace_accept (int listener, bool is_local);

/* Whether the peer of the TCP connection @fd is on this machine, and is this user or root. */
bool fnl_trace_tcp_peer_is_trusted (int fd);
