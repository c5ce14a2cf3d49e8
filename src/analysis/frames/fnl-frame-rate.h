/* Frame times as players and reviewers quote them: the mean rate, the lows and a histogram. */

#pragma once

#include "fnl-session.h"
#include "fnl-table.h"
#include "math/fnl-histogram.h"
#include "math/fnl-summary.h"

/* What the lengths of a trace's game frames measure, for sources that offer a choice. */
typedef enum
{
  FNL_FRAME_MEASURE_UNSTATED,
  FNL_FRAME_MEASURE_PRESENTED,
  FNL_FRAME_MEASURE_DISPLAYED,
  /* The time that an Android app took to draw a frame. Frame rates then come from the intervals
   * between the frames' starts. */
  FNL_FRAME_MEASURE_DRAWN,
} FnlFrameMeasure;

/* Rates are in frames per second, and are 0 if there are no frames. */
typedef struct
{
  gboolean is_sampled; /* the log has only periodic readings of the frame time, not every frame */
  FnlFrameMeasure measure;
  FnlSummary lengths;
  guint64 n_over_budget;
  /* The frames that are over the budget, but within the slack of fnl_budget_add_slack(). */
  guint64 n_just_over_budget;
  double mean;
  double low_1_percent; /* the mean rate of the slowest 1%, rounded up to whole frames */
  double low_01_percent;
  FnlHistogram *histogram;

  /* Whether the log shows frame generation. If not, `n_rendered` and `rendered_mean` are 0. */
  gboolean has_generated;
  guint64 n_rendered; /* the frames that the game rendered, without the generated ones */
  double rendered_mean;

  guint64 n_missed_deadlines; /* frames of an Android app that missed their deadline */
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

/* A table of a frame log's swap chains or an Android trace's layers, with their frame counts. */
FnlTable *fnl_swap_chain_table_new (FnlSession *session);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlFrameRate, fnl_frame_rate_free)
