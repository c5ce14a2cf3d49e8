/* The walk that finds a frame's critical path, backwards in time. */

#pragma once

#include "fnl-account-private.h"
#include "fnl-id-map.h"
#include "scan/fnl-innermost-spans-private.h"

G_BEGIN_DECLS

#define FNL_NO_SPAN_NAME NC_ ("placeholder", "No span")

typedef struct
{
  const FnlAccountant *accountant;
  const FnlSession *session;
  guint64 frame;
  FnlCadence cadence;
  FnlFramePath *path; /* not owned */

  FnlTrackId track; /* where the walk is */
  FnlTime time;
  gboolean is_guess; /* no link brought it to that track */
  FnlMoment link;    /* where the last link from a wait led */

  /* The walk goes no further back than `home.time` before it returns to `home.track`. That is the
   * start of the frame and its thread, except during a detour. */
  FnlMoment home;
  GArray *earlier_homes; /* FnlMoment */

  /* After following a fence: its signal, and what else the waiter had waited for last. The walk
   * goes on from there if it loses the trail. */
  const FnlFenceMarker *signal;
  FnlMoment runner_up;

  /* private */
  GArray *views;
  FnlIdMap view_places;
} FnlPathWalk;

/* Walks the game frame at @index. The caller owns `path`. */
void fnl_walk_frame (FnlPathWalk *walk, const FnlAccountant *accountant, guint64 index);
void fnl_walk_clear (FnlPathWalk *walk);

/* What @track has within the frame: FnlSegment, and FnlTaskRun by start. */
const GArray *fnl_walk_get_segments (FnlPathWalk *walk, FnlTrackId track);
const GArray *fnl_walk_get_task_runs (FnlPathWalk *walk, FnlTrackId track);

/* Goes back to @time on the same track. Nothing happens if the walk is there already. */
void fnl_walk_step (FnlPathWalk *walk,
                    FnlTime time,
                    FnlTimeUse use,
                    const char *name,
                    FnlItem evidence);

/* A track that is not there changes nothing. */
void fnl_walk_move (FnlPathWalk *walk, FnlTrackId track);
void fnl_walk_follow_signal (FnlPathWalk *walk, const FnlFenceMarker *signal, FnlMoment runner_up);

/* Makes the walk return to the track that it is on when it has gone back to @time. */
void fnl_walk_begin_detour (FnlPathWalk *walk, FnlTime time);

const char *fnl_walk_get_segment_name (const FnlPathWalk *walk, const FnlSegment *segment);
FnlItem fnl_walk_get_segment_evidence (const FnlPathWalk *walk, const FnlSegment *segment);

/* These two take the walk a little further back, or to another track. */
void fnl_walk_thread (FnlPathWalk *walk);
void fnl_walk_queue (FnlPathWalk *walk);

/* The same on a thread, from within @segment, which is no work, and no further than @limit. */
void fnl_walk_wait (FnlPathWalk *walk,
                    const FnlSegment *segment,
                    FnlTime limit,
                    gboolean is_in_task);

/* The finish that let @task complete: its own, or that of a task within it. */
FnlMoment fnl_tasks_find_last_finish (const FnlTasks *tasks, FnlTaskIndex task);

/* Whether the walk can go on to @moment on another track. */
gboolean fnl_walk_can_reach (const FnlPathWalk *walk, FnlMoment moment);

/* For the part @wait of @segment, which no link explains: where the work ended that it waited for
 * by all signs, or FNL_MOMENT_NONE. */
FnlMoment fnl_walk_guess_release (FnlPathWalk *walk, const FnlSegment *segment, FnlRange wait);

/* How long after its cause @wait may end. */
FnlTime fnl_wait_get_latency (FnlRange wait);

/* Whether @segment is in a span whose name passes @names. */
gboolean fnl_walk_segment_is_named (const FnlPathWalk *walk,
                                    const FnlSegment *segment,
                                    const FnlWordPattern *names);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (FnlPathWalk, fnl_walk_clear)

G_END_DECLS
