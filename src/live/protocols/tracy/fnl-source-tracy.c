#include "config.h"

#include "fnl-source-tracy.h"

#include <glib/gi18n-lib.h>

#include "fnl-error.h"
#include "sources/fnl-source-private.h"
#include "tracy/stream/fnl-tracy-items.h"

typedef struct
{
  FnlSource source;
  GNetworkAddress *address;
  char *text;                    /* the address as text, for the trace library; or NULL */
  guint32 protocol;              /* the Tracy protocol version to offer first, or 0 */
  GSocketConnection *connection; /* kept because finalizing it closes its socket */
} TracySource;

static GSocket *
take_connection (TracySource *self, GSocketConnection *connection, GError **error)
{
  g_clear_object (&self->connection);
  if ((self->connection = connection) != NULL)
    return g_object_ref (g_socket_connection_get_socket (connection));

  g_prefix_error (error, _ ("Cannot attach to %s: "), self->source.title);
  return NULL;
}

static GSocket *
shake_hands (TracySource *self, GCancellable *cancellable, GError **error)
{
  GSocketConnection *connection = fnl_tracy_shake_hands (
      g_network_address_get_hostname (self->address), g_network_address_get_port (self->address),
      &self->protocol, cancellable, error);

  if (connection != NULL)
    {
      g_free (self->source.token);
      self->source.token = g_strdup_printf ("%u", self->protocol);
      self->source.protocol = &fnl_tracy_protocol;
    }

  return take_connection (self, connection, error);
}

static GSocket *
connect_to_tracy (FnlSource *source, FnlAttempt previous, GCancellable *cancellable, GError **error)
{
  return previous == FNL_ATTEMPT_NONE ? shake_hands ((TracySource *) source, cancellable, error)
                                      : NULL;
}

/* A Tracy client hangs up on the trace library's greeting, and keeps its one chance to be attached.
 * If the peer is no Tracy client either, the first attempt's error stands. */
static GSocket *
connect_to_any (FnlSource *source, FnlAttempt previous, GCancellable *cancellable, GError **error)
{
  TracySource *self = (TracySource *) source;
  g_autoptr (GError) cause = NULL;
  GSocket *socket;

  if (previous == FNL_ATTEMPT_NONE)
    return take_connection (self, fnl_socket_connect_tcp (self->text, 0, cancellable, error),
                            error);
  if (source->protocol == &fnl_tracy_protocol)
    return NULL;

  socket = shake_hands (self, cancellable, &cause);
  if (cause != NULL && cause->domain == FNL_ERROR && cause->code != FNL_ERROR_UNKNOWN_FORMAT)
    g_propagate_error (error, g_steal_pointer (&cause));
  return socket;
}

static void
clear (FnlSource *source)
{
  TracySource *self = (TracySource *) source;

  g_clear_object (&self->connection);
  g_object_unref (self->address);
  g_free (self->text);
}

static const FnlSourceClass tracy_class = { connect_to_tracy, .clear = clear };
static const FnlSourceClass any_class = { connect_to_any, .clear = clear };

/* Takes @address. */
static TracySource *
new_source (const FnlSourceClass *class, const char *title, GSocketConnectable *address)
{
  TracySource *self = fnl_source_alloc (class, sizeof *self, title, NULL);

  self->source.activity = g_strdup_printf (_ ("Connecting to %s…"), self->source.title);
  self->source.is_remote = TRUE;
  self->address = G_NETWORK_ADDRESS (address);
  if (class == &tracy_class)
    self->source.protocol = &fnl_tracy_protocol;

  return self;
}

static GSocketConnectable *
parse_address (const char *text, guint16 default_port, GError **error)
{
  g_autoptr (GSocketConnectable) address =
      g_utf8_validate (text, -1, NULL) ? g_network_address_parse (text, default_port, NULL) : NULL;

  if (address != NULL && *g_network_address_get_hostname (G_NETWORK_ADDRESS (address)) != '\0')
    return g_steal_pointer (&address);

  g_set_error_literal (error, FNL_ERROR, FNL_ERROR_INVALID_VALUE,
                       _ ("Give the game’s address as HOST or HOST:PORT"));
  return NULL;
}

FnlSource *
fnl_source_new_for_tracy (const char *address, GError **error)
{
  GSocketConnectable *parsed;

  g_return_val_if_fail (address != NULL, NULL);

  parsed = parse_address (address, FNL_TRACY_PORT, error);
  return parsed != NULL ? &new_source (&tracy_class, address, parsed)->source : NULL;
}

FnlSource *
fnl_source_new_for_tracy_game (const FnlTracyGame *game, GError **error)
{
  TracySource *self;

  g_return_val_if_fail (game != NULL, NULL);

  if (fnl_tracy_find_protocol (game->protocol) == NULL)
    {
      fnl_tracy_set_version_error (game->protocol, error);
      return NULL;
    }

  self = new_source (&tracy_class, game->name, g_network_address_new (game->host, game->port));
  self->protocol = game->protocol;
  return &self->source;
}

FnlSource *
fnl_source_new_for_any_tcp (const char *address, const char *token, GError **error)
{
  g_autoptr (GSocketConnectable) parsed = NULL;
  TracySource *self;

  g_return_val_if_fail (address != NULL, NULL);

  if (token != NULL && *token != '\0')
    return fnl_source_new_for_tcp (address, token, error);

  if ((parsed = parse_address (address, 0, error)) == NULL)
    return NULL;
  if (g_network_address_get_port (G_NETWORK_ADDRESS (parsed)) == 0)
    return fnl_source_new_for_tracy (address, error);

  self = new_source (&any_class, address, g_steal_pointer (&parsed));
  self->text = g_strdup (address);
  return &self->source;
}
