#include "config.h"

#include "fnl-pass-tables.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "fnl-record-table-private.h"

typedef struct
{
  const FnlPass *pass;
  guint parent;
  const char *path; /* the pass's full path; NULL unless the table is a flattened tree */
  double budget_share;
} Row;

static const Row *
get_row (gconstpointer data, guint row)
{
  return fnl_record_table_at (data, Row, row);
}

static guint
get_parent (gconstpointer data, guint row)
{
  return get_row (data, row)->parent;
}

static guint64
get_identity (gconstpointer data, guint row)
{
  return get_row (data, row)->pass->identity;
}

static FnlRecordTable
start_rows (FnlPasses *passes)
{
  return (FnlRecordTable){ fnl_passes_ref (passes), (GDestroyNotify) fnl_passes_unref,
                           g_array_new (FALSE, FALSE, sizeof (Row)), g_string_chunk_new (1024) };
}

static void
get_pass_cell (gconstpointer data, guint row, guint column, FnlCell *cell)
{
  const FnlPass *pass = get_row (data, row)->pass;
  const FnlCell cells[] = {
    FNL_CELL_TEXT (pass->name),
    FNL_CELL_NUMBER (pass->time),
    FNL_CELL_NUMBER (get_row (data, row)->budget_share),
    FNL_CELL_NUMBER (pass->median),
    FNL_CELL_NUMBER (pass->p95),
    FNL_CELL_NUMBER (pass->calls),
    FNL_CELL_TEXT (get_row (data, row)->path),
  };

  *cell = cells[column];
}

FnlTable *
fnl_pass_table_new (FnlPasses *passes, FnlTime budget, FnlPassTableFlags flags)
{
  static const FnlColumn columns[] = {
    { "name", N_ ("Pass"), FNL_COLUMN_TEXT },
    { "mean_ns", N_ ("Time"), FNL_COLUMN_DURATION },
    { "budget_share", N_ ("Share of Budget"), FNL_COLUMN_SHARE },
    { "median_ns", N_ ("Median"), FNL_COLUMN_DURATION },
    { "p95_ns", N_ ("p95"), FNL_COLUMN_DURATION },
    { "count_per_frame", N_ ("Per Frame"), FNL_COLUMN_NUMBER },
    { "path", N_ ("Path"), FNL_COLUMN_TEXT },
  };
  gboolean is_tree;
  gboolean has_paths;
  g_autofree guint *rows = NULL;
  FnlRecordTable data;
  FnlTable *table;

  g_return_val_if_fail (passes != NULL, NULL);

  is_tree = !passes->is_listed && !(flags & FNL_PASSES_FLAT);
  has_paths = !passes->is_listed && !is_tree;
  rows = g_new0 (guint, passes->passes->len);
  data = start_rows (passes);
  for (guint i = 0; i < passes->passes->len; i++)
    {
      const FnlPass *pass = fnl_passes_get (passes, i);
      Row row = { pass, pass->parent != FNL_TABLE_NO_ROW ? rows[pass->parent] : FNL_TABLE_NO_ROW,
                  .budget_share = pass->time / budget };
      g_autofree char *path = NULL;

      /* Skip parents in a flat table, and leaves with no time if asked to. Test `calls` too, since
       * in a live view the smoothed time of a pass that has stopped never quite reaches 0. */
      if (pass->is_parent ? !is_tree
                          : (flags & FNL_PASSES_HIDE_ZERO) && (pass->time == 0 || pass->calls == 0))
        continue;

      if (has_paths)
        row.path = g_string_chunk_insert (data.texts, path = fnl_passes_dup_path (passes, i));

      rows[i] = data.records->len;
      g_array_append_val (data.records, row);
    }

  table = fnl_record_table_new_take (data, columns, G_N_ELEMENTS (columns) - !has_paths,
                                     get_pass_cell, get_identity);
  if (is_tree)
    fnl_table_set_parent_func (table, get_parent);

  return table;
}

