/* The timer statistics that can be merged from partial results: counts, totals and extremes. */

#pragma once

#include "fnl-span-meter.h"

/* A sum of durations that cannot overflow. */
typedef unsigned __int128 FnlTotal;

/* The totals of one timer. Recursive instances are left out of the inclusive figures. */
typedef struct
{
  FnlTotal inclusive;
  FnlTotal exclusive;
  guint64 count;
  guint64 n_recursive;
  FnlTime min_exclusive;
  FnlTime max_exclusive;
  FnlSpanLocator longest; /* the instance with the longest inclusive time */
  FnlSpanLocator shortest;
  FnlTimerId timer;
  guint32 max_depth;
} FnlTimerTotal;

/* The totals of each timer that has occurred so far. Each worker thread has its own. */
typedef struct
{
  GArray *timers; /* FnlTimerTotal, in the order of their first instances */
  guint32 *slots; /* timer id -> its index in `timers` plus 1, or 0 if it has no total yet */
} FnlTimerTotals;

/* @n_timers is the number of the session's timers. */
void fnl_timer_totals_init (FnlTimerTotals *self, gsize n_timers);
void fnl_timer_totals_clear (FnlTimerTotals *self);

/* Removes all totals. The cost depends only on how many there were, not on the session's timers. */
void fnl_timer_totals_reset (FnlTimerTotals *self);

/* The total of @timer, or NULL if it has not occurred. */
static inline const FnlTimerTotal *
fnl_timer_totals_find (const FnlTimerTotals *self, FnlTimerId timer)
{
  return self->slots[timer] != 0
             ? &g_array_index (self->timers, FnlTimerTotal, self->slots[timer] - 1)
             : NULL;
}

/* The total of @timer, which is added if missing. The pointer is valid until another timer is
 * added. */
FnlTimerTotal *fnl_timer_totals_ensure (FnlTimerTotals *self, FnlTimerId timer);

/* An FnlMeasureFunc that adds @measures to @totals, which is an FnlTimerTotals. */
void fnl_timer_totals_add_instances (const FnlLaneSlice *slice,
                                     const FnlMeasure *measures,
                                     guint n_measures,
                                     gpointer totals);

void fnl_timer_totals_add (FnlTimerTotals *self, const FnlTimerTotal *other);

/* Packs the totals of one lane into bytes that have no pointers. */
GBytes *fnl_timer_totals_pack (const FnlTimerTotals *self);

/* Adds totals from fnl_timer_totals_pack(). @slice gives the track and lane that they belong to. */
void fnl_timer_totals_add_packed (FnlTimerTotals *self, GBytes *packed, const FnlLaneSlice *slice);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (FnlTimerTotals, fnl_timer_totals_clear)
