/* The life cycle of the sender, the thread that writes the recorded events to the stream: starting,
 * flushing, stopping, and handling a fork or the end of the game. */

#pragma once

#include "api/fnl-trace-core.h"

int fnl_trace_sender_start (const FnlTraceOptions *options);
void fnl_trace_sender_stop (void);
void fnl_trace_sender_stop_at_exit (void);
void fnl_trace_sender_flush (void);
uint16_t fnl_trace_sender_get_port (void);

/* Installs fork handlers, so that a child starts out as if the library had never been started. */
void fnl_trace_sender_prepare_for_forks (void);
