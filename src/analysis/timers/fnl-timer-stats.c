#include "config.h"

#include "fnl-timer-stats-private.h"

#include "fnl-basics.h"
#include "fnl-parallel.h"
#include "math/fnl-duration-lists-private.h"
#include "math/fnl-multipass-quantiles-private.h"

#define MAX_QUANTILE_CELLS (1 << 24)
#define ROWS_PER_GROUP 4

/* Spans that cover whole frames are visited frame by frame, unless that takes more than this many
 * visits for each span of the query. Then they are counted in bulk, which needs memory and is
 * slower when such spans are few. */
#define MAX_VISITS_PER_SPAN 4

/* One worker's tallies of one timer's per-frame totals, indexed by FnlMetric. */
typedef struct
{
  FnlTally tallies[FNL_N_METRICS];
} TimerFrames;

/* The state of one worker thread. `values` and `frames` are indexed like its FnlTimerTotals. */
typedef struct
{
  GArray *values; /* FnlDurationList */
  GArray *frames; /* TimerFrames */
  FnlDurationPool pool;
  FnlTime *scratch;
  gsize scratch_length;
} Worker;

typedef struct
{
  const FnlSession *session;
  FnlPercentiles percentiles;
  FnlScan scan; /* unused, and all zeros, when the session's summaries suffice */
  GCancellable *cancellable;
  guint n_workers;
  Worker *workers;
  FnlTimerTotals *totals;  /* one for each worker thread */
  GArray *rows;            /* FnlTimerStats */
  FnlQuantiles *quantiles; /* multi-pass percentiles; NULL if all values fit in memory */
} Job;

static inline gboolean
wants_percentiles (const Job *job, FnlMetric metric)
{
  return (job->percentiles
          & (metric == FNL_METRIC_INCLUSIVE ? FNL_PERCENTILES_INCLUSIVE
                                            : FNL_PERCENTILES_EXCLUSIVE))
         != 0;
}

static void
count_instances (const FnlBatch *batch, gpointer data)
{
  FnlTimerTotals *totals = &((Job *) data)->totals[batch->worker];

  fnl_timer_totals_add_instances (batch->slice, batch->measures, batch->n_measures, totals);
  if (batch->n_more > 0)
    fnl_timer_totals_ensure (totals, batch->measures->timer)->count += batch->n_more;
}

/* Adds @passing (FnlPassingSpans), which the scan skips, to the counts and extremes. */
static void
count_passing (Job *job, const GArray *passing)
{
  FNL_ARRAY_FOREACH (const FnlPassingSpans, spans, passing)
    {
      const FnlTally *lengths = &spans->frames->lengths;
      FnlSpanLocator locator = { lengths->max, spans->start, spans->slice->track->id,
                                 spans->slice->lane, spans->depth };
      FnlTimerTotal *total;

      if (lengths->count == 0)
        continue;

      total = fnl_timer_totals_ensure (job->totals, spans->timer);
      total->count += spans->count * lengths->count;
      fnl_span_locator_keep_longer (&total->longest, &locator);
      locator.length = lengths->min;
      fnl_span_locator_keep_shorter (&total->shortest, &locator);
    }
}

/* Grows a worker's @array to the number of timers in its @totals, and returns the array's data. */
static inline gpointer
fit_to_timers (GArray *array, const FnlTimerTotals *totals)
{
  if (G_UNLIKELY (array->len < totals->timers->len))
    g_array_set_size (array, totals->timers->len);

  return array->data;
}

static void
tally_frame (const FnlBatch *batch, gpointer data)
{
  const Job *job = data;
  const FnlTimerTotals *totals = &job->totals[batch->worker];
  TimerFrames *frames = fit_to_timers (job->workers[batch->worker].frames, totals);

  for (const FnlMeasure *it = batch->measures; it < batch->measures + batch->n_measures; it++)
    {
      FnlTally *tallies = frames[totals->slots[it->timer] - 1].tallies;

      fnl_tally_add (&tallies[FNL_METRIC_INCLUSIVE], it->inclusive);
      fnl_tally_add (&tallies[FNL_METRIC_EXCLUSIVE], it->exclusive);
    }
}

static void
keep_values (const FnlBatch *batch, gpointer data)
{
  const Job *job = data;
  Worker *worker = &job->workers[batch->worker];
  const guint32 *slots = job->totals[batch->worker].slots;
  FnlDurationList *lists = fit_to_timers (worker->values, &job->totals[batch->worker]);
  const FnlMeasure *end = batch->measures + batch->n_measures;

  /* Prefetch the end of each list before appending, since most are not in the L1 cache. */
  for (const FnlMeasure *it = batch->measures; it < end; it++)
    __builtin_prefetch (lists[slots[it->timer] - 1].next, TRUE);

  for (const FnlMeasure *it = batch->measures; it < end; it++)
    fnl_duration_list_append (&lists[slots[it->timer] - 1], &worker->pool, it);
}

