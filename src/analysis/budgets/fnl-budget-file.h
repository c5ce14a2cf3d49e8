/* The limits of a budget file. docs/budgets.md describes the format. */

#pragma once

#include "fnl-time.h"

typedef enum
{
  FNL_BUDGET_FRAMES,
  FNL_BUDGET_HITCHES,
  FNL_BUDGET_TIMER,
  FNL_BUDGET_PASS,
  FNL_BUDGET_COUNTER,
  FNL_BUDGET_STAT,
  FNL_BUDGET_MEMORY,
  FNL_N_BUDGET_SUBJECTS,
} FnlBudgetSubject;

typedef enum
{
  FNL_DIMENSION_NUMBER,
  FNL_DIMENSION_TIME, /* nanoseconds */
  FNL_DIMENSION_BYTES,
  FNL_DIMENSION_PERCENT,
} FnlDimension;

/* One upper limit. */
typedef struct
{
  FnlBudgetSubject subject;
  /* A glob (* and ?) for the names to check, or NULL if the section has no name. */
  const char *pattern;
  const char *key;
  double amount;
  FnlDimension dimension;
  gboolean is_relative; /* `amount` is the increase allowed over the baseline's value */
  double floor;         /* a limit in percent allows at least this absolute increase; 0 for none */
  FnlDimension floor_dimension;
  guint line;
} FnlBudget;

typedef struct
{
  const char *path;
  GArray *budgets; /* FnlBudget; never empty */
  FnlTime warmup;
  guint64 warmup_frames;
  FnlTime hitch_threshold; /* FNL_TIME_NONE to use the default threshold */
  gboolean allows_loss;

  /* private */
  GStringChunk *strings;
} FnlBudgets;

/* Parses the @text of a budget file; @path is only for messages. Every error is an
 * FNL_ERROR_INVALID_VALUE that names its line. */
FnlBudgets *fnl_budgets_parse (const char *path, const char *text, gsize length, GError **error);
void fnl_budgets_free (FnlBudgets *self);

/* The name of the section in a budget file, such as "timer". */
const char *fnl_budget_subject_get_key (FnlBudgetSubject subject);

/* Sets an FNL_ERROR_INVALID_VALUE that names the file and @line, and returns FALSE. */
gboolean fnl_budgets_fail (const FnlBudgets *self,
                           guint line,
                           GError **error,
                           const char *format,
                           ...) G_GNUC_PRINTF (4, 5);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlBudgets, fnl_budgets_free)
