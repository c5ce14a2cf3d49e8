/* Converts timestamps to the trace's primary clock, using Perfetto's clock snapshots, which give
 * the readings of several clocks at one moment. */

#pragma once

#include "build/fnl-builder.h"
#include "syntax/fnl-protobuf.h"

#define FNL_CLOCK_MONOTONIC 3
#define FNL_CLOCK_BOOTTIME 6

typedef struct _FnlClocks FnlClocks;
typedef struct _FnlClock FnlClock;

FnlClocks *fnl_clocks_new (FnlBuilder *builder);
void fnl_clocks_free (FnlClocks *self);

/* Returns the clock @id, made on first use and owned by @self. Ids 64 to 127 are private to their
 * packet @sequence. */
FnlClock *fnl_clocks_get (FnlClocks *self, guint32 sequence, guint32 id);

/* Records the offsets between the clocks in a ClockSnapshot. Returns FALSE if it has too many
 * clocks, and some were ignored. */
gboolean fnl_clocks_add_snapshot (FnlClocks *self, guint32 sequence, FnlMessage snapshot);

/* Converts a packet's @timestamp on @clock to nanoseconds. For an incremental clock it is a delta,
 * and advances the clock. */
guint64 fnl_clock_read (FnlClock *clock, guint64 timestamp);

/* Converts to the trace's clock. A result out of range adds a problem, and gives FNL_TIME_NONE. */
FnlTime fnl_clocks_convert (FnlClocks *self, const FnlClock *clock, guint64 nanoseconds);
