#include "config.h"

#include "fnl-span-scan-private.h"

#include "fnl-basics.h"
#include "fnl-parallel.h"

typedef struct
{
  FnlSpanMeter *meter;
  guint32 *slots; /* timer id -> 1 + its index in `totals`, or 0 */
  GArray *totals; /* FnlMeasure: each timer's total in the current frame */
} Worker;

typedef struct
{
  const FnlScan *scan;
  FnlBatchFunc on_instances;
  FnlBatchFunc on_values;
  gpointer data;
  GCancellable *cancellable;
  Worker **workers;
  const FnlLaneIndex *lanes; /* NULL unless the scan is per game or rendering frame */
} Run;

/* One worker's visit to a frame or a slice. */
typedef struct
{
  const Run *run;
  guint worker;
  guint64 frame;
  FnlTime length;
} Visit;

void
fnl_scan_init (FnlScan *self, const FnlSession *session, const FnlQuery *query)
{
  g_autoptr (GArray) lanes = NULL;
  guint64 end = 0;

  *self = (FnlScan){
    .session = session,
    .mode = query->mode,
    .frame_kind = fnl_query_mode_get_frame_kind (query->mode, session),
    .n_timers = session->timers.end,
    .canonical = fnl_session_dup_canonical_timers (session),
  };

  if (query->mode != FNL_PER_INSTANCE)
    fnl_session_get_whole_frames (session, self->frame_kind, query->range, &self->first_frame,
                                  &end);

  self->n_frames = end - self->first_frame;

  if (query->mode == FNL_PER_GPU_FRAME)
    {
      self->slices =
          fnl_lane_slices_list_gpu_frames (session, query, self->first_frame, end, &self->n_spans);
      return;
    }

  lanes = fnl_lane_slices_list_lanes (session, query, &self->n_spans);
  self->slices =
      query->mode == FNL_PER_INSTANCE ? fnl_lane_slices_split (lanes) : g_array_ref (lanes);
}

void
fnl_scan_clear (FnlScan *self)
{
  g_clear_pointer (&self->canonical, g_free);
  g_clear_pointer (&self->slices, g_array_unref);
  g_clear_pointer (&self->lane_index, fnl_lane_index_free);
}

/* The scan's lane index, made on first use. NULL unless the mode goes by game or rendering
 * frames. */
static FnlLaneIndex *
ensure_lane_index (FnlScan *self)
{
  if (self->lane_index == NULL
      && (self->mode == FNL_PER_GAME_FRAME || self->mode == FNL_PER_RENDER_FRAME))
    self->lane_index = fnl_lane_index_new (self->session, self->slices, self->frame_kind,
                                           self->first_frame, self->n_frames);

  return self->lane_index;
}

FNL_DEFINE_ASCENDING (compare_first_frames, FnlPassingSpans, frames->first)

GArray *
fnl_scan_take_passing (FnlScan *self, guint64 max_visits)
{
  g_autoptr (GArray) passing = NULL;
  guint64 n_visits = 0;

  if (ensure_lane_index (self) == NULL)
    return NULL;

  passing = fnl_lane_index_list_passing (self->lane_index);
  FNL_ARRAY_FOREACH (const FnlPassingSpans, spans, passing)
    n_visits += spans->frames->count;

  if (n_visits <= max_visits)
    return NULL;

  fnl_scan_focus (self, NULL, 0);
  g_array_sort (passing, compare_first_frames);

  return g_steal_pointer (&passing);
}

void
fnl_scan_focus (FnlScan *self, const FnlTimerId *timers, guint n_timers)
{
  g_autofree guint8 *is_kept = g_new0 (guint8, self->n_timers);

  for (guint i = 0; i < n_timers; i++)
    is_kept[timers[i]] = TRUE;

  if (ensure_lane_index (self) != NULL)
    fnl_lane_index_filter_passing (self->lane_index, is_kept);
}

