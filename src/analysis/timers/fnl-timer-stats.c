#include "config.h"

#include "fnl-timer-stats-private.h"

#include "fnl-parallel.h"
#include "math/fnl-duration-lists-private.h"
#include "math/fnl-multipass-quantiles-private.h"

#define MAX_SIEVE_CELLS (1 << 24)
#define ROWS_PER_JOB 4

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
} Account;

typedef struct
{
  guint32 *slots;   /* by timer: its place in `accounts` plus 1, or 0 */
  GArray *accounts; /* Account */
  FnlDurationPool pool;
  FnlTime *scratch;
  gsize scratch_length;
} Ledger;

typedef struct
{
  FnlScan scan;
  GCancellable *cancellable;
  Ledger *ledgers;
  guint n_ledgers;
  GArray *rows;        /* FnlTimerStats */
  FnlQuantiles *sieve; /* when there are too many values to keep */
} Work;

static inline Account *
find_account (const Ledger *ledger, FnlTimerId timer)
{
  guint32 slot = ledger->slots[timer];

  return slot != 0 ? &g_array_index (ledger->accounts, Account, slot - 1) : NULL;
}

static inline Account *
ensure_account (Ledger *ledger, FnlTimerId timer)
{
  if (G_UNLIKELY (ledger->slots[timer] == 0))
    {
      Account account = { .longest = FNL_SPAN_LOCATOR_NONE, .shortest = FNL_SPAN_LOCATOR_NONE };

      g_array_append_val (ledger->accounts, account);
      ledger->slots[timer] = ledger->accounts->len;
    }

  return &g_array_index (ledger->accounts, Account, ledger->slots[timer] - 1);
}

static void
count_instances (const FnlBatch *batch, gpointer data)
{
  Ledger *ledger = &((Work *) data)->ledgers[batch->worker];

  for (const FnlMeasure *it = batch->measures; it < batch->measures + batch->n_measures; it++)
    {
      Account *account = ensure_account (ledger, it->timer);

      account->count += 1 + batch->n_more;

      if (G_UNLIKELY (it->inclusive >= account->longest.length
                      || it->inclusive <= account->shortest.length)
          && it->inclusive != FNL_RECURSIVE)
        {
          FnlSpanLocator place = fnl_span_locator_of (batch, it, it->inclusive);

          fnl_span_locator_keep_longer (&account->longest, &place);
          fnl_span_locator_keep_shorter (&account->shortest, &place);
        }
    }
}

/* If visiting the passing spans in each frame would cost too much, counts their instances at once,
 * takes them out of the scan and returns them (FnlPassingSpans). Otherwise returns NULL. */
static GArray *
take_passing_spans (Work *work)
{
  g_autoptr (GArray) passing = fnl_scan_list_passing (&work->scan);
  guint64 n_visits = 0;

  for (guint i = 0; i < passing->len; i++)
    n_visits += g_array_index (passing, FnlPassingSpans, i).frames->count;

  if (n_visits <= MAX_VISITS_PER_SPAN * work->scan.n_spans)
    return NULL;

  for (guint i = 0; i < passing->len; i++)
    {
      const FnlPassingSpans *spans = &g_array_index (passing, FnlPassingSpans, i);
      const FnlTally *lengths = &spans->frames->lengths;
      FnlSpanLocator locator = { lengths->max, spans->start, spans->piece->track->id,
                                 spans->piece->lane, spans->depth };
      Account *account;

      if (lengths->count == 0)
        continue;

      account = ensure_account (work->ledgers, spans->timer);
      account->count += spans->count * lengths->count;
      fnl_span_locator_keep_longer (&account->longest, &locator);
      locator.length = lengths->min;
      fnl_span_locator_keep_shorter (&account->shortest, &locator);
    }

  fnl_scan_focus (&work->scan, NULL, 0);

  return g_steal_pointer (&passing);
}

static void
keep_values (const FnlBatch *batch, gpointer data)
{
  Ledger *ledger = &((Work *) data)->ledgers[batch->worker];

  for (const FnlMeasure *it = batch->measures; it < batch->measures + batch->n_measures; it++)
    {
      FnlDurationList *values = find_account (ledger, it->timer)->values;

      fnl_duration_list_append (
          &values[it->inclusive == it->exclusive ? BOTH : FNL_METRIC_EXCLUSIVE], &ledger->pool,
          it->exclusive);

      if (it->inclusive != it->exclusive && it->inclusive != FNL_RECURSIVE)
        fnl_duration_list_append (&values[FNL_METRIC_INCLUSIVE], &ledger->pool, it->inclusive);
    }
}

static void
sift_values (const FnlBatch *batch, gpointer data)
{
  const Work *work = data;

  for (const FnlMeasure *it = batch->measures; it < batch->measures + batch->n_measures; it++)
    {
      gsize set = (gsize) it->timer * FNL_N_METRICS;

      fnl_quantiles_add (work->sieve, batch->worker, set + FNL_METRIC_EXCLUSIVE, it->exclusive);

      if (it->inclusive != FNL_RECURSIVE)
        fnl_quantiles_add (work->sieve, batch->worker, set + FNL_METRIC_INCLUSIVE, it->inclusive);
    }
}

static void
add_row (Work *work, FnlTimerId timer)
{
  FnlTimerStats row = { .timer = timer };
  FnlSpanLocator longest = FNL_SPAN_LOCATOR_NONE;
  FnlSpanLocator shortest = FNL_SPAN_LOCATOR_NONE;

  for (guint i = 0; i < work->n_ledgers; i++)
    {
      const Account *account = find_account (&work->ledgers[i], timer);

      if (account == NULL)
        continue;

      row.count += account->count;
      fnl_span_locator_keep_longer (&longest, &account->longest);
      fnl_span_locator_keep_shorter (&shortest, &account->shortest);
    }

  if (row.count == 0)
    return;

  row.longest = fnl_span_locator_find_span (&longest, work->scan.session, timer);
  row.shortest = fnl_span_locator_find_span (&shortest, work->scan.session, timer);
  g_array_append_val (work->rows, row);
}

