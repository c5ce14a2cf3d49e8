#include "config.h"

#include "fnl-track-writer-private.h"

#include <glib/gi18n-lib.h>

#include "fnl-builder-private.h"
#include "fnl-packings.h"

static void
lane_writer_free (gpointer data)
{
  FnlLaneWriter *lane = data;

  for (guint depth = 0; depth < lane->n_levels; depth++)
    fnl_row_writer_free (lane->levels[depth].row);
  g_free (lane->levels);
  g_free (lane);
}

gboolean
fnl_lane_writer_deepen (FnlLaneWriter *lane)
{
  if (lane->n_levels == FNL_MAX_DEPTH)
    return FALSE;

  lane->levels = g_renew (FnlLaneLevel, lane->levels, lane->n_levels + 1);
  lane->levels[lane->n_levels] = (FnlLaneLevel){ .row = fnl_row_writer_new () };
  lane->levels[lane->n_levels++].row->options = lane->row_options;

  return TRUE;
}

FnlTrackWriter *
fnl_track_writer_new (FnlBuilder *builder, FnlTrackId id, FnlTrackKind kind)
{
  FnlTrackWriter *self = g_new0 (FnlTrackWriter, 1);

  self->builder = builder;
  self->id = id;
  self->kind = kind;
  self->extent = FNL_NO_EXTENT;
  self->changed = TRUE;
  self->scope_time = FNL_TIME_NONE;
  self->lanes = g_ptr_array_new_with_free_func (lane_writer_free);
  self->reusable_lanes = g_ptr_array_new ();
  self->staged_extras = g_array_new (FALSE, FALSE, sizeof (FnlStagedExtra));
  fnl_paged_array_init (&self->instants, sizeof (FnlMarker));
  fnl_paged_array_init_packed (&self->work, &fnl_gpu_work_packing);
  fnl_paged_array_init_packed (&self->stalls, &fnl_range_packing);
  fnl_paged_array_init_packed (&self->running, &fnl_range_packing);
  fnl_paged_array_init_packed (&self->fence_markers, &fnl_fence_marker_packing);
  fnl_blob_arena_init (&self->heap);

  return self;
}

static void
clear_data (FnlTrackWriter *self)
{
  for (guint line = 0; line < FNL_N_LINES; line++)
    {
      g_clear_pointer (&self->lines[line].row, fnl_row_writer_free);
      self->lines[line].n_taken = 0;
    }
  g_ptr_array_set_size (self->lanes, 0);
  g_ptr_array_set_size (self->reusable_lanes, 0);
  fnl_id_map_clear (&self->endless_lanes);
  self->scope_lane = NULL;
  fnl_paged_array_clear (&self->instants);
  fnl_paged_array_clear (&self->work);
  fnl_paged_array_clear (&self->stalls);
  fnl_paged_array_clear (&self->running);
  fnl_paged_array_clear (&self->fence_markers);
  fnl_blob_arena_clear (&self->heap);
}

void
fnl_track_writer_free (FnlTrackWriter *self)
{
  clear_data (self);
  g_clear_pointer (&self->snapshot, fnl_track_unref);
  g_ptr_array_unref (self->lanes);
  g_ptr_array_unref (self->reusable_lanes);
  g_array_unref (self->staged_extras);
  g_free (self->staged);
  g_free (self);
}

void
fnl_track_writer_shrink (FnlTrackWriter *self)
{
  /* Keep the buffers while spans are staged, since their arguments are in the blob arena. */
  if (self->n_staged > 0)
    return;

  clear_data (self);
  self->changed = TRUE;
}

FnlTrackId
fnl_track_writer_get_id (const FnlTrackWriter *self)
{
  return self->id;
}

gboolean
fnl_track_writer_accept_time (FnlTrackWriter *self, FnlTime time)
{
  self->changed = TRUE;

  return fnl_builder_widen (self->builder, &self->extent, time, self->id);
}

FnlBlobRef
fnl_track_writer_keep_args (FnlTrackWriter *self, FnlTime time, FnlArgs args)
{
  return fnl_builder_keep_args (self->builder, &self->heap, (FnlMoment){ time, self->id }, args);
}

