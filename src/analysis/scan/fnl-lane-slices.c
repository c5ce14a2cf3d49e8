#include "config.h"

#include "fnl-lane-slices-private.h"

#include "gpu/fnl-gpu-frames.h"

#define SPANS_PER_PIECE 65536

/* How many spans of @row touch @range, and the first of them. */
static guint64
count_in_row (const FnlRow *row, FnlRange range, guint64 *first)
{
  guint64 end = fnl_row_search_start (row, range.end);

  *first = fnl_row_search (row, range.start);

  return end - MIN (*first, end);
}

static guint64
count_in_piece (const FnlLaneSlice *piece)
{
  const FnlLane *lane = &piece->track->lanes[piece->lane];
  guint64 count = 0;
  guint64 first;

  for (guint depth = 0; depth < lane->n_rows; depth++)
    count += count_in_row (&lane->rows[depth], piece->slice, &first);

  return count;
}

GArray *
fnl_lane_slices_list_lanes (const FnlSession *session, const FnlQuery *query, guint64 *n_spans)
{
  GArray *pieces = g_array_new (FALSE, FALSE, sizeof (FnlLaneSlice));
  guint n_tracks = query->tracks != NULL ? query->tracks->len : session->n_tracks;

  *n_spans = 0;

  for (guint i = 0; i < n_tracks && query->range.start < query->range.end; i++)
    {
      FnlTrackId id = query->tracks != NULL ? g_array_index (query->tracks, FnlTrackId, i) : i;

      if (id >= session->n_tracks || session->tracks[id]->kind == FNL_TRACK_CORE)
        continue;

      for (guint lane = 0; lane < session->tracks[id]->n_lanes; lane++)
        {
          FnlLaneSlice piece = { session->tracks[id], lane, query->range, query->range };
          guint64 count = count_in_piece (&piece);

          if (count > 0)
            g_array_append_val (pieces, piece);

          *n_spans += count;
        }
    }

  return pieces;
}

/* Cuts at even steps through the lane's fullest row. */
static void
split_lane (FnlLaneSlice piece, GArray *pieces)
{
  const FnlLane *lane = &piece.track->lanes[piece.lane];
  guint64 n_pieces = count_in_piece (&piece) / SPANS_PER_PIECE + 1;
  const FnlRow *fullest = NULL;
  guint64 fullest_first = 0;
  guint64 fullest_count = 0;

  for (guint depth = 0; depth < lane->n_rows; depth++)
    {
      guint64 first;
      guint64 count = count_in_row (&lane->rows[depth], piece.range, &first);

      if (count > fullest_count)
        {
          fullest = &lane->rows[depth];
          fullest_first = first;
          fullest_count = count;
        }
    }

  for (guint64 i = 1; i < n_pieces; i++)
    {
      FnlTime cut = fnl_row_get_start_near (fullest, fullest_first + fullest_count / n_pieces * i);

      if (cut <= piece.slice.start)
        continue;

      piece.slice.end = cut;
      g_array_append_val (pieces, piece);
      piece.slice.start = cut;
    }

  piece.slice.end = piece.range.end;
  g_array_append_val (pieces, piece);
}

static int
compare_starts (gconstpointer a, gconstpointer b)
{
  const FnlLaneSlice *first = a;
  const FnlLaneSlice *second = b;

  return (first->slice.start > second->slice.start) - (first->slice.start < second->slice.start);
}

GArray *
fnl_lane_slices_split (const GArray *lanes)
{
  GArray *pieces = g_array_new (FALSE, FALSE, sizeof (FnlLaneSlice));

  for (guint i = 0; i < lanes->len; i++)
    split_lane (g_array_index (lanes, FnlLaneSlice, i), pieces);

  /* An index holds its chunks in about this order, so it is then read once, from front to back. */
  g_array_sort (pieces, compare_starts);

  return pieces;
}

/* Adds a piece for each run of outermost passes that one of the wanted frames submitted. */
static void
split_by_frame (FnlLaneSlice piece,
                const FnlGpuFrames *frames,
                guint64 first,
                guint64 end,
                GArray *pieces)
{
  const FnlRow *roots = &piece.track->lanes[piece.lane].rows[0];
  FnlRowCursor cursor;
  gboolean has_more = TRUE;

  piece.frame = FNL_NO_FRAME;
  fnl_row_cursor_init (&cursor, roots, roots->first);

  while (has_more)
    {
      FnlSpanRef ref = { piece.track->id, piece.lane, 0, cursor.index };
      FnlSpan span = { .start = FNL_TIME_LIMIT };
      guint64 frame = FNL_NO_FRAME;

      has_more = fnl_row_cursor_next (&cursor, &span);

      if (has_more)
        frame = fnl_gpu_frames_find_for_span (frames, ref, span.start);

      if (frame == piece.frame)
        continue;

      piece.slice.end = span.start;

      if (piece.frame >= first && piece.frame < end && piece.slice.start < piece.slice.end)
        g_array_append_val (pieces, piece);

      piece.slice.start = span.start;
      piece.frame = frame;
    }
}

static int
compare_frames (gconstpointer a, gconstpointer b)
{
  const FnlLaneSlice *first = a;
  const FnlLaneSlice *second = b;

  return (first->frame > second->frame) - (first->frame < second->frame);
}

GArray *
fnl_lane_slices_list_gpu_frames (const FnlSession *session,
                                 const FnlQuery *query,
                                 guint64 first,
                                 guint64 end,
                                 guint64 *n_spans)
{
  FnlQuery uncut = { FNL_RANGE_ALL, query->tracks };
  g_autoptr (GArray) lanes = fnl_lane_slices_list_lanes (session, &uncut, n_spans);
  GArray *pieces = g_array_new (FALSE, FALSE, sizeof (FnlLaneSlice));
  g_auto (FnlGpuFrames) frames = { 0 };

  fnl_gpu_frames_init (&frames, session, fnl_query_mode_get_frame_kind (query->mode, session));
  *n_spans = 0;

  for (guint i = 0; i < lanes->len; i++)
    {
      const FnlLaneSlice *lane = &g_array_index (lanes, FnlLaneSlice, i);

      if (lane->track->kind == FNL_TRACK_GPU_QUEUE)
        {
          split_by_frame (*lane, &frames, first, end, pieces);
          *n_spans += count_in_piece (lane);
        }
    }

  g_array_sort (pieces, compare_frames);

  return pieces;
}
