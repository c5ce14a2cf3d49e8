#include "config.h"

#include "fnl-local-peer.h"

#include "fnl-clock.h"
#include "sampling/fnl-proc.h"

/* A game is taken to use one of our clocks if its latest timestamp is at most this far behind that
 * clock. */
#define MAX_DELAY (2 * FNL_SECOND)

/* The columns of /proc/net/tcp. */
enum
{
  COLUMN_LOCAL = 1,
  COLUMN_REMOTE = 2,
  COLUMN_INODE = 9,
};

static gboolean
has_port (const char *address, guint16 port)
{
  const char *colon = strchr (address, ':');

  return colon != NULL && g_ascii_strtoull (colon + 1, NULL, 16) == port;
}

/* Finds the socket with these ports in @table, a file such as /proc/net/tcp. Returns what a link in
 * /proc/PID/fd reads for that socket, "socket:[INODE]", or NULL. */
static char *
dup_socket_link (const char *table, guint16 local_port, guint16 remote_port)
{
  g_autofree char *text = NULL;
  g_auto (GStrv) lines =
      g_file_get_contents (table, &text, NULL, NULL) ? g_strsplit (text, "\n", -1) : NULL;
  g_autoptr (GRegex) spaces = g_regex_new (" +", 0, 0, NULL);

  for (guint i = 0; lines != NULL && lines[i] != NULL; i++)
    {
      g_auto (GStrv) columns = g_regex_split (spaces, g_strchug (lines[i]), 0);

      if (g_strv_length (columns) > COLUMN_INODE && has_port (columns[COLUMN_LOCAL], local_port)
          && has_port (columns[COLUMN_REMOTE], remote_port)
          && !g_str_equal (columns[COLUMN_INODE], "0"))
        return g_strdup_printf ("socket:[%s]", columns[COLUMN_INODE]);
    }

  return NULL;
}

GPid
fnl_local_peer_find_process (GSocket *socket)
{
  g_autoptr (GInetSocketAddress) ours = (gpointer) g_socket_get_local_address (socket, NULL);
  g_autoptr (GInetSocketAddress) theirs = (gpointer) g_socket_get_remote_address (socket, NULL);
  g_autofree char *link = NULL;
  g_autoptr (GDir) processes = NULL;
  guint16 our_port, their_port;

  if (!G_IS_INET_SOCKET_ADDRESS (ours) || !G_IS_INET_SOCKET_ADDRESS (theirs)
      || !(g_inet_address_get_is_loopback (g_inet_socket_address_get_address (theirs))
           || g_inet_address_equal (g_inet_socket_address_get_address (theirs),
                                    g_inet_socket_address_get_address (ours))))
    return 0;

  our_port = g_inet_socket_address_get_port (ours);
  their_port = g_inet_socket_address_get_port (theirs);
  if ((link = dup_socket_link ("/proc/net/tcp", their_port, our_port)) == NULL
      && (link = dup_socket_link ("/proc/net/tcp6", their_port, our_port)) == NULL)
    return 0;

  processes = g_dir_open ("/proc", 0, NULL);
  for (const char *name; processes != NULL && (name = g_dir_read_name (processes)) != NULL;)
    {
      GPid pid = (GPid) g_ascii_strtoll (name, NULL, 10);

      if (pid > 0 && fnl_proc_has_descriptor (pid, pid, link))
        return pid;
    }

  return 0;
}

/* Clocks that differ by less than MAX_DELAY cannot be told apart, so the most commonly used one is
 * tried first. */
gboolean
fnl_local_peer_match_clock (FnlTime reading, FnlTime *offset)
{
  static const clockid_t clocks[] = { CLOCK_MONOTONIC, CLOCK_MONOTONIC_RAW, CLOCK_BOOTTIME,
                                      CLOCK_REALTIME };

  for (gsize i = 0; i < G_N_ELEMENTS (clocks); i++)
    {
      FnlTime now = fnl_clock_read (clocks[i]);

      *offset = clocks[i] == CLOCK_MONOTONIC ? 0 : now - fnl_clock_read (CLOCK_MONOTONIC);
      if (reading <= now && reading > now - MAX_DELAY)
        return TRUE;
    }

  return FALSE;
}
