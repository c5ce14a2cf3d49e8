/* The figures of timers that can be added up from parts: counts, totals, minima and maxima. */

#pragma once

#include "fnl-span-meter.h"

/* A sum of durations that cannot overflow. */
typedef unsigned __int128 FnlTotal;

/* Recursive instances count in the exclusive figures only. */
typedef struct
{
  FnlTotal inclusive;
  FnlTotal exclusive;
  guint64 count;
  guint64 n_recursive;
  FnlTime min_exclusive;
  FnlTime max_exclusive;
  FnlSpanLocator longest; /* by inclusive time */
  FnlSpanLocator shortest;
  FnlTimerId timer;
  guint32 max_depth;
} FnlTimerTotal;

/* The totals of the timers that one thread has come across. */
typedef struct
{
  GArray *timers; /* FnlTimerTotal, in the order of their first instances */
  guint32 *slots; /* by timer: its index in `timers` plus 1, or 0 */
} FnlTimerTotals;

/* @n_timers is the number of the session's timers. */
void fnl_timer_totals_init (FnlTimerTotals *self, gsize n_timers);
void fnl_timer_totals_clear (FnlTimerTotals *self);

/* Forgets all timers, in time proportional to those that it has. */
void fnl_timer_totals_reset (FnlTimerTotals *self);

/* The total of @timer, or NULL if it has not occurred. */
static inline const FnlTimerTotal *
fnl_timer_totals_find (const FnlTimerTotals *self, FnlTimerId timer)
{
  return self->slots[timer] != 0
             ? &g_array_index (self->timers, FnlTimerTotal, self->slots[timer] - 1)
             : NULL;
}

/* The total of @timer, which starts empty. It is valid until another timer is added. */
FnlTimerTotal *fnl_timer_totals_ensure (FnlTimerTotals *self, FnlTimerId timer);

/* An FnlMeasureFunc whose @totals are an FnlTimerTotals. */
void fnl_timer_totals_add_instances (const FnlLaneSlice *slice,
                                     const FnlMeasure *measures,
                                     guint n_measures,
                                     gpointer totals);

void fnl_timer_totals_add (FnlTimerTotals *self, const FnlTimerTotal *other);

/* Packs the totals of one lane into bytes that have no pointers. */
GBytes *fnl_timer_totals_pack (const FnlTimerTotals *self);

/* Adds the totals that were packed for the lane of @slice. */
void fnl_timer_totals_add_packed (FnlTimerTotals *self, GBytes *packed, const FnlLaneSlice *slice);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (FnlTimerTotals, fnl_timer_totals_clear)
