/* Reads the records that define threads, timers, counters and so on, and maps a stream's ids to the
 * model's. A definition may be repeated, or come after the first use of its id. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-native-private.h"

/* Site ids (which identify scopes in the game's source) below this are looked up in an array, not
 * in a hash table. */
#define SMALL_SITE_LIMIT 65536

static FnlNativeTrack *
ensure_record (FnlNativeReader *self, FnlTrackKind kind, FnlTrackWriter *writer)
{
  FnlTrackId id = fnl_track_writer_get_id (writer);

  if (id >= self->tracks->len)
    g_ptr_array_set_size (self->tracks, id + 1);

  /* The entry may exist already: beyond FNL_MAX_TRACKS, the builder returns an existing track. */
  if (self->tracks->pdata[id] == NULL)
    {
      FnlNativeTrack track = { .writer = writer,
                               .id = id,
                               .kind = kind,
                               .last_scope_time = FNL_TIME_NONE,
                               .settled = FNL_TIME_NONE };

      self->tracks->pdata[id] = g_memdup2 (&track, sizeof track);
    }

  return self->tracks->pdata[id];
}

FnlNativeTrack *
fnl_native_add_track (FnlNativeReader *self, FnlTrackKind kind, const char *name)
{
  return ensure_record (self, kind, fnl_builder_add_track (self->builder, kind, name));
}

/* Called after a gap in the data. Drops the track's unfinished task wait and memory snapshot, since
 * some of their records may be lost. */
void
fnl_native_track_interrupt (FnlNativeTrack *track)
{
  g_clear_pointer (&track->awaited, g_array_unref);
  g_clear_pointer (&track->memory, fnl_gpu_memory_snapshot_unref);
}

void
fnl_native_track_free (gpointer data)
{
  FnlNativeTrack *track = data;

  if (track == NULL)
    return;

  g_clear_pointer (&track->blocks, g_array_unref);
  g_clear_pointer (&track->passes, g_array_unref);
  fnl_native_track_interrupt (track);
  g_free (track);
}

/* Adds the track for a thread or a queue. Tracks are sorted by @number, which follows the order in
 * which the game created them. */
static FnlNativeTrack *
add_numbered_track (FnlNativeReader *self, FnlTrackKind kind, guint64 number, const char *name)
{
  gboolean is_thread = kind == FNL_TRACK_THREAD;
  g_autofree char *placeholder = g_strdup_printf (is_thread ? NC_ ("placeholder", "Thread %u")
                                                            : NC_ ("placeholder", "Queue %u"),
                                                  (guint) number);
  FnlNativeTrack *track = fnl_native_add_track (self, kind, name != NULL ? name : placeholder);
  FnlTrackInfo info = fnl_builder_get_track_info (self->builder, track->id);

  info.order = (guint32) number;
  info.system_id = is_thread ? number : 0;
  fnl_builder_set_track_info (self->builder, track->id, &info);
  fnl_id_map_insert (is_thread ? &self->threads : &self->queues, number, track->id);

  return track;
}

FnlNativeTrack *
fnl_native_ensure_thread (FnlNativeReader *self, guint64 thread)
{
  FnlNativeTrack *track = fnl_id_map_find_item (&self->threads, thread, self->tracks);
  FnlTrackId shared;

  if (track == NULL && self->is_guest
      && (shared = fnl_builder_find_thread (self->builder, thread)) != FNL_ID_NONE)
    {
      track = ensure_record (self, FNL_TRACK_THREAD, fnl_builder_get_track (self->builder, shared));
      track->is_defined = TRUE;
      fnl_id_map_insert (&self->threads, thread, shared);
    }
  else if (track == NULL)
    track = add_numbered_track (self, FNL_TRACK_THREAD, thread, NULL);

  if (track->n_total_gaps != self->n_total_gaps)
    fnl_native_track_interrupt (track);
  track->n_total_gaps = self->n_total_gaps;

  return track;
}

