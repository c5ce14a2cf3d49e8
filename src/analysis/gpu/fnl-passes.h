/* The GPU passes of some frames, merged by their path, with their times and pipeline statistics. */

#pragma once

#include "fnl-query.h"
#include "fnl-table.h"

G_BEGIN_DECLS

/* Times are in nanoseconds per frame, a frame without the pass counting as 0. */
typedef struct
{
  const char *name;
  FnlTimerId timer; /* FNL_ID_NONE for a listed pass */
  guint parent;     /* comes before it; or FNL_TABLE_NO_ROW */
  guint64 identity; /* follows from the path */
  gboolean is_parent;
  gboolean is_root;

  double calls;
  double time; /* the mean; NAN when the source has none */
  double median;
  double p95;
  FnlSpanRef longest;

  /* Means over the frames that have statistics, the passes within it included. */
  FnlPipelineStatistics statistics;
  double measured_time;
} FnlPass;

/* One span of the last frame. */
typedef struct
{
  FnlRange extent;
  FnlSpanRef span;
  guint pass;
  guint row; /* the first one where it fits */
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

/* Of the whole frames in @range, or else of the frame that it starts in. In a trace without frames,
 * the range is the one frame. */
FnlPasses *fnl_passes_new (FnlSession *session,
                           FnlRange range,
                           GCancellable *cancellable,
                           GError **error);

/* Of the newest frame whose passes are all in. Times move a fifth of the way from those of
 * @previous, which may be NULL, and its passes stay listed when they do not run. */
FnlPasses *fnl_passes_new_latest (FnlSession *session, FnlPasses *previous);

FnlPasses *fnl_passes_ref (FnlPasses *self);
void fnl_passes_unref (FnlPasses *self);

static inline const FnlPass *
fnl_passes_get (const FnlPasses *self, guint index)
{
  return &g_array_index (self->passes, FnlPass, index);
}

/* "Scene / Shadows / Cascade 0". A very long one loses its start. */
char *fnl_passes_dup_path (const FnlPasses *self, guint index);

gboolean fnl_session_has_passes (const FnlSession *session);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlPasses, fnl_passes_unref)

G_END_DECLS
