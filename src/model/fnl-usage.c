#include "config.h"

#include "fnl-usage.h"

#include "parts/fnl-part.h"

/* The kinds before FNL_ID_STAT are indices into a session; stats have the game's own ids. */
#define N_INDEXED_KINDS FNL_ID_STAT

struct _FnlUsage
{
  const FnlSession *session;
  guint8 *is_used[N_INDEXED_KINDS];
  guint64 lengths[N_INDEXED_KINDS];
  FnlIdMap sets[FNL_N_ID_KINDS - N_INDEXED_KINDS];
  guint64 counts[FNL_N_ID_KINDS];
};

gboolean
fnl_usage_has (const FnlUsage *self, FnlIdKind kind, guint64 id)
{
  if (kind >= N_INDEXED_KINDS)
    return fnl_id_map_lookup (&self->sets[kind - N_INDEXED_KINDS], id) != FNL_ID_MAP_MISSING;

  return id < self->lengths[kind] && self->is_used[kind][id];
}

guint64
fnl_usage_count (const FnlUsage *self, FnlIdKind kind)
{
  return self->counts[kind];
}

void
fnl_usage_add (FnlUsage *self, FnlIdKind kind, guint64 id)
{
  if (fnl_usage_has (self, kind, id) || (kind < N_INDEXED_KINDS && id >= self->lengths[kind]))
    return;

  self->counts[kind]++;
  if (kind >= N_INDEXED_KINDS)
    fnl_id_map_insert (&self->sets[kind - N_INDEXED_KINDS], id, 0);
  else
    self->is_used[kind][id] = TRUE;

  if (kind == FNL_ID_TIMER)
    fnl_usage_add (self, kind, fnl_session_get_timer (self->session, id)->canonical);
  else if (kind == FNL_ID_LOCATION)
    fnl_usage_add (self, kind, fnl_samples_get_location (&self->session->samples, id)->function);
}

void
fnl_usage_add_flow_end (FnlUsage *self, const FnlFlowEnd *end)
{
  fnl_usage_add (self, FNL_ID_TRACK, end->track);
  if (end->binding == FNL_BIND_TIMER)
    fnl_usage_add (self, FNL_ID_TIMER, end->timer);
}

void
fnl_usage_add_stack (FnlUsage *self, FnlStackId stack)
{
  while (stack != FNL_ID_NONE && !fnl_usage_has (self, FNL_ID_STACK, stack))
    {
      const FnlStack *frame = fnl_samples_get_stack (&self->session->samples, stack);

      fnl_usage_add (self, FNL_ID_STACK, stack);
      fnl_usage_add (self, FNL_ID_LOCATION, frame->location);
      stack = frame->caller;
    }
}

FnlUsage *
fnl_usage_new (const FnlSession *session, FnlRange range)
{
  FnlUsage *self = g_new (FnlUsage, 1);

  *self = (FnlUsage){ session, .lengths = { [FNL_ID_TIMER] = session->timers.end,
                                            [FNL_ID_TRACK] = session->n_tracks,
                                            [FNL_ID_COUNTER] = session->n_counters,
                                            [FNL_ID_FENCE] = session->n_fences,
                                            [FNL_ID_LOCATION] = session->samples.locations.end,
                                            [FNL_ID_STACK] = session->samples.stacks.end } };
  for (guint kind = 0; kind < N_INDEXED_KINDS; kind++)
    self->is_used[kind] = g_new0 (guint8, self->lengths[kind]);

  FNL_CALL_PARTS (add_usage, self, session, range);

  return self;
}

void
fnl_usage_free (FnlUsage *self)
{
  for (guint kind = 0; kind < N_INDEXED_KINDS; kind++)
    g_free (self->is_used[kind]);
  for (guint i = 0; i < G_N_ELEMENTS (self->sets); i++)
    fnl_id_map_clear (&self->sets[i]);
  g_free (self);
}

static int
compare_keys (gconstpointer a, gconstpointer b)
{
  guint64 left = ((const FnlIdMapEntry *) a)->key;
  guint64 right = ((const FnlIdMapEntry *) b)->key;

  return FNL_COMPARE (left, right);
}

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