static void
add_to_quantiles (const FnlBatch *batch, gpointer data)
{
  const Job *job = data;

  for (const FnlMeasure *it = batch->measures; it < batch->measures + batch->n_measures; it++)
    {
      gsize set = (gsize) it->timer * FNL_N_METRICS;

      if (wants_percentiles (job, FNL_METRIC_EXCLUSIVE))
        fnl_quantiles_add (job->quantiles, batch->worker, set + FNL_METRIC_EXCLUSIVE,
                           it->exclusive);

      if (wants_percentiles (job, FNL_METRIC_INCLUSIVE) && it->inclusive != FNL_RECURSIVE)
        fnl_quantiles_add (job->quantiles, batch->worker, set + FNL_METRIC_INCLUSIVE,
                           it->inclusive);
    }
}

/* The scan's callback for the first pass over the values. In a per-frame mode it also tallies them,
 * because FnlTimerTotals only has figures per instance. */
static void
take_values (const FnlBatch *batch, gpointer data)
{
  const Job *job = data;

  if (job->scan.mode != FNL_PER_INSTANCE)
    tally_frame (batch, data);

  if (job->quantiles != NULL)
    add_to_quantiles (batch, data);
  else if (job->percentiles != FNL_PERCENTILES_NONE)
    keep_values (batch, data);
}

/* Returns @timer's element in @array, which belongs to @worker, or NULL if it has none. */
static gconstpointer
find_element (const Job *job, guint worker, const GArray *array, FnlTimerId timer)
{
  guint32 slot = job->totals[worker].slots[timer];

  return slot != 0 && slot <= array->len
             ? array->data + (gsize) (slot - 1) * g_array_get_element_size ((GArray *) array)
             : NULL;
}

/* The number of zeros that go with @n_values. In a per-frame mode, each frame in which a timer does
 * not occur counts as a value of 0. */
static guint64
count_zeros (const Job *job, guint64 n_values)
{
  return job->scan.mode == FNL_PER_INSTANCE ? 0 : job->scan.n_frames - n_values;
}

/* Makes the summary of @total's timer for @metric, without the median and percentiles. */
static FnlSummary
summarize_total (const Job *job, const FnlTimerTotal *total, FnlMetric metric)
{
  FnlTally tally = { 0 };

  if (job->scan.mode != FNL_PER_INSTANCE)
    for (guint i = 0; i < job->n_workers; i++)
      {
        const TimerFrames *frames = find_element (job, i, job->workers[i].frames, total->timer);

        if (frames != NULL)
          fnl_tally_merge (&tally, &frames->tallies[metric]);
      }
  else if (metric == FNL_METRIC_EXCLUSIVE)
    tally =
        (FnlTally){ total->exclusive, total->count, total->min_exclusive, total->max_exclusive };
  else if (total->n_recursive < total->count)
    tally = (FnlTally){ total->inclusive, total->count - total->n_recursive, total->shortest.length,
                        total->longest.length };

  return fnl_summary_assemble (&tally, count_zeros (job, tally.count), NULL);
}

/* Merges all workers' totals into those of the first worker, and makes the rows from them. */
static void
add_rows (Job *job)
{
  for (guint i = 1; i < job->n_workers; i++)
    FNL_ARRAY_FOREACH (const FnlTimerTotal, total, job->totals[i].timers)
      fnl_timer_totals_add (job->totals, total);

  for (FnlTimerId timer = 0; timer < job->session->timers.end; timer++)
    {
      const FnlTimerTotal *total = fnl_timer_totals_find (job->totals, timer);

      if (total != NULL)
        g_array_append_vals (job->rows,
                             &(FnlTimerStats){ timer, total->count,
                                               summarize_total (job, total, FNL_METRIC_INCLUSIVE),
                                               summarize_total (job, total, FNL_METRIC_EXCLUSIVE),
                                               total->longest, total->shortest },
                             1);
    }
}

static gboolean
has_differences (const Job *job, FnlTimerId timer)
{
  for (guint i = 0; i < job->n_workers; i++)
    {
      const FnlDurationList *list = find_element (job, i, job->workers[i].values, timer);

      if (list != NULL && list->has_differences)
        return TRUE;
    }

  return FALSE;
}

/* Completes the summary of @row in @metric with its percentiles. */
static void
add_percentiles (const Job *job, Worker *own, FnlTimerStats *row, FnlMetric metric)
{
  gboolean is_inclusive = metric == FNL_METRIC_INCLUSIVE;
  gsize max_values = MIN (row->count, row->exclusive.count);
  FnlTime *end;

  if (own->scratch_length <= max_values)
    {
      g_free (own->scratch);
      own->scratch_length = max_values + 1;
      own->scratch = g_new (FnlTime, own->scratch_length);
    }

  end = own->scratch;

  for (guint i = 0; i < job->n_workers; i++)
    {
      const FnlDurationList *list = find_element (job, i, job->workers[i].values, row->timer);

      if (list != NULL)
        end = fnl_duration_list_unpack (
            list, is_inclusive ? FNL_DURATION_INCLUSIVE : FNL_DURATION_EXCLUSIVE, end);
    }

  fnl_summary_select_percentiles (is_inclusive ? &row->inclusive : &row->exclusive, own->scratch,
                                  end - own->scratch);
}

