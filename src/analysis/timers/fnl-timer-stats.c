#include "config.h"

#include "fnl-timer-stats-private.h"

#include "fnl-parallel.h"
#include "math/fnl-duration-lists-private.h"
#include "math/fnl-multipass-quantiles-private.h"
#include "scan/fnl-span-scan-private.h"

#define MAX_SIEVE_CELLS (1 << 24)
#define ROWS_PER_JOB 4

typedef enum
{
  INCLUSIVE,
  EXCLUSIVE,
  N_METRICS,
  BOTH = N_METRICS, /* most spans have no children, and so need one value */
} Metric;

/* What one worker has seen of one timer. */
typedef struct
{
  guint64 count;
  FnlSpanLocator longest;
  FnlSpanLocator shortest;
  FnlDurationList values[N_METRICS + 1];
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

static void
open_account (Ledger *ledger, FnlTimerId timer)
{
  Account *account;

  g_array_set_size (ledger->accounts, ledger->accounts->len + 1);
  ledger->slots[timer] = ledger->accounts->len;

  account = find_account (ledger, timer);
  account->longest = account->shortest = FNL_SPAN_LOCATOR_NONE;
}

static void
count_instances (const FnlBatch *batch, gpointer data)
{
  Ledger *ledger = &((Work *) data)->ledgers[batch->worker];

  for (const FnlMeasure *it = batch->measures; it < batch->measures + batch->n_measures; it++)
    {
      Account *account;

      if (G_UNLIKELY (ledger->slots[it->timer] == 0))
        open_account (ledger, it->timer);

      account = find_account (ledger, it->timer);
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

static void
keep_values (const FnlBatch *batch, gpointer data)
{
  Ledger *ledger = &((Work *) data)->ledgers[batch->worker];

  for (const FnlMeasure *it = batch->measures; it < batch->measures + batch->n_measures; it++)
    {
      FnlDurationList *values = find_account (ledger, it->timer)->values;

      fnl_duration_list_append (&values[it->inclusive == it->exclusive ? BOTH : EXCLUSIVE],
                                &ledger->pool, it->exclusive);

      if (it->inclusive != it->exclusive && it->inclusive != FNL_RECURSIVE)
        fnl_duration_list_append (&values[INCLUSIVE], &ledger->pool, it->inclusive);
    }
}

static void
sift_values (const FnlBatch *batch, gpointer data)
{
  const Work *work = data;

  for (const FnlMeasure *it = batch->measures; it < batch->measures + batch->n_measures; it++)
    {
      gsize set = (gsize) it->timer * N_METRICS;

      fnl_quantiles_add (work->sieve, batch->worker, set + EXCLUSIVE, it->exclusive);

      if (it->inclusive != FNL_RECURSIVE)
        fnl_quantiles_add (work->sieve, batch->worker, set + INCLUSIVE, it->inclusive);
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
count_values (const Work *work, FnlTimerId timer, Metric metric)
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
summarize_kept (const Work *work, Ledger *own, FnlTimerId timer, Metric metric)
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
          summarize_kept (work, &work->ledgers[worker], row->timer, INCLUSIVE);

      if (count_values (work, row->timer, EXCLUSIVE) > 0)
        row->exclusive = summarize_kept (work, &work->ledgers[worker], row->timer, EXCLUSIVE);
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

      row->inclusive =
          fnl_quantiles_get_summary (work->sieve, (gsize) row->timer * N_METRICS + INCLUSIVE);
      row->exclusive =
          fnl_quantiles_get_summary (work->sieve, (gsize) row->timer * N_METRICS + EXCLUSIVE);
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

  fnl_scan_init (&work.scan, session, query);
  if (work.scan.n_spans > max_kept_spans)
    work.sieve = fnl_quantiles_new (work.scan.n_timers * N_METRICS, work.scan.n_frames,
                                    MIN (max_kept_spans, MAX_SIEVE_CELLS));
  work.rows = g_array_new (FALSE, FALSE, sizeof (FnlTimerStats));
  work.ledgers = g_new0 (Ledger, work.n_ledgers);

  for (guint i = 0; i < work.n_ledgers; i++)
    {
      work.ledgers[i].slots = g_new0 (guint32, work.scan.n_timers);
      work.ledgers[i].accounts = g_array_new (FALSE, TRUE, sizeof (Account));
    }

  if (!fnl_scan_run (&work.scan, count_instances, work.sieve == NULL ? keep_values : sift_values,
                     &work, cancellable, error))
    return NULL;

  for (FnlTimerId timer = 0; timer < work.scan.n_timers; timer++)
    add_row (&work, timer);

  if (work.sieve == NULL)
    fnl_parallel_for ((work.rows->len + ROWS_PER_JOB - 1) / ROWS_PER_JOB, summarize_rows, &work);
  else
    summarize_in_passes (&work);

  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;

  return g_steal_pointer (&work.rows);
}
