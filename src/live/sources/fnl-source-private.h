/* The interface that each kind of source implements, and that a recording calls on its thread. */

#pragma once

#include "fnl-instrument-set.h"
#include "fnl-source.h"

/* How the previous connection of a recording went. */
typedef enum
{
  FNL_ATTEMPT_NONE,    /* no attempt yet, or the last one was the game's connection */
  FNL_ATTEMPT_USELESS, /* the peer sent nothing that the protocol could use */
  FNL_ATTEMPT_NO_FRAMES,
} FnlAttempt;

typedef enum
{
  FNL_PEER_SILENT,  /* the program is running, but no connection is pending */
  FNL_PEER_CALLING, /* a connection is pending, so connect() will not block */
  FNL_PEER_GONE,
} FnlPeerState;

typedef struct
{
  /* Waits for a connection. @previous says how the last one went. Returns NULL without an error if
   * there is no further connection to try. */
  GSocket *(*connect) (FnlSource *self,
                       FnlAttempt previous,
                       GCancellable *cancellable,
                       GError **error);

  /* Called once no further connection is wanted. May be NULL. */
  void (*stop_listening) (FnlSource *self);

  /* Called when the recording has ended. Returns a sentence for the user on what became of the
   * game, such as its exit status, or NULL. Optional. */
  char *(*finish) (FnlSource *self, GCancellable *cancellable);

  void (*clear) (FnlSource *self); /* may be NULL */

  /* Called when the recording's thread starts. May be NULL. */
  void (*start) (FnlSource *self);

  /* Waits at most @timeout microseconds for the program to connect or exit. NULL for a source that
   * knows nothing of the game's process until it connects. */
  FnlPeerState (*await_peer) (FnlSource *self, gint64 timeout, GCancellable *cancellable);

  gboolean awaits_frames; /* several processes may connect, and frames tell which is the game */
  gboolean is_public;     /* anyone may connect, so warn about peers that are not games */
} FnlSourceClass;

struct _FnlSource
{
  const FnlSourceClass *class;
  const FnlProtocol *protocol;
  FnlInstrumentSet *instruments;
  GPid pid;              /* the process that the instruments measure, or 0 */
  gboolean lacks_32_bit; /* the program is 32-bit, and our libraries for that are not installed */
  char *title;
  char *activity;
  char *token;
  GSocketConnection *connection; /* kept because finalizing it closes its socket; or NULL */
  gboolean is_remote;            /* the peer may be anything, so give up if it sends no data */
  char *game_name;               /* the process name that the user gave for the game, or NULL */

  /* The recording sets the members from here on. */
  gboolean is_received;  /* a connection of the launched program is being received */
  gboolean is_connected; /* a process that may be the game is still connected */
  void (*notify) (gpointer data, const char *notice);
  gpointer notify_data;
};

/* Allocates a zeroed struct of @size bytes whose first member is an FnlSource. The source starts
 * with Fenceline's own protocol, and takes @activity as its status text; NULL means "Connecting to
 * @title…". */
gpointer fnl_source_alloc (const FnlSourceClass *class,
                           gsize size,
                           const char *title,
                           char *activity);

/* Takes ownership of @connection, the result of an attempt to attach, and returns a new reference
 * to its socket. If it is NULL, prefixes @error with the source's title and returns NULL. */
GSocket *fnl_source_take_connection (FnlSource *self,
                                     GSocketConnection *connection,
                                     GError **error);

/* Sets the @protocol and @version that a handshake has agreed on. The protocol's hello() gets
 * @version as its token. */
void fnl_source_agree_on (FnlSource *self, const FnlProtocol *protocol, guint32 version);

/* Tells the instruments which process the game is, and what to add to CLOCK_MONOTONIC to get its
 * time. */
void fnl_source_announce_process (FnlSource *self, GPid pid, FnlTime clock_offset);

/* Fails unless the peer of the Unix @socket belongs to our user. @pid may be NULL. */
gboolean fnl_socket_check_same_user (GSocket *socket, GPid *pid, GError **error);

/* Connects without a proxy, and gives up after some seconds. */
GSocketConnection *fnl_socket_connect (GSocketConnectable *target,
                                       GCancellable *cancellable,
                                       GError **error);

/* Connects to @address, which is "HOST" or "HOST:PORT". */
GSocketConnection *fnl_socket_connect_tcp (const char *address,
                                           guint16 default_port,
                                           GCancellable *cancellable,
                                           GError **error);
