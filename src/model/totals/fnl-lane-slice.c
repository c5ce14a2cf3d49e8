#include "config.h"

#include "fnl-lane-slice.h"

/* Counts the spans of @row that touch @range, and sets @first to the index of the first. */
static guint64
count_in_row (const FnlRow *row, FnlRange range, guint64 *first)
{
  guint64 end = fnl_row_search_start (row, range.end);

  *first = fnl_row_search (row, range.start);

  return end - MIN (*first, end);
}

guint64
fnl_lane_slice_count_spans (const FnlLaneSlice *self)
{
  const FnlLane *lane = &self->track->lanes[self->lane];
  guint64 count = 0;
  guint64 first;

  for (guint depth = 0; depth < lane->n_rows; depth++)
    count += count_in_row (&lane->rows[depth], self->starts, &first);

  return count;
}

/* Cuts the slice at evenly spaced spans of its fullest row. */
void
fnl_lane_slice_split (FnlLaneSlice slice, guint64 n_spans, GArray *slices)
{
  const FnlLane *lane = &slice.track->lanes[slice.lane];
  guint64 n_slices = fnl_lane_slice_count_spans (&slice) / n_spans + 1;
  FnlTime end = slice.starts.end;
  const FnlRow *fullest = NULL;
  guint64 fullest_first = 0;
  guint64 fullest_count = 0;

  for (guint depth = 0; depth < lane->n_rows; depth++)
    {
      guint64 first;
      guint64 count = count_in_row (&lane->rows[depth], slice.starts, &first);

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

  slice.starts.end = end;
  g_array_append_val (slices, slice);
}
