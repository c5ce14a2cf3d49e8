/* Reads the GPU memory CSV of O3DE 22, which has a row for each buffer and image. */

#include "config.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "syntax/fnl-csv.h"

#define GREATEST_EXACT_DOUBLE 9007199254740992.0

typedef enum
{
  POOL,
  SIDE,
  NAME,
  KIND,
  SIZE,
  FLAGS,
  N_FIELDS
} Field;

static const char *const headings[N_FIELDS] = { "Pool Name",       "Memory Type*",
                                                "Allocation Name", "Allocation Type*",
                                                "Byte Size",       "Flags" };

typedef struct
{
  FnlCsv *csv;
  FnlBuilder *builder;
  FnlGpuMemorySnapshot *snapshot;
  GHashTable *pools[2]; /* by FnlGpuMemorySide: interned pool name -> pool index */
  guint32 heaps[2];
  guint columns[N_FIELDS];
  guint width;
} MemoryTable;

/* O3DE quotes nothing, so the commas in a name split it into several cells. This says where in a
 * row those extra cells are. */
typedef enum
{
  LAYOUT_SHIFTED, /* the extra cells follow the name, as in O3DE's own file */
  LAYOUT_SPILLED, /* the extra cells come last, as a spreadsheet reordered the columns */
} RowLayout;

static gboolean
is_header (const FnlCsvRow *row)
{
  return fnl_csv_row_has (row, headings[POOL])
         && (fnl_csv_row_has (row, headings[NAME]) || fnl_csv_row_has (row, headings[SIZE]));
}

static int
get_heading_length (Field field)
{
  return strcspn (headings[field], "*");
}

static void
read_header (gpointer data, const FnlCsvRow *row)
{
  MemoryTable *self = data;

  self->width = row->n_cells;

  for (Field field = 0; field < N_FIELDS; field++)
    if ((self->columns[field] = fnl_csv_row_find (row, headings[field])) == FNL_CSV_NO_COLUMN)
      fnl_csv_fail (self->csv, FNL_ERROR_DAMAGED, _ ("The header has no column “%.*s”."),
                    get_heading_length (field), headings[field]);
}

/* Copies the cells of @row to @fields in O3DE's own order (that of enum Field), with the @n_extra
 * cells of a split name kept together. */
static void
arrange (const MemoryTable *self,
         const FnlCsvRow *row,
         RowLayout layout,
         guint n_extra,
         FnlCsvRow *fields)
{
  fields->n_cells = N_FIELDS + n_extra;
  fields->cells = g_renew (FnlCsvCell, fields->cells, fields->n_cells);

  for (guint i = 0; i < fields->n_cells; i++)
    {
      guint column;

      if (layout == LAYOUT_SPILLED)
        column = i < N_FIELDS ? self->columns[i] : self->width + i - N_FIELDS;
      else if (i >= NAME && i <= NAME + n_extra)
        column = self->columns[NAME] + i - NAME;
      else if ((column = self->columns[i < NAME ? i : i - n_extra]) > self->columns[NAME])
        column += n_extra;

      fields->cells[i] = *fnl_csv_row_get (row, column);
    }
}

/* The index of @field's cell in a row from arrange(), where a split name takes several cells. */
static guint
find_cell (const FnlCsvRow *fields, Field field)
{
  return field <= NAME ? field : fields->n_cells - N_FIELDS + field;
}

static gboolean
has_numbers (const MemoryTable *self, const FnlCsvRow *fields)
{
  static const Field numbers[] = { SIDE, KIND, SIZE, FLAGS };

  for (gsize i = 0; i < G_N_ELEMENTS (numbers); i++)
    {
      double value;

      if (fnl_csv_parse_number (&fields->cells[find_cell (fields, numbers[i])],
                                fnl_csv_get_notation (self->csv), &value)
              != FNL_CSV_NUMBER
          || (numbers[i] < SIZE && value > 1))
        return FALSE;
    }

  return TRUE;
}

