/* Reads from one trace the values that budgets limit. */

#pragma once

#include "fnl-budget-check.h"
#include "frame-stats/fnl-stat-sheet.h"

typedef struct
{
  const char *name; /* or NULL; valid until fnl_budget_values_clear() */
  double value;
  FnlDimension dimension;
  FnlItem evidence;

  /* How much less and how much more than `value` the truth may be. Both are 0 for an exact value.
   */
  double doubt_below;
  double doubt_above;
} FnlReading;

/* Reads and caches the values of one trace. The caller sets `session`, `range` and
 * `hitch_threshold`, and zeroes the rest. */
typedef struct
{
  FnlSession *session;
  FnlRange range;
  FnlTime hitch_threshold;

  /* private: made on first use */
  FnlTable *timers;
  FnlTable *passes;
  FnlStatSheet *sheet;
  GError *error; /* from making a table or the sheet */
} FnlBudgetValues;

void fnl_budget_values_clear (FnlBudgetValues *self);

/* An FnlReading for each thing that @budget matches. */
GArray *fnl_budget_values_read (FnlBudgetValues *self, const FnlBudget *budget, GError **error);
