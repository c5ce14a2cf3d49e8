/* Compares the game frames of some runs with those of others. docs/comparing.md has the rules. */

#pragma once

#include "fnl-findings.h"
#include "fnl-query.h"
#include "math/fnl-histogram.h"

/* A relative change below this is not reported, however statistically significant it is. */
#define FNL_DEFAULT_THRESHOLD 0.02

typedef enum
{
  FNL_BEFORE,
  FNL_AFTER,
  FNL_N_SIDES,
} FnlSide;

typedef struct
{
  const FnlRun *runs[FNL_N_SIDES]; /* at least one run a side; runs may share a session */
  guint n_runs[FNL_N_SIDES];
  double threshold;
  const char *wait_pattern; /* as for fnl_waits_new(); waits never count as regressions */
} FnlCompareQuery;

typedef enum
{
  FNL_OUTCOME_PASS,
  FNL_OUTCOME_UNDECIDED, /* no regression is shown, but the data cannot rule one out */
  FNL_OUTCOME_FAIL,
} FnlOutcome;

/* The result of a comparison. Its tables are findings (fnl-findings.h), whose rows point to places
 * in the first FNL_AFTER run. */
typedef struct
{
  FnlOutcome outcome;
  guint n_regressions; /* one for each slower timer or pass, and one if the frames got worse */
  char *verdict;

  /* These figures cover all frames of all runs of each side. */
  guint64 n_frames[FNL_N_SIDES];
  /* Both sides are counted with the hitch threshold of the first FNL_BEFORE run. */
  guint64 n_hitches[FNL_N_SIDES];
  FnlHistogram *histograms[FNL_N_SIDES]; /* frame times; both sides have the same bins */
  FnlTable *frames;                      /* mean, median, p95, p99 and max frame time */

  /* These figures cover only the part of the game that all runs show. */
  guint64 n_paired_frames; /* counted in the first FNL_AFTER run */
  FnlTable *timers;        /* timers and GPU passes; significant changes first, then by size */
  FnlTable *functions; /* sampled functions, ranked like timers; they never affect the outcome */
  FnlTable *stats;     /* frame stats, ranked by their relative change */
} FnlComparison;

/* Fails with FNL_ERROR_NO_DATA when a run has no whole frame. */
FnlComparison *fnl_comparison_new (const FnlCompareQuery *query,
                                   GCancellable *cancellable,
                                   GError **error);
void fnl_comparison_free (FnlComparison *self);

typedef enum
{
  FNL_VERDICT_NOISE,
  FNL_VERDICT_SMALL,
  FNL_VERDICT_UNKNOWN, /* too few frames, or a large change with too much noise to be sure */
  FNL_VERDICT_SLOWER,  /* this and all later verdicts mean a real change */
  FNL_VERDICT_FASTER,
  FNL_VERDICT_HIGHER,
  FNL_VERDICT_LOWER,
  FNL_N_VERDICTS,
} FnlChangeVerdict;

/* The verdict of a row in the `timers` or `stats` table of a comparison. */
#define FNL_CHANGE_COLUMN_VERDICT 6
FnlChangeVerdict fnl_change_table_get_verdict (const FnlTable *table, guint row);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlComparison, fnl_comparison_free)
