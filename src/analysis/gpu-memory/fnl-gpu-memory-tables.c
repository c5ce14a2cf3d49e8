#include "config.h"

#include "fnl-gpu-memory-tables.h"

#include <glib/gi18n-lib.h>

#include "fnl-gpu-memory-names.h"
#include "fnl-id-map.h"
#include "fnl-record-table-private.h"

#define MAX_HEAP_SERIES 32

typedef struct
{
  guint index;
  const char *flags; /* of an allocation */
} Row;

typedef struct
{
  FnlGpuMemorySnapshot *snapshot;
  GArray *rows;
  GPtrArray *flag_texts;
  const char *placeholder;
  gboolean is_for_report;
} Data;

static const FnlColumn pool_columns[FNL_N_POOL_COLUMNS] = {
  { "name", N_ ("Name"), FNL_COLUMN_TEXT },
  { "side", N_ ("Side"), FNL_COLUMN_TEXT },
  { "budget_bytes", N_ ("Budget"), FNL_COLUMN_BYTES },
  { "allocated_bytes", N_ ("Allocated"), FNL_COLUMN_BYTES },
  { "used_bytes", N_ ("Used"), FNL_COLUMN_BYTES },
  { "fragmentation", N_ ("Fragmentation"), FNL_COLUMN_SHARE },
  { "dedicated_bytes", N_ ("Dedicated"), FNL_COLUMN_BYTES },
};

static const FnlColumn allocation_columns[FNL_N_GPU_ALLOCATION_COLUMNS] = {
  { "name", N_ ("Name"), FNL_COLUMN_TEXT },
  { "bytes", N_ ("Size"), FNL_COLUMN_BYTES },
  { "pool", N_ ("Pool"), FNL_COLUMN_TEXT },
  { "fragmentation", N_ ("Fragmentation"), FNL_COLUMN_SHARE },
  { "flags", N_ ("Flags"), FNL_COLUMN_TEXT },
  { "kind", N_ ("Kind"), FNL_COLUMN_TEXT },
};

static const char *const kind_keys[] = { "buffer", "image", "other" };

static Data *
data_new (FnlGpuMemorySnapshot *snapshot, FnlGpuMemoryViewFlags flags)
{
  Data *data = g_new (Data, 1);

  *data =
      (Data){ fnl_gpu_memory_snapshot_ref (snapshot), g_array_new (FALSE, FALSE, sizeof (Row)),
              g_ptr_array_new_with_free_func (g_free), fnl_gpu_memory_name_or_placeholder (NULL),
              (flags & FNL_GPU_MEMORY_FOR_REPORT) != 0 };

  return data;
}

static void
data_free (gpointer user_data)
{
  Data *data = user_data;

  fnl_gpu_memory_snapshot_unref (data->snapshot);
  g_array_unref (data->rows);
  g_ptr_array_unref (data->flag_texts);
  g_free (data);
}

static guint64
get_index (gconstpointer data, guint row)
{
  return g_array_index (((const Data *) data)->rows, Row, row).index;
}

static FnlTable *
table_new (const FnlColumn *columns, guint n_columns, FnlTableCellFunc cell_func, Data *data)
{
  g_autofree FnlColumn *translated = fnl_columns_dup_translated (columns, n_columns);
  FnlTable *table =
      fnl_table_new (translated, n_columns, data->rows->len, cell_func, data, data_free);

  fnl_table_set_identity_func (table, get_index);

  return table;
}

static FnlCell
cell_of_name (const Data *data, const char *name)
{
  return FNL_CELL_TEXT (name[0] != '\0' ? name : data->placeholder);
}

static FnlCell
cell_of_pool (const Data *data, const FnlGpuMemoryPool *pool, FnlPoolColumn column)
{
  switch (column)
    {
    case FNL_POOL_COLUMN_NAME:
      return cell_of_name (data, pool->name);
    case FNL_POOL_COLUMN_SIDE:
      if (data->is_for_report)
        return FNL_CELL_TEXT (pool->side == FNL_GPU_MEMORY_HOST ? "host" : "device");
      return FNL_CELL_TEXT (fnl_gpu_memory_side_get_title (pool->side));
    case FNL_POOL_COLUMN_BUDGET:
      return pool->budget > 0 ? FNL_CELL_INTEGER (pool->budget) : FNL_CELL_EMPTY;
    case FNL_POOL_COLUMN_ALLOCATED:
      return FNL_CELL_INTEGER (pool->allocated);
    case FNL_POOL_COLUMN_USED:
      return FNL_CELL_INTEGER (pool->used);
    case FNL_POOL_COLUMN_FRAGMENTATION:
      return FNL_CELL_NUMBER (pool->fragmentation);
    default:
      return FNL_CELL_INTEGER (pool->dedicated);
    }
}