FnlLaneWriter *
fnl_track_writer_add_lane (FnlTrackWriter *self)
{
  FnlLaneWriter *lane = g_new0 (FnlLaneWriter, 1);

  lane->row_options = &self->builder->row_options;
  lane->index = self->lanes->len;
  g_ptr_array_add (self->lanes, lane);

  return lane;
}

void
fnl_track_writer_report_too_deep (FnlTrackWriter *self, FnlTime time)
{
  fnl_builder_add_problem (self->builder, "too-deep", FNL_PROBLEM_LOSS, 1,
                           (FnlMoment){ time, self->id },
                           N_ ("A span nested deeper than %d levels was left out."), FNL_MAX_DEPTH);
}

void
fnl_track_writer_add_instant (FnlTrackWriter *self,
                              FnlTime time,
                              const char *text,
                              gssize length,
                              FnlArgs args)
{
  FnlMarker marker = { time };

  if (!fnl_track_writer_accept_time (self, time))
    return;

  marker.text = fnl_builder_keep_text (self->builder, &self->heap, time, text, length);
  marker.args = fnl_track_writer_keep_args (self, time, args);
  *(FnlMarker *) fnl_paged_array_append (&self->instants) = marker;
}

/* Appends an element for @range to @intervals, whose elements begin like an FnlRange. Returns the
 * element, or NULL if a time is invalid. */
static gpointer
add_interval (FnlTrackWriter *self, FnlPagedArray *intervals, FnlRange range)
{
  FnlRange *added;

  if (!fnl_track_writer_accept_time (self, range.start)
      || !fnl_track_writer_accept_time (self, MAX (range.start, range.end)))
    return NULL;

  added = fnl_paged_array_append (intervals);
  *added = (FnlRange){ range.start, MAX (range.start, range.end) };

  return added;
}

void
fnl_track_writer_add_work (FnlTrackWriter *self, const FnlGpuWork *work)
{
  FnlGpuWork *added = add_interval (self, &self->work, (FnlRange){ work->start, work->end });

  if (added == NULL)
    return;

  added->submit = work->submit;
  added->frame = work->frame;
  if (!fnl_time_is_valid (added->submit.time))
    added->submit.time = FNL_TIME_NONE;
}

void
fnl_track_writer_add_stall (FnlTrackWriter *self, FnlRange range)
{
  add_interval (self, &self->stalls, range);
}

void
fnl_track_writer_add_running (FnlTrackWriter *self, FnlRange range)
{
  add_interval (self, &self->running, range);
}

static FnlPagedArray *
get_intervals (FnlTrackWriter *self, FnlLineKind kind)
{
  if (kind == FNL_LINE_WAITING)
    return &self->stalls;

  return self->kind == FNL_TRACK_GPU_QUEUE ? &self->work : &self->running;
}

static FnlLineWriter *
update_line (FnlTrackWriter *self, FnlLineKind kind)
{
  FnlPagedArray *intervals = get_intervals (self, kind);
  FnlLineWriter *line = &self->lines[kind];

  /* If a new interval sorts before some that are merged already, rebuild the union. That is
   * rare. */
  if (fnl_paged_array_sort (intervals) < line->n_taken)
    {
      g_clear_pointer (&line->row, fnl_row_writer_free);
      line->n_taken = 0;
    }

  for (guint64 i = MAX (line->n_taken, intervals->first); i < intervals->end; i++)
    {
      FnlRange interval = fnl_paged_array_get_range (intervals, i);

      if (line->row != NULL && interval.start < line->last.end)
        {
          line->last.end = MAX (line->last.end, interval.end);
          continue;
        }

      if (line->row == NULL)
        line->row = fnl_row_writer_new ();
      else
        fnl_row_writer_push (line->row, line->last, 0);
      line->last = (FnlSpan){ interval.start, interval.end };
    }
  line->n_taken = intervals->end;

  return line;
}

static void
snapshot_lane (const FnlLaneWriter *writer, FnlRange extent, FnlTrack *track, FnlLane *lane)
{
  lane->n_rows = writer->n_levels;
  lane->rows = g_new (FnlRow, lane->n_rows);

  for (guint depth = 0; depth < lane->n_rows; depth++)
    {
      const FnlLaneLevel *level = &writer->levels[depth];
      gboolean is_open = depth < writer->depth && level->end == FNL_END_UNKNOWN;
      FnlSpan span = fnl_lane_writer_get_span (writer, depth, extent.end);

      span.start = MAX (span.start, extent.start);
      span.flags |= FNL_SPAN_OPEN;
      if (span.start == span.end && depth + 1 < writer->depth)
        span.flags |= FNL_SPAN_EMPTY_PARENT;

      fnl_row_writer_snapshot (level->row, is_open ? &span : NULL, level->args, &lane->rows[depth]);
      track->n_spans += lane->rows[depth].end - lane->rows[depth].first;
      track->n_open_spans += is_open;
    }
}

