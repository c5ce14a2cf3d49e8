#include "config.h"

#include "fnl-id-map.h"

/* The map uses linear probing. Values are stored plus one, so that a zeroed entry is empty. */

static inline guint64
mix (guint64 key)
{
  key = (key ^ (key >> 32)) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);

  return key ^ (key >> 32);
}

guint
fnl_id_hash (gconstpointer id)
{
  return (guint) mix (*(const guint64 *) id);
}

static inline gsize
home_of (const FnlIdMap *map, guint64 key)
{
  return mix (key) & (map->capacity - 1);
}

static inline FnlIdMapEntry *
find_entry (const FnlIdMap *map, guint64 key)
{
  gsize i = home_of (map, key);

  while (map->entries[i].value != 0 && map->entries[i].key != key)
    i = (i + 1) & (map->capacity - 1);

  return &map->entries[i];
}

void
fnl_id_map_clear (FnlIdMap *map)
{
  g_free (map->entries);
  *map = (FnlIdMap){ 0 };
}

guint64
fnl_id_map_lookup (const FnlIdMap *map, guint64 key)
{
  return map->capacity == 0 ? FNL_ID_MAP_MISSING : find_entry (map, key)->value - 1;
}

static void
grow (FnlIdMap *map)
{
  g_autofree FnlIdMapEntry *old = map->entries;
  gsize old_capacity = map->capacity;

  map->capacity = MAX (8, old_capacity * 2);
  map->entries = g_new0 (FnlIdMapEntry, map->capacity);
  for (gsize i = 0; i < old_capacity; i++)
    if (old[i].value != 0)
      *find_entry (map, old[i].key) = old[i];
}

void
fnl_id_map_insert (FnlIdMap *map, guint64 key, guint64 value)
{
  FnlIdMapEntry *entry;

  g_return_if_fail (value != FNL_ID_MAP_MISSING);

  if (map->length * 2 >= map->capacity)
    grow (map);

  entry = find_entry (map, key);
  map->length += entry->value == 0;
  *entry = (FnlIdMapEntry){ key, value + 1 };
}

void
fnl_id_map_remove (FnlIdMap *map, guint64 key)
{
  gsize mask = map->capacity - 1;
  gsize hole;

  if (fnl_id_map_lookup (map, key) == FNL_ID_MAP_MISSING)
    return;

  /* Backward-shift deletion: move later entries of the probe chain into the hole, so that lookups
   * still find them. */
  hole = find_entry (map, key) - map->entries;
  for (gsize i = (hole + 1) & mask; map->entries[i].value != 0; i = (i + 1) & mask)
    if (((i - home_of (map, map->entries[i].key)) & mask) >= ((i - hole) & mask))
      {
        map->entries[hole] = map->entries[i];
        hole = i;
      }
  map->entries[hole].value = 0;
  map->length--;
}

GArray *
fnl_id_map_list (const FnlIdMap *map)
{
  GArray *entries = g_array_sized_new (FALSE, FALSE, sizeof (FnlIdMapEntry), map->length);

  for (gsize i = 0; i < map->capacity; i++)
    if (map->entries[i].value != 0)
      g_array_append_vals (entries,
                           &(FnlIdMapEntry){ map->entries[i].key, map->entries[i].value - 1 }, 1);

  return entries;
}

gpointer
fnl_id_map_ensure_record (FnlIdMap *map, guint64 key, GArray *records)
{
  guint64 index = fnl_id_map_lookup (map, key);

  if (index == FNL_ID_MAP_MISSING)
    {
      index = records->len;
      fnl_id_map_insert (map, key, index);
      g_array_set_size (records, index + 1);
    }

  return records->data + index * g_array_get_element_size (records);
}

gpointer
fnl_id_map_find_item (const FnlIdMap *map, guint64 key, const GPtrArray *items)
{
  guint64 index = fnl_id_map_lookup (map, key);

  return index != FNL_ID_MAP_MISSING ? items->pdata[index] : NULL;
}

gpointer
fnl_id_map_add_item (FnlIdMap *map, guint64 key, GPtrArray *items, gpointer item)
{
  fnl_id_map_insert (map, key, items->len);
  g_ptr_array_add (items, item);

  return item;
}
