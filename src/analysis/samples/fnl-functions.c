#include "config.h"

#include "fnl-functions.h"

#include <glib/gi18n-lib.h>

#include "fnl-record-table-private.h"
#include "fnl-stack-totals-private.h"
#include "timers/fnl-call-tree-private.h"

typedef struct
{
  FnlCodeTotal figures;
  const FnlLocation *location;
  FnlTime whole; /* the time of all samples */
} Row;

static const FnlColumn columns[FNL_N_FUNCTION_COLUMNS] = {
  { "name", N_ ("Function"), FNL_COLUMN_TEXT },
  { "module", N_ ("Module"), FNL_COLUMN_TEXT },
  { "self_ns", N_ ("Self"), FNL_COLUMN_DURATION },
  { "total_ns", N_ ("Total"), FNL_COLUMN_DURATION },
  { "share", N_ ("Share"), FNL_COLUMN_SHARE },
  { "self_samples", N_ ("Self Samples"), FNL_COLUMN_COUNT },
  { "total_samples", N_ ("Total Samples"), FNL_COLUMN_COUNT },
  { "file", N_ ("File"), FNL_COLUMN_TEXT },
  { "line", N_ ("Line"), FNL_COLUMN_ID },
};

static void
get_cell (gconstpointer data, guint index, guint column, FnlCell *cell)
{
  const Row *row = fnl_record_table_at (data, Row, index);
  const FnlCell cells[FNL_N_FUNCTION_COLUMNS] = {
    { .text = row->location->name },
    { .text = row->location->module, .is_empty = row->location->module == NULL },
    { .number = (double) row->figures.self_time },
    { .number = (double) row->figures.total_time },
    fnl_cell_of_share (row->figures.self_time, row->whole),
    { .integer = row->figures.self_count },
    { .integer = row->figures.total_count },
    { .text = row->location->file, .is_empty = row->location->file == NULL },
    { .integer = row->location->line, .is_empty = row->location->line == 0 },
  };

  *cell = cells[column];
}

static guint64
get_identity (gconstpointer data, guint row)
{
  return fnl_record_table_at (data, Row, row)->figures.location;
}

static int
compare_totals (gconstpointer a, gconstpointer b)
{
  const Row *left = a, *right = b;

  return FNL_COMPARE (right->figures.total_time, left->figures.total_time)
             ?: strcmp (left->location->name, right->location->name)
             ?: FNL_COMPARE (left->location->line, right->location->line);
}

static int
compare_self_times (gconstpointer a, gconstpointer b)
{
  return FNL_COMPARE (((const Row *) b)->figures.self_time, ((const Row *) a)->figures.self_time)
             ?: compare_totals (a, b);
}

/* An unsorted Row for each function, or with @by_line for each line; NULL on error. */
static GArray *
list_rows (FnlSession *session,
           const FnlQuery *query,
           const FnlSampleQuery *samples,
           gboolean by_line,
           GCancellable *cancellable,
           GError **error)
{
  g_auto (FnlStackTotals) totals = { 0 };
  g_auto (FnlIdMap) indices = { 0 };
  g_autoptr (GArray) code = NULL;
  FnlTime whole = 0;
  GArray *rows;

  g_return_val_if_fail (session != NULL && query != NULL && samples != NULL, NULL);

  if (!fnl_stack_totals_add_query (&totals, session, query, samples, cancellable, error))
    return NULL;

  FNL_FOR_TOTALS (total, &totals)
    whole = fnl_length_add (whole, total->time);

  code = fnl_stack_totals_list_code (&totals, &session->samples, by_line, &indices);
  rows = g_array_sized_new (FALSE, FALSE, sizeof (Row), code->len);
  FNL_ARRAY_FOREACH (const FnlCodeTotal, figures, code)
    g_array_append_vals (
        rows,
        &(Row){ *figures, fnl_samples_get_location (&session->samples, figures->location), whole },
        1);

  return rows;
}

