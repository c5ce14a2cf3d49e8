#include "config.h"

#include "fnl-timer-stats-private.h"

#include "fnl-basics.h"
#include "fnl-parallel.h"
#include "math/fnl-duration-lists-private.h"
#include "math/fnl-multipass-quantiles-private.h"

#define MAX_QUANTILE_CELLS (1 << 24)
#define ROWS_PER_GROUP 4

/* Passing spans are visited frame by frame while that takes at most this many visits for each span
 * of the query. It is the faster way for a few, and needs no memory. */
#define MAX_VISITS_PER_SPAN 4

/* The list of the values that are both inclusive and exclusive: most spans have no children. */
#define BOTH FNL_N_METRICS

/* What one worker has seen of one timer. */
typedef struct
{
  guint64 count;
  FnlSpanLocator longest;
  FnlSpanLocator shortest;
  FnlDurationList values[FNL_N_METRICS + 1];
} TimerData;

typedef struct
{
  guint32 *slots; /* by timer: its index in `timers` plus 1, or 0 */
  GArray *timers; /* TimerData */
  FnlDurationPool pool;
  FnlTime *scratch;
  gsize scratch_length;
} Worker;

typedef struct
{
  FnlScan scan;
  GCancellable *cancellable;
  Worker *workers;
  guint n_workers;
  GArray *rows;            /* FnlTimerStats */
  FnlQuantiles *quantiles; /* NULL unless there are too many values to keep */
} Job;

static inline TimerData *
find_timer (const Worker *worker, FnlTimerId timer)
{
  guint32 slot = worker->slots[timer];

  return slot != 0 ? &g_array_index (worker->timers, TimerData, slot - 1) : NULL;
}

static inline TimerData *
ensure_timer (Worker *worker, FnlTimerId timer)
{
  if (G_UNLIKELY (worker->slots[timer] == 0))
    {
      TimerData seen = { .longest = FNL_SPAN_LOCATOR_NONE, .shortest = FNL_SPAN_LOCATOR_NONE };

      g_array_append_val (worker->timers, seen);
      worker->slots[timer] = worker->timers->len;
    }

  return &g_array_index (worker->timers, TimerData, worker->slots[timer] - 1);
}

static void
count_instances (const FnlBatch *batch, gpointer data)
{
  Worker *worker = &((Job *) data)->workers[batch->worker];

  for (const FnlMeasure *it = batch->measures; it < batch->measures + batch->n_measures; it++)
    {
      TimerData *seen = ensure_timer (worker, it->timer);

      seen->count += 1 + batch->n_more;

      if (G_UNLIKELY (it->inclusive >= seen->longest.length
                      || it->inclusive <= seen->shortest.length)
          && it->inclusive != FNL_RECURSIVE)
        {
          FnlSpanLocator locator = fnl_span_locator_of (batch, it, it->inclusive);

          fnl_span_locator_keep_longer (&seen->longest, &locator);
          fnl_span_locator_keep_shorter (&seen->shortest, &locator);
        }
    }
}

/* Counts the instances of @passing (FnlPassingSpans), which the scan leaves out. */
static void
count_passing (Job *job, const GArray *passing)
{
  FNL_ARRAY_FOREACH (const FnlPassingSpans, spans, passing)
    {
      const FnlTally *lengths = &spans->frames->lengths;
      FnlSpanLocator locator = { lengths->max, spans->start, spans->slice->track->id,
                                 spans->slice->lane, spans->depth };
      TimerData *seen;

      if (lengths->count == 0)
        continue;

      seen = ensure_timer (job->workers, spans->timer);
      seen->count += spans->count * lengths->count;
      fnl_span_locator_keep_longer (&seen->longest, &locator);
      locator.length = lengths->min;
      fnl_span_locator_keep_shorter (&seen->shortest, &locator);
    }
}

static void
keep_values (const FnlBatch *batch, gpointer data)
{
  Worker *worker = &((Job *) data)->workers[batch->worker];

  for (const FnlMeasure *it = batch->measures; it < batch->measures + batch->n_measures; it++)
    {
      FnlDurationList *values = find_timer (worker, it->timer)->values;

      fnl_duration_list_append (
          &values[it->inclusive == it->exclusive ? BOTH : FNL_METRIC_EXCLUSIVE], &worker->pool,
          it->exclusive);

      if (it->inclusive != it->exclusive && it->inclusive != FNL_RECURSIVE)
        fnl_duration_list_append (&values[FNL_METRIC_INCLUSIVE], &worker->pool, it->inclusive);
    }
}

static void
add_to_quantiles (const FnlBatch *batch, gpointer data)
{
  const Job *job = data;

  for (const FnlMeasure *it = batch->measures; it < batch->measures + batch->n_measures; it++)
    {
      gsize set = (gsize) it->timer * FNL_N_METRICS;

      fnl_quantiles_add (job->quantiles, batch->worker, set + FNL_METRIC_EXCLUSIVE, it->exclusive);

      if (it->inclusive != FNL_RECURSIVE)
        fnl_quantiles_add (job->quantiles, batch->worker, set + FNL_METRIC_INCLUSIVE,
                           it->inclusive);
    }
}

