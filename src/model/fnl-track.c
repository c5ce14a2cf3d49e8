#include "config.h"

#include "fnl-track.h"

#include "fnl-race-notes.h"
#include "fnl-session-private.h"
#include "spans/fnl-span-walker.h"

FnlTrack *
fnl_track_new (void)
{
  return g_atomic_rc_box_new0 (FnlTrack);
}

FnlTrack *
fnl_track_ref (FnlTrack *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
track_clear (gpointer data)
{
  FnlTrack *self = data;

  fnl_note_last_unref (self);
  for (guint lane = 0; lane < self->n_lanes; lane++)
    {
      for (guint depth = 0; depth < self->lanes[lane].n_rows; depth++)
        fnl_row_clear (&self->lanes[lane].rows[depth]);
      g_free (self->lanes[lane].rows);
    }
  g_free (self->lanes);

  for (guint line = 0; line < FNL_N_LINES; line++)
    fnl_row_clear (&self->lines[line]);
  fnl_paged_array_clear (&self->instants);
  fnl_paged_array_clear (&self->work);
  fnl_paged_array_clear (&self->stalls);
  fnl_paged_array_clear (&self->fence_markers);
  fnl_blob_arena_clear (&self->heap);
}

void
fnl_track_unref (FnlTrack *self)
{
  fnl_note_unref (self);
  g_atomic_rc_box_release_full (self, track_clear);
}

const FnlRow *
fnl_track_get_row (const FnlTrack *self, guint lane, guint depth)
{
  return lane < self->n_lanes && depth < self->lanes[lane].n_rows ? &self->lanes[lane].rows[depth]
                                                                  : NULL;
}

gboolean
fnl_track_is_empty (const FnlTrack *self)
{
  for (guint line = 0; line < FNL_N_LINES; line++)
    if (self->lines[line].first < self->lines[line].end)
      return FALSE;

  return self->n_spans == 0 && fnl_paged_array_length (&self->instants) == 0
         && fnl_paged_array_length (&self->fence_markers) == 0;
}

FnlArgs
fnl_track_get_args (const FnlTrack *self, FnlBlobRef ref)
{
  FnlArgs args;

  args.data = (const guint8 *) fnl_blob_arena_get (&self->heap, ref, &args.size);

  return args;
}

/* The arguments in `row->args` at @position if they belong to the span @index, or else none. */
static FnlArgs
get_entry_args (const FnlTrack *self, const FnlRow *row, guint64 position, guint64 index)
{
  FnlRowArgs entry;

  if (position == row->args.end)
    return FNL_NO_ARGS;

  fnl_paged_array_read (&row->args, position, &entry);

  return (guint64) entry.index == index ? fnl_track_get_args (self, entry.args) : FNL_NO_ARGS;
}

FnlArgs
fnl_track_get_span_args (const FnlTrack *self, FnlSpanRef ref)
{
  const FnlRow *row = fnl_track_get_row (self, ref.lane, ref.depth);
  guint64 position;

  if (row == NULL)
    return FNL_NO_ARGS;

  /* Often every span of a row has arguments, so before searching, try the entry that is as far from
   * the end as the span is. */
  position = row->args.end - (row->end - ref.index);
  if (!fnl_paged_array_has (&row->args, position)
      || (guint64) fnl_paged_array_get_time (&row->args, position) != ref.index)
    position = fnl_paged_array_search (&row->args, (gint64) ref.index);

  return get_entry_args (self, row, position, ref.index);
}

FnlArgs
fnl_track_next_span_args (const FnlTrack *self, const FnlRow *row, guint64 index, guint64 *cursor)
{
  if (*cursor >= row->args.end)
    return FNL_NO_ARGS;

  *cursor =
      fnl_paged_array_search_from (&row->args, MAX (*cursor, row->args.first), (gint64) index);

  return get_entry_args (self, row, *cursor, index);
}

FnlSpanRef
fnl_track_find_innermost (const FnlTrack *self, FnlTime time)
{
  FnlSpanRef found = FNL_SPAN_REF_NONE;
  FnlTime found_start = FNL_TIME_NONE;

  for (guint lane = 0; lane < self->n_lanes; lane++)
    for (guint depth = 0; depth < self->lanes[lane].n_rows; depth++)
      {
        const FnlRow *row = &self->lanes[lane].rows[depth];
        guint64 index = fnl_row_search_start (row, time + 1) - 1;
        FnlSpan span;

        if (!fnl_row_get (row, index, &span) || span.end < time)
          break;

        /* A span that starts at @time wins over a deeper one that only ends there. */
        if (span.start >= found_start)
          {
            found = (FnlSpanRef){ self->id, lane, depth, index };
            found_start = span.start;
          }
      }

  return found;
}

FnlSpanRef
fnl_track_find_next (const FnlTrack *self, FnlTime time)
{
  FnlSpanRef found = FNL_SPAN_REF_NONE;
  FnlTime found_start = G_MAXINT64;

  for (guint lane = 0; lane < self->n_lanes; lane++)
    for (guint depth = 0; depth < self->lanes[lane].n_rows; depth++)
      {
        const FnlRow *row = &self->lanes[lane].rows[depth];
        guint64 index = fnl_row_search_start (row, time);
        FnlSpan span;

        if (fnl_row_get (row, index, &span) && span.start < found_start)
          {
            found = (FnlSpanRef){ self->id, lane, depth, index };
            found_start = span.start;
          }
      }

  return found;
}

FnlSpanRef
fnl_track_find_span (const FnlTrack *self, guint lane, const FnlSpan *span)
{
  const FnlRow *row = fnl_track_get_row (self, lane, span->depth);
  FnlSpan other;

  if (row == NULL)
    return FNL_SPAN_REF_NONE;

  for (guint64 i = fnl_row_search_start (row, span->start);
       fnl_row_get (row, i, &other) && other.start == span->start; i++)
    if (other.end == span->end && other.timer == span->timer)
      return (FnlSpanRef){ self->id, lane, span->depth, i };

  return FNL_SPAN_REF_NONE;
}

FnlSpanRef
fnl_track_get_parent (const FnlTrack *self, FnlSpanRef ref)
{
  const FnlRow *row = fnl_track_get_row (self, ref.lane, ref.depth);
  FnlSpan span;
  FnlSpan parent;

  if (row == NULL || ref.depth == 0 || !fnl_row_get (row, ref.index, &span))
    return FNL_SPAN_REF_NONE;

  row = fnl_track_get_row (self, ref.lane, --ref.depth);
  for (ref.index = fnl_row_search (row, span.start);
       fnl_row_get (row, ref.index, &parent) && parent.start <= span.start; ref.index++)
    if (fnl_span_holds (&parent, &span))
      return ref;

  return FNL_SPAN_REF_NONE;
}

void
fnl_track_get_children (const FnlTrack *self, FnlSpanRef ref, guint64 *first, guint64 *end)
{
  const FnlRow *below = fnl_track_get_row (self, ref.lane, ref.depth + 1);
  FnlSpanRef child = { ref.track, ref.lane, ref.depth + 1 };
  FnlSpan parent;
  FnlSpan span;

  *first = *end = 0;
  if (below == NULL
      || !fnl_row_get (fnl_track_get_row (self, ref.lane, ref.depth), ref.index, &parent))
    return;

  /* Skip the children of no length at the parent's start that belong to the previous parent. */
  child.index = fnl_row_search_start (below, parent.start);
  while (fnl_row_get (below, child.index, &span) && span.end == parent.start
         && fnl_track_get_parent (self, child).index < ref.index)
    child.index++;
  *first = child.index;

  *end = MAX (*first, fnl_row_search_start (below, parent.end));
  while (fnl_row_get (below, *end, &span) && fnl_span_holds (&parent, &span))
    (*end)++;
}

/* The index of the latest-starting interval that contains @time, or `intervals->end`. Each element
 * starts with an FnlRange's members, and @line is the union of all the intervals. */
static guint64
find_interval (const FnlPagedArray *intervals, const FnlRow *line, FnlTime time)
{
  FnlSpan stretch;

  /* Find the piece of the union that contains @time. The backward search can stop at its start. */
  if (!fnl_row_get (line, fnl_row_search (line, time), &stretch) || stretch.start > time)
    return intervals->end;

  for (guint64 i = fnl_paged_array_search (intervals, time + 1); i-- > intervals->first;)
    {
      FnlRange interval = fnl_paged_array_get_range (intervals, i);

      if (interval.start < stretch.start)
        break;
      if (interval.end >= time)
        return i;
    }

  return intervals->end;
}

FnlGpuWork
fnl_track_find_work (const FnlTrack *self, FnlTime time)
{
  guint64 index = find_interval (&self->work, &self->lines[FNL_LINE_BUSY], time);

  return index < self->work.end ? fnl_paged_array_value (&self->work, FnlGpuWork, index)
                                : FNL_GPU_WORK_NONE;
}

FnlRange
fnl_track_find_stall (const FnlTrack *self, FnlTime time)
{
  guint64 index = find_interval (&self->stalls, &self->lines[FNL_LINE_WAITING], time);

  return index < self->stalls.end ? fnl_paged_array_get_range (&self->stalls, index)
                                  : (FnlRange){ FNL_TIME_NONE, FNL_TIME_NONE };
}

gsize
fnl_track_get_memory_size (const FnlTrack *self)
{
  gsize size = sizeof *self + fnl_blob_arena_get_memory_size (&self->heap)
               + fnl_paged_array_get_memory_size (&self->instants)
               + fnl_paged_array_get_memory_size (&self->work)
               + fnl_paged_array_get_memory_size (&self->stalls)
               + fnl_paged_array_get_memory_size (&self->fence_markers);

  for (guint line = 0; line < FNL_N_LINES; line++)
    size += fnl_row_get_memory_size (&self->lines[line]);

  for (guint lane = 0; lane < self->n_lanes; lane++)
    for (guint depth = 0; depth < self->lanes[lane].n_rows; depth++)
      size += fnl_row_get_memory_size (&self->lanes[lane].rows[depth]);

  return size;
}
