#include "config.h"

#include "fnl-gpu-memory-difference.h"

#include <glib/gi18n-lib.h>

#include "fnl-gpu-memory-names.h"
#include "fnl-record-table-private.h"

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
} Set;

typedef struct
{
  FnlGpuMemorySnapshot *snapshots[2];
  GPtrArray *sets;
  FnlGpuMemoryViewFlags flags;
} Data;

static guint
hash_set (gconstpointer key)
{
  const Set *set = key;

  return g_str_hash (set->name) * 31 + g_str_hash (set->pool->name);
}

static gboolean
sets_equal (gconstpointer key_a, gconstpointer key_b)
{
  const Set *a = key_a, *b = key_b;

  return a->kind == b->kind && a->pool->side == b->pool->side && g_str_equal (a->name, b->name)
         && g_str_equal (a->pool->name, b->pool->name);
}

static void
add_snapshot (Data *data, GHashTable *known, guint when)
{
  const FnlGpuMemorySnapshot *snapshot = data->snapshots[when];

  for (guint i = 0; i < snapshot->allocations->len; i++)
    {
      const FnlGpuMemoryAllocation *allocation =
          &g_array_index (snapshot->allocations, FnlGpuMemoryAllocation, i);
      Set key = { allocation->name,
                  &g_array_index (snapshot->pools, FnlGpuMemoryPool, allocation->pool),
                  allocation->kind };
      Set *set = g_hash_table_lookup (known, &key);

      if (set == NULL)
        {
          set = g_memdup2 (&key, sizeof key);
          g_hash_table_add (known, set);
          g_ptr_array_add (data->sets, set);
        }

      set->bytes[when] = fnl_size_add (set->bytes[when], allocation->size);
      set->counts[when]++;
    }
}

static guint64
get_change (const Set *set)
{
  return MAX (set->bytes[BEFORE], set->bytes[AFTER]) - MIN (set->bytes[BEFORE], set->bytes[AFTER]);
}

static int
compare_changes (gconstpointer a, gconstpointer b)
{
  return FNL_COMPARE (get_change (*(const Set *const *) b), get_change (*(const Set *const *) a));
}

static const char *
get_change_text (const Set *set, FnlGpuMemoryViewFlags flags)
{
  static const char *const keys[] = { "shrank", "went", "grew", "appeared" };
  static const char *const titles[] = { N_ ("Shrank"), N_ ("Went"), N_ ("Grew"), N_ ("Appeared") };
  guint change = set->bytes[AFTER] > set->bytes[BEFORE] ? 2 + (set->counts[BEFORE] == 0)
                                                        : set->counts[AFTER] == 0;

  return flags & FNL_GPU_MEMORY_FOR_REPORT ? keys[change] : _ (titles[change]);
}

static void
get_cell (gconstpointer data, guint row, guint column, FnlCell *cell)
{
  const Set *set = ((const Data *) data)->sets->pdata[row];
  const guint64 integers[] = { get_change (set), set->bytes[BEFORE], set->bytes[AFTER],
                               set->counts[BEFORE], set->counts[AFTER] };

  if (column == FNL_DIFFERENCE_COLUMN_NAME)
    cell->text = fnl_gpu_memory_name_or_placeholder (set->name);
  else if (column == FNL_DIFFERENCE_COLUMN_CHANGE)
    cell->text = get_change_text (set, ((const Data *) data)->flags);
  else if (column == FNL_DIFFERENCE_COLUMN_POOL)
    cell->text = fnl_gpu_memory_name_or_placeholder (set->pool->name);
  else
    cell->integer = integers[column - FNL_DIFFERENCE_COLUMN_BYTES];
}

static guint64
get_identity (gconstpointer data, guint row)
{
  const Set *set = ((const Data *) data)->sets->pdata[row];

  return (guint64) hash_set (set) << 8 | set->kind << 1 | set->pool->side;
}

static void
data_free (gpointer user_data)
{
  Data *data = user_data;

  fnl_gpu_memory_snapshot_unref (data->snapshots[BEFORE]);
  fnl_gpu_memory_snapshot_unref (data->snapshots[AFTER]);
  g_ptr_array_unref (data->sets);
  g_free (data);
}

FnlTable *
fnl_gpu_memory_difference_new (FnlGpuMemorySnapshot *before,
                               FnlGpuMemorySnapshot *after,
                               FnlGpuMemoryViewFlags flags)
{
  const FnlColumn columns[FNL_N_DIFFERENCE_COLUMNS] = {
    { "name", _ ("Name"), FNL_COLUMN_TEXT },
    { "change", _ ("Change"), FNL_COLUMN_TEXT },
    { "change_bytes", _ ("Amount"), FNL_COLUMN_BYTES },
    { "before_bytes", _ ("Before"), FNL_COLUMN_BYTES },
    { "after_bytes", _ ("After"), FNL_COLUMN_BYTES },
    { "before_count", _ ("Count Before"), FNL_COLUMN_COUNT },
    { "after_count", _ ("Count After"), FNL_COLUMN_COUNT },
    { "pool", _ ("Pool"), FNL_COLUMN_TEXT },
  };
  g_autoptr (GHashTable) known = g_hash_table_new (hash_set, sets_equal);
  Data *data = g_new (Data, 1);
  FnlTable *table;

  *data = (Data){ { fnl_gpu_memory_snapshot_ref (before), fnl_gpu_memory_snapshot_ref (after) },
                  g_ptr_array_new_with_free_func (g_free),
                  flags };
  add_snapshot (data, known, BEFORE);
  add_snapshot (data, known, AFTER);

  g_ptr_array_sort (data->sets, compare_changes);
  while (data->sets->len > 0 && get_change (data->sets->pdata[data->sets->len - 1]) == 0)
    g_ptr_array_remove_index (data->sets, data->sets->len - 1);

  table =
      fnl_table_new (columns, FNL_N_DIFFERENCE_COLUMNS, data->sets->len, get_cell, data, data_free);
  fnl_table_set_identity_func (table, get_identity);

  return table;
}

gboolean
fnl_gpu_memory_difference_is_growth (const FnlTable *table, guint row)
{
  const Set *set = ((const Data *) fnl_table_get_data (table))->sets->pdata[row];

  return set->bytes[AFTER] > set->bytes[BEFORE];
}

void
fnl_gpu_memory_difference_get_totals (const FnlTable *table, guint64 *gained, guint64 *lost)
{
  *gained = *lost = 0;

  for (guint row = 0; row < fnl_table_get_n_rows (table); row++)
    {
      guint64 *total = fnl_gpu_memory_difference_is_growth (table, row) ? gained : lost;

      *total = fnl_size_add (*total,
                             fnl_table_get_cell (table, row, FNL_DIFFERENCE_COLUMN_BYTES).integer);
    }
}