static void
get_heap_cell (gconstpointer user_data, guint row, guint column, FnlCell *cell)
{
  const Data *data = user_data;
  const FnlGpuMemoryHeap *heap = &g_array_index (data->snapshot->heaps, FnlGpuMemoryHeap, row);

  *cell = cell_of_pool (data,
                        &(FnlGpuMemoryPool){ heap->name, heap->side, .budget = heap->budget,
                                             .allocated = heap->allocated, .used = heap->used },
                        column);
}

FnlTable *
fnl_heap_table_new (FnlGpuMemorySnapshot *snapshot, FnlGpuMemoryViewFlags flags)
{
  Data *data = data_new (snapshot, flags);

  for (Row row = { 0 }; row.index < snapshot->heaps->len; row.index++)
    g_array_append_val (data->rows, row);

  return table_new (pool_columns, FNL_POOL_COLUMN_USED + 1, get_heap_cell, data);
}

static const FnlGpuMemoryPool *
get_pool (const Data *data, guint index)
{
  return &g_array_index (data->snapshot->pools, FnlGpuMemoryPool, index);
}

static void
get_pool_cell (gconstpointer data, guint row, guint column, FnlCell *cell)
{
  *cell = cell_of_pool (data, get_pool (data, get_index (data, row)), column);
}

FnlTable *
fnl_pool_table_new (FnlGpuMemorySnapshot *snapshot, FnlGpuMemoryViewFlags flags)
{
  Data *data = data_new (snapshot, flags);

  for (Row row = { 0 }; row.index < snapshot->pools->len; row.index++)
    if (!(flags & FNL_GPU_MEMORY_HIDE_EMPTY_POOLS) || get_pool (data, row.index)->allocated > 0
        || get_pool (data, row.index)->used > 0)
      g_array_append_val (data->rows, row);

  return table_new (pool_columns, FNL_N_POOL_COLUMNS, get_pool_cell, data);
}

static const FnlGpuMemoryAllocation *
get_allocation (const Data *data, guint index)
{
  return &g_array_index (data->snapshot->allocations, FnlGpuMemoryAllocation, index);
}

static void
get_allocation_cell (gconstpointer user_data, guint row, guint column, FnlCell *cell)
{
  const Data *data = user_data;
  const FnlGpuMemoryAllocation *allocation = get_allocation (data, get_index (data, row));

  if (column == FNL_GPU_ALLOCATION_COLUMN_NAME)
    *cell = cell_of_name (data, allocation->name);
  else if (column == FNL_GPU_ALLOCATION_COLUMN_SIZE)
    cell->integer = allocation->size;
  else if (column == FNL_GPU_ALLOCATION_COLUMN_POOL)
    *cell = cell_of_name (data, get_pool (data, allocation->pool)->name);
  else if (column == FNL_GPU_ALLOCATION_COLUMN_FRAGMENTATION)
    *cell = FNL_CELL_NUMBER (allocation->fragmentation);
  else if (column == FNL_GPU_ALLOCATION_COLUMN_FLAGS)
    cell->text = g_array_index (data->rows, Row, row).flags;
  else
    cell->text = kind_keys[allocation->kind];
}

/* Few combinations occur, so each is spelled out once. @known maps flags to a text. */
static const char *
get_flag_text (Data *data, FnlIdMap *known, const FnlGpuMemoryAllocation *allocation)
{
  guint64 index = fnl_id_map_lookup (known, allocation->flags);

  if (index == FNL_ID_MAP_MISSING)
    {
      index = data->flag_texts->len;
      fnl_id_map_insert (known, allocation->flags, index);
      g_ptr_array_add (
          data->flag_texts,
          fnl_gpu_memory_dup_flags (data->snapshot->flag_set, allocation->kind, allocation->flags));
    }

  return data->flag_texts->pdata[index];
}

static int
compare_sizes (gconstpointer a, gconstpointer b, gpointer data)
{
  return FNL_COMPARE (get_allocation (data, ((const Row *) b)->index)->size,
                      get_allocation (data, ((const Row *) a)->index)->size);
}

