/* Context switches: when threads ran on cores, and why they left them. */

#pragma once

#include "fnl-model-types.h"

/* The state in which a thread left its core. Recordings store these values: do not renumber. */
typedef enum
{
  FNL_LEFT_UNKNOWN,
  FNL_LEFT_PREEMPTED, /* the thread could have run on, but the core went to another */
  FNL_LEFT_BLOCKED,   /* the thread waited for something, or exited */
  FNL_N_LEFT_STATES,
} FnlLeftState;

/* One time slice of a thread on a core. The thread waited for a core from `ready`, and ran from
 * `start` to `end`. `ready` and `end` come first, so that the record can be sorted and clipped like
 * an FnlRange. */
typedef struct
{
  FnlTime ready; /* when the thread was woken or preempted; equal to `start` if unknown */
  FnlTime end;
  FnlTime start;
  guint32 thread; /* the OS thread id, as in FnlTrackInfo; the thread need not have a track */
  guint32 waker;  /* the OS id of the thread that woke `thread` at `ready`, or 0 */
  guint32 core;
  FnlLeftState state; /* why the thread left the core at `end` */
} FnlContextSwitch;

/* Clips @self to @range. Returns FALSE if nothing of it is left. */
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
