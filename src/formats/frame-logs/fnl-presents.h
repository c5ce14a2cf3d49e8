/* The presents of one swap chain, as PresentMon measures them, and how they become the frames of a
 * session. The readers of PresentMon's CSV and of CapFrameX's JSON share this. */

#pragma once

#include "fnl-reader.h"

/* A row of the log. Times are in milliseconds. */
typedef struct
{
  double interval;       /* the time since the previous present */
  double clock;          /* the present's timestamp, in any unit; or NAN */
  gboolean is_generated; /* set from the "FrameType" column, or inferred by fnl_presents_write() */

  /* The fields below are set by fnl_presents_write(). */
  gboolean shares_present; /* a generated frame that came with another row's present */
  double display_time;     /* NAN for a frame that was not shown */
  double multiplier;       /* displayed frames for each rendered one, if the log states it */
} FnlPresent;

typedef struct
{
  guint row;
  char *text;
} FnlPresentEvent;

/* A column of numbers. */
typedef struct
{
  const char *name;
  FnlUnit unit;
  GArray *values; /* double, by row; rows past its end have no value */
} FnlPresentSeries;

typedef struct
{
  GArray *series; /* FnlPresentSeries */
  GArray *rows;   /* FnlPresent */
  GArray *events; /* FnlPresentEvent, sorted by row */
  char *mode;     /* the latest present mode, or NULL */
} FnlPresents;

void fnl_presents_init (FnlPresents *self);
void fnl_presents_clear (FnlPresents *self);

/* Adds a series, which is valid until the next is added. @name is not copied. */
FnlPresentSeries *fnl_presents_add_series (FnlPresents *self, const char *name, FnlUnit unit);

/* Both apply to the row that is added next. A change of the present mode adds an event. */
void fnl_presents_add_event (FnlPresents *self, const char *text);
void fnl_presents_set_mode (FnlPresents *self, const char *mode);

/* Adds the rows to the session as frames, timed as @frame_time says, with their series and events.
 * If the log has generated frames, the game's own are also added as rendering frames. Fails when
 * displayed frames are asked for and the log has no display times. */
gboolean fnl_presents_write (FnlPresents *self,
                             FnlFrameTime frame_time,
                             FnlBuilder *builder,
                             GError **error);

/* The usual spelling of @heading if it is a column of numbers that PresentMon writes, else NULL. */
const char *fnl_presents_find_column (const char *heading, FnlUnit *unit);

/* Whether @heading names a column of timestamps. */
gboolean fnl_presents_is_clock (const char *heading);

/* Whether the text of a "FrameType" cell names a frame generator. */
gboolean fnl_presents_is_generator (const char *frame_type, gsize length);

/* Sets `is_generated` and `shares_present` of the @rows, and returns how many are generated. It
 * goes by the first kind of evidence that the log has:
 *
 * 1. frame types, or rows that repeat a present;
 * 2. a stated multiplier;
 * 3. presents that come in regular bursts while the display changes evenly. */
guint fnl_mark_generated_frames (FnlPresent *rows, guint n_rows);

/* Whether the log starts in the middle of a burst of generated and rendered presents, so that its
 * first rendered frame is incomplete. @rows must have been through fnl_mark_generated_frames(). */
gboolean fnl_presents_start_in_burst (const FnlPresent *rows, guint n_rows);
