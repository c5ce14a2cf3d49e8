/* Moves times to the trace's clock, through snapshots that read several clocks at once. */

#pragma once

#include "build/fnl-builder.h"
#include "syntax/fnl-protobuf.h"

#define FNL_CLOCK_MONOTONIC 3
#define FNL_CLOCK_BOOTTIME 6

typedef struct _FnlClocks FnlClocks;
typedef struct _FnlClock FnlClock;

FnlClocks *fnl_clocks_new (FnlBuilder *builder);
void fnl_clocks_free (FnlClocks *self);

/* The clock with that @id, which for some ids is private to the @sequence. It lasts as long as
 * @self. */
FnlClock *fnl_clocks_get (FnlClocks *self, guint32 sequence, guint32 id);

/* Links the clocks of a @snapshot. Returns FALSE if it has more clocks than are read. */
gboolean fnl_clocks_add_snapshot (FnlClocks *self, guint32 sequence, FnlMessage snapshot);

/* Takes a packet's timestamp, which advances an incremental clock, and gives nanoseconds. */
guint64 fnl_clock_read (FnlClock *clock, guint64 timestamp);

/* Converts to the trace's clock. A result out of range adds a problem, and gives FNL_TIME_NONE. */
FnlTime fnl_clocks_convert (FnlClocks *self, const FnlClock *clock, guint64 nanoseconds);
