/* The GPU passes of some frames, with their times and pipeline statistics. Spans with the same name
 * and the same parents are merged into one pass. */

#pragma once

#include "fnl-query.h"
#include "fnl-table.h"

/* A pass, merged over frames. Times are in nanoseconds per frame, and a frame that lacks the pass
 * counts as 0. */
typedef struct
{
  const char *name;
  FnlTimerId timer; /* FNL_ID_NONE if the trace only lists its passes, without spans */
  guint parent;     /* the parent's index, which is lower than this pass's; or FNL_TABLE_NO_ROW */
  guint64 identity; /* a hash of the timers of the pass and its ancestors */
  gboolean is_parent;
  gboolean is_root;

  double calls;
  double time; /* the mean time; NAN if the trace has no times for passes */
  double median;
  double p95;
  FnlSpanRef longest;

  /* Means over the frames that have pipeline statistics, including the passes nested in this
   * one. */
  FnlPipelineStatistics statistics;
  double measured_time;
} FnlPass;

/* One GPU span of the last frame, as a box in the chart of that frame. */
typedef struct
{
  FnlRange extent;
  FnlSpanRef span;
  guint pass;
  guint row; /* the box's row in the chart, chosen so that boxes do not overlap */
} FnlPassBox;

typedef struct
{
  FnlSession *session;
  GArray *passes; /* FnlPass */
  FnlPass total;  /* the whole frame, timed from its first pass's start to its last pass's end */
  guint64 n_frames;
  gboolean is_listed; /* the trace has only a flat list of passes, with no start times */
  gboolean has_times;
  gboolean has_statistics;

  /* These members describe the last frame that has passes. */
  gint64 frame_number; /* FNL_FRAME_NONE in a trace without frames */
  FnlRange frame_extent;
  GArray *boxes; /* FnlPassBox, sorted by start */
  guint n_box_rows;
} FnlPasses;

/* Merges the passes of the whole frames in @range or, if there are none, of the frame at its
 * middle. If @range is one game frame, the rendering frame with the same number is used. In a trace
 * without frames, the range counts as one frame. */
FnlPasses *fnl_passes_new (FnlSession *session,
                           FnlRange range,
                           GCancellable *cancellable,
                           GError **error);

/* The passes of the newest complete frame, for a live view. If @previous is not NULL, times are
 * smoothed with its times, and its passes stay in the result even if they no longer run. */
FnlPasses *fnl_passes_new_latest (FnlSession *session, FnlPasses *previous);

FnlPasses *fnl_passes_ref (FnlPasses *self);
void fnl_passes_unref (FnlPasses *self);

static inline const FnlPass *
fnl_passes_get (const FnlPasses *self, guint index)
{
  return &g_array_index (self->passes, FnlPass, index);
}

/* The path of a pass, such as "Scene / Shadows / Cascade 0". A very long path starts with "…". */
char *fnl_passes_dup_path (const FnlPasses *self, guint index);

gboolean fnl_session_has_passes (const FnlSession *session);

/* Whether any GPU span may have pipeline statistics. A trace that is incomplete, or has too many
 * passes to check, gives TRUE. */
gboolean fnl_session_may_have_statistics (const FnlSession *session);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlPasses, fnl_passes_unref)
