/* Measures the inclusive and exclusive time of every span of a query, on all cores. An "instance"
 * is one span of a timer. */

#pragma once

#include "fnl-lane-index-private.h"
#include "totals/fnl-span-meter.h"

typedef struct
{
  const FnlMeasure *measures;
  guint n_measures;
  guint worker;
  const FnlLaneSlice *slice; /* the source of the instances; NULL for a frame's totals */
  guint64 frame;             /* the frame's index, in the per-frame modes */

  /* The passing spans of a timer (fnl-lane-index-private.h) come as a single instance, without an
   * exclusive time. This is the number of further instances that it stands for. */
  guint n_more;
} FnlBatch;

typedef void (*FnlBatchFunc) (const FnlBatch *batch, gpointer data);

typedef struct
{
  const FnlSession *session;
  FnlQueryMode mode;
  FnlFrameKind frame_kind;
  guint64 first_frame; /* the whole frames in the range; none for FNL_PER_INSTANCE */
  guint64 n_frames;
  guint64 n_spans; /* an estimate */
  gsize n_timers;
  FnlTimerId *canonical; /* by timer id */

  /* private */
  GArray *slices;
  FnlLaneIndex *lane_index;
} FnlScan;

void fnl_scan_init (FnlScan *self, const FnlSession *session, const FnlQuery *query);
void fnl_scan_clear (FnlScan *self);

/* A scan visits each span that covers many whole frames once in each of them. If that would take
 * more than @max_visits, this takes those spans (FnlPassingSpans) out of the scan, for the caller
 * to count in bulk. They are sorted by their first frame, and last as long as @self. Otherwise
 * returns NULL. */
GArray *fnl_scan_take_passing (FnlScan *self, guint64 max_visits);

/* Limits the passing spans that a scan reports to those of the canonical @timers. */
void fnl_scan_focus (FnlScan *self, const FnlTimerId *timers, guint n_timers);

/* Leaves out the spans below @depth, for a scan that needs no exclusive times. */
void fnl_scan_limit_depth (FnlScan *self, guint depth);

/* Calls @on_instances with every instance. Calls @on_values with the values that the query's mode
 * takes statistics of: the instances again, or one batch for each frame with the totals of its
 * timers. Either callback may be NULL. They run on several threads at once. */
gboolean fnl_scan_run (FnlScan *self,
                       FnlBatchFunc on_instances,
                       FnlBatchFunc on_values,
                       gpointer data,
                       GCancellable *cancellable,
                       GError **error);

/* Runs a per-frame scan for the inclusive totals of the canonical @timers. The result has
 * `n_frames` totals for the first timer, then for the second, and so on. */
FnlTime *fnl_scan_dup_frame_totals (FnlScan *self,
                                    const FnlTimerId *timers,
                                    guint n_timers,
                                    GCancellable *cancellable,
                                    GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (FnlScan, fnl_scan_clear)
