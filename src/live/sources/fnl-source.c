/* What all sources share, and the source that connects to a running game on this computer. */

#include "config.h"

#include <gio/gunixsocketaddress.h>
#include <glib/gi18n-lib.h>
#include <unistd.h>

#include "fnl-error.h"
#include "fnl-program.h"
#include "fnl-source-private.h"
#include "fnl-text.h"

#define CONNECT_TIMEOUT_SECONDS 10

typedef struct
{
  FnlSource source;
  char *address;
} GameSource;

gpointer
fnl_source_alloc (const FnlSourceClass *class, gsize size, const char *title, char *activity)
{
  FnlSource *self = g_malloc0 (size);

  *self = (FnlSource){ class, &fnl_fenceline_protocol, fnl_instrument_set_new (),
                       .title = fnl_text_dup_printable (title) };
  self->activity = activity ?: g_strdup_printf (_ ("Connecting to %s…"), self->title);

  return self;
}

void
fnl_source_free (FnlSource *self)
{
  fnl_instrument_set_free (self->instruments);
  if (self->class->clear != NULL)
    self->class->clear (self);
  g_clear_object (&self->connection);
  g_free (self->title);
  g_free (self->activity);
  g_free (self->token);
  g_free (self->game_name);
  g_free (self);
}

void
fnl_source_set_protocol (FnlSource *self, const FnlProtocol *protocol)
{
  g_return_if_fail (protocol != NULL);

  self->protocol = protocol;
}

void
fnl_source_agree_on (FnlSource *self, const FnlProtocol *protocol, guint32 version)
{
  fnl_source_set_protocol (self, protocol);
  g_free (self->token);
  self->token = g_strdup_printf ("%u", version);
}

void
fnl_source_add_instrument (FnlSource *self, FnlInstrument *instrument)
{
  fnl_instrument_set_add (self->instruments, instrument);
}

void
fnl_source_announce_process (FnlSource *self, GPid pid, FnlTime clock_offset)
{
  self->pid = pid;
  fnl_instrument_set_start (self->instruments, pid, clock_offset);
}

const char *
fnl_source_get_title (const FnlSource *self)
{
  return self->title;
}

const char *
fnl_source_get_activity (const FnlSource *self)
{
  return self->activity;
}

char *
fnl_source_find_demo (void)
{
  char *path = fnl_program_find_file ("src/demo/fenceline-demo", "bin/fenceline-demo");

  return path != NULL ? path : g_strdup ("fenceline-demo");
}

/* The peer's credentials are checked because any user can create an abstract socket of any name. */
gboolean
fnl_socket_check_same_user (GSocket *socket, GPid *pid, GError **error)
{
  g_autoptr (GCredentials) credentials = g_socket_get_credentials (socket, error);

  if (credentials == NULL)
    return FALSE;
  if (pid != NULL)
    *pid = g_credentials_get_unix_pid (credentials, NULL);
  if (g_credentials_get_unix_user (credentials, NULL) == geteuid ())
    return TRUE;

  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED,
                       _ ("The game belongs to another user"));
  return FALSE;
}

GSocketConnection *
fnl_socket_connect (GSocketConnectable *target, GCancellable *cancellable, GError **error)
{
  g_autoptr (GSocketClient) client = g_socket_client_new ();
  GSocketConnection *connection;

  g_socket_client_set_enable_proxy (client, FALSE);
  g_socket_client_set_timeout (client, CONNECT_TIMEOUT_SECONDS);
  if ((connection = g_socket_client_connect (client, target, cancellable, error)) != NULL)
    g_socket_set_timeout (g_socket_connection_get_socket (connection), 0);

  return connection;
}

GSocketConnection *
fnl_socket_connect_tcp (const char *address,
                        guint16 default_port,
                        GCancellable *cancellable,
                        GError **error)
{
  g_autoptr (GSocketConnectable) target = g_network_address_parse (address, default_port, error);

  return target != NULL ? fnl_socket_connect (target, cancellable, error) : NULL;
}

GSocket *
fnl_source_take_connection (FnlSource *self, GSocketConnection *connection, GError **error)
{
  g_clear_object (&self->connection);
  self->connection = connection;
  if (connection != NULL)
    return g_object_ref (g_socket_connection_get_socket (connection));

  g_prefix_error (error, _ ("Cannot attach to %s: "), self->title);

  return NULL;
}

static GSocket *
connect_to_game (FnlSource *source, FnlAttempt previous, GCancellable *cancellable, GError **error)
{
  GameSource *self = (GameSource *) source;
  g_autoptr (GSocketAddress) local = NULL;
  g_autoptr (GSocket) socket = NULL;
  GPid pid = 0;

  if (previous != FNL_ATTEMPT_NONE)
    return NULL;

  local = g_unix_socket_address_new_with_type (self->address, -1, G_UNIX_SOCKET_ADDRESS_ABSTRACT);
  socket = fnl_source_take_connection (
      source, fnl_socket_connect (G_SOCKET_CONNECTABLE (local), cancellable, error), error);
  if (socket == NULL || !fnl_socket_check_same_user (socket, &pid, error))
    return NULL;

  if (pid > 0)
    fnl_source_announce_process (source, pid, 0);

  return g_steal_pointer (&socket);
}

static void
clear_game_source (FnlSource *source)
{
  g_free (((GameSource *) source)->address);
}

FnlSource *
fnl_source_new_for_game (const FnlGame *game)
{
  static const FnlSourceClass class = { connect_to_game, .clear = clear_game_source };
  GameSource *self;

  g_return_val_if_fail (game != NULL, NULL);

  self = fnl_source_alloc (&class, sizeof *self, game->name, NULL);
  self->address = g_strdup (game->address);
  return &self->source;
}

FnlSource *
fnl_source_new_for_pid (guint pid, GError **error)
{
  g_autoptr (GPtrArray) games = fnl_discover_games ();

  /* A game in a container has two pids. Match the one in our namespace first, then its own. */
  for (guint i = 0; i < games->len; i++)
    if (fnl_game_is_process (games->pdata[i], (GPid) pid))
      return fnl_source_new_for_game (games->pdata[i]);
  for (guint i = 0; i < games->len; i++)
    if (((FnlGame *) games->pdata[i])->pid == pid)
      return fnl_source_new_for_game (games->pdata[i]);

  g_set_error (
      error, FNL_ERROR, FNL_ERROR_NO_DATA,
      _ ("Process %u is not a game of yours that uses the trace library or runs with FENCELINE=1"),
      pid);
  return NULL;
}
