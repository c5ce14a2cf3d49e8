/* A hash map from 64-bit keys to 64-bit values, for look-ups on hot paths, where a GHashTable would
 * have to allocate each key. */

#pragma once

#include <glib.h>

#define FNL_ID_MAP_MISSING G_MAXUINT64

typedef struct
{
  guint64 key;
  guint64 value;
} FnlIdMapEntry;

/* A hash map. A zero-filled struct is a valid empty one. */
typedef struct
{
  gsize length;

  /* private */
  FnlIdMapEntry *entries;
  gsize capacity;
} FnlIdMap;

void fnl_id_map_clear (FnlIdMap *map);

/* The value of @key, or FNL_ID_MAP_MISSING, which is the one value that cannot be stored. */
guint64 fnl_id_map_lookup (const FnlIdMap *map, guint64 key);
void fnl_id_map_insert (FnlIdMap *map, guint64 key, guint64 value);
void fnl_id_map_remove (FnlIdMap *map, guint64 key);

/* Uses @map as an index into @records, a GArray that zeroes new elements. Returns the record of
 * @key, and appends one if @key is new. The pointer is valid until @records grows again. */
gpointer fnl_id_map_ensure_record (FnlIdMap *map, guint64 key, GArray *records);

/* These use @map as an index into @items. find_item() returns NULL for an unknown key. add_item()
 * appends @item, and returns it. */
gpointer fnl_id_map_find_item (const FnlIdMap *map, guint64 key, const GPtrArray *items);
gpointer fnl_id_map_add_item (FnlIdMap *map, guint64 key, GPtrArray *items, gpointer item);

/* A copy of the entries (FnlIdMapEntry) of @map, in no order. */
GArray *fnl_id_map_list (const FnlIdMap *map);

/* A GHashFunc for pointers to 64-bit ids. In GLib 2.74, g_int64_hash() ignores the upper 32 bits,
 * and some ids differ only there. */
guint fnl_id_hash (gconstpointer id);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (FnlIdMap, fnl_id_map_clear)
