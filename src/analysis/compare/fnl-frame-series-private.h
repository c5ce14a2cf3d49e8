/* One value for each frame of a run, such as a timer's time, kept in bounded memory. Neighbouring
 * frames share a bucket, and buckets without a value are not stored, so a timer that occurs once
 * costs next to nothing. */

#pragma once

#include <glib.h>

#define FNL_MAX_BUCKETS 512

/* To initialise a series with all values 0, set `n_frames` and zero the other members. */
typedef struct
{
  guint64 n_frames;
  GArray *buckets;
} FnlFrameSeries;

/* Adds @value to @frame, which counts from 0. Frames may come in any order. */
void fnl_frame_series_add (FnlFrameSeries *self, guint64 frame, double value);

/* Adds @factor * (@sums[i + 1] - @sums[i]) to each frame i from @first up to @end. @sums is a
 * prefix sum, so the cost depends on the number of buckets and not on the number of frames. */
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

/* The mean per frame between the positions @from and @to, where 0 is the start of the run and 1 its
 * end. Positions are clamped to that range, and an empty stretch gives 0. */
double fnl_running_total_get_mean (const FnlRunningTotal *self, double from, double to);