void
fnl_scan_limit_depth (FnlScan *self, guint depth)
{
  FNL_ARRAY_FOREACH (FnlLaneSlice, slice, self->slices)
    slice->max_rows = depth + 1;
}

static Worker *
get_worker (const Run *run, guint index)
{
  Worker *worker = run->workers[index];

  if (worker == NULL)
    {
      worker = run->workers[index] = g_new (Worker, 1);
      worker->meter = fnl_span_meter_new (run->scan->canonical);
      worker->slots = g_new0 (guint32, run->scan->n_timers);
      worker->totals = g_array_new (FALSE, FALSE, sizeof (FnlMeasure));
    }

  return worker;
}

static void
worker_free (Worker *worker)
{
  fnl_span_meter_free (worker->meter);
  g_free (worker->slots);
  g_array_unref (worker->totals);
  g_free (worker);
}

static inline void
add_to_total (Worker *worker, FnlTimerId timer, FnlTime inclusive, FnlTime exclusive, guint count)
{
  FnlMeasure *total;

  if (worker->slots[timer] == 0)
    {
      g_array_append_vals (worker->totals, &(FnlMeasure){ .timer = timer }, 1);
      worker->slots[timer] = worker->totals->len;
    }

  total = &g_array_index (worker->totals, FnlMeasure, worker->slots[timer] - 1);
  total->inclusive = fnl_length_add (total->inclusive, inclusive);
  total->exclusive = fnl_length_add (total->exclusive, exclusive);
  total->count += count;
}

static void
add_to_frame (Worker *worker, const FnlBatch *batch)
{
  for (const FnlMeasure *it = batch->measures; it < batch->measures + batch->n_measures; it++)
    add_to_total (worker, it->timer, MAX (it->inclusive, 0), it->exclusive, 1);
}

static void
deliver (const FnlLaneSlice *slice, const FnlMeasure *measures, guint n_measures, gpointer data)
{
  const Visit *visit = data;
  const Run *run = visit->run;
  FnlBatch batch = { measures, n_measures, visit->worker, slice, slice->frame };

  if (run->on_instances != NULL)
    run->on_instances (&batch, run->data);

  if (run->on_values != NULL && run->scan->mode == FNL_PER_INSTANCE)
    run->on_values (&batch, run->data);
  else if (run->on_values != NULL)
    add_to_frame (run->workers[visit->worker], &batch);
}

static void
scan_slice (const Run *run, guint worker, const FnlLaneSlice *slice)
{
  fnl_span_meter_run (get_worker (run, worker)->meter, slice, deliver, &(Visit){ run, worker },
                      run->cancellable);
}

static void
scan_instances (gsize index, guint worker, gpointer data)
{
  const Run *run = data;

  if (!g_cancellable_is_cancelled (run->cancellable))
    scan_slice (run, worker, &g_array_index (run->scan->slices, FnlLaneSlice, index));
}

static void
deliver_passing (const FnlPassingSpans *spans, gpointer data)
{
  const Visit *visit = data;
  const Run *run = visit->run;
  FnlMeasure first = {
    .inclusive = visit->length, .start = spans->start, .timer = spans->timer, .depth = spans->depth
  };

  if (run->on_instances != NULL)
    run->on_instances (
        &(FnlBatch){ &first, 1, visit->worker, spans->slice, visit->frame, spans->count - 1 },
        run->data);

  if (run->on_values != NULL)
    add_to_total (run->workers[visit->worker], spans->timer,
                  fnl_length_multiply (visit->length, spans->n_inclusive),
                  fnl_length_multiply (visit->length, spans->n_exclusive), spans->count);
}

