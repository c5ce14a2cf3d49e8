/* The running games of this user that link the trace library or run under the layer. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef struct
{
  guint pid;     /* as the game sees it, which in a container is not the host's */
  char *name;    /* printable */
  char *address; /* of its abstract socket */
} FnlGame;

/* FnlGame, by name. Connects to none of them. */
GPtrArray *fnl_games_list (void);

G_END_DECLS
