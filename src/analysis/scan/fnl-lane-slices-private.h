/* Cuts the lanes of a query into slices that threads can measure independently. */

#pragma once

#include "fnl-query.h"
#include "totals/fnl-lane-slice.h"

/* An FnlLaneSlice for each lane with spans in @query. Estimates @n_spans unless that is NULL. */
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
