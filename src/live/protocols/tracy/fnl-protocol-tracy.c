/* The protocol of Tracy's clients, from the client's welcome message on. The source has done the
 * handshake already, and passes the agreed protocol version to hello() as the token. */

#include "config.h"

#include "fnl-protocol-tracy.h"

#include <glib/gi18n-lib.h>

#include "fnl-clock.h"
#include "fnl-tracy-handshake.h"
#include "tracy/stream/fnl-tracy-stream.h"

/* When guessing the clock of a launched Tracy client, a clock is ruled out if by it the client
 * started longer ago than this. */
#define MAX_AGE (3600 * FNL_SECOND)

static gint64
read_cycles (void)
{
#if defined(__x86_64__) || defined(__i386__)
  return (gint64) __builtin_ia32_rdtsc ();
#else
  return 0;
#endif
}

/* Converts the client's @first_tick to CLOCK_MONOTONIC. The client counts either CPU cycles or the
 * nanoseconds of a system clock, so this picks the clock by which @first_tick is recent. The clocks
 * are read again if this thread is preempted between the readings. */
static gboolean
find_start (gint64 first_tick, double tick_length, FnlTime *start)
{
  gint64 ticks[3];
  FnlTime now;

  do
    {
      now = fnl_clock_read (CLOCK_MONOTONIC);
      ticks[0] = read_cycles ();
      ticks[1] = fnl_clock_read (CLOCK_MONOTONIC_RAW);
      ticks[2] = fnl_clock_read (CLOCK_REALTIME);
    }
  while (fnl_clock_read (CLOCK_MONOTONIC) - now > 100 * FNL_MICROSECOND);

  for (gsize i = tick_length == 1 ? 1 : 0; i < G_N_ELEMENTS (ticks); i++)
    {
      double age = (double) (gint64) ((guint64) ticks[i] - (guint64) first_tick) * tick_length;

      if (age >= 0 && age < (double) MAX_AGE)
        {
          *start = now - (FnlTime) age;
          return TRUE;
        }
    }

  *start = now;
  return FALSE;
}

static void
connect_reader (FnlConnection *connection, const char *token, gboolean is_launched)
{
  g_return_if_fail (token != NULL);

  fnl_tracy_stream_connect (connection->reader, g_ascii_strtoull (token, NULL, 10),
                            &(FnlTracyLink){ connection->replies, &connection->has_started,
                                             &connection->has_ended,
                                             is_launched ? find_start : NULL });
}

static void
hello (FnlConnection *connection, const char *token)
{
  connect_reader (connection, token, FALSE);
}

static void
hello_launched (FnlConnection *connection, const char *token)
{
  connect_reader (connection, token, TRUE);
}

static FnlSniffResult
accept_bytes (FnlConnection *connection, const guint8 *data, gsize size, GError **error)
{
  g_byte_array_append (connection->accepted, data, size);
  return FNL_SNIFF_YES;
}

static void
leave (FnlConnection *connection)
{
  fnl_tracy_stream_leave (connection->reader);
}

static FnlTime
get_whole_until (FnlConnection *connection)
{
  return fnl_tracy_stream_get_whole_until (connection->reader);
}

static const FnlTcpAccess tcp_access = {
  .option = "attach-tracy",
  .description = N_ ("Record a game that is instrumented for Tracy; its usual port is 8086"),
  .usual_port = FNL_TRACY_PORT,
  .shake_hands = fnl_tracy_shake_hands,
  .listens_at = fnl_tracy_listens_at,
};

const FnlProtocol fnl_tracy_protocol = {
  .format = &fnl_tracy_stream_format,
  .spool_policy = FNL_SPOOL_CHECKPOINTS,
  .hello = hello,
  .accept = accept_bytes,
  .leave = leave,
  .get_whole_until = get_whole_until,
  .tcp = &tcp_access,
  .broadcasts = &fnl_tracy_broadcasts,
  .new_launch_probe = fnl_tracy_probe_new,
};

const FnlProtocol fnl_launched_tracy_protocol = {
  .format = &fnl_tracy_stream_format,
  .spool_policy = FNL_SPOOL_CHECKPOINTS,
  .hosts_layer = TRUE,
  .hello = hello_launched,
  .accept = accept_bytes,
  .leave = leave,
  .get_whole_until = get_whole_until,
};
