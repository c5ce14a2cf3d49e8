/* One value for each frame of a run, such as a timer's time, kept in a bounded space. Neighbouring
 * frames share a bucket, and buckets without a value are not stored, so a timer that occurs once
 * costs next to nothing. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

#define FNL_MAX_BUCKETS 512

/* All zeros, but for the number of frames, is a series of zeros. */
typedef struct
{
  guint64 n_frames;
  GArray *buckets;
} FnlFrameSeries;

/* @frame counts from 0. Frames may come in any order. */
void fnl_frame_series_add (FnlFrameSeries *self, guint64 frame, double value);
void fnl_frame_series_clear (FnlFrameSeries *self);

/* The running total of a series, which gives the mean of any stretch in constant time. */
typedef struct
{
  double n_frames;
  double frames_per_bucket;
  guint n_buckets;
  double totals[FNL_MAX_BUCKETS + 1];
} FnlRunningTotal;

void fnl_running_total_init (FnlRunningTotal *self, const FnlFrameSeries *series);

/* @from and @to are shares of the run. What lies outside 0 to 1 is cut off; the mean of nothing
 * is 0. */
double fnl_running_total_get_mean (const FnlRunningTotal *self, double from, double to);

G_END_DECLS
