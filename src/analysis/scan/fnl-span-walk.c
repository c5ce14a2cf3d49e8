#include "config.h"

#include "fnl-span-walk-private.h"

#include "fnl-parallel.h"
#include "spans/fnl-span-walker.h"
#include "totals/fnl-span-meter.h"

#define BATCH_LENGTH 256

typedef struct
{
  const FnlTimerId *canonical; /* timer id -> canonical timer id */
  const GArray *slices;
  FnlWalkFunc func;
  gpointer data;
  GCancellable *cancellable;
  int has_stopped; /* atomic */
} Walk;

static void
walk_slice (gsize index, guint worker, gpointer data)
{
  Walk *walk = data;
  const FnlLaneSlice *slice = &g_array_index (walk->slices, FnlLaneSlice, index);
  const FnlLane *lane = &slice->track->lanes[slice->lane];
  g_autoptr (FnlSpanWalker) walker = fnl_span_walker_new (lane, slice->starts);
  g_autofree FnlWalkLevel *path = g_new0 (FnlWalkLevel, lane->n_rows);
  FnlSpan spans[BATCH_LENGTH];
  FnlWalkBatch batch = { spans, 0, *slice, worker, path };

  while (!g_atomic_int_get (&walk->has_stopped)
         && (batch.n_spans = fnl_span_walker_read (walker, spans, BATCH_LENGTH)) > 0)
    {
      for (guint i = 0; i < batch.n_spans; i++)
        spans[i].timer = walk->canonical[spans[i].timer];

      if (g_cancellable_is_cancelled (walk->cancellable) || !walk->func (&batch, walk->data))
        g_atomic_int_set (&walk->has_stopped, TRUE);
    }
}

gboolean
fnl_spans_walk (const FnlSession *session,
                const FnlQuery *query,
                FnlWalkFunc func,
                gpointer data,
                GCancellable *cancellable)
{
  g_autoptr (GArray) lanes = fnl_lane_slices_list_lanes (session, query, NULL);
  g_autoptr (GArray) slices = fnl_lane_slices_split (lanes);
  g_autofree FnlTimerId *canonical = fnl_session_dup_canonical_timers (session);
  Walk walk = { canonical, slices, func, data, cancellable };

  fnl_parallel_for (slices->len, walk_slice, &walk);

  return !walk.has_stopped;
}