static void
get_pipeline_cell (gconstpointer data, guint row, guint column, FnlCell *cell)
{
  const FnlPass *pass = get_row (data, row)->pass;
  const guint64 *counts = pass->statistics.counts;

  if (column == FNL_PIPELINE_COLUMN_NAME)
    cell->text = pass->name;
  else if (column == FNL_PIPELINE_COLUMN_TIME)
    *cell = FNL_CELL_NUMBER (pass->measured_time);
  else if (column == FNL_PIPELINE_COLUMN_SURVIVING)
    *cell = FNL_CELL_NUMBER ((double) counts[FNL_STATISTIC_RENDERED_PRIMITIVES]
                             / counts[FNL_STATISTIC_RASTERIZED_PRIMITIVES]);
  else if (column == FNL_PIPELINE_COLUMN_TIME_PER_INVOCATION)
    *cell = FNL_CELL_NUMBER (pass->measured_time
                             / ((double) counts[FNL_STATISTIC_VERTEX_INVOCATIONS]
                                + counts[FNL_STATISTIC_PIXEL_INVOCATIONS]
                                + counts[FNL_STATISTIC_COMPUTE_INVOCATIONS]));
  else
    cell->integer = counts[column - FNL_PIPELINE_COLUMN_COUNT];
}

static gboolean
is_hidden (const FnlPass *pass, FnlPassTableFlags flags)
{
  static const FnlPipelineStatistics none;

  if ((flags & FNL_PASSES_HIDE_DISABLED) && memcmp (&pass->statistics, &none, sizeof none) == 0)
    return TRUE;

  /* FNL_PASSES_HIDE_ROOTS and FNL_PASSES_HIDE_PARENTS do not hide a leaf, except in a trace with
   * only a flat list of passes (which have no timer). There the first pass counts as the root. */
  if (!pass->is_parent && pass->timer != FNL_ID_NONE)
    return FALSE;

  return pass->is_root ? (flags & (FNL_PASSES_HIDE_ROOTS | FNL_PASSES_HIDE_PARENTS)) != 0
                       : pass->is_parent && (flags & FNL_PASSES_HIDE_PARENTS);
}

FnlTable *
fnl_pipeline_table_new (FnlPasses *passes, FnlPassTableFlags flags)
{
  static const FnlColumn columns[FNL_N_PIPELINE_COLUMNS] = {
    { "name", N_ ("Pass"), FNL_COLUMN_TEXT },
    { "mean_ns", N_ ("Time"), FNL_COLUMN_DURATION },
    { "vertices", N_ ("Vertices"), FNL_COLUMN_COUNT },
    { "primitives", N_ ("Primitives"), FNL_COLUMN_COUNT },
    { "vertex_invocations", N_ ("Vertex Invocations"), FNL_COLUMN_COUNT },
    { "rasterized_primitives", N_ ("Rasterized Primitives"), FNL_COLUMN_COUNT },
    { "rendered_primitives", N_ ("Rendered Primitives"), FNL_COLUMN_COUNT },
    { "pixel_invocations", N_ ("Pixel Invocations"), FNL_COLUMN_COUNT },
    { "compute_invocations", N_ ("Compute Invocations"), FNL_COLUMN_COUNT },
    { "surviving_share", N_ ("Survive Clipping"), FNL_COLUMN_SHARE },
    { "per_invocation_ns", N_ ("Time per Invocation"), FNL_COLUMN_DURATION },
  };
  FnlRecordTable data;

  g_return_val_if_fail (passes != NULL, NULL);

  data = start_rows (passes);
  g_array_append_vals (data.records, &(Row){ &passes->total }, 1);
  for (guint i = 0; i < passes->passes->len; i++)
    if (!is_hidden (fnl_passes_get (passes, i), flags))
      g_array_append_vals (data.records, &(Row){ fnl_passes_get (passes, i) }, 1);

  return fnl_record_table_new_take (data, columns, FNL_N_PIPELINE_COLUMNS, get_pipeline_cell,
                                    get_identity);
}

const FnlPass *
fnl_pass_table_get (const FnlTable *table, guint row)
{
  g_return_val_if_fail (row < fnl_table_get_n_rows (table), NULL);

  return get_row (fnl_table_get_data (table), row)->pass;
}

FnlPasses *
fnl_pass_table_get_passes (const FnlTable *table)
{
  return fnl_record_table_get_owner (fnl_table_get_data (table));
}

double
fnl_pass_table_get_share (const FnlTable *table, guint row, FnlStatistic statistic)
{
  guint64 total = fnl_pass_table_get_passes (table)->total.statistics.counts[statistic];

  return total > 0 ? (double) fnl_pass_table_get (table, row)->statistics.counts[statistic] / total
                   : (double) NAN;
}
