/* The GPU passes of some frames, merged by their path, with their times and pipeline statistics. */

#pragma once

#include "fnl-query.h"
#include "fnl-table.h"

/* A pass, merged over frames. Times are in nanoseconds per frame; a frame without it counts as
 * 0. */
typedef struct
{
  const char *name;
  FnlTimerId timer; /* FNL_ID_NONE for a listed pass */
  guint parent;     /* the index of an earlier pass, or FNL_TABLE_NO_ROW */
  guint64 identity; /* a hash of its path */
  gboolean is_parent;
  gboolean is_root;

  double calls;
  double time; /* the mean; NAN when the source has none */
  double median;
  double p95;
  FnlSpanRef longest;

  /* Means over the frames that have statistics. They include the passes nested in this one. */
  FnlPipelineStatistics statistics;
  double measured_time;
} FnlPass;

/* One span of the last frame. */
typedef struct
{
  FnlRange extent;
  FnlSpanRef span;
  guint pass;
  guint row; /* the first row of the picture in which it fits */
} FnlPassBox;

typedef struct
{
  FnlSession *session;
  GArray *passes; /* FnlPass */
  FnlPass total;  /* its time runs from a frame's earliest start to its latest end */
  guint64 n_frames;
  gboolean is_listed; /* the source has no depths or start times */
  gboolean has_times;
  gboolean has_statistics;

  /* The last frame that has passes. */
  gint64 frame_number; /* FNL_FRAME_NONE in a trace without frames */
  FnlRange frame_extent;
  GArray *boxes; /* FnlPassBox, by start */
  guint n_box_rows;
} FnlPasses;

/* The passes of the whole frames in @range, or if there are none, of the frame at its middle. A
 * game frame stands for the rendering frame of its number. In a trace without frames, the range
 * counts as one frame. */
FnlPasses *fnl_passes_new (FnlSession *session,
                           FnlRange range,
                           GCancellable *cancellable,
                           GError **error);

/* The passes of the newest complete frame, for a live view. Times are smoothed against @previous,
 * which may be NULL, and its passes stay listed even when they no longer run. */
FnlPasses *fnl_passes_new_latest (FnlSession *session, FnlPasses *previous);

FnlPasses *fnl_passes_ref (FnlPasses *self);
void fnl_passes_unref (FnlPasses *self);

static inline const FnlPass *
fnl_passes_get (const FnlPasses *self, guint index)
{
  return &g_array_index (self->passes, FnlPass, index);
}

/* The path of a pass, such as "Scene / Shadows / Cascade 0". A very long one loses its start. */
char *fnl_passes_dup_path (const FnlPasses *self, guint index);

gboolean fnl_session_has_passes (const FnlSession *session);

/* Whether any GPU span may have pipeline statistics. A trace that is incomplete, or has too many
 * passes to check, gives TRUE. */
gboolean fnl_session_may_have_statistics (const FnlSession *session);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlPasses, fnl_passes_unref)
