/* The life of the sender, which turns what threads record into the stream: starting, flushing,
 * stopping, and following the game through a fork and to its end. */

#pragma once

#include "api/fnl-trace-core.h"

int fnl_trace_sender_start (const FnlTraceOptions *options);
void fnl_trace_sender_stop (void);
void fnl_trace_sender_stop_at_exit (void);
void fnl_trace_sender_flush (void);
uint16_t fnl_trace_sender_get_port (void);

/* Makes the child of a fork start out as if the library had never been started. */
void fnl_trace_sender_prepare_for_forks (void);
