/* How long threads waited for each lock, and who held it meanwhile. */

#pragma once

#include "fnl-query.h"
#include "fnl-table.h"

typedef enum
{
  FNL_LOCKS_BY_LOCK,
  FNL_LOCKS_BY_HOLDER,
  FNL_N_LOCK_TABLES,
} FnlLockTable;

/* Findings (FnlTable), one for each FnlLockTable. The evidence of a row is its longest wait. A
 * timer stands for a lock if one of its waits ends in a handover or names a holder. @wait_pattern
 * is as for fnl_waits_new(). */
GPtrArray *fnl_locks_list_tables (FnlSession *session,
                                  const FnlQuery *query,
                                  const char *wait_pattern,
                                  GCancellable *cancellable,
                                  GError **error);
