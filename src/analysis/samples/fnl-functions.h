/* Tables of the functions in stack samples. A *self* figure counts the samples that were taken in
 * the function itself, and a *total* counts all samples that have it on their stack. A wait counts
 * as one sample. */

#pragma once

#include "fnl-sample-query.h"
#include "timers/fnl-call-tree.h"

typedef enum
{
  FNL_FUNCTION_COLUMN_NAME,
  FNL_FUNCTION_COLUMN_MODULE,
  FNL_FUNCTION_COLUMN_SELF,
  FNL_FUNCTION_COLUMN_TOTAL,
  FNL_FUNCTION_COLUMN_SHARE, /* the self time as a share of all sampled time */
  FNL_FUNCTION_COLUMN_SELF_COUNT,
  FNL_FUNCTION_COLUMN_TOTAL_COUNT,
  FNL_FUNCTION_COLUMN_FILE, /* only a table of lines has the file and line columns */
  FNL_FUNCTION_COLUMN_LINE,
  FNL_N_FUNCTION_COLUMNS,
} FnlFunctionColumn;

/* A row for each function, the most self time first. A row's identity is its FnlFunctionId. */
FnlTable *fnl_function_table_new (FnlSession *session,
                                  const FnlQuery *query,
                                  const FnlSampleQuery *samples,
                                  GCancellable *cancellable,
                                  GError **error);

/* A row for each source line of @function, sorted by total time. If @function is FNL_ID_NONE, a row
 * for each line of any function that has self time, sorted by that. A row's identity is an
 * FnlLocationId. */
FnlTable *fnl_line_table_new (FnlSession *session,
                              const FnlQuery *query,
                              const FnlSampleQuery *samples,
                              FnlFunctionId function,
                              GCancellable *cancellable,
                              GError **error);

/* The function or source line of a row, in a table of functions or of lines. */
const FnlLocation *fnl_function_table_get_location (const FnlTable *table, guint row);

/* The tree of the callers or callees of @function, like fnl_call_tree_new(). A recursive stack
 * counts from its outermost call of @function. Counts are of samples, and fnl_call_tree_get_key()
 * gives a row's FnlFunctionId. */
FnlTable *fnl_function_calls_new (FnlSession *session,
                                  const FnlQuery *query,
                                  const FnlSampleQuery *samples,
                                  FnlFunctionId function,
                                  FnlCallDirection direction,
                                  GCancellable *cancellable,
                                  GError **error);

/* The functions (FnlFunctionId) that have @name: one for each module that has such a function. */
GArray *fnl_functions_find (const FnlSession *session, const char *name);
