/* One value for each frame of a run, such as a timer's time, kept in a bounded space. Neighbouring
 * frames share a bucket, and buckets without a value are not stored, so a timer that occurs once
 * costs next to nothing. */

#pragma once

#include <glib.h>

#define FNL_MAX_BUCKETS 512

/* Set `n_frames` and zero the rest, which gives a series whose values are all 0. */
typedef struct
{
  guint64 n_frames;
  GArray *buckets;
} FnlFrameSeries;

/* Adds @value to @frame, which counts from 0. Frames may come in any order. */
void fnl_frame_series_add (FnlFrameSeries *self, guint64 frame, double value);

/* Adds a value to each frame from @first up to @end: @factor times its step in the running total
 * @sums, whose element N is the sum over the frames before N. It takes time for each bucket, not
 * frame. */
void fnl_frame_series_add_run (FnlFrameSeries *self,
                               guint64 first,
                               guint64 end,
                               const double *sums,
                               double factor);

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

/* The mean per frame between @from and @to, which are shares of the run and are clamped to 0 to 1.
 * An empty stretch gives 0. */
double fnl_running_total_get_mean (const FnlRunningTotal *self, double from, double to);
