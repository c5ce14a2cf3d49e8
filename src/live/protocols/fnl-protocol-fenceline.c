/* The protocol of the trace library: a .fnl stream from the game, and blocks of commands back.
 * Only whole blocks are accepted, so that the spool can be cut, or added to, after any of them. */

#include "config.h"

#include "fnl-protocol.h"
#include "fnl/fnl-native.h"

static gboolean
accept_block (const FnlFramedBlock *block, gpointer data, GError **error)
{
  FnlConnection *connection = data;

  fnl_connection_accept_block (connection, block);
  connection->has_started = connection->watermark != FNL_TIME_NONE;
  connection->has_ended = block->header.type == FNL_WIRE_BLOCK_END;
  return TRUE;
}

/* Passes one junk byte on, so that the reader reports the damaged block. */
static void
accept_damage (guint64 offset, gpointer data)
{
  g_byte_array_append (((FnlConnection *) data)->accepted, (const guint8[]){ 0 }, 1);
}

static void
hello (FnlConnection *connection, const char *token)
{
  static const FnlFramerFuncs funcs = { accept_block, accept_damage };
  FnlWireOutput accepted = fnl_wire_output_for_bytes (connection->accepted);
  FnlWireOutput replies = fnl_wire_output_for_bytes (connection->replies);
  g_autofree char *cut = g_strndup (token, FNL_TRACE_MAX_STRING);

  /* The framer checks the game's file header but does not pass it on, so a header is written for
   * the reader here. */
  connection->state = fnl_framer_new (&funcs, connection);
  fnl_wire_write_header (&accepted);

  fnl_wire_write_header (&replies);
  fnl_wire_write_record (&replies, FNL_WIRE_BLOCK_COMMANDS, 0,
                         FNL_WIRE_RECORD (FNL_WIRE_HELLO, FNL_WIRE_STRINGS (cut)));
}

static FnlSniffResult
accept_bytes (FnlConnection *connection, const guint8 *data, gsize size, GError **error)
{
  if (!fnl_framer_feed (connection->state, data, size, error))
    return FNL_SNIFF_NO;

  return fnl_framer_get_offset (connection->state) > 0 ? FNL_SNIFF_YES : FNL_SNIFF_NEED_MORE;
}

static void
send_command (FnlConnection *connection, const FnlTraceCommand *command)
{
  FnlWireOutput replies = fnl_wire_output_for_bytes (connection->replies);
  g_autofree char *text =
      g_strndup (command->text, fnl_wire_string_length (command->text, FNL_TRACE_MAX_STRING));

  fnl_wire_write_record (
      &replies, FNL_WIRE_BLOCK_COMMANDS, 0,
      FNL_WIRE_RECORD (FNL_WIRE_COMMAND,
                       FNL_WIRE_FIELDS (command, .version = FNL_WIRE_COMMAND_VERSION,
                                        .type = command->type, .kinds = command->kinds,
                                        .enabled = command->enabled),
                       FNL_WIRE_STRINGS (text)));
}

const FnlProtocol fnl_fenceline_protocol = {
  .format = &fnl_native_format,
  .spool_policy = FNL_SPOOL_BLOCKS,
  .extension = "fnl",
  .hello = hello,
  .accept = accept_bytes,
  .send_command = send_command,
  .free_state = (GDestroyNotify) fnl_framer_free,
};
