/* The protocol of Tracy's clients, from the welcome on. The source has done the handshake, and
 * passes the number of the protocol that it agreed on as the token. */

#include "config.h"

#include "protocols/fnl-protocol.h"
#include "tracy/stream/fnl-tracy-stream.h"

static void
hello (FnlConnection *connection, const char *token)
{
  g_return_if_fail (token != NULL);

  fnl_tracy_stream_connect (
      connection->reader, g_ascii_strtoull (token, NULL, 10),
      &(FnlTracyLink){ connection->replies, &connection->has_started, &connection->has_ended });
}

static FnlSniffResult
accept_bytes (FnlConnection *connection, const guint8 *data, gsize size, GError **error)
{
  g_byte_array_append (connection->accepted, data, size);
  return FNL_SNIFF_YES;
}

static void
leave (FnlConnection *connection)
{
  fnl_tracy_stream_leave (connection->reader);
}

const FnlProtocol fnl_tracy_protocol = {
  .format = &fnl_tracy_stream_format,
  .spool_policy = FNL_SPOOL_CHECKPOINTS,
  .hello = hello,
  .accept = accept_bytes,
  .leave = leave,
};
