#include "config.h"

#include "fnl-usage.h"

#include "parts/fnl-part.h"

/* The used ids of one kind. */
typedef struct
{
  const FnlIdType *type;
  guint8 *is_used; /* indexed by id; empty for sparse ids, which are kept in a hash table instead */
  guint64 length;
  FnlIdMap sparse;
  guint64 count;
} IdSet;

struct _FnlUsage
{
  const FnlSession *session;
  IdSet sets[FNL_N_ID_KINDS];
};

gboolean
fnl_usage_has (const FnlUsage *self, FnlIdKind kind, guint64 id)
{
  const IdSet *set = &self->sets[kind];

  if (set->type->is_sparse)
    return fnl_id_map_lookup (&set->sparse, id) != FNL_ID_MAP_MISSING;

  return id < set->length && set->is_used[id];
}

guint64
fnl_usage_count (const FnlUsage *self, FnlIdKind kind)
{
  return self->sets[kind].count;
}

void
fnl_usage_add (FnlUsage *self, FnlIdKind kind, guint64 id)
{
  IdSet *set = &self->sets[kind];

  if (set->type->is_sparse && !fnl_usage_has (self, kind, id))
    {
      fnl_id_map_insert (&set->sparse, id, 0);
      set->count++;
    }

  while (id < set->length && !set->is_used[id])
    {
      set->is_used[id] = TRUE;
      set->count++;
      if (set->type->follow != NULL)
        id = set->type->follow (self, self->session, id);
    }
}

FnlUsage *
fnl_usage_new (const FnlSession *session, FnlRange range)
{
  FnlUsage *self = g_new0 (FnlUsage, 1);

  self->session = session;
  for (FnlIdKind kind = 0; kind < FNL_N_ID_KINDS; kind++)
    {
      IdSet *set = &self->sets[kind];

      set->type = fnl_id_kind_get_type (kind);
      set->length = set->type->is_sparse ? 0 : set->type->count (session);
      set->is_used = g_new0 (guint8, set->length);
    }

  FNL_CALL_PARTS (add_usage, self, session, range);

  return self;
}

void
fnl_usage_free (FnlUsage *self)
{
  for (FnlIdKind kind = 0; kind < FNL_N_ID_KINDS; kind++)
    {
      g_free (self->sets[kind].is_used);
      fnl_id_map_clear (&self->sets[kind].sparse);
    }
  g_free (self);
}

FNL_DEFINE_ASCENDING (compare_keys, FnlIdMapEntry, key)

guint
fnl_usage_choose_spares (GArray *entries, guint n_spares)
{
  if (entries->len <= n_spares)
    return entries->len;

  g_array_sort (entries, compare_keys);
  for (guint i = n_spares / 2; i < n_spares; i++)
    {
      FnlIdMapEntry *low = &g_array_index (entries, FnlIdMapEntry, i);
      FnlIdMapEntry *high = low + (entries->len - n_spares);
      FnlIdMapEntry moved = *low;

      *low = *high;
      *high = moved;
    }

  return n_spares;
}

void
fnl_usage_prune_map (FnlUsage *self, FnlIdKind kind, FnlIdMap *map, guint n_spares)
{
  g_autoptr (GArray) entries = fnl_id_map_list (map);

  for (guint i = entries->len; i-- > 0;)
    if (fnl_usage_has (self, kind, g_array_index (entries, FnlIdMapEntry, i).value))
      g_array_remove_index_fast (entries, i);

  n_spares = fnl_usage_choose_spares (entries, n_spares);
  for (guint i = 0; i < entries->len; i++)
    {
      const FnlIdMapEntry *entry = &g_array_index (entries, FnlIdMapEntry, i);

      if (i < n_spares)
        fnl_usage_add (self, kind, entry->value);
      else
        fnl_id_map_remove (map, entry->key);
    }
}
