/* Reads what a Tracy client sends on a connection, and queries it for the names that it leaves out.
 *
 * The input starts with the client's welcome message, after the handshake. It cannot be replayed
 * from a file, because some answers make sense only together with the queries. */

#pragma once

#include "fnl-reader.h"
#include "fnl-tracy-items.h"

extern const FnlFormat fnl_tracy_stream_format;

/* Links a reader to its connection. Everything that it points to must outlive the reader. */
typedef struct
{
  GByteArray *queries;   /* the reader appends the bytes to send to the game */
  gboolean *has_started; /* set once the game's welcome message has arrived */
  gboolean *has_ended;   /* set once the game is told that it may close the connection */

  /* Sets @start to the session time at which the client started, given its first tick and the
   * nanoseconds in a tick. Returns FALSE if that is only a guess. If NULL, the client's start is
   * time 0. */
  gboolean (*find_start) (gint64 first_tick, double tick_length, FnlTime *start);
} FnlTracyLink;

/* Call this before feeding @reader. @protocol, from the handshake, must be a known version. */
void fnl_tracy_stream_connect (gpointer reader, guint32 protocol, const FnlTracyLink *link);

/* Begins an orderly disconnect, so that the stream is not reported as cut off. The reader sends the
 * quit query once its open queries are answered, or at a flush a few seconds later. */
void fnl_tracy_stream_leave (gpointer reader);

/* The time up to which all threads' events and their names have arrived, or FNL_TIME_LIMIT if the
 * game has no backlog. */
FnlTime fnl_tracy_stream_get_whole_until (gpointer reader);
