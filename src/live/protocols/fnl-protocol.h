/* A protocol is the language that a game speaks on a live connection. It turns what the game sends
 * into input for a format's reader, and writes what Fenceline sends back. */

#pragma once

#include <fenceline/trace.h>

#include "fnl-protocol-access.h"
#include "fnl-reader.h"
#include "fnl/fnl-prologue.h"

/* How a protocol's stream is kept on disk during a recording. */
typedef enum
{
  /* The stream is .fnl blocks, which are spooled in segments. A flight recorder deletes the oldest
   * segments. */
  FNL_SPOOL_BLOCKS,
  /* The stream is a file that cannot be read without its start. It is spooled as it is until a
   * flight recorder drops the start; from then on the session is saved every few seconds
   * instead. */
  FNL_SPOOL_WHOLE_STREAM,
  /* The stream has no file format, so the session is saved to the spool every few seconds. */
  FNL_SPOOL_CHECKPOINTS,
} FnlSpoolPolicy;

/* One connection to a game, as its protocol sees it. Only the recording's thread uses it. */
typedef struct
{
  GByteArray *accepted; /* goes to the reader and the spool after each accept() */
  GByteArray *replies;  /* goes to the game; the protocol or its reader may append at any time */
  gpointer reader;      /* the reader that the protocol's `format` has created */
  gpointer state;       /* the protocol's private data */

  gboolean has_started; /* set by the protocol once there is something to show */
  gboolean has_ended;   /* set by the protocol if the game says that its stream is complete */

  /* The .fnl definitions received so far, and the latest watermark. fnl_connection_accept_block()
   * keeps both up to date. */
  FnlPrologue *prologue;
  FnlTime watermark;
} FnlConnection;

/* All functions but accept() may be NULL. */
struct _FnlProtocol
{
  const FnlFormat *format; /* the format whose reader parses the stream */
  FnlSpoolPolicy spool_policy;
  const char *extension; /* the raw stream's file extension; NULL for FNL_SPOOL_CHECKPOINTS */
  /* For FNL_SPOOL_WHOLE_STREAM: the error for saving a partial stream with `extension`, marked with
   * N_(). */
  const char *not_whole_error;

  gboolean hosts_layer; /* an instrument may relay the Vulkan layer's stream beside this one */

  /* Sets the connection up, and writes the first replies. @token is the user's token, or NULL.
   * After the handshake of an FnlTcpAccess, @token is instead the agreed protocol version, in
   * decimal. */
  void (*hello) (FnlConnection *connection, const char *token);

  /* Takes received bytes, which may be split anywhere, and appends the reader's input to the
   * connection's `accepted`. Returns whether the peer speaks this protocol, and sets @error if it
   * does not. */
  FnlSniffResult (*accept) (FnlConnection *connection,
                            const guint8 *data,
                            gsize size,
                            GError **error);

  /* Called repeatedly after the recording is stopped, to end the conversation with the game.
   * Receiving continues until the protocol sets `has_ended`, which it must do within a few
   * seconds. */
  void (*leave) (FnlConnection *connection);

  void (*send_command) (FnlConnection *connection, const FnlTraceCommand *command);
  GDestroyNotify free_state;

  /* For a stream whose timestamps are relative to its start: gets the reading of the game's clock
   * at that start. Returns FALSE while that is not known. */
  gboolean (*get_clock_start) (const FnlConnection *connection, FnlTime *start);

  /* For a stream whose frames may come long before their spans: returns the time up to which no
   * data is missing, or FNL_TIME_LIMIT. */
  FnlTime (*get_whole_until) (FnlConnection *connection);

  /* The ways to reach a game of this protocol. Each may be NULL. */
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

/* Whether saving to @path asks for the raw stream of this protocol, because @path has the
 * protocol's extension or is "-". */
gboolean fnl_protocol_matches_path (const FnlProtocol *self, const char *path);

/* If @path has the extension of a protocol whose stream can be saved only whole, returns the
 * translated message that says so. Returns NULL otherwise. */
const char *fnl_protocols_get_not_whole_error (const char *path);

/* For FNL_SPOOL_BLOCKS: appends @block to `accepted`, and notes its definitions or watermark. */
void fnl_connection_accept_block (FnlConnection *self, const FnlFramedBlock *block);
