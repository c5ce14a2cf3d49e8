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
  const char *change_text;
} Group;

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
add_snapshot (GPtrArray *groups,
              GHashTable *known,
              const FnlGpuMemorySnapshot *snapshot,
              guint when)
{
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
          g_ptr_array_add (groups, group);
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
  return FNL_COMPARE (get_change (b), get_change (a));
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
  const Group *group = fnl_record_table_at (data, Group, row);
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
  const Group *group = fnl_record_table_at (data, Group, row);

  return (guint64) hash_group (group) << 8 | group->kind << 1 | group->pool->side;
}

FnlTable *
fnl_gpu_memory_difference_new (FnlGpuMemorySnapshot *before,
                               FnlGpuMemorySnapshot *after,
                               FnlGpuMemoryViewFlags flags)
{
  static const FnlColumn columns[] = {
    { "name", N_ ("Name"), FNL_COLUMN_TEXT },
    { "change", N_ ("Change"), FNL_COLUMN_TEXT },
    { "change_bytes", N_ ("Amount"), FNL_COLUMN_BYTES },
    { "before_bytes", N_ ("Before"), FNL_COLUMN_BYTES },
    { "after_bytes", N_ ("After"), FNL_COLUMN_BYTES },
    { "before_count", N_ ("Count Before"), FNL_COLUMN_COUNT },
    { "after_count", N_ ("Count After"), FNL_COLUMN_COUNT },
    { "pool", N_ ("Pool"), FNL_COLUMN_TEXT },
  };
  g_autoptr (GHashTable) known = g_hash_table_new (hash_group, groups_equal);
  g_autoptr (GPtrArray) groups = g_ptr_array_new_with_free_func (g_free);
  GPtrArray *snapshots;
  GArray *rows;

  g_return_val_if_fail (before != NULL && after != NULL, NULL);

  snapshots = g_ptr_array_new_with_free_func ((GDestroyNotify) fnl_gpu_memory_snapshot_unref);
  g_ptr_array_add (snapshots, fnl_gpu_memory_snapshot_ref (before));
  g_ptr_array_add (snapshots, fnl_gpu_memory_snapshot_ref (after));
  add_snapshot (groups, known, before, BEFORE);
  add_snapshot (groups, known, after, AFTER);

  rows = g_array_new (FALSE, FALSE, sizeof (Group));
  FNL_PTR_ARRAY_FOREACH (Group, group, groups)
    if (get_change (group) > 0)
      {
        set_change_text (group, flags);
        g_array_append_val (rows, *group);
      }
  g_array_sort (rows, compare_changes);

  return fnl_record_table_new_take (
      (FnlRecordTable){ snapshots, (GDestroyNotify) g_ptr_array_unref, rows }, columns,
      G_N_ELEMENTS (columns), get_cell, get_identity);
}

gboolean
fnl_gpu_memory_difference_is_growth (const FnlTable *table, guint row)
{
  const Group *group = fnl_record_table_at (fnl_table_get_data (table), Group, row);

  return group->bytes[AFTER] > group->bytes[BEFORE];
}

void
fnl_gpu_memory_difference_get_totals (const FnlTable *table, guint64 *gained, guint64 *lost)
{
  *gained = *lost = 0;

  for (guint row = 0; row < fnl_table_get_n_rows (table); row++)
    {
      const Group *group = fnl_record_table_at (fnl_table_get_data (table), Group, row);
      guint64 *total = fnl_gpu_memory_difference_is_growth (table, row) ? gained : lost;

      *total = fnl_size_add (*total, get_change (group));
    }
}