static gboolean
have_same_cells (const FnlCsvRow *a, const FnlCsvRow *b)
{
  for (guint i = 0; i < a->n_cells; i++)
    if (a->cells[i].text != b->cells[i].text)
      return FALSE;

  return TRUE;
}

/* Fills @fields from @row. If the name was split at commas, it tries each RowLayout and takes the
 * one that has numbers in the numeric columns. */
static void
find_fields (MemoryTable *self, const FnlCsvRow *row, FnlCsvRow *fields)
{
  guint n_extra = MAX (row->n_cells, self->width) - self->width;
  g_auto (FnlCsvRow) spilled = { 0 };

  arrange (self, row, LAYOUT_SHIFTED, n_extra, fields);

  /* `n_cells` does not count empty cells at the end, so if the last column is empty, `n_extra` is
   * too small. Try again with the row's full width. */
  if (!has_numbers (self, fields) && row->width > MAX (row->n_cells, self->width))
    {
      arrange (self, row, LAYOUT_SHIFTED, row->width - self->width, fields);
      if (has_numbers (self, fields))
        return;

      arrange (self, row, LAYOUT_SHIFTED, n_extra, fields);
    }

  if (n_extra == 0)
    return;

  arrange (self, row, LAYOUT_SPILLED, n_extra, &spilled);
  if (!has_numbers (self, &spilled) || have_same_cells (fields, &spilled))
    return;

  if (has_numbers (self, fields))
    fnl_csv_fail (
        self->csv, FNL_ERROR_DAMAGED,
        _ ("The row has more cells than the header, and can be read in two ways. Put the name that has a comma in quotes."));
  else
    arrange (self, row, LAYOUT_SPILLED, n_extra, fields);
}

/* Reads a whole number up to @limit, or fails the load. An exponent is refused: a spreadsheet that
 * writes 5.36871E+09 has lost digits. */
static gboolean
read_integer (MemoryTable *self, const FnlCsvRow *row, Field field, guint64 limit, guint64 *value)
{
  g_autofree char *text = fnl_csv_row_dup (row, find_cell (row, field));
  double number;

  if (g_ascii_string_to_unsigned (text, 10, 0, limit, value, NULL))
    return TRUE;

  number = fnl_csv_read_number (self->csv, row, find_cell (row, field), NULL);
  if (number >= 0 && number <= MIN ((double) limit, GREATEST_EXACT_DOUBLE)
      && number == floor (number) && strpbrk (text, "eE") == NULL)
    {
      *value = (guint64) number;
      return TRUE;
    }

  fnl_csv_fail (self->csv, FNL_ERROR_DAMAGED,
                limit == 1 ? _ ("“%s” under “%.*s” is neither 0 nor 1.")
                           : _ ("“%s” under “%.*s” is not a whole number with all its digits."),
                text, get_heading_length (field), headings[field]);

  return FALSE;
}

static const char *
intern (MemoryTable *self, const FnlCsvRow *row, guint first, guint end)
{
  g_autofree char *text = fnl_csv_row_dup_joined (row, first, end);

  return fnl_builder_intern_in (self->builder, self->snapshot->names, text, -1);
}

static guint32
get_pool (MemoryTable *self, const char *name, FnlGpuMemorySide side)
{
  FnlGpuMemorySnapshot *snapshot = self->snapshot;
  gpointer index;

  if (g_hash_table_lookup_extended (self->pools[side], name, NULL, &index))
    return GPOINTER_TO_UINT (index);

  if (g_hash_table_size (self->pools[side]) == 0)
    {
      self->heaps[side] = snapshot->heaps->len;
      g_array_append_vals (
          snapshot->heaps,
          &(FnlGpuMemoryHeap){ side == FNL_GPU_MEMORY_HOST ? "Host" : "Device", side }, 1);
    }

  g_hash_table_insert (self->pools[side], (gpointer) name, GUINT_TO_POINTER (snapshot->pools->len));
  g_array_append_vals (snapshot->pools,
                       &(FnlGpuMemoryPool){ name, side, self->heaps[side], .fragmentation = NAN },
                       1);

  return snapshot->pools->len - 1;
}

