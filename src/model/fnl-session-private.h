/* Calls that are private to the model: making sessions and tracks, and changing a copy of a session
 * before it is published. */

#pragma once

#include "fnl-session.h"

/* An empty session, with a `lineage` id that no other session has. */
FnlSession *fnl_session_new (void);

/* A copy that shares the data of @source. It may be changed until it is published. */
FnlSession *fnl_session_copy (const FnlSession *source);

/* A zeroed track, to be filled by an FnlTrackWriter or restored from the cache. */
FnlTrack *fnl_track_new (void);

/* A frame that has begun, and whose end is not known. */
typedef struct
{
  FnlRange range; /* the time during which the frame is known to be open; empty if none is open */
  gint64 number;  /* or FNL_FRAME_NONE */

  /* If set, the game may have left its main loop instead of hanging. The frame then counts as a
   * hang only if `thread` is stuck in a span. A `thread` of FNL_ID_NONE is guessed. */
  gboolean is_presumed;
  FnlTrackId thread;
} FnlOpenFrame;

/* Appends @open to the frames if it is already longer than a hitch, and returns whether it is. */
gboolean fnl_session_add_unfinished_frame (FnlSession *self,
                                           FnlFrameKind kind,
                                           const FnlOpenFrame *open);

/* Repeated spans count as back to back if they fill at least this share of the time between their
 * starts. */
#define FNL_BACK_TO_BACK_SHARE 0.9

/* The name of the main loop's span: an outer span that repeats back to back at a plausible frame
 * rate. Returns NULL if there is none, or no clear winner among several. */
const char *fnl_session_find_main_loop (const FnlSession *self);

/* Makes game frames from the spans named "Frame", if they are all on one thread. */
gboolean fnl_session_use_spans_named_frame (FnlSession *self);

/* Makes game frames from the main loop, if there is one, and returns its name or NULL. */
const char *fnl_session_use_main_loop (FnlSession *self);

/* The problem code of the note which says that the frames were taken from a main loop. */
#define FNL_LOOP_NOTE "frames-from-loop"
