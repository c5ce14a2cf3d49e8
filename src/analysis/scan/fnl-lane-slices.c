#include "config.h"

#include "fnl-lane-slices-private.h"

#include "fnl-basics.h"
#include "gpu/fnl-gpu-frames.h"

#define SPANS_PER_SLICE 65536

/* Counts the spans of @row that touch @range, and sets @first to the index of the first. */
static guint64
count_in_row (const FnlRow *row, FnlRange range, guint64 *first)
{
  guint64 end = fnl_row_search_start (row, range.end);

  *first = fnl_row_search (row, range.start);

  return end - MIN (*first, end);
}

static guint64
count_in_slice (const FnlLaneSlice *slice)
{
  const FnlLane *lane = &slice->track->lanes[slice->lane];
  guint64 count = 0;
  guint64 first;

  for (guint depth = 0; depth < lane->n_rows; depth++)
    count += count_in_row (&lane->rows[depth], slice->starts, &first);

  return count;
}

GArray *
fnl_lane_slices_list_lanes (const FnlSession *session, const FnlQuery *query, guint64 *n_spans)
{
  GArray *slices = g_array_new (FALSE, FALSE, sizeof (FnlLaneSlice));
  guint n_tracks = query->tracks != NULL ? query->tracks->len : session->n_tracks;

  *n_spans = 0;

  for (guint i = 0; i < n_tracks && query->range.start < query->range.end; i++)
    {
      FnlTrackId id = query->tracks != NULL ? g_array_index (query->tracks, FnlTrackId, i) : i;

      if (id >= session->n_tracks || session->tracks[id]->kind == FNL_TRACK_CORE)
        continue;

      for (guint lane = 0; lane < session->tracks[id]->n_lanes; lane++)
        {
          FnlLaneSlice slice = { 0, session->tracks[id], lane, query->range, query->range };
          guint64 count = count_in_slice (&slice);

          if (count > 0)
            g_array_append_val (slices, slice);

          *n_spans += count;
        }
    }

  return slices;
}

/* Splits @slice at even steps through the row of its lane that has the most spans. */
static void
split_lane (FnlLaneSlice slice, GArray *slices)
{
  const FnlLane *lane = &slice.track->lanes[slice.lane];
  guint64 n_slices = count_in_slice (&slice) / SPANS_PER_SLICE + 1;
  const FnlRow *fullest = NULL;
  guint64 fullest_first = 0;
  guint64 fullest_count = 0;

  for (guint depth = 0; depth < lane->n_rows; depth++)
    {
      guint64 first;
      guint64 count = count_in_row (&lane->rows[depth], slice.range, &first);

      if (count > fullest_count)
        {
          fullest = &lane->rows[depth];
          fullest_first = first;
          fullest_count = count;
        }
    }

  for (guint64 i = 1; i < n_slices; i++)
    {
      FnlTime cut = fnl_row_get_start_near (fullest, fullest_first + fullest_count / n_slices * i);

      if (cut <= slice.starts.start)
        continue;

      slice.starts.end = cut;
      g_array_append_val (slices, slice);
      slice.starts.start = cut;
    }

  slice.starts.end = slice.range.end;
  g_array_append_val (slices, slice);
}

FNL_DEFINE_ASCENDING (compare_starts, FnlLaneSlice, starts.start)

GArray *
fnl_lane_slices_split (const GArray *lanes)
{
  GArray *slices = g_array_new (FALSE, FALSE, sizeof (FnlLaneSlice));

  for (guint i = 0; i < lanes->len; i++)
    split_lane (g_array_index (lanes, FnlLaneSlice, i), slices);

  /* A cached trace stores its chunks in about this order, so its file is read from front to
   * back. */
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
  g_autoptr (GArray) lanes = fnl_lane_slices_list_lanes (session, &uncut, n_spans);
  GArray *slices = g_array_new (FALSE, FALSE, sizeof (FnlLaneSlice));
  g_auto (FnlGpuFrames) frames = { 0 };

  fnl_gpu_frames_init (&frames, session);
  *n_spans = 0;

  FNL_ARRAY_FOREACH (const FnlLaneSlice, lane, lanes)
    if (lane->track->kind == FNL_TRACK_GPU_QUEUE)
      {
        split_by_frame (*lane, &frames, first, end, slices);
        *n_spans += count_in_slice (lane);
      }

  g_array_sort (slices, compare_frames);

  return slices;
}
