#include "config.h"

#include "fnl-gpu-memory-difference.h"

#include <glib/gi18n-lib.h>

#include "fnl-gpu-memory-names.h"

enum
{
  BEFORE,
  AFTER,
};

typedef struct
{
  const char *name;
  const FnlGpuMemoryPool *pool;
  FnlAllocationKind kind;
  guint64 bytes[2];
  guint64 counts[2];
  const char *change_text;
} Group;

typedef struct
{
  FnlGpuMemorySnapshot *snapshots[2];
  GPtrArray *groups;
} Difference;

static guint
hash_group (gconstpointer key)
{
  const Group *group = key;

  return g_str_hash (group->name) * 31 + g_str_hash (group->pool->name);
}

static gboolean
groups_equal (gconstpointer key_a, gconstpointer key_b)
{
  const Group *a = key_a, *b = key_b;

  return a->kind == b->kind && a->pool->side == b->pool->side && g_str_equal (a->name, b->name)
         && g_str_equal (a->pool->name, b->pool->name);
}

static void
add_snapshot (Difference *data, GHashTable *known, guint when)
{
  const FnlGpuMemorySnapshot *snapshot = data->snapshots[when];

  FNL_ARRAY_FOREACH (const FnlGpuMemoryAllocation, allocation, snapshot->allocations)
    {
      Group key = { allocation->name,
                    &g_array_index (snapshot->pools, FnlGpuMemoryPool, allocation->pool),
                    allocation->kind };
      Group *group = g_hash_table_lookup (known, &key);

      if (group == NULL)
        {
          group = g_memdup2 (&key, sizeof key);
          g_hash_table_add (known, group);
          g_ptr_array_add (data->groups, group);
        }

      group->bytes[when] = fnl_size_add (group->bytes[when], allocation->size);
      group->counts[when]++;
    }
}

static guint64
get_change (const Group *group)
{
  return MAX (group->bytes[BEFORE], group->bytes[AFTER])
         - MIN (group->bytes[BEFORE], group->bytes[AFTER]);
}

static int
compare_changes (gconstpointer a, gconstpointer b)
{
  return FNL_COMPARE (get_change (*(const Group *const *) b),
                      get_change (*(const Group *const *) a));
}

static void
set_change_text (Group *group, FnlGpuMemoryViewFlags flags)
{
  static const char *const keys[] = { "shrank", "went", "grew", "appeared" };
  static const char *const titles[] = { N_ ("Shrank"), N_ ("Went"), N_ ("Grew"), N_ ("Appeared") };
  guint change = group->bytes[AFTER] > group->bytes[BEFORE] ? 2 + (group->counts[BEFORE] == 0)
                                                            : group->counts[AFTER] == 0;

  group->change_text = flags & FNL_GPU_MEMORY_FOR_REPORT ? keys[change] : _ (titles[change]);
}

static void
get_cell (gconstpointer data, guint row, guint column, FnlCell *cell)
{
  const Group *group = ((const Difference *) data)->groups->pdata[row];
  const FnlCell cells[] = {
    FNL_CELL_TEXT (fnl_gpu_memory_name_or_placeholder (group->name)),
    FNL_CELL_TEXT (group->change_text),
    FNL_CELL_INTEGER (get_change (group)),
    FNL_CELL_INTEGER (group->bytes[BEFORE]),
    FNL_CELL_INTEGER (group->bytes[AFTER]),
    FNL_CELL_INTEGER (group->counts[BEFORE]),
    FNL_CELL_INTEGER (group->counts[AFTER]),
    FNL_CELL_TEXT (fnl_gpu_memory_name_or_placeholder (group->pool->name)),
  };

  *cell = cells[column];
}

static guint64
get_identity (gconstpointer data, guint row)
{
  const Group *group = ((const Difference *) data)->groups->pdata[row];

  return (guint64) hash_group (group) << 8 | group->kind << 1 | group->pool->side;
}

static void
difference_free (gpointer user_data)
{
  Difference *data = user_data;

  fnl_gpu_memory_snapshot_unref (data->snapshots[BEFORE]);
  fnl_gpu_memory_snapshot_unref (data->snapshots[AFTER]);
  g_ptr_array_unref (data->groups);
  g_free (data);
}

FnlTable *
fnl_gpu_memory_difference_new (FnlGpuMemorySnapshot *before,
                               FnlGpuMemorySnapshot *after,
                               FnlGpuMemoryViewFlags flags)
{
  const FnlColumn columns[] = {
    { "name", _ ("Name"), FNL_COLUMN_TEXT },
    { "change", _ ("Change"), FNL_COLUMN_TEXT },
    { "change_bytes", _ ("Amount"), FNL_COLUMN_BYTES },
    { "before_bytes", _ ("Before"), FNL_COLUMN_BYTES },
    { "after_bytes", _ ("After"), FNL_COLUMN_BYTES },
    { "before_count", _ ("Count Before"), FNL_COLUMN_COUNT },
    { "after_count", _ ("Count After"), FNL_COLUMN_COUNT },
    { "pool", _ ("Pool"), FNL_COLUMN_TEXT },
  };
  g_autoptr (GHashTable) known = g_hash_table_new (hash_group, groups_equal);
  Difference *data;
  FnlTable *table;

  g_return_val_if_fail (before != NULL && after != NULL, NULL);

  data = g_new (Difference, 1);
  *data =
      (Difference){ { fnl_gpu_memory_snapshot_ref (before), fnl_gpu_memory_snapshot_ref (after) },
                    g_ptr_array_new_with_free_func (g_free) };
  add_snapshot (data, known, BEFORE);
  add_snapshot (data, known, AFTER);

  g_ptr_array_sort (data->groups, compare_changes);
  while (data->groups->len > 0 && get_change (data->groups->pdata[data->groups->len - 1]) == 0)
    g_ptr_array_remove_index (data->groups, data->groups->len - 1);

  for (guint i = 0; i < data->groups->len; i++)
    set_change_text (data->groups->pdata[i], flags);

  table = fnl_table_new (columns, G_N_ELEMENTS (columns), data->groups->len, get_cell, data,
                         difference_free);
  fnl_table_set_identity_func (table, get_identity);

  return table;
}

gboolean
fnl_gpu_memory_difference_is_growth (const FnlTable *table, guint row)
{
  const Group *group = ((const Difference *) fnl_table_get_data (table))->groups->pdata[row];

  return group->bytes[AFTER] > group->bytes[BEFORE];
}

void
fnl_gpu_memory_difference_get_totals (const FnlTable *table, guint64 *gained, guint64 *lost)
{
  *gained = *lost = 0;

  for (guint row = 0; row < fnl_table_get_n_rows (table); row++)
    {
      const Group *group = ((const Difference *) fnl_table_get_data (table))->groups->pdata[row];
      guint64 *total = fnl_gpu_memory_difference_is_growth (table, row) ? gained : lost;

      *total = fnl_size_add (*total, get_change (group));
    }
}
