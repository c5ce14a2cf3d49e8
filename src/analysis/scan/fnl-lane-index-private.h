/* An index from frames to the spans of a query's lanes. A lane is "busy" around a frame if a span
 * begins or ends there. Otherwise its open spans are "passing": they cover the frame whole, and are
 * kept summed up by timer, so that a frame does not have to walk thousands of quiet lanes. */

#pragma once

#include "fnl-lane-slices-private.h"
#include "math/fnl-summary-private.h"

/* Consecutive frames. */
typedef struct
{
  guint64 first; /* an index */
  guint64 count;
  FnlRange range;
  FnlRange longest; /* the earliest of the longest frames */
  FnlTally lengths; /* of the frames that are not empty */
} FnlFrameRun;

/* Spans of one timer that each cover all of `frames`. */
typedef struct
{
  const FnlFrameRun *frames;
  FnlTimerId timer; /* canonical */
  guint32 count;
  guint32 n_inclusive; /* those without an ancestor of the same timer */
  guint32 n_exclusive; /* those without a child in the frame */

  /* The earliest of the spans that count as inclusive. */
  FnlTime start;
  const FnlLaneSlice *slice;
  guint32 depth;
} FnlPassingSpans;

typedef void (*FnlPassingFunc) (const FnlPassingSpans *spans, gpointer data);

typedef struct _FnlLaneIndex FnlLaneIndex;

/* Indexes @n_frames from @first_frame on. @slices (FnlLaneSlice), one for each lane, must outlive
 * it. */
FnlLaneIndex *fnl_lane_index_new (const FnlSession *session,
                                  const GArray *slices,
                                  FnlFrameKind kind,
                                  guint64 first_frame,
                                  guint64 n_frames);
void fnl_lane_index_free (FnlLaneIndex *self);

/* The lanes (const FnlLaneSlice *) in which a span begins or ends in or near the frame at
 * @index. */
const GPtrArray *fnl_lane_index_get_busy (const FnlLaneIndex *self, guint64 index);

/* Calls @func for the passing spans of the frame at @index. A timer may come several times. */
void fnl_lane_index_foreach_passing (const FnlLaneIndex *self,
                                     guint64 index,
                                     FnlPassingFunc func,
                                     gpointer data);

/* All passing spans (FnlPassingSpans). They point into @self. */
GArray *fnl_lane_index_list_passing (const FnlLaneIndex *self);

/* Forgets the passing spans of each timer whose entry in @is_kept is 0. */
void fnl_lane_index_filter_passing (FnlLaneIndex *self, const guint8 *is_kept);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlLaneIndex, fnl_lane_index_free)
