#include "config.h"

#include "fnl-builder-private.h"

#include <glib/gi18n-lib.h>

#include "fnl-parallel.h"
#include "fnl-session-private.h"
#include "fnl-track-writer-private.h"

FnlBuilder *
fnl_builder_new (void)
{
  FnlBuilder *self = g_new0 (FnlBuilder, 1);

  self->session = fnl_session_new ();
  self->extent = FNL_NO_EXTENT;
  self->horizon = -FNL_TIME_LIMIT;
  self->origin = FNL_TIME_LIMIT;
  for (guint kind = 0; kind < FNL_N_ID_KINDS; kind++)
    self->vacant_ids[kind] = g_array_new (FALSE, FALSE, sizeof (guint32));
  self->tracks = g_ptr_array_new_with_free_func ((GDestroyNotify) fnl_track_writer_free);
  fnl_builder_init_problems (self);
  fnl_builder_init_flows (self);
  fnl_builder_init_cores (self);

  return self;
}

void
fnl_builder_free (FnlBuilder *self)
{
  for (guint kind = 0; kind < FNL_N_TRACK_KINDS; kind++)
    fnl_id_map_clear (&self->timers_by_name[kind]);
  for (guint kind = 0; kind < FNL_N_ID_KINDS; kind++)
    g_array_unref (self->vacant_ids[kind]);
  fnl_id_map_clear (&self->details_by_key);
  fnl_id_map_clear (&self->metadata_by_key);
  fnl_id_map_clear (&self->cpu_time_counters);
  fnl_id_map_clear (&self->tasks_by_id);
  fnl_id_map_clear (&self->innermost_waits);
  fnl_id_map_clear (&self->outer_waits);
  fnl_id_map_clear (&self->cores);
  fnl_id_map_clear (&self->bad_names);
  fnl_id_map_clear (&self->tracks_by_thread);
  g_hash_table_unref (self->switched_threads);
  g_hash_table_unref (self->flow_chains);
  g_array_unref (self->flow_events);
  g_array_unref (self->problems);
  g_mutex_clear (&self->problems_mutex);
  g_ptr_array_unref (self->tracks);
  fnl_session_unref (self->session);
  g_clear_pointer (&self->store, fnl_store_unref);
  g_free (self);
}

void
fnl_builder_set_store (FnlBuilder *self, FnlStore *store)
{
  g_return_if_fail (self->store == NULL && self->tracks->len == 0);

  self->store = fnl_store_ref (store);
}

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

FnlRange
fnl_builder_get_extent (const FnlBuilder *self)
{
  FnlRange extent = self->extent;

  for (guint i = 0; i < self->tracks->len; i++)
    {
      const FnlTrackWriter *track = g_ptr_array_index (self->tracks, i);

      extent.start = MIN (extent.start, track->extent.start);
      extent.end = MAX (extent.end, MAX (track->extent.end, track->scope_time));
    }

  return extent;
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

FnlSession *
fnl_builder_snapshot (FnlBuilder *self)
{
  FnlSession *session;

  fnl_builder_update_cores (self);
  fnl_builder_update_records (self);
  fnl_builder_update_fences (self);
  fnl_builder_cut_at_horizon (self);
  fnl_builder_update_problems (self);

  session = fnl_session_copy (self->session);
  session->extent = fnl_builder_get_extent (self);
  if (session->extent.start > session->extent.end)
    session->extent = (FnlRange){ 0, 0 };
  session->origin = MIN (self->origin, session->extent.start);
  fnl_builder_cut_stat_captures (session);
  session->n_tracks = self->tracks->len;
  session->tracks = g_renew (FnlTrack *, session->tracks, session->n_tracks);
  fnl_parallel_for (session->n_tracks, snapshot_track, &(SnapshotJob){ self, session });
  fnl_builder_add_unfinished_frames (self, session);

  return session;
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

FnlSession *
fnl_builder_finish (FnlBuilder *self)
{
  g_autoptr (GPtrArray) tracks = g_ptr_array_new ();
  FnlSession *session;

  /* Starting with the largest keeps all cores busy to the end. */
  g_ptr_array_extend (tracks, self->tracks, NULL, NULL);
  g_ptr_array_sort (tracks, compare_most_staged_first);
  fnl_parallel_for (tracks->len, settle_track, tracks);

  fnl_builder_settle_flows (self, FNL_TIME_LIMIT);
  fnl_builder_check_fences (self);
  fnl_builder_check_tasks (self);

  session = fnl_builder_snapshot (self);
  session->is_complete = TRUE;
  fnl_builder_guess_frames (self, session);

  return session;
}
