/* Finds this user's running programs: games that link the trace library or run under the layer, and
 * other processes by name. */

#pragma once

#include <glib.h>

typedef struct
{
  guint pid;     /* the game's own pid, which in a container differs from the host's */
  char *name;    /* the game's name, made safe to print */
  char *address; /* the name of the abstract socket that the game listens on */
  guint64 inode; /* the inode of the game's listening socket */
} FnlGame;

/* Returns an FnlGame for each of this user's games that accepts viewers, sorted by name. It
 * connects to none of them. */
GPtrArray *fnl_discover_games (void);

/* Whether @game is the process @pid of our PID namespace, even if it has another pid in its
 * container. */
gboolean fnl_game_is_process (const FnlGame *game, GPid pid);

/* The process that @text stands for: an id, or the name of just one of this user's processes.
 * Returns 0 on failure. */
GPid fnl_discover_process (const char *text, GError **error);
