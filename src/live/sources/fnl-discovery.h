/* Finds what this user runs: the games that link the trace library or run under the layer, and
 * other processes by name. */

#pragma once

#include <glib.h>

typedef struct
{
  guint pid;     /* as the game sees it, which in a container is not the host's */
  char *name;    /* of the game, made safe to print */
  char *address; /* of its abstract socket */
  guint64 inode; /* of that socket */
} FnlGame;

/* Returns the FnlGame of each such game, sorted by name, without connecting to any. */
GPtrArray *fnl_discover_games (void);

/* Whether @game is the process that has the id @pid here, whichever id it has in its container. */
gboolean fnl_game_is_process (const FnlGame *game, GPid pid);

/* The process that @text stands for: an id, or the name of just one of this user's processes.
 * Returns 0 on failure. */
GPid fnl_discover_process (const char *text, GError **error);
