/* Flattens a track into segments: which span is innermost at each moment, and what the thread
 * did. */

#pragma once

#include "fnl-waits.h"

typedef enum
{
  FNL_ACTIVITY_WORK, /* on the CPU; or, where that was not measured, in a span that is no wait */
  FNL_ACTIVITY_UNTRACED,  /* in no span, and not measured */
  FNL_ACTIVITY_WAIT,      /* in a wait */
  FNL_ACTIVITY_SPIN,      /* in a wait, but mostly on the CPU */
  FNL_ACTIVITY_OFF_CPU,   /* off the CPU, though in no wait */
  FNL_ACTIVITY_PREEMPTED, /* off the CPU in no wait, and known to have been ready to run */
} FnlActivity;

typedef struct
{
  FnlRange range;
  FnlSpan span; /* its timer is FNL_ID_NONE where there is none */
  guint lane;

  /* Set only by fnl_thread_list_activity(). */
  FnlActivity activity;
  gboolean is_interruption; /* off the CPU in a timer that also ran for a good part of its time */
} FnlSegment;

/* Segments (FnlSegment) that cover @range without gaps, from the lane whose spans fill most of
 * it. */
GArray *fnl_segments_list (const FnlTrack *track, FnlRange range);

/* The segments of @thread in the game frame @frame, split where it went on or off the CPU. Those
 * moments come from its context switches, or else from its @cpu_times and @run_delays per frame,
 * which may be NULL. */
GArray *fnl_thread_list_activity (const FnlTrack *thread,
                                  FnlRange frame,
                                  const FnlWaits *waits,
                                  const FnlCounter *cpu_times,
                                  const FnlCounter *run_delays);

/* The total length of the @segments whose activity is FNL_ACTIVITY_WORK. */
FnlTime fnl_segments_sum_work (const GArray *segments);
