/* The state of FnlTracyTrace, and the functions that its files share. */

#pragma once

#include "fnl-basics.h"
#include "fnl-tracy-trace.h"

struct _FnlTracyTrace
{
  FnlBuilder *builder;
  gboolean is_live;
  guint64 n_skipped[FNL_TRACY_N_SKIPPED]; /* skipped events of each kind, since the last report */
  GString *app_info;

  GPtrArray *threads; /* FnlTracyThread */
  FnlIdMap thread_indices;

  GHashTable *locks;     /* lock id -> FnlTracyLock */
  FnlTime locks_settled; /* all lock events up to this time have come */
  FnlTime flushed_locks; /* `locks_settled` at the last flush */

  FnlTracyFrameSet *main_frames;
  GHashTable *frame_sets; /* name -> FnlTracyFrameSet, except the main set */
  GHashTable *sections;   /* section category -> FnlTrackWriter */

  GHashTable *plots; /* "kind name" -> FnlCounterId */
  GArray *counters;  /* FnlCounterId of every plot and memory pool */

  GPtrArray *queues; /* FnlTracyQueue */

  FnlTime sampling_period;
  FnlIdMap addresses; /* code address -> a range of `locations`, as start << 32 | length */
  GArray *locations;  /* FnlLocationId */
};

/* Defined in fnl-tracy-threads.c */
FnlTrackWriter *fnl_tracy_thread_get_writer (FnlTracyThread *self);
FnlTrackId fnl_tracy_thread_get_track (FnlTracyThread *self);
void fnl_tracy_thread_forget (FnlTracyThread *self, FnlUsage *usage);
void fnl_tracy_thread_free (FnlTracyThread *self);

/* Defined in fnl-tracy-zones.c
 *
 * Queues a wait for a lock. If it never ended, the end of @range is FNL_TIME_NONE and @holder is
 * the id of the thread that holds the lock. Otherwise @holder is 0. */
void fnl_tracy_thread_add_wait (FnlTracyThread *self,
                                FnlRange range,
                                FnlTimerId timer,
                                guint64 holder);
void fnl_tracy_zones_flush (FnlTracyThread *self);
void fnl_tracy_zones_finish (FnlTracyThread *self);
void fnl_tracy_zones_hold (FnlTracyThread *self, FnlUsage *usage);
void fnl_tracy_zones_clear (FnlTracyThread *self);

/* Defined in fnl-tracy-locks.c */
void fnl_tracy_lock_free (FnlTracyLock *self);
void fnl_tracy_locks_finish (FnlTracyTrace *self);
void fnl_tracy_locks_hold (FnlTracyTrace *self, FnlUsage *usage);

/* Defined in fnl-tracy-series.c */
void fnl_tracy_series_init (FnlTracyTrace *self);
void fnl_tracy_series_flush (FnlTracyTrace *self);
void fnl_tracy_series_hold (FnlTracyTrace *self, FnlUsage *usage);
void fnl_tracy_series_clear (FnlTracyTrace *self);

/* Defined in fnl-tracy-queues.c */
void fnl_tracy_queues_finish (FnlTracyTrace *self);
void fnl_tracy_queues_hold (FnlTracyTrace *self, FnlUsage *usage);

/* Defined in fnl-tracy-samples.c */
void fnl_tracy_sleeps_match (FnlTracyThread *self, gboolean is_final);
void fnl_tracy_sleeps_hold (FnlTracyThread *self, FnlUsage *usage);