static void
summarize_rows (gsize group, guint worker, gpointer data)
{
  const Job *job = data;
  gsize end = MIN ((group + 1) * ROWS_PER_GROUP, job->rows->len);

  for (gsize i = group * ROWS_PER_GROUP; i < end && !g_cancellable_is_cancelled (job->cancellable);
       i++)
    {
      FnlTimerStats *row = &g_array_index (job->rows, FnlTimerStats, i);

      if (wants_percentiles (job, FNL_METRIC_INCLUSIVE))
        add_percentiles (job, &job->workers[worker], row, FNL_METRIC_INCLUSIVE);

      if (job->percentiles == FNL_PERCENTILES_ALL && !has_differences (job, row->timer))
        row->exclusive = row->inclusive;
      else if (wants_percentiles (job, FNL_METRIC_EXCLUSIVE))
        add_percentiles (job, &job->workers[worker], row, FNL_METRIC_EXCLUSIVE);
    }
}

static void
summarize_in_passes (Job *job)
{
  while (fnl_quantiles_end_pass (job->quantiles))
    if (!fnl_scan_run (&job->scan, NULL, add_to_quantiles, job, job->cancellable, NULL))
      return;

  FNL_ARRAY_FOREACH (FnlTimerStats, row, job->rows)
    {
      gsize set = (gsize) row->timer * FNL_N_METRICS;

      if (wants_percentiles (job, FNL_METRIC_INCLUSIVE))
        row->inclusive = fnl_quantiles_get_summary (job->quantiles, set + FNL_METRIC_INCLUSIVE);
      if (wants_percentiles (job, FNL_METRIC_EXCLUSIVE))
        row->exclusive = fnl_quantiles_get_summary (job->quantiles, set + FNL_METRIC_EXCLUSIVE);
    }
}

/* Makes the rows by reading every span of @query, instead of the session's summaries. */
static void
scan_spans (Job *job, const FnlQuery *query, guint64 max_kept_spans)
{
  g_autoptr (GArray) passing = NULL;

  fnl_scan_init (&job->scan, job->session, query);
  if (job->percentiles != FNL_PERCENTILES_NONE && job->scan.n_spans > max_kept_spans)
    job->quantiles = fnl_quantiles_new (job->scan.n_timers * FNL_N_METRICS, job->scan.n_frames,
                                        MIN (max_kept_spans, MAX_QUANTILE_CELLS));

  passing = fnl_scan_take_passing (&job->scan, MAX_VISITS_PER_SPAN * job->scan.n_spans);
  if (passing != NULL)
    count_passing (job, passing);

  if (!fnl_scan_run (&job->scan, count_instances, take_values, job, job->cancellable, NULL))
    return;

  add_rows (job);

  if (job->quantiles != NULL)
    summarize_in_passes (job);
  else if (job->percentiles != FNL_PERCENTILES_NONE)
    fnl_parallel_for ((job->rows->len + ROWS_PER_GROUP - 1) / ROWS_PER_GROUP, summarize_rows, job);

  if (passing != NULL)
    fnl_timer_stats_summarize_passing (job->rows, &job->scan, passing, job->cancellable);
}

static void
job_clear (Job *job)
{
  for (guint i = 0; i < job->n_workers; i++)
    {
      fnl_timer_totals_clear (&job->totals[i]);
      fnl_duration_pool_clear (&job->workers[i].pool);
      g_array_unref (job->workers[i].values);
      g_array_unref (job->workers[i].frames);
      g_free (job->workers[i].scratch);
    }

  g_free (job->workers);
  g_free (job->totals);
  g_clear_pointer (&job->quantiles, fnl_quantiles_free);
  g_clear_pointer (&job->rows, g_array_unref);
  fnl_scan_clear (&job->scan);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Job, job_clear)

GArray *
fnl_timer_stats_list (const FnlSession *session,
                      const FnlQuery *query,
                      FnlPercentiles percentiles,
                      guint64 max_kept_spans,
                      GCancellable *cancellable,
                      GError **error)
{
  g_auto (Job) job = { session, percentiles, .cancellable = cancellable };

  g_return_val_if_fail (session != NULL && query != NULL, NULL);

  job.rows = g_array_new (FALSE, FALSE, sizeof (FnlTimerStats));
  job.n_workers = fnl_parallel_get_n_workers ();
  job.workers = g_new0 (Worker, job.n_workers);
  job.totals = g_new (FnlTimerTotals, job.n_workers);

  for (guint i = 0; i < job.n_workers; i++)
    {
      fnl_timer_totals_init (&job.totals[i], session->timers.end);
      job.workers[i].values = g_array_new (FALSE, TRUE, sizeof (FnlDurationList));
      job.workers[i].frames = g_array_new (FALSE, TRUE, sizeof (TimerFrames));
    }

  if (query->mode != FNL_PER_INSTANCE || percentiles != FNL_PERCENTILES_NONE)
    scan_spans (&job, query, max_kept_spans);
  else
    {
      fnl_query_add_totals (query, session, job.totals, cancellable);
      add_rows (&job);
    }

  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;

  return g_steal_pointer (&job.rows);
}
