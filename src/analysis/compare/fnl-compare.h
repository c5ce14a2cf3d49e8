/* Compares the game frames of some runs with those of others. docs/comparing.md has the rules. */

#pragma once

#include "fnl-findings.h"
#include "fnl-query.h"
#include "math/fnl-histogram.h"

/* A change below this share of the value before is not reported, however sure it is. */
#define FNL_DEFAULT_THRESHOLD 0.02

typedef enum
{
  FNL_BEFORE,
  FNL_AFTER,
  FNL_N_SIDES,
} FnlSide;

typedef struct
{
  const FnlRun *runs[FNL_N_SIDES]; /* at least one on each side; they may share sessions */
  guint n_runs[FNL_N_SIDES];
  double threshold;
  const char *wait_pattern; /* as for fnl_waits_new(); a longer wait is no regression */
} FnlCompareQuery;

typedef enum
{
  FNL_OUTCOME_PASS,
  FNL_OUTCOME_UNDECIDED, /* no regression is sure, but the data cannot rule one out */
  FNL_OUTCOME_FAIL,
} FnlOutcome;

/* The tables are findings, whose evidence is in the first run after. */
typedef struct
{
  FnlOutcome outcome;
  guint n_regressions; /* the frame time or its tail, and the timers and passes that got slower */
  char *verdict;

  /* Figures over all frames of all runs of a side. */
  guint64 n_frames[FNL_N_SIDES];
  guint64 n_hitches[FNL_N_SIDES];        /* by the threshold of the first run before */
  FnlHistogram *histograms[FNL_N_SIDES]; /* of the frame times, with the same bins */
  FnlTable *frames;                      /* the figures of the frame times */

  /* Figures over the part of the game that all runs show. */
  guint64 n_paired_frames; /* of the first run after */
  FnlTable *timers;        /* and passes; real changes first, then by size */
  FnlTable *functions; /* from stack samples, ranked like timers; they never decide the outcome */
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
  FNL_VERDICT_UNKNOWN, /* too few frames, or a large change amid large noise */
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
