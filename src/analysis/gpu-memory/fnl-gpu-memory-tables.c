#include "config.h"

#include "fnl-gpu-memory-tables.h"

#include <glib/gi18n-lib.h>

#include "fnl-gpu-memory-names.h"
#include "fnl-id-map.h"
#include "fnl-record-table-private.h"

#define MAX_HEAP_SERIES 32

typedef struct
{
  guint index;      /* the index of the row's heap, pool or allocation in the snapshot */
  const char *text; /* the side (host or device) of a heap or pool; the flags of an allocation */
} Row;

static const FnlColumn pool_columns[] = {
  { "name", N_ ("Name"), FNL_COLUMN_TEXT },
  { "side", N_ ("Side"), FNL_COLUMN_TEXT },
  { "budget_bytes", N_ ("Budget"), FNL_COLUMN_BYTES },
  { "allocated_bytes", N_ ("Allocated"), FNL_COLUMN_BYTES },
  { "used_bytes", N_ ("Used"), FNL_COLUMN_BYTES },
  { "fragmentation", N_ ("Fragmentation"), FNL_COLUMN_SHARE },
  { "dedicated_bytes", N_ ("Dedicated"), FNL_COLUMN_BYTES },
};

static const FnlColumn allocation_columns[] = {
  { "name", N_ ("Name"), FNL_COLUMN_TEXT },
  { "bytes", N_ ("Size"), FNL_COLUMN_BYTES },
  { "pool", N_ ("Pool"), FNL_COLUMN_TEXT },
  { "fragmentation", N_ ("Fragmentation"), FNL_COLUMN_SHARE },
  { "flags", N_ ("Flags"), FNL_COLUMN_TEXT },
  { "kind", N_ ("Kind"), FNL_COLUMN_TEXT },
};

static const char *const kind_keys[] = { "buffer", "image", "other" };

static FnlRecordTable
start_rows (FnlGpuMemorySnapshot *snapshot)
{
  return (FnlRecordTable){ fnl_gpu_memory_snapshot_ref (snapshot),
                           (GDestroyNotify) fnl_gpu_memory_snapshot_unref,
                           g_array_new (FALSE, FALSE, sizeof (Row)) };
}

static guint64
get_index (gconstpointer data, guint row)
{
  return fnl_record_table_at (data, Row, row)->index;
}

static void
add_pool_row (GArray *rows, guint index, FnlGpuMemorySide side, FnlGpuMemoryViewFlags flags)
{
  const char *key = side == FNL_GPU_MEMORY_HOST ? "host" : "device";
  Row row = { index,
              flags & FNL_GPU_MEMORY_FOR_REPORT ? key : fnl_gpu_memory_side_get_title (side) };

  g_array_append_val (rows, row);
}

static FnlCell
cell_of_pool (const FnlGpuMemoryPool *pool, const Row *row, guint column)
{
  const FnlCell cells[] = {
    FNL_CELL_TEXT (fnl_gpu_memory_name_or_placeholder (pool->name)),
    FNL_CELL_TEXT (row->text),
    pool->budget > 0 ? FNL_CELL_INTEGER (pool->budget) : FNL_CELL_EMPTY,
    FNL_CELL_INTEGER (pool->allocated),
    FNL_CELL_INTEGER (pool->used),
    FNL_CELL_NUMBER (pool->fragmentation),
    FNL_CELL_INTEGER (pool->dedicated),
  };

  return cells[column];
}

static void
get_heap_cell (gconstpointer data, guint row, guint column, FnlCell *cell)
{
  const FnlGpuMemorySnapshot *snapshot = fnl_record_table_get_owner (data);
  const FnlGpuMemoryHeap *heap = &g_array_index (snapshot->heaps, FnlGpuMemoryHeap, row);
  FnlGpuMemoryPool pool = { heap->name, .budget = heap->budget, .allocated = heap->allocated,
                            .used = heap->used };

  *cell = cell_of_pool (&pool, fnl_record_table_at (data, Row, row), column);
}

