/* Flattens a track into segments: which span is innermost at each moment, and what the thread
 * did. */

#pragma once

#include "fnl-session.h"

typedef enum
{
  FNL_ACTIVITY_WORK,      /* on the CPU or, if CPU use is unknown, in a span that is not a wait */
  FNL_ACTIVITY_UNTRACED,  /* outside all spans, and CPU use is unknown */
  FNL_ACTIVITY_WAIT,      /* in a wait */
  FNL_ACTIVITY_SPIN,      /* in a wait, but mostly on the CPU */
  FNL_ACTIVITY_OFF_CPU,   /* off the CPU outside any wait */
  FNL_ACTIVITY_PREEMPTED, /* off the CPU outside any wait, and known to have been ready to run */
} FnlActivity;

typedef struct
{
  FnlRange range;
  FnlSpan span; /* the innermost span; its timer is FNL_ID_NONE outside all spans */
  guint lane;

  /* Set only by fnl_thread_list_activity(). */
  FnlActivity activity;
  /* Set for an off-CPU segment whose timer was on the CPU for a good part of its time, so that it
   * is a pause amid work and not a sleep. */
  gboolean is_interruption;
} FnlSegment;

/* Segments (FnlSegment) that cover @range without gaps, each with its innermost span. They come
 * from the lane of @track whose spans fill most of @range. */
GArray *fnl_segments_list (const FnlTrack *track, FnlRange range);
