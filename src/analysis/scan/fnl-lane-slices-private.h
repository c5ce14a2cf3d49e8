/* Cuts the lanes of a query into slices that threads can measure independently. */

#pragma once

#include "fnl-query.h"

/* The spans of one lane that, once clipped to `range`, start within `starts`. */
typedef struct
{
  guint64 frame; /* the frame's index in per-frame modes; first, for fnl_array_count_before() */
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

/* One slice (FnlLaneSlice) for each lane that has spans in the query. Sets @n_spans to an
 * estimate. */
GArray *fnl_lane_slices_list_lanes (const FnlSession *session,
                                    const FnlQuery *query,
                                    guint64 *n_spans);

/* Splits the slices @lanes into slices with about equal numbers of spans, sorted by start. */
GArray *fnl_lane_slices_split (const GArray *lanes);

/* Slices of the GPU spans that the frames from @first up to @end submitted, sorted by frame. The
 * spans are not clipped to the query's range. */
GArray *fnl_lane_slices_list_gpu_frames (const FnlSession *session,
                                         const FnlQuery *query,
                                         guint64 first,
                                         guint64 end,
                                         guint64 *n_spans);
