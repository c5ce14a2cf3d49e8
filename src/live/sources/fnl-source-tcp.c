/* The source that attaches to a game that listens on TCP. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-error.h"
#include "fnl-source-private.h"

typedef struct
{
  FnlSource source;
  GSocketConnectable *address;
  guint32 version;     /* the protocol version to offer first, or 0 */
  gboolean may_be_any; /* try the other protocols if the trace library's fails */
} TcpSource;

static GSocketConnection *
shake_hands (TcpSource *self,
             const FnlProtocol *protocol,
             GCancellable *cancellable,
             GError **error)
{
  GNetworkAddress *address = G_NETWORK_ADDRESS (self->address);
  GSocketConnection *connection = protocol->tcp->shake_hands (
      g_network_address_get_hostname (address), g_network_address_get_port (address),
      &self->version, cancellable, error);

  if (connection != NULL)
    fnl_source_agree_on (&self->source, protocol, self->version);
  return connection;
}

/* Tries the handshake of each other protocol, after the peer has rejected the trace library's
 * greeting. If none recognises the peer, @error is not set, so that the first attempt's error is
 * reported. */
static GSocketConnection *
try_other_protocols (TcpSource *self, GCancellable *cancellable, GError **error)
{
  self->may_be_any = FALSE;

  FNL_FOR_PROTOCOLS (protocol)
    {
      g_autoptr (GError) cause = NULL;
      GSocketConnection *connection =
          protocol->tcp != NULL ? shake_hands (self, protocol, cancellable, &cause) : NULL;

      if (connection != NULL)
        return connection;
      if (cause != NULL && cause->domain == FNL_ERROR && cause->code != FNL_ERROR_UNKNOWN_FORMAT)
        {
          g_propagate_error (error, g_steal_pointer (&cause));
          break;
        }
    }

  return NULL;
}

static GSocket *
connect_to_game (FnlSource *source, FnlAttempt previous, GCancellable *cancellable, GError **error)
{
  TcpSource *self = (TcpSource *) source;
  GSocketConnection *connection;

  if (previous != FNL_ATTEMPT_NONE && !self->may_be_any)
    return NULL;

  if (previous != FNL_ATTEMPT_NONE)
    connection = try_other_protocols (self, cancellable, error);
  else if (source->protocol->tcp != NULL)
    connection = shake_hands (self, source->protocol, cancellable, error);
  else
    connection = fnl_socket_connect (self->address, cancellable, error);

  return fnl_source_take_connection (source, connection, error);
}

static void
clear (FnlSource *source)
{
  g_object_unref (((TcpSource *) source)->address);
}

/* Takes ownership of @address. */
static TcpSource *
new_source (const FnlProtocol *protocol, const char *title, GSocketConnectable *address)
{
  static const FnlSourceClass class = { connect_to_game, .clear = clear };
  TcpSource *self = fnl_source_alloc (&class, sizeof *self, title, NULL);

  self->source.is_remote = TRUE;
  self->source.protocol = protocol;
  self->address = address;
  return self;
}

/* Parses "HOST" or "HOST:PORT". Returns NULL if the host is missing, or if neither @text nor
 * @usual_port gives a port. */
static GSocketConnectable *
parse_address (const char *text, guint16 usual_port)
{
  g_autoptr (GSocketConnectable) parsed =
      g_utf8_validate (text, -1, NULL) ? g_network_address_parse (text, usual_port, NULL) : NULL;

  return parsed != NULL && *g_network_address_get_hostname (G_NETWORK_ADDRESS (parsed)) != '\0'
                 && g_network_address_get_port (G_NETWORK_ADDRESS (parsed)) != 0
             ? g_steal_pointer (&parsed)
             : NULL;
}

FnlSource *
fnl_source_new_for_tcp (const char *address, const char *token, GError **error)
{
  GSocketConnectable *parsed;
  TcpSource *self;

  g_return_val_if_fail (address != NULL, NULL);

  if ((parsed = parse_address (address, 0)) == NULL)
    {
      g_set_error_literal (error, FNL_ERROR, FNL_ERROR_INVALID_VALUE,
                           _ ("Give the game’s address as HOST:PORT"));
      return NULL;
    }

  self = new_source (&fnl_fenceline_protocol, address, parsed);
  self->source.token = g_strdup (token);
  return &self->source;
}

FnlSource *
fnl_source_new_for_protocol (const FnlProtocol *protocol, const char *address, GError **error)
{
  GSocketConnectable *parsed;

  g_return_val_if_fail (protocol != NULL && protocol->tcp != NULL && address != NULL, NULL);

  if ((parsed = parse_address (address, protocol->tcp->usual_port)) != NULL)
    return &new_source (protocol, address, parsed)->source;

  g_set_error_literal (error, FNL_ERROR, FNL_ERROR_INVALID_VALUE,
                       _ ("Give the game’s address as HOST or HOST:PORT"));
  return NULL;
}

FnlSource *
fnl_source_new_for_announced_game (const FnlAnnouncedGame *game, GError **error)
{
  TcpSource *self;

  g_return_val_if_fail (game != NULL, NULL);

  if (!game->protocol->broadcasts->check_version (game->said.version, error))
    return NULL;

  self = new_source (game->protocol, game->said.name,
                     g_network_address_new (game->host, game->said.port));
  self->version = game->said.version;
  return &self->source;
}

FnlSource *
fnl_source_new_for_any_tcp (const char *address, const char *token, GError **error)
{
  gboolean has_token = token != NULL && *token != '\0';
  GSocketConnectable *parsed;

  g_return_val_if_fail (address != NULL, NULL);

  if (!has_token && (parsed = parse_address (address, 0)) != NULL)
    {
      TcpSource *self = new_source (&fnl_fenceline_protocol, address, parsed);

      self->may_be_any = TRUE;
      return &self->source;
    }

  FNL_FOR_PROTOCOLS (protocol)
    if (!has_token && protocol->tcp != NULL)
      return fnl_source_new_for_protocol (protocol, address, error);

  return fnl_source_new_for_tcp (address, token, error);
}
