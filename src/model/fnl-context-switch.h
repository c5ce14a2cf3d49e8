/* What the operating system's scheduler did with threads. */

#pragma once

#include "fnl-model-types.h"

/* The state in which a thread left its core. Recordings store these numbers. */
typedef enum
{
  FNL_LEFT_UNKNOWN,
  FNL_LEFT_PREEMPTED, /* it could have run on, but the core went to another thread */
  FNL_LEFT_BLOCKED,   /* it waited for something, or exited */
  FNL_N_LEFT_STATES,
} FnlLeftState;

/* One turn of a thread on a core. The thread waited for a core from `ready`, and ran from `start`
 * to `end`. The first two members let the record be sorted and cut like an FnlRange. */
typedef struct
{
  FnlTime ready; /* when it was woken or preempted; equal to `start` if that is not known */
  FnlTime end;
  FnlTime start;
  guint32 thread; /* the system's id, as in FnlTrackInfo; the thread need not have a track */
  guint32 waker;  /* the system's id of the thread that woke it at `ready`, or 0 */
  guint32 core;
  FnlLeftState state; /* at `end` */
} FnlContextSwitch;

/* Cuts @self to @range. Returns FALSE if nothing of it is left. */
static inline gboolean
fnl_context_switch_cut (FnlContextSwitch *self, FnlRange range)
{
  if (!fnl_interval_meets (range, self->ready, self->end))
    return FALSE;

  self->state = self->end <= range.end ? self->state : FNL_LEFT_UNKNOWN;
  self->ready = MAX (self->ready, range.start);
  self->start = CLAMP (self->start, range.start, range.end);
  self->end = MIN (self->end, range.end);

  return TRUE;
}
