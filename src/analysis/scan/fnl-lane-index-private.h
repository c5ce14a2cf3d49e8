/* An index from frames to what the lanes of a query have in them. A lane in which nothing begins or
 * ends for many frames is not listed for those. Its open spans are added up with those of other
 * such lanes, so that a frame costs no more for the thousands of spans that only pass through. */

#pragma once

#include "fnl-lane-slices-private.h"
#include "math/fnl-summary-private.h"

G_BEGIN_DECLS

/* Consecutive frames. */
typedef struct
{
  guint64 first; /* an index */
  guint64 count;
  FnlRange range;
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

  /* The first of those that count as inclusive. */
  FnlTime start;
  const FnlLaneSlice *slice;
  guint32 depth;
} FnlPassingSpans;

typedef void (*FnlPassingFunc) (const FnlPassingSpans *spans, gpointer data);

typedef struct _FnlLaneIndex FnlLaneIndex;

/* For @n_frames from the index @first_frame on. @slices (FnlLaneSlice) must outlast the result. */
FnlLaneIndex *fnl_lane_index_new (const FnlSession *session,
                                  const GArray *slices,
                                  FnlFrameKind kind,
                                  guint64 first_frame,
                                  guint64 n_frames);
void fnl_lane_index_free (FnlLaneIndex *self);

/* The pieces (const FnlLaneSlice *) in which a span begins or ends in or near the frame at @index.
 */
const GPtrArray *fnl_lane_index_get_busy (const FnlLaneIndex *self, guint64 index);

/* What all other pieces have in that frame. A timer may come several times. */
void fnl_lane_index_foreach_passing (const FnlLaneIndex *self,
                                     guint64 index,
                                     FnlPassingFunc func,
                                     gpointer data);

/* All passing spans (FnlPassingSpans). They point into @self. */
GArray *fnl_lane_index_list_passing (const FnlLaneIndex *self);

/* Forgets the passing spans of each timer whose entry in @is_kept is 0. */
void fnl_lane_index_filter_passing (FnlLaneIndex *self, const guint8 *is_kept);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlLaneIndex, fnl_lane_index_free)

G_END_DECLS
