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
  /* The slice that the spans are from, or NULL in a batch of frame totals. */
  const FnlLaneSlice *slice;
  guint64 frame; /* the frame's index, in the per-frame modes */

  /* A timer's spans that cover a whole frame (FnlPassingSpans) are reported as a single measure,
   * without an exclusive time. This is the number of further spans that the measure stands for. */
  guint n_more;
} FnlBatch;

typedef void (*FnlBatchFunc) (const FnlBatch *batch, gpointer data);

typedef struct
{
  const FnlSession *session;
  FnlQueryMode mode;
  FnlFrameKind frame_kind;
  /* The run of whole frames in the range. It is empty for FNL_PER_INSTANCE. */
  guint64 first_frame;
  guint64 n_frames;
  guint64 n_spans; /* an estimate */
  gsize n_timers;
  FnlTimerId *canonical; /* timer id -> canonical timer id */

  /* private */
  GArray *slices;
  FnlLaneIndex *lane_index;
} FnlScan;

void fnl_scan_init (FnlScan *self, const FnlSession *session, const FnlQuery *query);
void fnl_scan_clear (FnlScan *self);

/* A per-frame scan visits a long span once in every frame that it covers. If that would take more
 * than @max_visits in all, removes such spans from the scan and returns them (FnlPassingSpans), for
 * the caller to count in bulk. They are sorted by first frame, and valid as long as @self.
 * Otherwise returns NULL. */
GArray *fnl_scan_take_passing (FnlScan *self, guint64 max_visits);

/* Saves work when only @timers (canonical ids) matter: the scan no longer reports the spans of
 * other timers that cover whole frames (FnlPassingSpans). */
void fnl_scan_focus (FnlScan *self, const FnlTimerId *timers, guint n_timers);

/* Leaves out the spans below @depth, for a scan that needs no exclusive times. */
void fnl_scan_limit_depth (FnlScan *self, guint depth);

/* Calls @on_instances with batches of all measured spans. Calls @on_values with the values to take
 * statistics of: the same batches for FNL_PER_INSTANCE, otherwise one batch for each frame with its
 * timers' totals. Either callback may be NULL. They run on several threads at once. */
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
