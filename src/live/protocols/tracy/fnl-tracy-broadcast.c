/* The datagram in which a Tracy client announces itself. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-protocol-tracy.h"
#include "fnl-tracy-handshake.h"
#include "tracy/fnl-tracy-bytes.h"
#include "tracy/stream/fnl-tracy-items.h"

#define BROADCAST_VERSION 3
#define HEADER_SIZE 20
#define MAX_NAME_SIZE 64

/* A client broadcasts this in place of its running time once it no longer accepts a viewer. */
#define SECONDS_GONE G_MAXUINT32

static gboolean
parse (const guint8 *data, gsize size, FnlBroadcast *broadcast)
{
  if (size < HEADER_SIZE || fnl_tracy_take (&data, 2) != BROADCAST_VERSION)
    return FALSE;

  broadcast->port = fnl_tracy_take (&data, 2);
  broadcast->version = fnl_tracy_take (&data, 4);
  broadcast->pid = fnl_tracy_take (&data, 8);
  broadcast->is_gone = fnl_tracy_take (&data, 4) == SECONDS_GONE || broadcast->port == 0;
  broadcast->name = g_strndup ((const char *) data, MIN (size - HEADER_SIZE, MAX_NAME_SIZE));
  return TRUE;
}

static char *
dup_version_name (guint32 version)
{
  const FnlTracyProtocol *protocol = fnl_tracy_find_protocol (version);

  return protocol != NULL && protocol->release != NULL
             ? g_strconcat ("Tracy ", protocol->release, NULL)
             : g_strdup_printf (_ ("Tracy’s protocol %u"), version);
}

static gboolean
check_version (guint32 version, GError **error)
{
  if (fnl_tracy_find_protocol (version) != NULL)
    return TRUE;

  fnl_tracy_set_version_error (version, error);
  return FALSE;
}

const FnlBroadcastAccess fnl_tracy_broadcasts = { FNL_TRACY_PORT, parse, dup_version_name,
                                                  check_version };
