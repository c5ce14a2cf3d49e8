/* Opening the files and sockets that the stream goes to. Each function returns a descriptor that
 * never blocks, or -1 with errno set after saying why on standard error. */

#pragma once

#include "fnl-trace-core.h"

/* "%p" in @path is the process id. A file that another process is recording into is left alone:
 * the id is then added to the name. */
int fnl_trace_open_file (const char *path);

/* A viewer that launched this process waits on the abstract socket @name. Silent if it has gone. */
int fnl_trace_connect_local (const char *name);

int fnl_trace_listen_local (const char *game_name);

/* @text is "PORT", on loopback, or "ADDRESS:PORT". */
int fnl_trace_listen_tcp (const char *text, bool has_token, uint16_t *port);

/* Silent. A local peer must be the same user. */
int fnl_trace_accept (int listener, bool is_local);
