#include "config.h"

#include "fnl-announcements.h"

#include "fnl-text.h"

/* A game is dropped from the list after this much silence, which is several missed broadcasts. */
#define SILENCE_LIMIT (10 * G_TIME_SPAN_SECOND)

/* Anyone on the network can send a broadcast, so the number of listed games and of broadcasts read
 * in one update is bounded. */
#define MAX_GAMES 100
#define MAX_BROADCASTS 1000
#define MAX_BROADCAST_SIZE 512

struct _FnlAnnouncements
{
  GHashTable *sockets; /* FnlProtocol → GSocket */
  GPtrArray *games;
};

static void
game_free (gpointer data)
{
  g_autofree FnlAnnouncedGame *game = data;

  g_free (game->said.name);
  g_free (game->host);
}

static GSocket *
listen_on (guint16 port, gboolean is_private)
{
  g_autoptr (GSocketAddress) address = g_inet_socket_address_new_from_string (
      is_private ? "127.0.0.1" : "0.0.0.0", is_private ? 0 : port);
  g_autoptr (GSocket) socket = g_socket_new (G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_DATAGRAM, 0, NULL);

  if (socket == NULL || !g_socket_bind (socket, address, !is_private, NULL))
    return NULL;

  g_socket_set_blocking (socket, FALSE);
  return g_steal_pointer (&socket);
}

FnlAnnouncements *
fnl_announcements_new (gboolean is_private)
{
  FnlAnnouncements *self = g_new (FnlAnnouncements, 1);

  self->sockets = g_hash_table_new_full (NULL, NULL, NULL, g_object_unref);
  self->games = g_ptr_array_new_with_free_func (game_free);

  FNL_FOR_PROTOCOLS (protocol)
    {
      GSocket *socket =
          protocol->broadcasts != NULL ? listen_on (protocol->broadcasts->port, is_private) : NULL;

      if (socket != NULL)
        g_hash_table_insert (self->sockets, (gpointer) protocol, socket);
    }

  return self;
}

void
fnl_announcements_free (FnlAnnouncements *self)
{
  g_hash_table_unref (self->sockets);
  g_ptr_array_unref (self->games);
  g_free (self);
}

guint16
fnl_announcements_get_port (const FnlAnnouncements *self, const FnlProtocol *protocol)
{
  GSocket *socket = g_hash_table_lookup (self->sockets, protocol);
  g_autoptr (GSocketAddress) address =
      socket != NULL ? g_socket_get_local_address (socket, NULL) : NULL;

  return address != NULL ? g_inet_socket_address_get_port (G_INET_SOCKET_ADDRESS (address)) : 0;
}

const GPtrArray *
fnl_announcements_get_games (const FnlAnnouncements *self)
{
  return self->games;
}

/* Returns "localhost" if @sender is an address of this computer, which is tested by binding to it,
 * and otherwise @sender as text. A game that listens only on loopback still broadcasts from the
 * computer's public address. */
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
  const FnlAnnouncedGame *left = a, *right = b;

  return left->protocol == right->protocol && left->said.port == right->said.port
         && g_str_equal (left->host, right->host);
}

/* Updates the list of games from one broadcast. Returns whether the list has changed. */
static gboolean
take_broadcast (FnlAnnouncements *self, const FnlAnnouncedGame *heard)
{
  FnlAnnouncedGame *game;
  guint index;
  gboolean was_listed =
      g_ptr_array_find_with_equal_func (self->games, heard, has_same_address, &index);

  if (was_listed)
    {
      game = self->games->pdata[index];
      game->heard_at = heard->heard_at;
      if (!heard->said.is_gone && game->said.pid == heard->said.pid
          && game->said.version == heard->said.version)
        return FALSE;
      g_ptr_array_remove_index (self->games, index);
    }
  if (heard->said.is_gone || self->games->len == MAX_GAMES)
    return was_listed;

  game = g_memdup2 (heard, sizeof *heard);
  game->said.name = fnl_text_dup_printable (heard->said.name);
  game->host = g_strdup (heard->host);
  g_ptr_array_add (self->games, game);

  return TRUE;
}

static gboolean
take_broadcasts (FnlAnnouncements *self, const FnlProtocol *protocol, GSocket *socket, gint64 now)
{
  gboolean has_changed = FALSE;

  for (guint i = 0; i < MAX_BROADCASTS; i++)
    {
      g_autoptr (GSocketAddress) sender = NULL;
      FnlAnnouncedGame heard = { protocol, .heard_at = now };
      char data[MAX_BROADCAST_SIZE];
      gssize size = g_socket_receive_from (socket, &sender, data, sizeof data, NULL, NULL);

      if (size < 0)
        break;
      if (!protocol->broadcasts->parse ((const guint8 *) data, size, &heard.said))
        continue;

      heard.host = dup_host (g_inet_socket_address_get_address (G_INET_SOCKET_ADDRESS (sender)));
      has_changed |= take_broadcast (self, &heard);
      g_free (heard.said.name);
      g_free (heard.host);
    }

  return has_changed;
}

gboolean
fnl_announcements_update (FnlAnnouncements *self, gint64 now)
{
  gboolean has_changed = FALSE;
  gpointer protocol, socket;
  GHashTableIter iter;

  g_hash_table_iter_init (&iter, self->sockets);
  while (g_hash_table_iter_next (&iter, &protocol, &socket))
    has_changed |= take_broadcasts (self, protocol, socket, now);

  for (guint i = self->games->len; i-- > 0;)
    if (now - ((const FnlAnnouncedGame *) self->games->pdata[i])->heard_at > SILENCE_LIMIT)
      {
        g_ptr_array_remove_index (self->games, i);
        has_changed = TRUE;
      }

  return has_changed;
}

char *
fnl_announced_game_dup_description (const FnlAnnouncedGame *game)
{
  g_autofree char *version = game->protocol->broadcasts->dup_version_name (game->said.version);

  return g_strdup_printf ("%s:%u · %s", game->host, game->said.port, version);
}
