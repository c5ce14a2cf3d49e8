/* The listeners and sinks of a running library, and one round of serving them. Calls must not
 * overlap, and only those that add something may come from a game's thread. */

#pragma once

#include <poll.h>

#include "fnl-trace-clock.h"
#include "fnl-trace-sink.h"

enum
{
  FNL_TRACE_MAX_SINKS = 16,
  FNL_TRACE_N_POLL_FDS = FNL_TRACE_MAX_SINKS + 2,
};

typedef struct
{
  FnlWireOutput output; /* to every sink */
  FnlTraceClock clock;
  size_t queue_limit;
  uint32_t default_kinds;
  uint32_t kinds;
  bool is_quitting; /* the game is ending the recording itself */
  bool listening;
  bool has_file;
  bool has_game_name;

  int local_listener;
  int tcp_listener;
  int64_t accept_after;
  uint16_t port;
  char *token;
  FnlTraceSink sinks[FNL_TRACE_MAX_SINKS];
} FnlTraceServer;

void fnl_trace_server_init (FnlTraceServer *self, size_t queue_limit);

/* Closes everything, and writes nothing. */
void fnl_trace_server_clear (FnlTraceServer *self);

/* Opens what @options and the environment ask for and is not open yet. Returns 0 or an errno. */
int fnl_trace_server_configure (FnlTraceServer *self, const FnlTraceOptions *options);

/* Fills in FNL_TRACE_N_POLL_FDS, and returns how many milliseconds to wait for them, or -1. */
int fnl_trace_server_prepare_poll (FnlTraceServer *self, struct pollfd *fds);

/* Sends what was recorded, if that is due or urgent, and takes in connections and input. */
void fnl_trace_server_serve (FnlTraceServer *self, const struct pollfd *fds, bool is_urgent);

/* Acts on the input up to the next command for the game's handlers. Its text lasts until then. */
bool fnl_trace_server_next_command (FnlTraceServer *self, FnlTraceCommand *command);

/* The bytes that receivers have not taken yet. */
size_t fnl_trace_server_count_queued (const FnlTraceServer *self);

/* Stops recording, ends the stream, and gives slow receivers a moment to take it. */
void fnl_trace_server_finish (FnlTraceServer *self);
