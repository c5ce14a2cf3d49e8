/* Cuts the lanes of a query into pieces that can be measured on their own. */

#pragma once

#include "fnl-query.h"

G_BEGIN_DECLS

/* The spans of one lane that, once cut to `range`, start within `starts`. */
typedef struct
{
  guint64 frame; /* its index, in the per-frame modes; first, for fnl_array_count_before() */
  const FnlTrack *track;
  guint lane;
  FnlRange range;
  FnlRange starts;
} FnlLaneSlice;

static inline gboolean
fnl_lane_slice_has_span (const FnlLaneSlice *self, const FnlSpan *span)
{
  return fnl_span_is_in_range (span, self->range)
         && MAX (span->start, self->range.start) >= self->starts.start;
}

static inline FnlTime
fnl_span_get_length_in (const FnlSpan *span, FnlRange range)
{
  return fnl_range_length (fnl_range_intersect ((FnlRange){ span->start, span->end }, range));
}

/* One piece (FnlLaneSlice) for each lane that has spans in the range. @n_spans is about how many.
 */
GArray *fnl_lane_slices_list_lanes (const FnlSession *session,
                                    const FnlQuery *query,
                                    guint64 *n_spans);

/* @lanes in pieces of about equal work. */
GArray *fnl_lane_slices_split (const GArray *lanes);

/* The uncut GPU spans that the frames from @first up to @end submitted, ordered by frame. */
GArray *fnl_lane_slices_list_gpu_frames (const FnlSession *session,
                                         const FnlQuery *query,
                                         guint64 first,
                                         guint64 end,
                                         guint64 *n_spans);

G_END_DECLS
