/* Lets a flight recorder forget the ids and names that nothing uses any more. Ids in use stay as
 * they are, and the others become vacant, to be handed out again. */

#include "config.h"

#include "fnl-track-writer-private.h"
#include "parts/fnl-part.h"

/* The bytes that an id costs besides its name and its data: exactly in one snapshot, and roughly in
 * the builder, its snapshots and a reader's tables together. */
static const struct
{
  gsize in_snapshot;
  gsize in_all;
} id_sizes[FNL_N_ID_KINDS] = {
  [FNL_ID_TIMER] = { sizeof (FnlTimer), 2 * sizeof (FnlTimer) + 128 },
  [FNL_ID_TRACK] = { sizeof (FnlTrack), 2 * sizeof (FnlTrack) + sizeof (FnlTrackWriter) + 256 },
  [FNL_ID_COUNTER] = { sizeof (FnlCounter), 3 * sizeof (FnlCounter) + 64 },
  [FNL_ID_FENCE] = { sizeof (FnlFence), 4 * sizeof (FnlFence) + 192 },
  [FNL_ID_LOCATION] = { sizeof (FnlLocation), 3 * sizeof (FnlLocation) + 128 },
  [FNL_ID_STACK] = { sizeof (FnlStack), 2 * sizeof (FnlStack) + 96 },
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

/* How many ids of @kind exist, vacant ones included. */
static guint64
count_ids (const FnlBuilder *self, FnlIdKind kind)
{
  const FnlSession *session = self->session;
  const guint64 counts[FNL_N_ID_KINDS] = {
    [FNL_ID_TIMER] = session->timers.end,
    [FNL_ID_TRACK] = self->tracks->len,
    [FNL_ID_COUNTER] = session->n_counters,
    [FNL_ID_FENCE] = session->n_fences,
    [FNL_ID_LOCATION] = session->samples.locations.end,
    [FNL_ID_STACK] = session->samples.stacks.end,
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
estimate_size (const FnlUsage *usage)
{
  double size = 1;

  for (FnlIdKind kind = 0; kind < FNL_N_ID_KINDS; kind++)
    size += (double) (fnl_usage_count (usage, kind) * id_sizes[kind].in_all);

  return size;
}

/* Vacant ids are taken from the end of their list, so the lowest is listed last. */
void
fnl_builder_vacate_unused (FnlBuilder *self,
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

void
fnl_builder_move_name (FnlBuilder *self, const char **name)
{
  if (*name != NULL)
    *name = fnl_interner_add (self->session->names, *name, strlen (*name));
}

static void
move_names_of_array (FnlBuilder *self, const FnlPartArray *member)
{
  FnlPagedArray *array = fnl_session_get_array (self->session, member);

  for (guint64 index = array->first; member->layout.texts != 0 && index < array->end; index++)
    {
      const char **words = fnl_paged_array_edit (array, index);

      for (guint32 texts = member->layout.texts; texts != 0; texts &= texts - 1)
        fnl_builder_move_name (self, &words[g_bit_nth_lsf (texts, -1)]);
    }
}

void
fnl_builder_move_keys (FnlBuilder *self, FnlIdMap *map)
{
  g_autoptr (GArray) entries = fnl_id_map_list (map);

  fnl_id_map_clear (map);
  FNL_ARRAY_FOREACH (const FnlIdMapEntry, entry, entries)
    {
      const char *name = GSIZE_TO_POINTER (entry->key);

      fnl_builder_move_name (self, &name);
      fnl_id_map_insert (map, (guintptr) name, entry->value);
    }
}

void
fnl_builder_forget_unused (FnlBuilder *self, FnlForgetFunc reader_func, gpointer reader)
{
  g_autoptr (FnlSession) snapshot = fnl_builder_snapshot (self);
  g_autoptr (FnlUsage) usage = fnl_usage_new (snapshot, FNL_RANGE_ALL);
  G_GNUC_UNUSED g_autoptr (FnlInterner) old_names = NULL;
  double shown_size = estimate_size (usage);

  FNL_CALL_PARTS (hold, self, usage);
  reader_func (reader, usage);
  self->extent.end = snapshot->extent.end;

  /* The names that are left move to a new interner. Older snapshots keep the old one alive. */
  old_names = self->session->names;
  self->session->names = fnl_interner_new ();
  FNL_CALL_PARTS (forget, self, usage);
  FNL_FOR_PARTS (part)
    FNL_FOR_ARRAYS (array, part)
      move_names_of_array (self, array);

  self->spare_names_size = (gsize) ((double) fnl_builder_get_names_size (self)
                                    * (1 - shown_size / estimate_size (usage)));
}
