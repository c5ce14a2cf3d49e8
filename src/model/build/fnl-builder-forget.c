#include "config.h"

/* Forgets the names that nothing uses any more. Ids in use stay as they are, and the others become
 * vacant, to be handed out again. */

#include "fnl-builder-private.h"
#include "fnl-session-private.h"
#include "fnl-track-writer-private.h"

/* The first timers stay, so that the plot of one that occurs only now and then goes on. */
#define N_LASTING_TIMERS 1024

#define N_SPARE_STATS 8192
#define N_SPARE_CATEGORIES 1024

/* What an id costs besides its name and its data: in a snapshot, and about what it does in all of
 * the builder, its snapshots and a reader's tables. */
static const struct
{
  gsize in_snapshot;
  gsize in_all;
} id_sizes[FNL_N_ID_KINDS] = {
  [FNL_ID_TIMER] = { sizeof (FnlTimer), 2 * sizeof (FnlTimer) + 128 },
  [FNL_ID_TRACK] = { sizeof (FnlTrack), 2 * sizeof (FnlTrack) + sizeof (FnlTrackWriter) + 256 },
  [FNL_ID_COUNTER] = { sizeof (FnlCounter), 3 * sizeof (FnlCounter) + 64 },
  [FNL_ID_FENCE] = { sizeof (FnlFence), 3 * sizeof (FnlFence) + 192 },
  [FNL_ID_STAT] = { sizeof (FnlStatDefinition), 2 * sizeof (FnlStatDefinition) + 64 },
  [FNL_ID_STAT_CATEGORY] = { sizeof (FnlStatCategory), 2 * sizeof (FnlStatCategory) + 64 },
};

guint32
fnl_builder_take_vacant_id (FnlBuilder *self, FnlIdKind kind)
{
  GArray *vacant = self->vacant_ids[kind];
  guint32 id;

  if (vacant->len == 0)
    return FNL_ID_NONE;

  id = g_array_index (vacant, guint32, vacant->len - 1);
  g_array_set_size (vacant, vacant->len - 1);

  return id;
}

/* The vacant ones included. */
static guint64
count_ids (const FnlBuilder *self, FnlIdKind kind)
{
  const FnlSession *session = self->session;
  const guint64 counts[FNL_N_ID_KINDS] = {
    [FNL_ID_TIMER] = session->timers.end,
    [FNL_ID_TRACK] = self->tracks->len,
    [FNL_ID_COUNTER] = session->n_counters,
    [FNL_ID_FENCE] = session->n_fences,
    [FNL_ID_STAT] = fnl_paged_array_length (&session->frame_stats.definitions),
    [FNL_ID_STAT_CATEGORY] = fnl_paged_array_length (&session->frame_stats.categories),
  };

  return counts[kind];
}

gsize
fnl_builder_get_names_size (const FnlBuilder *self)
{
  gsize size = fnl_interner_get_memory_size (self->session->names);

  for (FnlIdKind kind = 0; kind < FNL_N_ID_KINDS; kind++)
    size += (count_ids (self, kind) - self->vacant_ids[kind]->len) * id_sizes[kind].in_all;

  return size;
}

gsize
fnl_builder_get_droppable_size (const FnlBuilder *self, const FnlSession *snapshot)
{
  gsize size = fnl_session_get_memory_size (snapshot) + fnl_builder_get_names_size (self)
               + self->tasks_by_id.length * 3 * sizeof (FnlIdMapEntry);
  gsize excluded = self->spare_names_size;

  for (FnlIdKind kind = 0; kind < FNL_N_ID_KINDS; kind++)
    excluded += count_ids (self, kind) * id_sizes[kind].in_snapshot;

  return size - MIN (size, excluded);
}

static double
weigh (const FnlUsage *usage)
{
  double size = 1;

  for (FnlIdKind kind = 0; kind < FNL_N_ID_KINDS; kind++)
    size += (double) (fnl_usage_count (usage, kind) * id_sizes[kind].in_all);

  return size;
}

/* Finding what is needed */

