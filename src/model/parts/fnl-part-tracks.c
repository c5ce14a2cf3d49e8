/* A session's tracks: each is an FnlTrackWriter in the builder, and an FnlTrack in a snapshot. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "build/fnl-track-writer-private.h"
#include "fnl-parallel.h"
#include "fnl-part.h"

#define SPAN_BATCH 256

FnlTrackWriter *
fnl_builder_add_track (FnlBuilder *self, FnlTrackKind kind, const char *name)
{
  FnlTrackId id = fnl_builder_take_vacant_id (self, FNL_ID_TRACK);
  gboolean is_past_limit = id == FNL_ID_NONE && self->tracks->len >= FNL_MAX_TRACKS;
  FnlTrackWriter *track;

  if (is_past_limit)
    {
      fnl_builder_add_problem (
          self, "too-many-tracks", FNL_PROBLEM_LOSS, 1, FNL_MOMENT_NONE,
          N_ ("The trace has more than %d tracks; the others are shown as one."), FNL_MAX_TRACKS);
      if (self->overflow_tracks[kind] != NULL)
        return self->overflow_tracks[kind];

      name = NC_ ("placeholder", "Further tracks");
    }

  if (id == FNL_ID_NONE)
    g_ptr_array_add (self->tracks, fnl_track_writer_new (self, id = self->tracks->len, kind));

  track = fnl_builder_get_track (self, id);
  track->kind = kind;
  track->info.name = fnl_builder_intern (self, name != NULL ? name : "", -1);
  track->changed = TRUE;
  if (is_past_limit)
    self->overflow_tracks[kind] = track;

  return track;
}

FnlTrackWriter *
fnl_builder_get_track (FnlBuilder *self, FnlTrackId id)
{
  g_assert (id < self->tracks->len);

  return g_ptr_array_index (self->tracks, id);
}

FnlTrackId
fnl_builder_find_thread (const FnlBuilder *self, guint64 system_id)
{
  guint64 id = fnl_id_map_lookup (&self->tracks_by_thread, system_id);

  return id != FNL_ID_MAP_MISSING ? id : FNL_ID_NONE;
}

FnlTrackInfo
fnl_builder_get_track_info (FnlBuilder *self, FnlTrackId id)
{
  return fnl_builder_get_track (self, id)->info;
}

void
fnl_builder_set_track_info (FnlBuilder *self, FnlTrackId id, const FnlTrackInfo *info)
{
  FnlTrackWriter *track = fnl_builder_get_track (self, id);

  if (track == self->overflow_tracks[track->kind])
    return;

  track->info = *info;
  track->info.name = fnl_builder_intern (self, info->name != NULL ? info->name : "", -1);
  track->info.group = fnl_builder_intern_optional (self, info->group);
  track->changed = TRUE;
  if (track->kind == FNL_TRACK_THREAD && info->system_id != 0)
    fnl_id_map_insert (&self->tracks_by_thread, info->system_id, id);
}

static void
copy (FnlSession *copy, const FnlSession *source)
{
  copy->tracks = g_new (FnlTrack *, source->n_tracks);
  for (guint i = 0; i < source->n_tracks; i++)
    copy->tracks[i] = fnl_track_ref (source->tracks[i]);
}

static void
clear (FnlSession *session)
{
  for (guint i = 0; i < session->n_tracks; i++)
    fnl_track_unref (session->tracks[i]);
  g_free (session->tracks);
}

static void
add_size (const FnlSession *session, gsize *size)
{
  for (guint i = 0; i < session->n_tracks; i++)
    *size += fnl_track_get_memory_size (session->tracks[i]);
}

FNL_ASSERT_MEMBERS (FnlLane, rows, n_rows);
FNL_ASSERT_MEMBERS (FnlTrack,
                    id,
                    kind,
                    info,
                    lanes,
                    n_lanes,
                    n_spans,
                    n_open_spans,
                    instants,
                    work,
                    stalls,
                    fence_markers,
                    lines,
                    heap);

static void
archive_track (FnlArchive *archive, FnlTrack *track)
{
  fnl_archive_value (archive, &track->id);
  fnl_archive_value (archive, &track->kind);
  fnl_archive_record (
      archive, &track->info,
      (FnlRecordLayout) FNL_LAYOUT (FnlTrackInfo, name, group, group_order, order, system_id));
  fnl_archive_value (archive, &track->n_spans);
  fnl_archive_value (archive, &track->n_open_spans);

  FNL_ARCHIVE_LENGTH (archive, track->lanes, track->n_lanes);
  for (guint i = 0; i < track->n_lanes; i++)
    {
      FnlLane *lane = &track->lanes[i];

      FNL_ARCHIVE_LENGTH (archive, lane->rows, lane->n_rows);
      for (guint depth = 0; depth < lane->n_rows; depth++)
        fnl_archive_row (archive, &lane->rows[depth]);
    }
  for (guint line = 0; line < FNL_N_LINES; line++)
    fnl_archive_row (archive, &track->lines[line]);

  fnl_archive_array (archive, &track->instants,
                     (FnlRecordLayout) FNL_LAYOUT (FnlMarker, time, text, args));
  fnl_archive_packed_array (archive, &track->work, &fnl_gpu_work_packing);
  fnl_archive_packed_array (archive, &track->stalls, &fnl_range_packing);
  fnl_archive_packed_array (archive, &track->fence_markers, &fnl_fence_marker_packing);
  fnl_archive_heap (archive, &track->heap);
}

static void
archive (FnlArchive *archive, FnlSession *session)
{
  FNL_ARCHIVE_LENGTH (archive, session->tracks, session->n_tracks);
  for (guint i = 0; i < session->n_tracks; i++)
    {
      if (fnl_archive_is_restoring (archive))
        session->tracks[i] = fnl_track_new ();
      archive_track (archive, session->tracks[i]);
    }
}

static void
add_row_usage (FnlUsage *usage, FnlTrackId track, const FnlRow *row, FnlRange range)
{
  guint64 end = fnl_row_search_start (row, range.end);
  FnlSpan spans[SPAN_BATCH];

  for (guint64 index = fnl_row_search (row, range.start); index < end;)
    {
      guint count = fnl_row_read (row, index, spans, MIN (end - index, SPAN_BATCH));

      for (guint i = 0; i < count; i++)
        if (!fnl_usage_has (usage, FNL_ID_TIMER, spans[i].timer))
          fnl_usage_add (usage, FNL_ID_TIMER, spans[i].timer);
      fnl_usage_add (usage, FNL_ID_TRACK, track);
      index += count;
    }
}

static void
add_track_usage (FnlUsage *usage, const FnlTrack *track, FnlRange range)
{
  for (guint lane = 0; lane < track->n_lanes; lane++)
    for (guint depth = 0; depth < track->lanes[lane].n_rows; depth++)
      add_row_usage (usage, track->id, &track->lanes[lane].rows[depth], range);

  for (guint line = 0; line < FNL_N_LINES; line++)
    if (fnl_row_search (&track->lines[line], range.start)
        < fnl_row_search_start (&track->lines[line], range.end))
      fnl_usage_add (usage, FNL_ID_TRACK, track->id);

  FNL_FOR_RANGE (FnlMarker, instant, &track->instants, range)
    fnl_usage_add (usage, FNL_ID_TRACK, track->id);

  FNL_FOR_ALL (FnlGpuWork, work, &track->work)
    if (fnl_interval_meets (range, work->start, work->end))
      {
        fnl_usage_add (usage, FNL_ID_TRACK, track->id);
        fnl_usage_add (usage, FNL_ID_TRACK, work->submit.track);
      }

  FNL_FOR_RANGE (FnlFenceMarker, marker, &track->fence_markers, range)
    {
      fnl_usage_add (usage, FNL_ID_TRACK, track->id);
      fnl_usage_add (usage, FNL_ID_TRACK, marker->cpu.track);
      fnl_usage_add (usage, FNL_ID_FENCE, marker->fence);
    }
}

static void
add_usage (FnlUsage *usage, const FnlSession *session, FnlRange range)
{
  for (FnlTrackId id = 0; id < session->n_tracks; id++)
    add_track_usage (usage, session->tracks[id], range);
}

static void
init_builder (FnlBuilder *self)
{
  self->tracks = g_ptr_array_new_with_free_func ((GDestroyNotify) fnl_track_writer_free);
}

static void
clear_builder (FnlBuilder *self)
{
  g_ptr_array_unref (self->tracks);
  fnl_id_map_clear (&self->tracks_by_thread);
}

static int
compare_most_staged_first (gconstpointer a, gconstpointer b)
{
  gsize left = (*(FnlTrackWriter *const *) a)->n_staged;
  gsize right = (*(FnlTrackWriter *const *) b)->n_staged;

  return FNL_COMPARE (right, left);
}

static void
settle_track (gsize index, guint worker, gpointer data)
{
  fnl_track_writer_settle (g_ptr_array_index ((GPtrArray *) data, index), FNL_TIME_LIMIT);
}

static void
finish (FnlBuilder *self)
{
  g_autoptr (GPtrArray) tracks = g_ptr_array_new ();

  /* Sort the largest tracks first, so that the parallel loop keeps all cores busy to the end. */
  g_ptr_array_extend (tracks, self->tracks, NULL, NULL);
  g_ptr_array_sort (tracks, compare_most_staged_first);
  fnl_parallel_for (tracks->len, settle_track, tracks);
}