FnlTable *
fnl_function_table_new (FnlSession *session,
                        const FnlQuery *query,
                        const FnlSampleQuery *samples,
                        GCancellable *cancellable,
                        GError **error)
{
  g_autoptr (GArray) rows = list_rows (session, query, samples, FALSE, cancellable, error);

  if (rows == NULL)
    return NULL;

  g_array_sort (rows, compare_self_times);
  return fnl_record_table_new (session, rows, columns, FNL_FUNCTION_COLUMN_FILE, get_cell,
                               get_identity);
}

FnlTable *
fnl_line_table_new (FnlSession *session,
                    const FnlQuery *query,
                    const FnlSampleQuery *samples,
                    FnlFunctionId function,
                    GCancellable *cancellable,
                    GError **error)
{
  g_autoptr (GArray) all = list_rows (session, query, samples, TRUE, cancellable, error);
  g_autoptr (GArray) rows = g_array_new (FALSE, FALSE, sizeof (Row));

  if (all == NULL)
    return NULL;

  FNL_ARRAY_FOREACH (const Row, row, all)
    if (row->location->line != 0
        && (function != FNL_ID_NONE ? row->location->function == function
                                    : row->figures.self_count > 0))
      g_array_append_val (rows, *row);

  g_array_sort (rows, function != FNL_ID_NONE ? compare_totals : compare_self_times);
  return fnl_record_table_new (session, rows, columns, FNL_N_FUNCTION_COLUMNS, get_cell,
                               get_identity);
}

const FnlLocation *
fnl_function_table_get_location (const FnlTable *table, guint row)
{
  return fnl_record_table_at (fnl_table_get_data (table), Row, row)->location;
}

static void
add_calls (FnlContextTree *tree,
           const FnlSamples *samples,
           const FnlStackTotal *total,
           FnlFunctionId function,
           FnlCallDirection direction)
{
  FnlFunctionId path[FNL_MAX_DEPTH]; /* the stack's functions, innermost first */
  guint node = FNL_NO_CONTEXT;
  int length = 0, outermost = -1;

  for (FnlStackId at = total->stack; at != FNL_ID_NONE;
       at = fnl_samples_get_stack (samples, at)->caller)
    if ((path[length++] = fnl_samples_get_leaf (samples, at)->function) == function)
      outermost = length - 1;

  for (int i = outermost; i >= 0 && i < length; i += direction == FNL_CALLERS ? 1 : -1)
    {
      gboolean is_self = direction == FNL_CALLERS ? path[0] == function : i == 0;

      node = fnl_context_tree_ensure (tree, node, path[i]);
      fnl_context_add (fnl_context_tree_get (tree, node),
                       &(FnlContext){ total->time, is_self ? total->time : 0, total->count },
                       FALSE);
    }
}

FnlTable *
fnl_function_calls_new (FnlSession *session,
                        const FnlQuery *query,
                        const FnlSampleQuery *samples,
                        FnlFunctionId function,
                        FnlCallDirection direction,
                        GCancellable *cancellable,
                        GError **error)
{
  g_auto (FnlStackTotals) totals = { 0 };
  g_auto (FnlContextTree) tree = { 0 };

  g_return_val_if_fail (session != NULL && query != NULL && samples != NULL, NULL);

  fnl_context_tree_init (&tree);
  if (!fnl_stack_totals_add_query (&totals, session, query, samples, cancellable, error))
    return NULL;

  FNL_FOR_TOTALS (total, &totals)
    add_calls (&tree, &session->samples, total, function, direction);

  return fnl_call_table_new (session, &tree, TRUE);
}

GArray *
fnl_functions_find (const FnlSession *session, const char *name)
{
  GArray *functions = g_array_new (FALSE, FALSE, sizeof (FnlFunctionId));

  FNL_FOR_ALL (FnlLocation, location, &session->samples.locations)
    if (location->function == location_index && g_str_equal (location->name, name))
      g_array_append_val (functions, location->function);

  return functions;
}
