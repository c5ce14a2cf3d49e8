/* The state of FnlTracyTrace, and the functions that its files share. */

#pragma once

#include "fnl-basics.h"
#include "fnl-tracy-trace.h"

struct _FnlTracyTrace
{
  FnlBuilder *builder;
  gboolean is_live;
  guint64 n_skipped[FNL_TRACY_N_SKIPPED]; /* counts that are not reported yet */
  GString *app_info;

  GPtrArray *threads; /* FnlTracyThread */
  FnlIdMap thread_indices;

  GHashTable *locks;     /* FnlTracyLock by id */
  FnlTime locks_settled; /* all lock events up to this time have come */
  FnlTime flushed_locks; /* `locks_settled` at the last flush */

  FnlTracyFrameSet *main_frames;
  GHashTable *frame_sets; /* FnlTracyFrameSet by name, except the main set */
  GHashTable *sections;   /* FnlTrackWriter by category */

  GHashTable *plots; /* FnlCounterId by kind and name */
  GArray *counters;  /* FnlCounterId: plots and pools */

  GPtrArray *queues; /* FnlTracyQueue */

  FnlTime sampling_period;
  FnlIdMap addresses; /* to a run of `locations`: its start << 32 | its length */
  GArray *locations;  /* FnlLocationId */
};

/* fnl-tracy-threads.c */
FnlTrackWriter *fnl_tracy_thread_get_writer (FnlTracyThread *self);
FnlTrackId fnl_tracy_thread_get_track (FnlTracyThread *self);
void fnl_tracy_thread_forget (FnlTracyThread *self, FnlUsage *usage);
void fnl_tracy_thread_free (FnlTracyThread *self);

/* fnl-tracy-zones.c. A wait that never ended has an end of FNL_TIME_NONE. @holder may be 0. */
void fnl_tracy_thread_add_wait (FnlTracyThread *self,
                                FnlRange range,
                                FnlTimerId timer,
                                guint64 holder);
void fnl_tracy_zones_flush (FnlTracyThread *self);
void fnl_tracy_zones_finish (FnlTracyThread *self);
void fnl_tracy_zones_hold (FnlTracyThread *self, FnlUsage *usage);
void fnl_tracy_zones_clear (FnlTracyThread *self);

/* fnl-tracy-locks.c */
void fnl_tracy_lock_free (FnlTracyLock *self);
void fnl_tracy_locks_finish (FnlTracyTrace *self);
void fnl_tracy_locks_hold (FnlTracyTrace *self, FnlUsage *usage);

/* fnl-tracy-series.c */
void fnl_tracy_series_init (FnlTracyTrace *self);
void fnl_tracy_series_flush (FnlTracyTrace *self);
void fnl_tracy_series_hold (FnlTracyTrace *self, FnlUsage *usage);
void fnl_tracy_series_clear (FnlTracyTrace *self);

/* fnl-tracy-queues.c */
void fnl_tracy_queues_finish (FnlTracyTrace *self);
void fnl_tracy_queues_hold (FnlTracyTrace *self, FnlUsage *usage);

/* fnl-tracy-samples.c */
void fnl_tracy_sleeps_match (FnlTracyThread *self, gboolean is_final);
void fnl_tracy_sleeps_hold (FnlTracyThread *self, FnlUsage *usage);
