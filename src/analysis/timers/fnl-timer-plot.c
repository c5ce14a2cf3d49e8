#include "config.h"

#include "fnl-timer-plot.h"

#include "fnl-parallel.h"
#include "fnl-timer-stats-private.h"
#include "frames/fnl-frame-summary.h"

/* Collects the inclusive values of one timer for a histogram. A first scan finds their minimum and
 * maximum, and a second counts them into bins. */
typedef struct
{
  FnlTimerId timer;
  FnlTally *tallies;     /* one for each worker thread */
  GPtrArray *histograms; /* one for each worker thread; empty during the first scan */
} Collector;

static void
collect (const FnlBatch *batch, gpointer data)
{
  const Collector *collector = data;

  for (const FnlMeasure *it = batch->measures; it < batch->measures + batch->n_measures; it++)
    {
      if (it->timer != collector->timer || it->inclusive == FNL_RECURSIVE)
        continue;

      if (collector->histograms->len > 0)
        fnl_histogram_add (collector->histograms->pdata[batch->worker], it->inclusive, 1);
      else
        fnl_tally_add (&collector->tallies[batch->worker], it->inclusive);
    }
}

gboolean
fnl_timer_plot_init (FnlCounter *plot,
                     FnlSession *session,
                     const FnlQuery *query,
                     FnlTimerId timer,
                     GCancellable *cancellable,
                     GError **error)
{
  const FnlTimer *info;
  g_autofree FnlTime *totals = NULL;
  g_auto (FnlScan) scan = { 0 };
  FnlQueryMode mode;

  g_return_val_if_fail (session != NULL && query != NULL && timer < session->timers.end, FALSE);

  info = fnl_session_get_timer (session, timer);
  mode = info->kind == FNL_TRACK_GPU_QUEUE ? FNL_PER_GPU_FRAME : FNL_PER_GAME_FRAME;
  fnl_counter_init (plot, info->name, NULL, FNL_UNIT_NANOSECONDS);
  fnl_scan_init (&scan, session,
                 &(FnlQuery){ query->range, query->tracks,
                              query->mode == FNL_PER_INSTANCE ? mode : query->mode });

  if ((totals = fnl_scan_dup_frame_totals (&scan, &info->canonical, 1, cancellable, error)) == NULL)
    return FALSE;

  for (guint64 i = 0; i < scan.n_frames; i++)
    fnl_counter_append (plot,
                        fnl_frames_get_range (session, scan.frame_kind, scan.first_frame + i).start,
                        (double) totals[i]);

  fnl_counter_update (plot);

  return TRUE;
}

/* Finds the count and extremes of the collector's timer. For FNL_PER_INSTANCE they come from the
 * session's summaries, which also give the timer's greatest depth, so @scan is limited to that. */
static FnlTally
find_bounds (FnlScan *scan, const FnlQuery *query, Collector *collector, GCancellable *cancellable)
{
  FnlTally tally = { 0 };

  if (query->mode == FNL_PER_INSTANCE)
    {
      FnlTimerTotal total =
          fnl_query_find_total (query, scan->session, collector->timer, cancellable);

      fnl_scan_limit_depth (scan, total.max_depth);
      return (FnlTally){ total.inclusive, total.count - total.n_recursive, total.shortest.length,
                         total.longest.length };
    }

  fnl_scan_run (scan, NULL, collect, collector, cancellable, NULL);
  for (guint i = 0; i < fnl_parallel_get_n_workers (); i++)
    fnl_tally_merge (&tally, &collector->tallies[i]);

  return tally;
}

FnlHistogram *
fnl_timer_histogram_new (FnlSession *session,
                         const FnlQuery *query,
                         FnlTimerId timer,
                         guint max_bins,
                         GCancellable *cancellable,
                         GError **error)
{
  guint n_workers = fnl_parallel_get_n_workers ();
  g_autofree FnlTally *tallies = g_new0 (FnlTally, n_workers);
  g_autoptr (GPtrArray) histograms =
      g_ptr_array_new_with_free_func ((GDestroyNotify) fnl_histogram_free);
  Collector collector = { .tallies = tallies, .histograms = histograms };
  g_auto (FnlScan) scan = { 0 };
  FnlHistogram *histogram;
  FnlTally tally;
  guint64 n_zeros;
  FnlTime min;

  g_return_val_if_fail (session != NULL && query != NULL && timer < session->timers.end, NULL);

  collector.timer = fnl_session_get_timer (session, timer)->canonical;
  fnl_scan_init (&scan, session, query);
  fnl_scan_focus (&scan, &collector.timer, 1);

  tally = find_bounds (&scan, query, &collector, cancellable);
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;

  if (tally.count == 0)
    return fnl_histogram_new (1, 0, max_bins);

  n_zeros = query->mode == FNL_PER_INSTANCE ? 0 : scan.n_frames - tally.count;
  min = n_zeros > 0 ? 0 : tally.min;

  for (guint i = 0; i < n_workers; i++)
    g_ptr_array_add (histograms, fnl_histogram_new (min, tally.max, max_bins));

  if (!fnl_scan_run (&scan, NULL, collect, &collector, cancellable, error))
    return NULL;

  histogram = g_ptr_array_steal_index (histograms, 0);
  fnl_histogram_add (histogram, min, n_zeros);

  FNL_PTR_ARRAY_FOREACH (const FnlHistogram, part, histograms)
    for (guint bin = 0; bin < part->n_bins; bin++)
      fnl_histogram_add (histogram, part->edges[bin], part->counts[bin]);

  return histogram;
}
