/* Lists the Tracy clients of the local network. Each broadcasts every few seconds until a viewer
 * attaches. The list only listens, and never connects to one. */

#pragma once

#include <gio/gio.h>

typedef struct
{
  char *name; /* of the game, made safe to print */
  char *host; /* "localhost" for a game on this computer */
  guint16 port;
  guint32 protocol;
  guint64 pid;

  /* private */
  gint64 heard_at;
} FnlTracyGame;

typedef struct _FnlTracyDiscovery FnlTracyDiscovery;

/* Listens on the UDP @port, usually FNL_TRACY_PORT, until it is freed. Other programs may listen on
 * that port too. With 0 it takes a free one, on loopback only. */
FnlTracyDiscovery *fnl_tracy_discovery_new (guint16 port, GError **error);
void fnl_tracy_discovery_free (FnlTracyDiscovery *self);

guint16 fnl_tracy_discovery_get_port (const FnlTracyDiscovery *self);

/* Takes the broadcasts that have come, without blocking, and drops the games that have fallen
 * silent by @now, a monotonic time. Returns whether the list has changed. */
gboolean fnl_tracy_discovery_update (FnlTracyDiscovery *self, gint64 now);

/* The FnlTracyGames in the order of their first broadcast. They last until the next update. */
const GPtrArray *fnl_tracy_discovery_get_games (const FnlTracyDiscovery *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlTracyDiscovery, fnl_tracy_discovery_free)
