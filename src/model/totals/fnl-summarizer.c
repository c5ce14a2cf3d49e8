/* Makes the summaries of a session. A summary has a total for each timer in its stretch. So a
 * stretch is made only if it covers many more spans than it has timers, or is smaller than the
 * summaries that it joins. This keeps summaries to a few percent of the size of the spans, however
 * many timers there are. */

#include "config.h"

#include "fnl-summaries-private.h"

#include "fnl-parallel.h"

/* A timer's packed total takes about 40 bytes, so 80 spans per timer cost half a byte each. */
#define DEFAULT_SIZES ((FnlStretchSizes){ .n_spans = 32768, .fan_out = 6, .spans_per_timer = 80 })

/* A Run, the part of a lane that one thread summarises, is sized for this many stretches, so that
 * few stretches are cut short by its end. */
#define STRETCHES_PER_RUN 16

/* One thread's work: a part of a lane, for which it makes the summaries of the lowest tier. */
typedef struct
{
  FnlLaneSlice slice;
  GArray *stretches; /* FnlStretch */
} Run;

typedef struct
{
  FnlSpanMeter *meter;
  FnlTimerTotals totals;
} Worker;

typedef struct
{
  const FnlSession *session;
  FnlStretchSizes sizes;
  FnlStore *store;
  GCancellable *cancellable;
  FnlTimerId *canonical;
  Worker *workers;
  GArray *runs;     /* Run */
  GPtrArray *lanes; /* one GArray of FnlStretch for each lane that is summarised */
} Job;

static Worker *
get_worker (Job *job, guint index)
{
  Worker *worker = &job->workers[index];

  if (worker->meter == NULL)
    {
      worker->meter = fnl_span_meter_new (job->canonical);
      fnl_timer_totals_init (&worker->totals, job->session->timers.end);
    }

  return worker;
}

/* The latest end of a span that starts in @slice. */
static FnlTime
find_reach (const FnlLaneSlice *slice)
{
  const FnlLane *lane = &slice->track->lanes[slice->lane];
  FnlTime reach = slice->starts.start;

  for (const FnlRow *row = lane->rows; row < lane->rows + lane->n_rows; row++)
    {
      FnlSpan last;

      if (fnl_row_get (row, fnl_row_search_start (row, slice->starts.end) - 1, &last)
          && last.start >= slice->starts.start)
        reach = MAX (reach, last.end);
    }

  return reach;
}

/* Appends a stretch that covers @slice, with @totals as its summary. */
static void
add_stretch (const Job *job,
             GArray *stretches,
             const FnlLaneSlice *slice,
             const FnlTimerTotals *totals)
{
  FnlStretch stretch = { slice->starts, find_reach (slice),  slice->track->id,
                         slice->lane,   totals->timers->len, fnl_timer_totals_pack (totals) };
  GBytes *mapped = NULL;

  if (job->store != NULL && g_bytes_get_size (stretch.packed) <= FNL_STORE_MAX_MAPPED_SIZE
      && (mapped = fnl_store_put_and_map (job->store, stretch.packed, &stretch.blob)) != NULL)
    {
      g_bytes_unref (stretch.packed);
      stretch.packed = mapped;
      stretch.store = job->store;
    }

  g_array_append_val (stretches, stretch);
}

