/* What changed from one run of game frames to another. */

#pragma once

#include "fnl-findings.h"
#include "fnl-histogram.h"
#include "fnl-query.h"

G_BEGIN_DECLS

/* A smaller change, as a share of what it was before, is not reported however sure it is. */
#define FNL_DEFAULT_THRESHOLD 0.02

typedef enum
{
  FNL_BEFORE,
  FNL_AFTER,
  FNL_N_SIDES,
} FnlSide;

typedef struct
{
  FnlSession *sessions[FNL_N_SIDES]; /* they may be the same */
  FnlRange ranges[FNL_N_SIDES];
  double threshold;
  const char *wait_pattern; /* as for fnl_waits_new(); a longer wait is no regression */
} FnlCompareQuery;

/* The tables are findings, whose evidence is in the session after. */
typedef struct
{
  guint64 n_frames[FNL_N_SIDES];
  FnlHistogram *histograms[FNL_N_SIDES]; /* of the frame times, with the same bins */
  guint n_regressions;                   /* the frame time, timers and passes that got slower */
  char *verdict;

  FnlTable *frames; /* the figures of the frame times */
  FnlTable *timers; /* and passes: those beyond noise first, each part by the size of its change */
  FnlTable *stats;  /* frame stats, in the same order */
} FnlComparison;

/* Fails with FNL_ERROR_NO_DATA when a side has no whole frame. */
FnlComparison *fnl_comparison_new (const FnlCompareQuery *query,
                                   GCancellable *cancellable,
                                   GError **error);
void fnl_comparison_free (FnlComparison *self);

typedef enum
{
  FNL_VERDICT_NOISE,
  FNL_VERDICT_SMALL,
  FNL_VERDICT_UNKNOWN,
  FNL_VERDICT_SLOWER, /* from here on, the change is real */
  FNL_VERDICT_FASTER,
  FNL_VERDICT_HIGHER,
  FNL_VERDICT_LOWER,
  FNL_N_VERDICTS,
} FnlChangeVerdict;

/* For the tables of timers and of stats, which alone have this column. */
#define FNL_CHANGE_COLUMN_VERDICT 6
FnlChangeVerdict fnl_change_table_get_verdict (const FnlTable *table, guint row);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlComparison, fnl_comparison_free)

G_END_DECLS
