#include "config.h"

#include "fnl-frame-series-private.h"

#include <string.h>

typedef struct
{
  guint index;
  double sum;
} Bucket;

static guint64
get_frames_per_bucket (const FnlFrameSeries *self)
{
  return MAX ((self->n_frames + FNL_MAX_BUCKETS - 1) / FNL_MAX_BUCKETS, 1);
}

void
fnl_frame_series_add (FnlFrameSeries *self, guint64 frame, double value)
{
  Bucket bucket = { frame / get_frames_per_bucket (self), value };
  guint place;

  if (self->buckets == NULL)
    self->buckets = g_array_new (FALSE, FALSE, sizeof (Bucket));

  /* Frames come nearly in order, so the search starts at the end. */
  place = self->buckets->len;

  while (place > 0 && g_array_index (self->buckets, Bucket, place - 1).index > bucket.index)
    place--;

  if (place > 0 && g_array_index (self->buckets, Bucket, place - 1).index == bucket.index)
    g_array_index (self->buckets, Bucket, place - 1).sum += value;
  else
    g_array_insert_val (self->buckets, place, bucket);
}

void
fnl_frame_series_add_run (FnlFrameSeries *self,
                          guint64 first,
                          guint64 end,
                          const double *sums,
                          double factor)
{
  guint64 width = get_frames_per_bucket (self);

  for (guint64 next; first < end; first = next)
    {
      next = MIN (first - first % width + width, end);
      fnl_frame_series_add (self, first, factor * (sums[next] - sums[first]));
    }
}

void
fnl_frame_series_clear (FnlFrameSeries *self)
{
  g_clear_pointer (&self->buckets, g_array_unref);
}

void
fnl_running_total_init (FnlRunningTotal *self, const FnlFrameSeries *series)
{
  guint64 frames_per_bucket = get_frames_per_bucket (series);

  self->n_frames = (double) series->n_frames;
  self->frames_per_bucket = (double) frames_per_bucket;
  self->n_buckets = (series->n_frames + frames_per_bucket - 1) / frames_per_bucket;
  memset (self->totals, 0, (self->n_buckets + 1) * sizeof *self->totals);

  for (guint i = 0; series->buckets != NULL && i < series->buckets->len; i++)
    {
      const Bucket *bucket = &g_array_index (series->buckets, Bucket, i);

      self->totals[bucket->index + 1] = bucket->sum;
    }

  for (guint i = 0; i < self->n_buckets; i++)
    self->totals[i + 1] += self->totals[i];
}

/* The total up to @frame, taking each bucket's sum as spread evenly over its frames. */
static double
get_total_before (const FnlRunningTotal *self, double frame)
{
  guint index = MIN ((guint) (frame / self->frames_per_bucket), self->n_buckets - 1);
  double first = index * self->frames_per_bucket;

  return self->totals[index]
         + (self->totals[index + 1] - self->totals[index]) * (frame - first)
               / MIN (self->frames_per_bucket, self->n_frames - first);
}

double
fnl_running_total_get_mean (const FnlRunningTotal *self, double from, double to)
{
  double first = MAX (from, 0) * self->n_frames, end = MIN (to, 1) * self->n_frames;

  if (first >= end)
    return 0;

  return (get_total_before (self, end) - get_total_before (self, first)) / (end - first);
}
