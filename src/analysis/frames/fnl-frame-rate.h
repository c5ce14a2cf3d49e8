/* Frame times the way players and reviewers put them: a mean rate, the lows, and their spread. */

#pragma once

#include "fnl-session.h"
#include "fnl-table.h"
#include "math/fnl-histogram.h"
#include "math/fnl-summary.h"

/* What the length of a game frame is, where a trace could mean several things. */
typedef enum
{
  FNL_FRAME_MEASURE_UNSTATED,
  FNL_FRAME_MEASURE_PRESENTED,
  FNL_FRAME_MEASURE_DISPLAYED,
  FNL_FRAME_MEASURE_DRAWN, /* by an Android app; rates then go by the frames' starts */
} FnlFrameMeasure;

/* Rates are in frames per second, and are 0 if there are no frames. */
typedef struct
{
  gboolean is_sampled; /* the figures are of a log's samples, which are not all frames */
  FnlFrameMeasure measure;
  FnlSummary lengths;
  guint64 n_over_budget;
  guint64 n_just_over_budget; /* over the budget, but within fnl_budget_add_slack() */
  double mean;
  double low_1_percent; /* the mean rate of the slowest hundredth, rounded up to whole frames */
  double low_01_percent;
  FnlHistogram *histogram;

  gboolean has_generated; /* the log shows frame generation; sets the `rendered` fields */
  guint64 n_rendered;     /* the game's own frames */
  double rendered_mean;

  guint64 n_missed_deadlines; /* of drawn frames */
} FnlFrameRate;

/* The name of @measure in JSON, such as "displayed"; NULL for FNL_FRAME_MEASURE_UNSTATED. */
const char *fnl_frame_measure_get_key (FnlFrameMeasure measure);

/* The rates of the game frames that lie wholly within @range. */
FnlFrameRate *fnl_frame_rate_new (const FnlSession *session,
                                  FnlRange range,
                                  FnlTime budget,
                                  guint max_bins);
void fnl_frame_rate_free (FnlFrameRate *self);

/* A row for each bin of the histogram. */
FnlTable *fnl_frame_rate_table_new (const FnlFrameRate *self, FnlSession *session);

/* The swap chains of a log of several processes, or the layers of an Android trace. */
FnlTable *fnl_swap_chain_table_new (FnlSession *session);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlFrameRate, fnl_frame_rate_free)
