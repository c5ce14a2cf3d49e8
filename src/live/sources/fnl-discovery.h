/* The running games of this user that link the trace library or run under the layer. */

#pragma once

#include <glib.h>

typedef struct
{
  guint pid;     /* as the game sees it, which in a container is not the host's */
  char *name;    /* printable */
  char *address; /* of its abstract socket */
} FnlGame;

/* Returns the FnlGame of each such game, sorted by name, without connecting to any. */
GPtrArray *fnl_discover_games (void);