FnlTrack *
fnl_track_writer_snapshot (FnlTrackWriter *self, FnlRange extent)
{
  FnlTrack *track;

  if (!self->changed && self->snapshot->n_open_spans == 0)
    return fnl_track_ref (self->snapshot);

  track = fnl_track_new ();
  track->id = self->id;
  track->kind = self->kind;
  track->info = self->info;

  track->n_lanes = self->lanes->len;
  track->lanes = g_new (FnlLane, track->n_lanes);
  for (guint lane = 0; lane < track->n_lanes; lane++)
    snapshot_lane (g_ptr_array_index (self->lanes, lane), extent, track, &track->lanes[lane]);

  for (FnlLineKind kind = 0; kind < FNL_N_LINES; kind++)
    {
      FnlLineWriter *line = update_line (self, kind);

      if (line->row != NULL)
        fnl_row_writer_snapshot (line->row, &line->last, 0, &track->lines[kind]);
    }

  fnl_paged_array_sort (&self->instants);
  fnl_paged_array_sort (&self->fence_markers);
  fnl_paged_array_init_copy (&track->instants, &self->instants);
  fnl_paged_array_init_copy (&track->work, &self->work);
  fnl_paged_array_init_copy (&track->stalls, &self->stalls);
  fnl_paged_array_init_copy (&track->fence_markers, &self->fence_markers);
  fnl_blob_arena_init_copy (&track->heap, &self->heap);

  g_clear_pointer (&self->snapshot, fnl_track_unref);
  self->snapshot = fnl_track_ref (track);
  self->changed = FALSE;

  return track;
}

void
fnl_track_writer_renew_args (FnlTrackWriter *self, FnlBlobRef *args, FnlTime time)
{
  FnlArgs old;

  if (args == NULL)
    return;

  old.data = (const guint8 *) fnl_blob_arena_get (&self->heap, *args, &old.size);
  *args = fnl_args_store (old, &self->heap, time);
}

/* Drops the lane's spans before @time. The blob arena drops its entries by time too, so the
 * arguments of a span that lasts across @time are copied anew. */
static void
cut_lane (FnlTrackWriter *self, FnlLaneWriter *lane, FnlTime time, gboolean is_new_time)
{
  for (guint depth = 0; depth < lane->n_levels; depth++)
    {
      FnlLaneLevel *level = &lane->levels[depth];

      fnl_track_writer_renew_args (self, fnl_row_writer_drop_before (level->row, time), time);
      if (is_new_time && depth < lane->depth && level->end == FNL_END_UNKNOWN
          && level->start < time)
        fnl_track_writer_renew_args (self, &level->args, time);
    }
}

static void
cut_line (FnlLineWriter *line, FnlTime time)
{
  if (line->row == NULL)
    return;

  fnl_row_writer_drop_before (line->row, time);
  if (!fnl_cut_interval (&line->last, &time))
    g_clear_pointer (&line->row, fnl_row_writer_free);
}

void
fnl_track_writer_drop_before (FnlTrackWriter *self, FnlTime time)
{
  self->changed = self->changed || !fnl_track_is_empty (self->snapshot);

  for (guint i = 0; i < self->lanes->len; i++)
    cut_lane (self, g_ptr_array_index (self->lanes, i), time, self->extent.start < time);
  for (FnlLineKind kind = 0; kind < FNL_N_LINES; kind++)
    cut_line (update_line (self, kind), time);

  fnl_drop_moments_before (&self->instants, time);
  fnl_drop_moments_before (&self->fence_markers, time);
  fnl_drop_intervals_before (&self->work, time);
  fnl_drop_intervals_before (&self->stalls, time);
  fnl_drop_intervals_before (&self->running, time);
  fnl_blob_arena_drop_before (&self->heap, time);
  self->extent.start = MAX (self->extent.start, time);
}
