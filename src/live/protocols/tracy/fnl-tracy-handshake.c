#include "config.h"

#include "fnl-tracy-handshake.h"

#include <glib/gi18n-lib.h>

#include "fnl-error.h"
#include "sources/fnl-source-private.h"
#include "tracy/stream/fnl-tracy-items.h"

#define SIGNATURE "TracyPrf"
#define SIGNATURE_SIZE 8
#define ANSWER_TIMEOUT (5 * G_TIME_SPAN_SECOND)

/* A protocol version that no client speaks. Offering it gets an answer without using up the
 * client's one connection. */
#define NO_PROTOCOL 0

typedef enum
{
  ANSWER_NONE,
  ANSWER_ACCEPTED,
  ANSWER_WRONG_PROTOCOL,
  ANSWER_USED_UP,
} Answer;

void
fnl_tracy_set_version_error (guint32 protocol, GError **error)
{
  g_autoptr (GString) known = g_string_new (NULL);

  for (const FnlTracyProtocol *each = fnl_tracy_protocols; each->release != NULL; each++)
    g_string_append_printf (known, "%s%s (%u)", known->len > 0 ? ", " : "", each->release,
                            each->number);

  if (protocol != 0)
    g_set_error (
        error, FNL_ERROR, FNL_ERROR_UNSUPPORTED,
        _ ("The game speaks Tracy’s protocol %u. Fenceline knows these versions and protocols: %s"),
        protocol, known->str);
  else
    g_set_error (
        error, FNL_ERROR, FNL_ERROR_UNSUPPORTED,
        _ ("The game has an unknown version of Tracy. Fenceline knows these versions and protocols: %s"),
        known->str);
}

/* If a loopback address fails, this tries "localhost", since a client that is limited to its own
 * machine listens on only one of 127.0.0.1 and ::1. */
static GSocketConnection *
connect_to (const char *host, guint16 port, GCancellable *cancellable, GError **error)
{
  gboolean is_loopback = g_str_equal (host, "127.0.0.1") || g_str_equal (host, "::1");
  g_autofree char *address =
      strchr (host, ':') != NULL ? g_strdup_printf ("[%s]", host) : g_strdup (host);
  GSocketConnection *connection =
      fnl_socket_connect_tcp (address, port, cancellable, is_loopback ? NULL : error);

  return connection == NULL && is_loopback
             ? fnl_socket_connect_tcp ("localhost", port, cancellable, error)
             : connection;
}

/* Offers @protocol to the client. Returns its answer, or ANSWER_NONE with @error set. */
static Answer
offer (GSocket *socket, guint32 protocol, GCancellable *cancellable, GError **error)
{
  char greeting[SIGNATURE_SIZE + sizeof protocol] = SIGNATURE;
  g_autoptr (GError) cause = NULL;
  char answer = 0;

  protocol = GUINT32_TO_LE (protocol);
  memcpy (greeting + SIGNATURE_SIZE, &protocol, sizeof protocol);
  if (g_socket_send (socket, greeting, sizeof greeting, cancellable, &cause) > 0
      && g_socket_condition_timed_wait (socket, G_IO_IN, ANSWER_TIMEOUT, cancellable, &cause))
    g_socket_receive (socket, &answer, 1, cancellable, &cause);

  if (answer >= ANSWER_ACCEPTED && answer <= ANSWER_USED_UP)
    return answer;

  if (g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_TIMED_OUT))
    g_set_error_literal (
        error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT,
        _ ("The game does not answer. It may be paused, or another profiler may be attached to it"));
  else if (!g_cancellable_set_error_if_cancelled (cancellable, error))
    g_set_error_literal (error, FNL_ERROR, FNL_ERROR_UNKNOWN_FORMAT,
                         _ ("What listens there is not a Tracy client"));
  return ANSWER_NONE;
}

GSocketConnection *
fnl_tracy_shake_hands (const char *host,
                       guint16 port,
                       guint32 *protocol,
                       GCancellable *cancellable,
                       GError **error)
{
  const FnlTracyProtocol *next = fnl_tracy_protocols;

  g_return_val_if_fail (host != NULL && protocol != NULL, NULL);
  g_return_val_if_fail (*protocol == 0 || fnl_tracy_find_protocol (*protocol) != NULL, NULL);

  for (guint32 number = *protocol != 0 ? *protocol : (next++)->number; number != 0;
       number = (next++)->number)
    {
      g_autoptr (GSocketConnection) connection = connect_to (host, port, cancellable, error);
      Answer answer = connection != NULL ? offer (g_socket_connection_get_socket (connection),
                                                  number, cancellable, error)
                                         : ANSWER_NONE;

      if (answer == ANSWER_ACCEPTED)
        {
          *protocol = number;
          return g_steal_pointer (&connection);
        }

      if (answer == ANSWER_USED_UP)
        g_set_error_literal (
            error, FNL_ERROR, FNL_ERROR_NO_DATA,
            _ ("The game takes only one profiler in its life, and has had it. Start the game again, or build it with TRACY_ON_DEMAND"));
      if (answer != ANSWER_WRONG_PROTOCOL)
        return NULL;
    }

  fnl_tracy_set_version_error (0, error);
  return NULL;
}

gboolean
fnl_tracy_listens_at (const char *address)
{
  g_autoptr (GSocketConnection) connection = NULL;

  g_return_val_if_fail (address != NULL, FALSE);

  connection = fnl_socket_connect_tcp (address, FNL_TRACY_PORT, NULL, NULL);
  return connection != NULL
         && offer (g_socket_connection_get_socket (connection), NO_PROTOCOL, NULL, NULL)
                != ANSWER_NONE;
}