FnlTable *
fnl_gpu_allocation_table_new (FnlGpuMemorySnapshot *snapshot, FnlGpuMemoryViewFlags flags)
{
  static const FnlGpuMemoryViewFlags kind_switches[] = { FNL_GPU_MEMORY_HIDE_BUFFERS,
                                                         FNL_GPU_MEMORY_HIDE_IMAGES, 0 };
  g_autofree gboolean *is_transient = g_new0 (gboolean, snapshot->pools->len);
  FnlIdMap known[FNL_GPU_ALLOCATION_UNKNOWN + 1] = { 0 };
  Data *data = data_new (snapshot, flags);

  for (guint i = 0; i < snapshot->pools->len; i++)
    is_transient[i] = strstr (get_pool (data, i)->name, "Transient") != NULL;

  for (Row row = { 0 }; row.index < snapshot->allocations->len; row.index++)
    {
      const FnlGpuMemoryAllocation *allocation = get_allocation (data, row.index);

      if (flags
          & (is_transient[allocation->pool] ? FNL_GPU_MEMORY_HIDE_TRANSIENT
                                            : kind_switches[allocation->kind]))
        continue;

      row.flags = allocation->usage ?: get_flag_text (data, &known[allocation->kind], allocation);
      g_array_append_val (data->rows, row);
    }

  for (guint i = 0; i < G_N_ELEMENTS (known); i++)
    fnl_id_map_clear (&known[i]);

  if (flags & FNL_GPU_MEMORY_FOR_REPORT)
    g_array_sort_with_data (data->rows, compare_sizes, data);

  return table_new (allocation_columns,
                    flags & FNL_GPU_MEMORY_FOR_REPORT ? FNL_N_GPU_ALLOCATION_COLUMNS
                                                      : FNL_GPU_ALLOCATION_COLUMN_KIND,
                    get_allocation_cell, data);
}

const FnlGpuMemoryAllocation *
fnl_gpu_allocation_table_get (const FnlTable *table, guint row)
{
  return get_allocation (fnl_table_get_data (table), fnl_table_get_identity (table, row));
}

void
fnl_gpu_memory_get_totals (const FnlGpuMemorySnapshot *snapshot, guint64 *count, guint64 *bytes)
{
  *count = fnl_size_add (snapshot->allocations->len, snapshot->n_unlisted);
  *bytes = snapshot->unlisted_bytes;

  for (guint i = 0; i < snapshot->allocations->len; i++)
    *bytes = fnl_size_add (*bytes,
                           g_array_index (snapshot->allocations, FnlGpuMemoryAllocation, i).size);
}

const char *
fnl_gpu_memory_get_note (const FnlGpuMemorySnapshot *snapshot)
{
  if (snapshot->n_unlisted > 0)
    return _ ("The file counts allocations that it does not list");

  return snapshot->totals_are_sums
             ? _ ("The file lists only allocations, so pool and heap totals are their sums")
             : NULL;
}

/* Heaps keep their order from one snapshot to the next. */
GArray *
fnl_gpu_memory_list_heap_use (const FnlSession *session)
{
  GArray *series = g_array_new (FALSE, TRUE, sizeof (FnlCounter));

  g_array_set_clear_func (series, (GDestroyNotify) fnl_counter_clear);

  for (guint i = 0; i < session->memory_snapshots->len; i++)
    {
      const FnlGpuMemorySnapshot *snapshot = session->memory_snapshots->pdata[i];

      for (guint j = 0;
           snapshot->time != FNL_TIME_NONE && j < MIN (snapshot->heaps->len, MAX_HEAP_SERIES); j++)
        {
          const FnlGpuMemoryHeap *heap = &g_array_index (snapshot->heaps, FnlGpuMemoryHeap, j);

          if (j == series->len)
            {
              g_array_set_size (series, j + 1);
              fnl_counter_init (&g_array_index (series, FnlCounter, j),
                                fnl_gpu_memory_name_or_placeholder (heap->name), NULL,
                                FNL_UNIT_BYTES);
            }

          fnl_counter_append (&g_array_index (series, FnlCounter, j), snapshot->time, heap->used);
        }
    }

  for (guint i = 0; i < series->len; i++)
    fnl_counter_update (&g_array_index (series, FnlCounter, i));

  return series;
}
