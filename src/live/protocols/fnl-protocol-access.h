/* The ways to reach a game that speaks a given protocol: by TCP address, by its broadcasts, or by
 * launching it. `record`, the Attach dialog and a launch offer whichever of them the protocol
 * has. */

#pragma once

#include <gio/gio.h>

typedef struct _FnlProtocol FnlProtocol;
typedef struct _FnlSource FnlSource;

/* How to attach by address, for a protocol whose games listen on TCP. */
typedef struct
{
  const char *option;      /* the `record` option that takes an address, without dashes */
  const char *description; /* the help text of `option`, marked with N_() */
  guint16 usual_port;

  /* Connects, does the handshake, and returns the connection to record from. @version holds the
   * protocol version to offer first, or 0; on success it is set to the agreed one. Fails with
   * FNL_ERROR_UNKNOWN_FORMAT if the peer speaks another protocol. */
  GSocketConnection *(*shake_hands) (const char *host,
                                     guint16 port,
                                     guint32 *version,
                                     GCancellable *cancellable,
                                     GError **error);

  /* Whether a game of this protocol listens at "HOST:PORT". It may block for seconds, and must
   * leave the game ready for a real connection. */
  gboolean (*listens_at) (const char *address);
} FnlTcpAccess;

/* What a game says of itself in a broadcast. */
typedef struct
{
  char *name;   /* the game's name as it was sent, not yet safe to print */
  guint16 port; /* the TCP port that the game listens on */
  guint32 version;
  guint64 pid;
  gboolean is_gone;
} FnlBroadcast;

/* How to discover games, for a protocol whose games announce themselves over UDP. The protocol
 * needs an FnlTcpAccess too. */
typedef struct
{
  guint16 port;

  /* Returns FALSE if @data is not a broadcast of this protocol. The caller frees the `name` of
   * @broadcast. */
  gboolean (*parse) (const guint8 *data, gsize size, FnlBroadcast *broadcast);

  /* The version as the user knows it, such as "Tracy 0.13". */
  char *(*dup_version_name) (guint32 version);

  /* Fails, with a message for the user, if a game of that version cannot be recorded. */
  gboolean (*check_version) (guint32 version, GError **error);
} FnlBroadcastAccess;

/* Finds out whether a launched program speaks a protocol. Each kind of probe embeds this struct as
 * its first member. */
typedef struct _FnlLaunchProbe FnlLaunchProbe;
struct _FnlLaunchProbe
{
  /* Called repeatedly. Returns whether the probe has a connection to the program. @caller is the
   * process that has connected through the layer or the trace library, or 0. */
  gboolean (*poll) (FnlLaunchProbe *self, GPid caller, GCancellable *cancellable);

  /* After a successful poll(), switches @source to the protocol, and returns the probe's
   * connection. @accepted is the Vulkan layer's connection; if it is NULL, the layer may connect to
   * @listener later. */
  GSocket *(*take) (FnlLaunchProbe *self, FnlSource *source, GSocket *listener, GSocket *accepted);

  void (*free) (FnlLaunchProbe *self);

  char *refusal; /* why a game that was found could not be attached to, or NULL */
};

/* Creates a probe, or returns NULL if this program is not to be probed. May change the environment
 * of @launcher. @is_sampled says that Fenceline samples the program, so the game's profiler need
 * not. */
typedef FnlLaunchProbe *(*FnlLaunchProbeNewFunc) (GSubprocessLauncher *launcher,
                                                  gboolean is_sampled);
