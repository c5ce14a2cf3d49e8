/* Attaches to a launched program that turns out to be a Tracy client.
 *
 * The program is given a port of its own in TRACY_PORT, so a handshake never reaches another game,
 * or another port of this one. */

#include "config.h"

#include "fnl-error.h"
#include "fnl-layer-relay.h"
#include "fnl-protocol-tracy.h"
#include "fnl-tracy-handshake.h"
#include "sources/fnl-local-peer.h"
#include "sources/fnl-source-private.h"

#define PROBE_INTERVAL (50 * G_TIME_SPAN_MILLISECOND)

/* Tracy's client listens before main() runs, but the trace library is preferred if the program
 * links both. So attaching to Tracy waits this long for the library to connect. Tracy buffers its
 * events meanwhile. */
#define LIBRARY_HEAD_START (200 * G_TIME_SPAN_MILLISECOND)

/* File names to look for in /proc/PID/maps, to tell a connection of the Vulkan layer or the OpenGL
 * timing library from one of the game's own trace library. Each is loaded only once the program
 * uses its graphics API. */
#define VULKAN_LAYER_FILE "VkLayer_fenceline"
#define OPENGL_TIMING_FILE "fenceline-opengl-timing"

typedef struct
{
  FnlLaunchProbe probe;
  GSocket *reservation; /* bound to `port`, so that the system gives it to nobody else */
  guint16 port;

  gint64 next_probe;
  gint64 found_at; /* the monotonic time when a listener was found on `port`, or 0 */
  gboolean is_over;

  GSocketConnection *connection;
  gboolean is_waiting; /* `connection` is ready, and take_client() has yet to be called */
  guint32 protocol;
  GPid pid;
} TracyProbe;

/* Whether something listens on @port. The probe sends no handshake, so it does not use up a Tracy
 * client's one connection. */
static gboolean
is_listening (const char *host, guint16 port)
{
  g_autoptr (GSocketAddress) address = g_inet_socket_address_new_from_string (host, port);
  g_autoptr (GSocket) socket =
      g_socket_new (g_socket_address_get_family (address), G_SOCKET_TYPE_STREAM, 0, NULL);

  if (socket == NULL)
    return FALSE;

  g_socket_set_timeout (socket, 1);
  return g_socket_connect (socket, address, NULL, NULL);
}

static gboolean
has_layer (GPid pid)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/maps", pid);
  g_autofree char *maps = NULL;

  return g_file_get_contents (path, &maps, NULL, NULL)
         && (strstr (maps, VULKAN_LAYER_FILE) != NULL || strstr (maps, OPENGL_TIMING_FILE) != NULL);
}

/* Does the handshake with the client. Anyone could listen on the port, so the connection is kept
 * only if the peer is a process of this user. */
static void
attach (TracyProbe *self, GCancellable *cancellable)
{
  g_autoptr (GError) error = NULL;

  self->is_over = TRUE;
  self->connection =
      fnl_tracy_shake_hands ("127.0.0.1", self->port, &self->protocol, cancellable, &error);
  if (error != NULL && error->domain == FNL_ERROR)
    self->probe.refusal = g_strdup (error->message);
  if (self->connection != NULL)
    self->pid = fnl_local_peer_find_process (g_socket_connection_get_socket (self->connection));

  self->is_waiting = self->pid != 0;
  if (!self->is_waiting)
    g_clear_object (&self->connection);
}

static gboolean
poll_client (FnlLaunchProbe *probe, GPid caller, GCancellable *cancellable)
{
  TracyProbe *self = (TracyProbe *) probe;
  gint64 now = g_get_monotonic_time ();

  if (self->is_over || (caller == 0 && now < self->next_probe))
    return self->is_waiting;

  self->next_probe = now + PROBE_INTERVAL;
  if (self->found_at == 0
      && (is_listening ("127.0.0.1", self->port) || is_listening ("::1", self->port)))
    self->found_at = now;

  if (self->found_at != 0
      && (caller != 0 ? has_layer (caller) : now - self->found_at >= LIBRARY_HEAD_START))
    attach (self, cancellable);
  else if (self->found_at != 0 && caller != 0)
    self->is_over = TRUE;

  return self->is_waiting;
}

static GSocket *
take_client (FnlLaunchProbe *probe, FnlSource *source, GSocket *listener, GSocket *accepted)
{
  TracyProbe *self = (TracyProbe *) probe;

  g_return_val_if_fail (self->is_waiting, NULL);

  self->is_waiting = FALSE;
  fnl_source_agree_on (source, &fnl_launched_tracy_protocol, self->protocol);
  fnl_source_add_instrument (source, fnl_layer_relay_new (self->pid, listener, accepted));
  fnl_instrument_set_name_game (source->instruments, self->pid);

  return g_object_ref (g_socket_connection_get_socket (self->connection));
}

static void
free_probe (FnlLaunchProbe *probe)
{
  TracyProbe *self = (TracyProbe *) probe;

  g_clear_object (&self->connection);
  g_object_unref (self->reservation);
  g_free (probe->refusal);
  g_free (self);
}

FnlLaunchProbe *
fnl_tracy_probe_new (GSubprocessLauncher *launcher, gboolean is_sampled)
{
  g_autoptr (GSocketAddress) any_port = g_inet_socket_address_new_from_string ("127.0.0.1", 0);
  g_autoptr (GSocket) socket = g_socket_new (G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_STREAM, 0, NULL);
  g_autoptr (GSocketAddress) bound = NULL;
  g_autofree char *port = NULL;
  TracyProbe *self;

  /* The Tracy client can bind the reserved port too, since both sockets allow reuse and only the
   * client listens. */
  if (g_subprocess_launcher_getenv (launcher, "TRACY_PORT") != NULL || socket == NULL
      || !g_socket_bind (socket, any_port, TRUE, NULL)
      || (bound = g_socket_get_local_address (socket, NULL)) == NULL)
    return NULL;

  self = g_new0 (TracyProbe, 1);
  self->probe = (FnlLaunchProbe){ poll_client, take_client, free_probe };
  self->reservation = g_steal_pointer (&socket);
  self->port = g_inet_socket_address_get_port (G_INET_SOCKET_ADDRESS (bound));

  port = g_strdup_printf ("%u", self->port);
  g_subprocess_launcher_setenv (launcher, "TRACY_PORT", port, TRUE);
  if (is_sampled)
    g_subprocess_launcher_setenv (launcher, "TRACY_NO_SYS_TRACE", "1", FALSE);

  return &self->probe;
}
