/* An index from frames to the spans of a query's lanes. A lane is "busy" around a frame if a span
 * begins or ends there. Otherwise its open spans are "passing": they cover the whole frame. Passing
 * spans are stored summed up by timer, so that measuring a frame does not have to walk thousands of
 * quiet lanes. */

#pragma once

#include "fnl-lane-slices-private.h"
#include "math/fnl-summary-private.h"

/* A run of consecutive frames, with the statistics of their lengths. */
typedef struct
{
  guint64 first; /* the index of the first frame */
  guint64 count;
  FnlRange range;
  FnlRange longest; /* the longest frame; the earliest in a tie */
  FnlTally lengths; /* the tally of the frame lengths, without empty frames */
} FnlFrameRun;

/* Spans of one timer that each cover all of `frames`. */
typedef struct
{
  const FnlFrameRun *frames;
  FnlTimerId timer; /* a canonical timer id */
  guint32 count;
  guint32 n_inclusive; /* how many of the spans have no ancestor of the same timer */
  guint32 n_exclusive; /* how many of the spans have no child during the frames */

  /* The start, lane and depth of the earliest span that has no ancestor of the same timer. */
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

/* Calls @func for the spans that cover all of the frame at @index, except those of its busy lanes.
 * They come summed up by timer, but a timer may come several times. */
void fnl_lane_index_foreach_passing (const FnlLaneIndex *self,
                                     guint64 index,
                                     FnlPassingFunc func,
                                     gpointer data);

/* Lists all FnlPassingSpans of the index. Their `frames` point into @self. */
GArray *fnl_lane_index_list_passing (const FnlLaneIndex *self);

/* Removes the FnlPassingSpans of each timer whose entry in @is_kept is 0. */
void fnl_lane_index_filter_passing (FnlLaneIndex *self, const guint8 *is_kept);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlLaneIndex, fnl_lane_index_free)
