/* Who calls a timer and whom it calls, as merged trees. */

#pragma once

#include "fnl-query.h"
#include "fnl-table.h"

typedef enum
{
  FNL_CALLERS,
  FNL_CALLEES,
} FnlCallDirection;

typedef enum
{
  FNL_CALL_COLUMN_NAME,
  FNL_CALL_COLUMN_COUNT,
  FNL_CALL_COLUMN_INCLUSIVE,
  FNL_CALL_COLUMN_EXCLUSIVE,
  FNL_CALL_COLUMN_SHARE, /* the inclusive time as a share of the root's */
  FNL_N_CALL_COLUMNS,
} FnlCallColumn;

/* A tree whose root, row 0, is @timer with its figures from the timer table. It is empty if the
 * timer does not occur. A callee's row has the callee's own figures, and a caller's row has the
 * figures of @timer when called along that path. The query's mode is ignored. A row's identity is a
 * hash of its path. */
FnlTable *fnl_call_tree_new (FnlSession *session,
                             const FnlQuery *query,
                             FnlTimerId timer,
                             FnlCallDirection direction,
                             GCancellable *cancellable,
                             GError **error);

/* The FnlTimerId of a row, or in a tree of sampled functions its FnlFunctionId. */
guint32 fnl_call_tree_get_key (const FnlTable *table, guint row);
