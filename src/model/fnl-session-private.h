/* What only the model may do to a session or a track: make one, and change a copy before it is
 * handed out. */

#pragma once

#include "fnl-session.h"

/* An empty session with a new lineage. */
FnlSession *fnl_session_new (void);

/* A copy that shares the data of @source, and may be changed until it is handed out. */
FnlSession *fnl_session_copy (const FnlSession *source);

/* A zeroed track, for a track writer or the archive to fill. */
FnlTrack *fnl_track_new (void);

/* A frame that has begun, and whose end is not known. */
typedef struct
{
  FnlRange range; /* the time in which the frame is known to be open; empty for no frame */
  gint64 number;  /* or FNL_FRAME_NONE */

  /* If set, the game may have left its loop instead of hanging. The frame then counts only if
   * `thread`, which may be FNL_ID_NONE, is stuck in a span. */
  gboolean is_presumed;
  FnlTrackId thread;
} FnlOpenFrame;

/* Appends @open to the frames if it is already longer than a hitch, and returns whether it is. */
gboolean fnl_session_add_unfinished_frame (FnlSession *self,
                                           FnlFrameKind kind,
                                           const FnlOpenFrame *open);

/* Spans count as back to back if they fill this share of the time from each start to the next. */
#define FNL_BACK_TO_BACK_SHARE 0.9

/* The name of the only outermost span that repeats back to back at a game's rate, or NULL. */
const char *fnl_session_find_main_loop (const FnlSession *self);

/* Makes game frames from the spans named "Frame", if they are all on one thread. */
gboolean fnl_session_use_spans_named_frame (FnlSession *self);

/* Makes game frames from the main loop, if there is one, and returns its name or NULL. */
const char *fnl_session_use_main_loop (FnlSession *self);

/* The code of the note that says that the frames were taken from a main loop. */
#define FNL_LOOP_NOTE "frames-from-loop"
