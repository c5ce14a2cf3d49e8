/* The instruments of a source, with the state that they carry from one stream of a recording to the
 * next. Only one thread may use a set at a time. */

#pragma once

#include "fnl-instrument.h"

typedef struct _FnlInstrumentSet FnlInstrumentSet;

FnlInstrumentSet *fnl_instrument_set_new (void);
void fnl_instrument_set_free (FnlInstrumentSet *self);

/* Adds @instrument to the set. Takes ownership of it. */
void fnl_instrument_set_add (FnlInstrumentSet *self, FnlInstrument *instrument);

gboolean fnl_instrument_set_is_empty (const FnlInstrumentSet *self);

/* Whether any instrument has its `stands_alone` set. */
gboolean fnl_instrument_set_stands_alone (const FnlInstrumentSet *self);

gboolean fnl_instrument_set_prepare (FnlInstrumentSet *self,
                                     GSubprocessLauncher *launcher,
                                     GError **error);

/* Tells the instruments which process to measure, and what to add to CLOCK_MONOTONIC to get the
 * game's time. */
void fnl_instrument_set_start (FnlInstrumentSet *self, GPid pid, FnlTime clock_offset);

/* Tells the instruments that the game is @pid, which may descend from the launched process. */
void fnl_instrument_set_name_game (FnlInstrumentSet *self, GPid pid);

/* While @keeps is TRUE, the latest megabytes of the instruments' blocks are buffered, so that they
 * can be replayed to each of several streams. */
void fnl_instrument_set_keep_blocks (FnlInstrumentSet *self, gboolean keeps);

/* Makes the instruments write the names that they use again, so that their next blocks are readable
 * without the earlier ones. */
void fnl_instrument_set_refresh (FnlInstrumentSet *self);

/* Holds back what is measured after @time, until this is called with FNL_TIME_LIMIT. */
void fnl_instrument_set_hold_after (FnlInstrumentSet *self, FnlTime time);

typedef enum
{
  FNL_STREAM_GOES_ON,
  FNL_STREAM_HAS_FORGOTTEN, /* old blocks are dropped, so new ones must stand alone */
  FNL_STREAM_IS_NEW,
} FnlStreamContinuity;

/* Writes to @blocks what was measured since the last call. @now is the latest time in the session.
 * @position, which may be NULL, is the calling stream's cursor into the buffered blocks, initially
 * 0. Any blocks that the stream has missed are written first. */
void fnl_instrument_set_produce (FnlInstrumentSet *self,
                                 FnlWireOutput *blocks,
                                 FnlTime now,
                                 FnlStreamContinuity continuity,
                                 guint64 *position);

/* Returns the time, on the game's clock, up to which the instruments' data is complete. */
FnlTime fnl_instrument_set_get_complete_until (const FnlInstrumentSet *self);

/* Returns the next message that an instrument has for the user, or NULL. */
char *fnl_instrument_set_pop_notice (FnlInstrumentSet *self);

/* The monotonic time up to which the instruments have measured: now, or when they were told to
 * stop. Stopping itself may take seconds, which are no part of the trace. */
FnlTime fnl_instrument_set_get_time (const FnlInstrumentSet *self);

/* Stops the instruments; a second call does nothing. The next fnl_instrument_set_produce() writes
 * their remaining data. */
void fnl_instrument_set_stop (FnlInstrumentSet *self);
