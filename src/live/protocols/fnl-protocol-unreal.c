/* The protocol of Unreal games: the bytes of a .utrace file, and nothing back. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-error.h"
#include "fnl-protocol.h"
#include "unreal/fnl-utrace.h"

static FnlSniffResult
accept_bytes (FnlConnection *connection, const guint8 *data, gsize size, GError **error)
{
  GByteArray *accepted = g_byte_array_append (connection->accepted, data, size);
  FnlSniffResult result = connection->has_started
                              ? FNL_SNIFF_YES
                              : fnl_utrace_format.sniff (accepted->data, accepted->len);

  if (result == FNL_SNIFF_NO)
    g_set_error_literal (error, FNL_ERROR, FNL_ERROR_UNKNOWN_FORMAT,
                         _ ("Something that is not an Unreal game connected"));

  connection->has_started = result == FNL_SNIFF_YES;
  return result;
}

static gboolean
get_clock_start (const FnlConnection *connection, FnlTime *start)
{
  return fnl_utrace_get_clock_start (connection->reader, start);
}

const FnlProtocol fnl_unreal_protocol = {
  .format = &fnl_utrace_format,
  .spool_policy = FNL_SPOOL_WHOLE_STREAM,
  .extension = "utrace",
  .not_whole_error = N_ ("Only a whole recording of an Unreal game can be saved as .utrace"),
  .accept = accept_bytes,
  .get_clock_start = get_clock_start,
};