/* A queue's track is made at its first event, not at its definition, because the Vulkan layer also
 * defines queues that never get any. */
FnlNativeTrack *
fnl_native_ensure_queue (FnlNativeReader *self, guint64 queue)
{
  FnlNativeTrack *track = fnl_id_map_find_item (&self->queues, queue, self->tracks);

  return track != NULL ? track
                       : add_numbered_track (self, FNL_TRACK_GPU_QUEUE, queue,
                                             g_hash_table_lookup (self->queue_names, &queue));
}

FnlTrackId
fnl_native_ensure_track_id (FnlNativeReader *self, guint64 thread)
{
  return thread != 0 ? fnl_native_ensure_thread (self, thread)->id : FNL_ID_NONE;
}

FnlTimerId
fnl_native_ensure_site (FnlNativeReader *self, guint64 site, FnlTrackKind kind)
{
  guint64 timer = fnl_id_map_lookup (&self->sites, site);

  if (timer != FNL_ID_MAP_MISSING)
    return timer;

  timer = fnl_builder_reserve_timer (self->builder, kind);
  fnl_id_map_insert (&self->sites, site, timer);

  if (site < SMALL_SITE_LIMIT)
    {
      while (self->small_sites->len <= site + 1)
        g_array_append_vals (self->small_sites, &(FnlTimerId){ FNL_NATIVE_NO_TIMER }, 1);
      g_array_index (self->small_sites, FnlTimerId, site + 1) = timer;
    }

  return timer;
}

static FnlTimerFlags
get_timer_flags (guint64 flags)
{
  return (flags & FNL_TRACE_SCOPE_WAIT) != 0 ? FNL_TIMER_IS_WAIT : 0;
}

FnlTimerId
fnl_native_lookup_name (const FnlNativeReader *self,
                        FnlTrackKind kind,
                        const char *name,
                        guint64 flags)
{
  gpointer timer;

  if (!g_hash_table_lookup_extended (self->named_timers[kind][get_timer_flags (flags) != 0], name,
                                     NULL, &timer))
    return FNL_NATIVE_NO_TIMER;

  return GPOINTER_TO_UINT (timer);
}

FnlTimerId
fnl_native_ensure_name (FnlNativeReader *self, FnlTrackKind kind, const char *name, guint64 flags)
{
  FnlTimerId timer = fnl_native_lookup_name (self, kind, name, flags);

  if (timer == FNL_NATIVE_NO_TIMER)
    {
      timer = fnl_builder_reserve_timer (self->builder, kind);
      fnl_builder_define_timer (self->builder, timer, name, NULL, 0, get_timer_flags (flags));
      g_hash_table_insert (self->named_timers[kind][get_timer_flags (flags) != 0], g_strdup (name),
                           GUINT_TO_POINTER (timer));
    }

  return timer;
}

FnlCounterId
fnl_native_ensure_counter (FnlNativeReader *self, guint64 counter)
{
  guint64 id = fnl_id_map_lookup (&self->counters, counter);

  if (id == FNL_ID_MAP_MISSING)
    {
      g_autofree char *name = g_strdup_printf (NC_ ("placeholder", "Counter %u"), (guint) counter);

      id = fnl_builder_add_counter (self->builder, name, NULL, FNL_UNIT_NONE);
      fnl_id_map_insert (&self->counters, counter, id);
    }

  return id;
}

FnlFenceId
fnl_native_ensure_fence (FnlNativeReader *self, guint64 fence)
{
  guint64 id = fnl_id_map_lookup (&self->fences, fence);

  if (id == FNL_ID_MAP_MISSING)
    {
      g_autofree char *placeholder =
          g_strdup_printf (NC_ ("placeholder", "Fence %u"), ++self->n_fences_seen);
      const char *name = g_hash_table_lookup (self->fence_names, &fence);

      id = fnl_builder_add_fence (self->builder, name != NULL ? name : placeholder);
      fnl_id_map_insert (&self->fences, fence, id);
    }

  return id;
}