FnlTable *
fnl_heap_table_new (FnlGpuMemorySnapshot *snapshot, FnlGpuMemoryViewFlags flags)
{
  FnlRecordTable data;

  g_return_val_if_fail (snapshot != NULL, NULL);

  data = start_rows (snapshot);
  for (guint i = 0; i < snapshot->heaps->len; i++)
    add_pool_row (data.records, i, g_array_index (snapshot->heaps, FnlGpuMemoryHeap, i).side,
                  flags);

  return fnl_record_table_new_take (data, pool_columns, FNL_POOL_COLUMN_USED + 1, get_heap_cell,
                                    get_index);
}

static const FnlGpuMemoryPool *
get_pool (const FnlGpuMemorySnapshot *snapshot, guint index)
{
  return &g_array_index (snapshot->pools, FnlGpuMemoryPool, index);
}

static void
get_pool_cell (gconstpointer data, guint row, guint column, FnlCell *cell)
{
  *cell = cell_of_pool (get_pool (fnl_record_table_get_owner (data), get_index (data, row)),
                        fnl_record_table_at (data, Row, row), column);
}

FnlTable *
fnl_pool_table_new (FnlGpuMemorySnapshot *snapshot, FnlGpuMemoryViewFlags flags)
{
  FnlRecordTable data;

  g_return_val_if_fail (snapshot != NULL, NULL);

  data = start_rows (snapshot);
  for (guint i = 0; i < snapshot->pools->len; i++)
    if (!(flags & FNL_GPU_MEMORY_HIDE_EMPTY_POOLS) || get_pool (snapshot, i)->allocated > 0
        || get_pool (snapshot, i)->used > 0)
      add_pool_row (data.records, i, get_pool (snapshot, i)->side, flags);

  return fnl_record_table_new_take (data, pool_columns, G_N_ELEMENTS (pool_columns), get_pool_cell,
                                    get_index);
}

static const FnlGpuMemoryAllocation *
get_allocation (const FnlGpuMemorySnapshot *snapshot, guint index)
{
  return &g_array_index (snapshot->allocations, FnlGpuMemoryAllocation, index);
}

static void
get_allocation_cell (gconstpointer data, guint row, guint column, FnlCell *cell)
{
  const FnlGpuMemorySnapshot *snapshot = fnl_record_table_get_owner (data);
  const FnlGpuMemoryAllocation *allocation = get_allocation (snapshot, get_index (data, row));
  const FnlCell cells[] = {
    FNL_CELL_TEXT (fnl_gpu_memory_name_or_placeholder (allocation->name)),
    FNL_CELL_INTEGER (allocation->size),
    FNL_CELL_TEXT (
        fnl_gpu_memory_name_or_placeholder (get_pool (snapshot, allocation->pool)->name)),
    FNL_CELL_NUMBER (allocation->fragmentation),
    FNL_CELL_TEXT (fnl_record_table_at (data, Row, row)->text),
    FNL_CELL_TEXT (kind_keys[allocation->kind]),
  };

  *cell = cells[column];
}

/* The flags of @allocation as text, for the row that is about to be appended. Few combinations
 * occur, so @known caches them: it maps flags to the first row that has their text. */
static const char *
get_flag_text (const FnlRecordTable *data,
               FnlIdMap *known,
               const FnlGpuMemoryAllocation *allocation)
{
  const FnlGpuMemorySnapshot *snapshot = data->owner;
  guint64 row = fnl_id_map_lookup (known, allocation->flags);
  g_autofree char *text = NULL;

  if (row != FNL_ID_MAP_MISSING)
    return fnl_record_table_at (data, Row, row)->text;

  fnl_id_map_insert (known, allocation->flags, data->records->len);
  text = fnl_gpu_memory_dup_flags (snapshot->flag_set, allocation->kind, allocation->flags);

  return g_string_chunk_insert (data->texts, text);
}

