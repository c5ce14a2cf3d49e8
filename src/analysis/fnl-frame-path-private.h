/* The walk that finds a frame's critical path, backwards in time. */

#pragma once

#include "fnl-frame-path.h"
#include "fnl-segments-private.h"
#include "fnl-waits.h"

G_BEGIN_DECLS

/* What one track has within the path's range. */
typedef struct
{
  GArray *segments;      /* FnlSegment */
  GArray *batches;       /* FnlGpuWork, of a queue */
  GArray *tasks;         /* FnlTaskRun, by start */
  GPtrArray *task_waits; /* FnlTaskWait */
} FnlTrackView;

typedef struct
{
  const FnlSession *session;
  const FnlWaits *waits;
  FnlFramePath *path;
  FnlTrackView *views; /* by track, filled on first use */

  FnlTrackId track; /* where the walk is */
  FnlTime time;

  /* After following a fence: its signal, and what else the waiter had waited for last. The walk
   * goes on from there if it loses the trail. */
  const FnlFenceMarker *signal;
  FnlMoment runner_up;
} FnlPathWalk;

const FnlTrackView *fnl_walk_get_view (FnlPathWalk *walk);

/* Goes back to @time on the same track. Nothing happens if the walk is there already. */
void fnl_walk_step (FnlPathWalk *walk,
                    FnlTime time,
                    FnlPathState state,
                    const char *name,
                    FnlEvidence evidence);

/* A track that is not there changes nothing. */
void fnl_walk_move (FnlPathWalk *walk, FnlTrackId track);
void fnl_walk_follow_signal (FnlPathWalk *walk, const FnlFenceMarker *signal, FnlMoment runner_up);

const char *fnl_walk_get_segment_name (const FnlPathWalk *walk, const FnlSegment *segment);
FnlEvidence fnl_walk_get_segment_evidence (const FnlPathWalk *walk, const FnlSegment *segment);

/* These two take the walk a little further back, or to another track. */
void fnl_walk_thread (FnlPathWalk *walk);
void fnl_walk_queue (FnlPathWalk *walk);

G_END_DECLS
