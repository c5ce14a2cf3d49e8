#include "config.h"

#include "fnl-lane-slices-private.h"

#include "fnl-basics.h"
#include "gpu/fnl-gpu-frames.h"

#define SPANS_PER_SLICE 65536

GArray *
fnl_lane_slices_list_lanes (const FnlSession *session, const FnlQuery *query, guint64 *n_spans)
{
  GArray *slices = g_array_new (FALSE, FALSE, sizeof (FnlLaneSlice));
  guint n_tracks = query->tracks != NULL ? query->tracks->len : session->n_tracks;
  guint64 total = 0;

  for (guint i = 0; i < n_tracks && query->range.start < query->range.end; i++)
    {
      FnlTrackId id = query->tracks != NULL ? g_array_index (query->tracks, FnlTrackId, i) : i;

      if (id >= session->n_tracks || session->tracks[id]->kind == FNL_TRACK_CORE)
        continue;

      for (guint lane = 0; lane < session->tracks[id]->n_lanes; lane++)
        {
          FnlLaneSlice slice = { 0, session->tracks[id], lane, query->range, query->range };
          guint64 count = fnl_lane_slice_count_spans (&slice);

          if (count > 0)
            g_array_append_val (slices, slice);

          total += count;
        }
    }

  if (n_spans != NULL)
    *n_spans = total;

  return slices;
}

FNL_DEFINE_ASCENDING (compare_starts, FnlLaneSlice, starts.start)

GArray *
fnl_lane_slices_split (const GArray *lanes)
{
  GArray *slices = g_array_new (FALSE, FALSE, sizeof (FnlLaneSlice));

  for (guint i = 0; i < lanes->len; i++)
    fnl_lane_slice_split (g_array_index (lanes, FnlLaneSlice, i), SPANS_PER_SLICE, slices);

  /* A cached trace stores its chunks in about this order, so sorting makes its reads sequential. */
  g_array_sort (slices, compare_starts);

  return slices;
}

/* Adds a slice for each run of outermost passes that one frame from @first up to @end submitted. */
static void
split_by_frame (FnlLaneSlice slice,
                const FnlGpuFrames *frames,
                guint64 first,
                guint64 end,
                GArray *slices)
{
  const FnlRow *roots = &slice.track->lanes[slice.lane].rows[0];
  FnlRowCursor cursor;
  gboolean has_more = TRUE;

  slice.frame = FNL_NO_FRAME;
  fnl_row_cursor_init (&cursor, roots, roots->first);

  while (has_more)
    {
      FnlSpanRef ref = { slice.track->id, slice.lane, 0, cursor.index };
      FnlSpan span = { .start = FNL_TIME_LIMIT };
      guint64 frame = FNL_NO_FRAME;

      has_more = fnl_row_cursor_next (&cursor, &span);

      if (has_more)
        frame = fnl_gpu_frames_find_for_span (frames, ref, span.start);

      if (frame == slice.frame)
        continue;

      slice.starts.end = span.start;

      if (slice.frame >= first && slice.frame < end && slice.starts.start < slice.starts.end)
        g_array_append_val (slices, slice);

      slice.starts.start = span.start;
      slice.frame = frame;
    }
}

FNL_DEFINE_ASCENDING (compare_frames, FnlLaneSlice, frame)

GArray *
fnl_lane_slices_list_gpu_frames (const FnlSession *session,
                                 const FnlQuery *query,
                                 guint64 first,
                                 guint64 end,
                                 guint64 *n_spans)
{
  FnlQuery uncut = { FNL_RANGE_ALL, query->tracks };
  g_autoptr (GArray) lanes = fnl_lane_slices_list_lanes (session, &uncut, NULL);
  GArray *slices = g_array_new (FALSE, FALSE, sizeof (FnlLaneSlice));
  g_auto (FnlGpuFrames) frames = { 0 };

  fnl_gpu_frames_init (&frames, session);
  *n_spans = 0;

  FNL_ARRAY_FOREACH (const FnlLaneSlice, lane, lanes)
    if (lane->track->kind == FNL_TRACK_GPU_QUEUE)
      {
        split_by_frame (*lane, &frames, first, end, slices);
        *n_spans += fnl_lane_slice_count_spans (lane);
      }

  g_array_sort (slices, compare_frames);

  return slices;
}
