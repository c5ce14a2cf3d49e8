/* What each kind of source implements, and what a recording calls on its thread. */

#pragma once

#include "fnl-instrument-set.h"
#include "fnl-source.h"

/* How the previous connection of a recording went. */
typedef enum
{
  FNL_ATTEMPT_NONE,    /* there was none, or it was the game */
  FNL_ATTEMPT_USELESS, /* the peer sent nothing that the protocol could use */
  FNL_ATTEMPT_NO_FRAMES,
} FnlAttempt;

typedef enum
{
  FNL_PEER_SILENT,  /* the program runs, and has no connection waiting */
  FNL_PEER_CALLING, /* connect() returns at once */
  FNL_PEER_GONE,
} FnlPeerState;

typedef struct
{
  /* Waits for a connection. Returns NULL without an error if none will follow @previous. */
  GSocket *(*connect) (FnlSource *self,
                       FnlAttempt previous,
                       GCancellable *cancellable,
                       GError **error);

  /* Called once no further connection is wanted. May be NULL. */
  void (*stop_listening) (FnlSource *self);

  /* Called last. Returns a sentence on what became of the game, or NULL. May be NULL. */
  char *(*finish) (FnlSource *self, GCancellable *cancellable);

  void (*clear) (FnlSource *self);

  /* Called first. May be NULL. */
  void (*start) (FnlSource *self);

  /* For a source that knows its program without a connection; otherwise NULL. Waits at most
   * @timeout microseconds for the program to stop being silent. */
  FnlPeerState (*await_peer) (FnlSource *self, gint64 timeout, GCancellable *cancellable);

  gboolean awaits_frames; /* several processes may connect, and frames tell which is the game */
  gboolean is_public;     /* anyone may connect, so a useless peer gets a warning */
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
  gboolean is_remote; /* a peer that stays silent is given up on */
  char *game_name;    /* of the process to follow, if the user has named it; or NULL */

  /* The recording sets the next four members. */
  gboolean is_received;  /* a stream from one of the processes is being received */
  gboolean is_connected; /* a process that may be the game is still connected */
  void (*notify) (gpointer data, const char *notice);
  gpointer notify_data;
};

/* Allocates @size bytes that start with a source of Fenceline's protocol. Takes @activity. */
gpointer fnl_source_alloc (const FnlSourceClass *class,
                           gsize size,
                           const char *title,
                           char *activity);

/* Notes the outcome of a handshake. The protocol's hello() gets @version as its token. */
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
