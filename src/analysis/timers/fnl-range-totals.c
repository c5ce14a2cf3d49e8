/* The timer totals of a query, from summaries where the session has them. */

#include "config.h"

#include "fnl-timer-stats-private.h"

#include "fnl-parallel.h"
#include "totals/fnl-summaries.h"

typedef struct
{
  const FnlSession *session;
  GCancellable *cancellable;
  const GArray *slices;       /* FnlLaneSlice */
  const GPtrArray *stretches; /* FnlStretch */
  FnlTimerTotals *totals;     /* one for each worker thread */
  FnlSpanMeter **meters;
} Job;

static void
add_part (gsize index, guint worker, gpointer data)
{
  const Job *job = data;
  FnlLaneSlice slice;

  if (g_cancellable_is_cancelled (job->cancellable))
    return;

  if (index < job->slices->len)
    slice = g_array_index (job->slices, FnlLaneSlice, index);
  else
    {
      const FnlStretch *stretch = g_ptr_array_index (job->stretches, index - job->slices->len);

      if (fnl_stretch_add_totals (stretch, job->session, &job->totals[worker]))
        return;

      slice = fnl_stretch_get_slice (stretch, job->session);
    }

  fnl_span_meter_run (job->meters[worker], &slice, fnl_timer_totals_add_instances,
                      &job->totals[worker], job->cancellable);
}

void
fnl_query_add_totals (const FnlQuery *query,
                      const FnlSession *session,
                      FnlTimerTotals *totals,
                      GCancellable *cancellable)
{
  guint n_workers = fnl_parallel_get_n_workers ();
  g_autoptr (GArray) lanes = fnl_lane_slices_list_lanes (session, query, NULL);
  g_autoptr (GPtrArray) stretches = g_ptr_array_new ();
  g_autoptr (GArray) gaps = g_array_new (FALSE, FALSE, sizeof (FnlLaneSlice));
  g_autoptr (GArray) slices = NULL;
  g_autofree FnlTimerId *canonical = fnl_session_dup_canonical_timers (session);
  g_autofree FnlSpanMeter **meters = g_new (FnlSpanMeter *, n_workers);

  FNL_ARRAY_FOREACH (const FnlLaneSlice, lane, lanes)
    fnl_session_divide_lane (session, lane, stretches, gaps);
  slices = fnl_lane_slices_split (gaps);

  for (guint i = 0; i < n_workers; i++)
    meters[i] = fnl_span_meter_new (canonical);

  fnl_parallel_for (slices->len + stretches->len, add_part,
                    &(Job){ session, cancellable, slices, stretches, totals, meters });

  for (guint i = 0; i < n_workers; i++)
    fnl_span_meter_free (meters[i]);
}

FnlTimerTotal
fnl_query_find_total (const FnlQuery *query,
                      const FnlSession *session,
                      FnlTimerId timer,
                      GCancellable *cancellable)
{
  guint n_workers = fnl_parallel_get_n_workers ();
  g_autofree FnlTimerTotals *totals = g_new (FnlTimerTotals, n_workers);
  FnlTimerTotal total;

  for (guint i = 0; i < n_workers; i++)
    fnl_timer_totals_init (&totals[i], session->timers.end);

  fnl_query_add_totals (query, session, totals, cancellable);
  for (guint i = 1; i < n_workers; i++)
    fnl_timer_totals_add (totals, fnl_timer_totals_ensure (&totals[i], timer));
  total = *fnl_timer_totals_ensure (totals, timer);

  for (guint i = 0; i < n_workers; i++)
    fnl_timer_totals_clear (&totals[i]);

  return total;
}