/* The frames without the timer. */
static guint64
count_zeros (const Work *work, guint64 n_values)
{
  return work->scan.mode == FNL_PER_INSTANCE ? 0 : work->scan.n_frames - n_values;
}

static gsize
count_values (const Work *work, FnlTimerId timer, FnlMetric metric)
{
  gsize n_values = 0;

  for (guint i = 0; i < work->n_ledgers; i++)
    {
      const Account *account = find_account (&work->ledgers[i], timer);

      n_values += account != NULL ? account->values[metric].count : 0;
    }

  return n_values;
}

static FnlSummary
summarize_kept (const Work *work, Ledger *own, FnlTimerId timer, FnlMetric metric)
{
  gsize n_values = count_values (work, timer, metric) + count_values (work, timer, BOTH);
  FnlTime *end;

  if (own->scratch_length <= n_values)
    {
      g_free (own->scratch);
      own->scratch_length = n_values + 1;
      own->scratch = g_new (FnlTime, own->scratch_length);
    }

  end = own->scratch;

  for (guint i = 0; i < work->n_ledgers; i++)
    {
      const Account *account = find_account (&work->ledgers[i], timer);

      if (account != NULL)
        end = fnl_duration_list_unpack (&account->values[BOTH],
                                        fnl_duration_list_unpack (&account->values[metric], end));
    }

  return fnl_summary_of_values (own->scratch, end - own->scratch,
                                count_zeros (work, end - own->scratch));
}

static void
summarize_rows (gsize job, guint worker, gpointer data)
{
  const Work *work = data;
  gsize end = MIN ((job + 1) * ROWS_PER_JOB, work->rows->len);

  for (gsize i = job * ROWS_PER_JOB; i < end && !g_cancellable_is_cancelled (work->cancellable);
       i++)
    {
      FnlTimerStats *row = &g_array_index (work->rows, FnlTimerStats, i);

      row->inclusive = row->exclusive =
          summarize_kept (work, &work->ledgers[worker], row->timer, FNL_METRIC_INCLUSIVE);

      if (count_values (work, row->timer, FNL_METRIC_EXCLUSIVE) > 0)
        row->exclusive =
            summarize_kept (work, &work->ledgers[worker], row->timer, FNL_METRIC_EXCLUSIVE);
    }
}

static void
summarize_in_passes (Work *work)
{
  while (fnl_quantiles_end_pass (work->sieve))
    if (!fnl_scan_run (&work->scan, NULL, sift_values, work, work->cancellable, NULL))
      return;

  for (gsize i = 0; i < work->rows->len; i++)
    {
      FnlTimerStats *row = &g_array_index (work->rows, FnlTimerStats, i);

      row->inclusive = fnl_quantiles_get_summary (work->sieve, (gsize) row->timer * FNL_N_METRICS
                                                                   + FNL_METRIC_INCLUSIVE);
      row->exclusive = fnl_quantiles_get_summary (work->sieve, (gsize) row->timer * FNL_N_METRICS
                                                                   + FNL_METRIC_EXCLUSIVE);
    }
}

static void
work_clear (Work *work)
{
  for (Ledger *ledger = work->ledgers; ledger < work->ledgers + work->n_ledgers; ledger++)
    {
      fnl_duration_pool_clear (&ledger->pool);
      g_array_unref (ledger->accounts);
      g_free (ledger->slots);
      g_free (ledger->scratch);
    }

  g_free (work->ledgers);
  g_clear_pointer (&work->sieve, fnl_quantiles_free);
  g_clear_pointer (&work->rows, g_array_unref);
  fnl_scan_clear (&work->scan);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Work, work_clear)

GArray *
fnl_timer_stats_list (const FnlSession *session,
                      const FnlQuery *query,
                      guint64 max_kept_spans,
                      GCancellable *cancellable,
                      GError **error)
{
  g_auto (Work) work = { .cancellable = cancellable, .n_ledgers = fnl_parallel_get_n_workers () };
  g_autoptr (GArray) passing = NULL;

  fnl_scan_init (&work.scan, session, query);
  if (work.scan.n_spans > max_kept_spans)
    work.sieve = fnl_quantiles_new (work.scan.n_timers * FNL_N_METRICS, work.scan.n_frames,
                                    MIN (max_kept_spans, MAX_SIEVE_CELLS));
  work.rows = g_array_new (FALSE, FALSE, sizeof (FnlTimerStats));
  work.ledgers = g_new0 (Ledger, work.n_ledgers);

  for (guint i = 0; i < work.n_ledgers; i++)
    {
      work.ledgers[i].slots = g_new0 (guint32, work.scan.n_timers);
      work.ledgers[i].accounts = g_array_new (FALSE, TRUE, sizeof (Account));
    }

  passing = take_passing_spans (&work);

  if (!fnl_scan_run (&work.scan, count_instances, work.sieve == NULL ? keep_values : sift_values,
                     &work, cancellable, error))
    return NULL;

  for (FnlTimerId timer = 0; timer < work.scan.n_timers; timer++)
    add_row (&work, timer);

  if (work.sieve == NULL)
    fnl_parallel_for ((work.rows->len + ROWS_PER_JOB - 1) / ROWS_PER_JOB, summarize_rows, &work);
  else
    summarize_in_passes (&work);

  if (passing != NULL)
    fnl_timer_stats_summarize_passing (work.rows, &work.scan, passing, cancellable);

  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;

  return g_steal_pointer (&work.rows);
}