static void
drop (FnlBuilder *self, FnlTime time)
{
  for (guint i = 0; i < self->tracks->len; i++)
    fnl_track_writer_drop_before (g_ptr_array_index (self->tracks, i), time);
}

typedef struct
{
  FnlBuilder *builder;
  FnlSession *session;
} SnapshotJob;

static void
snapshot_track (gsize index, guint worker, gpointer data)
{
  SnapshotJob *job = data;

  job->session->tracks[index] =
      fnl_track_writer_snapshot (fnl_builder_get_track (job->builder, index), job->session->extent);
}

static void
publish (FnlBuilder *self, FnlSession *snapshot)
{
  snapshot->n_tracks = self->tracks->len;
  snapshot->tracks = g_new (FnlTrack *, snapshot->n_tracks);
  fnl_parallel_for (snapshot->n_tracks, snapshot_track, &(SnapshotJob){ self, snapshot });
}

static void
hold (FnlBuilder *self, FnlUsage *usage)
{
  for (guint i = 0; i < self->tracks->len; i++)
    {
      FnlTrackWriter *track = g_ptr_array_index (self->tracks, i);

      if (track->n_staged > 0 || track->kind == FNL_TRACK_CORE
          || track == self->overflow_tracks[track->kind])
        fnl_usage_add (usage, FNL_ID_TRACK, i);
      for (gsize staged = 0; staged < track->n_staged; staged++)
        fnl_usage_add (usage, FNL_ID_TIMER, track->staged[staged].timer);
      if (fnl_track_is_empty (track->snapshot))
        fnl_track_writer_shrink (track);
    }
}