static void
add_row (Job *job, FnlTimerId timer)
{
  FnlTimerStats row = { .timer = timer };
  FnlSpanLocator longest = FNL_SPAN_LOCATOR_NONE;
  FnlSpanLocator shortest = FNL_SPAN_LOCATOR_NONE;

  for (guint i = 0; i < job->n_workers; i++)
    {
      const TimerData *seen = find_timer (&job->workers[i], timer);

      if (seen == NULL)
        continue;

      row.count += seen->count;
      fnl_span_locator_keep_longer (&longest, &seen->longest);
      fnl_span_locator_keep_shorter (&shortest, &seen->shortest);
    }

  if (row.count == 0)
    return;

  row.longest = fnl_span_locator_find_span (&longest, job->scan.session, timer);
  row.shortest = fnl_span_locator_find_span (&shortest, job->scan.session, timer);
  g_array_append_val (job->rows, row);
}

static gsize
count_values (const Job *job, FnlTimerId timer, FnlMetric metric)
{
  gsize n_values = 0;

  for (guint i = 0; i < job->n_workers; i++)
    {
      const TimerData *seen = find_timer (&job->workers[i], timer);

      n_values += seen != NULL ? seen->values[metric].count : 0;
    }

  return n_values;
}

static FnlSummary
summarize_kept (const Job *job, Worker *own, FnlTimerId timer, FnlMetric metric)
{
  gsize n_values = count_values (job, timer, metric) + count_values (job, timer, BOTH);
  FnlTime *end;

  if (own->scratch_length <= n_values)
    {
      g_free (own->scratch);
      own->scratch_length = n_values + 1;
      own->scratch = g_new (FnlTime, own->scratch_length);
    }

  end = own->scratch;

  for (guint i = 0; i < job->n_workers; i++)
    {
      const TimerData *seen = find_timer (&job->workers[i], timer);

      if (seen != NULL)
        end = fnl_duration_list_unpack (&seen->values[BOTH],
                                        fnl_duration_list_unpack (&seen->values[metric], end));
    }

  /* In a per-frame mode, each frame in which a timer does not occur counts as a value of 0. */
  return fnl_summary_of_values (own->scratch, n_values,
                                job->scan.mode == FNL_PER_INSTANCE ? 0
                                                                   : job->scan.n_frames - n_values);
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

      row->inclusive = row->exclusive =
          summarize_kept (job, &job->workers[worker], row->timer, FNL_METRIC_INCLUSIVE);

      if (count_values (job, row->timer, FNL_METRIC_EXCLUSIVE) > 0)
        row->exclusive =
            summarize_kept (job, &job->workers[worker], row->timer, FNL_METRIC_EXCLUSIVE);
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
      row->inclusive = fnl_quantiles_get_summary (job->quantiles, (gsize) row->timer * FNL_N_METRICS
                                                                      + FNL_METRIC_INCLUSIVE);
      row->exclusive = fnl_quantiles_get_summary (job->quantiles, (gsize) row->timer * FNL_N_METRICS
                                                                      + FNL_METRIC_EXCLUSIVE);
    }
}

static void
job_clear (Job *job)
{
  for (Worker *worker = job->workers; worker < job->workers + job->n_workers; worker++)
    {
      fnl_duration_pool_clear (&worker->pool);
      g_array_unref (worker->timers);
      g_free (worker->slots);
      g_free (worker->scratch);
    }

  g_free (job->workers);
  g_clear_pointer (&job->quantiles, fnl_quantiles_free);
  g_clear_pointer (&job->rows, g_array_unref);
  fnl_scan_clear (&job->scan);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Job, job_clear)

GArray *
fnl_timer_stats_list (const FnlSession *session,
                      const FnlQuery *query,
                      guint64 max_kept_spans,
                      GCancellable *cancellable,
                      GError **error)
{
  g_auto (Job) job = { .cancellable = cancellable, .n_workers = fnl_parallel_get_n_workers () };
  g_autoptr (GArray) passing = NULL;

  g_return_val_if_fail (session != NULL && query != NULL, NULL);

  fnl_scan_init (&job.scan, session, query);
  if (job.scan.n_spans > max_kept_spans)
    job.quantiles = fnl_quantiles_new (job.scan.n_timers * FNL_N_METRICS, job.scan.n_frames,
                                       MIN (max_kept_spans, MAX_QUANTILE_CELLS));
  job.rows = g_array_new (FALSE, FALSE, sizeof (FnlTimerStats));
  job.workers = g_new0 (Worker, job.n_workers);

  for (guint i = 0; i < job.n_workers; i++)
    {
      job.workers[i].slots = g_new0 (guint32, job.scan.n_timers);
      job.workers[i].timers = g_array_new (FALSE, TRUE, sizeof (TimerData));
    }

  passing = fnl_scan_take_passing (&job.scan, MAX_VISITS_PER_SPAN * job.scan.n_spans);
  if (passing != NULL)
    count_passing (&job, passing);

  if (!fnl_scan_run (&job.scan, count_instances,
                     job.quantiles == NULL ? keep_values : add_to_quantiles, &job, cancellable,
                     error))
    return NULL;

  for (FnlTimerId timer = 0; timer < job.scan.n_timers; timer++)
    add_row (&job, timer);

  if (job.quantiles == NULL)
    fnl_parallel_for ((job.rows->len + ROWS_PER_GROUP - 1) / ROWS_PER_GROUP, summarize_rows, &job);
  else
    summarize_in_passes (&job);

  if (passing != NULL)
    fnl_timer_stats_summarize_passing (job.rows, &job.scan, passing, cancellable);

  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;

  return g_steal_pointer (&job.rows);
}
