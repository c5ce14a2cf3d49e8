/* Reads what a Tracy client sends on a connection, and asks it for the names that it leaves out.
 *
 * The input starts with the client's welcome, after the handshake. It is no file format: some
 * answers make sense only together with the queries. */

#pragma once

#include "fnl-reader.h"
#include "fnl-tracy-items.h"

extern const FnlFormat fnl_tracy_stream_format;

/* Where a reader puts what concerns its connection. All of it must outlast the reader. */
typedef struct
{
  GByteArray *queries;   /* to be sent to the game */
  gboolean *has_started; /* set once the welcome has come */
  gboolean *has_ended;   /* set once the game is told that it may close the connection */

  /* NULL makes times count from the client's start. Otherwise this gives the time of that start,
   * from the client's first tick and the nanoseconds of each. It returns FALSE if it could only
   * guess. */
  gboolean (*find_start) (gint64 first_tick, double tick_length, FnlTime *start);
} FnlTracyLink;

/* Call it before feeding. @protocol is the known one that the handshake agreed on. */
void fnl_tracy_stream_connect (gpointer reader, guint32 protocol, const FnlTracyLink *link);

/* Says that the viewer leaves the game, so that the stream does not count as cut off. The reader
 * lets go of the game once its open queries are answered, or at a flush a few seconds later. */
void fnl_tracy_stream_leave (gpointer reader);

/* The time up to which all threads' events have come, with their names. It is FNL_TIME_LIMIT while
 * none lags behind the others. */
FnlTime fnl_tracy_stream_get_whole_until (gpointer reader);