static void
scan_cpu_frame (const Run *run, guint worker, guint64 index)
{
  const FnlScan *scan = run->scan;
  const FnlFrame *frame = fnl_paged_array_get (&scan->session->frames[scan->frame_kind], index);
  const GPtrArray *busy = fnl_lane_index_get_busy (run->lanes, index);

  if (frame->start >= frame->end)
    return;

  for (guint i = 0; i < busy->len; i++)
    {
      FnlLaneSlice slice = *(const FnlLaneSlice *) busy->pdata[i];

      slice.range = slice.starts = (FnlRange){ frame->start, frame->end };
      slice.frame = index;
      scan_slice (run, worker, &slice);
    }

  fnl_lane_index_foreach_passing (run->lanes, index, deliver_passing,
                                  &(Visit){ run, worker, index, frame->end - frame->start });
}

static void
scan_gpu_frame (const Run *run, guint worker, guint64 index)
{
  const GArray *slices = run->scan->slices;

  for (guint i = fnl_array_count_before (slices, (gint64) index);
       i < slices->len && g_array_index (slices, FnlLaneSlice, i).frame == index; i++)
    scan_slice (run, worker, &g_array_index (slices, FnlLaneSlice, i));
}

static void
scan_frame (gsize offset, guint worker_index, gpointer data)
{
  const Run *run = data;
  Worker *worker = get_worker (run, worker_index);
  FnlBatch batch = { .worker = worker_index, .frame = run->scan->first_frame + offset };

  if (g_cancellable_is_cancelled (run->cancellable))
    return;

  if (run->scan->mode == FNL_PER_GPU_FRAME)
    scan_gpu_frame (run, worker_index, batch.frame);
  else
    scan_cpu_frame (run, worker_index, batch.frame);

  batch.measures = (const FnlMeasure *) worker->totals->data;
  batch.n_measures = worker->totals->len;

  if (batch.n_measures > 0)
    run->on_values (&batch, run->data);

  for (guint i = 0; i < batch.n_measures; i++)
    worker->slots[batch.measures[i].timer] = 0;

  g_array_set_size (worker->totals, 0);
}

gboolean
fnl_scan_run (FnlScan *self,
              FnlBatchFunc on_instances,
              FnlBatchFunc on_values,
              gpointer data,
              GCancellable *cancellable,
              GError **error)
{
  guint n_workers = fnl_parallel_get_n_workers ();
  g_autofree Worker **workers = g_new0 (Worker *, n_workers);
  Run run = { self, on_instances, on_values, data, cancellable, workers, ensure_lane_index (self) };

  if (self->mode == FNL_PER_INSTANCE)
    fnl_parallel_for (self->slices->len, scan_instances, &run);
  else
    fnl_parallel_for (self->n_frames, scan_frame, &run);

  for (guint i = 0; i < n_workers; i++)
    g_clear_pointer (&workers[i], worker_free);

  return !g_cancellable_set_error_if_cancelled (cancellable, error);
}

typedef struct
{
  guint64 first_frame;
  FnlTime **by_timer; /* timer id -> its array of per-frame totals; NULL if unwanted */
} FrameTotals;

static void
collect_totals (const FnlBatch *batch, gpointer data)
{
  const FrameTotals *totals = data;

  for (const FnlMeasure *it = batch->measures; it < batch->measures + batch->n_measures; it++)
    if (totals->by_timer[it->timer] != NULL)
      totals->by_timer[it->timer][batch->frame - totals->first_frame] = it->inclusive;
}

FnlTime *
fnl_scan_dup_frame_totals (FnlScan *self,
                           const FnlTimerId *timers,
                           guint n_timers,
                           GCancellable *cancellable,
                           GError **error)
{
  g_autofree FnlTime *totals = g_new0 (FnlTime, n_timers * self->n_frames + 1);
  g_autofree FnlTime **by_timer = g_new0 (FnlTime *, self->n_timers);

  for (guint i = 0; i < n_timers; i++)
    by_timer[timers[i]] = totals + i * self->n_frames;

  fnl_scan_focus (self, timers, n_timers);
  if (!fnl_scan_run (self, NULL, collect_totals, &(FrameTotals){ self->first_frame, by_timer },
                     cancellable, error))
    return NULL;

  return g_steal_pointer (&totals);
}
