/* The walk that finds a frame's critical path, backwards in time. */

#pragma once

#include <glib/gi18n-lib.h>

#include "fnl-account-private.h"
#include "fnl-id-map.h"

#define FNL_NO_SPAN_NAME NC_ ("placeholder", "No span")

typedef struct
{
  const FnlAccountant *accountant;
  const FnlSession *session;
  guint64 frame;
  FnlCadence cadence;
  FnlFramePath *path; /* not owned */

  FnlTrackId track; /* the track that the backward walk has reached */
  FnlTime time;
  gboolean is_guess; /* the walk reached `track` by a guess, not by a recorded dependency */
  /* When and on which track the wait that the walk last followed was released. */
  FnlMoment link;

  /* When the backward walk reaches `home.time`, it returns to `home.track`. This is the frame's
   * start and thread, except during a temporary detour, such as to the holder of a lock. */
  FnlMoment home;
  /* FnlMoment: a stack of the walk's return points. `home` is pushed when the walk makes a detour
   * to another thread, such as a lock's holder, and popped when it returns. */
  GArray *earlier_homes;

  /* Set when the walk has just followed a fence to its `signal`. If the signalling thread shows no
   * work, the walk goes on from `runner_up`, the waiter's next latest dependency. */
  gboolean is_after_signal;
  FnlFenceMarker signal;
  FnlMoment runner_up;

  /* private */
  GArray *views;
  FnlIdMap view_indices;
} FnlPathWalk;

/* Initialises @walk, and walks the game frame at @index. The caller must free `walk->path`. */
void fnl_walk_frame (FnlPathWalk *walk, const FnlAccountant *accountant, guint64 index);
void fnl_walk_clear (FnlPathWalk *walk);

/* These two give the segments (FnlSegment) and the task runs (FnlTaskRun) of @track within the
 * frame, sorted by start. @walk owns the arrays. */
const GArray *fnl_walk_get_segments (FnlPathWalk *walk, FnlTrackId track);
const GArray *fnl_walk_get_task_runs (FnlPathWalk *walk, FnlTrackId track);

/* Moves @walk back to @time on its current track, and adds the time passed over to the critical
 * path as one step. Does nothing if the walk is there already. */
void fnl_walk_step (FnlPathWalk *walk,
                    FnlTime time,
                    FnlTimeUse use,
                    const char *name,
                    FnlItem evidence);

/* Moves the walk to @track, unless the session has no such track. */
void fnl_walk_move (FnlPathWalk *walk, FnlTrackId track);
void fnl_walk_follow_signal (FnlPathWalk *walk, const FnlFenceMarker *signal, FnlMoment runner_up);

/* Starts a detour: when @walk has gone back as far as @time, it returns to its current track. */
void fnl_walk_begin_detour (FnlPathWalk *walk, FnlTime time);

const char *fnl_walk_get_segment_name (const FnlPathWalk *walk, const FnlSegment *segment);
FnlItem fnl_walk_get_segment_evidence (const FnlPathWalk *walk, const FnlSegment *segment);

/* These two move @walk on from a thread or a GPU queue: back in time, or to another track. */
void fnl_walk_thread (FnlPathWalk *walk);
void fnl_walk_queue (FnlPathWalk *walk);

/* Moves @walk back through @segment, in which the current thread did no work. It goes to the track
 * that ended the wait if one is found, and otherwise back as far as @limit. */
void fnl_walk_wait (FnlPathWalk *walk,
                    const FnlSegment *segment,
                    FnlTime limit,
                    gboolean is_in_task);

/* Whether @walk can jump to @moment: it must be on another track, and not after the walk's time. */
gboolean fnl_walk_can_reach (const FnlPathWalk *walk, FnlMoment moment);

/* Guesses what ended @wait, a part of @segment for which the trace records no cause. Returns the
 * time and track at which the likeliest awaited work ended, or FNL_MOMENT_NONE. */
FnlMoment fnl_walk_guess_release (FnlPathWalk *walk, const FnlSegment *segment, FnlRange wait);

/* Whether @segment is in a span whose name matches @names. */
gboolean fnl_walk_segment_is_named (const FnlPathWalk *walk,
                                    const FnlSegment *segment,
                                    const FnlWordPattern *names);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (FnlPathWalk, fnl_walk_clear)
