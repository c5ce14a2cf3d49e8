/* The listening sockets and the sinks (files and viewers) of a running library, and one round of
 * serving them. Only the sender calls these functions. */

#pragma once

#include <poll.h>

#include "fnl-trace-drain.h"
#include "fnl-trace-file.h"
#include "fnl-trace-sink.h"
#include "system/fnl-trace-clock.h"

enum
{
  FNL_TRACE_MAX_SINKS = 16,
  FNL_TRACE_N_POLL_FDS = FNL_TRACE_MAX_SINKS + 2,
};

/* How a game ended, if it did not shut the library down. */
typedef enum
{
  FNL_TRACE_EXIT_SUCCESS, /* by _exit() with status 0 */
  FNL_TRACE_EXIT_SIGNAL,
  FNL_TRACE_EXIT_OTHER, /* by an exec, with another status, or in an unknown way */
} FnlTraceExit;

typedef struct
{
  FnlWireOutput output; /* writes to every sink */
  FnlTraceClock clock;
  int64_t watermark; /* the last time sent as a watermark: all earlier events have been sent */
  size_t queue_limit;
  uint32_t default_kinds;
  uint32_t kinds;
  bool is_quitting; /* the game is shutting the library down or exiting, and has not crashed */
  bool listening;
  bool has_file;
  bool has_game_name;
  FnlTraceFound found; /* which kinds of data were recorded since the file was opened */

  int local_listener;
  int tcp_listener;
  int64_t accept_after;
  uint16_t port;
  char *token;
  FnlTraceSink sinks[FNL_TRACE_MAX_SINKS];
  FnlTraceFile file;
} FnlTraceServer;

void fnl_trace_server_init (FnlTraceServer *self, size_t queue_limit);

/* Drops all sinks without freeing anything, for when the state cannot be trusted, as in the child
 * of a fork. Closes their descriptors if the caller @has_descriptors. */
void fnl_trace_server_forget (FnlTraceServer *self, bool has_descriptors);

/* Opens the outputs and listening sockets that @options and the environment ask for, unless they
 * are open already. Returns 0 or an errno. */
int fnl_trace_server_configure (FnlTraceServer *self, const FnlTraceOptions *options);

/* Fills in the FNL_TRACE_N_POLL_FDS entries of @fds, and returns the timeout for poll(). Without
 * @takes_commands, what viewers send is left unread. */
int fnl_trace_server_prepare_poll (FnlTraceServer *self, struct pollfd *fds, bool takes_commands);

/* Accepts connections and reads input. Sends the recorded events if that is due or the sender
 * @was_woken. With @is_flush it sends all of them, even those that it would delay to check their
 * nesting. */
void fnl_trace_server_serve (FnlTraceServer *self,
                             const struct pollfd *fds,
                             bool was_woken,
                             bool is_flush);

/* Handles the viewers' input up to the next command for the game's handlers, and returns whether
 * there is one. The command's text is valid until the next call. */
bool fnl_trace_server_next_command (FnlTraceServer *self, FnlTraceCommand *command);

/* Returns how many bytes are still queued for slow receivers. */
size_t fnl_trace_server_count_queued (const FnlTraceServer *self);

/* Stops recording, ends the stream, and gives slow receivers a moment to take it. */
void fnl_trace_server_finish (FnlTraceServer *self);

/* Like fnl_trace_server_finish(), for a game that has ended without a shutdown. All recorded events
 * are sent, but the end block that marks a clean finish only for FNL_TRACE_EXIT_SUCCESS. Any other
 * _exit() may come from a crash handler, or from Wine after a crash. */
void fnl_trace_server_finish_abruptly (FnlTraceServer *self, FnlTraceExit how);