static void
vacate_track (FnlBuilder *self, guint32 id)
{
  FnlTrackWriter *track = g_ptr_array_index (self->tracks, id);

  fnl_track_writer_free (track);
  self->tracks->pdata[id] = track = fnl_track_writer_new (self, id, FNL_TRACK_ASYNC);
  track->info.name = "";
}

static void
forget (FnlBuilder *self, FnlUsage *usage)
{
  fnl_usage_prune_map (usage, FNL_ID_TRACK, &self->tracks_by_thread, 0);
  fnl_builder_vacate_unused (self, usage, FNL_ID_TRACK, vacate_track);
  FNL_PTR_ARRAY_FOREACH (FnlTrackWriter, track, self->tracks)
    {
      fnl_builder_move_name (self, &track->info.name);
      fnl_builder_move_name (self, &track->info.group);
      track->changed = TRUE;
    }
}

static void
add_counts (const FnlSession *session, FnlSessionCounts *counts)
{
  for (guint i = 0; i < session->n_tracks; i++)
    {
      const FnlTrack *track = session->tracks[i];
      guint64 n_ended = track->n_spans - track->n_open_spans;

      counts->open_spans += track->n_open_spans;
      counts->instants += fnl_paged_array_length (&track->instants);
      if (track->kind == FNL_TRACK_THREAD)
        {
          counts->cpu_spans += n_ended;
          counts->cpu_tracks += track->n_spans > 0;
        }
      else if (track->kind == FNL_TRACK_GPU_QUEUE)
        {
          counts->gpu_spans += n_ended;
          counts->gpu_queues += !fnl_track_is_empty (track);
        }
      else if (track->kind == FNL_TRACK_ASYNC)
        counts->async_spans += n_ended;
    }
}

static gboolean
fills_tracks (const FnlSession *session)
{
  for (guint i = 0; i < session->n_tracks; i++)
    if (session->tracks[i]->n_spans > 0)
      return TRUE;

  return FALSE;
}

static guint64
count_tracks (const FnlSession *session)
{
  return session->n_tracks;
}

static const FnlIdType id_types[] = {
  {
      .kind = FNL_ID_TRACK,
      .size_in_snapshot = sizeof (FnlTrack),
      .size_in_all = 2 * sizeof (FnlTrack) + sizeof (FnlTrackWriter) + 256,
      .count = count_tracks,
  },
};

const FnlPart fnl_tracks_part = {
  .copy = copy,
  .clear = clear,
  .add_size = add_size,
  .archive = archive,
  .id_types = id_types,
  .n_id_types = G_N_ELEMENTS (id_types),
  .add_counts = add_counts,
  .fills_tracks = fills_tracks,
  .add_usage = add_usage,
  .init_builder = init_builder,
  .clear_builder = clear_builder,
  .finish = finish,
  .drop = drop,
  .publish = publish,
  .hold = hold,
  .forget = forget,
};
