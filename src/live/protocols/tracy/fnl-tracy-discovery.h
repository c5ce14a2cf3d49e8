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

/* Listens until it is freed, on the UDP port that games broadcast to. Other programs may listen
 * there too. With @is_private it takes a free port of loopback instead, and so hears no real game.
 */
FnlTracyDiscovery *fnl_tracy_discovery_new (gboolean is_private, GError **error);
void fnl_tracy_discovery_free (FnlTracyDiscovery *self);

guint16 fnl_tracy_discovery_get_port (const FnlTracyDiscovery *self);

/* Takes the broadcasts that have come, without blocking, and drops the games that have fallen
 * silent by @now, a monotonic time. Returns whether the list has changed. */
gboolean fnl_tracy_discovery_update (FnlTracyDiscovery *self, gint64 now);

/* The FnlTracyGames in the order of their first broadcast. They last until the next update. */
const GPtrArray *fnl_tracy_discovery_get_games (const FnlTracyDiscovery *self);

/* The game's address and its version of Tracy, as a line for the user. */
char *fnl_tracy_game_dup_description (const FnlTracyGame *game);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlTracyDiscovery, fnl_tracy_discovery_free)
