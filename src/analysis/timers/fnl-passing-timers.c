/* Per-frame statistics of timers whose spans cover many whole frames ("passing" spans). In most of
 * those frames, the timer's value is a multiple of the frame's length, so the values are handled as
 * runs (FnlLengthRun) and not one by one. */

#include "config.h"

#include "fnl-timer-stats-private.h"

#include "fnl-basics.h"
#include "fnl-parallel.h"
#include "math/fnl-length-runs-private.h"
#include "math/fnl-summary-private.h"

/* A frame in which one timer's per-frame value changes. The arrays are indexed by FnlMetric. */
typedef struct
{
  guint64 frame;                   /* an index, relative to the scan's first frame */
  gint64 n_passing[FNL_N_METRICS]; /* the change in the number of spans that cover whole frames */
  FnlTime time[FNL_N_METRICS];     /* this frame's time in spans that `n_passing` leaves out */
} Event;

typedef struct
{
  const FnlScan *scan;
  GArray *rows;
  GCancellable *cancellable;
  FnlTime *lengths; /* the length of each frame of the scan */
  FnlLengthIndex *length_index;
  GMutex mutex;
  GArray **events; /* timer id -> array of Event; NULL if none of its spans covers whole frames */
} Sweep;

static void
add_passing_events (Sweep *sweep, const FnlPassingSpans *spans)
{
  guint64 first = spans->frames->first - sweep->scan->first_frame;
  Event events[] = {
    { first, { spans->n_inclusive, spans->n_exclusive } },
    { first + spans->frames->count,
      { -(gint64) spans->n_inclusive, -(gint64) spans->n_exclusive } },
  };

  if (sweep->events[spans->timer] == NULL)
    sweep->events[spans->timer] = g_array_new (FALSE, FALSE, sizeof (Event));

  g_array_append_vals (sweep->events[spans->timer], events, G_N_ELEMENTS (events));
}

static void
add_measured_events (const FnlBatch *batch, gpointer data)
{
  Sweep *sweep = data;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&sweep->mutex);

  for (const FnlMeasure *it = batch->measures; it < batch->measures + batch->n_measures; it++)
    {
      Event event = { batch->frame - sweep->scan->first_frame,
                      .time = { it->inclusive, it->exclusive } };

      if (sweep->events[it->timer] != NULL)
        g_array_append_val (sweep->events[it->timer], event);
    }
}

/* Summarizes one timer's @metric over all frames, from its @events, which are sorted by frame. */
static FnlSummary
summarize_events (const Sweep *sweep, const GArray *events, FnlMetric metric)
{
  g_autoptr (GArray) runs = g_array_new (FALSE, FALSE, sizeof (FnlLengthRun));
  g_autoptr (GArray) others = g_array_new (FALSE, FALSE, sizeof (FnlTime));
  FnlLengthRun run = { 0 };

  for (guint i = 0; i < events->len;)
    {
      guint64 frame = g_array_index (events, Event, i).frame;
      guint64 n_passing = run.factor;
      FnlTime time = 0;

      for (; i < events->len && g_array_index (events, Event, i).frame == frame; i++)
        {
          n_passing += g_array_index (events, Event, i).n_passing[metric];
          time += g_array_index (events, Event, i).time[metric];
        }

      if (time == 0 && n_passing == run.factor)
        continue;

      run.end = frame;
      if (run.factor > 0 && run.first < run.end)
        g_array_append_val (runs, run);
      run = (FnlLengthRun){ frame, .factor = n_passing };

      if (time > 0)
        {
          time = fnl_length_add (time, fnl_length_multiply (sweep->lengths[frame], n_passing));
          g_array_append_val (others, time);
          run.first++;
        }
    }

  return fnl_length_index_summarize (sweep->length_index, runs, others);
}

FNL_DEFINE_ASCENDING (compare_frames, Event, frame)

static void
summarize_row (gsize index, guint worker, gpointer data)
{
  const Sweep *sweep = data;
  FnlTimerStats *row = &g_array_index (sweep->rows, FnlTimerStats, index);
  GArray *events = sweep->events[row->timer];

  if (events == NULL || g_cancellable_is_cancelled (sweep->cancellable))
    return;

  g_array_sort (events, compare_frames);
  row->inclusive = summarize_events (sweep, events, FNL_METRIC_INCLUSIVE);
  row->exclusive = summarize_events (sweep, events, FNL_METRIC_EXCLUSIVE);
}

void
fnl_timer_stats_summarize_passing (GArray *rows,
                                   FnlScan *scan,
                                   const GArray *passing,
                                   GCancellable *cancellable)
{
  g_autofree FnlTime *lengths = g_new (FnlTime, scan->n_frames);
  g_autofree GArray **events = g_new0 (GArray *, scan->n_timers);
  Sweep sweep = { scan, rows, cancellable, lengths, .events = events };

  for (guint64 i = 0; i < scan->n_frames; i++)
    {
      const FnlFrame *frame =
          fnl_paged_array_get (&scan->session->frames[scan->frame_kind], scan->first_frame + i);

      lengths[i] = MAX (frame->end - frame->start, 0);
    }

  sweep.length_index = fnl_length_index_new (lengths, scan->n_frames);
  g_mutex_init (&sweep.mutex);

  for (guint i = 0; i < passing->len; i++)
    add_passing_events (&sweep, &g_array_index (passing, FnlPassingSpans, i));

  if (fnl_scan_run (scan, NULL, add_measured_events, &sweep, cancellable, NULL))
    fnl_parallel_for (rows->len, summarize_row, &sweep);

  for (gsize i = 0; i < scan->n_timers; i++)
    g_clear_pointer (&events[i], g_array_unref);
  g_mutex_clear (&sweep.mutex);
  fnl_length_index_free (sweep.length_index);
}
