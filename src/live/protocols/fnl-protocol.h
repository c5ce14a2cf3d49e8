/* A protocol is the language that a game speaks on a live connection. It turns what the game sends
 * into input for a format's reader, and writes what Fenceline sends back. */

#pragma once

#include <fenceline/trace.h>

#include "fnl-protocol-access.h"
#include "fnl-reader.h"
#include "fnl/fnl-prologue.h"

/* How a recording is kept on disk. It depends on the kind of bytes that the protocol accepts. */
typedef enum
{
  /* The accepted bytes are .fnl blocks. A flight recorder keeps the latest segments of them. */
  FNL_SPOOL_BLOCKS,
  /* The accepted bytes are a file that cannot be read without its start. Once a flight recorder has
   * dropped the start, the session is saved every few seconds instead. */
  FNL_SPOOL_WHOLE_STREAM,
  /* The accepted bytes have no file format, so the session is saved every few seconds. */
  FNL_SPOOL_CHECKPOINTS,
} FnlSpoolPolicy;

/* One connection to a game, as its protocol sees it. Only the recording's thread uses it. */
typedef struct
{
  GByteArray *accepted; /* goes to the reader and the spool after each accept() */
  GByteArray *replies;  /* goes to the game; the protocol or its reader may append at any time */
  gpointer reader;      /* of the protocol's format */
  gpointer state;       /* the protocol's own */

  gboolean has_started; /* set by the protocol once there is something to show */
  gboolean has_ended;   /* set by the protocol if the game says that its stream is complete */

  /* The definitions and the watermark so far, which fnl_connection_accept_block() keeps up to
   * date. */
  FnlPrologue *prologue;
  FnlTime watermark;
} FnlConnection;

/* All functions but accept() may be NULL. */
struct _FnlProtocol
{
  const FnlFormat *format; /* reads the accepted bytes */
  FnlSpoolPolicy spool_policy;
  const char *extension;       /* of a file of the accepted bytes; NULL for FNL_SPOOL_CHECKPOINTS */
  const char *not_whole_error; /* for FNL_SPOOL_WHOLE_STREAM: why there is no such file; N_() */

  gboolean hosts_layer; /* the Vulkan layer's stream may come beside it, through an instrument */

  /* Sets the connection up, and writes the first replies. @token may be NULL. After the handshake
   * of an FnlTcpAccess, it is the version that was agreed on. */
  void (*hello) (FnlConnection *connection, const char *token);

  /* Takes received bytes, cut anywhere, and appends what is for the reader to `accepted`. Returns
   * whether the peer speaks this protocol, and sets @error if it does not. */
  FnlSniffResult (*accept) (FnlConnection *connection,
                            const guint8 *data,
                            gsize size,
                            GError **error);

  /* Called again and again once the recording is stopped, which then goes on receiving until
   * `has_ended` is set. That must happen within a few seconds. */
  void (*leave) (FnlConnection *connection);

  void (*send_command) (FnlConnection *connection, const FnlTraceCommand *command);
  GDestroyNotify free_state;

  /* For a stream whose times count from its own start: gets what the game's clock read then.
   * Returns FALSE while that is not known. */
  gboolean (*get_clock_start) (const FnlConnection *connection, FnlTime *start);

  /* For a stream whose frames may come long before their spans: the time up to which nothing is
   * missing, or FNL_TIME_LIMIT. */
  FnlTime (*get_whole_until) (FnlConnection *connection);

  /* Each of these may be NULL too. */
  const FnlTcpAccess *tcp;
  const FnlBroadcastAccess *broadcasts;
  FnlLaunchProbeNewFunc new_launch_probe;
};

extern const FnlProtocol fnl_fenceline_protocol;
extern const FnlProtocol fnl_unreal_protocol;

/* Every protocol, followed by NULL. */
const FnlProtocol *const *fnl_protocols_get_all (void);

#define FNL_FOR_PROTOCOLS(protocol)                                                                \
  for (const FnlProtocol *const *protocol##_at = fnl_protocols_get_all (), *protocol;              \
       (protocol = *protocol##_at) != NULL; protocol##_at++)

/* The protocol whose listens_at() finds a game at @address, or NULL. */
const FnlProtocol *fnl_protocols_find_listener (const char *address);

/* Whether saving to @path asks for the accepted bytes of @self: it has their extension, or is "-".
 */
gboolean fnl_protocol_matches_path (const FnlProtocol *self, const char *path);

/* If @path has the extension of a protocol whose stream can be saved only whole, returns the
 * translated message that says so. Returns NULL otherwise. */
const char *fnl_protocols_get_not_whole_error (const char *path);

/* For FNL_SPOOL_BLOCKS: appends @block to `accepted`, and notes its definitions or watermark. */
void fnl_connection_accept_block (FnlConnection *self, const FnlFramedBlock *block);