static void
summarize_run (gsize index, guint worker_index, gpointer data)
{
  Job *job = data;
  Worker *worker = get_worker (job, worker_index);
  const Run *run = &g_array_index (job->runs, Run, index);
  g_autoptr (GArray) slices = g_array_new (FALSE, FALSE, sizeof (FnlLaneSlice));
  FnlLaneSlice stretch = run->slice;
  guint64 n_in_run = 0;
  guint64 n_in_stretch = 0;

  if (!g_cancellable_is_cancelled (job->cancellable))
    fnl_lane_slice_split (run->slice, job->sizes.n_spans, slices);

  FNL_ARRAY_FOREACH (const FnlLaneSlice, slice, slices)
    {
      gboolean is_last = slice->starts.end == run->slice.starts.end;
      guint64 n_spans = fnl_lane_slice_count_spans (slice);

      fnl_span_meter_run (worker->meter, slice, fnl_timer_totals_add_instances, &worker->totals,
                          job->cancellable);
      if (g_cancellable_is_cancelled (job->cancellable))
        break;

      n_in_run += n_spans;
      n_in_stretch += n_spans;

      /* Grow the stretch until it has enough spans for each timer. The last stretch may have fewer,
       * so as to leave no gap, if the Run as a whole has enough. */
      if ((is_last ? n_in_run : n_in_stretch) / job->sizes.spans_per_timer
          < worker->totals.timers->len)
        continue;

      stretch.starts.end = slice->starts.end;
      add_stretch (job, run->stretches, &stretch, &worker->totals);
      fnl_timer_totals_reset (&worker->totals);
      stretch.starts.start = slice->starts.end;
      n_in_stretch = 0;
    }

  fnl_timer_totals_reset (&worker->totals);
}

/* Builds the next tier: joins adjacent stretches from the index @first on, and appends the results
 * to @stretches. */
static void
add_tier (const Job *job, FnlTimerTotals *totals, GArray *stretches, guint first)
{
  guint end = stretches->len;
  guint64 n_added = 0;

  for (guint i = first; i < end && !g_cancellable_is_cancelled (job->cancellable); i++)
    {
      const FnlStretch *it = &g_array_index (stretches, FnlStretch, i);
      gboolean is_last = i + 1 == end || it[1].starts.start != it->starts.end;
      gboolean is_whole = fnl_stretch_add_totals (it, job->session, totals);
      gboolean pays = 3 * (guint64) totals->timers->len <= 2 * (n_added += it->n_timers);

      if (is_whole && !is_last && (i + 1 - first < job->sizes.fan_out || !pays))
        continue;

      if (is_whole && pays && i > first)
        {
          FnlLaneSlice slice = fnl_stretch_get_slice (it, job->session);

          slice.starts.start = g_array_index (stretches, FnlStretch, first).starts.start;
          add_stretch (job, stretches, &slice, totals);
        }

      fnl_timer_totals_reset (totals);
      first = i + 1;
      n_added = 0;
    }
}

static void
add_tiers (gsize index, guint worker, gpointer data)
{
  Job *job = data;
  GArray *stretches = g_ptr_array_index (job->lanes, index);

  for (guint first = 0, end; (end = stretches->len) > first + 1; first = end)
    add_tier (job, &get_worker (job, worker)->totals, stretches, first);
}

FNL_DEFINE_ASCENDING (compare_run_starts, Run, slice.starts.start)

static int
compare_run_places (gconstpointer a, gconstpointer b)
{
  const FnlLaneSlice *left = &((const Run *) a)->slice, *right = &((const Run *) b)->slice;

  return FNL_COMPARE (left->track->id, right->track->id)
             ?: FNL_COMPARE (left->lane, right->lane) ?: compare_run_starts (a, b);
}

static int
compare_stretches (gconstpointer a, gconstpointer b)
{
  const FnlRange *left = &((const FnlStretch *) a)->starts;
  const FnlRange *right = &((const FnlStretch *) b)->starts;

  return FNL_COMPARE (left->start, right->start) ?: FNL_COMPARE (right->end, left->end);
}

/* Cuts the lanes into units of parallel work. They are sorted by time, so that a cache file larger
 * than memory is read only once. */
