/* An instrument measures a game from outside, and adds .fnl blocks to its recording. What it adds
 * is shown, spooled, trimmed and saved with the game's own data, under any protocol. */

#pragma once

#include <gio/gio.h>

#include "fnl-time.h"
#include "fnl-wire-writer.h"

#define FNL_N_INSTRUMENT_IDS (1U << 24)

typedef struct
{
  /* Where to write .fnl blocks of names, scopes and events; valid until produce() returns. If the
   * game's stream is not .fnl, nothing marks them complete up to a time, so async spans and GPU
   * passes in them appear only when the recording ends. */
  FnlWireOutput blocks;

  /* The first of the FNL_N_INSTRUMENT_IDS ids that the instrument may give to its threads, sites
   * and counters. */
  guint32 first_id;

  FnlTime now;          /* the latest time in the session, on the game's clock */
  FnlTime clock_offset; /* added to CLOCK_MONOTONIC, it gives the game's clock */
  GPid game;            /* the game's process; the launched one until that is known */

  /* If set, the instrument must write the names that it uses again, since the stream is new or a
   * flight recorder may drop its earlier blocks. */
  gboolean is_fresh;

  /* The instrument must hold back or discard events after this time; FNL_TIME_LIMIT for none. */
  FnlTime wanted_until;

  /* produce() may set `complete_until` and `notice`. */
  FnlTime complete_until; /* the instrument's data is complete only up to this time */
  char *notice;           /* a translated sentence for the user, which the caller frees */
} FnlInstrumentOutput;

typedef struct _FnlInstrument FnlInstrument;

/* The base struct that each instrument embeds as its first member. The functions are listed in the
 * order of their calls, which never overlap but may come from different threads. Only produce() and
 * free() are required. */
struct _FnlInstrument
{
  /* Called before a program is launched, for instance to set its environment. Not on attaching. */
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
