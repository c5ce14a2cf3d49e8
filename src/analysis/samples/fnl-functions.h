/* Tables of the functions in stack samples. A *self* figure is of the samples that were taken in
 * the function itself, and a *total* of all that have it on their stack. A wait counts as one
 * sample. */

#pragma once

#include "fnl-sample-query.h"
#include "timers/fnl-call-tree.h"

typedef enum
{
  FNL_FUNCTION_COLUMN_NAME,
  FNL_FUNCTION_COLUMN_MODULE,
  FNL_FUNCTION_COLUMN_SELF,
  FNL_FUNCTION_COLUMN_TOTAL,
  FNL_FUNCTION_COLUMN_SHARE, /* of the self time in all sampled time */
  FNL_FUNCTION_COLUMN_SELF_COUNT,
  FNL_FUNCTION_COLUMN_TOTAL_COUNT,
  FNL_FUNCTION_COLUMN_FILE, /* this and the next only in a table of lines */
  FNL_FUNCTION_COLUMN_LINE,
  FNL_N_FUNCTION_COLUMNS,
} FnlFunctionColumn;

/* A row for each function, the most self time first. A row's identity is its FnlFunctionId. */
FnlTable *fnl_function_table_new (FnlSession *session,
                                  const FnlQuery *query,
                                  const FnlSampleQuery *samples,
                                  GCancellable *cancellable,
                                  GError **error);

/* A row for each source line of @function, the most total time first. For FNL_ID_NONE, the lines of
 * all functions that have self time, the most of that first. A row's identity is an FnlLocationId.
 */
FnlTable *fnl_line_table_new (FnlSession *session,
                              const FnlQuery *query,
                              const FnlSampleQuery *samples,
                              FnlFunctionId function,
                              GCancellable *cancellable,
                              GError **error);

/* The function or source line of a row, in a table of functions or of lines. */
const FnlLocation *fnl_function_table_get_location (const FnlTable *table, guint row);

/* Like fnl_call_tree_new(), from the outermost call of @function in each stack. Counts are of
 * samples, and fnl_call_tree_get_key() gives a row's FnlFunctionId. */
FnlTable *fnl_function_calls_new (FnlSession *session,
                                  const FnlQuery *query,
                                  const FnlSampleQuery *samples,
                                  FnlFunctionId function,
                                  FnlCallDirection direction,
                                  GCancellable *cancellable,
                                  GError **error);

/* The functions (FnlFunctionId) that have @name: one for each module that has such a function. */
GArray *fnl_functions_find (const FnlSession *session, const char *name);
