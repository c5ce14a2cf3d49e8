/* The ways in which the user can reach a game of a protocol. `record`, the Attach dialog and a
 * launch offer whichever of them a protocol has. */

#pragma once

#include <gio/gio.h>

typedef struct _FnlProtocol FnlProtocol;
typedef struct _FnlSource FnlSource;

/* For a protocol whose games listen on TCP. */
typedef struct
{
  const char *option;      /* of `record`, without its dashes; it takes a game's address */
  const char *description; /* of that option; N_() */
  guint16 usual_port;

  /* Returns the connection to record from. @version is the one to offer first, or 0, and only on
   * success gets the one that was agreed on. Fails with FNL_ERROR_UNKNOWN_FORMAT if the peer speaks
   * another protocol. */
  GSocketConnection *(*shake_hands) (const char *host,
                                     guint16 port,
                                     guint32 *version,
                                     GCancellable *cancellable,
                                     GError **error);

  /* Whether such a game listens at "HOST:PORT". It may block for seconds, and must leave the game
   * as it was. */
  gboolean (*listens_at) (const char *address);
} FnlTcpAccess;

/* What a game says of itself in a broadcast. */
typedef struct
{
  char *name;   /* as it was sent */
  guint16 port; /* on which it listens */
  guint32 version;
  guint64 pid;
  gboolean is_gone;
} FnlBroadcast;

/* For a protocol with an FnlTcpAccess whose games announce themselves over UDP. */
typedef struct
{
  guint16 port;

  /* Returns FALSE if @data is no broadcast of this protocol. The caller frees the name. */
  gboolean (*parse) (const guint8 *data, gsize size, FnlBroadcast *broadcast);

  /* The version as the user knows it, such as "Tracy 0.13". */
  char *(*dup_version_name) (guint32 version);

  /* Fails, with a message for the user, if a game of that version cannot be recorded. */
  gboolean (*check_version) (guint32 version, GError **error);
} FnlBroadcastAccess;

/* Finds out whether a launched program speaks a protocol. Each kind of probe starts with this. */
typedef struct _FnlLaunchProbe FnlLaunchProbe;
struct _FnlLaunchProbe
{
  /* Called again and again. Returns whether it has a connection to the program. @caller is the
   * process that has connected through the layer or the trace library, or 0. */
  gboolean (*poll) (FnlLaunchProbe *self, GPid caller, GCancellable *cancellable);

  /* After a successful poll, makes @source speak the protocol, and returns the connection. The
   * layer's stream is @accepted, or if that is NULL may come to @listener later. */
  GSocket *(*take) (FnlLaunchProbe *self, FnlSource *source, GSocket *listener, GSocket *accepted);

  void (*free) (FnlLaunchProbe *self);

  char *refusal; /* why a game that was found could not be attached to, or NULL */
};

/* May change the environment of @launcher. Returns NULL if this program is not to be probed.
 * @is_sampled says that Fenceline samples the program, so the protocol need not. */
typedef FnlLaunchProbe *(*FnlLaunchProbeNewFunc) (GSubprocessLauncher *launcher,
                                                  gboolean is_sampled);