static void
rename_track (FnlNativeReader *self, FnlNativeTrack *track, const char *name)
{
  FnlTrackInfo info = fnl_builder_get_track_info (self->builder, track->id);

  info.name = *name != '\0' ? name : info.name;
  track->is_defined |= *name != '\0';
  fnl_builder_set_track_info (self->builder, track->id, &info);
}

static void
keep_name (GHashTable *names, const FnlWireFields *record)
{
  if (*record->name != '\0')
    g_hash_table_insert (names, g_memdup2 (&record->id, sizeof record->id),
                         g_strdup (record->name));
}

static void
define_queue (FnlNativeReader *self, const FnlWireFields *record)
{
  FnlNativeTrack *track = fnl_id_map_find_item (&self->queues, record->id, self->tracks);

  if (track != NULL)
    rename_track (self, track, record->name);
  keep_name (self->queue_names, record);
}

static void
define_fence (FnlNativeReader *self, const FnlWireFields *record)
{
  guint64 id = fnl_id_map_lookup (&self->fences, record->id);

  if (id != FNL_ID_MAP_MISSING)
    fnl_builder_set_fence_name (self->builder, id, record->name);
  keep_name (self->fence_names, record);
}

static FnlTrackKind
get_track_kind (guint64 number)
{
  static const FnlTrackKind kinds[] = { FNL_TRACK_THREAD, FNL_TRACK_GPU_QUEUE, FNL_TRACK_ASYNC,
                                        FNL_TRACK_CORE };

  return number < G_N_ELEMENTS (kinds) ? kinds[number] : FNL_TRACK_ASYNC;
}

/* Defines a track, in a file that was exported from a session. Other records may use its id as a
 * thread or as a queue. */
static void
define_track (FnlNativeReader *self, const FnlWireFields *record)
{
  FnlNativeTrack *track = fnl_id_map_find_item (&self->threads, record->track.id, self->tracks);
  FnlTrackInfo info = {
    .name = record->grouped.name,
    .group = fnl_native_or_null (record->grouped.group),
    .system_id = record->track.system_id,
    .order = fnl_wire_to_signed (record->track.order),
    .group_order = fnl_wire_to_signed (record->track.group_order),
  };

  if (track == NULL)
    track = fnl_native_add_track (self, get_track_kind (record->track.kind), info.name);

  fnl_builder_set_track_info (self->builder, track->id, &info);
  track->is_defined = TRUE;
  fnl_id_map_insert (&self->threads, record->track.id, track->id);
  fnl_id_map_insert (&self->queues, record->track.id, track->id);
}

static void
define_counter (FnlNativeReader *self, const FnlWireFields *record)
{
  static const FnlUnit units[] = {
    [FNL_TRACE_UNIT_NONE] = FNL_UNIT_NONE,
    [FNL_TRACE_UNIT_BYTES] = FNL_UNIT_BYTES,
    [FNL_TRACE_UNIT_NANOSECONDS] = FNL_UNIT_NANOSECONDS,
    [FNL_TRACE_UNIT_PERCENT] = FNL_UNIT_PERCENT,
    [FNL_WIRE_UNIT_MILLISECONDS] = FNL_UNIT_MILLISECONDS,
  };
  guint64 unit = record->counter.unit;

  fnl_builder_describe_counter (self->builder, fnl_native_ensure_counter (self, record->counter.id),
                                record->grouped.name, fnl_native_or_null (record->grouped.group),
                                unit < G_N_ELEMENTS (units) ? units[unit] : FNL_UNIT_NONE);
}