static void
add_to_totals (MemoryTable *self, const FnlGpuMemoryAllocation *allocation)
{
  FnlGpuMemoryPool *pool =
      &g_array_index (self->snapshot->pools, FnlGpuMemoryPool, allocation->pool);
  FnlGpuMemoryHeap *heap = &g_array_index (self->snapshot->heaps, FnlGpuMemoryHeap, pool->heap);

  if (!g_uint64_checked_add (&heap->used, heap->used, allocation->size) || heap->used > G_MAXINT64)
    fnl_csv_fail (self->csv, FNL_ERROR_LIMIT,
                  _ ("The sizes add up to more than any memory holds."));

  heap->allocated = heap->used;
  pool->allocated = pool->used += allocation->size;
}

/* A bad row fails the load, since leaving it out would make every total wrong. */
static void
read_row (gpointer data, const FnlCsvRow *row)
{
  MemoryTable *self = data;
  FnlGpuMemoryAllocation allocation = { .fragmentation = NAN };
  g_auto (FnlCsvRow) fields = { 0 };
  guint64 side, kind;

  if (is_header (row))
    return;

  if (row->n_lines == 0 && row->width < self->width && self->columns[NAME] + 1 < self->width)
    {
      fnl_csv_report_cut (self->csv);
      return;
    }

  find_fields (self, row, &fields);

  if (read_integer (self, &fields, SIDE, 1, &side) && read_integer (self, &fields, KIND, 1, &kind)
      && read_integer (self, &fields, SIZE, G_MAXUINT64, &allocation.size)
      && read_integer (self, &fields, FLAGS, G_MAXUINT64, &allocation.flags))
    {
      allocation.name = intern (self, &fields, NAME, find_cell (&fields, KIND));
      allocation.kind = kind == 0 ? FNL_GPU_ALLOCATION_BUFFER : FNL_GPU_ALLOCATION_IMAGE;
      allocation.pool = get_pool (self, intern (self, &fields, POOL, POOL + 1),
                                  side == 0 ? FNL_GPU_MEMORY_HOST : FNL_GPU_MEMORY_DEVICE);
      g_array_append_val (self->snapshot->allocations, allocation);
      add_to_totals (self, &allocation);
    }
}

static gboolean
finish (gpointer data)
{
  MemoryTable *self = data;

  fnl_builder_add_gpu_memory (self->builder, self->snapshot);

  return self->snapshot->allocations->len > 0;
}

static gpointer
create (FnlCsv *csv, FnlBuilder *builder, const FnlReadOptions *options)
{
  MemoryTable capture = { csv,
                          builder,
                          fnl_gpu_memory_snapshot_new (FNL_TIME_NONE, FNL_GPU_MEMORY_FLAGS_O3DE),
                          { g_hash_table_new (NULL, NULL), g_hash_table_new (NULL, NULL) } };

  capture.snapshot->totals_are_sums = TRUE;

  return g_memdup2 (&capture, sizeof capture);
}

static void
destroy (gpointer data)
{
  MemoryTable *self = data;

  fnl_gpu_memory_snapshot_unref (self->snapshot);
  g_hash_table_unref (self->pools[FNL_GPU_MEMORY_HOST]);
  g_hash_table_unref (self->pools[FNL_GPU_MEMORY_DEVICE]);
  g_free (self);
}

static const FnlCsvDialect dialect = { is_header,   0,        create, NULL,
                                       read_header, read_row, finish, destroy };

FNL_DEFINE_DIALECT (fnl_o3de_memory_csv_format,
                    fnl_csv,
                    dialect,
                    "o3de-gpu-memory-csv",
                    "csv",
                    N_ ("O3DE GPU memory CSV"));
