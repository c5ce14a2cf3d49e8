/* A part of a lane that a thread can measure on its own. */

#pragma once

#include "fnl-track.h"

/* The spans of one lane whose start, once the span is clipped to the time range `range`, lies in
 * the time range `starts`. */
typedef struct
{
  /* The frame's index, when measuring per frame. It must be the first member, as the key for
   * fnl_array_count_before(). */
  guint64 frame;
  const FnlTrack *track;
  guint lane;
  FnlRange range;
  FnlRange starts;

  /* If not 0, only this many rows are measured, and exclusive times are then meaningless. */
  guint max_rows;
} FnlLaneSlice;

static inline gboolean
fnl_lane_slice_has_span (const FnlLaneSlice *self, const FnlSpan *span)
{
  return fnl_span_is_in_range (span, self->range)
         && MAX (span->start, self->range.start) >= self->starts.start;
}

/* The number of spans that touch `self->starts`, which may be a few more than the slice has. */
guint64 fnl_lane_slice_count_spans (const FnlLaneSlice *self);

/* Cuts @slice into parts of up to about @n_spans spans, and appends them to @slices in order. */
void fnl_lane_slice_split (FnlLaneSlice slice, guint64 n_spans, GArray *slices);
