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

/* Returns a table of findings (fnl-findings.h) for each FnlLockTable. Each row links to its longest
 * wait. A timer counts as a lock if one of its waits names the holder, or has a flow from the
 * thread that released the lock. @wait_pattern is as for fnl_waits_new(). */
GPtrArray *fnl_locks_list_tables (FnlSession *session,
                                  const FnlQuery *query,
                                  const char *wait_pattern,
                                  GCancellable *cancellable,
                                  GError **error);