/* A problem record holds the running total for its code, so add only the increase. */
static void
define_problem (FnlNativeReader *self, const FnlWireFields *record)
{
  const char *code = record->problem_text.code, *phrase = record->problem_text.phrase;
  guint64 count = record->problem.count;
  const guint64 *known = g_hash_table_lookup (self->problem_counts, code);
  guint64 before = known != NULL ? *known : 0;
  FnlMoment moment = { fnl_wire_to_optional (record->problem.time, record->time),
                       fnl_native_ensure_track_id (self, record->thread) };

  if (count <= before)
    return;

  if (!fnl_time_is_valid (moment.time))
    moment.time = FNL_TIME_NONE;
  fnl_builder_add_problem (
      self->builder, code, fnl_native_get_severity (code, record->problem.is_loss != 0),
      count - before, moment, "%s", *phrase != '\0' ? phrase : record->problem_text.message);
  g_hash_table_insert (self->problem_counts, g_strdup (code), g_memdup2 (&count, sizeof count));
}

static void
define_process (FnlNativeReader *self, const FnlWireFields *record)
{
  fnl_builder_set_detail (self->builder, "Process", record->name);
  fnl_builder_set_number_detail (self->builder, "Process ID", record->id);
}

/* Returns whether @key is new to @seen, and if so stores the session's @id under it. */
static gboolean
is_first_time (FnlIdMap *seen, guint64 key, guint64 id)
{
  if (fnl_id_map_lookup (seen, key) != FNL_ID_MAP_MISSING)
    return FALSE;

  fnl_id_map_insert (seen, key, MIN (id, FNL_ID_MAP_MISSING - 1));
  return TRUE;
}

void
fnl_native_read_definition (FnlNativeReader *self, const FnlWireFields *record)
{
  switch (record->type)
    {
    case FNL_WIRE_PROCESS:
      define_process (self, record);
      break;
    case FNL_WIRE_THREAD:
      if (!self->is_guest)
        rename_track (self, fnl_native_ensure_thread (self, record->id), record->name);
      break;
    case FNL_WIRE_TRACK:
      define_track (self, record);
      break;
    case FNL_WIRE_QUEUE:
      define_queue (self, record);
      break;
    case FNL_WIRE_FENCE:
      define_fence (self, record);
      break;
    case FNL_WIRE_COUNTER:
      define_counter (self, record);
      break;
    case FNL_WIRE_PROBLEM:
      define_problem (self, record);
      break;
    case FNL_WIRE_METADATA:
      fnl_builder_set_detail (self->builder, record->pair.key, record->pair.value);
      break;
    case FNL_WIRE_STAT_METADATA:
      fnl_builder_set_stat_metadata (self->builder, record->pair.key, record->pair.value);
      break;

    /* A stream that runs beside Tracy's gets no wait flags. If any timer is flagged, the analyses
     * stop recognising waits by name, and would miss Tracy's waits. */
    case FNL_WIRE_SITE:
      fnl_builder_define_timer (
          self->builder,
          fnl_native_ensure_site (self, record->id, get_track_kind (record->site.track_kind)),
          record->name, fnl_native_or_null (record->site_text.file), (guint32) record->site.line,
          self->is_guest ? 0 : get_timer_flags (record->site.flags));
      break;

    case FNL_WIRE_STAT_CATEGORY:
      if (is_first_time (&self->categories, record->id, (guint32) record->id))
        fnl_builder_add_stat_category (self->builder, (gint32) record->id, record->name);
      break;

    case FNL_WIRE_STAT:
      if (is_first_time (&self->stats, record->id, record->id))
        fnl_builder_define_stat (self->builder,
                                 &(FnlStatDefinition){ record->id, record->name,
                                                       (gint32) record->stat.category,
                                                       record->stat.is_inline != 0 });
      break;

    case FNL_WIRE_SWAP_CHAIN:
      if (!self->has_swap_chain)
        fnl_builder_add_swap_chain (
            self->builder, &(FnlSwapChain){ record->name, record->value, .is_chosen = TRUE });
      self->has_swap_chain = TRUE;
      break;

    case FNL_WIRE_CAPTURE:
      if (is_first_time (&self->captures, record->capture.start, 0))
        fnl_native_stage_ordered (self, record);
      break;

    case FNL_WIRE_KINDS: /* only FnlPrologue uses this record */
      break;

    default:
      fnl_native_report_unknown (self);
      break;
    }
}