static void
spare_definitions (FnlUsage *usage, const FnlFrameStats *stats)
{
  g_auto (FnlIdMap) ids = { 0 };

  for (guint64 i = stats->definitions.first; i < stats->definitions.end; i++)
    {
      guint64 id = fnl_paged_array_at (&stats->definitions, FnlStatDefinition, i)->id;

      if (id != FNL_ID_MAP_MISSING)
        fnl_id_map_insert (&ids, id, id);
    }
  fnl_usage_prune_map (usage, FNL_ID_STAT, &ids, N_SPARE_STATS);
  fnl_id_map_clear (&ids);

  for (guint64 i = stats->categories.first; i < stats->categories.end; i++)
    {
      guint32 index = fnl_paged_array_at (&stats->categories, FnlStatCategory, i)->index;

      fnl_id_map_insert (&ids, index, index);
    }
  fnl_usage_prune_map (usage, FNL_ID_STAT_CATEGORY, &ids, N_SPARE_CATEGORIES);
}

/* What the builder holds that no snapshot shows yet. */
static void
add_pending (FnlBuilder *self, FnlUsage *usage)
{
  for (guint i = 0; i < self->tracks->len; i++)
    {
      const FnlTrackWriter *track = g_ptr_array_index (self->tracks, i);

      if (track->n_staged > 0 || track->kind == FNL_TRACK_CORE
          || track == self->overflow_tracks[track->kind])
        fnl_usage_add (usage, FNL_ID_TRACK, i);
      for (gsize staged = 0; staged < track->n_staged; staged++)
        fnl_usage_add (usage, FNL_ID_TIMER, track->staged[staged].timer);
    }

  fnl_builder_add_flow_usage (self, usage);
  fnl_builder_forget_switched_threads (self, usage);
}

/* A thread's CPU time is a counter for as long as the thread has a track. */
static void
prune_own_maps (FnlBuilder *self, FnlUsage *usage)
{
  g_autoptr (GArray) cpu_times = fnl_id_map_list (&self->cpu_time_counters);

  for (guint i = 0; i < cpu_times->len; i++)
    {
      const FnlIdMapEntry *entry = &g_array_index (cpu_times, FnlIdMapEntry, i);

      if (fnl_usage_has (usage, FNL_ID_TRACK, entry->key))
        fnl_usage_add (usage, FNL_ID_COUNTER, entry->value);
    }

  fnl_usage_prune_map (usage, FNL_ID_COUNTER, &self->cpu_time_counters, 0);
  fnl_usage_prune_map (usage, FNL_ID_TRACK, &self->tracks_by_thread, 0);
  for (guint kind = 0; kind < FNL_N_TRACK_KINDS; kind++)
    fnl_usage_prune_map (usage, FNL_ID_TIMER, &self->timers_by_name[kind], 0);
}

/* Vacating the rest */

