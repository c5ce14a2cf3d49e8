#include "config.h"

#include "fnl-tracy-discovery.h"

#include <glib/gi18n-lib.h>

#include "fnl-text.h"
#include "fnl-tracy-handshake.h"
#include "tracy/fnl-tracy-bytes.h"
#include "tracy/stream/fnl-tracy-items.h"

#define BROADCAST_VERSION 3
#define HEADER_SIZE 20
#define MAX_NAME_SIZE 64
#define SECONDS_GONE G_MAXUINT32

/* A game is dropped from the list after this much silence, in which it has missed three
 * broadcasts. */
#define SILENCE_LIMIT (10 * G_TIME_SPAN_SECOND)

/* Anyone on the network can send a broadcast, so both the list and an update's work are bounded. */
#define MAX_GAMES 100
#define MAX_BROADCASTS 1000

struct _FnlTracyDiscovery
{
  GSocket *socket;
  GPtrArray *games;
};

static void
game_free (gpointer data)
{
  g_autofree FnlTracyGame *game = data;

  g_free (game->name);
  g_free (game->host);
}

FnlTracyDiscovery *
fnl_tracy_discovery_new (gboolean is_private, GError **error)
{
  g_autoptr (GSocketAddress) address = g_inet_socket_address_new_from_string (
      is_private ? "127.0.0.1" : "0.0.0.0", is_private ? 0 : FNL_TRACY_PORT);
  g_autoptr (GSocket) socket =
      g_socket_new (G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_DATAGRAM, 0, error);

  if (socket == NULL || !g_socket_bind (socket, address, !is_private, error))
    return NULL;

  g_socket_set_blocking (socket, FALSE);
  return g_memdup2 (
      &(FnlTracyDiscovery){ g_steal_pointer (&socket), g_ptr_array_new_with_free_func (game_free) },
      sizeof (FnlTracyDiscovery));
}

void
fnl_tracy_discovery_free (FnlTracyDiscovery *self)
{
  g_object_unref (self->socket);
  g_ptr_array_unref (self->games);
  g_free (self);
}

guint16
fnl_tracy_discovery_get_port (const FnlTracyDiscovery *self)
{
  g_autoptr (GSocketAddress) address = g_socket_get_local_address (self->socket, NULL);

  return g_inet_socket_address_get_port (G_INET_SOCKET_ADDRESS (address));
}

const GPtrArray *
fnl_tracy_discovery_get_games (const FnlTracyDiscovery *self)
{
  return self->games;
}

/* A client that listens only on loopback still broadcasts from the computer's public address. An
 * address is this computer's if a socket can be bound to it. */
static char *
dup_host (GInetAddress *sender)
{
  g_autoptr (GSocketAddress) address = g_inet_socket_address_new (sender, 0);
  g_autoptr (GSocket) probe = g_socket_new (G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_DATAGRAM, 0, NULL);

  return probe != NULL && g_socket_bind (probe, address, FALSE, NULL)
             ? g_strdup ("localhost")
             : g_inet_address_to_string (sender);
}

static gboolean
has_same_address (gconstpointer a, gconstpointer b)
{
  const FnlTracyGame *left = a, *right = b;

  return left->port == right->port && g_str_equal (left->host, right->host);
}

/* Updates the list of games from one broadcast. Returns whether the list has changed. */
static gboolean
take_broadcast (FnlTracyDiscovery *self,
                const guint8 *data,
                gsize size,
                GInetAddress *sender,
                gint64 now)
{
  g_autofree char *host = NULL;
  g_autofree char *name = NULL;
  FnlTracyGame heard = { .heard_at = now };
  gboolean is_gone, was_listed;
  guint index;

  if (size < HEADER_SIZE || fnl_tracy_take (&data, 2) != BROADCAST_VERSION)
    return FALSE;

  heard.host = host = dup_host (sender);
  heard.port = fnl_tracy_take (&data, 2);
  heard.protocol = fnl_tracy_take (&data, 4);
  heard.pid = fnl_tracy_take (&data, 8);
  is_gone = fnl_tracy_take (&data, 4) == SECONDS_GONE || heard.port == 0;

  was_listed = g_ptr_array_find_with_equal_func (self->games, &heard, has_same_address, &index);
  if (was_listed)
    {
      FnlTracyGame *game = self->games->pdata[index];

      game->heard_at = now;
      if (!is_gone && game->pid == heard.pid && game->protocol == heard.protocol)
        return FALSE;
      g_ptr_array_remove_index (self->games, index);
    }
  if (is_gone || self->games->len == MAX_GAMES)
    return was_listed;

  name = g_strndup ((const char *) data, size - HEADER_SIZE);
  heard.name = fnl_text_dup_printable (name);
  heard.host = g_steal_pointer (&host);
  g_ptr_array_add (self->games, g_memdup2 (&heard, sizeof heard));

  return TRUE;
}

gboolean
fnl_tracy_discovery_update (FnlTracyDiscovery *self, gint64 now)
{
  gboolean has_changed = FALSE;

  for (guint i = 0; i < MAX_BROADCASTS; i++)
    {
      g_autoptr (GSocketAddress) sender = NULL;
      char data[HEADER_SIZE + MAX_NAME_SIZE];
      gssize size = g_socket_receive_from (self->socket, &sender, data, sizeof data, NULL, NULL);

      if (size < 0)
        break;

      has_changed |=
          take_broadcast (self, (const guint8 *) data, size,
                          g_inet_socket_address_get_address (G_INET_SOCKET_ADDRESS (sender)), now);
    }

  for (guint i = self->games->len; i-- > 0;)
    if (now - ((const FnlTracyGame *) self->games->pdata[i])->heard_at > SILENCE_LIMIT)
      {
        g_ptr_array_remove_index (self->games, i);
        has_changed = TRUE;
      }

  return has_changed;
}

char *
fnl_tracy_game_dup_description (const FnlTracyGame *game)
{
  const FnlTracyProtocol *protocol = fnl_tracy_find_protocol (game->protocol);

  return protocol != NULL && protocol->release != NULL
             ? g_strdup_printf ("%s:%u · Tracy %s", game->host, game->port, protocol->release)
             : g_strdup_printf (_ ("%s:%u · Tracy’s protocol %u"), game->host, game->port,
                                game->protocol);
}
