#include "config.h"

#include "fnl-timer-plot.h"

#include "fnl-parallel.h"
#include "math/fnl-summary-private.h"
#include "scan/fnl-span-scan-private.h"

/* The inclusive values of one timer go to whichever of these is set. */
typedef struct
{
  FnlScan scan;
  FnlTimerId timer;
  FnlTime *frames;       /* from the first frame of the scan */
  FnlTally *tallies;     /* by worker */
  GPtrArray *histograms; /* the same */
} Collector;

static void
collector_clear (Collector *collector)
{
  fnl_scan_clear (&collector->scan);
  g_clear_pointer (&collector->frames, g_free);
  g_clear_pointer (&collector->tallies, g_free);
  g_clear_pointer (&collector->histograms, g_ptr_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Collector, collector_clear)

static void
collect (const FnlBatch *batch, gpointer data)
{
  const Collector *collector = data;

  for (const FnlMeasure *it = batch->measures; it < batch->measures + batch->n_measures; it++)
    {
      if (it->timer != collector->timer || it->inclusive == FNL_RECURSIVE)
        continue;

      if (collector->frames != NULL)
        collector->frames[batch->frame - collector->scan.first_frame] = it->inclusive;
      else if (collector->histograms != NULL)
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
  const FnlTimer *info = fnl_session_get_timer (session, timer);
  g_auto (Collector) collector = { .timer = info->canonical };
  FnlScan *scan = &collector.scan;
  FnlQuery per_frame = *query;

  if (query->mode == FNL_PER_INSTANCE)
    per_frame.mode = info->kind == FNL_TRACK_GPU_QUEUE ? FNL_PER_GPU_FRAME : FNL_PER_GAME_FRAME;

  fnl_counter_init (plot, info->name, NULL, FNL_UNIT_NANOSECONDS);
  fnl_scan_init (&collector.scan, session, &per_frame);
  fnl_scan_focus (scan, &collector.timer, 1);
  collector.frames = g_new0 (FnlTime, scan->n_frames);

  if (!fnl_scan_run (scan, NULL, collect, &collector, cancellable, error))
    return FALSE;

  for (guint64 i = 0; i < scan->n_frames; i++)
    {
      const FnlFrame *frame =
          fnl_paged_array_get (&session->frames[scan->frame_kind], scan->first_frame + i);

      fnl_counter_append (plot, frame->start, (double) collector.frames[i]);
    }

  fnl_counter_update (plot);

  return TRUE;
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
  g_auto (Collector) collector = { .timer = fnl_session_get_timer (session, timer)->canonical };
  FnlHistogram *histogram;
  FnlTally tally = { 0 };
  guint64 n_zeros;
  FnlTime min;

  fnl_scan_init (&collector.scan, session, query);
  fnl_scan_focus (&collector.scan, &collector.timer, 1);
  collector.tallies = g_new0 (FnlTally, n_workers);

  if (!fnl_scan_run (&collector.scan, NULL, collect, &collector, cancellable, error))
    return NULL;

  for (guint i = 0; i < n_workers; i++)
    fnl_tally_merge (&tally, &collector.tallies[i]);

  if (tally.count == 0)
    return fnl_histogram_new (1, 0, max_bins);

  n_zeros = query->mode == FNL_PER_INSTANCE ? 0 : collector.scan.n_frames - tally.count;
  min = n_zeros > 0 ? 0 : tally.min;
  collector.histograms = g_ptr_array_new_with_free_func ((GDestroyNotify) fnl_histogram_free);

  for (guint i = 0; i < n_workers; i++)
    g_ptr_array_add (collector.histograms, fnl_histogram_new (min, tally.max, max_bins));

  if (!fnl_scan_run (&collector.scan, NULL, collect, &collector, cancellable, error))
    return NULL;

  histogram = g_ptr_array_steal_index (collector.histograms, 0);
  fnl_histogram_add (histogram, min, n_zeros);

  for (guint i = 0; i < collector.histograms->len; i++)
    {
      const FnlHistogram *part = collector.histograms->pdata[i];

      for (guint bin = 0; bin < part->n_bins; bin++)
        fnl_histogram_add (histogram, part->edges[bin], part->counts[bin]);
    }

  return histogram;
}
