/* The instruments of a source, and what they share from one stream of a recording to the next. One
 * thread uses a set at a time. */

#pragma once

#include "fnl-instrument.h"

typedef struct _FnlInstrumentSet FnlInstrumentSet;

FnlInstrumentSet *fnl_instrument_set_new (void);
void fnl_instrument_set_free (FnlInstrumentSet *self);

/* Adds @instrument to the set, and takes it. */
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

/* The game has turned out to be @pid, a descendant of the process that was started. */
void fnl_instrument_set_name_game (FnlInstrumentSet *self, GPid pid);

/* While @keeps holds, the latest megabytes of the blocks are kept, so that several streams can each
 * get all of them. */
void fnl_instrument_set_keep_blocks (FnlInstrumentSet *self, gboolean keeps);

/* Makes the next blocks readable without the earlier ones. */
void fnl_instrument_set_refresh (FnlInstrumentSet *self);

/* Holds back what is measured after @time, until this is called with FNL_TIME_LIMIT. */
void fnl_instrument_set_hold_after (FnlInstrumentSet *self, FnlTime time);

typedef enum
{
  FNL_STREAM_GOES_ON,
  FNL_STREAM_HAS_FORGOTTEN, /* what is written now must be readable without the earlier blocks */
  FNL_STREAM_IS_NEW,
} FnlStreamContinuity;

/* Writes what was measured since the last call. @now is the latest time in the session. Unless it
 * is NULL, @position says how far this stream has come, and starts at 0: the stream first gets the
 * kept blocks that it has missed. */
void fnl_instrument_set_produce (FnlInstrumentSet *self,
                                 FnlWireOutput *blocks,
                                 FnlTime now,
                                 FnlStreamContinuity continuity,
                                 guint64 *position);

/* The game's time before which the instruments have written all that they will. */
FnlTime fnl_instrument_set_get_complete_until (const FnlInstrumentSet *self);

/* The next sentence that an instrument has for the user, or NULL. */
char *fnl_instrument_set_pop_notice (FnlInstrumentSet *self);

/* The monotonic time up to which the instruments have measured: now, or when they were told to
 * stop. Stopping itself may take seconds, which are no part of the trace. */
FnlTime fnl_instrument_set_get_time (const FnlInstrumentSet *self);

/* Ends the measuring, once. What is left comes with the next fnl_instrument_set_produce(). */
void fnl_instrument_set_stop (FnlInstrumentSet *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlInstrumentSet, fnl_instrument_set_free)
