/* For a flight recorder: frees the game's ids and names that the kept data no longer uses. */

#include "config.h"

#include "fnl-native-extension.h"
#include "fnl-native.h"

/* How many unused ids the flight recorder keeps. A game defines its sites (scopes in its source),
 * threads, counters and GPU names only once, so an id that is used after it was freed has no name.
 * Dynamic names need no spare ids, since they are sent with every use. */
#define N_SPARE_SITES 65536
#define N_SPARE_THREADS 512
#define N_SPARE_COUNTERS 2048
#define N_SPARE_GPU_NAMES 4096 /* the limit for queue names, and for fence names */

/* The flight recorder keeps this many unused tracks and fences, so that they keep their place in
 * the timeline if they are used again. */
#define N_SPARE_QUEUES 64
#define N_SPARE_ASYNC_TRACKS 64
#define N_SPARE_FENCES 256

#define N_SPARE_CAPTURES 64

static gboolean
has_id (const FnlIdMap *map, guint64 key)
{
  return fnl_id_map_lookup (map, key) != FNL_ID_MAP_MISSING;
}

static void
add_busy_tracks (FnlNativeReader *self, FnlUsage *usage)
{
  for (guint id = 0; id < self->tracks->len; id++)
    {
      const FnlNativeTrack *track = self->tracks->pdata[id];

      if (track == NULL)
        continue;

      fnl_native_add_pass_usage (track, usage);
      if (track->memory != NULL || (track->awaited != NULL && track->awaited->len > 0))
        fnl_usage_add (usage, FNL_ID_TRACK, id);
    }
}

static gboolean
is_async_track_unused (gpointer name, gpointer track, gpointer usage)
{
  return !fnl_usage_has (usage, FNL_ID_TRACK, ((const FnlNativeTrack *) track)->id);
}

static void
forget_tracks (FnlNativeReader *self, FnlUsage *usage)
{
  g_auto (FnlIdMap) async_ids = { 0 };

  for (guint id = 0; id < self->tracks->len; id++)
    if (self->tracks->pdata[id] != NULL
        && ((const FnlNativeTrack *) self->tracks->pdata[id])->kind == FNL_TRACK_ASYNC)
      fnl_id_map_insert (&async_ids, id, id);

  fnl_usage_prune_map (usage, FNL_ID_TRACK, &async_ids, N_SPARE_ASYNC_TRACKS);
  fnl_usage_prune_map (usage, FNL_ID_TRACK, &self->threads, N_SPARE_THREADS);
  fnl_usage_prune_map (usage, FNL_ID_TRACK, &self->queues, N_SPARE_QUEUES);
  g_hash_table_foreach_remove (self->async_tracks, is_async_track_unused, usage);

  for (guint id = 0; id < self->tracks->len; id++)
    if (!fnl_usage_has (usage, FNL_ID_TRACK, id))
      g_clear_pointer (&self->tracks->pdata[id], fnl_native_track_free);
}

static gboolean
is_timer_unused (gpointer name, gpointer timer, gpointer usage)
{
  return !fnl_usage_has (usage, FNL_ID_TIMER, GPOINTER_TO_UINT (timer));
}

static void
forget_timers (FnlNativeReader *self, FnlUsage *usage)
{
  fnl_usage_prune_map (usage, FNL_ID_TIMER, &self->sites, N_SPARE_SITES);
  for (guint site = 0; site + 1 < self->small_sites->len; site++)
    if (!has_id (&self->sites, site))
      g_array_index (self->small_sites, FnlTimerId, site + 1) = FNL_NATIVE_NO_TIMER;

  for (guint i = 0; i < 2 * FNL_N_TRACK_KINDS; i++)
    g_hash_table_foreach_remove (self->named_timers[i / 2][i % 2], is_timer_unused, usage);
}

/* Removes the entries of @names (id -> name of a queue or a fence) whose ids are not in @ids, but
 * keeps N_SPARE_GPU_NAMES of them. */
static void
forget_gpu_names (GHashTable *names, const FnlIdMap *ids)
{
  g_autoptr (GArray) unused = g_array_new (FALSE, FALSE, sizeof (FnlIdMapEntry));
  GHashTableIter iter;
  const guint64 *id;

  g_hash_table_iter_init (&iter, names);
  while (g_hash_table_iter_next (&iter, (gpointer *) &id, NULL))
    if (!has_id (ids, *id))
      g_array_append_vals (unused, &(FnlIdMapEntry){ *id }, 1);

  for (guint i = fnl_usage_choose_spares (unused, N_SPARE_GPU_NAMES); i < unused->len; i++)
    g_hash_table_remove (names, &g_array_index (unused, FnlIdMapEntry, i).key);
}

static void
forget_stats (FnlNativeReader *self, FnlUsage *usage)
{
  g_autoptr (GArray) captures = fnl_id_map_list (&self->captures);

  fnl_usage_prune_map (usage, FNL_ID_STAT, &self->stats, 0);
  fnl_usage_prune_map (usage, FNL_ID_STAT_CATEGORY, &self->categories, 0);
  for (guint i = fnl_usage_choose_spares (captures, N_SPARE_CAPTURES); i < captures->len; i++)
    fnl_id_map_remove (&self->captures, g_array_index (captures, FnlIdMapEntry, i).key);
}

void
fnl_native_forget (gpointer reader, FnlUsage *usage)
{
  FnlNativeReader *self = reader;

  add_busy_tracks (self, usage);
  fnl_native_add_ordered_usage (self, usage);
  fnl_native_add_extension_usage (self, usage);

  forget_tracks (self, usage);
  forget_timers (self, usage);
  forget_stats (self, usage);
  fnl_usage_prune_map (usage, FNL_ID_COUNTER, &self->counters, N_SPARE_COUNTERS);
  fnl_usage_prune_map (usage, FNL_ID_FENCE, &self->fences, N_SPARE_FENCES);
  forget_gpu_names (self->queue_names, &self->queues);
  forget_gpu_names (self->fence_names, &self->fences);
}

gboolean
fnl_native_needs_definition (gconstpointer reader, FnlWireRecordType type, guint64 id)
{
  const FnlNativeReader *self = reader;

  switch (type)
    {
    case FNL_WIRE_THREAD:
    case FNL_WIRE_TRACK:
      return has_id (&self->threads, id);
    case FNL_WIRE_SITE:
      return has_id (&self->sites, id);
    case FNL_WIRE_COUNTER:
      return has_id (&self->counters, id);
    case FNL_WIRE_QUEUE:
      return g_hash_table_contains (self->queue_names, &id);
    case FNL_WIRE_FENCE:
      return g_hash_table_contains (self->fence_names, &id);
    case FNL_WIRE_STAT_CATEGORY:
      return has_id (&self->categories, id);
    case FNL_WIRE_STAT:
      return has_id (&self->stats, id);
    case FNL_WIRE_CAPTURE:
      return fnl_wire_to_signed (id) >= self->last_capture_end;
    default:
      return TRUE;
    }
}
