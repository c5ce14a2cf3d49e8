/* The trace library's side of a connection that has to give a token. */

#include "config.h"

#include <glib/gstdio.h>
#include <sys/socket.h>

#include "fnl-fuzz.h"
#include "sender/fnl-trace-server.h"
#include "system/fnl-trace-heap.h"

#define TOKEN "secret"
#define QUEUE_LIMIT 65536
#define SEND_SIZE 100

/* One round of the sender. Returns how many commands reached the game. */
static guint
serve (FnlTraceServer *server)
{
  struct pollfd fds[FNL_TRACE_N_POLL_FDS];
  FnlTraceCommand command;
  guint n_commands = 0;

  fnl_trace_server_prepare_poll (server, fds, true);
  poll (fds, FNL_TRACE_N_POLL_FDS, 0);
  fnl_trace_server_serve (server, fds, TRUE, TRUE);

  for (; fnl_trace_server_next_command (server, &command); n_commands++)
    g_assert_cmpuint (strlen (command.text), <, FNL_WIRE_MAX_COMMAND_PAYLOAD);

  return n_commands;
}

gboolean
fnl_fuzz_game_socket (const FnlFuzzInput *input)
{
  g_autofree FnlTraceServer *server = g_new0 (FnlTraceServer, 1);
  gboolean was_admitted = FALSE;
  int ends[2];

  g_assert_no_errno (socketpair (AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends));
  fnl_trace_server_init (server, QUEUE_LIMIT);
  server->token = memcpy (fnl_trace_sender_heap_resize (NULL, sizeof TOKEN), TOKEN, sizeof TOKEN);
  fnl_trace_sink_open (server->sinks, ends[0], FNL_TRACE_SINK_STRANGER);
  server->sinks->is_viewer = server->sinks->needs_token = true;

  for (gsize done = 0;
       done < input->size
       && send (ends[1], input->data + done, MIN (SEND_SIZE, input->size - done), MSG_NOSIGNAL) > 0;
       done += SEND_SIZE)
    was_admitted |= serve (server) > 0 || server->listening;

  g_assert_true (!was_admitted || memmem (input->data, input->size, TOKEN, sizeof TOKEN) != NULL);

  fnl_trace_server_finish (server);
  g_close (ends[1], NULL);

  return was_admitted;
}
