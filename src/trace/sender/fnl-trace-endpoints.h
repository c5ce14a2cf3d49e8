/* Opening the sockets that the stream goes to. Each function returns a descriptor that
 * never blocks, or -1 with errno set after saying why on standard error. */

#pragma once

#include "api/fnl-trace-core.h"

/* Connects to the viewer that launched this process. Prints nothing if that has gone. */
int fnl_trace_connect_local (const char *name);

int fnl_trace_listen_local (const char *game_name);

/* @text is "PORT", on loopback, or "ADDRESS:PORT". */
int fnl_trace_listen_tcp (const char *text, bool has_token, uint16_t *port);

/* Accepts a viewer, and prints nothing on failure. A local peer must be the same user. */
int fnl_trace_accept (int listener, bool is_local);

/* Whether the other end of a TCP connection is on this machine, and the same user's or root's. */
bool fnl_trace_tcp_peer_is_trusted (int fd);