static void
vacate_timer (FnlBuilder *self, guint32 id)
{
  *(FnlTimer *) fnl_paged_array_edit (&self->session->timers, id) =
      (FnlTimer){ .name = "", .canonical = id };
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
vacate_counter (FnlBuilder *self, guint32 id)
{
  fnl_counter_clear (&self->session->counters[id]);
  fnl_counter_init (&self->session->counters[id], "", NULL, FNL_UNIT_NONE);
}

static void
vacate_fence (FnlBuilder *self, guint32 id)
{
  FnlFence *fence = &self->session->fences[id];

  fence->name = "";
  fnl_paged_array_clear (&fence->signals);
  fnl_paged_array_clear (&fence->waits);
  fnl_paged_array_clear (&fence->highest);
}

/* The lowest id is listed last, and so is taken first. */
static void
vacate_unused (FnlBuilder *self,
               const FnlUsage *usage,
               FnlIdKind kind,
               void (*vacate) (FnlBuilder *self, guint32 id))
{
  g_array_set_size (self->vacant_ids[kind], 0);
  for (guint32 id = count_ids (self, kind); id-- > 0;)
    if (!fnl_usage_has (usage, kind, id))
      {
        vacate (self, id);
        g_array_append_val (self->vacant_ids[kind], id);
      }
}

static gboolean
is_stat_used (gpointer stat, gpointer usage)
{
  return fnl_usage_has (usage, FNL_ID_STAT, ((const FnlStatDefinition *) stat)->id);
}

static gboolean
is_category_used (gpointer category, gpointer usage)
{
  return fnl_usage_has (usage, FNL_ID_STAT_CATEGORY,
                        (guint32) ((const FnlStatCategory *) category)->index);
}

/* Moving the names that are left to a new interner. Older snapshots keep the old one. */

void
fnl_builder_move_name (FnlBuilder *self, const char **name)
{
  if (*name != NULL)
    *name = fnl_interner_add (self->session->names, *name, strlen (*name));
}

static void
move_names_of_array (FnlBuilder *self, const FnlSessionArray *member)
{
  FnlPagedArray *array = G_STRUCT_MEMBER_P (self->session, member->offset);

  for (guint64 index = array->first; member->layout.texts != 0 && index < array->end; index++)
    {
      const char **words = fnl_paged_array_edit (array, index);

      for (guint32 texts = member->layout.texts; texts != 0; texts &= texts - 1)
        fnl_builder_move_name (self, &words[g_bit_nth_lsf (texts, -1)]);
    }
}

/* For a map whose keys are interned names. */
static void
move_keys (FnlBuilder *self, FnlIdMap *map)
{
  g_autoptr (GArray) entries = fnl_id_map_list (map);

  fnl_id_map_clear (map);
  for (guint i = 0; i < entries->len; i++)
    {
      const FnlIdMapEntry *entry = &g_array_index (entries, FnlIdMapEntry, i);
      const char *name = GSIZE_TO_POINTER (entry->key);

      fnl_builder_move_name (self, &name);
      fnl_id_map_insert (map, (guintptr) name, entry->value);
    }
}

static void
move_names (FnlBuilder *self)
{
  FnlSession *session = self->session;
  G_GNUC_UNUSED g_autoptr (FnlInterner) old_names = session->names;

  session->names = fnl_interner_new ();
  fnl_builder_move_name (self, &session->format);
  for (guint i = 0; i < fnl_session_n_arrays; i++)
    move_names_of_array (self, &fnl_session_arrays[i]);

  for (guint i = 0; i < self->tracks->len; i++)
    {
      FnlTrackWriter *track = g_ptr_array_index (self->tracks, i);

      fnl_builder_move_name (self, &track->info.name);
      fnl_builder_move_name (self, &track->info.group);
      track->changed = TRUE;
    }
  for (guint i = 0; i < session->n_counters; i++)
    {
      fnl_builder_move_name (self, &session->counters[i].name);
      fnl_builder_move_name (self, &session->counters[i].group);
    }
  for (guint i = 0; i < session->n_fences; i++)
    fnl_builder_move_name (self, &session->fences[i].name);

  for (guint kind = 0; kind < FNL_N_TRACK_KINDS; kind++)
    move_keys (self, &self->timers_by_name[kind]);
  move_keys (self, &self->details_by_key);
  move_keys (self, &self->metadata_by_key);
  fnl_builder_move_flow_names (self);
}

void
fnl_builder_forget_unused (FnlBuilder *self, FnlForgetFunc reader_func, gpointer reader)
{
  g_autoptr (FnlSession) snapshot = fnl_builder_snapshot (self);
  g_autoptr (FnlUsage) usage = fnl_usage_new (snapshot, FNL_RANGE_ALL);
  FnlFrameStats *stats = &self->session->frame_stats;
  double shown_weight = weigh (usage);

  for (FnlTrackId id = 0; id < snapshot->n_tracks; id++)
    if (fnl_track_is_empty (snapshot->tracks[id]))
      fnl_track_writer_shrink (g_ptr_array_index (self->tracks, id));

  for (FnlTimerId id = 0; id < N_LASTING_TIMERS; id++)
    fnl_usage_add (usage, FNL_ID_TIMER, id);
  add_pending (self, usage);
  spare_definitions (usage, stats);
  reader_func (reader, usage);
  prune_own_maps (self, usage);

  self->extent.end = snapshot->extent.end;
  vacate_unused (self, usage, FNL_ID_TIMER, vacate_timer);
  vacate_unused (self, usage, FNL_ID_TRACK, vacate_track);
  vacate_unused (self, usage, FNL_ID_COUNTER, vacate_counter);
  vacate_unused (self, usage, FNL_ID_FENCE, vacate_fence);
  fnl_filter_front (&stats->definitions, stats->definitions.end, is_stat_used, usage);
  fnl_filter_front (&stats->categories, stats->categories.end, is_category_used, usage);
  move_names (self);

  self->spare_names_size =
      (gsize) ((double) fnl_builder_get_names_size (self) * (1 - shown_weight / weigh (usage)));
}
