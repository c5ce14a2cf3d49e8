/* The walk that finds a frame's critical path, backwards in time. */

#pragma once

#include "fnl-account-private.h"
#include "fnl-id-map.h"
#include "scan/fnl-innermost-spans-private.h"

#define FNL_NO_SPAN_NAME NC_ ("placeholder", "No span")

typedef struct
{
  const FnlAccountant *accountant;
  const FnlSession *session;
  guint64 frame;
  FnlCadence cadence;
  FnlFramePath *path; /* not owned */

  FnlTrackId track; /* the track that the walk is on */
  FnlTime time;
  gboolean is_guess; /* a guess, and not a link, led to `track` */
  FnlMoment link;    /* where the last link from a wait led */

  /* The walk goes no further back than `home.time` before it returns to `home.track`. That is the
   * start of the frame and its thread, except during a detour. */
  FnlMoment home;
  GArray *earlier_homes; /* FnlMoment */

  /* Set after following a fence: its signal, and the next latest thing that the waiter waited for.
   * The walk goes on from `runner_up` if the signalling thread shows no work. */
  gboolean is_after_signal;
  FnlFenceMarker signal;
  FnlMoment runner_up;

  /* private */
  GArray *views;
  FnlIdMap view_indices;
} FnlPathWalk;

/* Walks the game frame at @index. The caller owns `path`. */
void fnl_walk_frame (FnlPathWalk *walk, const FnlAccountant *accountant, guint64 index);
void fnl_walk_clear (FnlPathWalk *walk);

/* What @track has within the frame, sorted by start: FnlSegment, and FnlTaskRun. */
const GArray *fnl_walk_get_segments (FnlPathWalk *walk, FnlTrackId track);
const GArray *fnl_walk_get_task_runs (FnlPathWalk *walk, FnlTrackId track);

/* Goes back to @time on the current track, and adds that time to the path as one step. Does nothing
 * if the walk is there already. */
void fnl_walk_step (FnlPathWalk *walk,
                    FnlTime time,
                    FnlTimeUse use,
                    const char *name,
                    FnlItem evidence);

/* Moves the walk to @track, unless the session has no such track. */
void fnl_walk_move (FnlPathWalk *walk, FnlTrackId track);
void fnl_walk_follow_signal (FnlPathWalk *walk, const FnlFenceMarker *signal, FnlMoment runner_up);

/* Makes the walk return to the track that it is on when it has gone back to @time. */
void fnl_walk_begin_detour (FnlPathWalk *walk, FnlTime time);

const char *fnl_walk_get_segment_name (const FnlPathWalk *walk, const FnlSegment *segment);
FnlItem fnl_walk_get_segment_evidence (const FnlPathWalk *walk, const FnlSegment *segment);

/* Each takes the walk a little further back on the current thread or queue, or to another track. */
void fnl_walk_thread (FnlPathWalk *walk);
void fnl_walk_queue (FnlPathWalk *walk);

/* Takes the walk back through @segment, in which the current thread did no work, as far as @limit
 * or on to what ended the wait. */
void fnl_walk_wait (FnlPathWalk *walk,
                    const FnlSegment *segment,
                    FnlTime limit,
                    gboolean is_in_task);

/* Whether the walk can go on to @moment on another track. */
gboolean fnl_walk_can_reach (const FnlPathWalk *walk, FnlMoment moment);

/* Guesses what ended the part @wait of @segment, which no link explains. Returns the end of the
 * work that it most likely waited for, or FNL_MOMENT_NONE. */
FnlMoment fnl_walk_guess_release (FnlPathWalk *walk, const FnlSegment *segment, FnlRange wait);

/* Whether @segment is in a span whose name passes @names. */
gboolean fnl_walk_segment_is_named (const FnlPathWalk *walk,
                                    const FnlSegment *segment,
                                    const FnlWordPattern *names);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (FnlPathWalk, fnl_walk_clear)
