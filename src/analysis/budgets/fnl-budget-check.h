/* Checks a trace against the limits of a budget file. */

#pragma once

#include "fnl-budget-file.h"
#include "fnl-findings.h"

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

/* The range of @session that follows the warm-up period of @budgets. */
FnlRange fnl_check_get_range (const FnlBudgets *budgets, const FnlSession *session);

/* Makes a table of findings with a row for each limit and each thing that it matches. @baseline may
 * be NULL. Fails, naming the line of the file, if a limit matches nothing, has the wrong unit,
 * needs a baseline, or cannot be decided because a value is only a lower bound. */
FnlTable *fnl_check_table_new (const FnlBudgets *budgets,
                               FnlSession *session,
                               FnlSession *baseline,
                               guint *n_broken,
                               GError **error);
