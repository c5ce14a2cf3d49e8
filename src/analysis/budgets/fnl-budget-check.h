/* Holds a trace against its budgets. */

#pragma once

#include "fnl-budget-file.h"
#include "fnl-findings.h"

G_BEGIN_DECLS

typedef enum
{
  FNL_CHECK_COLUMN_RESULT, /* "pass" or "fail" */
  FNL_CHECK_COLUMN_SECTION,
  FNL_CHECK_COLUMN_NAME,
  FNL_CHECK_COLUMN_KEY,
  FNL_CHECK_COLUMN_VALUE_TEXT,
  FNL_CHECK_COLUMN_LIMIT_TEXT,
  FNL_CHECK_COLUMN_BASELINE_TEXT, /* empty for an absolute limit */
} FnlCheckColumn;

/* What is left of @session after the warm-up. */
FnlRange fnl_check_get_range (const FnlBudgets *budgets, const FnlSession *session);

/* Findings, a row for each limit and each thing that it matches. @baseline may be NULL. A limit
 * that matches nothing, has the wrong unit or lacks its baseline is an error, as from the parser.
 */
FnlTable *fnl_check_table_new (const FnlBudgets *budgets,
                               FnlSession *session,
                               FnlSession *baseline,
                               guint *n_broken,
                               GError **error);

G_END_DECLS
