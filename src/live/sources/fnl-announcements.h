/* Lists the games of the local network that announce themselves in broadcasts. The list only
 * listens, and never connects to one. */

#pragma once

#include "protocols/fnl-protocol.h"

typedef struct
{
  const FnlProtocol *protocol;
  char *host;        /* "localhost" for a game on this computer */
  FnlBroadcast said; /* the game's broadcast, with its name made safe to print */

  /* private */
  gint64 heard_at;
} FnlAnnouncedGame;

typedef struct _FnlAnnouncements FnlAnnouncements;

/* Listens on the UDP broadcast port of each protocol until it is freed, skipping ports that cannot
 * be bound. Other programs may listen there too. With @is_private it uses free loopback ports
 * instead, and so hears no real game. */
FnlAnnouncements *fnl_announcements_new (gboolean is_private);
void fnl_announcements_free (FnlAnnouncements *self);

/* The port on which the broadcasts of @protocol are heard, or 0. */
guint16 fnl_announcements_get_port (const FnlAnnouncements *self, const FnlProtocol *protocol);

/* Takes the broadcasts that have come, without blocking, and drops the games that have fallen
 * silent by @now, a monotonic time. Returns whether the list has changed. */
gboolean fnl_announcements_update (FnlAnnouncements *self, gint64 now);

/* The FnlAnnouncedGames in the order of their first broadcast. They last until the next update. */
const GPtrArray *fnl_announcements_get_games (const FnlAnnouncements *self);

/* The game's address and the version of its protocol, as a line for the user. */
char *fnl_announced_game_dup_description (const FnlAnnouncedGame *game);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlAnnouncements, fnl_announcements_free)
