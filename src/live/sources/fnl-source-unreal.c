/* The source that listens for an Unreal game. Such a game makes the connection: by itself with
 * -tracehost, or when it is asked to through its control port. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-error.h"
#include "fnl-source-private.h"

typedef struct
{
  FnlSource source;
  GSocket *listener;
  GInetSocketAddress *address;
  char *control;
} UnrealSource;

/* Returns the control command that makes the game connect to us. If we listen on all addresses, the
 * command names the local address of @connection. */
static char *
dup_request (const UnrealSource *self, GSocketConnection *connection, GError **error)
{
  g_autoptr (GSocketAddress) local = g_socket_connection_get_local_address (connection, error);
  GInetAddress *listening = g_inet_socket_address_get_address (self->address);
  guint port = g_inet_socket_address_get_port (self->address);
  g_autofree char *host = NULL;
  GInetAddress *ours;

  if (local == NULL)
    return NULL;

  ours = g_inet_socket_address_get_address (G_INET_SOCKET_ADDRESS (local));
  if (g_inet_address_get_is_loopback (listening) && !g_inet_address_get_is_loopback (ours))
    {
      g_set_error_literal (error, FNL_ERROR, FNL_ERROR_INVALID_VALUE,
                           _ ("it is on another machine, and Fenceline listens on loopback only"));
      return NULL;
    }

  /* The default port is left out, since older versions of Unreal accept no port in the command. */
  host = g_inet_address_to_string (g_inet_address_get_is_any (listening) ? ours : listening);
  return port == FNL_UNREAL_TRACE_PORT ? g_strdup_printf ("SendTo %s\n", host)
                                       : g_strdup_printf ("SendTo %s:%u\n", host, port);
}

static gboolean
ask_to_connect (const UnrealSource *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (GSocketConnection) connection =
      fnl_socket_connect_tcp (self->control, FNL_UNREAL_CONTROL_PORT, cancellable, error);
  g_autofree char *request = connection != NULL ? dup_request (self, connection, error) : NULL;

  if (request != NULL
      && g_output_stream_write_all (g_io_stream_get_output_stream (G_IO_STREAM (connection)),
                                    request, strlen (request), NULL, cancellable, error))
    return TRUE;

  g_prefix_error (error, _ ("Cannot ask the game at %s to connect: "), self->control);
  return FALSE;
}

/* Accepts the next connection. It is called again after a peer that was not a game, such as a port
 * scanner. */
static GSocket *
wait_for_game (FnlSource *source, FnlAttempt previous, GCancellable *cancellable, GError **error)
{
  UnrealSource *self = (UnrealSource *) source;

  if (previous == FNL_ATTEMPT_NONE && self->control != NULL
      && !ask_to_connect (self, cancellable, error))
    return NULL;

  return g_socket_accept (self->listener, cancellable, error);
}

static void
stop_listening (FnlSource *source)
{
  g_clear_object (&((UnrealSource *) source)->listener);
}

static void
clear (FnlSource *source)
{
  UnrealSource *self = (UnrealSource *) source;

  stop_listening (source);
  g_clear_object (&self->address);
  g_free (self->control);
}

static GSocketAddress *
parse_address (const char *text, GError **error)
{
  g_autoptr (GSocketConnectable) parsed = NULL;
  GSocketAddress *address = NULL;
  guint64 port;

  if (g_ascii_string_to_unsigned (text, 10, 0, G_MAXUINT16, &port, NULL))
    return g_inet_socket_address_new_from_string ("127.0.0.1", port);

  if (strpbrk (text, ".:") != NULL
      && (parsed = g_network_address_parse (text, FNL_UNREAL_TRACE_PORT, NULL)) != NULL)
    address = g_inet_socket_address_new_from_string (
        g_network_address_get_hostname (G_NETWORK_ADDRESS (parsed)),
        g_network_address_get_port (G_NETWORK_ADDRESS (parsed)));
  if (address == NULL)
    g_set_error_literal (error, FNL_ERROR, FNL_ERROR_INVALID_VALUE,
                         _ ("Give what to listen on as PORT, or as a numeric ADDRESS:PORT"));

  return address;
}

static GSocket *
listen_on (GSocketAddress *address, GError **error)
{
  g_autoptr (GSocket) socket = g_socket_new (g_socket_address_get_family (address),
                                             G_SOCKET_TYPE_STREAM, G_SOCKET_PROTOCOL_TCP, error);
  g_autofree char *text = g_socket_connectable_to_string (G_SOCKET_CONNECTABLE (address));
  g_autoptr (GError) cause = NULL;

  if (socket == NULL)
    return NULL;
  if (g_socket_bind (socket, address, TRUE, &cause) && g_socket_listen (socket, &cause))
    return g_steal_pointer (&socket);

  if (g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_ADDRESS_IN_USE))
    g_set_error (
        error, cause->domain, cause->code,
        _ ("Cannot listen on %s: the port is taken. If Unreal’s trace server or another Fenceline has it, stop that, or choose another port and give it to the game in -tracehost"),
        text);
  else
    g_set_error (error, cause->domain, cause->code, _ ("Cannot listen on %s: %s"), text,
                 cause->message);

  return NULL;
}

FnlSource *
fnl_source_new_for_unreal (const char *address, const char *control, GError **error)
{
  static const FnlSourceClass class = { wait_for_game, stop_listening, .clear = clear,
                                        .is_public = TRUE };
  g_autoptr (GSocketAddress) wanted = parse_address (address, error);
  g_autoptr (GSocket) listener = wanted != NULL ? listen_on (wanted, error) : NULL;
  GSocketAddress *bound = listener != NULL ? g_socket_get_local_address (listener, error) : NULL;
  g_autofree char *text = NULL;
  UnrealSource *self;

  if (bound == NULL)
    return NULL;

  text = g_socket_connectable_to_string (G_SOCKET_CONNECTABLE (bound));
  self = fnl_source_alloc (&class, sizeof *self, _ ("Unreal game"),
                           g_strdup_printf (_ ("Waiting for an Unreal game on %s…"), text));
  self->source.protocol = &fnl_unreal_protocol;
  self->source.is_remote = TRUE;
  self->listener = g_steal_pointer (&listener);
  self->address = G_INET_SOCKET_ADDRESS (bound);
  self->control = control != NULL ? g_utf8_make_valid (control, -1) : NULL;

  return &self->source;
}