static int
compare_sizes (gconstpointer a, gconstpointer b, gpointer snapshot)
{
  return FNL_COMPARE (get_allocation (snapshot, ((const Row *) b)->index)->size,
                      get_allocation (snapshot, ((const Row *) a)->index)->size);
}

FnlTable *
fnl_gpu_allocation_table_new (FnlGpuMemorySnapshot *snapshot, FnlGpuMemoryViewFlags flags)
{
  static const FnlGpuMemoryViewFlags kind_switches[] = { FNL_GPU_MEMORY_HIDE_BUFFERS,
                                                         FNL_GPU_MEMORY_HIDE_IMAGES, 0 };
  g_autofree gboolean *is_transient = NULL;
  FnlIdMap known[FNL_GPU_ALLOCATION_UNKNOWN + 1] = { 0 };
  FnlRecordTable data;

  g_return_val_if_fail (snapshot != NULL, NULL);

  is_transient = g_new0 (gboolean, snapshot->pools->len);
  data = start_rows (snapshot);
  data.texts = g_string_chunk_new (1024);

  for (guint i = 0; i < snapshot->pools->len; i++)
    is_transient[i] = strstr (get_pool (snapshot, i)->name, "Transient") != NULL;

  for (Row row = { 0 }; row.index < snapshot->allocations->len; row.index++)
    {
      const FnlGpuMemoryAllocation *allocation = get_allocation (snapshot, row.index);

      if (flags
          & (is_transient[allocation->pool] ? FNL_GPU_MEMORY_HIDE_TRANSIENT
                                            : kind_switches[allocation->kind]))
        continue;

      row.text = allocation->usage ?: get_flag_text (&data, &known[allocation->kind], allocation);
      g_array_append_val (data.records, row);
    }

  for (guint i = 0; i < G_N_ELEMENTS (known); i++)
    fnl_id_map_clear (&known[i]);

  if (flags & FNL_GPU_MEMORY_FOR_REPORT)
    g_array_sort_with_data (data.records, compare_sizes, snapshot);

  /* Only reports get the "Kind" column. In the window it would give the filter false matches. */
  return fnl_record_table_new_take (data, allocation_columns,
                                    G_N_ELEMENTS (allocation_columns)
                                        - !(flags & FNL_GPU_MEMORY_FOR_REPORT),
                                    get_allocation_cell, get_index);
}

const FnlGpuMemoryAllocation *
fnl_gpu_allocation_table_get (const FnlTable *table, guint row)
{
  g_return_val_if_fail (row < fnl_table_get_n_rows (table), NULL);

  return get_allocation (fnl_record_table_get_owner (fnl_table_get_data (table)),
                         fnl_table_get_identity (table, row));
}

void
fnl_gpu_memory_get_totals (const FnlGpuMemorySnapshot *snapshot, guint64 *count, guint64 *bytes)
{
  *count = fnl_size_add (snapshot->allocations->len, snapshot->n_unlisted);
  *bytes = snapshot->unlisted_bytes;

  for (guint i = 0; i < snapshot->allocations->len; i++)
    *bytes = fnl_size_add (*bytes, get_allocation (snapshot, i)->size);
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

/* A heap is identified by its index, since heaps keep their order from one snapshot to the next. */
GArray *
fnl_gpu_memory_list_heap_use (const FnlSession *session)
{
  GArray *series = g_array_new (FALSE, TRUE, sizeof (FnlCounter));

  g_array_set_clear_func (series, (GDestroyNotify) fnl_counter_clear);

  FNL_PTR_ARRAY_FOREACH (const FnlGpuMemorySnapshot, snapshot, session->memory_snapshots)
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

  for (guint i = 0; i < series->len; i++)
    fnl_counter_update (&g_array_index (series, FnlCounter, i));

  return series;
}
