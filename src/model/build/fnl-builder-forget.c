/* Lets a flight recorder free the ids and names that nothing uses any more. Ids in use stay as they
 * are, and the others become vacant, to be reused. */

#include "config.h"

#include "fnl-track-writer-private.h"
#include "parts/fnl-part.h"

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

guint32
fnl_builder_take_id (FnlBuilder *self, FnlIdKind kind, FnlPagedArray *array)
{
  guint32 id = fnl_builder_take_vacant_id (self, kind);

  if (id != FNL_ID_NONE)
    return id;

  fnl_paged_array_append (array);
  return array->end - 1;
}

/* The builder's own session has no tracks, so for track ids this counts the track writers. */
static guint64
count_ids (const FnlBuilder *self, FnlIdKind kind)
{
  return kind == FNL_ID_TRACK ? self->tracks->len
                              : fnl_id_kind_get_type (kind)->count (self->session);
}

gsize
fnl_builder_get_names_size (const FnlBuilder *self)
{
  gsize size = fnl_interner_get_memory_size (self->session->names);

  for (FnlIdKind kind = 0; kind < FNL_N_ID_KINDS; kind++)
    size += (count_ids (self, kind) - self->vacant_ids[kind]->len)
            * fnl_id_kind_get_type (kind)->size_in_all;

  return size;
}

gsize
fnl_builder_get_droppable_size (const FnlBuilder *self, const FnlSession *snapshot)
{
  gsize size = fnl_session_get_memory_size (snapshot) + fnl_builder_get_names_size (self)
               + self->tasks_by_id.length * 2 * sizeof (FnlTaskIdSlot);
  gsize excluded = self->spare_names_size;

  for (FnlIdKind kind = 0; kind < FNL_N_ID_KINDS; kind++)
    excluded += count_ids (self, kind) * fnl_id_kind_get_type (kind)->size_in_snapshot;

  return size - MIN (size, excluded);
}

static double
estimate_size (const FnlUsage *usage)
{
  double size = 1;

  for (FnlIdKind kind = 0; kind < FNL_N_ID_KINDS; kind++)
    size += (double) (fnl_usage_count (usage, kind) * fnl_id_kind_get_type (kind)->size_in_all);

  return size;
}

/* Lists the freed ids from highest to lowest. They are taken from the end, so low ids go first. */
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
move_name (gpointer builder, const char **name)
{
  fnl_builder_move_name (builder, name);
}

static void
move_names_of_array (FnlBuilder *self, const FnlPartArray *member)
{
  FnlPagedArray *array = fnl_session_get_array (self->session, member);

  if (member->packing != NULL)
    fnl_paged_array_replace_texts (array, move_name, self);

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

  /* Move the names still in use to a new interner. Older snapshots keep the old one alive. */
  old_names = self->session->names;
  self->session->names = fnl_interner_new ();
  FNL_CALL_PARTS (forget, self, usage);
  FNL_FOR_PARTS (part)
    FNL_FOR_ARRAYS (array, part)
      move_names_of_array (self, array);

  self->spare_names_size = (gsize) ((double) fnl_builder_get_names_size (self)
                                    * (1 - shown_size / estimate_size (usage)));
}
