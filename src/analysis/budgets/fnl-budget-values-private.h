/* Reads from one trace the values that a budget file sets limits on. */

#pragma once

#include "fnl-budget-check.h"
#include "frame-stats/fnl-stat-sheet.h"

typedef struct
{
  /* The matched timer, counter or the like, or NULL. Valid until fnl_budget_values_clear(). */
  const char *name;
  double value;
  FnlDimension dimension;
  FnlItem evidence;

  /* Error bounds: how far the true value may be below and above `value`. Both are 0 if it is
   * exact. */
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
  GError *error; /* set if building `timers`, `passes` or `sheet` failed */
} FnlBudgetValues;

void fnl_budget_values_clear (FnlBudgetValues *self);

/* Lists an FnlReading for each timer, counter or other thing that @budget matches. */
GArray *fnl_budget_values_read (FnlBudgetValues *self, const FnlBudget *budget, GError **error);