static GArray *
list_runs (const FnlSession *session, FnlStretchSizes sizes)
{
  g_autoptr (GArray) slices = g_array_new (FALSE, FALSE, sizeof (FnlLaneSlice));
  GArray *runs = g_array_new (FALSE, FALSE, sizeof (Run));
  guint64 n_spans =
      STRETCHES_PER_RUN * MAX (sizes.n_spans, sizes.spans_per_timer * session->timers.end);

  for (FnlTrackId id = 0; id < session->n_tracks; id++)
    for (guint lane = 0; lane < session->tracks[id]->n_lanes; lane++)
      {
        FnlLaneSlice whole = { 0, session->tracks[id], lane, FNL_RANGE_ALL, FNL_RANGE_ALL };

        if (whole.track->kind != FNL_TRACK_CORE
            && fnl_lane_slice_count_spans (&whole) >= sizes.n_spans)
          fnl_lane_slice_split (whole, n_spans, slices);
      }

  FNL_ARRAY_FOREACH (const FnlLaneSlice, slice, slices)
    g_array_append_vals (runs, &(Run){ *slice, fnl_stretch_array_new () }, 1);
  g_array_sort (runs, compare_run_starts);

  return runs;
}

/* Appends the stretches of @source to @target, and frees @source. */
static void
take_stretches (GArray *target, GArray *source)
{
  g_array_append_vals (target, source->data, source->len);
  g_array_set_clear_func (source, NULL);
  g_array_unref (source);
}

/* Concatenates the stretches of all the Runs of each lane into one array of `job->lanes`. */
static void
gather_lanes (Job *job)
{
  const Run *previous = NULL;

  g_array_sort (job->runs, compare_run_places);
  FNL_ARRAY_FOREACH (const Run, run, job->runs)
    {
      if (previous != NULL && previous->slice.track == run->slice.track
          && previous->slice.lane == run->slice.lane)
        take_stretches (job->lanes->pdata[job->lanes->len - 1], run->stretches);
      else
        g_ptr_array_add (job->lanes, run->stretches);
      previous = run;
    }
}

static GArray *
list_stretches (const FnlSession *session,
                FnlStretchSizes sizes,
                FnlStore *store,
                GCancellable *cancellable)
{
  g_autofree FnlTimerId *canonical = fnl_session_dup_canonical_timers (session);
  g_autofree Worker *workers = g_new0 (Worker, fnl_parallel_get_n_workers ());
  g_autoptr (GArray) runs = list_runs (session, sizes);
  g_autoptr (GPtrArray) lanes = g_ptr_array_new ();
  Job job = { session, sizes, store, cancellable, canonical, workers, runs, lanes };
  GArray *stretches = fnl_stretch_array_new ();

  fnl_parallel_for (runs->len, summarize_run, &job);
  gather_lanes (&job);
  fnl_parallel_for (lanes->len, add_tiers, &job);

  FNL_PTR_ARRAY_FOREACH (GArray, lane, lanes)
    {
      g_array_sort (lane, compare_stretches);
      take_stretches (stretches, lane);
    }

  for (guint i = 0; i < fnl_parallel_get_n_workers (); i++)
    {
      g_clear_pointer (&workers[i].meter, fnl_span_meter_free);
      fnl_timer_totals_clear (&workers[i].totals);
    }

  return stretches;
}

gboolean
fnl_session_summarize_with_sizes (const FnlSession *session,
                                  FnlStretchSizes sizes,
                                  FnlStore *store,
                                  GCancellable *cancellable)
{
  g_autoptr (GArray) stretches = NULL;

  g_return_val_if_fail (session != NULL && session->summaries != NULL, FALSE);

  if (fnl_session_get_stretches (session) != NULL)
    return TRUE;

  stretches = list_stretches (session, sizes, store, cancellable);
  if (g_cancellable_is_cancelled (cancellable))
    return FALSE;

  /* If another thread summarised the session first, keep its result and free ours. */
  if (g_atomic_pointer_compare_and_exchange (&session->summaries->stretches, NULL, stretches))
    g_steal_pointer (&stretches);

  return TRUE;
}

gboolean
fnl_session_summarize (const FnlSession *session, FnlStore *store, GCancellable *cancellable)
{
  return fnl_session_summarize_with_sizes (session, DEFAULT_SIZES, store, cancellable);
}
