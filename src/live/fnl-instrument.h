/* An instrument measures a game from outside, and adds .fnl blocks to its recording. What it adds
 * is shown, spooled, trimmed and saved with the game's own data, under any protocol. */

#pragma once

#include <gio/gio.h>

#include "fnl-time.h"
#include "fnl-wire-writer.h"

#define FNL_N_INSTRUMENT_IDS (1U << 24)

typedef struct
{
  /* Takes blocks of definitions, scopes and events until produce() returns. Beside a stream that is
   * not .fnl there are no watermarks, so async spans and GPU passes appear only at the end. */
  FnlWireOutput blocks;

  /* The instrument's threads, sites and counters have FNL_N_INSTRUMENT_IDS ids from this one on. */
  guint32 first_id;

  FnlTime now;          /* the latest time in the session, on the game's clock */
  FnlTime clock_offset; /* added to CLOCK_MONOTONIC, it gives the game's clock */
  GPid game;            /* the process whose stream this is, or else the one that was started */

  /* What is written now must be readable without the instrument's earlier blocks: the stream is
   * new, or a flight recorder may drop them. */
  gboolean is_fresh;

  /* What happened after this time is to be left for a later call, or out; or FNL_TIME_LIMIT. */
  FnlTime wanted_until;

  /* The instrument may set these two. */
  FnlTime complete_until; /* the instrument's data is complete only up to this time */
  char *notice;           /* a translated sentence for the user, which the caller frees */
} FnlInstrumentOutput;

typedef struct _FnlInstrument FnlInstrument;

/* The first member of an instrument. The functions are in the order of their calls, which never
 * overlap but may come from different threads. Only produce() and free() are required. */
struct _FnlInstrument
{
  /* Called before a program is launched, for instance to set its environment. Not called on
   * attaching. */
  gboolean (*prepare) (FnlInstrument *self, GSubprocessLauncher *launcher, GError **error);

  /* Called once the program is launched, or a local game is attached to. */
  void (*process_started) (FnlInstrument *self, GPid pid);

  /* Before each snapshot: writes what was measured since the last call. Must not block. */
  void (*produce) (FnlInstrument *self, FnlInstrumentOutput *output);

  /* Called when the recording ends, before a launched program is ended. May block. Unless the
   * recording has failed, one more produce() follows. */
  void (*stop) (FnlInstrument *self);

  void (*free) (FnlInstrument *self);

  /* The instrument's data is worth recording even if the program never sends a stream. */
  gboolean stands_alone;
};
